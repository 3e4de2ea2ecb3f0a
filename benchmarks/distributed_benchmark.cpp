// P2 elasticity on a mesh with the bracket's groups. Each job prints a row of a table for each
// number of ranks.
//   mpirun -n RANKS distributed_benchmark solve MESH: times, and the peak memory of the ranks
//   distributed_benchmark parts MESH RANKS...:        what the ranks would hold
#include <sys/resource.h>

#include <numeric>
#include <tenon/distributed/detail/partition.hpp>
#include <tenon/mesh/detail/blocks.hpp>
#include <tenon/mesh/detail/part.hpp>
#include <tenon/petsc.hpp>

namespace tenon::benchmark {
namespace {

constexpr double mebibyte = 1 << 20;

/// The seconds since the last call, until all ranks are here.
double lap(Kokkos::Timer& timer) {
  MPI_Barrier(PETSC_COMM_WORLD);
  const double seconds = timer.seconds();
  timer.reset();
  return seconds;
}

void time_solve(const std::string& path) {
  const Vec3 traction{0, 0, -1e6};
  Kokkos::Timer timer;
  const Mesh mesh = distribute(PETSC_COMM_WORLD, [&] { return read_mesh(path); });
  const double reading = lap(timer);
  const Space space(mesh, Lagrange{2, {3}});
  Assembler assembler(DefaultExec(), space);
  const Matrix K = assembler.make_matrix();
  const Vector f = assembler.make_vector();
  Dirichlet supports(DefaultExec(), space);
  supports.fix("fixed");
  const double planning = lap(timer);
  assembler.assemble(K, Elasticity{.young = 210e9});
  assembler.assemble(f, integral(Source{traction}).over("load"));
  const double assembly = lap(timer);
  const PetscSolver solver(K, supports);
  const double handing_over = lap(timer);
  solver.refill();
  const double refill = lap(timer);
  const Field<Vec3> u(space);
  const SolveResult result = solver.solve(f, u);
  const double solving = lap(timer);

  const Vec3 load = measure(mesh, mesh.group("load")) * traction;
  if (!(norm(supports.reaction(residual(DefaultExec(), K, u, f), "fixed") + load) <
        1e-6 * norm(load)))
    throw Error("the supports do not carry the load");
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  const auto peaks = mesh.ranks().gather(std::vector{usage.ru_maxrss / 1024});
  PetscPrintf(PETSC_COMM_WORLD,
              "| Ranks | Read | Plan | Assemble | Hand over | Refill | Solve | Iterations | Least "
              "peak, MiB | Most |\n"
              "| %zu | %.2f | %.2f | %.2f | %.1f | %.2f | %.1f | %d | %ld | %ld |\n",
              peaks.size(), reading, planning, assembly, handing_over, refill, solving,
              result.iterations, *std::min_element(peaks.begin(), peaks.end()),
              *std::max_element(peaks.begin(), peaks.end()));
}

/// By part: its own cells and its ghosts.
std::vector<std::vector<int>> cells_of_parts(const Mesh& mesh, int parts) {
  const std::vector<int> owners = detail::partition(mesh, parts);
  const detail::Incidence incidence(mesh);
  std::vector<std::vector<int>> held(parts);
  for (int node = 0; node < mesh.coordinates().extent_int(0); ++node) {
    const auto cells = incidence.cells_at(node);
    std::vector<int> around;
    for (const int cell : cells) {
      if (std::find(around.begin(), around.end(), owners[cell]) != around.end()) continue;
      around.push_back(owners[cell]);
      held[owners[cell]].insert(held[owners[cell]].end(), cells.begin(), cells.end());
    }
  }
  for (std::vector<int>& cells : held) {
    std::sort(cells.begin(), cells.end());
    cells.erase(std::unique(cells.begin(), cells.end()), cells.end());
  }
  return held;
}

/// The bytes of the matrix on some cells.
double matrix_bytes(const Mesh& mesh, const std::vector<int>& cells) {
  const Indices members = detail::to_device<int*>(DefaultExec(), "cells", cells, cells.size());
  const Space space(Mesh(mesh.coordinates(), {detail::select(mesh.cells().front(), members)}),
                    Lagrange{2});
  const Matrix A = Assembler(DefaultExec(), space).make_matrix();
  return 9.0 * A.nnz() * (sizeof(double) + sizeof(int)) + 3.0 * A.numRows() * sizeof(std::int64_t);
}

void count_parts(const std::string& path, const std::vector<std::string>& counts) {
  const Mesh mesh = read_mesh(path);
  if (mesh.cells().size() > 1) throw Error("the mesh must have one type of cell");
  const auto cells = static_cast<double>(mesh.num_cells());
  PetscPrintf(
      PETSC_COMM_WORLD,
      "| Ranks | Own cells | Ghosts | Ghosts ÷ own | Fullest rank: cells | Its matrix, MiB |\n");
  for (const std::string& count : counts) {
    const int parts = std::stoi(count);
    if (parts < 1) throw Error("there must be at least one rank");
    const auto held = cells_of_parts(mesh, parts);
    double ghosts = -cells;
    for (const std::vector<int>& each : held) ghosts += static_cast<double>(each.size());
    const auto& fullest = *std::max_element(
        held.begin(), held.end(), [](const auto& a, const auto& b) { return a.size() < b.size(); });
    PetscPrintf(PETSC_COMM_WORLD, "| %d | %.0f | %.0f | %.2f | %zu | %.1f |\n", parts,
                cells / parts, ghosts / parts, ghosts / cells, fullest.size(),
                matrix_bytes(mesh, fullest) / mebibyte);
  }
}

}  // namespace
}  // namespace tenon::benchmark

int main(int argc, char** argv) {
  return tenon::run_on_ranks(argc, argv, [](const std::vector<std::string>& words) {
    if (words.size() >= 2 && words[0] == "solve") {
      tenon::benchmark::time_solve(words[1]);
    } else if (words.size() >= 3 && words[0] == "parts") {
      tenon::benchmark::count_parts(words[1], {words.begin() + 2, words.end()});
    } else {
      throw tenon::Error("the jobs are 'solve MESH' and 'parts MESH RANKS...'");
    }
    return 0;
  });
}
