// Samples each cell's Jacobian to find flat and inverted cells, and words the error for each fault.
#include <tenon/check/error.hpp>
#include <tenon/element/detail/quadrature.hpp>
#include <tenon/mesh/detail/blocks.hpp>
#include <tenon/mesh/detail/cell_faults.hpp>
#include <tenon/mesh/detail/cell_map.hpp>
#include <tenon/parallel/detail/ranges.hpp>

namespace tenon::detail {
namespace {

/// The centre, then the points of a rule for one order above the geometry's. A corner is not among
/// them: a distorted cell may be negative there, and still integrate correctly.
std::vector<Position> sample_points(const CellBlock& block) {
  auto points = make_quadrature(block.type, 0).points;
  if (is_affine(block)) return points;
  for (const Position& point : make_quadrature(block.type, 2 * block.order + 2).points)
    points.push_back(point);
  return points;
}

void check_block(const Coordinates& coordinates, const Coordinates& before, const CellBlock& block,
                 const CellReporter& faults) {
  constexpr double turn_tolerance = 1e-6;
  constexpr double flatness_tolerance = 1e-14;
  const DefaultExec exec;
  const auto basis = tabulate_geometry(block, sample_points(block));
  const CellMap map(coordinates, block, basis);
  const CellMap earlier(before, block, basis);
  const bool has_moved = before.data() != coordinates.data();
  launch_for(
      "tenon::mesh::check_cells", range(exec, block.size()), KOKKOS_LAMBDA(Index cell) {
        const Frame centre = map(cell, 0);
        const Vec3 orientation = centre.orientation();
        double size_if_square = 1;
        for (int a = 0; a < centre.dim; ++a) size_if_square *= norm(centre.tangent[a]);
        if (!(norm(orientation) > flatness_tolerance * size_if_square))
          faults.report(cell, CellFault::flat);
        // A line or a surface may also turn in space, which leaves its orientations at an angle.
        const Vec3 was = has_moved ? earlier(cell, 0).orientation() : orientation;
        if (norm(cross(was, orientation)) < -turn_tolerance * dot(was, orientation))
          faults.report(cell, CellFault::tangled);
        for (int q = 1; q < map.points(); ++q) {
          if (dot(map(cell, q).orientation(), orientation) < 0)
            faults.report(cell, CellFault::tangled);
        }
      });
  fence(exec, "tenon::mesh::check_cells");
}

}  // namespace

void throw_cell_fault(const DefaultExec& exec, const ErrorRecord<>& record, const Mesh& mesh,
                      const std::vector<CellBlock>& blocks) {
  const auto place = record.take(exec);
  if (!place) return;
  const auto fault = static_cast<CellFault>(*place % (1 << CellReporter::fault_bits));
  Index cell = (*place >> CellReporter::fault_bits) % (Index{1} << CellReporter::cell_bits);
  auto block = blocks.begin();
  for (; cell >= block->size(); ++block) cell -= block->size();

  const Index node =
      entry_on_host(exec, block->nodes, cell * static_cast<Index>(block->nodes.extent(1)));
  const std::string which = concatenate(
      mesh.source(), ": element ", entry_on_host(exec, block->numbers, cell), ", the ",
      name(block->type), " with a vertex at ", describe_position(mesh.coordinates(), node), ", ");
  if (fault == CellFault::not_finite)
    throw NotFinite(which + "has an integrand that is NaN or infinite");
  if (fault == CellFault::overlapping) {
    fail(which,
         "overlaps a neighbour: both lie on the same side of the facet that they share, so one of "
         "them is inverted; check the positions of its nodes");
  }
  if (fault == CellFault::no_component) {
    fail(which,
         "has a load along z, or along y on a line, for which the space has no component; make "
         "that part 0, or give the space more components");
  }
  if (fault == CellFault::not_linear) {
    fail(which,
         "has an integrand that is not linear in its Test or its Trial; each term must have each "
         "of them as a factor, once, and a nonlinear residual takes an Unknown<V>");
  }
  fail(which,
       fault == CellFault::flat ? "is flat or tangled: its Jacobian is 0 at its centre"
                                : "is tangled: its Jacobian changes sign",
       "; check the order and the positions of its nodes");
}

void check_cells(const Mesh& mesh) { check_cells(mesh, mesh.coordinates()); }

void check_cells(const Mesh& mesh, const Coordinates& before) {
  const DefaultExec exec;
  const ErrorRecord record(exec);
  for (std::size_t b = 0; b < mesh.cells().size(); ++b) {
    check_block(mesh.coordinates(), before, mesh.cells()[b], CellReporter(record, mesh.cells(), b));
  }
  throw_cell_fault(exec, record, mesh, mesh.cells());
}

}  // namespace tenon::detail
