// Faults that kernels find: each is thrown on the host, for the file's lowest element.
#include "support/error_message.hpp"
#include "support/meshes.hpp"

namespace tenon::test {
namespace {

/// The numbers run against the order of the cells, in the file and along any curve.
detail::MeshData box_numbered_backwards(int n) {
  detail::MeshData data = detail::box_data(CellType::quadrilateral, n);
  std::reverse(data.cells[0].numbers.begin(), data.cells[0].numbers.end());
  return data;
}

TEST(CellFaults, TheLowestOfManyTangledCellsInAnyBlock) {
  detail::MeshData data = box_numbered_backwards(100);
  for (auto& number : data.cells[0].numbers) number += 10;
  for (std::size_t i = 0; i + 28 < data.cells[0].nodes.size(); i += 4)
    std::swap(data.cells[0].nodes[i], data.cells[0].nodes[i + 1]);
  EXPECT_THAT(error_message([&] { Mesh{data}; }),
              mentions("element 18, the quadrilateral", "tangled"));
  data.cells.push_back({CellType::triangle, 1, {0, 1, 101, 0, 1, 2}, {1, 2}});
  EXPECT_THAT(error_message([&] { Mesh{data}; }), mentions("element 2, the triangle", "flat"));
}

TEST(CellFaults, AnIntegrandThatIsNotFiniteAndTheDeviceStillWorks) {
  // In the upper right quarter the cells are so large that their mass overflows.
  detail::MeshData data = box_numbered_backwards(4);
  for (double& x : data.coordinates) x *= x > 0.5 ? 1e6 : 1;
  Assembler assembler(DefaultExec(), Space(Mesh(data), {1}));
  const Matrix A = assembler.make_matrix();
  assembler.assemble(A, Mass{});
  const auto before = host_vector(A.values);
  EXPECT_THAT(error_message([&] { assembler.assemble(A, Mass{1e300}); }),
              mentions("box: element 1, ", "NaN or infinite"));
  assembler.assemble(A, Mass{});
  EXPECT_EQ(host_vector(A.values), before);
}

}  // namespace
}  // namespace tenon::test
