// How the pointwise stage gets the argument for each kind of input.
//
// A driver hands it an `at`, which stands for one point of one item. That has `point(reads)`,
// `field<V>(input)`, `witness(input, reads)`, `host_value(input)`, `datum()`, `sides()` and
// `test_axes()`. The last gives the gradients of the reference coordinates, or AlongXyz.
#pragma once

#include <tenon/form/detail/terms.hpp>
#include <tenon/form/point_data.hpp>

namespace tenon::detail {

/// A vector's gradient is by (component, axis), and its Terms are by (axis, component).
template <class T>
TENON_INLINE Vec3Of<T> swapped(const Vec3Of<T>& slopes) {
  if constexpr (Number<T>) {
    return slopes;
  } else {
    return transpose(slopes);
  }
}

/// An integrand's view of terms along x, y and z.
template <Role R, class T>
TENON_INLINE FunctionAtPoint<T, R> argument(const Terms<T>& terms, const Witness& witness) {
  return {terms.value, swapped(terms.slope), witness};
}

template <class V>
struct FieldReader {
  using Value = Known<V>;
  static constexpr int sources = 1;

  template <class At>
  TENON_INLINE Value operator()(const At& at, int input, Reads* reads) const {
    return argument<Role::known>(at.template field<V>(input), at.witness(input, reads));
  }
};

/// A field on both sides of interior facets.
template <class V>
struct BothSides {
  Field<V> field;
};

template <class V>
struct SidesReader {
  using Value = Sides<Known<V>>;
  static constexpr int sources = 2;

  template <class At>
  TENON_INLINE Value operator()(const At& at, int input, Reads* reads) const {
    return {FieldReader<V>()(at, input, reads), FieldReader<V>()(at, input + 1, reads)};
  }
};

struct HostReader {
  using Value = double;
  static constexpr int sources = 1;

  bool is_zero;

  template <class At>
  TENON_INLINE Value operator()(const At& at, int input, Reads* /*reads*/) const {
    return is_zero ? 0 : at.host_value(input);
  }
};

template <class T>
struct DataReader {
  using Value = const T&;
  static constexpr int sources = 1;

  KernelView<const T> values;

  template <class At>
  TENON_INLINE Value operator()(const At& at, int /*input*/, Reads* reads) const {
    return Witness{reads}.saw(Read::place, values(at.datum()));
  }
};

// Each adds an input to those of an integral, and returns its reader.

template <class V>
FieldReader<V> add_input(std::vector<Input>& all, const Field<V>& field, int side = 0) {
  all.emplace_back(FieldInput{data_of(field), side});
  return {};
}
template <class V>
SidesReader<V> add_input(std::vector<Input>& all, const BothSides<V>& both) {
  for (const int side : {0, 1}) add_input(all, both.field, side);
  return {};
}
inline HostReader add_input(std::vector<Input>& all, const OnHost& host) {
  all.emplace_back(host.function);
  return {!host.function};
}
template <class T>
DataReader<T> add_input(std::vector<Input>& all, const PointData<T>& data) {
  all.emplace_back(data_of(data));
  return {data.values()};
}

template <class T>
concept IsInput = requires(std::vector<Input>& all, const T& input) {
  detail::add_input(all, input);
};

template <class T>
using ReaderOf =
    decltype(detail::add_input(std::declval<std::vector<Input>&>(), std::declval<const T&>()));

/// What an integrand gets for an input.
template <class T>
using ValueOf = typename ReaderOf<T>::Value;

template <class T>
const T& on_both_sides(const T& input) {
  return input;
}
template <class V>
BothSides<V> on_both_sides(const Field<V>& field) {
  return {field};
}

}  // namespace tenon::detail
