#include <tenon/form/assembler.hpp>
#include <tenon/form/detail/point_kernels.hpp>
#include <tenon/restriction/vectors.hpp>
#include <tenon/sparse/batched_fill.hpp>
#include <tenon/sparse/constraints.hpp>

#include "matrix_free/stored_term.hpp"
#include "matrix_kernels.hpp"

namespace tenon {
namespace detail {

/// What one domain needs to reach a matrix or a vector. The last two are made on first use.
struct Scatter {
  ElementRestriction<> restriction;
  std::optional<BatchesData<double, std::int64_t, DefaultMemory>> batches = {};
  std::vector<Array<double**>> element_vectors = {};
};

struct AssemblerState {
  Sampler sampler;
  std::optional<AssemblyPlan<std::int64_t>> own_plan = {};
  std::map<std::optional<std::string>, Scatter> scatters = {};
  MatrixKernels kernels = {};

  const AssemblyPlan<std::int64_t>& plan() {
    return own_plan ? *own_plan : own_plan.emplace(sampler.exec(), sampler.space().restriction());
  }

  Scatter& scatter(const std::optional<std::string>& group) {
    if (!scatters.contains(group))
      scatters.emplace(group, Scatter{restriction_to(sampler.space(), sampler.domain(group))});
    return scatters.at(group);
  }

  const BatchesData<double, std::int64_t, DefaultMemory>& batches(
      const std::optional<std::string>& group) {
    // A mesh may have many groups, each with a workspace of its own.
    constexpr Index group_bytes = Index{32} << 20;
    Scatter& own = scatter(group);
    if (own.batches) return *own.batches;
    const DefaultExec& exec = sampler.exec();
    const PlanData<std::int64_t, DefaultMemory>& whole = plan().data();
    if (!group)
      return own.batches.emplace(plan_workspace(whole, BatchedFill<>::default_workspace_bytes));
    const AssemblyPlan subset(exec, own.restriction, CsrGraph{whole.row_map, *whole.own_entries});
    return own.batches.emplace(plan_workspace(subset.data(), group_bytes));
  }

 private:
  BatchesData<double, std::int64_t, DefaultMemory> plan_workspace(
      const PlanData<std::int64_t, DefaultMemory>& rows, Index most_bytes) const {
    if (!runs_on_host<DefaultExec>) return plan_batches<double>(sampler.exec(), rows, most_bytes);
    // On a Zen 4 core, sizes from 256 KiB to 16 MiB differed by less than runs do.
    constexpr Index thread_bytes = Index{2} << 20;
    Index side = 0;
    for (int b = 0; b < std::ssize(rows.rows.blocks); ++b)
      side = max(side, Index{rows.rows.local_dofs(b).size()});
    const Index least = PackMatrices::alignment * side * (side + 1) * Index{sizeof(double)};
    const Index wanted = sampler.exec().concurrency() * max(thread_bytes, least);
    return plan_batches<double>(sampler.exec(), rows, max(min(wanted, most_bytes), least),
                                PackMatrices::alignment);
  }
};

namespace {

void add_matrix(AssemblerState& state, const TermJob& job, const KernelView<double>& values,
                Update update) {
  Sampler& sampler = state.sampler;
  const Domain& domain = sampler.domain(job.measure.group);
  const auto& data = state.batches(job.measure.group);
  if (update == Update::overwrite) zero_idle_rows(sampler.exec(), data.plan, values);
  for (const auto& batch : data.batches) {
    const Rule& rule = sampler.rule(job.measure, batch.block);
    const auto out = output_of<false>(data, batch);
    const auto matrices = out.matrices.reshape(batch.elements, out.rows, out.columns);
    const int side = sampler.space().element().components.count * basis_terms;
    const Sampling sampling{job, domain, domain.pieces[batch.block], rule, side * side};
    state.kernels.compute(sampler, sampling, batch.first_element, matrices);
    for (const auto& rows : batch.classes)
      fill_class<double>(sampler.exec(), data.plan, rows, matrices, values, update);
  }
}

/// Computes a job's element vectors.
Scatter& prepare_vectors(AssemblerState& state, const TermJob& job) {
  Sampler& sampler = state.sampler;
  const Domain& domain = sampler.domain(job.measure.group);
  Scatter& scatter = state.scatter(job.measure.group);
  for (const Piece& piece : domain.pieces) {
    const Rule& rule = sampler.rule(job.measure, piece.block);
    const auto& basis = rule.basis(sampler.space().element().order);
    const DofLayout dofs = scatter.restriction.data().local_dofs(piece.block);
    if (std::ssize(scatter.element_vectors) == piece.block) {
      scatter.element_vectors.push_back(allocate<double**>(
          sampler.exec(), "tenon::form::element_vectors", piece.size, dofs.size()));
    }
    const KernelView vectors = scatter.element_vectors[piece.block];
    sampler.run({job, domain, piece, rule, dofs.components.count * basis_terms}, 0, piece.size,
                [&](const Samples& samples) {
                  contract(sampler.exec(), samples, basis, dofs,
                           vectors.subview(std::pair(samples.first, samples.first + samples.count),
                                           Kokkos::ALL));
                });
  }
  return scatter;
}

double weighted_sum(const DefaultExec& exec, const Samples& samples) {
  double result = 0;
  launch_reduce(
      "tenon::form::integrate", range(exec, samples.count),
      KOKKOS_LAMBDA(Index item, double& sum) {
        double own = 0;
        for (int q = 0; q < samples.values.extent(1); ++q)
          own += samples.weights(item, q) * samples.values(item, q, 0);
        sum += own;
      },
      result);
  return result;
}

}  // namespace
}  // namespace detail

Assembler::Assembler(const DefaultExec& exec, const Space& space,
                     std::optional<int> quadrature_degree)
    : state_(std::make_shared<detail::AssemblerState>(detail::AssemblerState{
          {exec, space, quadrature_degree.value_or(2 * space.element().order)}})) {}

const DefaultExec& Assembler::exec() const { return state_->sampler.exec(); }
const Space& Assembler::space() const { return state_->sampler.space(); }
int Assembler::quadrature_degree() const { return state_->sampler.degree(); }
detail::Sampler& Assembler::sampler() { return state_->sampler; }

Matrix Assembler::make_matrix() const {
  state_->batches(std::nullopt);
  Matrix matrix = state_->plan().make_matrix(exec());
  detail::fence(exec(), "tenon::Assembler::make_matrix");
  return matrix;
}

MatrixFree Assembler::make_matrix_free() const { return MatrixFree(space()); }

Vector Assembler::make_vector() const {
  Vector vector = detail::zeros<double*>(exec(), "tenon::vector", space().num_dofs());
  detail::fence(exec(), "tenon::Assembler::make_vector");
  return vector;
}

void Assembler::check_space(const char* what, const Space& on) const {
  const Lagrange& own = space().element();
  if (!space().shares_mesh(on) || on.element().order != own.order ||
      on.element().components != own.components) {
    detail::fail("Assembler: ", what, " is not on the assembler's space");
  }
}

void Assembler::sum(const Matrix& matrix, const Jobs& all, Update update) {
  const detail::ProfilingRegion region("tenon::Assembler::assemble");
  const auto values =
      detail::checked_values<DefaultExec>("Assembler", state_->plan().data(), matrix);
  for (const auto& job : all) sampler().check(job);
  if (all.empty() && update == Update::overwrite) Kokkos::deep_copy(exec(), matrix.values, 0);
  for (const auto& job : all)
    detail::add_matrix(*state_, job, values, std::exchange(update, Update::add));
  sampler().finish();
}

void Assembler::sum(const MatrixFree& matrix, const Jobs& all, Update update) {
  const detail::ProfilingRegion region("tenon::Assembler::assemble");
  check_space("the matrix-free operator", matrix.space());
  for (const auto& job : all) sampler().check(job);
  detail::MatrixFreeState& state = *matrix.state_;
  detail::fence(exec(), "tenon::MatrixFree::release");
  if (update == Update::overwrite) state.terms.clear();
  for (const auto& job : all) state.terms.push_back(detail::store_term(sampler(), job));
}

void Assembler::sum(const Vector& vector, const Jobs& all, Update update) {
  const detail::ProfilingRegion region("tenon::Assembler::assemble");
  detail::check_vector<DefaultExec>("Assembler", space().restriction().data(), vector);
  for (const auto& job : all) {
    sampler().check(job);
    for (const auto& input : job.inputs) {
      const auto* const field = std::get_if<detail::AnyField>(&input);
      if (field == nullptr || field->values.data() != vector.data()) continue;
      detail::fail("Assembler: the vector '", vector.label(), "' is both the output and an input");
    }
  }
  for (const auto& job : all) {
    const detail::Scatter& scatter = detail::prepare_vectors(*state_, job);
    assemble_vector(exec(), scatter.restriction, scatter.element_vectors, vector,
                    std::exchange(update, Update::add));
  }
  sampler().finish();
}

double Assembler::sum(const Jobs& all) {
  const detail::ProfilingRegion region("tenon::Assembler::integrate");
  for (const auto& job : all) sampler().check(job);
  double total = 0;
  for (const auto& job : all) {
    const detail::Domain& domain = sampler().domain(job.measure.group);
    for (const detail::Piece& piece : domain.pieces) {
      sampler().run({job, domain, piece, sampler().rule(job.measure, piece.block), 1}, 0,
                    piece.size, [&](const detail::Samples& samples) {
                      total += job.measure.factor * detail::weighted_sum(exec(), samples);
                    });
    }
  }
  sampler().finish();
  return total;
}

}  // namespace tenon
