// Tied dofs give the right P, PᵀAP and solution, and cycles and other mistakes are named.
#include <tenon/solve/solve.hpp>

#include "support/error_message.hpp"
#include "support/on_device.hpp"

namespace tenon::test {
namespace {

/// (dof, master, weight)
LinearConstraints ties_of(int size, const std::vector<std::tuple<int, int, double>>& entries) {
  std::vector<int> dofs;
  std::vector<int> masters;
  std::vector<double> weights;
  for (const auto& [dof, master, weight] : entries) {
    dofs.push_back(dof);
    masters.push_back(master);
    weights.push_back(weight);
  }
  return {DefaultExec(), size, device_vector(dofs), device_vector(masters), device_vector(weights)};
}

Matrix filled(const Problem& problem) {
  const auto plan = make_plan<std::int64_t>(problem, detail::Machine::of(DefaultExec()));
  Matrix A = plan.make_matrix(DefaultExec());
  plan.fill(DefaultExec(), make_matrices(problem), A);
  detail::fence(DefaultExec(), "test::filled");
  return A;
}

Dense triple_product(const Dense& P, const Dense& A) {
  const std::size_t size = P[0].size();
  Dense result(size, std::vector<double>(size));
  for (std::size_t k = 0; k < A.size() * A.size(); ++k) {
    const std::size_t i = k / A.size();
    const std::size_t j = k % A.size();
    for (std::size_t m = 0; m < size * size && A[i][j] != 0; ++m)
      result[m / size][m % size] += P[i][m / size] * A[i][j] * P[j][m % size];
  }
  return result;
}

TEST(LinearConstraints, ChainsAndConstantsGiveTheProlongation) {
  const LinearConstraints ties =
      ties_of(5, {{0, 3, 2}, {3, 1, 0.5}, {3, 4, 0.25}, {3, 4, 0.25}, {3, -1, 1}, {0, 1, 3}});
  EXPECT_EQ(host_vector(ties.free_dofs()), (std::vector{1, 2, 4}));
  EXPECT_EQ(host_matrix(ties.prolongation()).dense(),
            (Dense{{4, 0, 1}, {1, 0, 0}, {0, 1, 0}, {0.5, 0, 0.5}, {0, 0, 1}}));
  const Vector u("test::u", 5);
  ties.expand(device_vector<double>({2, 7, 4}), u);
  EXPECT_EQ(host_vector(u), (std::vector<double>{14, 2, 7, 4, 4}));
  std::vector<std::tuple<int, int, double>> chain;
  chain.reserve(100'000);
  for (int dof = 0; dof < 100'000; ++dof) chain.emplace_back(dof + 1, dof, -1);
  EXPECT_EQ(host_vector(ties_of(100'001, chain).prolongation().values).back(), 1);
}

TEST(LinearConstraints, TheReducedMatrixIsExactAndItsPlanServesEveryFill) {
  std::mt19937 random(5);
  for (const int tied : {0, 1, 20, 40}) {
    const Matrix A = filled(with_integers(fan(40)));
    std::vector<std::tuple<int, int, double>> entries;
    for (int k = 0; k < 2 * tied; ++k) {
      const int dof = k / 2;
      entries.emplace_back(dof, dof + 1 + random() % (40 - dof),
                           static_cast<int>(random() % 3) - 1);
    }
    const LinearConstraints ties = ties_of(41, entries);
    const ReductionPlan plan(ties, A);
    const Matrix reduced = plan.make_matrix();
    for (int fill = 0; fill < 2; ++fill) {
      plan.fill(A, reduced);
      const Csr actual = host_matrix(reduced);
      EXPECT_EQ(actual.dense(),
                triple_product(host_matrix(ties.prolongation()).dense(), host_matrix(A).dense()));
      for (int row = 0; row < ties.num_free(); ++row) {
        const auto end = actual.columns.begin() + actual.row_map[row + 1];
        EXPECT_EQ(std::adjacent_find(actual.columns.begin() + actual.row_map[row], end,
                                     std::greater_equal()),
                  end);
      }
      Kokkos::deep_copy(A.values, 3);
    }
  }
}

/// Two springs apart, the first held at 1. A tie keeps the second 2 beyond it, and a force of 3
/// pulls.
TEST(LinearConstraints, ASolveMeetsItsTiesAndItsSupports) {
  const Map springs = map_of(4, {{0, 1}, {2, 3}});
  const Matrix A = filled({springs, springs, {{1, -1, -1, 1, 1, -1, -1, 1}}});
  Constraints fixed(DefaultExec(), 4);
  fixed.fix_dofs(device_vector(std::vector{0}), 1);
  const Vector u("test::u", 4);
  solve(A, device_vector<double>({0, 0, 0, 3}), u, fixed, ties_of(4, {{2, 1, 1}, {2, -1, 2}}));
  EXPECT_THAT(host_vector(u),
              testing::Pointwise(testing::DoubleNear(1e-9), std::vector{1, 4, 6, 9}));
}

TEST(LinearConstraints, MistakesAreNamed) {
  EXPECT_THAT(error_message([] {
                ties_of(3, {{0, 1, 1}, {1, 2, 1}, {2, 0, 1}});
              }),
              mentions("depends on itself"));
  EXPECT_THAT(error_message([] { ties_of(3, {{1, 1, 1}}); }), mentions("dof 1 depends on itself"));
  EXPECT_THAT(error_message([] {
                ties_of(3, {{0, 1, 1}, {1, 3, 1}});
              }),
              mentions("entry 1", "to 3", "0 to 2"));
  EXPECT_THAT(error_message([] {
                ties_of(3, {{0, 1, std::nan("")}});
              }),
              mentions("entry 0", "nan"));
  const LinearConstraints ties = ties_of(4, {{0, 1, 1}});
  Constraints fixed(DefaultExec(), 4);
  fixed.fix_dofs(device_vector(std::vector{0}));
  EXPECT_THAT(error_message([&] { ties.reduce(fixed); }), mentions("dof 0 is fixed", "tied"));
  const ReductionPlan plan(ties, filled(with_integers(fan(3))));
  EXPECT_THAT(error_message([&] { plan.fill(filled(with_integers(fan(3))), plan.make_matrix()); }),
              mentions("graph"));
}

}  // namespace
}  // namespace tenon::test
