// A bar of J2-plastic metal with linear hardening is pulled beyond its yield stress, and let go.
#include <iostream>
#include <tenon/tenon.hpp>
using namespace tenon;

struct State {
  Mat3 plastic_strain;
  /// The accumulated plastic strain.
  double alpha = 0;
};

struct Metal {
  Elasticity elastic{.young = 1000, .poisson_ratio = 0.3};
  double yield = 1;
  double hardening = 100;

  /// The radial return: the plastic strain of one step, for doubles and for Duals.
  template <class T>
  KOKKOS_FUNCTION Mat3Of<T> flow(const Mat3Of<T>& gradient, const State& old) const {
    const double mu = elastic.young / (2 * (1 + elastic.poisson_ratio));
    const Mat3Of<T> trial = elastic.stress(gradient - old.plastic_strain);
    const T excess = von_mises(trial) - (yield + hardening * old.alpha);
    // Rounding must not leave a point on the yield surface plastic when the next step unloads it.
    if (excess <= 1e-9 * yield) return {};
    return 1.5 * excess / (3 * mu + hardening) / von_mises(trial) * dev(trial);
  }

  /// The residual, and then the state that a step leaves.
  KOKKOS_FUNCTION auto operator()(Unknown<Vec3> u, Point, const State& old) const {
    return times_grad(elastic.stress(u.grad() - old.plastic_strain - flow(u.grad(), old)));
  }
  KOKKOS_FUNCTION State operator()(Point, Known<Vec3> u, const State& old) const {
    const Mat3 step = flow(u.grad(), old);
    return {old.plastic_strain + step, old.alpha + sqrt(2.0 / 3) * norm(step)};
  }
};

bool run() {
  const Metal metal;
  const Space space(make_box(CellType::tetrahedron, 2), Lagrange{2, {3}});
  Assembler assembler(DefaultExec(), space);
  Dirichlet rollers(DefaultExec(), space);
  rollers.fix("xmin", 0.0, "x");
  rollers.fix("ymin", 0.0, "y");
  rollers.fix("zmin", 0.0, "z");
  const Field<Vec3> u(space);
  const History<State> history("plastic state", assembler);

  bool right = true;
  double highest = metal.yield;
  for (const double stress : {0.5, 1.2, 1.5, 0.7, 0.0}) {
    const auto pull = integral(Source{Vec3{stress, 0, 0}}).over("xmax");
    const NewtonResult result = newton(assembler, integral(metal, history) - pull, u, rollers);
    evaluate(assembler, history, metal, u, history);  // once at each point
    history.commit();

    highest = std::max(highest, stress);
    const double expected =
        stress / metal.elastic.young + (highest - metal.yield) / metal.hardening;
    const double strain = probe(assembler, {1, 0, 0}, u)[0];
    std::cout << "stress " << stress << ": strain " << strain << " in " << result.iterations
              << " iterations\n";
    right = right && std::abs(strain - expected) < 1e-9;
  }
  const auto alpha = KOKKOS_LAMBDA(Point, const State& state) { return state.alpha; };
  write_vtu("plasticity.vtu", space, {{"displacement", u}},
            {{"plastic strain", cell_means(assembler, alpha, history)}});
  return right;
}

int main(int argc, char** argv) try {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  return run() ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
