// The handle through which a kernel contributes to a MultiReducer's sums, minima or maxima.
#pragma once

#include <tenon/check/kernel_view.hpp>
#include <tenon/parallel/detail/combine.hpp>

namespace tenon {

/// What a MultiReducer hands to a kernel. `bins[b]` takes the one operation of its reduction:
/// `+= value`, `.min(value)`, `.max(value)`, `&= value` or `|= value`. It cannot be read.
template <class T, Reduction R = Reduction::sum>
class Bins {
 public:
  class Bin {
   public:
    KOKKOS_FORCEINLINE_FUNCTION void operator+=(T value) const { take<Reduction::sum>(value); }
    KOKKOS_FORCEINLINE_FUNCTION void min(T value) const { take<Reduction::min>(value); }
    KOKKOS_FORCEINLINE_FUNCTION void max(T value) const { take<Reduction::max>(value); }
    KOKKOS_FORCEINLINE_FUNCTION void operator&=(T value) const { take<Reduction::bit_and>(value); }
    KOKKOS_FORCEINLINE_FUNCTION void operator|=(T value) const { take<Reduction::bit_or>(value); }

   private:
    friend Bins;
    KOKKOS_FORCEINLINE_FUNCTION Bin(T& tally, bool is_shared)
        : tally_(tally), is_shared_(is_shared) {}

    template <Reduction Used>
    KOKKOS_FORCEINLINE_FUNCTION void take(T value) const {
      static_assert(Used == R, "Tenon: a bin takes only the operation of its Reduction.");
      if (is_shared_) {
        detail::combine_atomically<R>(tally_, value);
      } else {
        tally_ = detail::combine<R>(tally_, value);
      }
    }

    T& tally_;
    bool is_shared_;
  };

  KOKKOS_FORCEINLINE_FUNCTION Bin operator[](detail::Located<Index> bin) const {
    return {tallies_(bin), is_shared_};
  }

  KOKKOS_FORCEINLINE_FUNCTION Index size() const { return tallies_.size(); }

  /// @private One replica of the tallies, and whether other threads add to it too.
  KOKKOS_FORCEINLINE_FUNCTION Bins(const KernelView<T, 1, Kokkos::LayoutStride>& tallies,
                                   bool is_shared)
      : tallies_(tallies), is_shared_(is_shared) {}

 private:
  KernelView<T, 1, Kokkos::LayoutStride> tallies_;
  bool is_shared_;
};

}  // namespace tenon
