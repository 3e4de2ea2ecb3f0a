// A mesh from a caller's Views, and coordinates that move.
#include "support/error_message.hpp"
#include "support/meshes.hpp"

namespace tenon::test {
namespace {

using Rows = std::vector<std::vector<double>>;
const Rows strip{{0, 0}, {1, 0}, {2, 0}, {0, 1}, {1, 1}, {2, 1}};

Mesh strip_mesh(const Rows& points, int last = 5, const std::vector<Group>& groups = {}) {
  return {device_table<double>(points),
          {make_block(CellType::quadrilateral, device_table<std::uint64_t>({{0, 1, 4, 3}})),
           make_block(CellType::triangle, device_table({{1, 2, 5}, {1, 4, last}}))},
          groups};
}

TEST(OwnViews, GiveCellsAndGroupsInAnyLayout) {
  const Mesh mesh =
      strip_mesh(strip, 5,
                 {{"right", 1, 2, {Indices(), device_vector(std::vector{0, 1})}},
                  {"left", 2, 1, {}, {make_block(CellType::line, device_table({{0, 3}}))}}});
  EXPECT_THAT(group_measures(mesh), testing::Each(testing::DoubleNear(1, 1e-14)));
  EXPECT_EQ(assembled(Space(mesh, {1}), Mass{}).values.size(), 26U);
  const auto by_axis = device_table<double>({{0, 2, 2, 0}, {0, 0, 3, 3}});
  const Kokkos::View<double* [2], Kokkos::LayoutLeft, DefaultMemory> columns(by_axis.data(), 4);
  EXPECT_NEAR(
      measure(Mesh(columns, {make_block(CellType::quadrilateral, device_table({{0, 1, 2, 3}}))})),
      6, 1e-14);
}

TEST(OwnViews, MistakesAreNamed) {
  EXPECT_THAT(error_message([] { strip_mesh(strip, 6); }),
              mentions("triangle 1", "node 6", "6 nodes"));
  EXPECT_THAT(error_message([] { strip_mesh(strip, -1); }), mentions("triangle 1", "node -1"));
  EXPECT_THAT(error_message([] {
                make_block(CellType::line, device_table<long>({{0, 1L << 32}}));
              }),
              mentions("32 bits"));
  EXPECT_THAT(error_message([] {
                make_block(CellType::prism, device_table({{0, 1}}));
              }),
              mentions("prism", "2 nodes"));
  EXPECT_THAT(error_message([] { strip_mesh(Rows(6, {0, 0, 0, 0})); }), mentions("6 x 4"));
  EXPECT_THAT(error_message([] { strip_mesh(Rows(6, {std::nan("")})); }),
              mentions("node 0", "not finite"));
  EXPECT_THAT(error_message([] {
                strip_mesh(strip, 5, {{"bad", 1, 2, {device_vector(std::vector{1})}}});
              }),
              mentions("'bad'", "cell 1"));
  EXPECT_THAT(error_message([] { Mesh(device_table<double>(strip), {}); }),
              mentions("has no lines"));
}

struct AlongX {
  KOKKOS_FUNCTION double operator()(Vec3 x) const { return x[0]; }
};

TEST(OwnViews, AnAssemblerFollowsTheMeshAsItMoves) {
  const Mesh mesh = strip_mesh(strip);
  Rows moved = strip;
  moved[4] = {1.2, 1.5};
  moved[2] = {3, 0};
  for (const Element& element : {Element(Lagrange{1}), Element(Nedelec{2})}) {
    mesh.move_to(device_table<double>(strip));
    Assembler assembler(DefaultExec(), Space(mesh, element));
    const Matrix A = assembler.make_matrix();
    assembler.assemble(A, Mass{});
    const auto before = host_vector(A.values);
    mesh.move_to(device_table<double>(moved));
    assembler.assemble(A, Mass{});
    EXPECT_NE(host_vector(A.values), before);
    auto expected = assembled(Space(strip_mesh(moved), element), Mass{}).values;
    auto actual = host_vector(A.values);
    // A new space may order the cells differently.
    for (auto* const values : {&expected, &actual}) {
      for (double& value : *values) value = std::abs(value);
      std::sort(values->begin(), values->end());
    }
    EXPECT_THAT(actual, testing::Pointwise(testing::DoubleNear(1e-12), expected));
  }
  Dirichlet fixed(DefaultExec(), Space(mesh, {1}));
  mesh.move_to(device_table<double>(strip));
  fixed.fix("@boundary", AlongX());
  EXPECT_EQ(largest_magnitude(host_vector(fixed.values())), 2);
}

TEST(OwnViews, AMoveThatTurnsACellInsideOutChangesNothing) {
  const Mesh mesh = strip_mesh(strip);
  Rows moved = strip;
  moved[2] = {1, 3};
  EXPECT_THAT(error_message([&] { mesh.move_to(device_table<double>(moved)); }),
              mentions("element 0", "triangle", "tangled"));
  EXPECT_THAT(error_message([&] {
                mesh.move_to(device_table<double>({{0, 0}}));
              }),
              mentions("1 nodes", "has 6"));
  EXPECT_NEAR(measure(mesh), 2, 1e-14);
}

}  // namespace
}  // namespace tenon::test
