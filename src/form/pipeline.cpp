// A pipeline's domains and rules, its checks, and the order of its launches.
#include <tenon/element/detail/quadrature.hpp>
#include <tenon/form/detail/pipeline.hpp>
#include <tenon/mesh/detail/blocks.hpp>

namespace tenon::detail {
namespace {

/// Doubles. A host's stay in its cache; a GPU needs many points to be busy.
constexpr Index most_samples = runs_on_host<DefaultExec> ? Index{1} << 20 : Index{16} << 20;

std::string describe_rule(CellType type, int degree) {
  return concatenate(make_quadrature(type, degree).points.size(), " points a ", name(type),
                     " (degree ", degree, ")");
}

/// Whether another cell could make the integrand read what changes its kernel.
bool may_surprise(const Assumption& assumption) {
  const Reads allowed = allowed_by(assumption.reads);
  return (allowed & Read::cell) != 0 && allowed != Read::everything;
}

}  // namespace

Needs::Needs(std::span<const Input> inputs) {
  for (const Input& input : inputs) {
    if (const auto* const own = std::get_if<FieldInput>(&input)) {
      field_order = std::max(field_order, own->field.space.element().order);
      has_piola_field |= !own->field.space.element().is_nodal();
    } else if (const auto* const data = std::get_if<PointLayout>(&input)) {
      data_degree = data_degree.value_or(data->degree);
    } else {
      calls_host |= std::get<HostFunction>(input) != nullptr;
    }
  }
}

Pipeline::Pipeline(const DefaultExec& exec, const Space& trial, const Space& test,
                   std::optional<int> degree)
    : machine(Machine::of(exec)),
      exec_(exec),
      trial_(trial),
      test_(test),
      order_(std::max({trial.element().order, test.element().order, geometry_order(test.mesh())})),
      degree_(degree),
      groups_(first_groups(test)),
      errors_(exec) {
  for (const Piece& piece : domain().pieces) rule({}, piece);
}

int Pipeline::degree(std::optional<int> own, std::span<const Input> inputs) const {
  const Needs needs(inputs);
  return own.value_or(
      degree_.value_or(needs.data_degree.value_or(2 * std::max(order_, needs.field_order))));
}

const Domain& Pipeline::domain(const Measure& measure) {
  const auto& group = measure.group;
  const std::pair key(group, measure.is_interior);
  if (domains_.contains(key)) return domains_.at(key);
  if (!measure.is_interior)
    return domains_[key] =
               group ? domain_of(test_, loaded_part(test_.mesh(), test_.mesh().group(*group)))
                     : all_cells(test_);
  if (group && !domain({group}).on_facets)
    fail("Assembler: an interior integral is over facets, but '", *group, "' is a group of cells");
  require_shifts(test_.mesh(), "the two sides of an interior integral");
  return domains_[key] = interior_facets(test_, group ? &domain({group}) : nullptr);
}

const Rule& Pipeline::rule(const Measure& measure, const Piece& piece) {
  const int degree = this->degree(measure.degree);
  const CellBlock& block = test_.cells()[piece.block];
  const std::tuple key(piece.block, degree, piece.facet, piece.is_outside);
  if (!rules_.contains(key)) {
    rules_.emplace(key, piece.facet ? Rule::on_facets(block, degree, *piece.facet, piece.is_outside)
                                    : Rule::on_cells(block, degree));
  }
  return rules_.at(key);
}

void Pipeline::check(const Integral& integral, bool at_quadrature) {
  const Measure& measure = integral.measure;
  rule(measure, domain(measure).pieces.front());
  const int degree = this->degree(measure.degree);
  for (const Input& input : integral.inputs) {
    if (const auto* const own = std::get_if<FieldInput>(&input);
        own != nullptr && !share_mesh(test_, own->field.space)) {
      fail("Assembler: the field '", own->field.values.label(), "' is on another mesh");
    }
    const auto* const data = std::get_if<PointLayout>(&input);
    if (data == nullptr) continue;
    const std::string subject = concatenate("Assembler: the point data '", data->label, "' ");
    if (!share_mesh(test_, data->space)) fail(subject, "is on another mesh");
    if (!at_quadrature || domain(measure).on_facets) {
      fail(subject, "has values only at the quadrature points of cells, and not ",
           at_quadrature ? "on facets" : "at probes; take its cell_means");
    }
    for (const CellBlock& block : test_.cells()) {
      if (make_quadrature(block.type, data->degree).points ==
          make_quadrature(block.type, degree).points)
        continue;
      fail(subject, "was made for ", describe_rule(block.type, data->degree), ", but the form has ",
           describe_rule(block.type, degree));
    }
  }
}

CellLabels Pipeline::labels(const Measure& measure, const Piece& piece) {
  const std::optional<int> group = domain(measure).group;
  CellLabels result{{}, data_of(test_).cell_order[piece.block], group.value_or(0)};
  if (!group) result.groups = groups_[piece.block];
  for (int b = 0; b < piece.block; ++b) {
    result.first_cell += test_.cells()[b].size();
    result.first_datum += Index{test_.cells()[b].size()} * rule(measure, {b}).size();
  }
  return result;
}

KernelChoice Pipeline::kernel(const Integral& integral, const Piece& piece, Reads reads) const {
  const CellBlock& block = test_.cells()[piece.block];
  const Element& test = test_.element();
  const Element& trial = integral.rank == 2 ? trial_.element() : test;
  const Needs needs(integral.inputs);
  return choose_kernel({.rank = integral.rank,
                        .lane_loops = machine.lane_loops,
                        .cell = block.type,
                        .geometry_order = block.order,
                        .is_plain = !piece.facet && test.is_nodal() && trial.is_nodal() &&
                                    !needs.has_piola_field && !needs.calls_host,
                        .test_order = test.order,
                        .trial_order = trial.order,
                        .components = integral.width,
                        .inputs = static_cast<int>(integral.inputs.size()),
                        .input_order = needs.field_order,
                        .degree = degree(integral.measure.degree),
                        .reads = reads});
}

void Pipeline::elements(const Integral& integral, const Piece& piece, const Assumption& assumption,
                        Index first, const KernelView<double, 3>& out) {
  run({integral, piece, rule(integral.measure, piece), kernel(integral, piece, assumption.reads),
       first, out, assumption.surprises});
}

bool Pipeline::take_surprises(std::vector<Assumption>& all) {
  const std::vector<Reads> found = to_host(exec_, surprises_);
  bool is_any = false;
  for (std::size_t k = 0; k < all.size(); ++k) {
    is_any |= (found[k] & ~all[k].reads) != 0;
    all[k].reads |= found[k];
  }
  return is_any;
}

void Pipeline::with_assumptions(
    const Integrals& all, bool may_repeat,
    const std::function<void(const std::vector<Assumption>&)>& assemble) {
  const auto words = at_least(exec_, surprises_, "tenon::form::surprises", std::ssize(all));
  Kokkos::deep_copy(exec_, surprises_, 0);
  std::vector<Assumption> assumptions(all.size());
  for (Index k = 0; k < std::ssize(all); ++k) {
    const Integral& integral = all[k];
    // A Piola map mixes values and slopes, and a function of the host may be slow or count its
    // calls.
    if (integral.measure.is_interior || Needs(integral.inputs).calls_host ||
        !test_.element().is_nodal() || !trial_.element().is_nodal()) {
      continue;
    }
    assumptions[k] = {0, words.part(k, 1)};
    for (const Piece& piece : domain(integral.measure).pieces) {
      const KernelView<double, 3> none("tenon::form::no_output", nullptr, min(piece.size, Index{1}),
                                       0, 0);
      const Rule& own = rule(integral.measure, piece);
      run({integral, piece, own, {.allowed = 0}, 0, none, assumptions[k].surprises});
    }
  }
  take_surprises(assumptions);
  for (Assumption& assumption : assumptions) {
    if (!may_repeat && may_surprise(assumption)) assumption.reads = Read::everything;
  }
  do {
    assemble(assumptions);
  } while (std::any_of(assumptions.begin(), assumptions.end(), may_surprise) &&
           take_surprises(assumptions));
}

void Pipeline::at_points(const Integral& integral, const Piece& piece, const Rule& rule,
                         int entries, const UseSamples& use) {
  const Index each = Index{rule.size()} * entries;
  const Index most = min(piece.size, max(most_samples / max(each, Index{1}), Index{1}));
  const KernelView<double> memory = at_least(exec_, samples_, "tenon::form::samples", most * each);
  for (Index first = 0; first < piece.size; first += most) {
    const Index count = min(most, piece.size - first);
    const auto out = memory.part(0, count * each).reshape(count, rule.size(), entries);
    run({integral, piece, rule, {}, first, out});
    use(piece, {Items(piece, first), first, out});
  }
}

void Pipeline::at_points(const Integral& integral, int entries, const UseSamples& use) {
  for (const Piece& piece : domain(integral.measure).pieces)
    at_points(integral, piece, rule(integral.measure, piece), entries, use);
  finish();
}

void Pipeline::run(const Launch& launch) {
  // A point takes 10 doubles on its way to the host, and then one for each function.
  const Index each = launch.rule.size() * (10 + std::ssize(launch.integral.inputs));
  const Index count = launch.out.extent(0);
  const Index most =
      Needs(launch.integral.inputs).calls_host ? max(most_samples / each, Index{1}) : count;
  for (Index done = 0; done < count; done += most) {
    Launch part = launch;
    part.first += done;
    part.out =
        launch.out.subview(std::pair(done, min(done + most, count)), Kokkos::ALL, Kokkos::ALL);
    run_at_once(part);
  }
}

void Pipeline::finish() { throw_cell_fault(exec_, errors_, test_.mesh(), test_.cells()); }

}  // namespace tenon::detail
