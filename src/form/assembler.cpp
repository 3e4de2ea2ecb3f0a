#include <tenon/element/detail/quadrature.hpp>
#include <tenon/form/assembler.hpp>
#include <tenon/form/detail/point_kernels.hpp>
#include <tenon/mesh/detail/blocks.hpp>
#include <tenon/restriction/vectors.hpp>

namespace tenon {
namespace detail {
namespace {

std::vector<BlockTables> tabulate(const DefaultExec& exec, const Space& space, int degree) {
  std::vector<BlockTables> all;
  for (const CellBlock& cells : space.cells()) {
    const auto rule = make_quadrature(cells.type, degree);
    const std::size_t points = rule.points.size();
    const auto basis =
        tabulate_lagrange(cells.type, space.element().order, rule.points, tile_width);
    all.push_back({cells, space.restriction().data().local_dofs(static_cast<int>(all.size())),
                   to_device<double*>(exec, "tenon::form::weights", rule.weights, points),
                   tabulate_geometry(cells, rule.points),
                   to_device<double***>(exec, "tenon::form::basis", basis, points, basis_terms,
                                        basis.size() / points / basis_terms)});
  }
  return all;
}

/// The doubles that a source keeps at a point: the weight, then the position.
constexpr int source_point_size = 4;

/// Enough for every form on all cells at once, up to 64 MiB, and always enough for one cell.
Index workspace_size(const std::vector<BlockTables>& all) {
  constexpr Index most = Index{8} << 20;
  Index size = 0;
  for (const BlockTables& tables : all) {
    const Index dim = dimension(tables.cells.type);
    const Index side = tables.dofs.components.count == dim ? dim * dim : dim;
    const Index per_cell =
        static_cast<Index>(tables.weights.size()) * max(side * side, Index{source_point_size});
    size = std::max({size, per_cell, min(most, per_cell * tables.cells.size())});
  }
  return size;
}

/// Calls `body(first_cell, count)` for batches of cells whose point data fits the workspace.
template <class Body>
void for_each_batch(const BlockTables& tables, const Array<double*>& workspace, Index point_size,
                    const Body& body) {
  const Index most = static_cast<Index>(workspace.size() / tables.weights.size()) / point_size;
  for (Index first = 0; first < tables.cells.size(); first += most) {
    body(first, min(most, tables.cells.size() - first));
  }
}

/// The start of the workspace, as (cell, point, extents...).
template <class... Extents>
auto point_data(const KernelView<double>& workspace, const BlockTables& tables, Index cells,
                Extents... extents) {
  const auto points = static_cast<Index>(tables.weights.size());
  return workspace.part(0, ((cells * points) * ... * extents)).reshape(cells, points, extents...);
}

void require_finite(const char* name, double value) {
  if (!std::isfinite(value)) fail("Assembler: the ", name, " is ", value, "; it must be finite");
}

/// Throws unless displacements along the first `dim` axes stay in the mesh's line or plane.
void require_aligned(const Mesh& mesh) {
  constexpr double tolerance = 1e-10;
  for (std::size_t b = 0; b < mesh.cells().size() && mesh.dim() < 3; ++b) {
    const auto [low, high] = bounding_box(mesh.coordinates(), mesh.cells()[b]);
    const double size = std::max(high[0] - low[0], high[1] - low[1]);
    for (int k = mesh.dim(); k < 3; ++k) {
      if (high[k] - low[k] <= tolerance * size) continue;
      fail(mesh.source(), ": elasticity in ", mesh.dim(), "D needs a constant ", "xyz"[k],
           ", but it runs from ", low[k], " to ", high[k]);
    }
  }
}

/// `points` is (cell, point, source_point_size).
void place_points(const DefaultExec& exec, const Coordinates& coordinates,
                  const BlockTables& tables, Index first_cell, const KernelView<double, 3>& points,
                  const CellReporter& faults) {
  for_each_point(
      "tenon::form::place_points", exec, coordinates, tables, first_cell, points.extent(0), faults,
      KOKKOS_LAMBDA(Index cell, int q, const Frame& frame, double weight) {
        points(cell, q, 0) = weight;
        for (int k = 0; k < 3; ++k) points(cell, q, 1 + k) = frame.position[k];
      });
}

/// Multiplies each point's weight by the function's value there.
void apply_on_host(const DefaultExec& exec, const std::function<double(const Position&)>& function,
                   const Array<double*>& points) {
  auto data = to_host(exec, points);
  for (std::size_t i = 0; i < data.size(); i += source_point_size) {
    const Position x{data[i + 1], data[i + 2], data[i + 3]};
    const double value = function(x);
    if (!std::isfinite(value)) {
      fail("Assembler: the source is ", value, " at (", x[0], ", ", x[1], ", ", x[2],
           "); it must be finite");
    }
    data[i] *= value;
  }
  copy_entries<DefaultMemory, Kokkos::HostSpace>(exec, points.data(), data.data(), data.size());
}

void integrate_source(const DefaultExec& exec, const BlockTables& tables, Index first_cell,
                      const KernelView<double, 3>& points, double factor,
                      const KernelView<double, 2>& vectors) {
  const KernelView basis = tables.basis;
  const int nodes = tables.dofs.nodes;
  launch_for(
      "tenon::form::integrate_source", range(exec, points.extent(0) * nodes),
      KOKKOS_LAMBDA(Index i) {
        double sum = 0;
        for (int q = 0; q < points.extent(1); ++q)
          sum += points(i / nodes, q, 0) * basis(q, 0, i % nodes);
        vectors(first_cell + i / nodes, i % nodes) = factor * sum;
      });
}

}  // namespace
}  // namespace detail

Assembler::Assembler(const DefaultExec& exec, const Space& space,
                     std::optional<int> quadrature_degree)
    : exec_(exec),
      space_(space),
      tables_(detail::tabulate(exec, space, quadrature_degree.value_or(2 * space.element().order))),
      plan_(exec, space.restriction()),
      workspace_(detail::allocate<double*>(exec, "tenon::form::workspace",
                                           detail::workspace_size(tables_))),
      errors_(exec) {
  for (const auto& tables : tables_) {
    element_matrices_.push_back(detail::allocate<double***>(exec, "tenon::form::element_matrices",
                                                            tables.cells.size(), tables.dofs.size(),
                                                            tables.dofs.size()));
  }
}

Matrix Assembler::make_matrix() const { return plan_.make_matrix(exec_); }

Vector Assembler::make_vector() const {
  return detail::zeros<double*>(exec_, "tenon::vector", space_.num_dofs());
}

template <class Integrand>
void Assembler::assemble_matrix(const Matrix& matrix, const Integrand& integrand, Update update) {
  const detail::ProfilingRegion region("tenon::Assembler::assemble");
  const int terms = Integrand::uses_gradients ? space_.mesh().dim() : 1;
  const Index side =
      Index{terms} * (Integrand::couples_components ? space_.element().components.count : 1);
  for (std::size_t b = 0; b < tables_.size(); ++b) {
    const detail::BlockTables& tables = tables_[b];
    detail::for_each_batch(tables, workspace_, side * side, [&](Index first, Index count) {
      const detail::PointTensors tensors{detail::point_data(workspace_, tables, count, side, side),
                                         first, Integrand::uses_gradients ? 1 : 0, terms,
                                         Integrand::couples_components};
      detail::evaluate_tensors(exec_, space_.mesh().coordinates(), tables, integrand, tensors,
                               {errors_, space_.cells(), b});
      detail::contract(exec_, tables, tensors, element_matrices_[b]);
    });
  }
  detail::throw_cell_fault(exec_, errors_, space_.mesh(), space_.cells());
  plan_.fill(exec_, element_matrices_, matrix, update);
  detail::fence(exec_, "tenon::Assembler::assemble");
}

void Assembler::assemble(const Matrix& matrix, const Mass& form, Update update) {
  detail::require_finite("density", form.density);
  assemble_matrix(matrix, detail::MassIntegrand{form.density}, update);
}

void Assembler::assemble(const Matrix& matrix, const Diffusion& form, Update update) {
  detail::require_finite("conductivity", form.conductivity);
  assemble_matrix(matrix, detail::DiffusionIntegrand{form.conductivity}, update);
}

void Assembler::assemble(const Matrix& matrix, const Elasticity& form, Update update) {
  const double nu = form.poisson_ratio;
  detail::require_finite("Young's modulus", form.young);
  if (!(nu > -1 && nu < 0.5)) {
    detail::fail("Assembler: Poisson's ratio is ", nu, "; it must lie between -1 and 0.5");
  }
  if (space_.element().components.count != space_.mesh().dim()) {
    detail::fail("Assembler: elasticity in ", space_.mesh().dim(),
                 "D needs as many components, but the space has ",
                 space_.element().components.count);
  }
  detail::require_aligned(space_.mesh());
  const double mu = form.young / (2 * (1 + nu));
  assemble_matrix(matrix, detail::ElasticityIntegrand{2 * mu * nu / (1 - 2 * nu), mu}, update);
}

void Assembler::assemble(const Vector& vector, const Source& form, Update update) {
  const detail::ProfilingRegion region("tenon::Assembler::assemble");
  if (space_.element().components.count != 1) {
    detail::fail("Assembler: a source needs a scalar space, but this one has ",
                 space_.element().components.count, " components");
  }
  const double* const constant = std::get_if<double>(&form.value);
  if (constant != nullptr) detail::require_finite("source", *constant);
  std::vector<detail::Array<double**>> vectors;
  for (std::size_t b = 0; b < tables_.size(); ++b) {
    const detail::BlockTables& tables = tables_[b];
    // The element matrices are free between calls, and larger than the vectors.
    vectors.emplace_back(element_matrices_[b].data(), tables.cells.size(), tables.dofs.size());
    detail::for_each_batch(
        tables, workspace_, detail::source_point_size, [&](Index first, Index count) {
          const auto points =
              detail::point_data(workspace_, tables, count, detail::source_point_size);
          detail::place_points(exec_, space_.mesh().coordinates(), tables, first, points,
                               {errors_, space_.cells(), b});
          if (constant == nullptr) {
            detail::apply_on_host(exec_, std::get<1>(form.value),
                                  detail::Array<double*>(workspace_.data(), points.size()));
          }
          detail::integrate_source(exec_, tables, first, points,
                                   constant != nullptr ? *constant : 1, vectors.back());
        });
  }
  detail::throw_cell_fault(exec_, errors_, space_.mesh(), space_.cells());
  assemble_vector(exec_, space_.restriction(), vectors, vector, update);
  detail::fence(exec_, "tenon::Assembler::assemble");
}

}  // namespace tenon
