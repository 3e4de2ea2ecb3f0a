// What all readers build their mesh with.
#pragma once

#include <map>
#include <set>
#include <span>
#include <tenon/io/detail/sides.hpp>
#include <tenon/mesh/detail/mesh_data.hpp>
#include <tuple>

namespace tenon::detail {

/// (node, its image) for one periodic link.
using NodePairs = std::vector<std::pair<int, int>>;

/// The cells' boundary facets whose vertices one link maps, and their images.
std::vector<SeamData> seams_of(const std::vector<ElementList>& cells,
                               const std::vector<NodePairs>& links);

/// Adds a straight facet and its image, each in the order of its lattice.
void add_to_seams(std::vector<SeamData>& seams, CellType type, std::span<const int> vertices,
                  std::span<const int> images, std::int64_t number);

/// Sorts the members of a set, and keeps each once.
void make_distinct(std::vector<int>& members);

/// Collects nodes, elements and groups as a file lists them. Its memory follows what is added.
class MeshBuilder {
 public:
  static constexpr std::size_t max_groups = 250'000;

  /// An element that was added.
  struct Added {
    const ElementList* list;
    int index;

    std::span<const int> nodes() const;
    std::span<const int> vertices() const { return nodes().first(num_vertices(list->type)); }
  };

  /// `bytes` is the size of the data, which bounds the members of groups.
  MeshBuilder(std::string source, std::size_t bytes);

  /// Returns its index.
  int add_node(const Position& position);

  /// `nodes` are indices, as the file lists them.
  Added add_element(const NodeOrder& order, std::int64_t number, std::span<const int> nodes);

  /// A facet of an element that was added. It gets that element's number.
  Added add_side(const Added& element, const CellSide& side);
  /// The same for the facet through these of the element's vertices, as VTK numbers them.
  Added add_side(const Added& element, const std::vector<int>& corners);

  /// The group is that of the element's own dimension.
  void add_to_group(const Added& element, int number);
  void name_group(int dim, int number, std::string name);
  /// Makes a group of points that fixes all between them too. See `Group` for `defers_to_facets`.
  void add_node_set(int number, std::string name, std::span<const int> nodes,
                    bool defers_to_facets = false);
  /// Throws once sets and groups have listed more members than the file's size accounts for.
  void count_members(std::size_t more);
  void allow_for(std::size_t bytes) { most_members_ += 4 * bytes; }

  void add_link(NodePairs pairs) { links_.push_back(std::move(pairs)); }

  /// The elements of the highest dimension become the cells. One that was added twice counts once,
  /// and is in the groups of both.
  MeshData finish() &&;

 private:
  struct Members {
    std::string name;
    bool is_node_set = false;
    bool defers_to_facets = false;
    std::map<const ElementList*, std::vector<int>> elements;
  };

  Members& group(int dim, int number);

  std::string source_;
  std::size_t most_members_ = 1'000'000;
  std::size_t members_ = 0;
  std::vector<double> coordinates_;
  /// By (type, order, nodes).
  std::map<std::tuple<CellType, int, std::size_t>, ElementList> elements_;
  /// By (dimension, number).
  std::map<std::pair<int, int>, Members> groups_;
  std::map<std::pair<const ElementList*, std::vector<int>>, CellSide> sides_;
  /// The lists that `add_side` has added to.
  std::set<const ElementList*> has_sides_;
  std::vector<NodePairs> links_;
};

}  // namespace tenon::detail
