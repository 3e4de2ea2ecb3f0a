// A pipeline's domains and rules, its checks, and the order of its launches.
#include <tenon/element/detail/quadrature.hpp>
#include <tenon/form/detail/pipeline.hpp>
#include <tenon/mesh/detail/blocks.hpp>

namespace tenon::detail {
namespace {

std::string describe_rule(CellType type, int degree) {
  return concatenate(make_quadrature(type, degree).points.size(), " points a ", name(type),
                     " (degree ", degree, ")");
}

/// Whether another cell could make the integrand read what changes its kernel.
bool may_surprise(Reads reads) {
  return (allowed_by(reads) & Read::cell) != 0 && allowed_by(reads) != Read::everything;
}

}  // namespace

Needs::Needs(std::span<const Input> inputs) {
  for (const Input& input : inputs) {
    if (input.data && !data_degree) data_degree = input.data->degree;
    if (input.field) field_order = std::max(field_order, input.field->space.element().order);
    has_piola_field |= input.field && !input.field->space.element().is_nodal();
    calls_host |= input.function != nullptr;
  }
}

Pipeline::Pipeline(const DefaultExec& exec, const Space& trial, const Space& test,
                   std::optional<int> degree)
    : machine(Machine::of(exec)),
      exec_(exec),
      trial_(trial),
      test_(test),
      order_(std::max({trial.element().order, test.element().order, test.mesh().geometry_order()})),
      degree_(degree),
      errors_(exec) {
  for (const Subdomain& subdomain : domain().subdomains) {
    groups_.push_back(first_group(test, subdomain.block, test.mesh().groups(), 0));
    rule({}, subdomain);
  }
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
  if (group && !is_flat_) is_flat_ = test_.mesh().dim() == 2 && test_.mesh().has_constant_z();
  if (!measure.is_interior)
    return domains_[key] =
               group ? domain_of(test_, loaded_part(test_.mesh(), test_.mesh().group(*group)),
                                 *is_flat_)
                     : all_cells(test_);
  if (group && !domain({group}).on_facets)
    fail("Assembler: an interior integral is over facets, but '", *group, "' is a group of cells");
  require_shifts(test_.mesh(), "the two sides of an interior integral");
  return domains_[key] = interior_facets(test_, group ? &domain({group}) : nullptr);
}

const Rule& Pipeline::rule(const Measure& measure, const Subdomain& subdomain) {
  const int degree = this->degree(measure.degree);
  const CellBlock& block = test_.cells()[subdomain.block];
  const std::tuple key(subdomain.block, degree, subdomain.facet, subdomain.is_outside);
  return rules_.try_emplace(key, block, degree, subdomain.facet, subdomain.is_outside)
      .first->second;
}

void Pipeline::check(const Integral& integral, bool at_quadrature) {
  const Measure& measure = integral.measure;
  rule(measure, domain(measure).subdomains.front());
  const int degree = this->degree(measure.degree);
  for (const Input& input : integral.inputs) {
    if (input.field && !share_mesh(test_, input.field->space))
      fail("Assembler: the field '", input.field->values.label(), "' is on another mesh");
    const auto& data = input.data;
    if (!data) continue;
    const std::string subject = concatenate("Assembler: the point data '", data->label, "' ");
    if (!share_mesh(test_, data->space)) fail(subject, "is on another mesh");
    if (!at_quadrature || domain(measure).on_facets) {
      fail(subject, "has values only at the quadrature points of cells, and not ",
           at_quadrature ? "on facets" : "at probes; take its cell_means");
    }
    for (const CellBlock& block : test_.cells()) {
      const auto points = [&](int own) { return make_quadrature(block.type, own).points; };
      if (points(data->degree) == points(degree)) continue;
      fail(subject, "was made for ", describe_rule(block.type, data->degree), ", but the form has ",
           describe_rule(block.type, degree));
    }
  }
}

CellLabels Pipeline::labels(const Measure& measure, const Subdomain& subdomain) {
  const std::optional<int> group = domain(measure).group;
  CellLabels result{{}, test_.cell_order()[subdomain.block], group.value_or(0)};
  if (!group) result.groups = groups_[subdomain.block];
  result.first_cell = test_.restriction().shapes()[subdomain.block].first_element;
  for (int b = 0; b < subdomain.block; ++b)
    result.first_datum += Index{test_.cells()[b].size()} * rule(measure, {b}).size();
  return result;
}

void Pipeline::elements(const Integral& integral, const Subdomain& subdomain, Index first,
                        const KernelView<double, 3>& out) {
  run({integral, subdomain, rule(integral.measure, subdomain),
       choose_kernel(*this, integral, subdomain), first, out});
}

void Pipeline::assume_reads(Integrals& all, bool may_repeat) {
  const auto words = at_least(exec_, surprises_, "tenon::form::surprises", std::ssize(all));
  Kokkos::deep_copy(exec_, surprises_, 0);
  const bool has_piola = !test_.element().is_nodal() || !trial_.element().is_nodal();
  for (Index k = 0; k < std::ssize(all); ++k) {
    // A Piola map mixes values and slopes. A function of the host may be slow, or count its calls.
    if (all[k].measure.is_interior || has_piola || Needs(all[k].inputs).calls_host) continue;
    all[k].surprises = words.part(k, 1);
    for (const Subdomain& subdomain : domain(all[k].measure).subdomains) {
      const KernelView<double, 3> none("tenon::form::none", nullptr, min(subdomain.size, Index{1}),
                                       0, 0);
      run({all[k], subdomain, rule(all[k].measure, subdomain), {.allowed = 0}, 0, none});
    }
  }
  const std::vector<Reads> found = to_host(exec_, surprises_);
  for (std::size_t k = 0; k < all.size(); ++k) {
    if (!all[k].surprises.empty() && (may_repeat || !may_surprise(found[k])))
      all[k].reads = found[k];
  }
}

bool Pipeline::take_surprises(Integrals& all) {
  bool is_any = false;
  for (Index k = 0; k < std::ssize(all); ++k) {
    const Reads found = may_surprise(all[k].reads) ? entry_on_host(exec_, surprises_, k) : 0;
    is_any |= (found & ~all[k].reads) != 0;
    all[k].reads |= found;
  }
  return is_any;
}

void Pipeline::at_points(const Integral& integral, const Subdomain& subdomain, const Rule& rule,
                         Index entries, const UseSamples& use) {
  const Index each = rule.size() * entries;
  const Index most = min(subdomain.size, max(most_samples / max(each, Index{1}), Index{1}));
  const KernelView<double> memory = at_least(exec_, samples_, "tenon::form::samples", most * each);
  for (Index first = 0; first < subdomain.size; first += most) {
    const Index count = min(most, subdomain.size - first);
    const auto out = memory.part(0, count * each).reshape(count, rule.size(), entries);
    run({integral, subdomain, rule, {}, first, out});
    use(subdomain, {subdomain.items(first), out});
  }
}

void Pipeline::at_points(const Integral& integral, Index entries, const UseSamples& use) {
  for (const Subdomain& subdomain : domain(integral.measure).subdomains)
    at_points(integral, subdomain, rule(integral.measure, subdomain), entries, use);
  finish();
}

void Pipeline::finish() { throw_cell_fault(exec_, errors_, test_.mesh(), test_.cells()); }

}  // namespace tenon::detail
