#include <tenon/mesh/detail/cell_map.hpp>

namespace tenon::detail {

BasisByPoint tabulate_by_point(CellType type, int order, const std::vector<Position>& points) {
  const auto table = tabulate_lagrange(type, order, points);
  const std::size_t functions = table.size() / points.size() / basis_terms;
  const auto host = Kokkos::View<double***, Kokkos::LayoutLeft, Kokkos::HostSpace>(
      "tenon::basis", points.size(), basis_terms, functions);
  for (std::size_t k = 0; k < table.size(); ++k)
    host(k / functions / basis_terms, k / functions % basis_terms, k % functions) = table[k];
  return Kokkos::create_mirror_view_and_copy(DefaultMemory(), host);
}

}  // namespace tenon::detail
