// The command's two problems on a solid: its displacement under load, and its natural modes.
#include "forces.hpp"
#include "solid.hpp"
#include "solution.hpp"

namespace tenon::cli {
namespace {

/// xx, yy, zz, xy, yz, xz
std::vector<double> voigt(const Mat3& s) {
  return {s[0][0], s[1][1], s[2][2], s[0][1], s[1][2], s[0][2]};
}

Vector von_mises_of(const KernelView<const Mat3>& stresses) {
  Vector result("tenon::cli::von_mises", stresses.size());
  Kokkos::parallel_for(
      "tenon::cli::von_mises", result.size(),
      KOKKOS_LAMBDA(int i) { result(i) = von_mises(stresses(i)); });
  return result;
}

}  // namespace

void solve_elasticity(Run& run, const Mesh& mesh) {
  const Arguments& arguments = run.arguments;
  const Forces forces(run, mesh);
  const Coefficient temperature(Expression("--temperature", arguments.temperature.value_or("0")));
  Assembler assembler = run.make_assembler(mesh, mesh.dim());
  SolidBody body(assembler, run.model, !arguments.matrix_free, temperature);
  if (body.is_nearly_incompressible() && arguments.matrix_free)
    run.report.warnings.emplace_back("with --matrix-free, a Poisson's ratio above 0.49 may lock");
  Solution solution(run, assembler);
  const Operator K = run.make_operator(assembler);
  const Vector f = assembler.make_vector();
  run.timed("assemble", [&] {
    body.assemble_stiffness(K);
    forces.add_to(f, assembler);
    body.add_thermal_load(f);
  });
  solution.solve(K, f);
  const Field<Vec3> u(assembler.space(), solution.values());
  if (solution.probes().empty() && !arguments.output) return;
  const auto stress_of = body.stress_at(u);
  if (!solution.probes().empty()) {
    auto report = run.report.solution->probes.begin();
    for (const Mat3& stress : probe_all(assembler, solution.probes(), stress_of.first, u,
                                        temperature.varying, stress_of.second))
      (report++)->stress = voigt(stress);
  }
  if (!arguments.output) return;
  run.timed("write", [&] {
    const auto stress = recover(assembler, stress_of.first, u,
                                from_inside(assembler, temperature.varying), stress_of.second);
    write_results(*arguments.output, u.space(),
                  {{"displacement", u}, {"stress", stress}, {"von_mises", von_mises_of(stress)}});
  });
}

void solve_modes(Run& run, const Mesh& mesh) {
  const Arguments& arguments = run.arguments;
  const Inertia inertia{
      depth_of(mesh, run.model),
      numbers_by_cell(mesh, run.model.density, std::numeric_limits<double>::min())};
  Assembler assembler = run.make_assembler(mesh, mesh.dim());
  SolidBody body(assembler, run.model, true);
  const Supports supports(run, assembler.space());
  for (const double value : on_host(supports.constraints().values())) {
    if (value != 0) throw Error("--fix: a mode has 0 at its supports, so give no value");
  }
  if (run.model.has_steps && arguments.fixes.empty() && arguments.rollers.empty())
    run.report.warnings.emplace_back(
        "a deck's supports are not read, so these are the modes of the free body");
  const auto K = std::get<Matrix>(run.make_operator(assembler));
  const Matrix M = assembler.make_matrix();
  run.timed("assemble", [&] {
    body.assemble_stiffness(K);
    assembler.assemble(M, inertia);
  });
  const Eigenpairs modes = run.timed("solve", [&] {
    const EigenOptions options{arguments.tolerance};
    if (const auto& ties = supports.ties())
      return lowest_eigenpairs(K, M, arguments.count, supports.constraints(), *ties, options);
    return lowest_eigenpairs(K, M, arguments.count, supports.constraints(), options);
  });
  for (const double value : modes.values)
    run.report.frequencies.push_back(std::sqrt(value) / (2 * std::numbers::pi));
  if (!arguments.output) return;
  run.timed("write", [&] {
    std::vector<NamedValues> shapes;
    for (const Vector& shape : modes.vectors)
      shapes.emplace_back("mode_" + std::to_string(shapes.size() + 1),
                          Field<Vec3>(assembler.space(), shape));
    write_results(*arguments.output, assembler.space(), shapes);
  });
}

}  // namespace tenon::cli
