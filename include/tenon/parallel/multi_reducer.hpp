// Many reductions in one kernel, such as a sum for each material, with their count set at run time.
#pragma once

#include <tenon/check/detail/data_of.hpp>
#include <tenon/check/error.hpp>
#include <tenon/parallel/detail/tally_launch.hpp>

namespace tenon {

/// Reduces into a number of bins that is known at run time.
///
/// Integer results, minima and maxima are exact. A floating-point sum depends on the order of its
/// terms, which may change between runs. Each replica is a plain sum in T, so take `double` for
/// millions of terms.
///
/// No call waits. Use one instance at a time; copies share their values until one is resized.
template <class T, Reduction R = Reduction::sum, class MemorySpace = DefaultMemory>
class MultiReducer {
  static_assert(
      std::is_arithmetic_v<T> && sizeof(T) >= sizeof(int) &&
          (std::is_integral_v<T> || (R != Reduction::bit_and && R != Reduction::bit_or)),
      "Tenon: a MultiReducer takes numbers of 32 or 64 bits, and integers for bit_and and bit_or.");

 public:
  /// Each bin starts at the identity: 0 for a sum, the highest value for a minimum, and so on.
  template <class Exec>
  MultiReducer(const Exec& exec, const std::string& label, Index num_bins) {
    static_assert(detail::can_access<Exec, MemorySpace>,
                  "Tenon: the execution space cannot reach the reducer's memory space.");
    if (num_bins < 0)
      detail::fail("MultiReducer '", label, "': ", num_bins, " bins; there must be at least 0");
    data_ = detail::make_tallies<R, T, MemorySpace>(exec, label, num_bins);
  }

  Index size() const { return data_.bins(); }

  /// What the bins started at, combined with all that they have taken since.
  Kokkos::View<const T*, MemorySpace> values() const { return data_.values; }

  /// Sets every bin to one value.
  template <class Exec>
  void reset(const Exec& exec, T value = detail::identity<R, T>) const {
    detail::set_all<Exec, T>(exec, data_.values, value);
  }

  /// Sets each bin to its own value, from a contiguous View in any memory space.
  template <class Exec, class Data, class... Properties>
  void reset(const Exec& exec, const Kokkos::View<Data, Properties...>& initial) const {
    if (static_cast<Index>(initial.size()) != size()) {
      detail::fail("MultiReducer '", data_.values.label(), "': '", initial.label(), "' has ",
                   initial.size(), " values, but there are ", size(), " bins");
    }
    Kokkos::deep_copy(exec, data_.values, initial);
  }

  /// Starts again from the identity, with another number of bins.
  template <class Exec>
  void resize(const Exec& exec, Index num_bins) {
    *this = MultiReducer(exec, data_.values.label(), num_bins);
  }

  /// Calls `kernel(i, bins)` for each index of a RangePolicy. It allocates nothing.
  template <class... Properties, class Kernel>
  void reduce(const std::string& label, const Kokkos::RangePolicy<Properties...>& policy,
              const Kernel& kernel) const {
    using Policy = Kokkos::RangePolicy<Properties...>;
    constexpr bool fits =
        std::is_invocable_v<const Kernel&, typename Policy::index_type, Bins<T, R>&>;
    static_assert(fits,
                  "Tenon: over a range, a MultiReducer<T, R> calls kernel(index, const "
                  "tenon::Bins<T, R>&) const.");
    require_runnable<Policy, Kernel>();
    if constexpr (fits)
      detail::tally_range<R, !detail::runs_on_host<typename Policy::execution_space>>(
          label, policy, kernel, data_);
  }

  /// Calls `kernel(team, bins)` for each team of a TeamPolicy, which may have scratch of its own.
  /// Every thread and lane that runs `bins[b] += value` adds its value.
  template <class... Properties, class Kernel>
  void reduce(const std::string& label, const Kokkos::TeamPolicy<Properties...>& policy,
              const Kernel& kernel) const {
    using Policy = Kokkos::TeamPolicy<Properties...>;
    constexpr bool fits =
        std::is_invocable_v<const Kernel&, const typename Policy::member_type&, Bins<T, R>&>;
    static_assert(fits,
                  "Tenon: over teams, a MultiReducer<T, R> calls kernel(const member_type&, const "
                  "tenon::Bins<T, R>&) const.");
    static_assert(!detail::SizesItsScratch<Kernel>,
                  "Tenon: a MultiReducer cannot see a functor's team_shmem_size; request scratch "
                  "on the policy.");
    require_runnable<Policy, Kernel>();
    if constexpr (fits)
      detail::tally_teams<R, !detail::runs_on_host<typename Policy::execution_space>>(
          label, policy, kernel, data_);
  }

  template <class Other, class Kernel>
  void reduce(const std::string& /*label*/, const Other& /*policy*/,
              const Kernel& /*kernel*/) const {
    static_assert(sizeof(Other) == 0,
                  "Tenon: a MultiReducer takes a Kokkos::RangePolicy or TeamPolicy.");
  }

 private:
  friend detail::Access;
  template <class Policy, class Kernel>
  static constexpr void require_runnable() {
    using Exec = typename Policy::execution_space;
    static_assert(detail::can_access<Exec, MemorySpace>,
                  "Tenon: the policy's execution space cannot reach the reducer's memory space.");
    detail::require_copyable_to_device<Kernel>();
  }

  detail::Tallies<T, MemorySpace> data_;
};

}  // namespace tenon
