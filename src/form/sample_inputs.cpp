// Geometry and inputs at points.
#include <tenon/form/detail/point_kernels.hpp>

namespace tenon::detail {
namespace {

void measure_cells(const DefaultExec& exec, const Coordinates& array, const CellBlock& block,
                   const CellMap& map, const Items& items, const KernelView<ItemGeometry>& shared) {
  const KernelView<const double, 2> coordinates = array;
  const KernelView nodes = block.nodes;
  const int vertices = num_vertices(block.type);
  launch_for(
      "tenon::form::measure_cells", range(exec, shared.size()), KOKKOS_LAMBDA(Index item) {
        const int cell = items.cell(item);
        double longest = 0;
        for (int a = 0; a < vertices; ++a) {
          for (int b = 0; b < a; ++b) {
            const Vec3 edge =
                position_of(coordinates, nodes(cell, a)) - position_of(coordinates, nodes(cell, b));
            longest = max(longest, dot(edge, edge));
          }
        }
        shared(item) = {map(cell, map.points() - 1).orientation(), sqrt(longest)};
      });
}

}  // namespace

void place_points(const Sampler& sampler, const Sampling& sampling, const Items& items,
                  const BlockLabels& labels, const KernelView<ItemGeometry>& shared,
                  const KernelView<PointFrame, 2>& frames, const CellReporter& faults) {
  // A sample where the Jacobian is below this part of the centre's has no weight.
  constexpr double singular = 1e-6;
  const Space& space = sampler.space();
  const CellBlock& block = space.cells()[sampling.piece.block];
  const CellMap map(space.mesh().coordinates(), block, sampling.rule.geometry);
  measure_cells(sampler.exec(), space.mesh().coordinates(), block, map, items, shared);
  const KernelView weights = sampling.rule.weights;
  const KernelView normals = sampling.rule.normals;
  const KernelView order = space.cell_order()[sampling.piece.block];
  const KernelView groups = labels.groups;
  const bool one_group = labels.group.has_value();
  const int group = labels.group.value_or(0);
  const int first_cell = labels.first_cell;
  const Index first_datum = labels.first_datum;
  const int nudged_rows = sampling.rule.nudged_rows;
  const bool is_quadrature = nudged_rows == 0;
  const int points = sampling.rule.size();
  PointUse* const use = sampling.use;
  launch_for(
      "tenon::form::place_points", range(sampler.exec(), frames.size()), KOKKOS_LAMBDA(Index i) {
        const Index item = i / points;
        const int q = static_cast<int>(i % points);
        const int cell = items.cell(item);
        const int row = items.variant(item) * points + q;
        Frame frame = map(cell, row);
        const Vec3 position = frame.position;
        const Vec3 central = shared(item).orientation;
        const bool sound = dot(frame.orientation(), central) >
                           (is_quadrature ? 0 : singular * dot(central, central));
        PointFrame out{{}, 0, {}, first_datum + Index{cell} * points + q, cell, row};
        if (!sound && is_quadrature) {
          faults.report(cell, CellFault::tangled);
        } else if (!sound) {
          out.slope_row += nudged_rows;
          frame = map(cell, out.slope_row);
        }
        Vec3 normal;
        if (sound || !is_quadrature) {
          frame.invert(out.gradient);
          const Vec3 orientation = frame.orientation();
          const double ratio = norm(orientation);
          out.weight = sound ? weights(q) * ratio : 0;
          if (!normals.empty()) {
            const Vec3 own = normals(items.variant(item));
            normal = own[0] * out.gradient[0] + own[1] * out.gradient[1] + own[2] * out.gradient[2];
            out.weight *= norm(normal);
            normal = normal / norm(normal);
          } else if (frame.dim == 2) {
            normal = orientation / ratio;
          }
        }
        if (use != nullptr) {
          out.weight = 1;
          for (int a = 0; a < 3; ++a)
            out.gradient[a] = vec_of([&](int k) { return a == k ? 1.0 : 0.0; });
        }
        out.point = {position,
                     normal,
                     shared(item).size,
                     one_group ? group : groups(cell),
                     first_cell + order(cell),
                     use};
        frames(item, q) = out;
      });
}

void sample_field(const DefaultExec& exec, const Sampling& sampling, const Items& items,
                  const AnyField& field, const KernelView<const PointFrame, 2>& frames,
                  const KernelView<double, 2>& out) {
  const KernelView basis = sampling.rule.basis(field.space.element().order);
  const KernelView nodes = field.space.numbering().nodes[sampling.piece.block];
  const KernelView values = field.values;
  const DofLayout dofs = field.space.restriction().data().dofs;
  const int components = field.is_scalar ? 1 : 3;
  const int points = sampling.rule.size();
  launch_for(
      "tenon::form::sample_field", range(exec, frames.size()), KOKKOS_LAMBDA(Index i) {
        const Index item = i / points;
        const int q = static_cast<int>(i % points);
        const int row = items.variant(item) * points + q;
        const int cell = items.cell(item);
        const int slope_row = frames(item, q).slope_row;
        const Vec3* const gradient = frames(item, q).gradient;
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
          const Vec3 slope =
              terms[1] * gradient[0] + terms[2] * gradient[1] + terms[3] * gradient[2];
          out(i, c) = terms[0];
          for (int k = 0; k < 3; ++k) out(i, 3 + 3 * c + k) = slope[k];
        }
      });
}

void sample_on_host(const DefaultExec& exec, const HostFunction& function,
                    const KernelView<const PointFrame>& frames, const KernelView<double, 2>& out) {
  std::vector<double> results;
  results.reserve(frames.size());
  for (const PointFrame& frame :
       to_host(exec, Array<const PointFrame*>(frames.data(), frames.size()))) {
    results.push_back(function(frame.point));
  }
  const auto array = to_device<double*>(exec, "tenon::form::host_values", results, results.size());
  const KernelView values = array;
  launch_for(
      "tenon::form::place_host_values", range(exec, values.size()),
      KOKKOS_LAMBDA(Index i) { out(i, 0) = values(i); });
  fence(exec, "tenon::form::host_values");
}

}  // namespace tenon::detail
