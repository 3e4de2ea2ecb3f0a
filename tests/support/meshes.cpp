// Builds skewed, curved, shuffled and mixed meshes, and measures a Poisson solve's error on them.
#include "meshes.hpp"

#include <tenon/element/detail/lattice.hpp>

namespace tenon::test {

struct SmoothSolution {
  int dim;

  KOKKOS_FUNCTION double operator()(Vec3 x) const {
    return sin(0.3 + x[0] + 0.7 * x[1] + 0.5 * x[2]);
  }
  KOKKOS_FUNCTION double operator()(Test<Scalar> v, Point p) const {
    return (1 + (dim > 1 ? 0.49 : 0) + (dim > 2 ? 0.25 : 0)) * (*this)(p.x()) * v.value();
  }
};

namespace {

detail::MeshData pyramid_box(int n) {
  detail::MeshData data = detail::box_data(CellType::hexahedron, n);
  const std::vector<int> cubes = data.cells[0].nodes;
  data.groups.clear();
  data.cells[0] = {CellType::pyramid, 1, {}, {}};
  detail::ElementList& cells = data.cells[0];
  for (std::size_t first = 0; first < cubes.size(); first += 8) {
    const int centre = static_cast<int>(data.coordinates.size() / 3);
    for (int k = 0; k < 3; ++k)
      data.coordinates.push_back(data.coordinates[3 * cubes[first] + k] + 0.5 / n);
    for (int side = 0; side < 6; ++side) {
      for (int v = 0; v < 8; ++v) {
        if ((v >> side / 2 & 1) == side % 2) cells.nodes.push_back(cubes[first + v]);
      }
      cells.nodes.push_back(centre);
      cells.numbers.push_back(std::ssize(cells.numbers) + 1);
    }
  }
  return data;
}

}  // namespace

Mesh skewed_box(CellType type, int n) {
  detail::MeshData data = type == CellType::pyramid ? pyramid_box(n) : detail::box_data(type, n);
  std::mt19937 random(1);
  std::uniform_real_distribution<double> shift(-0.15 / n, 0.15 / n);
  for (double& x : data.coordinates) x += x > 0 && x < 1 ? shift(random) : 0;
  return Mesh(data);
}

Mesh curved(const Mesh& straight) {
  const Space space(straight, {2});
  detail::MeshData data{"curved", host_vector(space.node_coordinates()), {}, {}};
  for (const CellBlock& block : space.cells()) {
    data.cells.push_back({block.type, 2, host_vector(space.numbering().nodes[data.cells.size()]),
                          host_vector(block.numbers)});
  }
  for (std::size_t i = 0; i < data.coordinates.size(); i += 3) {
    double* const x = &data.coordinates[i];
    x[0] += 0.15 * std::sin(2 * x[1] + x[2]);
    x[1] += 0.2 * x[0] * x[0];
    x[2] *= 1 + 0.2 * x[0] * x[1];
  }
  return Mesh(data);
}

std::vector<std::vector<int>> symmetries(CellType type) {
  const int dim = dimension(type);
  std::vector<std::vector<int>> all;
  // A simplex's vertices, or a cube's axes.
  std::vector<int> order(is_simplex(type) ? dim + 1 : dim);
  std::iota(order.begin(), order.end(), 0);
  do {
    if (is_simplex(type)) all.push_back(order);
    for (int flips = 0; flips < 1 << dim && is_cube(type); ++flips) {
      all.emplace_back(1 << dim, flips);
      for (int k = 0; k < dim << dim; ++k)
        all.back()[k / dim] ^= (k / dim >> k % dim & 1) << order[k % dim];
    }
  } while (std::next_permutation(order.begin(), order.end()));
  return all;
}

Mesh shuffled(const Mesh& mesh, unsigned seed) {
  std::mt19937 random(seed);
  const auto points = positions(mesh.coordinates());
  std::vector<int> numbers(points.size());
  std::iota(numbers.begin(), numbers.end(), 0);
  std::shuffle(numbers.begin(), numbers.end(), random);
  detail::MeshData data{"shuffled", std::vector<double>(3 * points.size()), {}, {}};
  for (std::size_t k = 0; k < data.coordinates.size(); ++k)
    data.coordinates[std::size_t{3} * numbers[k / 3] + k % 3] = points[k / 3][k % 3];
  for (const CellBlock& block : mesh.cells()) {
    const auto all = symmetries(block.type);
    const auto nodes = host_vector(block.nodes);
    data.cells.push_back({block.type, 1, {}, host_vector(block.numbers)});
    for (std::size_t first = 0; first < nodes.size(); first += block.width()) {
      for (int v = 0, k = static_cast<int>(random() % std::max<std::size_t>(all.size(), 1));
           v < block.width(); ++v)
        data.cells.back().nodes.push_back(numbers[nodes[first + (all.empty() ? v : all[k][v])]]);
    }
  }
  return Mesh(data);
}

Mesh mapped_box(CellType type, int n, const std::function<Position(Position)>& map) {
  detail::MeshData data = detail::box_data(type, n);
  for (auto x = data.coordinates.begin(); x != data.coordinates.end(); x += 3) {
    const Position moved = map({x[0], x[1], x[2]});
    std::copy(moved.begin(), moved.end(), x);
  }
  return Mesh(data);
}

Mesh mixed_square(int n) {
  detail::MeshData data = detail::box_data(CellType::quadrilateral, n);
  const std::vector<int> squares = data.cells[0].nodes;
  data.cells = {{CellType::triangle, 1, {}, {}}, {CellType::quadrilateral, 1, {}, {}}};
  for (std::size_t square = 0; square < squares.size() / 4; ++square) {
    const bool is_cut = square % 3 == 0;
    detail::ElementList& list = data.cells[is_cut ? 0 : 1];
    for (const int v : is_cut ? std::vector{0, 1, 3, 0, 2, 3} : std::vector{0, 1, 2, 3})
      list.nodes.push_back(squares[4 * square + v]);
    list.numbers.insert(list.numbers.end(), is_cut ? 2 : 1, static_cast<std::int64_t>(square));
  }
  return Mesh(data);
}

Position map_straight(CellType type, const std::vector<Position>& points, const int* vertices,
                      const Position& at) {
  const auto weight_of = [&](int v) {
    const auto along = [&](int k, double size) { return (v >> k & 1) == 1 ? at[k] : size - at[k]; };
    if (is_simplex(type)) return v == 0 ? 1 - at[0] - at[1] - at[2] : at[v - 1];
    if (is_cube(type)) return along(0, 1) * along(1, 1) * along(2, 1);
    if (type == CellType::prism)
      return (v % 3 == 0 ? 1 - at[0] - at[1] : at[v % 3 - 1]) * (v < 3 ? 1 - at[2] : at[2]);
    return v == 4       ? at[2]
           : at[2] == 1 ? 0
                        : along(0, 1 - at[2]) * along(1, 1 - at[2]) / (1 - at[2]);
  };
  Position x{};
  for (int v = 0; v < num_vertices(type); ++v) {
    for (int k = 0; k < 3; ++k) x[k] += weight_of(v) * points[vertices[v]][k];
  }
  return x;
}

double poisson_error(const Space& space) {
  const SmoothSolution exact{space.mesh().dim()};
  Assembler assembler(DefaultExec(), space);
  const Matrix A = assembler.make_matrix();
  const Vector b = assembler.make_vector();
  assembler.assemble(A, Diffusion{});
  assembler.assemble(b, exact);
  Dirichlet fixed(DefaultExec(), space);
  fixed.fix("@boundary", exact);
  const Field<Scalar> u(space);
  solve(A, b, u, fixed, {1e-13});
  return l2_error(assembler, u, exact);
}

std::vector<double> times(const Csr& matrix, const std::vector<double>& x) {
  std::vector<double> y(matrix.row_map.size() - 1);
  for (std::size_t row = 0; row < y.size(); ++row) {
    for (auto k = matrix.row_map[row]; k < matrix.row_map[row + 1]; ++k)
      y[row] += matrix.values[k] * x.at(matrix.columns[k]);
  }
  return y;
}

double largest_magnitude(const std::vector<double>& values) {
  double largest = 0;
  for (const double value : values)
    largest = std::isnan(value) || std::abs(value) > largest ? std::abs(value) : largest;
  return largest;
}

std::vector<double> random_values(std::size_t size) {
  std::mt19937 random(3);
  std::uniform_real_distribution<double> value(-1, 1);
  std::vector<double> values(size);
  for (double& own : values) own = value(random);
  return values;
}

}  // namespace tenon::test
