// Assembles elasticity, with a mean pressure in each cell where the material would otherwise lock.
#include "solid.hpp"

#include <map>

namespace tenon::cli {
namespace {

/// Order 2 hardly locks at this ratio, and a solid with it is within 2% of an incompressible one.
constexpr double most_pointwise_ratio = 0.49;

double lambda_of(const Elasticity& material) {
  const double nu = material.poisson_ratio;
  return material.young * nu / ((1 + nu) * (1 - 2 * nu));
}

std::vector<Elasticity> materials_by_cell(const Space& space, const Model& model) {
  const Property young(space.mesh(), model.young);
  const Property ratio(space.mesh(), model.poisson_ratio);
  std::map<std::pair<int, int>, Elasticity> materials;
  std::vector<Elasticity> by_cell;
  for (std::size_t cell = 0; cell < young.choice.size(); ++cell) {
    const auto [material, is_new] = materials.try_emplace({young.choice[cell], ratio.choice[cell]});
    if (is_new) {
      material->second = {young.expressions[young.choice[cell]].number(),
                          ratio.expressions[ratio.choice[cell]].number(),
                          model.kind == Kind::plane_stress};
      material->second.check(space);
    }
    by_cell.push_back(material->second);
  }
  return by_cell;
}

/// K += Bᵀ diag(stiffness) B. Each row of B has the dofs of one cell, so K has those entries.
void add_products(const Matrix& K, const Matrix& transpose,
                  const KernelView<const double>& stiffness, const Matrix& B) {
  Kokkos::parallel_for(
      "tenon::cli::add_cell_stiffness", K.numRows(), KOKKOS_LAMBDA(int dof) {
        const auto row = K.row(dof);
        const auto cells = transpose.rowConst(dof);
        for (int i = 0; i < cells.length; ++i) {
          const auto others = B.rowConst(cells.colidx(i));
          for (int j = 0, k = 0; j < others.length; ++j) {
            while (row.colidx(k) != others.colidx(j)) ++k;
            row.value(k) += stiffness(cells.colidx(i)) * (cells.value(i) * others.value(j));
          }
        }
      });
}

/// y += A x
void add_product(const Matrix& A, const KernelView<const double>& x, const KernelView<double>& y) {
  Kokkos::parallel_for(
      "tenon::cli::add_product", A.numRows(), KOKKOS_LAMBDA(int i) {
        const auto row = A.rowConst(i);
        for (int k = 0; k < row.length; ++k) y(i) += row.value(k) * x(row.colidx(k));
      });
}

/// By cell: the pressure at a displacement.
Vector pressures(const Matrix& B, const KernelView<const double>& stiffness,
                 const KernelView<const double>& heated, const KernelView<const double>& u) {
  Vector result("tenon::cli::pressures", stiffness.size());
  add_product(B, u, result);
  Kokkos::parallel_for(
      "tenon::cli::pressures", result.size(), KOKKOS_LAMBDA(Index cell) {
        result(cell) = stiffness(cell) * (heated(cell) - result(cell));
      });
  return result;
}

/// Adds, to a discontinuous field, the values that a continuous one has in the cells of one
/// material.
void add_cells(const Field<Scalar>& from, const KernelView<const int>& materials, int material,
               const Field<Scalar>& to) {
  const ElementRestriction<>& restriction = to.space().restriction();
  std::vector<Kokkos::View<double**, Kokkos::LayoutRight>> blocks;
  blocks.reserve(restriction.num_blocks());
  for (int b = 0; b < restriction.num_blocks(); ++b)
    blocks.emplace_back("tenon::cli::by_cell", restriction.num_elements(b),
                        restriction.dofs_per_element(b));
  gather(DefaultExec(), from.space().restriction(), from.values(), blocks);
  Index first = 0;
  for (std::size_t b = 0; b < blocks.size(); ++b) {
    const KernelView<double, 2> values = blocks[b];
    const KernelView<const int> order = to.space().cell_order()[b];
    Kokkos::parallel_for(
        "tenon::cli::keep_material", order.size(), KOKKOS_LAMBDA(Index cell) {
          if (materials(first + order(cell)) == material) return;
          for (int n = 0; n < values.extent(1); ++n) values(cell, n) = 0;
        });
    first += order.size();
  }
  assemble_vector(DefaultExec(), restriction, blocks, to.values(), Update::add);
}

}  // namespace

Kokkos::View<const double*> numbers_by_cell(const Mesh& mesh, const Assignments& assignments,
                                            double least) {
  const Property property(mesh, assignments);
  std::vector<double> values;
  for (const Expression& expression : property.expressions) {
    expression.number();
    values.push_back(Coefficient(expression, least).constant);
  }
  std::vector<double> by_cell;
  by_cell.reserve(property.choice.size());
  for (const int k : property.choice) by_cell.push_back(values[k]);
  return upload(by_cell);
}

SolidBody::SolidBody(Assembler& assembler, const Model& model, bool may_split,
                     const Coefficient& temperature)
    : assembler_(assembler), temperature_(temperature.varying) {
  const Mesh& mesh = assembler.space().mesh();
  by_cell_ = materials_by_cell(assembler.space(), model);
  std::vector<double> excess(by_cell_.size());
  for (std::size_t cell = 0; cell < by_cell_.size() && mesh.dim() > 1; ++cell) {
    const Elasticity given = by_cell_[cell];
    if (given.plane_stress || given.poisson_ratio <= most_pointwise_ratio) continue;
    is_nearly_incompressible_ = true;
    if (!may_split) continue;
    by_cell_[cell] = {given.young * (1 + most_pointwise_ratio) / (1 + given.poisson_ratio),
                      most_pointwise_ratio};
    excess[cell] = lambda_of(given) - lambda_of(by_cell_[cell]);
  }
  is_nearly_incompressible_ = mesh.ranks().sum(is_nearly_incompressible_ ? 1 : 0) > 0;
  if (is_nearly_incompressible_ && may_split) excess_ = excess;
  solid_ = {depth_of(mesh, model), upload(by_cell_), model.axis, temperature.constant};
  if (!model.expansion.empty())
    solid_.expansion = numbers_by_cell(mesh, model.expansion, -HUGE_VAL);
}

void SolidBody::assemble_stiffness(const Operator& K) {
  assemble(assembler_, K, solid_, Update::overwrite);
  if (!excess_.empty()) add_cell_stiffness(std::get<Matrix>(K));
}

void SolidBody::add_cell_stiffness(const Matrix& K) {
  const Space cells(assembler_.space().mesh(), Discontinuous{0});
  Assembler to_cells(DefaultExec(), assembler_.space(), cells, assembler_.quadrature_degree());
  Assembler from_cells(DefaultExec(), cells, assembler_.space(), assembler_.quadrature_degree());
  divergence_ = to_cells.make_matrix();
  transpose_ = from_cells.make_matrix();
  to_cells.assemble(divergence_, VolumetricStrain{solid_});
  from_cells.assemble(transpose_, VolumetricStrain{solid_});
  heated_ = to_cells.make_vector();
  to_cells.assemble(heated_, integral(Exchange{solid_.depth, 1, 1}, OnHost(), OnHost()));
  std::vector<double> stiffness = on_host(heated_);
  for (std::size_t cell = 0; cell < stiffness.size(); ++cell)
    stiffness[cell] = excess_[cell] / stiffness[cell];
  stiffness_ = upload(stiffness);
  to_cells.assemble(heated_, integral(Heating{solid_}, temperature_));
  add_products(K, transpose_, stiffness_, divergence_);
}

void SolidBody::add_thermal_load(const Vector& f) {
  if (solid_.expansion.size() == 0) return;
  assembler_.assemble(f, integral(Heating{solid_}, temperature_), Update::add);
  if (excess_.empty()) return;
  const Vector at_rest = assembler_.make_vector();
  add_product(transpose_, pressures(divergence_, stiffness_, heated_, at_rest), f);
}

std::pair<Solid, Field<Scalar>> SolidBody::stress_at(const Field<Vec3>& u) const {
  const Mesh& mesh = u.space().mesh();
  if (excess_.empty()) return {solid_, Field<Scalar>(Space(mesh, Discontinuous{0}))};
  std::vector<Elasticity> shear_alone = by_cell_;
  std::vector<double> lambda(by_cell_.size());
  for (std::size_t cell = 0; cell < lambda.size(); ++cell) {
    if (excess_[cell] == 0) continue;
    lambda[cell] = lambda_of(by_cell_[cell]);
    shear_alone[cell] = {by_cell_[cell].young / (1 + most_pointwise_ratio), 0};
  }
  const RawPressure raw{solid_, pressures(divergence_, stiffness_, heated_, u.values()),
                        upload(lambda)};
  Solid rest = solid_;
  rest.by_cell = upload(shear_alone);
  if (mesh.ranks().size == 1) return {rest, smoothed(raw, u)};
  return {rest, Field<Scalar>(Space(mesh, Discontinuous{0}),
                              cell_means(assembler_, raw, u, temperature_))};
}

// The raw pressure swings within each cell. Its nearest continuous function of a lower order does
// not. Each material has its own, since the pressure jumps between them.
Field<Scalar> SolidBody::smoothed(const RawPressure& raw, const Field<Vec3>& u) const {
  std::map<std::pair<double, double>, int> numbers;
  std::vector<int> by_cell(excess_.size(), -1);
  for (std::size_t cell = 0; cell < by_cell.size(); ++cell) {
    if (excess_[cell] != 0)
      by_cell[cell] =
          numbers.try_emplace({by_cell_[cell].young, excess_[cell]}, numbers.size()).first->second;
  }
  const auto materials = upload(by_cell);
  const int order = std::max(u.space().element().order - 1, 1);
  const Field<Scalar> fit(Space(u.space().mesh(), Lagrange{order}));
  Field<Scalar> all(Space(u.space().mesh(), Discontinuous{order}));
  Assembler assembler(DefaultExec(), fit.space(), assembler_.quadrature_degree());
  const Matrix M = assembler.make_matrix();
  const Vector b = assembler.make_vector();
  for (int material = 0; material < std::ssize(numbers); ++material) {
    const PressureFit integrand{raw, materials, material};
    assembler.assemble(M, integrand);
    assembler.assemble(b, integral(integrand, u, temperature_));
    solve(M, b, fit, Dirichlet(DefaultExec(), fit.space()),
          {.preconditioner = Preconditioner::jacobi});
    add_cells(fit, materials, material, all);
  }
  return all;
}

}  // namespace tenon::cli
