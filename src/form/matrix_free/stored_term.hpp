// What a MatrixFree keeps of one integral, and how it gets that.
#pragma once

#include <tenon/form/detail/pipeline.hpp>

#include "../field_set.hpp"

namespace tenon::detail {

inline constexpr int most_components = 3;

/// Which entries of a point's tensor are kept.
struct TensorShape {
  int components = 1;
  /// Each component has this many derivatives, and perhaps its value. Its other terms are 0.
  int slopes = 0;
  bool has_value = false;
  bool symmetric = false;

  /// The kernels are also compiled for the shapes of diffusion and of elasticity in 3D. This gives
  /// the one that has `Usual` components or, if that is 0, `any`.
  template <int Usual>
  TENON_INLINE static TensorShape usual_or(const TensorShape& any) {
    return Usual > 0 ? TensorShape{Usual, 3, false, true} : any;
  }
  /// Calls `use` with that number, as a constant.
  template <class Use>
  void with_usual(const Use& use) const {
    if (*this == usual_or<1>({})) return use(std::integral_constant<int, 1>());
    if (*this == usual_or<3>({})) return use(std::integral_constant<int, 3>());
    use(std::integral_constant<int, 0>());
  }
  bool operator==(const TensorShape&) const = default;

  TENON_INLINE bool has(int term) const { return term == value_term ? has_value : term < slopes; }
  TENON_INLINE int terms() const { return slopes + (has_value ? 1 : 0); }
  TENON_INLINE int side() const { return components * terms(); }
  TENON_INLINE int size() const { return symmetric ? side() * (side() + 1) / 2 : side() * side(); }
  TENON_INLINE int row(int component, int term) const {
    return component * terms() + min(term, slopes);
  }
  TENON_INLINE int entry(int test, int trial) const {
    const int high = max(test, trial);
    return symmetric ? high * (high + 1) / 2 + min(test, trial) : test * side() + trial;
  }
};

/// A kernel's view of one subdomain of one integral: its tensors, its input and its element
/// vectors.
struct StoredProduct {
  TensorShape shape;
  /// Whether each item has one tensor, times the rule's weights.
  bool is_uniform;
  /// (group, entry, point, item in the group). A group's items are multiplied side by side.
  KernelView<const double, 4> tensors;
  Divisor by_group;
  KernelView<const RulePoint> points;
  /// Only for sum factorisation. Its fixed slopes are between the points, not from the nodes.
  Axes axes;
  Items items;
  /// Its nodes are by item.
  Source x;
  KernelView<double, 2> out;

  TENON_INLINE int size() const { return static_cast<int>(out.extent(0)); }
  /// One item's tensors: (entry, point).
  TENON_INLINE auto tensors_of(int item) const {
    const int group = item / by_group;
    return tensors.subview(group, Kokkos::ALL, Kokkos::ALL, item - group * tensors.extent(3));
  }
};

struct StoredTerm {
  /// Runs the integrand twice: to find the tensors' shape, and to store them. It waits, and throws
  /// as an assembly does.
  StoredTerm(Pipeline& pipeline, const Integral& integral);

  /// No other term in the program has it.
  std::uint64_t number;
  VectorScatter scatter;
  std::vector<StoredProduct> subdomains;
  /// They keep the memory of those.
  std::vector<std::tuple<Subdomain, Rule, Array<double****>>> owners;
};

}  // namespace tenon::detail
