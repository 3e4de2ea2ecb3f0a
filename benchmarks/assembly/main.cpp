// Times some jobs on one case, and prints a line for each figure. scripts/benchmark.py runs it for
// all cases, beside the peers. See docs/performance.md.
#include <charconv>
#include <map>
#include <random>
#include <set>

#include "jobs.hpp"

namespace tenon::benchmark {
namespace {

struct Case {
  CellType type;
  Lagrange element;
};

const std::map<std::string, Case> cases{
    {"Q1", {CellType::hexahedron, {1}}},
    {"Q2", {CellType::hexahedron, {2}}},
    {"Q3", {CellType::hexahedron, {3}}},
    {"Q4", {CellType::hexahedron, {4}}},
    {"P1", {CellType::tetrahedron, {1}}},
    {"P2", {CellType::tetrahedron, {2}}},
    {"P1-elasticity", {CellType::tetrahedron, {1, {3}}}},
    {"P2-elasticity", {CellType::tetrahedron, {2, {3}}}},
    {"Q1-elasticity", {CellType::hexahedron, {1, {3}}}},
    {"Q2-elasticity", {CellType::hexahedron, {2, {3}}}},
};

const std::set<std::string> known_jobs{"plan",   "hub",     "reassembly", "forms",
                                       "newton", "atomics", "apply"};

/// A box with its vertices moved at random, so that no two cells are alike.
Mesh perturbed_box(CellType type, int n) {
  detail::MeshData data = detail::box_data(type, n);
  std::mt19937_64 random(1);
  std::uniform_real_distribution<double> shift(-0.1 / n, 0.1 / n);
  for (double& coordinate : data.coordinates) coordinate += shift(random);
  return Mesh(data);
}

/// `name` is a box's number of cubes a side, or a file.
Mesh load(CellType type, const std::string& name) {
  int n = 0;
  const char* const end = name.data() + name.size();
  if (std::from_chars(name.data(), end, n).ptr == end) return perturbed_box(type, n);
  Mesh mesh = read_mesh(name);
  const CellBlock& block = mesh.cells().front();
  if (mesh.cells().size() > 1 || block.type != type || block.order > 1)
    detail::fail(name, ": the cells must all be straight, and of the case's type");
  return mesh;
}

/// Joins the first vertex of 1,025 cells, spread over the mesh, into one node.
ElementRestriction<> with_hub(const ElementRestriction<>& plain) {
  constexpr std::size_t spokes = 1025;
  const DefaultExec exec;
  auto nodes = detail::to_host(exec, detail::data_of(plain).nodes);
  const std::size_t cells = plain.num_elements();
  const std::size_t width = nodes.size() / cells;
  for (std::size_t i = 0; i < spokes; ++i) nodes[i * cells / spokes * width] = plain.num_nodes();
  return {exec,
          detail::to_device<int**>(exec, "benchmark::hub", nodes, cells, width),
          plain.num_nodes() + 1,
          {detail::data_of(plain).components}};
}

void run(const Case& problem, const std::string& mesh_name, const std::set<std::string>& jobs) {
  const Mesh mesh = load(problem.type, mesh_name);
  const Space space(mesh, problem.element);
  std::cout << "backend " << DefaultExec::name() << (bounds_check ? ", checked" : "") << '\n';
  report("threads", DefaultExec().concurrency());
  report("cells", static_cast<double>(mesh.num_cells()));
  if (jobs.contains("plan") || jobs.contains("hub")) {
    // Far more than a cache holds, unless the mesh is too small to tell anything.
    const Index most = Index{detail::runs_on_host<DefaultExec> ? 64 : 256} << 20;
    const double bandwidth = copy_bandwidth(std::min(most, Index{space.num_dofs()} << 10));
    report("copy_gb_s", bandwidth / 1e9);
    time_plan(jobs.contains("hub") ? with_hub(space.restriction()) : space.restriction(),
              bandwidth);
  }
  if (jobs.contains("reassembly") || jobs.contains("atomics") || jobs.contains("apply")) {
    const Matrix A = time_reassembly(mesh, problem.element);
    if (jobs.contains("atomics")) time_atomics(space, A);
    if (jobs.contains("apply")) time_apply(space, A);
  }
  if (jobs.contains("forms") && problem.element.components.count == 1) time_step_forms(space);
  if (jobs.contains("newton")) time_newton(space, jobs.contains("atomics"));
}

}  // namespace
}  // namespace tenon::benchmark

int main(int argc, char** argv) try {
  using namespace tenon::benchmark;
  const Kokkos::ScopeGuard kokkos(argc, argv);
  const std::set<std::string> jobs(argv + std::min(argc, 3), argv + argc);
  if (jobs.empty() || !cases.contains(argv[1]) ||
      !std::includes(known_jobs.begin(), known_jobs.end(), jobs.begin(), jobs.end())) {
    std::cerr << "Usage: " << argv[0] << " CASE N|MESH JOB...\nCases:";
    for (const auto& [name, problem] : cases) std::cerr << ' ' << name;
    std::cerr << "\nJobs:";
    for (const std::string& job : known_jobs) std::cerr << ' ' << job;
    std::cerr << '\n';
    return 2;
  }
  run(cases.at(argv[1]), argv[2], jobs);
  return 0;
} catch (const std::exception& error) {
  std::cerr << argv[0] << ": " << error.what() << '\n';
  return 1;
}
