// Boxes, curved cells and groups keep their measures when refined, and tangled cells are refused.
#include <tenon/element/detail/lattice.hpp>

#include "support/error_message.hpp"
#include "support/meshes.hpp"

namespace tenon::test {
namespace {

void expect_unit_box(const Mesh& mesh, CellType type, int n) {
  const int dim = dimension(type);
  const int per_cube = !is_simplex(type) ? 1 : dim == 2 ? 2 : 6;
  EXPECT_EQ(mesh.num_cells(), per_cube * std::pow(n, dim));
  EXPECT_NEAR(measure(mesh), 1, 1e-13);
  EXPECT_NEAR(measure(mesh, mesh.group("@boundary")), 2 * dim, 1e-12);
  ASSERT_EQ(std::ssize(mesh.groups()), 2 * dim);
  for (const Group& side : mesh.groups()) EXPECT_NEAR(measure(mesh, side), 1, 1e-13) << side.name;
}

TEST(Box, HasItsCellsAndSidesBeforeAndAfterRefinement) {
  for (const CellType type : cell_types) {
    SCOPED_TRACE(name(type));
    expect_unit_box(make_box(type, 3), type, 3);
    const Mesh fine = refine(skewed_box(type, 2), 2);
    expect_unit_box(fine, type, 8);
    EXPECT_EQ(fine.coordinates().extent(0), std::pow(9, dimension(type)));
  }
}

TEST(Box, RefusesImpossibleSizes) {
  EXPECT_THAT(error_message([] { make_box(CellType::hexahedron, 0); }), mentions("at least 1"));
  EXPECT_THAT(error_message([] { make_box(CellType::hexahedron, 2'000'000); }),
              mentions("too large"));
  EXPECT_THAT(error_message([] { refine(make_box(CellType::hexahedron, 1), 10); }),
              mentions("too large"));
}

/// The reference cell at order 3, with x stretched by 1 + y².
Mesh curved_cell(CellType type) {
  std::vector<Position> points = detail::lattice_positions(type, 3);
  for (Position& x : points) x[0] *= 1 + x[1] * x[1];
  detail::MeshData data = mesh_data(points, type, {});
  data.cells[0] = {type, 3, std::vector<int>(points.size()), {1}};
  std::iota(data.cells[0].nodes.begin(), data.cells[0].nodes.end(), 0);
  return Mesh(data);
}

TEST(CurvedCells, HaveTheirExactMeasureAndKeepItWhenRefined) {
  const std::array measures{1.0 / 2 + 1.0 / 12, 4.0 / 3, 1.0 / 6 + 1.0 / 60, 4.0 / 3};
  for (std::size_t i = 0; i < cell_types.size(); ++i) {
    const Mesh mesh = curved_cell(cell_types[i]);
    EXPECT_NEAR(measure(mesh), measures[i], 1e-14);
    EXPECT_NEAR(measure(refine(mesh, 2)), measures[i], 1e-13);
  }
}

TEST(Refine, KeepsCellGroups) {
  const Mesh mesh = read_mesh(mesh_path("straight_cells_2.msh"));
  const Mesh fine = refine(mesh);
  for (const char* group : {"solids", "faces", "edge"}) {
    EXPECT_NEAR(measure(fine, fine.group(group)), measure(mesh, mesh.group(group)), 1e-12);
    EXPECT_EQ(fine.group(group).size(), mesh.group(group).size() << mesh.group(group).dim);
  }
}

TEST(GroupMeasures, AgreeWithEachGroupsOwn) {
  for (const char* file : {"straight_cells_3.msh", "block_22_twogroups.msh"}) {
    const Mesh mesh = refine(read_mesh(mesh_path(file)));
    std::vector<double> expected;
    for (const Group& group : mesh.groups()) expected.push_back(measure(mesh, group));
    EXPECT_THAT(group_measures(mesh), testing::Pointwise(testing::DoubleNear(1e-12), expected));
  }
  EXPECT_THAT(group_measures(curved_cell(CellType::triangle)), testing::IsEmpty());
}

Mesh quad(const std::vector<Position>& corners) {
  detail::MeshData data = mesh_data(corners, CellType::quadrilateral, {0, 1, 2, 3});
  data.cells[0].numbers = {77};
  return Mesh(data);
}

TEST(FlatMeshes, TheUnitSquareInAnyPlane) {
  for (const double z : {0.0, 1e-17, 5.0}) {
    EXPECT_NEAR(measure(quad({{0, 0, z}, {1, 0, z}, {0, 1, z}, {1, 1, z}})), 1, 1e-14);
  }
  EXPECT_NEAR(measure(quad({{0, 0, 0}, {1, 0, 1}, {0, 1, 0}, {1, 1, 1}})), std::sqrt(2), 1e-14);
}

TEST(TangledCell, IsReportedWithItsNumber) {
  EXPECT_THAT(error_message([] {
                quad({{0, 0, 0}, {1, 0, 0}, {0, 1, 0}, {0.4, 0.4, 0}});
              }),
              mentions("element 77", "tangled"));
  EXPECT_THAT(error_message([] {
                quad({{0, 0, 0}, {1, 0, 0}, {2, 0, 0}, {3, 0, 0}});
              }),
              mentions("element 77", "flat"));
}

TEST(TangledCell, AStraightCornerIsLegal) {
  EXPECT_NEAR(measure(quad({{0, 0, 0}, {1, 0, 0}, {0, 1, 0}, {0.5, 0.5, 0}})), 0.5, 1e-14);
}

}  // namespace
}  // namespace tenon::test
