// What an integrand is given at a quadrature point.
#pragma once

#include <tenon/algebra/tensor.hpp>
#include <tenon/form/detail/reads.hpp>

namespace tenon {

/// Where an integrand is being evaluated.
class Point {
 public:
  Point() = default;
  /// @private
  TENON_INLINE Point(const Vec3& position, const Vec3& unit_normal, double size, int group_number,
                     int cell_index, detail::Reads* reads = nullptr)
      : x_(position),
        normal_(unit_normal),
        cell_size_(size),
        group_(group_number),
        cell_(cell_index),
        witness_{reads} {}

  TENON_INLINE const Vec3& x() const { return witness_.saw(Read::place, x_); }
  /// Of length 1: outward on the boundary, and the file's on a facet inside the body. Within a cell
  /// it is that of a surface, or 0.
  TENON_INLINE const Vec3& normal() const { return witness_.saw(Read::place, normal_); }
  /// The longest distance between two of the cell's vertices; on an interior facet, the lesser.
  TENON_INLINE double cell_size() const { return witness_.saw(Read::cell, cell_size_); }
  /// The number of the group that the integral is over. Over all cells, it is that of the mesh's
  /// first group that holds the cell, or 0.
  TENON_INLINE int group() const { return witness_.saw(Read::cell, group_); }
  /// The cell's place in the mesh, counted through `Mesh::cells()`. It indexes your own data.
  TENON_INLINE int cell() const { return witness_.saw(Read::cell, cell_); }

 private:
  using Read = detail::Read;

  Vec3 x_;
  Vec3 normal_;
  double cell_size_ = 0;
  int group_ = 0;
  int cell_ = 0;
  detail::Witness witness_;
};

namespace detail {

enum class Role { trial, test, known, varied };

/// `V`, which is a number or a Vec3Of numbers, with numbers of another type.
template <class Real, class V>
using WithNumbers = std::conditional_t<Number<V>, Real, Vec3Of<Real>>;

template <class To, class From>
TENON_INLINE To converted(const From& x) {
  if constexpr (Number<From>) {
    return x;
  } else {
    return vec_of(
        [&](int k) { return converted<std::remove_cvref_t<decltype(To().entries[0])>>(x[k]); });
  }
}

struct Unseen;

/// `Value` is a number or a Vec3Of numbers.
template <class Value, Role R>
class FunctionAtPoint {
 public:
  TENON_INLINE FunctionAtPoint(const Value& own_value, const Vec3Of<Value>& gradient,
                               const Witness& witness = {})
      : value_(own_value), gradient_(gradient), witness_(witness) {}

  /// An integrand may take an input as an Unknown or a Varied, to be differentiated by it.
  template <class Plain>
  requires(!std::is_same_v<Value, Plain> &&
           std::is_same_v<Plain, decltype(value_of(Value()))>) TENON_INLINE
      FunctionAtPoint(const FunctionAtPoint<Plain, Role::known>& known)
      : FunctionAtPoint(converted<Value>(known.value_), converted<Vec3Of<Value>>(known.gradient_),
                        known.witness_) {}

  TENON_INLINE const Value& value() const { return witness_.saw(witness_.of_value, value_); }
  TENON_INLINE const Vec3Of<Value>& grad() const {
    return witness_.saw(witness_.of_gradient, gradient_);
  }

  /// For vectors.
  TENON_INLINE auto div() const { return trace(grad()); }
  TENON_INLINE Value curl() const {
    const Vec3Of<Value>& g = grad();
    return {{g[2][1] - g[1][2], g[0][2] - g[2][0], g[1][0] - g[0][1]}};
  }

 private:
  template <class, Role>
  friend class FunctionAtPoint;
  friend Unseen;

  Value value_;
  Vec3Of<Value> gradient_;
  Witness witness_;
};

}  // namespace detail

/// The trial function at a point. It has `value()` and `grad()`. `V` is Scalar or Vec3, and a Vec3
/// has `div()` and `curl()` too.
template <class V>
using Trial = detail::FunctionAtPoint<V, detail::Role::trial>;
/// The test function, with the members of a Trial.
template <class V>
using Test = detail::FunctionAtPoint<V, detail::Role::test>;
/// A Field that was passed as an input, with the members of a Trial.
template <class V>
using Known = detail::FunctionAtPoint<V, detail::Role::known>;
/// The solution in a nonlinear residual. Its numbers are Duals.
template <class V>
using Unknown = Trial<detail::WithNumbers<Dual, V>>;
/// The solution in an energy or an objective. Its numbers are Dual2s.
template <class V>
using Varied = detail::FunctionAtPoint<detail::WithNumbers<Dual2, V>, detail::Role::varied>;

/// One of those on both sides of an interior facet. The normal points from inside to outside.
template <class Function>
struct Sides {
  Function inside;
  Function outside;

  TENON_INLINE Function jump() const {
    return {inside.value() - outside.value(), inside.grad() - outside.grad()};
  }
  TENON_INLINE Function mean() const {
    return {0.5 * (inside.value() + outside.value()), 0.5 * (inside.grad() + outside.grad())};
  }
};

}  // namespace tenon
