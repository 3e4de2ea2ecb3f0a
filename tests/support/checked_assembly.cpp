// Assembles a problem in each layout, format and kernel shape, and compares with plain loops.
#include "checked_assembly.hpp"

#include <gtest/gtest.h>

#include <limits>

#include "checked_sources.hpp"
#include "on_device.hpp"

namespace tenon::test {
namespace {

constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();

using Strided = Kokkos::View<double***, Kokkos::LayoutStride, DefaultMemory>;

enum class Layout { right, left, padded };

/// The problem's element matrices in one layout. Padding holds NaN.
class LaidOut {
 public:
  LaidOut(const Problem& problem, Layout layout) {
    for (std::size_t b = 0; b < problem.matrices.size(); ++b) {
      const std::size_t n = problem.rows.blocks[b].elements;
      const std::size_t r = problem.rows.element_size(b);
      const std::size_t c = problem.columns.element_size(b);
      const auto steps = layout == Layout::right ? std::array{r * c, c, std::size_t{1}}
                         : layout == Layout::left
                             ? std::array{std::size_t{1}, n, n * r}
                             : std::array{r * (c + 1) + 3, c + 1, std::size_t{1}};
      std::vector<double> memory(layout == Layout::padded ? n * steps[0] : n * r * c, not_a_number);
      for (std::size_t k = 0; k < problem.matrices[b].size(); ++k) {
        memory[k / (r * c) * steps[0] + k / c % r * steps[1] + k % c * steps[2]] =
            problem.matrices[b][k];
      }
      owners_.push_back(device_vector(memory));
      views_.emplace_back(owners_.back().data(),
                          Kokkos::LayoutStride(n, steps[0], r, steps[1], c, steps[2]));
    }
  }

  const std::vector<Strided>& views() const { return views_; }

 private:
  std::vector<Kokkos::View<double*, DefaultMemory>> owners_;
  std::vector<Strided> views_;
};

/// Block CSR, on the plan's own graph and on a caller's.
void check_blocks(const Problem& problem, const detail::Machine& machine, Expected expected) {
  SCOPED_TRACE("block CSR");
  const int size = problem.rows.components.count;
  const Csr blocks = in_blocks(expected.overwritten, size);
  expected.overwritten.values = blocks.values;
  expected.added.values = in_blocks(expected.added, size).values;
  const auto plan = make_plan<std::int64_t>(problem, machine, MatrixFormat::block_csr);
  EXPECT_EQ(host_vector(plan.graph().row_map), blocks.row_map);
  EXPECT_EQ(host_vector(plan.graph().entries), blocks.columns);
  check_sources(problem, plan, expected);
  const auto values = device_vector(std::vector(blocks.values.size(), not_a_number));
  make_plan_for(blocks, problem, machine, MatrixFormat::block_csr)
      .fill(DefaultExec(), make_matrices(problem), values);
  EXPECT_EQ(host_vector(values), blocks.values);
}

/// A caller's graph that holds whole nodes is planned by nodes.
void check_sorted_graph(const Problem& problem, const detail::Machine& machine, const Csr& sorted) {
  const auto plan = make_plan_for(sorted, problem, machine);
  EXPECT_EQ(detail::data_of(plan).rows.components, problem.rows.components);
  EXPECT_EQ(detail::data_of(plan).columns.components, problem.columns.components);
  const auto values = device_vector(std::vector(sorted.values.size(), not_a_number));
  plan.fill(DefaultExec(), make_matrices(problem), values);
  EXPECT_EQ(host_vector(values), sorted.values);
}

}  // namespace

std::vector<detail::Machine> machines() {
  constexpr Index little_scratch = 1000;
  const auto real = detail::Machine::of(DefaultExec());
  // Threads that stand in for lanes meet at barriers, which crawl unless each has a core.
  // So a wave as wide as AMD's is only for a run that asks for just that many threads.
  const int threads = DefaultExec().concurrency();
  const int wave = real.lane_loops ? real.wave_width : threads == 64 ? 64 : std::min(threads, 2);
  std::vector<detail::Machine> all{real, {wave, 0, true}, {wave, little_scratch, true}};
  if (!real.lane_loops) all.push_back({1, real.scratch_bytes, true});
  return all;
}

std::string describe(const detail::Machine& machine) {
  return detail::concatenate(machine.lane_loops ? "lane" : "thread", " loops, waves of ",
                             machine.wave_width, ", ", machine.scratch_bytes, " bytes of scratch");
}

Csr checked_assembly(const Problem& problem) {
  constexpr double start = 100;
  const DefaultExec exec;
  const Csr overwritten = reference_matrix(problem);
  const Csr added = reference_matrix(problem, start);
  const std::array layouts{LaidOut(problem, Layout::right), LaidOut(problem, Layout::left),
                           LaidOut(problem, Layout::padded)};
  Csr result;
  for (const auto& machine : machines()) {
    const auto plan = make_plan(problem, machine);
    const auto matrix = plan.make_matrix(exec);
    for (std::size_t layout = 0; layout < layouts.size(); ++layout) {
      SCOPED_TRACE(detail::concatenate(describe(machine), ", layout ", layout));
      Kokkos::deep_copy(matrix.values, start);
      plan.fill(exec, layouts[layout].views(), matrix, Update::add);
      expect_same_matrix(host_matrix(matrix), added);
      Kokkos::deep_copy(matrix.values, not_a_number);
      plan.fill(exec, layouts[layout].views(), matrix);
      result = host_matrix(matrix);
      expect_same_matrix(result, overwritten);
    }
    SCOPED_TRACE(describe(machine));
    check_sources(problem, plan, {overwritten, added, start});
    const Components components = problem.rows.components;
    if (components.count > 1 && components.ordering == Ordering::interleaved &&
        components == problem.columns.components)
      check_blocks(problem, machine, {overwritten, added, start});
    SCOPED_TRACE("someone else's graph");
    if (components.count * problem.columns.components.count > 1)
      check_sorted_graph(problem, machine, overwritten);
    const Expected theirs{as_someone_elses(overwritten, 0), as_someone_elses(added, start), start};
    check_sources(problem, make_plan_for(theirs.overwritten, problem, machine), theirs);
  }
  return result;
}

Csr checked_long_rows(const Problem& problem) {
  const DefaultExec exec;
  const Csr expected = reference_matrix(problem);
  const auto matrices = make_matrices(problem);
  for (auto machine = detail::Machine::of(exec);; machine.lane_loops = true) {
    const auto plan = make_plan(problem, machine);
    const auto matrix = plan.make_matrix(exec);
    plan.fill(exec, matrices, matrix);
    Csr result = host_matrix(matrix);
    expect_same_matrix(result, expected);
    const Csr theirs = as_someone_elses(expected, 0);
    const auto values = device_vector(std::vector(theirs.values.size(), not_a_number));
    make_plan_for(theirs, problem, machine).fill(exec, matrices, values);
    EXPECT_EQ(host_vector(values), theirs.values);
    if (machine.lane_loops) return result;
  }
}

std::vector<double> checked_diagonal(const Problem& problem) {
  const Csr whole = reference_matrix(problem);
  std::vector<double> expected(problem.rows.num_dofs());
  for (int row = 0; row < problem.rows.num_dofs(); ++row) {
    for (auto k = whole.row_map[row]; k < whole.row_map[row + 1]; ++k) {
      if (whole.columns[k] == row) expected[row] = whole.values[k];
    }
  }
  const auto diagonal = device_vector(std::vector(expected.size(), not_a_number));
  const LaidOut matrices(problem, Layout::left);
  assemble_diagonal(DefaultExec(), make_restriction(problem.rows), matrices.views(), diagonal);
  EXPECT_EQ(host_vector(diagonal), expected);
  for (const auto& machine : machines()) {
    Kokkos::deep_copy(diagonal, not_a_number);
    detail::sum_sources<3>(DefaultExec(), machine, detail::data_of(make_restriction(problem.rows)),
                           matrices.views(), detail::StridedView<double>(diagonal),
                           Update::overwrite);
    EXPECT_EQ(host_vector(diagonal), expected) << describe(machine);
  }
  return host_vector(diagonal);
}

}  // namespace tenon::test
