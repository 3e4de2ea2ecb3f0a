#pragma once

#include <map>
#include <optional>
#include <span>
#include <tenon/mesh/detail/mesh_data.hpp>
#include <utility>

namespace tenon::detail {

/// Collects nodes, elements and groups as a file lists them. Its memory follows what is added.
class MeshBuilder {
 public:
  explicit MeshBuilder(std::string source) : source_(std::move(source)) {}

  void add_node(std::int64_t tag, const Position& position);

  /// The index of the node with this tag. Throws if any tag was added twice.
  std::optional<int> find_node(std::int64_t tag);

  /// `nodes` are indices in lattice order. `groups` are numbers of groups of the same dimension.
  void add_element(CellType type, int order, std::int64_t number, std::span<const int> nodes,
                   std::span<const int> groups);

  void name_group(int dim, int number, std::string name);

  /// The elements of the highest dimension become the cells. One that was added twice counts once,
  /// and is in the groups of both.
  MeshData finish() &&;

 private:
  using Kind = std::pair<CellType, int>;
  struct Members {
    std::string name;
    std::map<Kind, std::vector<int>> elements;
  };

  std::string source_;
  std::vector<double> coordinates_;
  /// (tag, index); the first `sorted_tags_` are in order.
  std::vector<std::pair<std::int64_t, int>> tags_;
  std::size_t sorted_tags_ = 0;
  std::map<Kind, ElementList> elements_;
  /// By (dimension, number).
  std::map<std::pair<int, int>, Members> groups_;
};

}  // namespace tenon::detail
