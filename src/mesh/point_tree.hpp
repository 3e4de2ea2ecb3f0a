// A k-d tree that finds the points within a box.
#pragma once

#include <tenon/algebra/tensor.hpp>
#include <tenon/parallel/detail/arrays.hpp>

namespace tenon::detail {

/// The middle node of each range splits it along its `axis`.
struct TreeNode {
  Vec3 x;
  int point = 0;
  int axis = 0;
};

inline void split_range(TreeNode* begin, TreeNode* end) {
  if (end - begin < 2) return;
  int axis = 0;
  double widest = 0;
  const auto along = [](int k) {
    return [k](const TreeNode& a, const TreeNode& b) { return a.x[k] < b.x[k]; };
  };
  for (int k = 0; k < 3; ++k) {
    const auto [low, high] = std::minmax_element(begin, end, along(k));
    if (high->x[k] - low->x[k] <= widest) continue;
    widest = high->x[k] - low->x[k];
    axis = k;
  }
  TreeNode* const middle = begin + (end - begin) / 2;
  std::nth_element(begin, middle, end, along(axis));
  middle->axis = axis;
  split_range(begin, middle);
  split_range(middle + 1, end);
}

/// It leaves out a point that is not finite.
inline std::vector<TreeNode> make_tree(const std::vector<Vec3>& points) {
  std::vector<TreeNode> tree;
  for (int k = 0; k < std::ssize(points); ++k) {
    if (std::isfinite(norm(points[k]))) tree.push_back({points[k], k});
  }
  split_range(tree.data(), tree.data() + tree.size());
  return tree;
}

/// Calls `accept(node)` for the points in the box, until it is true. Returns whether it was.
template <class Accept>
KOKKOS_INLINE_FUNCTION bool search_tree(const TreeNode* tree, int size, const Vec3& low,
                                        const Vec3& high, const Accept& accept) {
  constexpr int deepest = 33;
  int ranges[deepest][2] = {{0, size}};
  for (int open = 1; open > 0;) {
    --open;
    int begin = ranges[open][0];
    int end = ranges[open][1];
    while (begin < end) {
      const int middle = begin + (end - begin) / 2;
      const TreeNode& node = tree[middle];
      bool is_inside = true;
      for (int k = 0; k < 3; ++k)
        is_inside = is_inside && node.x[k] >= low[k] && node.x[k] <= high[k];
      if (is_inside && accept(node)) return true;
      if (high[node.axis] >= node.x[node.axis]) {
        ranges[open][0] = middle + 1;
        ranges[open++][1] = end;
      }
      end = low[node.axis] <= node.x[node.axis] ? middle : begin;
    }
  }
  return false;
}

}  // namespace tenon::detail
