// How a point kernel gets the value of each kind of input.
#pragma once

#include <tenon/form/point_data.hpp>

namespace tenon::detail {

template <class V>
struct FieldReader {
  KOKKOS_FORCEINLINE_FUNCTION Known<V> operator()(const PointBatch& batch, Index i,
                                                  int input) const {
    const auto three = [&](int first) {
      return Vec3{{batch.inputs(i, input, first), batch.inputs(i, input, first + 1),
                   batch.inputs(i, input, first + 2)}};
    };
    if constexpr (Number<V>) {
      return {batch.inputs(i, input, 0), three(3)};
    } else {
      return {three(0), {{three(3), three(6), three(9)}}};
    }
  }
};

struct HostReader {
  bool is_zero;

  KOKKOS_FORCEINLINE_FUNCTION double operator()(const PointBatch& batch, Index i, int input) const {
    return is_zero ? 0 : batch.inputs(i, input, 0);
  }
};

template <class T>
struct DataReader {
  KernelView<const T> values;

  KOKKOS_FORCEINLINE_FUNCTION const T& operator()(const PointBatch& batch, Index i,
                                                  int /*input*/) const {
    return values(batch.frames(i).datum);
  }
};

template <class V>
Input erased(const Field<V>& field) {
  return field.data();
}
inline Input erased(const OnHost& host) { return host.function; }
template <class T>
Input erased(const PointData<T>& data) {
  return data.layout();
}

template <class V>
FieldReader<V> reader(const Field<V>& /*field*/) {
  return {};
}
inline HostReader reader(const OnHost& host) { return {!host.function}; }
template <class T>
DataReader<T> reader(const PointData<T>& data) {
  return {data.values()};
}

template <class T>
concept IsInput = requires(const T& input) {
  detail::reader(input);
};

template <class Source>
using ReaderOf = decltype(detail::reader(std::declval<const Source&>()));

/// What an integrand gets for an input.
template <class Source>
using ValueOf = std::invoke_result_t<ReaderOf<Source>, const PointBatch&, Index, int>;

/// A tuple of readers that a kernel can hold.
template <class... All>
struct Readers {
  template <class Pass, class... Values>
  KOKKOS_FORCEINLINE_FUNCTION void run(const Pass& pass, const PointBatch& batch, Index i,
                                       const Values&... values) const {
    pass(batch, i, values...);
  }
};

template <class First, class... Rest>
struct Readers<First, Rest...> {
  First first;
  Readers<Rest...> rest;

  explicit Readers(const First& own, const Rest&... others) : first(own), rest{others...} {}

  /// Calls `pass` with each input's value at point i.
  template <class Pass, class... Values>
  KOKKOS_FORCEINLINE_FUNCTION void run(const Pass& pass, const PointBatch& batch, Index i,
                                       const Values&... values) const {
    rest.run(pass, batch, i, values..., first(batch, i, static_cast<int>(sizeof...(Values))));
  }
};

}  // namespace tenon::detail
