// Sets up and solves `tenon solve poisson`, and picks the form that `tenon assemble` times.
#include "problems.hpp"

#include "coefficient.hpp"
#include "solid.hpp"
#include "solution.hpp"

namespace tenon::cli {

namespace {

auto exchange(const Depth& depth, const Coefficient& h, const Coefficient& t) {
  return integral(Exchange{depth, h.constant, t.constant}, h.varying, t.varying);
}

std::pair<Conduction, OnHost> conduction(const Mesh& mesh, const Depth& depth,
                                         const Assignments& conductivity) {
  const Property property(mesh, conductivity);
  std::vector<Coefficient> values;
  for (const Expression& expression : property.expressions)
    values.emplace_back(expression, std::numeric_limits<double>::min());
  std::vector<double> constants;
  for (const int k : property.choice) constants.push_back(values[k].constant);
  OnHost varying;
  if (std::any_of(values.begin(), values.end(),
                  [](const Coefficient& value) { return value.constant == 0; })) {
    varying.function =
        [values, choice = std::make_shared<std::vector<int>>(property.choice)](const Point& p) {
          const auto& function = values[(*choice)[p.cell()]].varying.function;
          return function ? function(p) : 0;
        };
  }
  return {{depth, upload(constants)}, varying};
}

}  // namespace

std::string facets(const Mesh& mesh, const char* flag, const std::string& typed) {
  std::string selector = disambiguated(mesh, typed, 0);
  const Group group = loaded_part(mesh, mesh.group(selector));
  if (group.dim != mesh.dim() - 1) {
    throw Error(flag, ": the group '", selector, "' has dimension ", group.dim,
                "; this load needs facets, of dimension ", mesh.dim() - 1);
  }
  if (mesh.ranks().sum(group.size()) == 0)
    throw Error(flag, ": the group '", selector, "' is empty");
  return selector;
}

Depth depth_of(const Mesh& mesh, const Model& model) {
  if (model.thickness.empty()) return {model.kind == Kind::axisymmetric};
  const Property property(mesh, model.thickness);
  std::vector<double> values;
  for (const Expression& expression : property.expressions) {
    if (values.emplace_back(expression.number()) <= 0)
      throw Error(expression.name(), " is a thickness, so it must be positive");
  }
  if (values == std::vector{1.0}) return {};
  std::vector<double> by_cell;
  for (const int k : property.choice) by_cell.push_back(values[k]);
  return {false, upload(by_cell)};
}

OnHost from_inside(Assembler& assembler, const OnHost& formula) {
  constexpr double nudge = 1e-7;
  if (!formula.function) return {};
  const auto centres = std::make_shared<std::vector<Vec3>>(on_host(cell_means(assembler, Place())));
  return {[formula, centres](const Point& p) {
    Vec3 x = p.x();
    for (int k = 0; k < 3; ++k) x[k] += nudge * ((*centres)[p.cell()][k] - x[k]);
    return formula.function({x, p.normal(), p.cell_size(), p.group(), p.cell()});
  }};
}

std::function<void()> assembly_of(const Run& run, Assembler& assembler, const Matrix& A) {
  const std::string& form = run.arguments.form;
  const Mesh& mesh = assembler.space().mesh();
  const Depth depth = depth_of(mesh, run.model);
  const auto of = [&](const auto& integrand) -> std::function<void()> {
    return [&assembler, A, integrand] { assembler.assemble(A, integrand); };
  };
  if (!depth.revolves && depth.by_cell.size() == 0) {
    return form == "elasticity"
               ? of(Elasticity{.plane_stress = run.model.kind == Kind::plane_stress})
           : form == "mass" ? of(Mass{})
                            : of(Diffusion{});
  }
  const Assignments one{{-1, "--form", "1"}};
  if (form == "mass") return of(exchange(depth, Coefficient(1), {}));
  if (form == "diffusion") return of(integral(conduction(mesh, depth, one).first, OnHost()));
  Model model = run.model;
  model.young = one;
  model.poisson_ratio = {{-1, "--form", "0.3"}};
  return of(SolidBody(assembler, model, false).solid());
}

void solve_poisson(Run& run, const Mesh& mesh) {
  const Arguments& arguments = run.arguments;
  const Depth depth = depth_of(mesh, run.model);
  const auto conductivity = conduction(mesh, depth, run.model.conductivity);
  const Coefficient one(1);
  std::vector loads{exchange(depth, one, Coefficient(Expression("--source", arguments.source)))};
  for (const auto& [group, text] : arguments.fluxes) {
    loads.push_back(exchange(depth, one, Coefficient(Expression("--flux " + group, text)))
                        .over(facets(mesh, "--flux", group)));
  }
  decltype(loads) convections;
  for (const auto& [group, text] : arguments.convections) {
    const auto both = expression_list("--convection " + group, text, 2, 2);
    convections.push_back(exchange(depth, Coefficient(both[0], 0), Coefficient(both[1]))
                              .over(facets(mesh, "--convection", group)));
    loads.push_back(convections.back());
  }

  Assembler assembler = run.make_assembler(mesh, 1);
  Solution solution(run, assembler);
  const Operator A = run.make_operator(assembler);
  const Vector b = assembler.make_vector();
  run.timed("assemble", [&] {
    assemble(assembler, A, integral(conductivity.first, conductivity.second), Update::overwrite);
    for (const auto& form : convections) assemble(assembler, A, form, Update::add);
    for (const auto& form : loads) assembler.assemble(b, form, Update::add);
  });
  solution.solve(A, b);
  if (!arguments.output) return;
  run.timed("write", [&] {
    const Field<Scalar> u(assembler.space(), solution.values());
    write_results(*arguments.output, u.space(),
                  {{"u", u},
                   {"flux", recover(assembler, conductivity.first, u,
                                    from_inside(assembler, conductivity.second))}});
  });
}

}  // namespace tenon::cli
