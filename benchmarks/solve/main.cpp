// Times whole solves, with their set-up and the default options, and prints one row for each case.
// docs/performance.md has the method.
#include <cstdio>
#include <set>
#include <sstream>

#include "../measurement.hpp"
#include "peers.hpp"

namespace tenon::benchmark {

/// 1, but `contrast` in eight cubes that do not touch each other or the sides of the unit cube.
KOKKOS_INLINE_FUNCTION double stiffness(double contrast, const Vec3& x) {
  for (int k = 0; k < 3; ++k) {
    if (fabs(fabs(x[k] - 0.5) - 0.25) > 0.125) return 1;
  }
  return contrast;
}

struct Conductor {
  double contrast;

  KOKKOS_FUNCTION double operator()(Trial<Scalar> u, Test<Scalar> v, Point p) const {
    return stiffness(contrast, p.x()) * dot(u.grad(), v.grad());
  }
};

struct Steel {
  double contrast;

  KOKKOS_FUNCTION double operator()(Trial<Vec3> u, Test<Vec3> v, Point p) const {
    return stiffness(contrast, p.x()) * inner(Elasticity{210e9}.stress(u.grad()), v.grad());
  }
};

struct Rubber {
  KOKKOS_FUNCTION auto operator()(Unknown<Vec3> u, Point /*p*/) const {
    const Mat3Of<Dual> F = identity() + u.grad();
    return times_grad(F + (1.5 * log(det(F)) - 1) * transpose(inverse(F)));
  }
};

struct StrainEnergy {
  KOKKOS_FUNCTION Dual2 operator()(Varied<Vec3> u, Point /*p*/, Varied<Scalar> density) const {
    const Dual2 rho = density.value();
    return (1e-4 + rho * rho * rho) / 2 * inner(Elasticity{}.stress(u.grad()), u.grad());
  }
};

/// From 0.05 to 0.95, in waves that each step shifts.
struct Waves {
  double phase;

  KOKKOS_FUNCTION double operator()(Vec3 x) const {
    return 0.5 + 0.45 * sin(9 * x[0] + phase) * cos(11 * x[1]) * cos(7 * x[2]);
  }
};

namespace {

/// The bytes that Kokkos has allocated since `start`: now, and at the most.
struct Memory {
  static inline double now = 0;
  static inline double peak = 0;

  static void start() {
    now = peak = 0;
    Kokkos::Tools::Experimental::set_allocate_data_callback(
        [](Kokkos::Tools::SpaceHandle, const char* label, const void*, std::uint64_t bytes) {
          if (std::string_view(label).find("multigrid") != std::string_view::npos ||
              std::string_view(label).find("buckets") != std::string_view::npos)
            peak = std::max(peak, now += static_cast<double>(bytes));
        });
    Kokkos::Tools::Experimental::set_deallocate_data_callback(
        [](Kokkos::Tools::SpaceHandle, const char* label, const void*, std::uint64_t bytes) {
          if (std::string_view(label).find("multigrid") != std::string_view::npos ||
              std::string_view(label).find("buckets") != std::string_view::npos)
            now -= static_cast<double>(bytes);
        });
  }
  static void stop() {
    Kokkos::Tools::Experimental::set_allocate_data_callback(nullptr);
    Kokkos::Tools::Experimental::set_deallocate_data_callback(nullptr);
  }
};

/// PROBLEM,ORDER,MESH or PROBLEM,ORDER,MESH,CONTRAST
struct Case {
  std::string problem;
  int order = 1;
  std::string mesh;
  double contrast = 1;

  explicit Case(const std::string& text) {
    std::istringstream stream(text);
    std::vector<std::string> words;
    for (std::string word; std::getline(stream, word, ',');) words.push_back(word);
    if (words.size() < 3 ||
        !std::set<std::string>{"heat", "steel", "rubber", "design"}.contains(words[0]))
      throw Error("'" + text +
                  "' is not heat, steel, rubber or design, then ,ORDER,MESH and perhaps ,CONTRAST");
    problem = words[0];
    order = std::stoi(words[1]);
    mesh = words[2];
    if (words.size() > 3) contrast = std::stod(words[3]);
  }

  bool is_box() const { return mesh.starts_with("tet:") || mesh.starts_with("hex:"); }
  Mesh load() const {
    if (!is_box()) return read_mesh(mesh);
    return make_box(mesh[0] == 't' ? CellType::tetrahedron : CellType::hexahedron,
                    std::stoi(mesh.substr(4)));
  }
};

void time_newton(Assembler& assembler, const Dirichlet& supports, const char* loaded, int runs) {
  const Field<Vec3> u(assembler.space());
  const auto form = integral(Rubber()) - integral(Source{Vec3{0, 0, -2e-3}}).over(loaded);
  NewtonResult result;
  const double seconds = median_seconds(
      runs, [&] { Kokkos::deep_copy(u.values(), 0); },
      [&] { result = newton(assembler, form, u, supports); });
  std::printf("%s, %d steps, %d iterations, %.3g s\n", result.solver.c_str(), result.iterations,
              result.linear_iterations, seconds);
}

/// One step of a topology optimisation: from a new density to the gradient of the load's work.
void time_design(Assembler& assembler, const Dirichlet& supports, const char* loaded, int runs) {
  const Field<Vec3> u(assembler.space());
  const Field<Scalar> density(Space(assembler.space().mesh(), Lagrange{1}));
  const auto work = integral(Source{Vec3{0, 0, -1}}).over(loaded);
  const auto form = integral(StrainEnergy(), density) - work;
  const Matrix K = assembler.make_matrix();
  const Vector f = assembler.make_vector();
  assembler.assemble(f, work);
  const Solver solver(K, supports);
  double phase = 0;
  SolveResult results[2];
  const auto change = [&] { interpolate(density, Waves{phase += 0.1}); };
  const auto step = [&] {
    assembler.assemble_jacobian(K, form, u);
    results[0] = solver.solve(f, u);
    const auto at_u = adjoint(assembler, work, form, u, solver);
    at_u.gradient(density);
    results[1] = at_u.result();
  };
  change();
  step();
  const double seconds = median_seconds(runs, change, step);
  std::printf("%s, %d and %d iterations, %.3g s\n", results[0].solver.c_str(),
              results[0].iterations, results[1].iterations, seconds);
}

void time_linear(const Matrix& A, const Vector& b, const Dirichlet& supports, int runs) {
  const Vector u("benchmark::solution", b.size());
  const auto reset = [&] { Kokkos::deep_copy(u, 0); };
  SolveResult result;
  Memory::start();
  const Solver kept(A, supports);
  kept.solve(b, u);
  Memory::stop();
  const double again = median_seconds(runs, reset, [&] { kept.solve(b, u); });
  const double seconds = median_seconds(runs, reset, [&] { result = solve(A, b, u, supports); });
  const double matrix_bytes = 12.0 * static_cast<double>(A.nnz()) + 8.0 * A.numRows();
  std::printf("%s, %d iterations, %.3g s, again %.3g s, memory %.2f, peak %.2f",
              result.solver.c_str(), result.iterations, seconds, again, Memory::now / matrix_bytes,
              Memory::peak / matrix_bytes);
  time_peers(A, b, u, supports);
  std::printf("\n");
}

void run_case(const std::string& text, int runs) {
  const Case given(text);
  const Space space(given.load(), Lagrange{given.order, {given.problem == "heat" ? 1 : 3}});
  Assembler assembler(DefaultExec(), space);
  Dirichlet supports(DefaultExec(), space);
  supports.fix(given.is_box() ? "xmin" : "fixed");
  const char* const loaded = given.is_box() ? "xmax" : "load";
  std::printf("%s: %d dofs, ", text.c_str(), space.num_dofs());
  if (given.problem == "rubber") return time_newton(assembler, supports, loaded, runs);
  if (given.problem == "design") return time_design(assembler, supports, loaded, runs);
  const Matrix A = assembler.make_matrix();
  const Vector b = assembler.make_vector();
  if (given.problem == "heat") {
    assembler.assemble(A, Conductor{given.contrast});
    assembler.assemble(b, integral(Source{1.0}).over(loaded));
  } else {
    assembler.assemble(A, Steel{given.contrast});
    assembler.assemble(b, integral(Source{Vec3{0, 0, -1e6}}).over(loaded));
  }
  time_linear(A, b, supports, runs);
}

}  // namespace
}  // namespace tenon::benchmark

int main(int argc, char** argv) {
  return tenon::benchmark::run_with_peers(
      argc, argv, [](const std::vector<std::string>& arguments) {
        if (arguments.size() < 2)
          throw tenon::Error("give the number of runs, and cases such as steel,2,tet:20");
        for (std::size_t k = 1; k < arguments.size(); ++k) {
          tenon::benchmark::run_case(arguments[k], std::stoi(arguments[0]));
          (void)std::fflush(stdout);
        }
        return 0;
      });
}
