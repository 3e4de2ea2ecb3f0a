// A distributed mesh gives what the whole one does.
#include <set>

#include "world.hpp"

namespace tenon::test {

/// It has the period 1 along each axis.
struct Ripple {
  KOKKOS_FUNCTION Vec3 operator()(const Vec3& x) const {
    constexpr double turn = 6.283185307179586;
    const double a = sin(turn * x[0] + 0.3);
    const double b = cos(turn * x[1] + 0.4);
    const double c = sin(turn * x[2] + 0.5);
    return {{2 + a + b * c, a * b + c, a - 2 * b * c}};
  }
};

struct Reaction {
  template <class V>
  KOKKOS_FUNCTION double operator()(const Trial<V>& u, const Test<V>& v, const Point& p) const {
    return inner(u.grad(), v.grad()) + (2 + p.x()[0]) * inner(u.value(), v.value());
  }
};

struct Jumps {
  KOKKOS_FUNCTION double operator()(Sides<Trial<Scalar>> u, Sides<Test<Scalar>> v, Point p) const {
    return u.jump().value() * v.jump().value() -
           dot(u.mean().grad(), p.normal()) * v.jump().value();
  }
  KOKKOS_FUNCTION double operator()(Point p) const { return 1 + p.x()[0]; }
};

struct Height {
  KOKKOS_FUNCTION double operator()(Point p) const { return 3 + p.x()[0] + 2 * p.x()[1]; }
};

namespace {

Vector ripple_on(const Space& space) {
  const Field<Vec3> u(space);
  interpolate(u, Ripple());
  return u.values();
}

Matrix matrix_on(const Space& space) {
  Assembler assembler(DefaultExec(), space);
  const bool has_jumps = space.element().family == Family::discontinuous;
  Matrix A = assembler.make_matrix(has_jumps ? Coupling::facets : Coupling::cells);
  assembler.assemble(A, integral(Reaction()) + integral(Mass{}).over("@boundary"));
  if (has_jumps) assembler.assemble(A, interior_integral(Jumps()), Update::add);
  return A;
}

/// The size, the nonzeros, and two numbers of the product with a function, which no numbering
/// changes. It also checks that each ghost has the number of its dof.
std::vector<double> fingerprint(const Space& space) {
  const GlobalDofs dofs(space);
  const PetscMatrix A(dofs, matrix_on(space));
  const VecPair vectors(A);
  const Vector given = ripple_on(space);
  const Vector back("back", given.size());
  dofs.assemble(given, vectors.x);
  dofs.scatter(vectors.x, back);
  EXPECT_THAT(host_vector(back), testing::Pointwise(testing::DoubleNear(1e-8), host_vector(given)));
  MatInfo info;
  MatGetInfo(A.mat(), MAT_GLOBAL_SUM, &info);
  std::vector<double> figures{static_cast<double>(dofs.size()), info.nz_used, 0, 0};
  MatMult(A.mat(), vectors.x, vectors.y);
  VecDot(vectors.x, vectors.y, &figures[2]);
  VecNorm(vectors.y, NORM_2, &figures[3]);
  return figures;
}

void expect_same_numbers(const std::vector<double>& found, const std::vector<double>& expected) {
  EXPECT_EQ(found.size(), expected.size());
  for (std::size_t k = 0; k < std::min(found.size(), expected.size()); ++k)
    EXPECT_NEAR(found[k], expected[k], 1e-9 * std::abs(expected[k])) << "number " << k;
}

void expect_same_matrix(const Mesh& whole, const Mesh& part, const Element& element) {
  SCOPED_TRACE(whole.source() + ", order " + std::to_string(element.order));
  expect_same_numbers(fingerprint({part, element}), fingerprint({whole, element}));
}

/// Measures, integrals, and the dofs that each group fixes.
std::vector<double> group_figures(const Mesh& mesh) {
  const Space space(mesh, Lagrange{2});
  Assembler assembler(DefaultExec(), space);
  std::vector<double> figures = group_measures(mesh);
  figures.insert(figures.end(), {measure(mesh), measure(mesh, mesh.group("@boundary")),
                                 assembler.integrate(Height()),
                                 assembler.integrate(integral(Height()).over("@boundary"))});
  for (const Group& group : mesh.groups()) {
    const std::string selector = detail::concatenate(group.number, '@', group.dim);
    Dirichlet fixed(DefaultExec(), space);
    fixed.fix(selector);
    figures.push_back(static_cast<double>(GlobalDofs(space).without(fixed).size()));
    if (group.dim >= mesh.dim() - 1)
      figures.push_back(assembler.integrate(integral(Height()).over(selector)));
  }
  return figures;
}

TEST(Parts, GiveTheWholeMatrix) {
  for (const char* name : {"block_41_ascii.msh", "allhex.msh", "mixed_cells_2.msh"}) {
    const Mesh whole = read_mesh(mesh_path(name));
    const Mesh part = spread(whole);
    expect_same_matrix(whole, part, Lagrange{2});
    expect_same_matrix(whole, part, Lagrange{1, {3, Ordering::blocked}});
  }
  for (const CellType type : cell_types) {
    const Mesh whole = shuffled(skewed_box(type, dimension(type) == 2 ? 9 : 3));
    const Mesh part = spread(whole);
    for (const Element& element :
         {Element(Lagrange{4}), Element(Discontinuous{1}), Element(Nedelec{2})})
      expect_same_matrix(whole, part, element);
  }
}

TEST(Parts, JoinPeriodicSides) {
  const Mesh square = make_box(CellType::triangle, 10);
  for (const Mesh& whole : {make_periodic(make_periodic(square, "xmin", "xmax"), "ymin", "ymax"),
                            make_periodic(make_box(CellType::hexahedron, 5), "xmin", "xmax")}) {
    const Mesh part = spread(whole);
    expect_same_matrix(whole, part, Lagrange{3});
    expect_same_matrix(whole, part, Discontinuous{1});
    expect_same_numbers(group_figures(part), group_figures(whole));
  }
}

TEST(Parts, KeepTheirGroups) {
  for (const Mesh& whole :
       {read_mesh(mesh_path("block_22_twogroups.msh")), read_mesh(mesh_path("le10.msh")),
        read_mesh(mesh_path("two_bricks.inp")),
        refine(read_mesh(mesh_path("two_bricks.inp")), 2)}) {
    SCOPED_TRACE(whole.source());
    expect_same_numbers(group_figures(spread(whole)), group_figures(whole));
  }
}

TEST(Parts, CountEachInteriorFacetAndProbeOnce) {
  const auto figures = [](const Mesh& mesh) {
    const Space space(mesh, Lagrange{1, {2}});
    Assembler assembler(DefaultExec(), space);
    const Field<Vec3> u(space, ripple_on(space));
    std::vector<double> all{assembler.integrate(interior_integral(Jumps()))};
    for (const double x : {0.0, 0.25, 0.5, 0.61})
      all.push_back(probe(assembler, {x, 0.5, 0}, u)[0]);
    EXPECT_THAT(error_message([&] { probe(assembler, {2, 0, 0}, u); }), mentions("in no cell"));
    return all;
  };
  const Mesh whole = make_box(CellType::triangle, 8);
  expect_same_numbers(figures(spread(whole)), figures(whole));
}

TEST(Parts, ARankMayHaveNoCells) {
  const Mesh whole = make_box(CellType::triangle, 1);
  expect_same_matrix(whole, spread(whole), Lagrange{3});
  expect_same_numbers(group_figures(spread(whole)), group_figures(whole));
}

TEST(Parts, HoldOneLayerOfGhostsAndNoMore) {
  const Mesh whole = make_box(CellType::quadrilateral, 20);
  const Placement place = placement(spread(whole));
  const std::vector<int> nodes = host_vector(whole.cells()[0].nodes);
  std::set<std::int64_t> touched;
  for (std::size_t k = 0; k < 4 * place.cells.size(); ++k) {
    if (place.owners[k / 4] == own_rank()) touched.insert(nodes[4 * place.cells[k / 4] + k % 4]);
  }
  std::set<std::int64_t> expected;
  for (Index k = 0; k < std::ssize(nodes); ++k) {
    if (touched.contains(nodes[k])) expected.insert(k / 4);
  }
  EXPECT_THAT(place.cells, testing::UnorderedElementsAreArray(expected));
  EXPECT_LE(std::count(place.owners.begin(), place.owners.end(), own_rank()), 420 / num_ranks());
}

TEST(Parts, AFailureToLoadReachesAllRanks) {
  EXPECT_THAT(
      error_message([] { distribute(PETSC_COMM_WORLD, [] { return read_mesh("absent"); }); }),
      mentions("absent"));
  const Mesh part = spread(make_box(CellType::triangle, 2));
  EXPECT_THAT(error_message([&] { refine(part); }), mentions("before it is distributed"));
  EXPECT_THAT(error_message([&] { spread(part); }), mentions("distributed already"));
}

/// Rows `first` to `end` of an n × n box of squares, with sparse numbers that descend.
struct Strip {
  std::optional<Mesh> mesh;
  std::vector<std::int64_t> numbers;

  Strip(int n, int first, int end) {
    if (first == end) return;
    std::vector<Position> points;
    std::vector<int> cells;
    for (int k = 0; k < (n + 1) * (end - first + 1); ++k) {
      const int i = k % (n + 1);
      const int j = first + k / (n + 1);
      points.push_back({1.0 * i / n, 1.0 * j / n, 0});
      numbers.push_back(5'000'000'000 - Index{7} * (j * (n + 1) + i));
      if (i < n && j < end) cells.insert(cells.end(), {k, k + 1, k + n + 1, k + n + 2});
    }
    detail::MeshData data = mesh_data(points, CellType::quadrilateral, cells);
    if (first == 0) data.groups.push_back({"corner", 1, 0, {}, {{CellType::point, 1, {0}, {1}}}});
    mesh.emplace(data);
  }
};

TEST(OwnParts, GetTheirGhostsAndEachOthersGroups) {
  const Mesh whole = Strip(3, 0, 3).mesh.value();
  const Strip own(3, 3 * own_rank() / num_ranks(), 3 * (own_rank() + 1) / num_ranks());
  const Mesh part = add_ghosts(PETSC_COMM_WORLD, own.mesh, own.numbers);
  expect_same_matrix(whole, part, Lagrange{3});
  expect_same_numbers(group_figures(part), group_figures(whole));
  EXPECT_THAT(placement(part).nodes, testing::IsSupersetOf(own.numbers));
}

TEST(OwnParts, MistakesAreNamedOnAllRanks) {
  const auto message = [](const Strip& own) {
    return error_message([&] { add_ghosts(PETSC_COMM_WORLD, own.mesh, own.numbers); });
  };
  EXPECT_THAT(message(Strip(4, 0, 0)), mentions("no rank has any cells"));
  Strip own(4, own_rank(), own_rank() + 1);
  if (own_rank() == num_ranks() - 1) own.numbers[1] = own.numbers[0];
  EXPECT_THAT(message(own), mentions("two nodes of one rank"));
  if (num_ranks() == 1) return;
  std::iota(own.numbers.begin(), own.numbers.end(), 0);
  EXPECT_THAT(message(own), mentions("must be the same on all ranks"));
  EXPECT_THAT(message(Strip(4, 0, 1)), mentions("is also a cell of rank"));
}

}  // namespace
}  // namespace tenon::test
