// The sizes of cells, and whether they are valid.
#include <tenon/check/detail/error_record.hpp>
#include <tenon/check/error.hpp>
#include <tenon/element/detail/lattice.hpp>
#include <tenon/element/detail/quadrature.hpp>
#include <tenon/mesh/detail/blocks.hpp>
#include <tenon/mesh/detail/cell_map.hpp>
#include <tenon/parallel/detail/ranges.hpp>

namespace tenon {
namespace detail {

namespace {

bool is_affine(const CellBlock& block) { return block.order == 1 && is_simplex(block.type); }

/// The centre, then a lattice twice as fine as the geometry's.
std::vector<Position> sample_points(const CellBlock& block) {
  auto points = make_quadrature(block.type, 0).points;
  if (is_affine(block)) return points;
  for (const Position& point : lattice_positions(block.type, 2 * block.order))
    points.push_back(point);
  return points;
}

double total_measure(const Coordinates& coordinates, const std::vector<CellBlock>& blocks) {
  // The Jacobian of a flat or solid cell is a polynomial of degree below dim × order. That of a
  // curved line or surface is a square root, for which this margin leaves errors near 1e-10.
  constexpr int margin = 8;
  const DefaultExec exec;
  double sum = 0;
  for (const CellBlock& block : blocks) {
    const int dim = dimension(block.type);
    const auto rule = make_quadrature(
        block.type, is_affine(block) ? 0 : dim * block.order + (dim < 3 ? margin : -1));
    const auto basis = tabulate_geometry(block, rule.points);
    const auto weight_array =
        to_device<double*>(exec, "tenon::mesh::weights", rule.weights, rule.weights.size());
    const KernelView weights = weight_array;
    const CellMap map(coordinates, block, basis);
    double part = 0;
    Kokkos::parallel_reduce(
        "tenon::mesh::measure", range(exec, block.size()),
        KOKKOS_LAMBDA(Index cell, double& partial) {
          double own = 0;
          for (int q = 0; q < map.points(); ++q)
            own += weights(q) * norm(map(cell, q).orientation());
          partial += own;
        },
        part);
    sum += part;
  }
  return sum;
}

}  // namespace

void fail_tangled(const std::string& source, const Coordinates& coordinates, const CellBlock& block,
                  std::int64_t cell, bool flat) {
  const DefaultExec exec;
  const Index node =
      entry_on_host(exec, block.nodes, cell * static_cast<Index>(block.nodes.extent(1)));
  const auto at = [&](int k) { return entry_on_host(exec, coordinates, 3 * node + k); };
  fail(source, ": element ", entry_on_host(exec, block.numbers, cell), ", the ", name(block.type),
       " with a vertex at (", at(0), ", ", at(1), ", ", at(2), "), is ",
       flat ? "flat or tangled: its Jacobian is 0 at its centre"
            : "tangled: its Jacobian changes sign",
       "; check the order and the positions of its nodes");
}

void check_cells(const std::string& source, const Coordinates& coordinates,
                 const CellBlock& block) {
  // A Jacobian of 0 on the boundary is legal, as at a straight corner or a crack tip, and rounding
  // in the file may push it just below.
  constexpr double corner_tolerance = 1e-6;
  constexpr double flatness_tolerance = 1e-14;
  const DefaultExec exec;
  const auto basis = tabulate_geometry(block, sample_points(block));
  const CellMap map(coordinates, block, basis);
  const ErrorRecord<DefaultMemory> record(exec);
  const ErrorReporter errors = record.reporter();
  Kokkos::parallel_for(
      "tenon::mesh::check_cells", range(exec, block.size()), KOKKOS_LAMBDA(Index cell) {
        const Frame centre = map(cell, 0);
        const Vector3 orientation = centre.orientation();
        double size_if_square = 1;
        for (int a = 0; a < centre.dim; ++a) size_if_square *= norm(centre.tangent[a]);
        if (!(norm(orientation) > flatness_tolerance * size_if_square)) errors.report(2 * cell);
        for (int q = 1; q < map.points(); ++q) {
          if (dot(map(cell, q).orientation(), orientation) <
              -corner_tolerance * dot(orientation, orientation)) {
            errors.report(2 * cell + 1);
          }
        }
      });
  if (const auto place = record.take(exec)) {
    fail_tangled(source, coordinates, block, *place / 2, *place % 2 == 0);
  }
}

std::array<Position, 2> bounding_box(const Coordinates& coordinates, const CellBlock& block) {
  const KernelView points = coordinates;
  const KernelView<const int> nodes("tenon::mesh::nodes", block.nodes.data(), block.nodes.size());
  std::array<Position, 2> box{};
  for (int k = 0; k < 3; ++k) {
    using Extremes = Kokkos::MinMax<double>::value_type;
    Extremes extremes;
    Kokkos::parallel_reduce(
        "tenon::mesh::bounding_box", range(DefaultExec(), nodes.extent(0)),
        KOKKOS_LAMBDA(Index i, Extremes & partial) {
          partial.min_val = min(partial.min_val, points(nodes(i), k));
          partial.max_val = max(partial.max_val, points(nodes(i), k));
        },
        Kokkos::MinMax<double>(extremes));
    box[0][k] = extremes.min_val;
    box[1][k] = extremes.max_val;
  }
  return box;
}

}  // namespace detail

double measure(const Mesh& mesh) { return detail::total_measure(mesh.coordinates(), mesh.cells()); }

double measure(const Mesh& mesh, const Group& group) {
  return detail::total_measure(mesh.coordinates(), detail::elements_of(mesh, group));
}

}  // namespace tenon
