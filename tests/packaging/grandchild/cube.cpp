// A program that gets Tenon only through another library still builds, links and runs.
#include <tenon/mesh/mesh.hpp>

double volume(const tenon::Mesh& mesh);

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  return std::abs(volume(tenon::make_box(tenon::CellType::tetrahedron, 3)) - 1) < 1e-12 ? 0 : 1;
}
