// The results that go into a file.
#pragma once

#include <tenon/space/field.hpp>

namespace tenon {

/// Values to write, under a name. They are copied to the host at once.
struct NamedValues {
  std::string name;
  int components = 1;
  std::vector<double> values;
  /// @private The space at whose nodes the values are, if they are a Field's.
  std::optional<Space> space = {};

  /// A field on the space that is written. A vector gets three components.
  template <class V>
  NamedValues(std::string label, const Field<V>& field)
      : NamedValues(std::move(label), detail::data_of(field)) {}

  /// A double, a Vec3 or a Mat3 for each node or cell, as `recover` and `cell_means` give.
  template <class T, class... Properties>
  NamedValues(std::string label, const Kokkos::View<T*, Properties...>& view)
      // NOLINTNEXTLINE(bugprone-sizeof-expression): T may be double itself.
      : name(std::move(label)), components(sizeof(T) / sizeof(double)) {
    using Value = std::remove_const_t<T>;
    static_assert(
        std::is_same_v<Value, double> || std::is_same_v<Value, Vec3> || std::is_same_v<Value, Mat3>,
        "Tenon: values to write are doubles, Vec3s or Mat3s.");
    const detail::Array<const T*> contiguous = view;
    values = detail::to_host(DefaultExec(), detail::Array<const double*>(
                                                reinterpret_cast<const double*>(contiguous.data()),
                                                view.size() * components));
  }

 private:
  NamedValues(std::string label, const detail::AnyField& field);
};

}  // namespace tenon
