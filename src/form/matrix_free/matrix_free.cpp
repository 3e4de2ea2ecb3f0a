// Sums the stored terms' element vectors into the product A x, or into the diagonal of A.
#include <tenon/form/matrix_free.hpp>
#include <tenon/restriction/vectors.hpp>

#include "product.hpp"

namespace tenon {
namespace {

/// Sets `sum` from the element vectors that `compute(product)` gives for each term.
template <class Sum, class Compute>
void sum_terms(const DefaultExec& exec, const std::vector<detail::StoredTerm>& terms,
               const Sum& sum, const Compute& compute) {
  if (terms.empty()) Kokkos::deep_copy(exec, sum, 0);
  Update update = Update::overwrite;
  for (const auto& term : terms) {
    for (const auto& product : term.subdomains) compute(product);
    assemble_vector(exec, term.scatter.dofs.restriction, term.scatter.element_vectors, sum,
                    std::exchange(update, Update::add));
  }
}

}  // namespace

MatrixFree::MatrixFree(const Space& space)
    : space_(space), data_(std::make_shared<std::vector<detail::StoredTerm>>()) {}

void MatrixFree::apply(const DefaultExec& exec, const Vector& x, const Vector& y) const {
  const detail::ProfilingRegion region("tenon::MatrixFree::apply");
  for (const Vector& vector : {x, y})
    detail::checked_vector<double, DefaultExec>("MatrixFree::apply",
                                                detail::data_of(space().restriction()), vector);
  if (x.data() == y.data())
    detail::fail("MatrixFree::apply: the vector '", x.label(),
                 "' is both the output and the input");
  sum_terms(exec, *data_, y, [&](detail::StoredProduct product) {
    product.x.values = x;
    (product.axes.basis.empty() ? detail::apply_by_tables : detail::apply_by_axes)(exec, product);
  });
}

detail::Array<double**> detail::diagonal_blocks(const DefaultExec& exec, const MatrixFree& A) {
  const ProfilingRegion region("tenon::MatrixFree::diagonal");
  const int components = A.space().element().components.count;
  auto blocks = allocate<double**>(exec, "tenon::matrix_free::diagonal_blocks",
                                   A.space().num_dofs(), components);
  for (int trial = 0; trial < components; ++trial) {
    sum_terms(exec, *data_of(A), Kokkos::subview(blocks, Kokkos::ALL, trial),
              [&](const StoredProduct& own) { diagonal_by_tables(exec, own, trial); });
  }
  return blocks;
}

std::uint64_t detail::assemblies_of(const MatrixFree& A) {
  return data_of(A)->empty() ? 0 : data_of(A)->back().number;
}

Vector MatrixFree::diagonal(const DefaultExec& exec) const {
  const detail::DofLayout dofs = space().restriction().layout();
  const auto block_array = detail::diagonal_blocks(exec, *this);
  Vector array = detail::allocate<double*>(exec, "tenon::diagonal", dofs.size());
  const KernelView blocks = block_array;
  const KernelView entries = array;
  detail::launch_for(
      "tenon::matrix_free::pick_diagonal", detail::range(exec, dofs.size()),
      KOKKOS_LAMBDA(Index dof) {
        entries(dof) = blocks(dof, dofs.component(static_cast<int>(dof)));
      });
  detail::fence(exec, "tenon::MatrixFree::diagonal");
  return array;
}

}  // namespace tenon
