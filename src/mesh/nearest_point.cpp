// Finds the point that a probe just outside a mesh is meant for.
//
// A mesh misses the true surface by the rounding of its coordinates, and by the sag of its sides
// where that surface is curved. The sag follows from the angle between neighbouring sides.
#include <charconv>
#include <tenon/element/detail/lattice.hpp>
#include <tenon/mesh/detail/blocks.hpp>
#include <tenon/mesh/detail/locate.hpp>
#include <tenon/mesh/detail/part.hpp>

namespace tenon::detail {
namespace {

/// A facet of the boundary, or a cell of a line or a surface.
struct OuterSide {
  const CellBlock* block;
  /// The file's. The sides that refining has cut from one share it.
  std::int64_t number;
  /// From the probe to each node.
  std::vector<Vec3> nodes;
  double size = 0;
  /// From the probe to its nearest node.
  double reach = HUGE_VAL;

  /// A line's direction or a face's normal, at its centre. Either sign may come.
  Vec3 direction() const {
    const Vec3 own = frame_at(*block, nodes.data(), centre_of(block->type)).orientation();
    return own / norm(own);
  }

  /// From the probe to its nearest point, by Gauss-Newton steps that stay within it.
  Vec3 gap() const {
    constexpr int steps = 12;
    if (block->type == CellType::point) return nodes.front();
    Position point = centre_of(block->type);
    for (int step = 0; step < steps; ++step) {
      const Frame frame = frame_at(*block, nodes.data(), point);
      Vec3 gradient[3];
      frame.invert(gradient);
      for (int a = 0; a < frame.dim; ++a)
        point[a] = std::clamp(point[a] - dot(gradient[a], frame.position), 0.0, 1.0);
      const double beyond = std::max(reach_of(block->type, point), 1.0);
      for (double& coordinate : point) coordinate /= beyond;
    }
    return frame_at(*block, nodes.data(), point).position;
  }
};

/// From 0 to π/2.
double angle_between(const OuterSide& one, const OuterSide& other) {
  const Vec3 a = one.direction();
  const Vec3 b = other.direction();
  return std::atan2(norm(cross(a, b)), std::abs(dot(a, b)));
}

std::vector<OuterSide> sides_of(const std::vector<CellBlock>& blocks,
                                const std::vector<double>& coordinates, const Vec3& x) {
  std::vector<OuterSide> sides;
  for (const CellBlock& block : blocks) {
    const std::vector<int> nodes = to_host(DefaultExec(), block.nodes);
    auto node = nodes.begin();
    for (const std::int64_t number : to_host(DefaultExec(), block.numbers)) {
      OuterSide& side = sides.emplace_back(OuterSide{&block, number, {}});
      for (int n = 0; n < block.width(); ++n, ++node) {
        const double* const at = &coordinates[Index{3} * *node];
        side.nodes.push_back(Vec3{{at[0], at[1], at[2]}} - x);
        side.size = std::max(side.size, norm(side.nodes.back() - side.nodes.front()));
        side.reach = std::min(side.reach, norm(side.nodes.back()));
      }
    }
  }
  return sides;
}

/// How far a file may have rounded a coordinate: to a float, or to the 5 to 7 digits that it shows.
/// One with fewer digits was meant as it stands.
double rounding_of(double coordinate, double radius) {
  constexpr double in_a_float = 6.5e-8;
  // So small a part of the point's distance from the origin is what r cos(π/2) leaves of a 0.
  if (std::abs(coordinate) < 1e-6 * radius) return 2 * std::abs(coordinate);
  std::array<char, 32> text{};
  const char* const end = std::to_chars(text.begin(), text.end(), std::abs(coordinate),
                                        std::chars_format::scientific, 11)
                              .ptr;
  const std::string_view whole(text.data(), end);
  const auto digits = static_cast<int>(whole.find_last_not_of("0.", whole.find('e') - 1));
  return std::abs(coordinate) * std::max(in_a_float, digits >= 5 ? 5 * std::pow(10.0, -digits) : 0);
}

/// How far the true surface may lie from the `nearest` of the sides.
double error_at(const OuterSide& nearest, const std::vector<OuterSide>& sides, const Vec3& x) {
  // Sides that meet at more than this, in radians, make a corner. An octagon's meet at 0.79.
  constexpr double sharp = 0.9;
  constexpr double parallel = 1e-5;
  double rounding = 0;
  for (const Vec3& node : nearest.nodes) {
    Vec3 own = x + node;
    for (double& coordinate : own.entries) coordinate = rounding_of(coordinate, norm(x + node));
    rounding = std::max(rounding, norm(own));
  }
  if (nearest.block->type == CellType::point) return rounding;
  // Refining leaves the shape as it was, so what counts is the side of the file.
  Vec3 low = nearest.nodes.front();
  Vec3 high = low;
  for (const OuterSide& side : sides) {
    if (side.number != nearest.number ||
        !(angle_between(nearest, side) < (side.block->order == 1 ? parallel : sharp)))
      continue;
    for (const Vec3& node : side.nodes) {
      for (int k = 0; k < 3; ++k) {
        low[k] = std::min(low[k], node[k]);
        high[k] = std::max(high[k], node[k]);
      }
    }
  }
  const double size = norm(high - low);
  double turn = 0;
  // Straight sides stand for a curve only if they turn twice. One kink is a corner.
  const OuterSide* turned = nullptr;
  bool is_curve = nearest.block->order > 1;
  for (const OuterSide& side : sides) {
    const double angle = side.reach <= 2 * size ? angle_between(nearest, side) : 0;
    if (angle < sharp && side.reach <= size) turn = std::max(turn, angle);
    if (!(angle > parallel && angle < 1.2 * sharp)) continue;
    is_curve = is_curve || (turned != nullptr && angle_between(*turned, side) > parallel);
    turned = &side;
  }
  if (!is_curve) turn = 0;
  // A chord of a circle sags by size × turn / 8, and a parabola by far less. These allow twice
  // that.
  const double sag = size * turn * (nearest.block->order == 1 ? 0.25 : turn / 32);
  return std::min(rounding, size / 100) + sag;
}

struct Candidate {
  double distance = HUGE_VAL;
  Vec3 gap;
  bool is_within_error = false;
};

Candidate nearest_on(const std::vector<CellBlock>& blocks, const std::vector<double>& coordinates,
                     const Vec3& x) {
  const std::vector<OuterSide> sides = sides_of(blocks, coordinates, x);
  double nearest_node = HUGE_VAL;
  for (const OuterSide& side : sides) nearest_node = std::min(nearest_node, side.reach);
  Candidate best;
  const OuterSide* nearest = nullptr;
  for (const OuterSide& side : sides) {
    if (side.reach > nearest_node + 2 * side.size) continue;
    const Vec3 gap = side.gap();
    if (!(norm(gap) < best.distance)) continue;
    best = {norm(gap), gap};
    nearest = &side;
  }
  best.is_within_error = nearest != nullptr && best.distance <= error_at(*nearest, sides, x);
  return best;
}

}  // namespace

std::optional<Vec3> point_within_error(const Mesh& mesh, const Vec3& x) {
  const std::vector<double> coordinates = to_host(DefaultExec(), mesh.coordinates());
  std::vector own{nearest_on(boundary_facets(mesh.with_seams({}, {})), coordinates, x)};
  if (mesh.dim() < 3) own.push_back(nearest_on(mesh.cells(), coordinates, x));
  std::optional<Vec3> found;
  double distance = HUGE_VAL;
  for (const Candidate& candidate : mesh.ranks().gather(own)) {
    if (!candidate.is_within_error || candidate.distance >= distance) continue;
    found = x + candidate.gap;
    distance = candidate.distance;
  }
  return found;
}

}  // namespace tenon::detail
