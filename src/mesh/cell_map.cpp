// Uploads a table of shape functions, laid out so that consecutive points lie side by side.
#include <tenon/mesh/detail/cell_map.hpp>

namespace tenon::detail {

BasisByPoint by_point(const std::vector<double>& table, std::size_t rows) {
  const std::size_t functions = table.size() / rows / basis_terms;
  const auto host = Kokkos::View<double***, Kokkos::LayoutLeft, Kokkos::HostSpace>(
      "tenon::basis", rows, basis_terms, functions);
  for (std::size_t k = 0; k < table.size(); ++k)
    host(k / functions / basis_terms, k / functions % basis_terms, k % functions) = table[k];
  return Kokkos::create_mirror_view_and_copy(DefaultMemory(), host);
}

}  // namespace tenon::detail
