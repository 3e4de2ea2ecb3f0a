// Each scalar type, offset type and memory space.
#include <gtest/gtest.h>

#include <KokkosSparse_CrsMatrix.hpp>
#include <KokkosSparse_spmv.hpp>

#include "support/on_device.hpp"

namespace tenon::test {
namespace {

/// Has a hub, two blocks and two components; the second block may have signs.
Problem mixed_problem(bool signs) {
  std::mt19937 random(1);
  Map map = fan(100);
  map.components.count = 2;
  map.blocks.push_back(random_block(random, 20, 5, map.num_nodes, !signs));
  if (signs) give_random_signs(random, map.blocks.back());
  return with_integers(map);
}

/// Assembles the problem times `factor`, and compares each of the value's `parts`.
template <class Scalar, class Offset, class... Parts>
void check_types(Scalar factor, const Parts&... parts) {
  for (const bool signs : {false, true}) {
    const Problem problem = mixed_problem(signs);
    const Csr expected = reference_matrix(problem);
    const auto matrices = make_matrices(problem, factor);
    for (const auto& machine : machines()) {
      SCOPED_TRACE(describe(machine));
      const auto plan = make_plan<Offset>(problem, machine);
      const auto matrix = plan.template make_matrix<Scalar>(DefaultExec());
      static_assert(std::is_same_v<typename decltype(matrix)::size_type, Offset>);
      plan.fill(DefaultExec(), matrices, matrix);
      (expect_same_matrix(host_matrix(matrix, parts), expected), ...);
    }
  }
}

TEST(Types, FloatWith32BitOffsets) { check_types<float, int>(1, std::identity()); }

TEST(Types, DoubleWith64BitOffsets) { check_types<double, std::int64_t>(1, std::identity()); }

TEST(Types, DoubleWithOtherOffsets) {
  check_types<double, unsigned>(1, std::identity());
  check_types<double, long long>(1, std::identity());
}

TEST(Types, ComplexWithUnsignedOffsets) {
  using Complex = Kokkos::complex<double>;
  check_types<Complex, std::size_t>(
      {1, 2}, [](Complex z) { return z.real(); }, [](Complex z) { return z.imag() / 2; });
}

TEST(Types, ComplexScratchIsAlignedInTeamsOfEverySize) {
  using Complex = Kokkos::complex<double>;
  const Problem problem = with_integers(fan(20));
  const auto matrices = make_matrices(problem, Complex(1));
  auto machine = machines().back();
  for (const int rows : {1, 11, 21, 31}) {
    machine.scratch_bytes = rows * detail::fill_scratch_bytes<Complex>(21);
    const auto plan = make_plan<std::size_t>(problem, machine);
    const auto matrix = plan.make_matrix<Complex>(DefaultExec());
    plan.fill(DefaultExec(), matrices, matrix);
    expect_same_matrix(host_matrix(matrix, [](Complex z) { return z.real(); }),
                       reference_matrix(problem));
  }
}

TEST(Types, HostMemoryAndDefaultLayouts) {
  const Kokkos::DefaultHostExecutionSpace host;
  const Kokkos::View<int* [2], Kokkos::LayoutLeft, Kokkos::HostSpace> dofs("dofs", 1);
  const Kokkos::View<double* [2][2], Kokkos::LayoutLeft, Kokkos::HostSpace> K("K", 1);
  dofs(0, 0) = 1;
  for (int k = 0; k < 4; ++k) K(0, k / 2, k % 2) = 1 << k;
  const AssemblyPlan plan(host, ElementRestriction(host, dofs, 2));
  const auto A = plan.make_matrix(host);
  plan.fill(host, K, A);
  EXPECT_EQ(host_matrix(A).dense(), (Dense{{8, 4}, {2, 1}}));
}

TEST(Types, KokkosKernelsMultipliesTheMatrix) {
  const DefaultExec exec;
  const Problem problem{map_of(2, {{1, 0}}), map_of(3, {{0, 2}}), {{1, 2, 4, 8}}};
  const AssemblyPlan plan(exec, make_restriction(problem.rows), make_restriction(problem.columns));
  const auto A = plan.make_matrix(exec);
  plan.fill(exec, make_matrices(problem), A);
  const auto y = device_vector<double>({0, 0});
  KokkosSparse::spmv("N", 1.0, A, device_vector<double>({1, 10, 100}), 0.0, y);
  EXPECT_EQ(host_vector(y), (std::vector<double>{804, 201}));
}

}  // namespace
}  // namespace tenon::test
