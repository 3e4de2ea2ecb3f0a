// Each kernel against the plain contraction from tables, and which kernel a form gets.
#include <tenon/form/detail/pipeline.hpp>

#include "support/error_message.hpp"
#include "support/meshes.hpp"
#include "support/tool_events.hpp"

namespace tenon::test {

/// It has no symmetry. It asks a Point for nothing, or for the cell, and from the cell `place_from`
/// on for the place too.
struct Asking {
  bool has_values = true;
  bool is_constant = false;
  int place_from = 1 << 30;

  KOKKOS_FUNCTION double coefficient(const Point& p) const {
    if (is_constant) return 1;
    return p.cell() < place_from ? 1 + p.cell() * p.cell_size() : 2 + p.x()[1] + p.normal()[2];
  }
  KOKKOS_FUNCTION double operator()(Trial<Scalar> u, Test<Scalar> v, Point p) const {
    const double slopes = coefficient(p) * dot(u.grad(), v.grad()) + u.grad()[0] * v.grad()[1];
    if (!has_values) return slopes;
    return slopes + u.value() * (v.value() + 3 * v.grad()[1]) - u.grad()[0] * v.value();
  }
  KOKKOS_FUNCTION double operator()(Trial<Vec3> u, Test<Vec3> v, Point p) const {
    const double slopes = coefficient(p) * Elasticity{}(u, v, p) + u.grad()[0][1] * v.grad()[1][1];
    if (!has_values) return slopes;
    return slopes + u.value()[1] * v.div() + dot(u.value() + u.curl(), v.value());
  }
};

/// The same with one more input. If that is a function of the host, it gets the plainest kernel.
struct Plainly {
  Asking form;

  template <class V>
  KOKKOS_FUNCTION double operator()(const Trial<V>& u, const Test<V>& v, const Point& p,
                                    double one) const {
    return one * form(u, v, p);
  }
};

struct Faulty {
  double factor;
  double offset;

  KOKKOS_FUNCTION double operator()(Trial<Scalar> u, Test<Scalar> v, Point /*p*/) const {
    return factor * u.value() * v.value() + offset;
  }
};

namespace {

/// This machine and, on a host, a GPU's loops with threads for lanes.
std::vector<detail::Machine> kinds_of_machine() {
  const auto real = detail::Machine::of(DefaultExec());
  if (real.lane_loops) return {real};
  return {real, {machines()[1].wave_width, real.scratch_bytes, true}};
}

void expect_as_by_points(const Space& space, Asking form, std::optional<int> degree = {}) {
  Assembler assembler(DefaultExec(), space, degree);
  const Matrix A = assembler.make_matrix();
  const OnHost one{[](const Point& /*p*/) { return 1.0; }};
  const ToolEvents events =
      record_events([&] { assembler.assemble(A, 3.0 * integral(Plainly{form}, one)); });
  ASSERT_THAT(events.kernels, testing::Contains("tenon::form::teams::tables"));
  const auto expected = host_vector(A.values);
  const double largest = *std::max_element(expected.begin(), expected.end());
  for (const detail::Machine& machine : kinds_of_machine()) {
    detail::pipeline_of(assembler).machine = machine;
    assembler.assemble(A, 3.0 * integral(form));
    const auto actual = host_vector(A.values);
    for (std::size_t k = 0; k < actual.size(); ++k)
      ASSERT_NEAR(actual[k], expected[k], 1e-12 * largest)
          << "with waves of " << machine.wave_width;
  }
}

TEST(MatrixKernels, AgreeWhateverTheIntegrandAsksFor) {
  for (const CellType type : cell_types) {
    for (int p = 1; p <= 4; ++p) {
      SCOPED_TRACE(detail::concatenate(name(type), ", order ", p));
      const Mesh mesh = skewed_box(type, p == 1 ? 5 : 2);
      for (const bool values : {false, true}) {
        for (const Asking form : {Asking{values, true}, Asking{values}, Asking{values, false, 0},
                                  Asking{values, false, 3}}) {
          expect_as_by_points(Space(mesh, {p}), form);
          if (p > 2) continue;
          expect_as_by_points(
              Space(mesh,
                    {p, {values ? 2 : 3, values ? Ordering::blocked : Ordering::interleaved}}),
              form);
        }
      }
      expect_as_by_points(Space(skewed_box(type, 1), {p, {3}}), {false, true});
      expect_as_by_points(Space(curved_box(type, 1), {p}), {true, true});
      expect_as_by_points(Space(mesh, {p}), {true, true}, p - 1);
    }
  }
}

// Few enough cells for 64 threads to stand in for the lanes.
TEST(MatrixKernels, AgreeOnOneCube) {
  for (const CellType type : {CellType::tetrahedron, CellType::hexahedron}) {
    for (int p = 1; p <= 3; ++p) {
      expect_as_by_points(Space(skewed_box(type, 1), {p}), {p == 2, true});
      expect_as_by_points(Space(skewed_box(type, 1), {p, {p == 3 ? 1 : 3}}), {p == 3, false, 0});
    }
  }
}

TEST(MatrixKernels, TheChoiceFollowsTheCellsAndWhatIsRead) {
  using detail::Read;
  struct Work {
    bool on_gpu = true;
    CellType cell = CellType::tetrahedron;
    int order = 1;
    int components = 1;
    std::vector<int> input_orders = {};
    std::optional<int> degree = {};
    detail::Reads reads = Read::everything;
    std::optional<CellType> facet = {};
  };
  const auto chosen = [](const Work& work) {
    const Mesh mesh = make_box(work.cell, 1);
    const Space space(mesh, {work.order, {work.components}});
    detail::Pipeline pipeline(DefaultExec(), space, space, work.degree);
    pipeline.machine.lane_loops = work.on_gpu;
    detail::Integral integral{2, work.components, {}, {}, work.reads};
    for (const int order : work.input_orders)
      integral.inputs.push_back({detail::data_of(Field<Scalar>(Space(mesh, {order})))});
    return detail::label(detail::choose_kernel(pipeline, integral, {.facet = work.facet}))
        .substr(std::strlen("tenon::form::"));
  };
  constexpr auto hexahedron = CellType::hexahedron;
  constexpr auto slopes = Read::test_gradient | Read::trial_gradient;
  EXPECT_EQ(chosen({.on_gpu = false}), "packs::linear");
  EXPECT_EQ(chosen({.on_gpu = false, .cell = hexahedron, .degree = 4}), "packs::axes");
  EXPECT_EQ(chosen({.on_gpu = false, .facet = CellType::triangle}), "teams::tables");
  EXPECT_EQ(detail::label({}), "tenon::form::teams::points");  // Values take the default choice.
  EXPECT_EQ(chosen({}), "threads::linear");
  EXPECT_EQ(chosen({.input_orders = {2}}), "teams::tables");
  EXPECT_EQ(chosen({.components = 3, .reads = slopes}), "teams::reference");
  EXPECT_EQ(chosen({.cell = hexahedron}), "threads::trilinear");
  EXPECT_EQ(chosen({.cell = hexahedron, .components = 3}), "teams::trilinear");
  EXPECT_EQ(chosen({.cell = hexahedron, .order = 2}), "teams::axes");
  // These inputs would leave sum factorisation too little scratch.
  EXPECT_EQ(chosen({.cell = hexahedron, .order = 4, .input_orders = std::vector(8, 4)}),
            "teams::tables");
}

TEST(MatrixKernels, AnIntegrandThatIgnoresThePlaceIsCalledAtOnePointOfASimplex) {
  Assembler assembler(DefaultExec(), Space(make_box(CellType::tetrahedron, 2), {2}));
  const Matrix A = assembler.make_matrix();
  const auto last_kernel = [&](const Asking& form) {
    const auto kernels = record_events([&] { assembler.assemble(A, form); }).kernels;
    return *std::find_if(kernels.rbegin(), kernels.rend(),
                         [](const std::string& name) { return name.starts_with("tenon::form"); });
  };
  EXPECT_THAT(last_kernel({true, true}), testing::EndsWith("::reference"));
  EXPECT_THAT(last_kernel({true, false}), testing::EndsWith("::reference"));
  EXPECT_THAT(last_kernel({true, false, 47}), testing::EndsWith("::tables"));
}

TEST(MatrixKernels, GiveTheSameBitsInBatchesOfAnySize) {
  for (const CellType type : {CellType::tetrahedron, CellType::hexahedron}) {
    for (const Lagrange element : {Lagrange{1}, Lagrange{2}, Lagrange{1, {3}}}) {
      const Space space(skewed_box(type, 4), element);
      Assembler assembler(DefaultExec(), space);
      detail::Pipeline& pipeline = detail::pipeline_of(assembler);
      const auto all = detail::make_integrals<detail::Assembly::matrix, Scalar>(
          pipeline, integral(Asking{true, false, 30}), nullptr);
      const detail::Subdomain& subdomain = pipeline.domain().subdomains[0];
      const int side = space.restriction().dofs_per_element();
      const auto in_batches = [&](Index size) {
        const auto array =
            detail::zeros<double***>(DefaultExec(), "test::matrices", subdomain.size, side, side);
        for (Index first = 0; first < subdomain.size; first += size) {
          const std::pair items(first, std::min(first + size, subdomain.size));
          pipeline.elements(all[0], subdomain, first,
                            KernelView(array).subview(items, Kokkos::ALL, Kokkos::ALL));
        }
        return host_vector(array);
      };
      const auto whole = in_batches(subdomain.size);
      EXPECT_GT(largest_magnitude(whole), 0);
      for (const Index size : {8, 24}) EXPECT_EQ(in_batches(size), whole);
    }
  }
}

TEST(MatrixKernels, AFaultInAConstantIntegrandNamesTheLowestCell) {
  for (const CellType type : cell_types) {
    auto data = detail::box_data(type, 2);
    auto& numbers = data.cells[0].numbers;
    std::iota(numbers.rbegin(), numbers.rend(), 700);
    Assembler assembler(DefaultExec(), Space(Mesh(data), {1}));
    const Matrix A = assembler.make_matrix();
    for (const detail::Machine& machine : kinds_of_machine()) {
      detail::pipeline_of(assembler).machine = machine;
      EXPECT_THAT(error_message([&] {
                    assembler.assemble(A, Faulty{1, 1});
                  }),
                  mentions("element 700", "linear"));
      EXPECT_THAT(error_message([&] {
                    assembler.assemble(A, Faulty{std::nan(""), 0});
                  }),
                  mentions("element 700", "NaN"));
    }
  }
}

}  // namespace
}  // namespace tenon::test
