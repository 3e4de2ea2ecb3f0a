// Writes the files that writers_test.py and exodus_test.py read, into the current folder.
#include <fstream>
#include <iostream>

#include "support/meshes.hpp"

namespace tenon::test {

struct Linear {
  KOKKOS_FUNCTION double operator()(Vec3 x) const { return x[0] + 2 * x[1] + 3 * x[2]; }
  KOKKOS_FUNCTION Mat3 operator()(Point p) const { return outer(p.x(), Vec3{{1, 10, 100}}); }
};
struct Itself {
  KOKKOS_FUNCTION Vec3 operator()(Vec3 x) const { return x; }
};

Mesh mirrored(const Mesh& mesh) {
  std::vector<double> x = host_vector(mesh.coordinates());
  for (std::size_t k = 0; k < x.size(); k += 3) x[k] = -x[k];
  return {detail::to_device<double**>(DefaultExec(), "mirrored", x, x.size() / 3, 3), mesh.cells()};
}

void write_cells() {
  std::vector types(cell_types.begin(), cell_types.end());
  types.insert(types.end(), {CellType::line, CellType::prism, CellType::pyramid});
  for (const CellType type : types) {
    for (int order = 1; order <= (type == CellType::pyramid ? 2 : 4); ++order) {
      const Space space(skewed_box(type, 2), {order});
      const Field<Scalar> u(space);
      interpolate(u, Linear());
      const std::string stem = detail::concatenate(name(type), '_', order);
      write_vtu(stem + ".vtu", space, {{"u", u}});
      write_vtu(stem + "_mirrored.vtu", Space(mirrored(refine(space.mesh())), {order}));
      if (has_exodus && order <= 2) {
        write_exodus(stem + ".exo", space, {{"u", u}});
        write_exodus(stem + "_mirrored.exo", Space(mirrored(refine(space.mesh())), {order}));
      }
      const auto values = host_vector(u.values());
      std::ofstream(stem + ".bin", std::ios::binary)
          .write(reinterpret_cast<const char*>(values.data()),
                 std::ssize(values) * Index{sizeof(double)});
    }
  }
}

void write_groups_and_series() {
  auto data = mesh_data({{0, 0, 0}, {1, 0, 0}, {2, 0, 0}, {0, 1, 0}, {1, 1, 0}, {2, 1, 0}},
                        CellType::triangle, {1, 2, 5, 1, 5, 4});
  data.cells.push_back({CellType::quadrilateral, 1, {0, 1, 3, 4}, {3}});
  data.groups = {{"Stahl <ü> & \"Co\"", 4, 2, {{1}, {0}}, {}},
                 {"left", 9, 1, {}, {{CellType::line, 1, {0, 3}, {7}}}}};
  const Space space(Mesh(data), {2, {2, Ordering::blocked}});
  Assembler assembler(DefaultExec(), space);
  const Field<Vec3> x(space);
  interpolate(x, Itself());
  write_vtu("groups.vtu", space, {{"x <&> \"é\"", x}, {"tensor", recover(assembler, Linear())}},
            {{"mean", cell_means(assembler, Linear())}});

  TimeSeries series("a & b.pvd");
  series.write(0.1, space, {{"x", x}});
  TimeSeries steps("groups.exo");
  const auto add_step = [&](double time) {
    if (has_exodus)
      steps.write(time, space, {{"x", x}, {"tensor", recover(assembler, Linear())}},
                  {{"mean", cell_means(assembler, Linear())}});
  };
  add_step(0.1);
  Kokkos::deep_copy(x.values(), 7);
  add_step(1.0 / 3);
  series.write(1.0 / 3, space, {{"x", x}});
}

void write_other_spaces() {
  const Mesh mesh = make_box(CellType::triangle, 2);
  const Field<Vec3> edges(Space(mesh, Nedelec{2}));
  interpolate(edges, Itself());
  write_vtu("nedelec.vtu", edges.space(), {{"x", edges}});
  const Field<Vec3> centres(Space(mesh, Discontinuous{0, {2}}));
  interpolate(centres, Itself());
  write_vtu("constant.vtu", centres.space(), {{"x", centres}}, {{"x", centres}});
  const Field<Vec3> joined(Space(make_periodic(mesh, "xmin", "xmax"), Lagrange{2, {2}}));
  interpolate(joined, Itself());
  write_vtu("periodic.vtu", joined.space(), {{"x", joined}});
}

void write_matrix() {
  const Problem problem{map_of(2, {{1}}), map_of(3, {{2, 0, 1}}), {{0.1 + 0.2, -1e-300 / 3, 0}}};
  const auto plan = make_plan<std::int64_t>(problem, detail::Machine::of(DefaultExec()));
  const Matrix A = plan.make_matrix(DefaultExec());
  plan.fill(DefaultExec(), make_matrices(problem), A);
  write_matrix_market("matrix.mtx", A);
}

}  // namespace tenon::test

int main(int argc, char** argv) try {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  tenon::test::write_cells();
  tenon::test::write_groups_and_series();
  tenon::test::write_other_spaces();
  tenon::test::write_matrix();
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
