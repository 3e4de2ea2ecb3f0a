// Builds the discrete gradient, curl and divergence, row by row, from reference-cell matrices.
#include <tenon/element/detail/vector_basis.hpp>
#include <tenon/mesh/detail/blocks.hpp>
#include <tenon/mesh/detail/cell_map.hpp>
#include <tenon/space/derivatives.hpp>

namespace tenon {
namespace detail {
namespace {

/// (point, axis) × column of `from`: its derivative in the reference cell. One that is a number
/// stands as axis 0.
Dense derivatives_at(const Space& from, Family to, std::size_t b,
                     const std::vector<Position>& points) {
  const Element& element = from.element();
  const CellType type = from.cells()[b].type;
  const Dense table =
      element.is_nodal() ? Dense{lattice(type, element.order).size(),
                                 tabulate_lagrange(type, element.order, points)}
                         : Dense{static_cast<std::size_t>(from.vector_blocks()[b].basis->columns()),
                                 from.vector_blocks()[b].basis->tabulate(points)};
  const std::size_t terms = table.rows() / points.size();
  Dense result(3 * points.size(), table.columns);
  for (std::size_t k = 0; k < points.size() * table.columns; ++k) {
    const std::size_t q = k / table.columns;
    const std::size_t j = k % table.columns;
    const auto slope = [&](std::size_t c, int a) {
      return table(q * terms + c * basis_terms + 1 + a, j);
    };
    Vec3 own;
    if (element.is_nodal()) {
      own = to == Family::nedelec ? Vec3{{slope(0, 0), slope(0, 1), slope(0, 2)}}
                                  : Vec3{{slope(0, 1), -slope(0, 0), 0}};
    } else if (element.family == Family::raviart_thomas) {
      own[0] = slope(0, 0) + slope(1, 1) + slope(2, 2);
    } else {
      own = {{slope(2, 1) - slope(1, 2), slope(0, 2) - slope(2, 0), slope(1, 0) - slope(0, 1)}};
      if (to == Family::discontinuous) own = {{own[2], 0, 0}};
    }
    for (int a = 0; a < 3; ++a) result(3 * q + a, j) = own[a];
  }
  return result;
}

/// Column of `to` × column of `from`, in the reference cell.
Array<double**> reference_matrix(const Space& from, const Space& to, std::size_t b) {
  std::vector<Position> points;
  std::vector<Moment> moments;
  if (to.element().is_nodal()) {
    points = lattice_positions(to.cells()[b].type, to.element().order);
    for (int n = 0; n < std::ssize(points); ++n) moments.push_back({n, {{1, 0, 0}}});
  } else {
    points = to.vector_blocks()[b].basis->moment_points();
    moments = to.vector_blocks()[b].basis->moments();
  }
  Dense weights(moments.size(), 3 * points.size());
  for (std::size_t m = 0; m < moments.size(); ++m) {
    for (std::size_t k = 0; k < 3 * moments[m].directions.size(); ++k)
      weights(m, std::size_t{3} * moments[m].first_point + k) = moments[m].directions[k / 3][k % 3];
  }
  Dense matrix = weights * derivatives_at(from, to.element().family, b, points);
  constexpr double rounding = 1e-10;
  for (double& entry : matrix.entries) {
    if (std::abs(entry - std::round(entry)) < rounding) entry = std::round(entry);
  }
  return to_device<double**>(DefaultExec(), "tenon::derivative::reference", matrix.entries,
                             moments.size(), matrix.columns);
}

/// The rows whose dofs one block owns. Each comes from its owner alone.
struct DerivativeRows {
  KernelView<const double, 2> reference;
  /// Empty for a nodal space.
  KernelView<const std::int16_t, 2> from_columns;
  KernelView<const std::int16_t, 2> to_columns;
  KernelView<const int, 2> from_dofs;
  KernelView<const int> owners;
  BlockPlaces places;
  /// At the nodes of a discontinuous space, or else at the centre.
  CellMap map;
  /// The axis of `Frame::orientation` whose sign a curl takes, or -1.
  int signed_axis;
  bool may_repeat;

  KOKKOS_FORCEINLINE_FUNCTION bool owns(Index row) const {
    return owners(row) >= places.first && owners(row) < places.end;
  }

  /// Calls `use(column, value)` once for each column.
  template <class Use>
  KOKKOS_INLINE_FUNCTION void for_each(Index row, const Use& use) const {
    const int cell = (owners(row) - places.first) / places.nodes_per_element;
    const int own = (owners(row) - places.first) % places.nodes_per_element;
    const Frame frame = map(cell, to_columns.empty() ? own : 0);
    const double scale = (signed_axis >= 0 && frame.orientation()[signed_axis] < 0 ? -1 : 1) /
                         (to_columns.empty() ? frame.ratio() : 1);
    const int i = to_columns.empty() ? own : column_of(to_columns(cell, own));
    const auto entry = [&](int j) {
      const int code = from_columns.empty() ? j + 1 : from_columns(cell, j);
      return sign_of(code) * reference(i, column_of(code));
    };
    for (int j = 0; j < from_dofs.extent(1); ++j) {
      double sum = may_repeat ? 0 : entry(j);
      for (int k = 0; may_repeat && k < from_dofs.extent(1); ++k) {
        if (from_dofs(cell, k) != from_dofs(cell, j)) continue;
        if (k < j) break;
        sum += entry(k);
      }
      if (sum != 0) use(from_dofs(cell, j), scale * sum);
    }
  }
};

void count_entries(const DerivativeRows& rows, const KernelView<int>& lengths) {
  launch_for(
      "tenon::derivative::count", range(DefaultExec(), rows.owners.size()),
      KOKKOS_LAMBDA(Index row) {
        if (rows.owns(row)) rows.for_each(row, [&](int, double) { ++lengths(row); });
      });
}

void write_entries(const DerivativeRows& rows, const KernelView<const std::int64_t>& row_map,
                   const KernelView<int>& columns, const KernelView<double>& values) {
  launch_for(
      "tenon::derivative::write", range(DefaultExec(), rows.owners.size()),
      KOKKOS_LAMBDA(Index row) {
        if (!rows.owns(row)) return;
        Index end = row_map(row);
        rows.for_each(row, [&](int column, double value) {
          Index k = end++;
          for (; k > row_map(row) && columns(k - 1) > column; --k) {
            columns(k) = columns(k - 1);
            values(k) = values(k - 1);
          }
          columns(k) = column;
          values(k) = value;
        });
      });
}

Matrix derivative_matrix(const Space& from, const Space& to, int signed_axis) {
  const ProfilingRegion region("tenon::discrete_derivative");
  const DefaultExec exec;
  const auto columns_of = [](const Space& space, std::size_t b) {
    return space.element().is_nodal() ? Array<std::int16_t**>() : space.vector_blocks()[b].columns;
  };
  std::vector<std::pair<Array<double**>, BasisByPoint>> tables;
  std::vector<DerivativeRows> blocks;
  const auto length_array = zeros<int*>(exec, "tenon::derivative::lengths", to.num_dofs() + 1);
  for (std::size_t b = 0; b < to.cells().size(); ++b) {
    const CellBlock& cells = to.cells()[b];
    const int order = to.element().is_nodal() ? to.element().order : 0;
    tables.emplace_back(reference_matrix(from, to, b),
                        tabulate_geometry(cells, lattice_positions(cells.type, order)));
    blocks.push_back({tables[b].first, columns_of(from, b), columns_of(to, b),
                      from.numbering().nodes[b], to.numbering().owners, to.numbering().places[b],
                      CellMap(to.mesh().coordinates(), cells, tables[b].second), signed_axis,
                      from.restriction().repeats_nodes()});
    count_entries(blocks[b], length_array);
  }
  const auto row_array =
      allocate<std::int64_t*>(exec, "tenon::derivative::row_map", length_array.size());
  const KernelView lengths = length_array;
  const KernelView row_map = row_array;
  const Index nnz = lay_out(
      "tenon::derivative::row_map", exec, lengths.size(),
      KOKKOS_LAMBDA(Index row) { return lengths(row); },
      KOKKOS_LAMBDA(Index row, Index before, Index) { row_map(row) = before; });
  const auto columns = allocate<int*>(exec, "tenon::derivative::columns", nnz);
  const auto values = allocate<double*>(exec, "tenon::derivative::values", nnz);
  for (const DerivativeRows& rows : blocks) write_entries(rows, row_map, columns, values);
  fence(exec, "tenon::discrete_derivative");
  return {"tenon::derivative", to.num_dofs(), from.num_dofs(), nnz, values, row_array, columns};
}

void require_pair(const char* caller, const Space& from, const Space& to, Family first,
                  Family second) {
  constexpr std::array names{"Lagrange", "discontinuous", "Nédélec", "Raviart-Thomas"};
  if (!share_mesh(from, to) || from.mesh().seams().size() != to.mesh().seams().size())
    fail(caller, ": the spaces are on different meshes");
  const int order = from.element().order - (second == Family::discontinuous ? 1 : 0);
  if (from.element().family == first && to.element().family == second &&
      to.element().order == order && from.element().components.count == 1 &&
      to.element().components.count == 1) {
    return;
  }
  fail(caller, ": it goes from a ", names.at(static_cast<int>(first)), " space of order ",
       from.element().order, " to a ", names.at(static_cast<int>(second)), " space of order ",
       order, ", both without components");
}

}  // namespace
}  // namespace detail

Matrix discrete_gradient(const Space& from, const Space& to) {
  detail::require_pair("discrete_gradient", from, to, Family::lagrange, Family::nedelec);
  return detail::derivative_matrix(from, to, -1);
}

Matrix discrete_curl(const Space& from, const Space& to) {
  const bool is_solid = from.mesh().dim() == 3;
  const bool of_scalar = !is_solid && from.element().is_nodal();
  detail::require_pair("discrete_curl", from, to, of_scalar ? Family::lagrange : Family::nedelec,
                       is_solid || of_scalar ? Family::raviart_thomas : Family::discontinuous);
  return detail::derivative_matrix(from, to, is_solid ? 0 : from.mesh().has_constant_z() ? 2 : -1);
}

Matrix discrete_divergence(const Space& from, const Space& to) {
  detail::require_pair("discrete_divergence", from, to, Family::raviart_thomas,
                       Family::discontinuous);
  return detail::derivative_matrix(from, to, -1);
}

}  // namespace tenon
