#include <tenon/form/matrix_free.hpp>
#include <tenon/restriction/vectors.hpp>

#include "product.hpp"

namespace tenon {
namespace detail {
namespace {

StoredProduct product_of(const StoredTerm& term, int block, const KernelView<const double>& x) {
  const StoredPiece& stored = term.pieces[block];
  const auto& map = data_of(term.scatter.restriction);
  const DofLayout local = map.local_dofs(block);
  const auto nodes =
      KernelView(map.nodes).part(map.blocks[block].first_position, stored.piece.size * local.nodes);
  return {.shape = stored.shape,
          .tensors = stored.tensors,
          .points = stored.rule.points,
          .is_uniform = stored.is_uniform,
          .by_group = Divisor(stored.tensors.extent_int(3)),
          .nodes = nodes.reshape(stored.piece.size, local.nodes),
          .global = map.dofs,
          .local = local,
          .x = x,
          .out = term.scatter.element_vectors[block]};
}

/// Sets `sum` from the element vectors that `compute(piece, product)` gives for each term.
template <class Sum, class Compute>
void sum_terms(const DefaultExec& exec, const MatrixFreeState& state,
               const KernelView<const double>& x, const Sum& sum, const Compute& compute) {
  if (state.terms.empty()) Kokkos::deep_copy(exec, sum, 0);
  Update update = Update::overwrite;
  for (const StoredTerm& term : state.terms) {
    for (int block = 0; block < std::ssize(term.pieces); ++block) {
      if (term.pieces[block].piece.size > 0)
        compute(term.pieces[block], product_of(term, block, x));
    }
    assemble_vector(exec, term.scatter.restriction, term.scatter.element_vectors, sum,
                    std::exchange(update, Update::add));
  }
}

}  // namespace
}  // namespace detail

MatrixFree::MatrixFree(const Space& space)
    : data_(std::make_shared<detail::MatrixFreeState>(detail::MatrixFreeState{space})) {}

const Space& MatrixFree::space() const { return data_->space; }

void MatrixFree::apply(const DefaultExec& exec, const Vector& x, const Vector& y) const {
  const detail::ProfilingRegion region("tenon::MatrixFree::apply");
  for (const Vector& vector : {x, y})
    detail::checked_vector<double, DefaultExec>("MatrixFree::apply",
                                                detail::data_of(space().restriction()), vector);
  if (x.data() == y.data())
    detail::fail("MatrixFree::apply: the vector '", x.label(),
                 "' is both the output and the input");
  detail::sum_terms(exec, *data_, x, y, [&](const auto& stored, const auto& product) {
    if (stored.axis_tables.empty()) return detail::apply_by_tables(exec, stored, product);
    detail::apply_by_axes(exec, stored, product);
  });
}

detail::Array<double**> detail::diagonal_blocks(const DefaultExec& exec, const MatrixFree& A) {
  const ProfilingRegion region("tenon::MatrixFree::diagonal");
  const int components = A.space().element().components.count;
  auto blocks = allocate<double**>(exec, "tenon::matrix_free::diagonal_blocks",
                                   A.space().num_dofs(), components);
  for (int trial = 0; trial < components; ++trial) {
    sum_terms(exec, *data_of(A), {}, Kokkos::subview(blocks, Kokkos::ALL, trial),
              [&](const auto& stored, const auto& product) {
                diagonal_by_tables(exec, stored, product, trial);
              });
  }
  return blocks;
}

Vector MatrixFree::diagonal(const DefaultExec& exec) const {
  const detail::DofLayout dofs = detail::data_of(space().restriction()).dofs;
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
