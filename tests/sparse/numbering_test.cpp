// Other codes' ways to number dofs and to lay out element matrices.
#include <Kokkos_DynRankView.hpp>
#include <numeric>

#include "support/checked_assembly.hpp"
#include "support/error_message.hpp"
#include "support/on_device.hpp"

namespace tenon::test {

/// libCEED's values: (element, column component, row component, row node, column node).
struct ComponentBlocks {
  Kokkos::View<double*> values;
  int components;
  int nodes;

  KOKKOS_FUNCTION double operator()(int e, int i, int j) const {
    const int block = (e * components + j / nodes) * components + i / nodes;
    return values((block * nodes + i % nodes) * nodes + j % nodes);
  }
};

/// Counts its calls for each local column.
struct CountingAccessor {
  Kokkos::View<int*> calls;

  KOKKOS_FUNCTION double operator()(int /*e*/, int /*i*/, int j) const {
    Kokkos::atomic_add(&calls(j), 1);
    return 1;
  }
};

namespace {

using testing::ElementsAre;

constexpr Numbering skip{.out_of_range = OutOfRange::skip};
constexpr Numbering negate{.out_of_range = OutOfRange::negate};

ElementMatrices<> k() {
  return detail::to_device<double***>(DefaultExec(), "K", std::vector<double>{1, 2, 4, 8}, 1, 2, 2);
}

ElementRestriction<> one_element(const std::vector<int>& dofs, Index size,
                                 const Numbering& numbering = {}) {
  return {DefaultExec(), device_table<int>({dofs}), size, numbering};
}

template <class Source>
Csr assemble(const ElementRestriction<>& rows, const ElementRestriction<>& columns,
             const Source& source) {
  const AssemblyPlan plan(DefaultExec(), rows, columns);
  const auto A = plan.make_matrix(DefaultExec());
  plan.fill(DefaultExec(), source, A);
  return host_matrix(A);
}

template <class Source>
Dense assemble(const ElementRestriction<>& restriction, const Source& source) {
  return assemble(restriction, restriction, source).dense();
}

TEST(Numbering, MinusOneIsAnErrorOrSkippedOrNegated) {
  EXPECT_THAT(error_message([] {
                one_element({-1, 1}, 2);
              }),
              mentions("element 0, position 0 holds dof -1"));
  const auto skipping = one_element({-1, 1}, 2, skip);
  EXPECT_EQ(assemble(skipping, k()), (Dense{{0, 0}, {0, 8}}));
  EXPECT_THAT(assemble(skipping, skipping, k()).columns, ElementsAre(1));
  EXPECT_EQ(assemble(one_element({-1, 1}, 2, negate), k()), (Dense{{1, -2}, {-4, 8}}));
}

TEST(Numbering, NegatedDofsHaveBoundsAndCombineWithSigns) {
  EXPECT_THAT(error_message([] {
                one_element({0, -3}, 2, negate);
              }),
              mentions("position 1 holds dof -3", "at least -2 and less than 2"));
  EXPECT_THAT(error_message([] {
                ElementRestriction(DefaultExec(),
                                   device_table<std::uint64_t>({{~std::uint64_t{0}}}), 2, negate);
              }),
              mentions("holds dof 18446744073709551615"));
  const ElementRestriction both(DefaultExec(), {device_table({{-1, -2}}), device_table({{-1, 1}})},
                                2, negate);
  EXPECT_EQ(assemble(both, k()), (Dense{{1, -2}, {-4, 8}}));
}

TEST(Numbering, RowsAndColumnsAreSkippedApart) {
  const auto all = one_element({0, 1}, 2);
  const auto first = one_element({0, 1}, 1, skip);
  EXPECT_EQ(assemble(first, all, k()).dense(), (Dense{{1, 2}}));
  EXPECT_EQ(assemble(all, first, k()).dense(), (Dense{{1}, {4}}));
  EXPECT_THAT(assemble(all, one_element({-1, 9}, 2, skip), k()).row_map, ElementsAre(0, 0, 0));
}

TEST(Numbering, SkippingGivesTheMatrixOfTheFreeDofs) {
  const Problem whole = with_integers(fan(40));
  Problem free = whole;
  for (int& node : free.rows.blocks[0].nodes) node = node % 2 == 0 ? node / 2 : -1;
  free.rows.num_nodes = 21;
  free.rows.skips = true;
  free.columns = free.rows;
  const Dense all = reference_matrix(whole).dense();
  const Dense kept = checked_assembly(free).dense();
  for (std::size_t i = 0; i < kept.size(); ++i) {
    for (std::size_t j = 0; j < kept.size(); ++j) ASSERT_EQ(kept[i][j], all[2 * i][2 * j]);
  }
}

TEST(Numbering, EveryDofMayBeSkipped) {
  Map map = map_of(3, {{-1, -1}, {-1, -1}});
  map.skips = true;
  EXPECT_TRUE(checked_assembly(with_integers(map)).values.empty());
}

TEST(Numbering, AnAccessorIsNotAskedForASkippedColumn) {
  Map map = map_of(2, {{-1, 1}});
  map.skips = true;
  for (const auto& machine : machines()) {
    const auto plan = make_plan(with_integers(map), machine);
    const CountingAccessor accessor{Kokkos::View<int*>("calls", 2)};
    plan.fill(DefaultExec(), accessor, plan.make_matrix(DefaultExec()));
    EXPECT_THAT(host_vector(accessor.calls), ElementsAre(0, 1));
  }
}

TEST(Layout, ViewsOfRunTimeRankAreTakenAndChecked) {
  const auto nodes = device_table({{0, 1}});
  const auto K = k();
  const ElementRestriction restriction(
      DefaultExec(), Kokkos::DynRankView<int, Kokkos::LayoutRight>(nodes.data(), 1, 2), 2);
  using Matrices = Kokkos::DynRankView<double, Kokkos::LayoutRight>;
  EXPECT_EQ(assemble(restriction, Matrices(K.data(), 1, 2, 2)), (Dense{{1, 2}, {4, 8}}));
  const auto message = [&](const auto& source) {
    return error_message([&] { assemble(restriction, source); });
  };
  EXPECT_THAT(message(Matrices("K", 1, 4)), mentions("'K' has rank 2"));
  EXPECT_THAT(message(Matrices("K", 1, 3, 3)), mentions("is 1 x 3 x 3", "needs 1 x 2 x 2"));
  EXPECT_THAT(message(KernelView<double, 3>("K", K.data(), 1, 1, 2)), mentions("is 1 x 1 x 2"));
}

TEST(Numbering, VectorsLeaveSkippedDofsOut) {
  const DefaultExec exec;
  const auto restriction = one_element({1, -1, 5}, 2, skip);
  const auto local = detail::to_device<double**>(exec, "local", std::vector<double>{3, 4, 5}, 1, 3);
  const auto global = device_vector<double>({7, 7});
  assemble_vector(exec, restriction, local, global);
  EXPECT_THAT(host_vector(global), ElementsAre(0, 3));
  gather(exec, restriction, global, local);
  EXPECT_THAT(host_vector(local), ElementsAre(3, 0, 0));
  EXPECT_THAT(host_vector(multiplicity(exec, restriction)), ElementsAre(0, 1));
}

/// The dofs that the first element gathers from.
std::vector<double> dofs_of(const ElementRestriction<>& restriction) {
  std::vector<double> numbers(restriction.num_dofs());
  std::iota(numbers.begin(), numbers.end(), 0);
  const Kokkos::View<double**> local("local", 1, restriction.dofs_per_element());
  gather(DefaultExec(), restriction, device_vector(numbers), local);
  return host_vector(local);
}

TEST(Numbering, ComponentsAtAnyStride) {
  const Components blocked{2, Ordering::blocked};
  EXPECT_THAT(dofs_of(one_element({4, 2}, 6, {blocked, 1})), ElementsAre(4, 2, 5, 3));
  EXPECT_THAT(dofs_of(one_element({4, 2}, 20, {blocked, 11})), ElementsAre(4, 2, 15, 13));
  EXPECT_THAT(dofs_of(one_element({4, 2}, 20, {{3}, 7})), ElementsAre(4, 11, 18, 2, 9, 16));
  EXPECT_THAT(dofs_of(one_element({4, 3}, 5, {blocked, -2})), ElementsAre(4, 3, 2, 1));
  EXPECT_THAT(dofs_of(one_element({-5, 2}, 6, {blocked, 1, OutOfRange::negate})),
              ElementsAre(-4, 2, -5, 3));
  // A skipped entry takes all its components with it.
  EXPECT_THAT(dofs_of(one_element({-1, 2, 4}, 7, {blocked, 3, OutOfRange::skip})),
              ElementsAre(0, 2, 4, 0, 5, 0));
}

TEST(Numbering, RefusesComponentsBeyondTheDofs) {
  EXPECT_THAT(
      error_message([] {
        one_element({0, 4}, 7, {{2}, 3});
      }),
      mentions("element 0, position 1 holds dof 4", "component 1", "stride of 3", "7 dofs"));
  EXPECT_THAT(error_message([] { one_element({0}, 7, {{2}, 0}); }), mentions("stride of 0"));
  for (const Index stride : {Index{7}, std::numeric_limits<Index>::min()}) {
    EXPECT_THAT(error_message([&] {
                  one_element({0}, 7, {{2}, stride});
                }),
                mentions("do not fit in 7 dofs"));
  }
}

TEST(Layout, ByRowsByColumnsAndInComponentBlocks) {
  using Unmanaged = Kokkos::View<const double***, Kokkos::LayoutStride, Kokkos::MemoryUnmanaged>;
  const Dense expected{{1, 2}, {4, 8}};
  const auto by_rows = device_vector<double>({1, 2, 4, 8});
  const auto by_columns = device_vector<double>({1, 4, 2, 8});
  const auto plain = one_element({0, 1}, 2);
  EXPECT_EQ(assemble(plain, Unmanaged(by_rows.data(), Kokkos::LayoutStride(1, 4, 2, 2, 2, 1))),
            expected);
  EXPECT_EQ(assemble(plain, Unmanaged(by_columns.data(), Kokkos::LayoutStride(1, 4, 2, 1, 2, 2))),
            expected);
  const Numbering ceed{{2, Ordering::blocked}, 1};
  EXPECT_EQ(assemble(one_element({0}, 2, ceed), ComponentBlocks{by_columns, 2, 1}), expected);

  std::vector<double> values(16);
  std::iota(values.begin(), values.end(), 0);
  EXPECT_EQ(assemble(one_element({0, 2}, 4, ceed), ComponentBlocks{device_vector(values), 2, 2}),
            (Dense{{0, 8, 1, 9}, {4, 12, 5, 13}, {2, 10, 3, 11}, {6, 14, 7, 15}}));
}

}  // namespace
}  // namespace tenon::test
