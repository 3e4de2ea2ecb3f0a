// Sparse matrices of small dense blocks, which need not be square. A block joins two *nodes*: on
// the finest level those of the mesh, and below it aggregates with one dof for each rigid motion.
#pragma once

#include <tenon/parallel/detail/row_lanes.hpp>
#include <tenon/sparse/linear_algebra.hpp>

namespace tenon::detail::multigrid {

/// The most dofs at a node.
inline constexpr int most_block = 6;

/// Each row's columns are ascending, with no repeats.
struct Graph {
  Array<const Index*> offsets;
  Array<const int*> columns;
  int num_columns = 0;

  int rows() const { return static_cast<int>(offsets.size()) - 1; }
  Index entries() const { return static_cast<Index>(columns.size()); }
};

/// A kernel's view of one.
struct GraphRows {
  KernelView<const Index> offsets;
  KernelView<const int> columns;

  GraphRows(const Graph& graph) : offsets(graph.offsets), columns(graph.columns) {}

  TENON_INLINE int length(Index row) const {
    return static_cast<int>(offsets(row + 1) - offsets(row));
  }
  TENON_INLINE int column(Index row, int k) const { return columns(offsets(row) + k); }

  /// The first place in the row whose column is at least `wanted`.
  TENON_INLINE int place_of(Index row, int wanted) const {
    const Index first = offsets(row);
    return first_at_least([&](int k) { return columns(first + k); }, 0, length(row), wanted);
  }
  /// The place of that very column, or -1.
  TENON_INLINE int find(Index row, int wanted) const {
    const int k = place_of(row, wanted);
    return k < length(row) && column(row, k) == wanted ? k : -1;
  }
};

template <class T>
struct BlockMatrix {
  Graph graph;
  int height = 1;
  int width = 1;
  Array<T*> values = {};

  /// Allocates the values, and does not set them. A host's products read one past the last.
  void allocate_values(const DefaultExec& exec, const std::string& label) {
    values = {};
    values = allocate<T*>(exec, "tenon::multigrid::" + label, graph.entries() * height * width + 1);
    Kokkos::deep_copy(exec, Kokkos::subview(values, Kokkos::pair(values.size() - 1, values.size())),
                      0);
  }
};

/// A size that is known when a kernel is compiled, unless `N` is 0.
template <int N>
struct Size {
  static constexpr int most = N > 0 ? N : most_block;
  int any;

  TENON_INLINE constexpr operator int() const { return N > 0 ? N : any; }
};

/// A kernel's view of a BlockMatrix. A host keeps each block in one piece, by columns. A GPU keeps
/// the same entry of all a row's blocks side by side, since its lanes read one block each.
template <class T, int H, int W>
struct BlockRows : GraphRows {
  KernelView<T> values;
  Size<H> height;
  Size<W> width;
  /// The blocks that `values` leaves out at its start.
  Index skipped = 0;

  template <class Stored>
  BlockRows(const BlockMatrix<Stored>& matrix)
      : GraphRows(matrix.graph),
        values(matrix.values),
        height{matrix.height},
        width{matrix.width} {}

  struct Block {
    const BlockRows& all;
    Index first;
    int stride;

    TENON_INLINE T& operator()(int i, int j) const {
      return all.values(first + (j * all.height + i) * (runs_on_host<DefaultExec> ? 1 : stride));
    }
  };

  /// That at place k of a row.
  TENON_INLINE Block block(Index row, int k) const {
    const Index first = offsets(row) - skipped;
    if constexpr (runs_on_host<DefaultExec>) return {*this, (first + k) * (height * width), 1};
    return {*this, first * (height * width) + k, length(row)};
  }
};

/// The blocks of a matrix by columns.
struct Transpose {
  /// Its rows are that matrix's columns.
  Graph graph;
  /// By entry: the block's place in its own row.
  Array<int*> places;
};

Transpose transposed(const DefaultExec& exec, const Graph& graph);

/// The graph of the product of two matrices.
Graph product_graph(const DefaultExec& exec, const Graph& left, const Graph& right);

/// Calls `use(Size)` with one of the sizes for which kernels are compiled.
template <class Use>
void with_size(int size, const Use& use) {
  if (size == 1) return use(Size<1>{size});
  if (size == 2) return use(Size<2>{size});
  if (size == 3) return use(Size<3>{size});
  if (size == 6) return use(Size<6>{size});
  use(Size<0>{size});
}

/// The same for a prolongator's blocks, from the dofs of a coarse node to those of a fine one.
template <class Use>
void with_shape(int height, int width, const Use& use) {
  if (height == width) return with_size(height, [&](auto size) { use(size, size); });
  if (height == 2 && width == 3) return use(Size<2>{height}, Size<3>{width});
  if (height == 3 && width == 6) return use(Size<3>{height}, Size<6>{width});
  use(Size<0>{height}, Size<0>{width});
}

}  // namespace tenon::detail::multigrid
