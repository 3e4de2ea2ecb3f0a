// Computes each integral's element matrices or vectors, and sums them into the global ones.
#include <tenon/restriction/vectors.hpp>
#include <tenon/sparse/constraints.hpp>
#include <tenon/sparse/detail/matrix_rows.hpp>

#include "assembler_state.hpp"
#include "matrix_free/stored_term.hpp"

namespace tenon {
namespace detail {
namespace {

bool is_interior(const Integral& integral) { return integral.measure.is_interior; }

/// Adds a small domain's own matrix to the whole, whose rows are sorted.
void add_own_matrix(const DefaultExec& exec, const MatrixScatter& scatter,
                    const MatrixRows& whole) {
  const MatrixRows own(*scatter.own);
  const KernelView rows = scatter.rows;
  const KernelView columns = scatter.columns;
  launch_for(
      "tenon::form::add_own_matrix", range(exec, rows.size()), KOKKOS_LAMBDA(Index row) {
        Index k = whole.row_map(rows(row));
        own.for_each(row, [&](int column, double value) {
          while (whole.columns(k) != columns(column)) ++k;
          whole.values(k) += value;
        });
      });
}

void add_matrix(AssemblerState& state, const Integral& integral, Coupling coupling,
                const Matrix& whole, Update update) {
  const DefaultExec& exec = state.pipeline.exec();
  const Domain& domain = state.pipeline.domain(integral.measure);
  const MatrixScatter& scatter = state.batches(integral.measure, coupling);
  if (scatter.own && std::exchange(update, Update::overwrite) == Update::overwrite)
    Kokkos::deep_copy(exec, whole.values, 0);
  const auto& data = scatter.batches;
  const KernelView<double> values = scatter.own.value_or(whole).values;
  if (update == Update::overwrite) zero_idle_rows(exec, data.plan, values);
  for (const auto& batch : data.batches) {
    const auto out = output_of<1, false>(data, batch);
    const auto matrices = out.matrices.reshape(batch.count, out.rows, out.columns);
    state.pipeline.elements(integral, domain.subdomains[batch.block], batch.first, matrices);
    for (const auto& rows : batch.classes)
      fill_class<double>(exec, data.plan, rows, matrices, values, update);
  }
  if (scatter.own) add_own_matrix(exec, scatter, MatrixRows(whole));
}

/// Zeroes the entries that join the assembler's own two fields.
void zero_block(const AssemblerState& state, const MatrixRows& matrix) {
  const int first_row = state.graphs->tests.offset(state.row);
  const int begin = state.graphs->trials.offset(state.column);
  const int end = state.graphs->trials.offset(state.column + 1);
  launch_for(
      "tenon::form::zero_block", range(state.pipeline.exec(), state.pipeline.space().num_dofs()),
      KOKKOS_LAMBDA(Index row) {
        matrix.for_each(first_row + row, [&](int column, double& value) {
          if (column >= begin && column < end) value = 0;
        });
      });
}

void add_vector(AssemblerState& state, const Integral& integral, const Vector& out, Update update) {
  const Domain& domain = state.pipeline.domain(integral.measure);
  const VectorScatter& scatter = state.scatter(integral.measure);
  const auto& vectors = scatter.element_vectors;
  for (int k = 0; k < std::ssize(domain.subdomains); ++k) {
    const auto own = KernelView(vectors[k]).reshape(vectors[k].extent(0), vectors[k].extent(1), 1);
    state.pipeline.elements(integral, domain.subdomains[k], 0, own);
  }
  scatter.sum_into(state.pipeline.exec(), out, update);
}

}  // namespace
}  // namespace detail

Assembler::Assembler(const DefaultExec& exec, const Space& space,
                     std::optional<int> quadrature_degree)
    : Assembler(exec, space, space, quadrature_degree) {}

Assembler::Assembler(const DefaultExec& exec, const Space& trial, const Space& test,
                     std::optional<int> quadrature_degree)
    : Assembler(std::make_shared<detail::AssemblerState>(
          std::make_shared<detail::Graphs>(exec, std::vector{trial}, std::vector{test}), 0, 0,
          quadrature_degree)) {}

const DefaultExec& Assembler::exec() const { return data_->pipeline.exec(); }
const Space& Assembler::space() const { return data_->pipeline.space(); }
const Space& Assembler::trial_space() const { return data_->pipeline.trial_space(); }
int Assembler::quadrature_degree() const { return data_->pipeline.degree(); }

detail::Pipeline& detail::pipeline_of(Assembler& assembler) { return data_of(assembler)->pipeline; }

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
  if (!detail::is_same_space(trial_space(), on))
    detail::fail("Assembler: ", what, " is not on the assembler's space");
}

void Assembler::sum(const Matrix& matrix, detail::Integrals all, Update update) {
  const detail::ProfilingRegion region("tenon::Assembler::assemble");
  const Coupling coupling = data_->graphs->coupling_of(matrix);
  detail::checked_values(exec(), "Assembler", detail::data_of(data_->graphs->plan(coupling)),
                         matrix);
  if (coupling == Coupling::cells && std::any_of(all.begin(), all.end(), detail::is_interior))
    detail::fail(
        "Assembler: an interior integral needs a matrix from make_matrix(Coupling::facets)");
  detail::require_whole_sum(exec(), matrix, update);
  const bool overwrites = update == Update::overwrite;
  data_->pipeline.assume_reads(all, overwrites);
  do {
    const bool clears = overwrites && (all.empty() || data_->graphs->has_blocks());
    if (clears) detail::zero_block(*data_, detail::MatrixRows(matrix));
    Update next = clears ? Update::add : update;
    for (const auto& integral : all)
      detail::add_matrix(*data_, integral, coupling, matrix, std::exchange(next, Update::add));
  } while (data_->pipeline.take_surprises(all));
  data_->pipeline.finish();
}

void Assembler::sum(const MatrixFree& matrix, const detail::Integrals& all, Update update) {
  const detail::ProfilingRegion region("tenon::Assembler::assemble");
  check_space("the matrix-free operator", matrix.space());
  make_matrix_free();  // It throws for spaces that have none.
  if (std::any_of(all.begin(), all.end(), detail::is_interior))
    detail::fail("Assembler: a matrix-free operator takes no interior integral; assemble a matrix");
  detail::fence(exec(), "tenon::MatrixFree::release");
  if (update == Update::overwrite) matrix.data_->clear();
  for (const auto& integral : all) matrix.data_->emplace_back(data_->pipeline, integral);
}

void Assembler::sum(const Vector& vector, const detail::Integrals& all, Update update) {
  const detail::ProfilingRegion region("tenon::Assembler::assemble");
  detail::checked_vector<double, DefaultExec>("Assembler", detail::data_of(space().restriction()),
                                              vector);
  for (const auto& integral : all) {
    for (const auto& input : integral.inputs) {
      if (!input.field || input.field->values.data() != vector.data()) continue;
      detail::fail("Assembler: the vector '", vector.label(), "' is both the output and an input");
    }
  }
  if (all.empty() && update == Update::overwrite) Kokkos::deep_copy(exec(), vector, 0);
  for (const auto& integral : all)
    detail::add_vector(*data_, integral, vector, std::exchange(update, Update::add));
  data_->pipeline.finish();
}

}  // namespace tenon
