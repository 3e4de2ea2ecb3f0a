#include <tenon/form/detail/point_kernels.hpp>
#include <tenon/mesh/detail/part.hpp>
#include <tenon/restriction/vectors.hpp>
#include <tenon/sparse/constraints.hpp>
#include <tenon/sparse/detail/matrix_rows.hpp>

#include "assembler_state.hpp"
#include "matrix_free/stored_term.hpp"

namespace tenon {
namespace detail {
namespace {

AxesBasis basis_on(Sampler& sampler, const Space& space, const Measure& measure, const Piece& piece,
                   Index first) {
  return {space, piece, sampler.rule(measure, piece), first};
}

/// The element matrices of a piece's items from `first` on.
void compute_matrices(AssemblerState& state, const TermJob& job, const Piece& piece, Index first,
                      const KernelView<double, 3>& matrices) {
  Sampler& sampler = state.sampler;
  const Measure& measure = job.measure;
  const Element& test = sampler.space().element();
  const Element& trial = state.trial_space().element();
  Sampling sampling{job, sampler.domain(measure), piece, sampler.rule(measure, piece),
                    test.value_size() * basis_terms * trial.value_size() * basis_terms};
  if (test == trial && test.is_nodal() && test.order > 0 && !measure.is_interior)
    return state.kernels.compute(sampler, sampling, first, matrices);
  sampling.is_along_axes = true;
  sampling.trial_components = trial.value_size();
  sampler.run(sampling, first, matrices.extent(0), [&](const Samples& samples) {
    const std::pair items(samples.first - first, samples.first - first + samples.count);
    state.general.matrices(
        sampler.exec(), samples,
        basis_on(sampler, state.trial_space(), measure, piece.side(measure.trial_side),
                 samples.first),
        basis_on(sampler, sampler.space(), measure, piece.side(measure.test_side), samples.first),
        matrices.subview(items, Kokkos::ALL, Kokkos::ALL));
  });
}

void add_matrix(AssemblerState& state, const TermJob& job, Coupling coupling,
                const KernelView<double>& values, Update update) {
  const DefaultExec& exec = state.sampler.exec();
  const Domain& domain = state.sampler.domain(job.measure);
  const Batches& data = state.batches(job.measure, coupling);
  if (update == Update::overwrite) zero_idle_rows(exec, data.plan, values);
  for (const auto& batch : data.batches) {
    const auto out = output_of<1, false>(data, batch);
    const auto matrices = out.matrices.reshape(batch.count, out.rows, out.columns);
    compute_matrices(state, job, domain.pieces[batch.block], batch.first, matrices);
    for (const auto& rows : batch.classes)
      fill_class<double>(exec, data.plan, rows, matrices, values, update);
  }
}

/// Zeroes the entries that join the assembler's own two fields.
void zero_block(const AssemblerState& state, const MatrixRows& matrix) {
  const int first_row = state.graphs->tests.offset(state.row);
  const int begin = state.graphs->trials.offset(state.column);
  const int end = state.graphs->trials.offset(state.column + 1);
  launch_for(
      "tenon::form::zero_block", range(state.sampler.exec(), state.sampler.space().num_dofs()),
      KOKKOS_LAMBDA(Index row) {
        matrix.for_each(first_row + row, [&](int column, double& value) {
          if (column >= begin && column < end) value = 0;
        });
      });
}

/// Computes a job's element vectors.
const VectorScatter& prepare_vectors(AssemblerState& state, const TermJob& job) {
  Sampler& sampler = state.sampler;
  const Measure& measure = job.measure;
  const Element& element = sampler.space().element();
  const Domain& domain = sampler.domain(measure);
  const VectorScatter& scatter = state.scatter(measure);
  const bool is_general = !element.is_nodal() || measure.is_interior;
  for (int k = 0; k < std::ssize(domain.pieces); ++k) {
    const Piece& piece = domain.pieces[k];
    const Rule& rule = sampler.rule(measure, piece);
    const KernelView all = scatter.element_vectors[k];
    sampler.run({job, domain, piece, rule, element.value_size() * basis_terms, nullptr, is_general},
                0, piece.size, [&](const Samples& samples) {
                  const auto vectors = all.subview(
                      std::pair(samples.first, samples.first + samples.count), Kokkos::ALL);
                  if (is_general) {
                    state.general.vectors(sampler.exec(), samples,
                                          basis_on(sampler, sampler.space(), measure,
                                                   piece.side(measure.test_side), samples.first),
                                          vectors);
                  } else {
                    contract(sampler.exec(), samples, rule.basis(element.order),
                             data_of(scatter.restriction).local_dofs(k), vectors);
                  }
                });
  }
  return scatter;
}

/// The rank of the cell on one side of a piece's items. It is 0 unless the mesh is a part.
class ItemRanks {
 public:
  ItemRanks(const Space& space, const Piece& piece, Index first)
      : items_(piece, first),
        order_(data_of(space).cell_order[piece.block]),
        first_cell_(data_of(space.restriction()).blocks[piece.block].first_element) {
    if (const Part* const part = data_of(space.mesh()).part.get()) owners_ = part->device_owners;
  }

  KOKKOS_FORCEINLINE_FUNCTION int operator()(Index item) const {
    return owners_.empty() ? 0 : owners_(first_cell_ + order_(items_.cell(item)));
  }

 private:
  Items items_;
  KernelView<const int> order_;
  KernelView<const int> owners_;
  int first_cell_;
};

/// Over this rank's items. An interior facet counts for the lower of its two.
double weighted_sum(const Sampler& sampler, const Piece& piece, const Samples& samples) {
  const int rank = ranks_of(sampler.space().mesh()).rank;
  const ItemRanks inside(sampler.space(), piece, samples.first);
  const ItemRanks outside(sampler.space(), piece.side(piece.outside ? 1 : 0), samples.first);
  double result = 0;
  launch_reduce(
      "tenon::form::integrate", range(sampler.exec(), samples.count),
      KOKKOS_LAMBDA(Index item, double& sum) {
        if (min(inside(item), outside(item)) != rank) return;
        double own = 0;
        for (int q = 0; q < samples.values.extent(1); ++q)
          own += samples.weights(item, q) * samples.values(item, q, 0);
        sum += own;
      },
      result);
  return result;
}

}  // namespace

void fail_kinds(const char* kinds, const Space& trial, const Space& test) {
  const auto size = [](const Space& space) {
    const int count = space.element().value_size();
    return concatenate(count, count == 1 ? " component" : " components");
  };
  fail("Assembler: the integrand takes ", kinds, ", but the ",
       size(trial) == size(test) ? "" : "trial space has " + size(trial) + " and the test ",
       "space has ", size(test));
}

}  // namespace detail

Assembler::Assembler(const DefaultExec& exec, const Space& space,
                     std::optional<int> quadrature_degree)
    : Assembler(exec, space, space, quadrature_degree) {}

Assembler::Assembler(const DefaultExec& exec, const Space& trial, const Space& test,
                     std::optional<int> quadrature_degree)
    : Assembler(std::make_shared<detail::AssemblerState>(
          std::make_shared<detail::Graphs>(exec, std::vector{trial}, std::vector{test}), 0, 0,
          quadrature_degree)) {}

const DefaultExec& Assembler::exec() const { return data_->sampler.exec(); }
const Space& Assembler::space() const { return data_->sampler.space(); }
const Space& Assembler::trial_space() const { return data_->trial_space(); }
int Assembler::quadrature_degree() const { return data_->sampler.degree(); }

detail::Sampler& detail::sampler_of(Assembler& assembler) { return data_of(assembler)->sampler; }

Matrix Assembler::make_matrix(Coupling coupling) const {
  if (!data_->graphs->has_blocks()) data_->batches({}, coupling);
  const bool has_one_space =
      !data_->graphs->has_blocks() && detail::is_same_space(space(), trial_space());
  // The values' label names the space, if there is one, so that a solver can tell whose they are.
  Matrix matrix = data_->graphs->plan(coupling).make_matrix(
      exec(), detail::matrix_label(has_one_space ? detail::name_of(space()) : ""));
  detail::fence(exec(), "tenon::Assembler::make_matrix");
  return matrix;
}

MatrixFree Assembler::make_matrix_free() const {
  if (!space().element().is_nodal() || !detail::is_same_space(space(), trial_space())) {
    detail::fail(
        "Assembler: a matrix-free operator needs one Lagrange or discontinuous space for "
        "its trial and test functions; assemble a matrix");
  }
  return MatrixFree(space());
}

Vector Assembler::make_vector() const {
  Vector vector = detail::zeros<double*>(exec(), "tenon::vector", space().num_dofs());
  detail::fence(exec(), "tenon::Assembler::make_vector");
  return vector;
}

void Assembler::check_space(const char* what, const Space& on) const {
  if (!detail::is_same_space(trial_space(), on)) {
    detail::fail("Assembler: ", what, " is not on the assembler's space");
  }
}

void Assembler::sum(const Matrix& matrix, const Jobs& all, Update update) {
  const detail::ProfilingRegion region("tenon::Assembler::assemble");
  const Coupling coupling = data_->graphs->coupling_of(matrix);
  const auto values = detail::checked_values(
      exec(), "Assembler", detail::data_of(data_->graphs->plan(coupling)), matrix);
  for (const auto& job : all) {
    data_->sampler.check(job);
    if (!job.measure.is_interior || coupling == Coupling::facets) continue;
    detail::fail(
        "Assembler: an interior integral needs a matrix from make_matrix(Coupling::facets)");
  }
  detail::require_whole_sum(exec(), matrix, update);
  if (update == Update::overwrite && (all.empty() || data_->graphs->has_blocks())) {
    detail::zero_block(*data_, detail::MatrixRows(matrix));
    update = Update::add;
  }
  for (const auto& job : all)
    detail::add_matrix(*data_, job, coupling, values, std::exchange(update, Update::add));
  data_->sampler.finish();
}

void Assembler::sum(const MatrixFree& matrix, const Jobs& all, Update update) {
  const detail::ProfilingRegion region("tenon::Assembler::assemble");
  check_space("the matrix-free operator", matrix.space());
  make_matrix_free();  // It throws for spaces that have none.
  for (const auto& job : all) {
    data_->sampler.check(job);
    if (job.measure.is_interior)
      detail::fail(
          "Assembler: a matrix-free operator takes no interior integral; assemble a matrix");
  }
  detail::MatrixFreeState& state = *matrix.data_;
  detail::fence(exec(), "tenon::MatrixFree::release");
  if (update == Update::overwrite) state.terms.clear();
  for (const auto& job : all) state.terms.push_back(detail::store_term(data_->sampler, job));
}

void Assembler::sum(const Vector& vector, const Jobs& all, Update update) {
  const detail::ProfilingRegion region("tenon::Assembler::assemble");
  detail::checked_vector<double, DefaultExec>("Assembler", detail::data_of(space().restriction()),
                                              vector);
  for (const auto& job : all) {
    data_->sampler.check(job);
    for (const auto& input : job.inputs) {
      const auto* const field = std::get_if<detail::AnyField>(&input);
      if (field == nullptr || field->values.data() != vector.data()) continue;
      detail::fail("Assembler: the vector '", vector.label(), "' is both the output and an input");
    }
  }
  for (const auto& job : all) {
    const detail::VectorScatter& scatter = detail::prepare_vectors(*data_, job);
    assemble_vector(exec(), scatter.restriction, scatter.element_vectors, vector,
                    std::exchange(update, Update::add));
  }
  data_->sampler.finish();
}

double Assembler::sum(const Jobs& all) {
  const detail::ProfilingRegion region("tenon::Assembler::integrate");
  for (const auto& job : all) data_->sampler.check(job);
  double total = 0;
  for (const auto& job : all) {
    const detail::Domain& domain = data_->sampler.domain(job.measure);
    for (const detail::Piece& piece : domain.pieces) {
      data_->sampler.run({job, domain, piece, data_->sampler.rule(job.measure, piece), 1}, 0,
                         piece.size, [&](const detail::Samples& samples) {
                           total += job.measure.factor *
                                    detail::weighted_sum(data_->sampler, piece, samples);
                         });
    }
  }
  data_->sampler.finish();
  return detail::ranks_of(space().mesh()).sum(total);
}

}  // namespace tenon
