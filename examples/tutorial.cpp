// The temperature of a bracket that is heated at its pin and cooled at its bolts, as
// docs/tutorial.md builds it up. The argument is examples/meshes/bracket.msh.
#include <iostream>
#include <tenon/tenon.hpp>
using namespace tenon;

int run(const char* path) {
  const Mesh mesh = read_mesh(path);
  const Space space(mesh, Lagrange{2});
  Assembler assembler(DefaultExec(), space);

  const double h = 1000;
  const auto conduction = KOKKOS_LAMBDA(Trial<Scalar> T, Test<Scalar> v, Point) {
    return 50 * dot(T.grad(), v.grad());
  };
  const auto cooling = integral(Mass{h}).over("fixed");
  const auto heat = integral(Source{1e4}).over("load") + integral(Source{h * 20}).over("fixed");

  const Matrix A = assembler.make_matrix();
  const Vector b = assembler.make_vector();
  assembler.assemble(A, integral(conduction) + cooling);
  assembler.assemble(b, heat);

  const Dirichlet none(DefaultExec(), space);
  const Field<Scalar> temperature(space);
  solve(A, b, temperature, none);

  const auto loss = KOKKOS_LAMBDA(Point, Known<Scalar> T) { return h * (T.value() - 20); };
  const auto flux = KOKKOS_LAMBDA(Point, Known<Scalar> T) { return -50 * T.grad(); };
  const double watts = assembler.integrate(integral(loss, temperature).over("fixed"));
  write_vtu("tutorial.vtu", space,
            {{"temperature", temperature}, {"flux", recover(assembler, flux, temperature)}});

  const auto hottest = [&] {
    const auto T = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), temperature.values());
    return *std::max_element(T.data(), T.data() + T.size());
  };
  const double linear = hottest();

  const auto worse_when_hot = KOKKOS_LAMBDA(Unknown<Scalar> T, Point) {
    return times_grad(50 / (1 + 0.004 * (T.value() - 20)) * T.grad());
  };
  newton(assembler, integral(worse_when_hot) + cooling - heat, temperature, none,
         {.linear = {.tolerance = 1e-2}});

  std::cout << watts << " W leave. The hottest node has " << linear << ", and then " << hottest()
            << " degrees.\n";
  // All the heat must leave, and 52.363895 is scikit-fem's temperature.
  const bool balances = std::abs(watts / (1e4 * measure(mesh, "load")) - 1) < 1e-6;
  return balances && std::abs(linear - 52.363895) < 1e-5 && hottest() > linear + 0.1 ? 0 : 1;
}

int main(int argc, char** argv) try {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  if (argc != 2) throw Error("Usage: tutorial examples/meshes/bracket.msh");
  return run(argv[1]);
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
