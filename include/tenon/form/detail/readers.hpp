// How a point kernel gets the value of each kind of input, `at` a BatchPoint or a PackedPoint.
#pragma once

#include <tenon/form/point_data.hpp>

namespace tenon::detail {

template <class V>
struct FieldReader {
  template <class At>
  KOKKOS_FORCEINLINE_FUNCTION Known<V> operator()(const At& at, int input) const {
    const auto three = [&](int first) {
      return Vec3{{at.input(input, first), at.input(input, first + 1), at.input(input, first + 2)}};
    };
    if constexpr (Number<V>) {
      return {at.input(input, 0), three(3)};
    } else {
      return {three(0), {{three(3), three(6), three(9)}}};
    }
  }
};

/// A field on both sides of interior facets. It counts as two inputs.
template <class V>
struct BothSides {
  Field<V> field;
};

template <class V>
struct SidesReader {
  template <class At>
  KOKKOS_FORCEINLINE_FUNCTION Sides<Known<V>> operator()(const At& at, int input) const {
    return {FieldReader<V>()(at, input), FieldReader<V>()(at, input + 1)};
  }
};

template <class Reader>
inline constexpr int inputs_of = 1;
template <class V>
inline constexpr int inputs_of<SidesReader<V>> = 2;

struct HostReader {
  bool is_zero;

  KOKKOS_FORCEINLINE_FUNCTION double operator()(const BatchPoint& at, int input) const {
    return is_zero ? 0 : at.input(input, 0);
  }
  /// Packs serve only empty functions.
  KOKKOS_FORCEINLINE_FUNCTION double operator()(const PackedPoint& /*at*/, int /*input*/) const {
    return 0;
  }
};

template <class T>
struct DataReader {
  KernelView<const T> values;

  template <class At>
  KOKKOS_FORCEINLINE_FUNCTION const T& operator()(const At& at, int /*input*/) const {
    return values(at.datum());
  }
};

template <class V>
void add_input(std::vector<Input>& all, const Field<V>& field) {
  all.emplace_back(data_of(field));
}
template <class V>
void add_input(std::vector<Input>& all, const BothSides<V>& both) {
  for (const int side : {0, 1}) add_input(all, on_side(both.field, side));
}
inline void add_input(std::vector<Input>& all, const OnHost& host) {
  all.emplace_back(host.function);
}
template <class T>
void add_input(std::vector<Input>& all, const PointData<T>& data) {
  all.emplace_back(data_of(data));
}

template <class V>
SidesReader<V> reader(const BothSides<V>& /*both*/) {
  return {};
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
using ValueOf = std::invoke_result_t<ReaderOf<Source>, const BatchPoint&, int>;

/// A tuple of readers that a kernel can hold.
template <class... All>
struct Readers {
  template <int Input = 0, class Use, class At, class... Values>
  KOKKOS_FORCEINLINE_FUNCTION void run(const Use& use, const At& /*at*/,
                                       const Values&... values) const {
    use(values...);
  }
};

template <class First, class... Rest>
struct Readers<First, Rest...> {
  First first;
  Readers<Rest...> rest;

  explicit Readers(const First& own, const Rest&... others) : first(own), rest{others...} {}

  /// Calls `use` with the `values`, and then each input's.
  template <int Input = 0, class Use, class At, class... Values>
  KOKKOS_FORCEINLINE_FUNCTION void run(const Use& use, const At& at,
                                       const Values&... values) const {
    rest.template run<Input + inputs_of<First>>(use, at, values..., first(at, Input));
  }
};

}  // namespace tenon::detail
