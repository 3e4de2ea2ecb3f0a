// Uses of the library that are easy to get wrong: each gives the right value, or an error.
#include <filesystem>
#include <fstream>

#include "support/error_message.hpp"
#include "support/meshes.hpp"

namespace tenon::test {

struct OnePlusX {
  KOKKOS_FUNCTION double operator()(Vec3 x) const { return 1 + x[0]; }
};
struct AtRightSide {
  KOKKOS_FUNCTION bool operator()(Vec3 x) const { return x[0] == 1; }
};
struct AtLeftSide {
  KOKKOS_FUNCTION bool operator()(Vec3 x) const { return x[0] == 0; }
};
struct Squared {
  KOKKOS_FUNCTION double operator()(Point /*p*/, Known<Scalar> u) const {
    return u.value() * u.value();
  }
  KOKKOS_FUNCTION double operator()(Point /*p*/, const double& datum) const { return datum; }
};

namespace {

TEST(Misuse, ASpaceMadeAfterAMoveReadsTheSameCells) {
  const Mesh mesh = make_box(CellType::quadrilateral, 6);
  const Field<Scalar> u(Space(mesh, Lagrange{1}));
  std::vector<double> x = host_vector(mesh.coordinates());
  for (std::size_t k = 0; k < x.size(); k += 3) x[k + 1] += 5 * x[k];
  mesh.move_to(detail::to_device<double**>(DefaultExec(), "sheared", x, x.size() / 3, 3));
  interpolate(u, OnePlusX());
  Assembler later(DefaultExec(), Space(mesh, Lagrange{2}));
  EXPECT_LT(l2_error(later, u, OnePlusX()), 1e-14);
}

struct Plate {
  Space space;
  Assembler assembler{DefaultExec(), space};
  Matrix A = assembler.make_matrix();
  Vector b = assembler.make_vector();
  Field<Scalar> u{space};
  Dirichlet fixed{DefaultExec(), space};

  explicit Plate(const Mesh& mesh = make_box(CellType::quadrilateral, 3))
      : space(mesh, Lagrange{1}) {
    assembler.assemble(A, Diffusion{});
    fixed.fix("xmin", 1.0);
  }
};

TEST(Misuse, ThingsOfAnotherMeshOfTheSameSize) {
  Plate own;
  Plate other(skewed_box(CellType::quadrilateral, 3));
  const std::vector<std::function<void()>> calls{
      [&] { solve(own.A, own.b, other.u, own.fixed); },
      [&] { solve(own.A, own.b, own.b, other.fixed); },
      [&] { solve(own.assembler.make_matrix_free(), own.b, own.u, other.fixed); },
      [&] { residual(DefaultExec(), own.A, other.u, own.b); },
      [&] { other.fixed.eliminate(own.A, own.b); },
      [&] { newton(own.assembler, Diffusion{}, own.u, other.fixed); },
      [&] {
        BlockAssembler(DefaultExec(), {own.space, own.space}).join({{1, other.fixed}});
      },
      [&] {
        write_vtu(testing::TempDir() + "tenon_other.vtu", own.space, {{"u", other.u}});
      }};
  for (const auto& call : calls) EXPECT_THAT(error_message(call), mentions("another mesh"));
  // A second space like the first is the same one, and a plain vector has none.
  solve(own.A, other.b, Field<Scalar>(Space(own.space.mesh(), Lagrange{1})), own.fixed);
}

TEST(Misuse, AnEliminatedMatrixServesOnlyItsOwnRightSide) {
  Plate plate;
  plate.fixed.eliminate(plate.A, plate.b);
  plate.fixed.eliminate(plate.A, plate.b);
  solve(plate.A, plate.b, plate.u, plate.fixed);
  EXPECT_THAT(host_vector(plate.u.values()), testing::Each(testing::DoubleNear(1, 1e-12)));
  const Vector fresh = plate.assembler.make_vector();
  const auto again = [&](const Vector& b) {
    return error_message([&] { plate.fixed.eliminate(plate.A, b); });
  };
  EXPECT_THAT(again(fresh), mentions("eliminated already"));
  EXPECT_THAT(error_message([&] { solve(plate.A, fresh, plate.u, plate.fixed); }),
              mentions("eliminated already"));
  for (const double value : {2, 0}) {
    plate.fixed.fix("xmin", value);
    EXPECT_THAT(again(plate.b), mentions("eliminated already"));
  }
  EXPECT_THAT(error_message([&] { plate.assembler.assemble(plate.A, Mass{}, Update::add); }),
              mentions("has been eliminated"));
  // With values of 0 the columns are not needed.
  plate.assembler.assemble(plate.A, Diffusion{});
  EXPECT_THAT(again(plate.b), mentions("nothing was thrown"));
  EXPECT_THAT(again(fresh), mentions("nothing was thrown"));
}

TEST(Misuse, AFixedValueThatItsTieContradicts) {
  const LinearConstraints ties(DefaultExec(), 3, device_vector<int>({1, 1}),
                               device_vector<int>({0, 2}), device_vector<double>({0.5, 0.5}));
  Constraints fixed(DefaultExec(), 3);
  fixed.fix_dofs(device_vector<int>({0, 1, 2}), device_vector<double>({0.1, 0.2, 0.3}));
  EXPECT_EQ(ties.reduce(fixed).num_dofs(), 2);
  fixed.fix_dofs(device_vector<int>({1}), 7);
  EXPECT_THAT(error_message([&] { ties.reduce(fixed); }),
              mentions("dof 1 is fixed to 7", "another value"));
  const Vector u("u", 3);
  EXPECT_THAT(error_message([&] { ties.expand(Kokkos::subview(u, std::pair(0, 2)), u); }),
              mentions("output and the input"));
}

TEST(Misuse, ACommitNeedsANewTrialState) {
  Plate plate;
  const History<double> history("state", plate.assembler, 5);
  EXPECT_THAT(error_message([&] { history.commit(); }), mentions("'state'", "evaluate"));
  evaluate(plate.assembler, history, Squared(), plate.u);
  History<double>(history).commit();
  EXPECT_THAT(host_vector(history.values()), testing::Each(0));
  EXPECT_THAT(error_message([&] { history.commit(); }), mentions("evaluate"));
}

TEST(Misuse, AJacobianChecksTheGroupOfATermThatItDrops) {
  Plate own;
  const auto form = integral(Diffusion{}) - integral(Source{1.0}).over("nowhere");
  EXPECT_THAT(error_message([&] { own.assembler.assemble_jacobian(own.A, form, own.u); }),
              mentions("nowhere"));
}

TEST(Misuse, ALoadOrAValueAlongZInAPlane) {
  const Space space(make_box(CellType::triangle, 2), Lagrange{1, {2}});
  Assembler assembler(DefaultExec(), space);
  const Vector f = assembler.make_vector();
  const auto load = integral(Source{Vec3{1, 0, -1}}).over("xmax");
  EXPECT_THAT(error_message([&] { assembler.assemble(f, load); }), mentions("along z"));
  EXPECT_THAT(error_message([&] { assembler.assemble_residual(f, load, Field<Vec3>(space)); }),
              mentions("along z"));
  assembler.assemble(f, Source{Vec3{1, 0, 1e-16}});
  Dirichlet fixed(DefaultExec(), space);
  EXPECT_THAT(error_message([&] { fixed.fix("xmin", Vec3{0, 0, 1}); }), mentions("along z"));
  fixed.fix("xmin", 1.0);
}

TEST(Misuse, ACloneKeepsItsValues) {
  Plate plate;
  Kokkos::deep_copy(plate.u.values(), 1);
  const Field<Scalar> kept = plate.u.clone();
  Kokkos::deep_copy(plate.u.values(), 2);
  EXPECT_THAT(host_vector(kept.values()), testing::Each(1));
}

TEST(Misuse, APredicateSeesBothSidesOfAPeriodicJoin) {
  const Space space(make_periodic(make_box(CellType::quadrilateral, 3), "xmin", "xmax"),
                    Lagrange{2});
  Dirichlet left(DefaultExec(), space);
  Dirichlet right(DefaultExec(), space);
  left.fix_where(AtLeftSide(), OnePlusX());
  right.fix_where(AtRightSide(), OnePlusX());
  EXPECT_EQ(host_vector(left.is_fixed()), host_vector(right.is_fixed()));
  EXPECT_THAT(host_vector(left.values()), testing::Contains(1).Times(7));
  EXPECT_THAT(host_vector(right.values()), testing::Contains(2).Times(7));
}

TEST(Misuse, TheDefaultRuleSuitsTheInputsAndTheGeometry) {
  const Mesh mesh = make_box(CellType::quadrilateral, 1);
  const Field<Scalar> u(Space(mesh, Lagrange{1}));
  interpolate(u, OnePlusX());
  const Space constants(mesh, Discontinuous{0});
  Assembler usual(DefaultExec(), constants);
  EXPECT_NEAR(usual.integrate(integral(Squared(), u)), 7.0 / 3, 1e-14);
  EXPECT_NEAR(usual.integrate(integral(Squared(), u).with_degree(0)), 2.25, 1e-14);
  Assembler stated(DefaultExec(), constants, 0);
  EXPECT_NEAR(stated.integrate(integral(Squared(), u)), 2.25, 1e-14);

  const PointData<double> squares("squares", constants, 6);
  evaluate(usual, squares, Squared(), u);
  EXPECT_NEAR(usual.integrate(integral(Squared(), squares)), 7.0 / 3, 1e-14);
  EXPECT_THAT(error_message([&] { stated.integrate(integral(Squared(), squares)); }),
              mentions("degree 6", "degree 0"));
  EXPECT_EQ(Assembler(DefaultExec(), Space(curved_box(CellType::triangle, 2), Discontinuous{0}))
                .quadrature_degree(),
            4);
}

TEST(Misuse, PlaneStressIgnoresAStrainAlongZ) {
  const Mat3 stress = Elasticity{1, 0.3, true}.stress(identity());
  EXPECT_NEAR(stress[0][0], 1 / 0.7, 1e-15);
  EXPECT_EQ(stress[2][2], 0);
}

TEST(Misuse, ATimeSeriesThatIsMadeAnewKeepsItsSteps) {
  const std::filesystem::path folder = testing::TempDir() + "tenon_series";
  std::filesystem::remove_all(folder);
  std::filesystem::create_directory(folder);
  Plate plate;
  const auto steps_after = [&](double time) {
    TimeSeries(folder / "heat.pvd").write(time, plate.space, {{"u", plate.u}});
    std::ifstream list(folder / "heat.pvd");
    int steps = 0;
    for (std::string line; std::getline(list, line);)
      steps += line.find("heat_" + std::to_string(steps) + ".vtu") != std::string::npos ? 1 : 0;
    return steps;
  };
  for (int step = 0; step < 5; ++step) EXPECT_EQ(steps_after(0.1 * step), step + 1);
  EXPECT_EQ(steps_after(0.15), 3);
  EXPECT_EQ(steps_after(0), 1);
  EXPECT_THAT(error_message([&] { write_vtu(folder / "a.MSH", plate.space); }), mentions("Gmsh"));
  EXPECT_THAT(error_message([&] { write_matrix_market(folder / "a.vtu", plate.A); }),
              mentions("VTU"));
  std::filesystem::remove_all(folder);
}

TEST(Misuse, CellsThatOverlapAreRefusedInAnyOrientation) {
  const auto message = [](CellType type, const std::vector<double>& centre) {
    detail::MeshData data = detail::box_data(type, 2);
    const std::size_t middle = data.coordinates.size() / 3 / 2;
    std::copy(centre.begin(), centre.end(), data.coordinates.begin() + 3 * middle);
    const Mesh mesh = shuffled(Mesh(data));
    return error_message([&] { Mesh(mesh.coordinates(), mesh.cells()); });
  };
  for (const CellType type : {CellType::line, CellType::triangle, CellType::tetrahedron}) {
    EXPECT_THAT(message(type, {1.1}), mentions("element ", "overlaps")) << name(type);
    EXPECT_THAT(message(type, {0.6}), mentions("nothing was thrown")) << name(type);
  }
}

}  // namespace
}  // namespace tenon::test
