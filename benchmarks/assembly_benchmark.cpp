// Times the pattern and the fill, and sets the fill beside its floor. See docs/performance.md.
#include <cstdio>
#include <optional>

#include "checked_problem.hpp"
#include "measurement.hpp"

namespace tenon::benchmark {
namespace {

struct Case {
  const char* name;
  CellType type;
  Lagrange element;
  /// Cubes a side at the size "large"; "small" has half as many.
  int n;
  /// Joins the first vertex of this many cells, spread over the mesh, into one node.
  int hub = 0;
};

const std::vector<Case> cases{
    {"hex Q1", CellType::hexahedron, {1}, 128},
    {"hex Q2", CellType::hexahedron, {2}, 64},
    {"hex Q3", CellType::hexahedron, {3}, 40},
    {"hex Q4", CellType::hexahedron, {4}, 24},
    {"tet P1", CellType::tetrahedron, {1}, 128},
    {"tet P2", CellType::tetrahedron, {2}, 64},
    {"tet P2 elasticity", CellType::tetrahedron, {2, {3}}, 40},
    {"tet P1 with a hub", CellType::tetrahedron, {1}, 128, 1025},
};

ElementRestriction<> make_restriction(const Case& problem, int n) {
  const DefaultExec exec;
  const Space space(perturbed_box(problem.type, n), problem.element);
  const ElementRestriction<>& plain = space.restriction();
  if (problem.hub == 0) return plain;
  auto nodes = detail::to_host(exec, plain.data().nodes);
  const std::size_t cells = plain.num_elements();
  const std::size_t width = plain.dofs_per_element();
  for (std::size_t i = 0; i < static_cast<std::size_t>(problem.hub); ++i) {
    nodes[i * cells / problem.hub * width] = plain.num_nodes();
  }
  return {exec, detail::to_device<int**>(exec, "benchmark::hub", nodes, cells, width),
          plain.num_nodes() + 1};
}

/// What a plan keeps beyond the CSR graph and the restriction.
double plan_bytes(const AssemblyPlan<>& plan) {
  std::size_t bytes = plan.data().slot_words.size() * detail::slot_word_bytes;
  for (const auto& rows : plan.data().classes) bytes += rows.tasks.size() * sizeof(detail::RowTask);
  return static_cast<double>(bytes);
}

void run(const Case& problem, int n, double bandwidth) {
  constexpr int pattern_runs = 7;
  constexpr int fill_runs = 21;
  const DefaultExec exec;
  const ElementRestriction<> restriction = make_restriction(problem, n);
  const ElementMatrices<> matrices = integer_matrices(restriction);
  std::optional<AssemblyPlan<>> plan;
  const double pattern = median_seconds(
      pattern_runs, [&] { plan.reset(); }, [&] { plan.emplace(exec, restriction); });
  const auto A = plan->make_matrix(exec);
  const double fill = median_seconds(fill_runs, [&] { plan->fill(exec, matrices, A); });
  check_matrix(restriction, matrices, A);

  const auto entries = static_cast<double>(matrices.size());
  const double floor = sizeof(double) * (entries + static_cast<double>(plan->nnz())) / bandwidth;
  std::printf("%-18s %4d %11lld %11.2f %9.2f %9.2f %11.2f %13.2f\n", problem.name, n,
              static_cast<long long>(plan->nnz()), 1e3 * pattern, 1e3 * fill, 1e3 * floor,
              fill / floor, plan_bytes(*plan) / entries);
  std::fflush(stdout);
}

void run_cases(int divisor, const std::string& start) {
  const auto chosen = [&](const Case& problem) {
    return std::string_view(problem.name).starts_with(start);
  };
  if (std::none_of(cases.begin(), cases.end(), chosen))
    detail::fail("no case starts with '", start, "'");
  const double bandwidth = copy_bandwidth((Index{256} << 20) / divisor / divisor);
  std::printf("%s, %d threads%s; copy: %.1f GB/s\n", DefaultExec::name(),
              DefaultExec().concurrency(), bounds_check ? ", checked" : "", bandwidth / 1e9);
  std::printf("%-18s %4s %11s %11s %9s %9s %11s %13s\n", "case", "n", "nnz", "pattern ms",
              "fill ms", "floor ms", "fill/floor", "plan B/entry");
  for (const Case& problem : cases) {
    if (chosen(problem)) run(problem, problem.n / divisor, bandwidth);
  }
}

}  // namespace
}  // namespace tenon::benchmark

int main(int argc, char** argv) {
  using namespace tenon::benchmark;
  return run_benchmark(argc, argv, "[START OF A CASE'S NAME]", run_cases);
}
