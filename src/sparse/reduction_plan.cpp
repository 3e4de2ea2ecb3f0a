// PᵀAP as an assembly. An *element* has one row, from an entry (i, I) of P, and some of the columns
// that row i of A has once they are expanded by P.
#include <tenon/sparse/detail/matrix_rows.hpp>
#include <tenon/sparse/linear_constraints.hpp>

namespace tenon {
namespace detail {
namespace {

/// An element's columns. A row's last element is padded with skipped ones.
constexpr int element_width = 16;

struct WeightedEntries {
  KernelView<const Product, 2> products;
  KernelView<const double> values;

  KOKKOS_FORCEINLINE_FUNCTION double operator()(int element, int /*row*/, int column) const {
    const Product& product = products(element, column);
    return product.weight * values(product.entry);
  }
};

AssemblyPlan<std::int64_t> plan_products(const LinearConstraints& constraints, const Matrix& matrix,
                                         Array<Product**>& product_array) {
  const ProfilingRegion region("tenon::ReductionPlan");
  check_system("ReductionPlan", constraints.num_dofs(), matrix, {});
  const DefaultExec& exec = constraints.exec();
  const MatrixRows A(matrix);
  const MatrixRows P(constraints.prolongation());
  const auto first_array =
      allocate<Index*>(exec, "tenon::reduction::first_elements", constraints.num_dofs());
  const KernelView firsts = first_array;
  const Index elements = lay_out(
      "tenon::reduction::count", exec, firsts.size(),
      KOKKOS_LAMBDA(Index i) {
        Index length = 0;
        A.for_each(i, [&](int j, double) { length += P.row_map(j + 1) - P.row_map(j); });
        return (P.row_map(i + 1) - P.row_map(i)) * divide_up(length, Index{element_width});
      },
      KOKKOS_LAMBDA(Index i, Index before, Index) { firsts(i) = before; });
  if (elements * element_width > max_dofs)
    fail("overflow: PᵀAP would sum ", elements * element_width, " products, and at most ", max_dofs,
         " fit");

  product_array = allocate<Product**>(exec, "tenon::reduction::products", elements, element_width);
  const auto row_array = allocate<int**>(exec, "tenon::reduction::rows", elements, 1);
  const auto column_array =
      allocate<int**>(exec, "tenon::reduction::columns", elements, element_width);
  const auto products = KernelView(product_array).reshape(product_array.size());
  const auto columns = KernelView(column_array).reshape(column_array.size());
  const KernelView rows = row_array;
  launch_for(
      "tenon::reduction::list", range(exec, firsts.size()), KOKKOS_LAMBDA(Index i) {
        Index next = firsts(i) * element_width;
        P.for_each(i, [&](int row, double left) {
          const auto add = [&](int column, const Product& product) {
            rows(next / element_width, 0) = row;
            columns(next) = column;
            products(next++) = product;
          };
          for (Index k = A.row_map(i); k < A.row_map(i + 1); ++k)
            P.for_each(A.columns(k), [&](int column, double right) {
              add(column, {k, left * right});
            });
          while (next % element_width != 0) add(skipped, {0, 0});
        });
      });
  const int size = constraints.num_free();
  return {exec, ElementRestriction<>(exec, row_array, size),
          ElementRestriction<>(exec, column_array, size, {.out_of_range = OutOfRange::skip})};
}

}  // namespace
}  // namespace detail

ReductionPlan::ReductionPlan(const LinearConstraints& constraints, const Matrix& A)
    : exec_(constraints.exec()),
      graph_(A.graph),
      plan_(detail::plan_products(constraints, A, products_)) {}

Matrix ReductionPlan::make_matrix() const { return plan_.make_matrix(exec_); }

void ReductionPlan::fill(const Matrix& A, const Matrix& reduced) const {
  if (A.graph.row_map.data() != graph_.row_map.data() ||
      A.graph.entries.data() != graph_.entries.data())
    detail::fail(
        "ReductionPlan::fill: the matrix does not share the graph that the plan was made for");
  plan_.fill(exec_, detail::WeightedEntries{products_, A.values}, reduced);
}

}  // namespace tenon
