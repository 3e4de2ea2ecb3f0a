// Neighbouring cells agree on their dofs in every orientation, and a group gets exactly its own.
#include <tenon/element/detail/lattice.hpp>

#include "support/error_message.hpp"
#include "support/meshes.hpp"

namespace tenon::test {
namespace {

/// Each cell must find each of its dofs at the place where its own map puts that node.
void expect_one_position_per_dof(const Space& space) {
  const CellBlock& cells = space.cells().front();
  const auto points = positions(space.mesh().coordinates());
  const auto dof_points = positions(space.node_coordinates());
  const auto reference = detail::lattice_positions(cells.type, space.element().order);
  const auto vertices = host_vector(cells.nodes);
  const auto dofs = host_vector(detail::data_of(space.restriction()).nodes);
  for (std::size_t k = 0; k < dofs.size(); ++k) {
    const int* const own = &vertices[k / reference.size() * num_vertices(cells.type)];
    const Position x = map_straight(cells.type, points, own, reference[k % reference.size()]);
    ASSERT_LT(distance(x, dof_points[dofs[k]]), 1e-13) << "local dof " << k % reference.size();
  }
}

/// One mesh that holds a separate copy of two neighbours for each pair of vertex orders.
void check_pairs(CellType type, const std::vector<Position>& pair_points,
                 const std::array<std::vector<int>, 2>& cells, int order, int dofs_per_pair) {
  std::vector<Position> points;
  std::vector<int> nodes;
  int pairs = 0;
  for (const auto& first : symmetries(type)) {
    for (const auto& second : symmetries(type)) {
      const int offset = static_cast<int>(points.size());
      for (const int v : first) nodes.push_back(offset + cells[0][v]);
      for (const int v : second) nodes.push_back(offset + cells[1][v]);
      points.insert(points.end(), pair_points.begin(), pair_points.end());
      ++pairs;
    }
  }
  const Space space(Mesh(mesh_data(points, type, nodes)), {order});
  EXPECT_EQ(space.num_dofs(), pairs * dofs_per_pair);
  expect_one_position_per_dof(space);
}

const std::vector<Position> two_cubes{{0, 0, 0},     {1, 0, 0}, {2.2, 0, 0}, {0, 1, 0},
                                      {1.1, 1.2, 0}, {2, 1, 0}, {0, 0, 1},   {0.9, 0, 1},
                                      {2, 0, 1.3},   {0, 1, 1}, {1, 1, 1.1}, {2, 1, 1}};

TEST(Orientation, TwoP4Tetrahedra) {
  ASSERT_EQ(symmetries(CellType::tetrahedron).size(), 24U);
  check_pairs(CellType::tetrahedron, two_cubes, {{{0, 1, 3, 6}, {10, 1, 3, 6}}}, 4, 55);
}

TEST(Orientation, TwoQ3AndQ4Hexahedra) {
  ASSERT_EQ(symmetries(CellType::hexahedron).size(), 48U);
  const std::array<std::vector<int>, 2> cells{
      {{0, 1, 3, 4, 6, 7, 9, 10}, {1, 2, 4, 5, 7, 8, 10, 11}}};
  check_pairs(CellType::hexahedron, two_cubes, cells, 3, 112);
  check_pairs(CellType::hexahedron, two_cubes, cells, 4, 225);
}

TEST(Orientation, TrianglesAndQuadrilaterals) {
  check_pairs(CellType::triangle, two_cubes, {{{0, 1, 3}, {4, 1, 3}}}, 4, 25);
  check_pairs(CellType::quadrilateral, two_cubes, {{{0, 1, 3, 4}, {1, 2, 4, 5}}}, 4, 45);
}

TEST(Orientation, UnstructuredHexahedra) {
  const Space space(read_mesh(mesh_path("allhex.msh")), {3});
  EXPECT_EQ(space.num_dofs(), 62'989);
  expect_one_position_per_dof(space);
}

TEST(BoundaryDofs, EightQ2Hexahedra) {
  const Mesh mesh = make_box(CellType::hexahedron, 2);
  EXPECT_EQ(Space(mesh, {2}).dofs(mesh.group("@boundary")).size(), 98U);
  EXPECT_EQ(Space(mesh, {2, {3}}).dofs(mesh.group("@boundary")).size(), 3 * 98U);
}

TEST(BoundaryDofs, AreExactlyThoseOnTheGroup) {
  for (const CellType type : cell_types) {
    const Mesh mesh = skewed_box(type, 3);
    for (int order = 1; order <= 4; ++order) {
      const Space space(mesh, {order});
      const auto x = positions(space.node_coordinates());
      std::vector<int> expected;
      for (int dof = 0; dof < space.num_dofs(); ++dof) {
        if (x[dof][1] > 1 - 1e-12) expected.push_back(dof);
      }
      EXPECT_EQ(std::ssize(expected), std::pow(3 * order + 1, dimension(type) - 1));
      EXPECT_EQ(host_vector(space.dofs(mesh.group("ymax"))), expected) << name(type) << order;
    }
  }
}

TEST(Space, RefusesAGroupThatIsNoPartOfACell) {
  auto data = mesh_data(two_cubes, CellType::quadrilateral, {0, 1, 3, 4});
  data.groups.push_back({"diagonal", 1, 1, {}, {{CellType::line, 1, {0, 4}, {31}}}});
  const Mesh mesh(data);
  EXPECT_THAT(error_message([&] { Space(mesh, {2}).dofs(mesh.group("diagonal")); }),
              mentions("element 31", "'diagonal'"));
}

TEST(Space, TakesCollapsedCellsAtOrder1Only) {
  auto data = mesh_data({{0, 0, 0}, {1, 0, 0}, {2, 0, 0}, {0, 1, 0}, {1, 1, 0}, {2, 1, 0}},
                        CellType::quadrilateral, {0, 1, 3, 4, 1, 5, 4, 4, 1, 2, 5, 5});
  data.cells[0].numbers = {7, 40, 31};
  const Mesh mesh(data);
  EXPECT_EQ(Space(mesh, {1}).num_dofs(), 6);
  const auto names_it = mentions("test", "element 31", "vertex twice");
  EXPECT_THAT(error_message([&] { Space(mesh, {2}); }), names_it);
  EXPECT_THAT(error_message([&] { refine(mesh, 1); }), names_it);
}

TEST(Space, ListsACellsNodesAsTheManualSays) {
  const auto nodes = [](CellType type, int order) {
    std::string text;
    for (const auto& [x, y, z] : detail::lattice(type, order))
      text += detail::concatenate(x, y, z, ' ');
    return text;
  };
  EXPECT_EQ(nodes(CellType::triangle, 3), "000 300 030 100 200 010 020 210 120 110 ");
  EXPECT_EQ(nodes(CellType::quadrilateral, 2), "000 200 020 220 100 010 210 120 110 ");
  EXPECT_EQ(nodes(CellType::tetrahedron, 2), "000 200 020 002 100 010 110 001 101 011 ");
  EXPECT_EQ(nodes(CellType::hexahedron, 1), "000 100 010 110 001 101 011 111 ");
  EXPECT_EQ(nodes(CellType::prism, 2),
            "000 200 020 002 202 022 100 010 110 001 201 102 021 012 112 101 011 111 ");
  EXPECT_EQ(nodes(CellType::pyramid, 1), "000 100 010 110 001 ");
}

TEST(Space, OfOrder0HasTheNumbersOfTheMeshsCells) {
  const Mesh mesh = mixed_square(4);
  const auto points = positions(mesh.coordinates());
  const Space space(mesh, Discontinuous{0});
  const auto centres = positions(space.node_coordinates());
  auto centre = centres.begin();
  for (const CellBlock& block : mesh.cells()) {
    const auto vertices = host_vector(block.nodes);
    for (std::size_t k = 0; k < vertices.size(); k += block.width()) {
      const Position x =
          map_straight(block.type, points, &vertices[k], detail::centre_of(block.type));
      EXPECT_LT(distance(x, *centre++), 1e-14);
    }
  }
  EXPECT_EQ(centre, centres.end());
}

TEST(Space, RefusesAnOrderOutOfRange) {
  const Mesh mesh = make_box(CellType::triangle, 1);
  EXPECT_THAT(error_message([&] { Space(mesh, {0}); }), mentions("order is 0", "1 to 4"));
  EXPECT_THAT(error_message([&] { Space(mesh, {5}); }), mentions("order is 5"));
}

}  // namespace
}  // namespace tenon::test
