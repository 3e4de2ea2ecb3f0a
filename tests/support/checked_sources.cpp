// Fills one plan from Views, functors, worksets and batches, and expects the same bits from each.
#include "checked_sources.hpp"

#include <gtest/gtest.h>

#include <limits>

#include "error_message.hpp"
#include "on_device.hpp"

namespace tenon::test {

/// Serves stored matrices in each of the other ways. An element's vector is its first column.
struct Stored {
  ElementMatrices<> all;

  KOKKOS_FUNCTION double operator()(int e, int i, int j) const { return all(e, i, j); }

  // Both add, which shows whether they start from zeros.
  KOKKOS_FUNCTION void operator()(int e, const LocalMatrix<>& K, const LocalVector<>& f) const {
    for (int i = 0; i < K.extent(0); ++i) {
      for (int j = 0; j < K.extent(1); ++j) K(i, j) += all(e, i, j);
      f(i) += all(e, i, 0);
    }
  }
  KOKKOS_FUNCTION void operator()(const Kokkos::TeamPolicy<>::member_type& team, int e,
                                  const LocalMatrix<>& K, const LocalVector<>& f) const {
    Kokkos::parallel_for(Kokkos::TeamThreadRange(team, K.extent(0)), [&](Index i) {
      for (int j = 0; j < K.extent(1); ++j) K(i, j) += all(e, i, j);
      f(i) += all(e, i, 0);
    });
  }
};

/// Worksets of 1, 0, 3, 9 and more elements, starting again in each block.
std::vector<Workset> uneven_worksets(const Map& map) {
  std::vector<Workset> worksets;
  for (int b = 0; b < std::ssize(map.blocks); ++b) {
    const int elements = map.blocks[b].elements;
    for (int first = 0, size = 1; first < elements; first += size, size *= 3) {
      worksets.push_back({first, std::min(size, elements - first), b});
      if (first == 0) worksets.push_back({1, 0, b});
    }
  }
  return worksets;
}

template <class Offset>
void check_sources(const Problem& problem, const AssemblyPlan<Offset>& plan,
                   const Expected& expected) {
  constexpr double poison = std::numeric_limits<double>::quiet_NaN();
  const DefaultExec exec;
  const auto values = device_vector(expected.added.values);
  const auto vector = device_vector(std::vector<double>(problem.rows.num_dofs()));
  const auto check = [&](const std::string& way, bool with_vector, const auto& fill) {
    for (const Update update : {Update::add, Update::overwrite}) {
      const bool adds = update == Update::add;
      SCOPED_TRACE(way + (adds ? ", adding" : ", overwriting"));
      Kokkos::deep_copy(values, adds ? expected.start : poison);
      Kokkos::deep_copy(vector, adds ? expected.start : poison);
      fill(update);
      Csr result = expected.added;
      result.values = host_vector(values);
      expect_same_matrix(result, adds ? expected.added : expected.overwritten);
      if (!with_vector) continue;
      EXPECT_EQ(host_vector(vector), reference_vector(problem, adds ? expected.start : 0));
    }
  };

  const auto matrices = make_matrices(problem);
  std::vector<Stored> functors;
  std::vector<PerTeam<Stored>> per_team;
  Index largest_element = 0;
  Index largest_block = 0;
  for (const auto& all : matrices) {
    functors.push_back({all});
    per_team.push_back({{all}});
    const auto bytes = static_cast<Index>(all.extent(1) * (all.extent(2) + 1) * sizeof(double));
    largest_element = std::max(largest_element, bytes);
    largest_block = std::max(largest_block, bytes * all.extent_int(0));
  }
  check("Views", false, [&](Update update) { plan.fill(exec, matrices, values, update); });
  check("accessors", false, [&](Update update) { plan.fill(exec, functors, values, update); });
  const auto lacks_columns = [](const auto& all) {
    return all.extent(1) > 0 && all.extent(2) == 0;
  };
  if (std::any_of(matrices.begin(), matrices.end(), lacks_columns)) {
    EXPECT_THAT(
        error_message([&] { BatchedFill(exec, plan).fill(exec, functors, values, vector); }),
        mentions("has no columns"));
    return;
  }
  const Worksets worksets(exec, plan, uneven_worksets(problem.rows));
  check("worksets", true, [&](Update update) {
    auto sum = worksets.start(exec, values, vector, update);
    for (const Workset& own : worksets) {
      const std::pair elements(own.first, own.first + own.count);
      const auto K = Kokkos::subview(matrices[own.block], elements, Kokkos::ALL, Kokkos::ALL);
      const Kokkos::View<double**, Kokkos::LayoutStride> f(
          K.data(),
          Kokkos::LayoutStride(K.extent(0), K.extent(1) * K.extent(2), K.extent(1), K.extent(2)));
      if (update == Update::add) {
        sum.add(own, K, f);
      } else {
        sum.add(own, Stored{K}, f);
      }
    }
  });
  for (const int parts : {1, 3, 25}) {
    const BatchedFill batches(exec, plan, std::max(largest_element, largest_block / parts));
    check(detail::concatenate(batches.num_batches(), " batches"), true,
          [&](Update update) { batches.fill(exec, functors, values, vector, update); });
    if (parts != 3) continue;
    check("teams", true,
          [&](Update update) { batches.fill(exec, per_team, values, vector, update); });
  }
}

template void check_sources(const Problem&, const AssemblyPlan<int>&, const Expected&);
template void check_sources(const Problem&, const AssemblyPlan<std::int64_t>&, const Expected&);

}  // namespace tenon::test
