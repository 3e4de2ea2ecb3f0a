// Reductions into many bins agree with plain loops, over ranges and teams, and allocate nothing.
#include <limits>

#include "support/error_message.hpp"
#include "support/on_device.hpp"
#include "support/tool_events.hpp"

namespace tenon::test {

using Member = Kokkos::TeamPolicy<>::member_type;

/// Gives `values(i)` to the bin `bin_of(i)`.
template <class T, Reduction R>
struct Contribute {
  KernelView<const int> bin_of;
  KernelView<const T> values;
  ScratchRequest request;
  static constexpr int per_team = 50;

  KOKKOS_FUNCTION void operator()(Index i, const Bins<T, R>& bins) const {
    if constexpr (R == Reduction::sum) bins[bin_of(i)] += values(i);
    if constexpr (R == Reduction::min) bins[bin_of(i)].min(values(i));
    if constexpr (R == Reduction::max) bins[bin_of(i)].max(values(i));
    if constexpr (R == Reduction::bit_and) bins[bin_of(i)] &= values(i);
    if constexpr (R == Reduction::bit_or) bins[bin_of(i)] |= values(i);
  }

  /// Passes the indices through scratch of its own, which the tallies must not overlap.
  KOKKOS_FUNCTION void operator()(const Member& team, const Bins<T, R>& bins) const {
    const auto items = CheckedScratch(team, request).carve<int>("items", per_team);
    Kokkos::parallel_for(Kokkos::TeamVectorRange(team, items.size()),
                         [&](int k) { items(k) = team.league_rank() * per_team + k; });
    team.team_barrier();
    Kokkos::parallel_for(Kokkos::TeamVectorRange(team, items.size()), [&](int k) {
      if (items(per_team - 1 - k) < values.size()) (*this)(items(per_team - 1 - k), bins);
    });
  }
};

void count_indices(const MultiReducer<int>& counts, int begin, int end) {
  counts.reduce(
      "test::count", Kokkos::RangePolicy<>(begin, end),
      KOKKOS_LAMBDA(int i, const Bins<int>& bins) { bins[i % bins.size()] += 1; });
}

namespace {

using testing::ElementsAre;

/// Over a range and over teams, with this back end's tallies and with a GPU's.
template <Reduction R, class T>
void expect_result(const std::vector<int>& bin_of, const std::vector<T>& values,
                   const std::vector<T>& expected) {
  const DefaultExec exec;
  const auto device_bins = device_vector(bin_of);
  const auto device_values = device_vector(values);
  constexpr int per_team = Contribute<T, R>::per_team;
  const Kokkos::RangePolicy<> range(0, static_cast<int>(values.size()));
  Kokkos::TeamPolicy<> teams(static_cast<int>(values.size()) / per_team + 1, Kokkos::AUTO,
                             detail::runs_on_host<DefaultExec> ? 1 : 4);
  const Contribute<T, R> kernel{device_bins, device_values, {teams, scratch_bytes<int>(per_team)}};
  const MultiReducer<T, R> reducer(exec, "bins", std::ssize(expected));
  for (int way = 0; way < 4; ++way) {
    if (way == 0) reducer.reduce("test::range", range, kernel);
    if (way == 1) reducer.reduce("test::teams", teams, kernel);
    if (way == 2)
      detail::tally_range<R, true>("test::range", range, kernel, detail::data_of(reducer));
    if (way == 3)
      detail::tally_teams<R, true>("test::teams", teams, kernel, detail::data_of(reducer));
    ASSERT_EQ(host_vector(reducer.values()), expected)
        << "way " << way << ", " << expected.size() << " bins";
    reducer.reset(exec);
  }
}

template <Reduction R, class T, class Combine>
void check_random(T identity, const Combine& combine) {
  const int in_scratch =
      static_cast<int>(detail::Machine::of(DefaultExec()).scratch_bytes / sizeof(T));
  std::mt19937 random(1);
  for (const int bins : {1, 3, 16, 1000, in_scratch, in_scratch + 2, 600'000}) {
    std::vector<int> bin_of(bins < 10 ? 5 : 30'000);
    std::vector<T> values;
    std::vector<T> expected(bins, identity);
    for (int& bin : bin_of) {
      bin = static_cast<int>(random() % bins);
      values.push_back(
          random() % 5 == 0 ? identity : static_cast<T>(static_cast<int>(random() % 2000) - 1000));
      expected[bin] = combine(expected[bin], values.back());
    }
    expect_result<R>(bin_of, values, expected);
  }
}

constexpr double infinity = std::numeric_limits<double>::infinity();

TEST(MultiReducer, Sums) {
  check_random<Reduction::sum>(0.0, std::plus());
  check_random<Reduction::sum>(0, std::plus());
}

TEST(MultiReducer, MinimaAndMaxima) {
  check_random<Reduction::min>(infinity, [](double a, double b) { return std::min(a, b); });
  check_random<Reduction::max>(std::numeric_limits<int>::min(),
                               [](int a, int b) { return std::max(a, b); });
}

TEST(MultiReducer, AndAndOr) {
  check_random<Reduction::bit_and>(~0U, std::bit_and());
  check_random<Reduction::bit_or>(std::uint64_t{0}, std::bit_or());
}

TEST(MultiReducer, InfinitiesAndNaN) {
  const double nan = std::numeric_limits<double>::quiet_NaN();
  std::vector<int> bin_of(1000, 0);
  std::vector<double> values(1000, 3);
  bin_of[0] = bin_of[1] = 1;
  values[0] = -infinity;
  expect_result<Reduction::sum>(bin_of, values, {3 * 998, -infinity});
  values[1] = values[500] = nan;
  expect_result<Reduction::min>(bin_of, values, {3, -infinity, infinity});
}

TEST(MultiReducer, TheFinalSumKeepsWhatRoundingWouldLose) {
  const DefaultExec exec;
  detail::Tallies<double, DefaultMemory> tallies{
      device_vector<double>({1e16}),
      detail::to_device<double**>(exec, "replicas", std::vector{1.0, 1.0, 1.0, -1e16}, 4, 1)};
  detail::gather_replicas<Reduction::sum>(exec, tallies);
  EXPECT_THAT(host_vector(tallies.values), ElementsAre(3));
  EXPECT_THAT(host_vector(tallies.replicas), testing::Each(0));
}

TEST(MultiReducer, AccumulatesResetsAndResizes) {
  const DefaultExec exec;
  MultiReducer<int> counts(exec, "counts", 3);
  count_indices(counts, 0, 3000);
  count_indices(counts, 4, 6);
  count_indices(counts, 9, 9);
  EXPECT_THAT(host_vector(counts.values()), ElementsAre(1000, 1001, 1001));
  counts.reset(exec, 7);
  count_indices(counts, 3001, 6000);
  EXPECT_THAT(host_vector(counts.values()), ElementsAre(1006, 1007, 1007));
  counts.reset(exec, device_vector<int>({10, 20, 30}));
  count_indices(counts, 0, 300);
  EXPECT_THAT(host_vector(counts.values()), ElementsAre(110, 120, 130));
  counts.resize(exec, 2);
  count_indices(counts, 0, 301);
  EXPECT_THAT(host_vector(counts.values()), ElementsAre(151, 150));
  counts.resize(exec, 0);
  count_indices(counts, 0, 0);
  EXPECT_EQ(counts.values().size(), 0U);
}

TEST(MultiReducer, AReductionAllocatesNothingAndDoesNotWait) {
  const MultiReducer<int> counts(DefaultExec(), "counts", 16);
  const ToolEvents events = record_events([&] { count_indices(counts, 0, 100'000); });
  EXPECT_THAT(events.kernels, ElementsAre("test::count", "tenon::MultiReducer::gather"));
  EXPECT_THAT(events.allocations, testing::IsEmpty());
  EXPECT_THAT(events.fences, testing::IsEmpty());
}

TEST(MultiReducer, RefusesWrongSizes) {
  const DefaultExec exec;
  EXPECT_THAT(error_message([&] { MultiReducer<int>(exec, "counts", -1); }),
              mentions("'counts'", "-1 bins"));
  EXPECT_THAT(error_message([&] {
                MultiReducer<int>(exec, "counts", 3).reset(exec, device_vector<int>({1}));
              }),
              mentions("1 values", "3 bins"));
}

}  // namespace
}  // namespace tenon::test
