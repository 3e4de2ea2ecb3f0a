// Inputs at points.
#include <tenon/form/detail/point_kernels.hpp>

namespace tenon::detail {

void sample_field(const DefaultExec& exec, const Sampling& sampling, const PointGeometry& geometry,
                  const AnyField& field, const StridedView<double, 2>& out) {
  const KernelView basis = sampling.rule.basis_by_point(field.space.element().order);
  const KernelView nodes = data_of(field.space).numbering.nodes[sampling.piece.block];
  const KernelView values = field.values;
  const DofLayout dofs = data_of(field.space.restriction()).dofs;
  const int components = field.is_scalar ? 1 : 3;
  const bool may_be_nudged = sampling.rule.nudged_rows > 0;
  launch_for<false>(
      "tenon::form::sample_field", range(exec, geometry.size()), KOKKOS_LAMBDA(Index i) {
        const int item = geometry.item(i);
        const int row =
            static_cast<int>(i) + (geometry.items().variant(item) - item) * geometry.points();
        const int slope_row = may_be_nudged ? geometry(i).slope_row : row;
        const int cell = geometry.items().cell(item);
        for (int c = 0; c < components; ++c) {
          double terms[basis_terms] = {};
          if (c < dofs.components.count) {
            // Differences keep the gradient's digits where the field has a large mean.
            const double first = values(dofs.dof(nodes(cell, 0), c));
            for (int n = 1; n < nodes.extent(1); ++n) {
              const double difference = values(dofs.dof(nodes(cell, n), c)) - first;
              for (int t = 0; t < basis_terms; ++t)
                terms[t] += basis(t == 0 ? row : slope_row, t, n) * difference;
            }
            terms[0] += first;
          }
          out(i, c) = terms[0];
          for (int a = 0; a < 3; ++a) out(i, 3 + 3 * c + a) = terms[1 + a];
        }
      });
}

void sample_on_host(Sampler& sampler, const HostFunction& function, const PointGeometry& geometry,
                    const StridedView<double, 2>& out) {
  const DefaultExec& exec = sampler.exec();
  const auto all_points = allocate<Point*>(exec, "tenon::form::host_points", geometry.size());
  const KernelView points = all_points;
  launch_for<false>(
      "tenon::form::host_points", range(exec, points.size()),
      KOKKOS_LAMBDA(Index i) { points(i) = geometry(i).point; });
  // Faults so far come first: a tangled cell has no normal to offer, and a throw must leave none
  // behind.
  sampler.finish();
  std::vector<double> results;
  results.reserve(points.size());
  for (const Point& point : to_host(exec, all_points)) results.push_back(function(point));
  const auto array = to_device<double*>(exec, "tenon::form::host_values", results, results.size());
  const KernelView values = array;
  launch_for(
      "tenon::form::place_host_values", range(exec, values.size()),
      KOKKOS_LAMBDA(Index i) { out(i, 0) = values(i); });
  fence(exec, "tenon::form::host_values");
}

}  // namespace tenon::detail
