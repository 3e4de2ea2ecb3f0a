// A periodic mesh gives the open mesh's matrix with its sides joined; unlike sides are refused.
#include "support/error_message.hpp"
#include "support/meshes.hpp"

namespace tenon::test {
namespace {

TEST(Periodic, TheUnitSquareInX) {
  const Space space(make_periodic(make_box(CellType::quadrilateral, 1), "xmin", "xmax"), {1});
  EXPECT_THAT(assembled(space, Diffusion{}).values,
              testing::Pointwise(testing::DoubleNear(1e-14), std::vector{1, -1, -1, 1}));
}

void expect_open_matrix_folded(const Mesh& open, const Mesh& joined, int order) {
  const Space wide(open, {order});
  const Space narrow(joined, {order});
  std::vector<int> fold(wide.num_dofs());
  const auto from = host_vector(wide.numbering().nodes[0]);
  const auto to = host_vector(narrow.numbering().nodes[0]);
  const auto x = positions(wide.node_coordinates());
  const auto y = positions(narrow.node_coordinates());
  for (std::size_t k = 0; k < from.size(); ++k) {
    fold[from[k]] = to[k];
    for (int a = 0; a < 3; ++a)
      ASSERT_NEAR(std::remainder(x[from[k]][a] - y[to[k]][a], 1), 0, 1e-13);
  }
  const std::vector<double> u = random_values(narrow.num_dofs());
  std::vector<double> spread(fold.size());
  for (std::size_t i = 0; i < fold.size(); ++i) spread[i] = u[fold[i]];
  const std::vector<double> forces = times(assembled(wide, Diffusion{}), spread);
  std::vector<double> expected(u.size());
  for (std::size_t i = 0; i < fold.size(); ++i) expected[fold[i]] += forces[i];
  EXPECT_THAT(times(assembled(narrow, Diffusion{}), u),
              testing::Pointwise(testing::DoubleNear(1e-12), expected));
}

TEST(Periodic, MeshesOneTwoAndThreeCellsWideGiveTheOpenMatrixFolded) {
  for (const CellType type : {CellType::line, CellType::triangle, CellType::tetrahedron,
                              CellType::hexahedron, CellType::prism}) {
    for (int n = 1; n <= 3; ++n) {
      const Mesh open = make_box(type, n);
      Mesh joined = open;
      for (const char axis : std::string("xyz").substr(0, open.dim()))
        joined = make_periodic(joined, axis + std::string("min"), axis + std::string("max"));
      EXPECT_EQ(joined.group("@boundary").size(), 0);
      EXPECT_EQ(Space(joined, {3}).num_dofs(), std::pow(3 * n, open.dim()));
      EXPECT_EQ(Space(refine(joined), {1}).num_dofs(), std::pow(2 * n, open.dim()));
      expect_open_matrix_folded(open, joined, n == 3 ? 1 : 3);
    }
  }
}

TEST(Periodic, AFilesLinksHoldOnlyWhenAskedFor) {
  for (const char* const way : {"22_binary", "41_ascii", "41_binary"}) {
    const Mesh open = refine(read_mesh(mesh_path(detail::concatenate("periodic_", way, ".msh"))));
    const Mesh joined = make_periodic(open);
    EXPECT_NEAR(measure(open, open.group("@boundary")), 6, 1e-13);
    EXPECT_NEAR(measure(joined, joined.group("@boundary")), 4, 1e-13);
    const Space space(open, {3});
    EXPECT_EQ(Space(joined, {3}).num_dofs(),
              space.num_dofs() - static_cast<int>(space.dofs(open.group("ends")).size()) / 2);
    expect_open_matrix_folded(open, joined, 2);
  }
}

TEST(Periodic, SidesThatDoNotMatchAreRefused) {
  const Mesh box = skewed_box(CellType::triangle, 3);
  EXPECT_THAT(error_message([&] { make_periodic(box); }), mentions("no periodic links"));
  EXPECT_THAT(error_message([&] { make_periodic(box, "xmin", "xmax"); }),
              mentions("'xmax' is not 'xmin' shifted", "no vertex"));
  EXPECT_THAT(error_message([&] { make_periodic(box, "xmin", "xmin"); }), mentions("one place"));
  auto data = detail::box_data(CellType::tetrahedron, 1);
  data.groups[0].elements[0].nodes = {0, 2, 4, 2, 4, 6};  // The other diagonal.
  EXPECT_THAT(error_message([&] { make_periodic(Mesh(data), "xmin", "xmax"); }),
              mentions("do not match"));
}

}  // namespace
}  // namespace tenon::test
