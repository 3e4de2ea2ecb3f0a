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
  int usual() const { return *this == usual_or<1>({}) ? 1 : *this == usual_or<3>({}) ? 3 : 0; }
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

/// One piece of one integral.
struct StoredPiece {
  Piece piece;
  TensorShape shape;
  /// Whether each item has one tensor, times the rule's weights.
  bool is_uniform;
  /// The rule of the product, which keeps the memory of the basis.
  Rule rule;
  BasisTable basis;
  /// (group, entry, point, item in the group). A group's items are multiplied side by side.
  Array<double****> tensors = {};
  /// Only for sum factorisation. The tables are an AxisTables. By node, its place in a Cube.
  std::vector<double> axis_tables = {};
  Array<int*> places = {};
};

struct StoredTerm {
  VectorScatter scatter;
  std::vector<StoredPiece> pieces = {};
};

struct MatrixFreeState {
  Space space;
  std::vector<StoredTerm> terms = {};
};

/// Runs the integrand twice: to find the tensors' shape, and to store them. It waits, and throws as
/// an assembly does.
StoredTerm store_term(Pipeline& pipeline, const Integral& integral);

/// Gives a piece of hexahedra its tables, if sum factorisation suits its rule.
void prepare_axes(const DefaultExec& exec, int order, int degree, StoredPiece& stored);

}  // namespace tenon::detail
