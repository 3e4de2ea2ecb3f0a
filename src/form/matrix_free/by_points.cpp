// The operator and its diagonal for any element and rule, from a table of the whole basis.
#include <tenon/parallel/detail/team_shape.hpp>

#include "stored_term.hpp"

namespace tenon::detail {
namespace {

/// The points that an item has in scratch at a time.
constexpr int most_points = 32;

/// One item's scratch.
struct ItemTerms {
  /// Both are (component, node).
  KernelView<double, 2> given;
  KernelView<double, 2> sums;
  /// (point, component, term)
  KernelView<double, 3> terms;

  static Index doubles(const DofLayout& dofs, int points) {
    return Index{dofs.components.count} * (2 * dofs.nodes + points * basis_terms);
  }

  KOKKOS_FORCEINLINE_FUNCTION ItemTerms(const KernelView<double>& all, const DofLayout& dofs,
                                        int points)
      : given(all.part(0, dofs.size()).reshape(dofs.components.count, dofs.nodes)),
        sums(all.part(dofs.size(), dofs.size()).reshape(dofs.components.count, dofs.nodes)),
        terms(
            tail(all, 2 * Index{dofs.size()}).reshape(points, dofs.components.count, basis_terms)) {
  }

  KOKKOS_FORCEINLINE_FUNCTION void interpolate(const TensorShape& shape,
                                               const KernelView<const double, 3>& basis, int row,
                                               int q) const {
    for (int c = 0; c < shape.components; ++c) {
      double sum[basis_terms] = {};
      for (Index n = 0; n < given.extent(1); ++n) {
        TENON_UNROLL
        for (int a = 0; a < basis_terms; ++a) sum[a] += basis(row + q, a, n) * given(c, n);
      }
      TENON_UNROLL
      for (int a = 0; a < basis_terms; ++a) terms(q, c, a) = shape.has(a) ? sum[a] : 0;
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION void test(const KernelView<const double, 3>& basis, int row,
                                        int points, int n) const {
    for (Index c = 0; c < sums.extent(0); ++c) {
      double sum[basis_terms] = {};
      for (int q = 0; q < points; ++q) {
        TENON_UNROLL
        for (int a = 0; a < basis_terms; ++a) sum[a] += basis(row + q, a, n) * terms(q, c, a);
      }
      sums(c, n) += (sum[0] + sum[1]) + (sum[2] + sum[3]);
    }
  }
};

}  // namespace

void apply_by_points(const DefaultExec& exec, const StoredPiece& stored, const ItemDofs& dofs,
                     const KernelView<const double>& x, const KernelView<double, 2>& out) {
  const Items items(stored.piece, 0);
  const PointTensors tensors(stored);
  const TensorShape kept = stored.shape;
  const KernelView<const double, 3> basis = stored.basis;
  const int points = stored.points;
  const int chunk = min(points, most_points);
  const auto shape =
      TeamShape::of<DefaultExec>(Machine::of(exec), stored.piece.size, chunk,
                                 ItemTerms::doubles(dofs.local, chunk) * Index{sizeof(double)});
  launch_for(
      "tenon::matrix_free::apply_by_points", shape.policy(exec),
      KOKKOS_LAMBDA(const Team<DefaultExec>& team) {
        const Worker<DefaultExec> worker(team, shape);
        const auto& lanes = worker.lanes();
        const ItemTerms own(worker.scratch<double>("tenon::matrix_free::terms"), dofs.local, chunk);
        worker.for_each_item([&](int item, bool active) {
          const int nodes = active ? dofs.local.nodes : 0;
          lanes.share(nodes, [&](int n) {
            for (int c = 0; c < kept.components; ++c) {
              own.given(c, n) = x(dofs.global.dof(dofs.nodes(item, n), c));
              own.sums(c, n) = 0;
            }
          });
          for (int first = 0; first < points; first += chunk) {
            const int count = active ? min(chunk, points - first) : 0;
            const int row = active ? items.variant(item) * points + first : 0;
            lanes.sync();
            lanes.share(count, [&](int q) {
              own.interpolate(kept, basis, row, q);
              tensors.multiply(kept, item, first + q,
                               [&](int c, int a) -> double& { return own.terms(q, c, a); });
            });
            lanes.sync();
            lanes.share(nodes, [&](int n) { own.test(basis, row, count, n); });
          }
          lanes.share(nodes, [&](int n) {
            for (int c = 0; c < kept.components; ++c)
              out(item, dofs.local.dof(n, c)) = own.sums(c, n);
          });
        });
      });
}

void diagonal_by_points(const DefaultExec& exec, const StoredPiece& stored, const ItemDofs& dofs,
                        int trial, const KernelView<double, 2>& out) {
  const Items items(stored.piece, 0);
  const PointTensors tensors(stored);
  const TensorShape kept = stored.shape;
  const KernelView<const double, 3> basis = stored.basis;
  const int points = stored.points;
  launch_for(
      "tenon::matrix_free::diagonal", range(exec, out.size()), KOKKOS_LAMBDA(Index k) {
        const Index item = k / dofs.local.size();
        const int dof = static_cast<int>(k % dofs.local.size());
        const int i = dofs.local.node(dof);
        const int row = items.variant(item) * points;
        double sum = 0;
        // A collapsed cell holds a node more than once.
        for (int j = 0; j < dofs.local.nodes; ++j) {
          if (dofs.nodes(item, j) != dofs.nodes(item, i)) continue;
          for (int q = 0; q < points; ++q) {
            double terms[most_components][basis_terms] = {};
            for (int b = kept.first; b < kept.end; ++b) terms[trial][b] = basis(row + q, b, j);
            tensors.multiply(kept, item, q, [&](int c, int a) -> double& { return terms[c][a]; });
            for (int a = kept.first; a < kept.end; ++a)
              sum += basis(row + q, a, i) * terms[dofs.local.component(dof)][a];
          }
        }
        out(item, dof) = sum;
      });
}

}  // namespace tenon::detail
