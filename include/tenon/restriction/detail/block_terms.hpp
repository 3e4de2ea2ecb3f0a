// One block's element vectors or matrices, as the restriction's transpose reads them.
#pragma once

#include <tenon/parallel/detail/rounded.hpp>
#include <tenon/restriction/detail/any_array.hpp>
#include <tenon/restriction/detail/block_array.hpp>

namespace tenon::detail {

template <class Scalar, int Rank>
using StoredTerms = BlockArray<const Scalar, Rank>;

/// From a user's accessor.
template <class Scalar, int Rank, class Accessor>
struct AccessorTerms {
  using value_type = Scalar;
  static constexpr int rank = Rank;
  static constexpr bool is_stored = false;

  Accessor accessor;
  Rounded<Scalar> rounded = {};

  template <class Stride>
  KOKKOS_FORCEINLINE_FUNCTION const AccessorTerms& entries(int /*elements*/, int /*dofs*/) const {
    return *this;
  }
  template <class... Indices>
  KOKKOS_FORCEINLINE_FUNCTION Scalar operator()(Indices... indices) const {
    return rounded(static_cast<Scalar>(accessor(indices...)));
  }
};

/// `source` has passed `check_source`.
template <class Scalar, int Rank, class Source>
auto terms_of(const Source& source) {
  if constexpr (IsArray<Source>) {
    return StoredTerms<Scalar, Rank>(strided<const Scalar, Rank>(source));
  } else {
    return AccessorTerms<Scalar, Rank, Source>{source};
  }
}

/// A block whose element vectors are one array, in the order of the positions.
template <class Scalar>
struct DenseBlock {
  KernelView<const Scalar> values;
  /// The entries of the earlier blocks.
  Index first_entry = 0;
  int end_position = 0;

  KOKKOS_FORCEINLINE_FUNCTION Index place(int position, int components, int component) const {
    return Index{position} * components + component - first_entry;
  }
  KOKKOS_FORCEINLINE_FUNCTION Scalar operator()(int position, int components, int component) const {
    return values(place(position, components, component));
  }
};

}  // namespace tenon::detail
