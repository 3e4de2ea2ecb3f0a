// What a MatrixFree keeps of one integral, and the kernels on it.
#pragma once

#include <tenon/form/detail/sampler.hpp>

namespace tenon::detail {

inline constexpr int most_components = 3;

/// Which entries of a point's tensor are kept.
struct TensorShape {
  int components = 1;
  /// Each component has the terms from `first` up to `end`. The others are 0.
  int first = 0;
  int end = 0;
  bool symmetric = false;

  KOKKOS_FORCEINLINE_FUNCTION bool has(int term) const { return term >= first && term < end; }
  KOKKOS_FORCEINLINE_FUNCTION int side() const { return components * (end - first); }
  KOKKOS_FORCEINLINE_FUNCTION int size() const {
    return symmetric ? side() * (side() + 1) / 2 : side() * side();
  }
  KOKKOS_FORCEINLINE_FUNCTION int row(int component, int term) const {
    return component * (end - first) + term - first;
  }
  KOKKOS_FORCEINLINE_FUNCTION int entry(int test, int trial) const {
    const int high = max(test, trial);
    return symmetric ? high * (high + 1) / 2 + min(test, trial) : test * side() + trial;
  }
};

/// One piece of one integral.
struct StoredPiece {
  Piece piece;
  TensorShape shape;
  /// (item, entry, point). Where each item has one tensor, times the rule's weights, there is one
  /// point and there are `weights`.
  Array<double***> tensors = {};
  Array<double*> weights = {};
  int points = 0;
  /// (row, term, function)
  Array<double***> basis = {};
  /// Only for sum factorisation. The tables are an Axis. By node, its place in a Cube.
  std::vector<double> axis_tables = {};
  Array<int*> places = {};
};

struct StoredTerm {
  ElementRestriction<> restriction;
  std::vector<StoredPiece> pieces = {};
  /// Workspace, for each piece.
  std::vector<Array<double**>> element_vectors = {};
};

struct MatrixFreeState {
  Space space;
  std::vector<StoredTerm> terms = {};
};

/// A kernel's view of a StoredPiece's tensors.
struct PointTensors {
  KernelView<const double, 3> values;
  KernelView<const double> weights;

  explicit PointTensors(const StoredPiece& stored)
      : values(stored.tensors), weights(stored.weights) {}

  /// Replaces a function's terms at one point, `at(component, term)`, by the tensor times them.
  template <class At>
  KOKKOS_FORCEINLINE_FUNCTION void multiply(const TensorShape& shape, Index item, int q,
                                            const At& at) const {
    const double weight = weights.empty() ? 1 : weights(q);
    const int point = weights.empty() ? q : 0;
    double given[most_components * basis_terms];
    const auto each_term = [&](const auto& use) {
      TENON_UNROLL
      for (int k = 0; k < most_components * basis_terms; ++k) {
        const int c = k / basis_terms;
        if (c < shape.components && shape.has(k % basis_terms)) use(k, c, k % basis_terms);
      }
    };
    each_term([&](int k, int d, int b) { given[k] = weight * at(d, b); });
    for (int c = 0; c < shape.components; ++c) {
      for (int a = shape.first; a < shape.end; ++a) {
        double sum = 0;
        each_term([&](int k, int d, int b) {
          sum += values(item, shape.entry(shape.row(c, a), shape.row(d, b)), point) * given[k];
        });
        at(c, a) = sum;
      }
    }
  }
};

/// A kernel's view of the dofs of one block of a restriction.
struct ItemDofs {
  /// (item, node)
  KernelView<const int, 2> nodes;
  DofLayout global;
  DofLayout local;

  ItemDofs(const ElementRestriction<>& restriction, int block)
      : global(data_of(restriction).dofs), local(data_of(restriction).local_dofs(block)) {
    const BlockShape& shape = data_of(restriction).blocks[block];
    nodes = KernelView(data_of(restriction).nodes)
                .part(shape.first_position, Index{shape.elements} * local.nodes)
                .reshape(shape.elements, local.nodes);
  }
};

/// Runs the integrand twice: to find the tensors' shape, and to store them. It waits, and throws as
/// an assembly does.
StoredTerm store_term(Sampler& sampler, const TermJob& job);

/// Gives a piece of hexahedra its tables, if its rule has as many points as nodes.
void prepare_axes(const DefaultExec& exec, int order, int degree, StoredPiece& stored);

/// Both set the element vectors of A x.
void apply_by_axes(const DefaultExec& exec, const StoredPiece& stored, const ItemDofs& dofs,
                   const KernelView<const double>& x, const KernelView<double, 2>& out);
void apply_by_points(const DefaultExec& exec, const StoredPiece& stored, const ItemDofs& dofs,
                     const KernelView<const double>& x, const KernelView<double, 2>& out);

/// Sets the element vectors of the entries that join each dof to component `trial` of its node.
void diagonal_by_points(const DefaultExec& exec, const StoredPiece& stored, const ItemDofs& dofs,
                        int trial, const KernelView<double, 2>& out);

}  // namespace tenon::detail
