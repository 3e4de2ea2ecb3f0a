// The operator and its diagonal for any element and rule, from a table of the whole basis.
#include <tenon/form/detail/stages/integrate.hpp>

#include "product.hpp"

namespace tenon::detail {
namespace {

/// One lane takes a unit through all its points.
template <int Usual>
struct TableProduct {
  /// As for TeamShape::policy.
  static constexpr unsigned resident = Usual == 1 ? 1024 : 512;

  StoredProduct product;

  template <class AnyLanes>
  TENON_INLINE void operator()(const AnyLanes& lanes, int unit, bool is_active,
                               const KernelView<UnitReal>& scratch) const {
    if (!is_active) return;
    const TensorShape kept = TensorShape::usual_or<Usual>(product.shape);
    const auto items = items_of(product, unit);
    const int nodes = product.x.size();
    const Index size = Index{kept.components} * nodes;
    const auto given = scratch.part(0, size).reshape(kept.components, nodes);
    const auto sums = scratch.part(size, size).reshape(kept.components, nodes);
    for (int c = 0; c < kept.components; ++c) {
      lanes.share(
          nodes, [&](int n) { return gather(product.x, items, n, c); },
          [&](int n, const UnitReal& value) { given(c, n) = n > 0 ? value - given(c, 0) : value; });
    }
    const BasisTable& basis = product.x.basis.table;
    const TermRange term_range{kept.slopes > 0 ? 0 : value_term,
                               kept.has_value ? basis_terms : value_term};
    const auto add_point = [&](int q, int row) {
      Terms<UnitReal> terms[Usual > 0 ? Usual : most_components];
      TENON_UNROLL
      for (int c = 0; c < kept.components; ++c)
        terms[c] = interpolate<UnitReal>([&](int n) { return given(c, n); }, basis, row);
      multiply<UnitReal, Usual>(product, product.tensors_of(unit * unit_items), q,
                                [&](int c, int a) -> UnitReal& { return terms[c][a]; });
      TENON_UNROLL
      for (int c = 0; c < kept.components; ++c) {
        const Terms<UnitReal> flux = terms[c];
        for (int n = 0; n < nodes; ++n) {
          UnitReal sum = q == 0 ? UnitReal(0) : sums(c, n);
          integrate_flux(sum, Terms(basis(row, n)), flux, term_range);
          sums(c, n) = sum;
        }
      }
    };
    const auto points = static_cast<int>(product.points.size());
    // The lanes of a pack may lie on different facets of their cells.
    const int first = unit * unit_items;
    const int count = min(int{unit_items}, product.size() - first);
    for (int end = 0; end < count;) {
      const int begin = end++;
      const int variant = product.items.variant(first + begin);
      while (end < count && product.items.variant(first + end) == variant) ++end;
      for (int q = 0; q < points; ++q) add_point(q, variant * points + q);
      for (int c = 0; c < kept.components; ++c) {
        for (int n = 0; n < nodes; ++n) store(product, unit, n, c, sums(c, n), begin, end);
      }
    }
  }
};

}  // namespace

void apply_by_tables(const DefaultExec& exec, const StoredProduct& product) {
  product.shape.with_usual([&](auto usual) {
    // An odd size keeps a GPU's lanes in different banks of scratch.
    for_each_unit("tenon::matrix_free::apply_by_tables", exec, 1, 2 * product.out.extent(1) + 1,
                  TableProduct<usual()>{product});
  });
}

void diagonal_by_tables(const DefaultExec& exec, const StoredProduct& product, int trial) {
  const DofLayout local = product.x.basis.dofs;
  const auto points = static_cast<int>(product.points.size());
  launch_for(
      "tenon::matrix_free::diagonal", range(exec, product.out.size()), KOKKOS_LAMBDA(Index k) {
        const auto item = static_cast<int>(k / local.size());
        const int dof = static_cast<int>(k % local.size());
        const int i = local.node(dof);
        const int row = product.items.variant(item) * points;
        double sum = 0;
        // A collapsed cell holds a node more than once.
        for (int j = 0; j < local.nodes; ++j) {
          if (product.x.nodes(item, j) != product.x.nodes(item, i)) continue;
          for (int q = 0; q < points; ++q) {
            Terms<double> terms[most_components];
            terms[trial] = product.x.basis.table(row + q, j);
            multiply<double, 0>(product, product.tensors_of(item), q,
                                [&](int c, int a) -> double& { return terms[c][a]; });
            integrate_flux(sum, product.x.basis.table(row + q, i), terms[local.component(dof)]);
          }
        }
        product.out(item, dof) = sum;
      });
}

}  // namespace tenon::detail
