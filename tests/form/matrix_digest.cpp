// Prints a hash of the bits of some matrices. `same_bits_test.cpp` compares it between runs.
#include <iostream>

#include "support/meshes.hpp"

int main(int argc, char** argv) try {
  using namespace tenon;
  const Kokkos::ScopeGuard kokkos(argc, argv);
  for (const CellType type : test::cell_types) {
    const Mesh mesh = test::skewed_box(type, 5);
    for (const test::Csr& matrix : {test::assembled(Space(mesh, {3}), Diffusion{}),
                                    test::assembled(Space(mesh, {1, {mesh.dim()}}), Elasticity{}),
                                    test::assembled(Space(mesh, Nedelec{2}), Mass{})}) {
      const std::string_view bytes(reinterpret_cast<const char*>(matrix.values.data()),
                                   matrix.values.size() * sizeof(double));
      std::cout << "digest " << std::hash<std::string_view>()(bytes) << '\n';
    }
  }
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
