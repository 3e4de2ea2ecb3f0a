// A mesh from your own Views, with one large square beside two small ones. The node between the
// small ones hangs on the large one's edge. Tied to that edge's ends, it passes the patch test,
// also once the mesh has moved.
#include <iostream>
#include <tenon/tenon.hpp>
using namespace tenon;

template <class T, std::size_t Rows, std::size_t Columns>
Kokkos::View<T**> table(const T (&entries)[Rows][Columns]) {
  Kokkos::View<T**> view("table", Rows, Columns);
  const auto host = Kokkos::create_mirror_view(view);
  for (std::size_t k = 0; k < Rows * Columns; ++k)
    host(k / Columns, k % Columns) = entries[k / Columns][k % Columns];
  Kokkos::deep_copy(view, host);
  return view;
}

template <class T>
Kokkos::View<T*> list(const std::vector<T>& entries) {
  Kokkos::View<T*> view("list", entries.size());
  Kokkos::deep_copy(view,
                    Kokkos::View<const T*, Kokkos::HostSpace>(entries.data(), entries.size()));
  return view;
}

/// A space numbers its dofs in an order of its own.
int dof_at(const Space& space, double x, double y) {
  const auto nodes =
      Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), space.node_coordinates());
  int dof = 0;
  while (nodes(dof, 0) != x || nodes(dof, 1) != y) ++dof;
  return dof;
}

struct Ramp {
  KOKKOS_FUNCTION double operator()(Vec3 x) const { return x[0]; }
};

void stretch(const Kokkos::View<double**>& coordinates) {
  Kokkos::parallel_for(
      "stretch", coordinates.extent(0), KOKKOS_LAMBDA(int node) { coordinates(node, 0) *= 1.5; });
}

bool run() {
  const DefaultExec exec;
  const auto coordinates =
      table<double>({{0, 0}, {2, 0}, {3, 0}, {2, 1}, {3, 1}, {0, 2}, {2, 2}, {3, 2}});
  const auto quads = table({{0, 1, 6, 5}, {1, 2, 4, 3}, {3, 4, 7, 6}});
  const auto ends = table({{5, 0}, {2, 4}, {4, 7}});
  const Mesh mesh(
      coordinates, {make_block(CellType::quadrilateral, quads)},
      {{.name = "ends", .number = 1, .dim = 1, .elements = {make_block(CellType::line, ends)}}});
  const Space space(mesh, Lagrange{1});
  const int hanging = dof_at(space, 2, 1);
  const int below = dof_at(space, 2, 0);
  const int above = dof_at(space, 2, 2);
  const LinearConstraints ties(exec, space.num_dofs(), list<int>({hanging, hanging}),
                               list<int>({below, above}), list<double>({0.5, 0.5}));
  Assembler assembler(exec, space);
  const Matrix A = assembler.make_matrix();
  const ReductionPlan plan(ties, A);  // once for a graph
  const Matrix reduced = plan.make_matrix();
  const Vector free("free", ties.num_free());
  const Field<Scalar> u(space);
  Dirichlet fixed(exec, space);
  bool passes = true;
  for (int step = 0; step < 2; ++step) {
    fixed.fix("ends", Ramp());
    assembler.assemble(A, Diffusion{});
    plan.fill(A, reduced);  // whenever A changes
    solve(reduced, ties.reduce(A, assembler.make_vector()), free, ties.reduce(fixed));
    ties.expand(free, u);
    const double error = l2_error(assembler, u, Ramp());
    std::cout << "area " << measure(mesh) << ", error " << error << '\n';
    passes = passes && error < 1e-9;
    stretch(coordinates);
    mesh.move_to(coordinates);
  }
  return passes;
}

int main(int argc, char** argv) try {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  return run() ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
