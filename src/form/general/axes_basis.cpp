#include <tenon/mesh/detail/blocks.hpp>

#include "along_axes.hpp"

namespace tenon::detail {
namespace {

template <int Width>
void sample_along_axes(const DefaultExec& exec, const AxesBasis& basis,
                       const PointGeometry& geometry, const AnyField& field,
                       const StridedView<double, 2>& out) {
  constexpr int each = Width / basis_terms;
  const KernelView nodes = data_of(field.space).numbering.nodes[basis.block()];
  const KernelView values = field.values;
  const DofLayout dofs = data_of(field.space.restriction()).dofs;
  launch_for<false>(
      "tenon::form::sample_any_field", range(exec, geometry.size()), KOKKOS_LAMBDA(Index i) {
        const int item = geometry.item(i);
        const int cell = basis.cell(item);
        const int row = geometry.may_be_nudged()
                            ? geometry(i).slope_row
                            : basis.row(item, static_cast<int>(i) - item * basis.points());
        const auto to_axes = basis.map<Width>(cell, row);
        for (int first = 0; first < 3; first += each) {
          double terms[Width] = {};
          for (int n = 0; n < nodes.extent(1) && first < dofs.components.count; ++n)
            basis.add(cell, row, n, values(dofs.dof(nodes(cell, n), first)), terms);
          to_axes(terms);
          TENON_UNROLL
          for (int c = 0; c < each; ++c) {
            const double* const own = terms + std::ptrdiff_t{c} * basis_terms;
            const Vec3 slope{{own[1], own[2], own[3]}};
            out(i, first + c) = own[0];
            TENON_UNROLL
            for (int a = 0; a < 3; ++a)
              out(i, 3 + 3 * (first + c) + a) =
                  geometry.is_along_axes() ? slope[a] : dot(slope, to_axes.tangent[a]);
          }
        }
      });
}

}  // namespace

AxesBasis::AxesBasis(const Space& space, const Piece& piece, const Rule& rule, Index first)
    : items_(piece, first),
      map_(space.mesh().coordinates(), space.cells()[piece.block], rule.geometry),
      bending_(space.mesh().coordinates(), space.cells()[piece.block], {}),
      dofs_(data_of(space.restriction()).local_dofs(piece.block)),
      points_(rule.size()),
      block_(piece.block),
      is_flux_(space.element().family == Family::raviart_thomas) {
  if (space.element().is_nodal()) {
    table_ = rule.basis(space.element().order);
    return;
  }
  const CellBlock& cells = space.cells()[block_];
  table_ = rule.vector_basis(space, block_);
  columns_ = data_of(space).vector_blocks[block_].columns;
  if (!is_affine(cells)) bending_ = {space.mesh().coordinates(), cells, rule.bending(cells)};
}

void sample_any_field(const DefaultExec& exec, const AxesBasis& basis,
                      const PointGeometry& geometry, const AnyField& field,
                      const StridedView<double, 2>& out) {
  (basis.width() == vector_terms
       ? sample_along_axes<vector_terms>
       : sample_along_axes<basis_terms>)(exec, basis, geometry, field, out);
}

}  // namespace tenon::detail
