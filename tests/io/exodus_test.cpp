// Exodus files that Tenon writes and reads back, and damaged ones. exodus_test.py checks both ways
// against other programs.
#include <fstream>
#include <random>

#include "mesh_files.hpp"

namespace tenon::test {
namespace {

class Exodus : public testing::Test {
 protected:
  void SetUp() override {
    if (has_exodus) return;
    EXPECT_THAT(error_message([] { read_mesh(mesh_path("two_blocks.exo")); }),
                mentions("TENON_WITH_EXODUS"));
    EXPECT_THAT(error_message([&] { write_exodus(path, Space(make_box(CellType::line, 1), {1})); }),
                mentions("TENON_WITH_EXODUS"));
    GTEST_SKIP();
  }
  void TearDown() override { std::filesystem::remove(path); }

  std::string written() const {
    std::ifstream file(path, std::ios::binary);
    return {std::istreambuf_iterator<char>(file), {}};
  }

  const std::string path =
      detail::concatenate(testing::TempDir(), "tenon ü\\", std::random_device()(), ".exo");
};

struct FluxOfPosition {
  KOKKOS_FUNCTION double operator()(Point p) const { return dot(p.x(), p.normal()); }
};

TEST_F(Exodus, EveryGroupComesBack) {
  for (const char* const file :
       {"mixed_cells_1.msh", "mixed_cells_2.msh", "block_22_twogroups.msh", "two_bricks.inp",
        "shell_faces.inp", "plate_medit.mesh", "nodes_line_h1.mesh", "two_blocks.exo"}) {
    const Mesh mesh = read_mesh(mesh_path(file));
    for (const int order : {1, 2}) {
      const Space space(mesh, {order});
      write_exodus(path, space);
      const Space back(read_mesh(path), {order});
      EXPECT_NEAR(measure(back.mesh()), measure(mesh), 1e-9) << file;
      for (const Group& group : mesh.groups()) {
        const bool is_of_nodes = group.is_node_set || group.dim < mesh.dim() - 1;
        const Group same =
            back.mesh().group(detail::concatenate(group.number, '@', is_of_nodes ? 0 : group.dim));
        EXPECT_EQ(same.name, group.name);
        EXPECT_EQ(back.nodes(same).size(), space.nodes(group).size()) << file << ' ' << group.name;
        if (is_of_nodes) continue;
        EXPECT_NEAR(measure(back.mesh(), same), measure(mesh, group), 1e-9)
            << file << ' ' << group.name;
      }
    }
  }
}

TEST_F(Exodus, ASideKeepsItsCellWhicheverWayThatTurns) {
  const auto flux = [](const Mesh& mesh, const char* group) {
    return Assembler(DefaultExec(), Space(mesh, {1}))
        .integrate(integral(FluxOfPosition()).over(group));
  };
  for (const CellType type : {CellType::triangle, CellType::quadrilateral, CellType::tetrahedron,
                              CellType::prism, CellType::hexahedron}) {
    write_exodus(path, Space(mapped_box(type, 2,
                                        [](Position x) {
                                          return Position{-2 * x[0], x[1], x[2]};
                                        }),
                             {2}));
    EXPECT_NEAR(flux(read_mesh(path), "xmax"), 2, 1e-12) << name(type);
  }
  for (const auto& [face, sign] : {std::pair("First, S4", 1), std::pair("Second, S6", -1)}) {
    const Mesh mesh =
        parse_text(bytes_of("two_bricks.inp") + "*Surface, name=Inner\nBar-1." + face + '\n');
    write_exodus(path, Space(mesh, {1}));
    EXPECT_NEAR(flux(read_mesh(path), "Inner"), sign, 1e-12) << face;
  }
}

TEST_F(Exodus, ASeriesGoesOnFromItsEarlierSteps) {
  const Space space(make_box(CellType::triangle, 2), {1});
  const Field<Scalar> u(space);
  const auto run = [&](std::initializer_list<double> times) {
    TimeSeries series(path);
    for (const double time : times) {
      Kokkos::deep_copy(u.values(), time);
      series.write(time, space, {{"u", u}});
    }
    return written();
  };
  const std::string whole = run({1, 2, 3});
  EXPECT_LT(run({1}).size(), whole.size());
  EXPECT_EQ(run({2, 5, 6}).size(), run({1, 2, 7, 8}).size());
  EXPECT_EQ(run({3}), whole);
  EXPECT_THAT(error_message([&] {
                TimeSeries(path).write(4, space, {{"v", u}});
              }),
              mentions("other results"));
  EXPECT_THAT(error_message([&] { TimeSeries(path).write(4, Space(space.mesh(), {2}), {}); }),
              mentions("another mesh"));
  EXPECT_THAT(error_message([&] { write_exodus(path, Space(space.mesh(), {3})); }),
              mentions("order is 3"));
  EXPECT_THAT(error_message([&] {
                write_exodus(path, space, {{"u", u}, {"u", u}});
              }),
              mentions("'u'", "taken"));
  EXPECT_EQ(written(), whole);
}

TEST_F(Exodus, ClassicAndNetcdf4AreAlikeAndNeitherMayBeCutShort) {
  const Mesh mesh = read_mesh(mesh_path("two_blocks.exo"));
  EXPECT_EQ(summary(read_mesh(mesh_path("two_blocks_netcdf4.exo"))), summary(mesh));
  EXPECT_NEAR(measure(mesh, "0"), 1, 1e-14);
  // MOOSE writes a node set beside each side set.
  EXPECT_EQ(mesh.group("left").dim, 2);
  EXPECT_EQ(refine(mesh).group("left").dim, 2);
  EXPECT_EQ(mesh.group("left@0").size(), 4);
  for (const char* const file : {"two_blocks.exo", "two_blocks_netcdf4.exo"}) {
    const std::string whole = bytes_of(file);
    for (std::size_t size = 4; size < whole.size(); size += whole.size() / 97)
      ASSERT_THAT(error_message([&] { parse_text(whole.substr(0, size)); }),
                  testing::StartsWith("file"))
          << file << " cut at " << size;
  }
}

TEST_F(Exodus, AFalseCountIsRefusedBeforeNetcdfSeesIt) {
  std::string bytes = bytes_of("two_blocks.exo");
  bytes[12] = '\x7F';
  EXPECT_THAT(error_message([&] { parse_text(bytes); }),
              mentions("byte 12", "count of dimensions"));
}

TEST_F(Exodus, ABlockWithTheId0IsAGroupInVtuToo) {
  if (!TENON_READS_VTU) return;
  write_vtu(path + ".vtu", Space(read_mesh(mesh_path("two_blocks.exo")), {1}));
  EXPECT_NEAR(measure(read_mesh(path + ".vtu"), "0"), 1, 1e-14);
  std::filesystem::remove(path + ".vtu");
}

}  // namespace
}  // namespace tenon::test
