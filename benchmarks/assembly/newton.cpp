// What a Newton loop repeats: a Jacobian and a residual, each written in all ways.
#include "jobs.hpp"
#include "materials.hpp"

namespace tenon::benchmark {
namespace {

/// a + factor × b
Vector combined(const Vector& a, double factor, const Vector& b) {
  Vector sum("benchmark::sum", a.size());
  Kokkos::parallel_for(
      "benchmark::combine", a.size(), KOKKOS_LAMBDA(Index i) { sum(i) = a(i) + factor * b(i); });
  return sum;
}

/// The Jacobian is checked against a central difference of the residual.
template <class V, class Integrand>
void time_material(const std::string& suffix, Assembler& assembler, const Matrix& J,
                   const Field<V>& u, const Integrand& form) {
  const Vector r = assembler.make_vector();
  report_time(("jacobian" + suffix).c_str(), [&] { assembler.assemble_jacobian(J, form, u); });
  report_time(("residual" + suffix).c_str(), [&] { assembler.assemble_residual(r, form, u); });
  constexpr double step = 1e-7;
  const Vector d = patternless(u.space().num_dofs());
  const Vector behind = assembler.make_vector();
  assembler.assemble_residual(r, form, Field<V>(u.space(), combined(u, step, d)));
  assembler.assemble_residual(behind, form, Field<V>(u.space(), combined(u, -step, d)));
  require_close("the Jacobian's product",
                product(J, combined(assembler.make_vector(), 2 * step, d)), combined(r, -1, behind),
                1e-6);
}

template <class V>
void time_materials(const Space& space, bool with_atomics) {
  Assembler assembler(DefaultExec(), space);
  const Matrix J = assembler.make_matrix();
  const Field<V> u(space);
  interpolate(u, Smooth<V>());
  if constexpr (Number<V>) time_material("_root", assembler, J, u, AsNumber<WithRoot, V>());
  if constexpr (!Number<V>) time_material("_energy", assembler, J, u, AsEnergy());
  time_material("_flux", assembler, J, u, AsFlux<Nonlinear, V>());
  time_material("", assembler, J, u, AsNumber<Nonlinear, V>());
  if (with_atomics) time_jacobian_atomics(space, u, J);
}

}  // namespace

void time_newton(const Space& space, bool with_atomics) {
  (space.element().components.count == 1 ? time_materials<Scalar>
                                         : time_materials<Vec3>)(space, with_atomics);
}

}  // namespace tenon::benchmark
