// How the pointwise stage gets the argument for each kind of input.
//
// A driver hands it an `at`, which is a PassPoint that also has `sources`, `point(reads)`,
// `field<V>(input)` and `test_axes()`: the gradients of the reference coordinates, or AlongXyz.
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

/// The other way. It does not count as a read.
struct Unseen {
  template <class T, Role R>
  TENON_INLINE static Terms<T> terms(const FunctionAtPoint<T, R>& function) {
    return {swapped(function.gradient_), function.value_};
  }
  template <class T, Role R>
  TENON_INLINE static Witness witness(const FunctionAtPoint<T, R>& function) {
    return function.witness_;
  }
};

/// The function `on_side(0)` or, on an interior facet, the Sides of that and `on_side(1)`.
template <bool IsInterior, class OnSide>
TENON_INLINE auto on_sides(const OnSide& on_side) {
  if constexpr (IsInterior) {
    return Sides<decltype(on_side(0))>{on_side(0), on_side(1)};
  } else {
    return on_side(0);
  }
}

template <class V, bool IsInterior>
struct FieldReader {
  using Value = std::conditional_t<IsInterior, Sides<Known<V>>, Known<V>>;
  static constexpr int sources = IsInterior ? 2 : 1;

  template <class At>
  TENON_INLINE Value operator()(const At& at, int input, Reads* reads) const {
    return on_sides<IsInterior>([&](int side) {
      return argument<Role::known>(at.template field<V>(input + side),
                                   at.sources[input + side].witness(reads));
    });
  }
};

struct HostReader {
  using Value = double;
  static constexpr int sources = 1;

  template <class At>
  TENON_INLINE Value operator()(const At& at, int input, Reads* /*reads*/) const {
    const KernelView<const double>& values = at.sources[input].values;
    return values.empty() ? 0 : values(Index{at.item} * at.pass.points + at.q);
  }
};

template <class T>
struct DataReader {
  using Value = const T&;
  static constexpr int sources = 1;

  KernelView<const T> values;

  template <class At>
  TENON_INLINE Value operator()(const At& at, int /*input*/, Reads* reads) const {
    const Index first = at.pass.labels.first_datum + Index{at.cell} * at.pass.points;
    return Witness{reads}.saw(Read::place, values(first + at.q));
  }
};

struct ParameterReader {
  using Value = double;
  static constexpr int sources = 1;

  KernelView<const double> value;

  template <class At>
  TENON_INLINE Value operator()(const At& /*at*/, int /*input*/, Reads* /*reads*/) const {
    return value(0);
  }
};

// Each adds an input to those of a term, and returns its reader.

template <bool IsInterior, class V>
FieldReader<V, IsInterior> add_input(std::vector<Input>& all, const Field<V>& field) {
  for (int side = 0; side < (IsInterior ? 2 : 1); ++side) all.push_back({data_of(field), side});
  return {};
}
template <bool IsInterior>
HostReader add_input(std::vector<Input>& all, const OnHost& host) {
  all.push_back({.function = host.function});
  return {};
}
template <bool IsInterior, class T>
DataReader<T> add_input(std::vector<Input>& all, const PointData<T>& data) {
  all.push_back({.data = data_of(data), .owner = data.values()});
  return {data.values()};
}
template <bool IsInterior>
ParameterReader add_input(std::vector<Input>& all, const Parameter& parameter) {
  all.push_back({.owner = data_of(parameter)});
  return {data_of(parameter)};
}

template <class T, bool IsInterior = false>
using ReaderOf = decltype(detail::add_input<IsInterior>(std::declval<std::vector<Input>&>(),
                                                        std::declval<const T&>()));

/// What an integrand over cells gets for an input.
template <class T>
using ValueOf = typename ReaderOf<T>::Value;

/// A tuple that a kernel can hold.
template <class... All>
struct List {
  static constexpr int sources = 0;
};
template <class First, class... Rest>
struct List<First, Rest...> {
  static constexpr int sources = (First::sources + ... + Rest::sources);

  First first;
  List<Rest...> rest;

  explicit List(const First& own, const Rest&... others) : first(own), rest{others...} {}
};

/// Returns `use(items...)`.
template <class... All, class Use, class... Done>
auto spread(const List<All...>& list, const Use& use, const Done&... done) {
  if constexpr (sizeof...(All) == 0) {
    return use(done...);
  } else {
    return spread(list.rest, use, done..., list.first);
  }
}

/// Calls `use` with the `values`, and then with what each reader gives, from source `Input` on.
template <int Input, class... Readers, class At, class Use, class... Values>
TENON_INLINE void read_inputs(const List<Readers...>& readers, const At& at, Reads* reads,
                              const Use& use, const Values&... values) {
  if constexpr (sizeof...(Readers) == 0) {
    use(values...);
  } else {
    read_inputs<Input + decltype(readers.first)::sources>(readers.rest, at, reads, use, values...,
                                                          readers.first(at, Input, reads));
  }
}

}  // namespace tenon::detail
