// A mesh: its cells and its groups, and the ways to make one from another.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <tenon/compat/kokkos.hpp>
#include <tenon/element/cell_type.hpp>
#include <tenon/mesh/detail/mesh_data.hpp>
#include <tenon/parallel/ranks.hpp>
#include <tenon/restriction/detail/integer_table.hpp>
#include <vector>

namespace tenon {

/// (point, 3).
using Coordinates = Kokkos::View<const double**, Kokkos::LayoutRight, DefaultMemory>;
/// (node, axis), in any layout, with 1 to 3 axes.
using AnyCoordinates = Kokkos::View<const double**, Kokkos::LayoutStride, DefaultMemory>;
using Indices = Kokkos::View<int*, DefaultMemory>;

/// Elements of one type and one order of geometry.
struct CellBlock {
  CellType type = CellType::point;
  int order = 1;
  /// (element, node), in the order that docs/meshes.md gives, which is not VTK's.
  Kokkos::View<int**, Kokkos::LayoutRight, DefaultMemory> nodes;
  /// The file's number for each element, or for the one that it was refined from.
  Kokkos::View<std::int64_t*, DefaultMemory> numbers;

  int size() const { return static_cast<int>(nodes.extent(0)); }
  int width() const { return static_cast<int>(nodes.extent(1)); }
};

namespace detail {

struct Part;

CellBlock block_from_vtk_order(CellType type, const IntegerTable& given);

/// Facets, and those that a periodic link maps them to, vertex by vertex.
struct Seam {
  CellBlock facets;
  CellBlock images;
};

/// What all copies of one mesh have in common, however they are moved or joined.
struct MeshIdentity {
  /// No other mesh of the program has it.
  std::int64_t number;
  /// For each block, its cells in the order that every space has. The first space sets it.
  std::vector<Indices> cell_order;

  MeshIdentity();
};

struct MeshExtras {
  /// The `links` are a file's, and the `seams` those that are in force.
  std::vector<Seam> links = {};
  std::vector<Seam> seams = {};
  /// Null unless the mesh is distributed.
  std::shared_ptr<const Part> part = {};
  std::shared_ptr<const InputDeck> deck = {};
  std::shared_ptr<MeshIdentity> identity = std::make_shared<MeshIdentity>();
};

}  // namespace detail

/// Copies a View of (element, node), of any integer type and layout. The nodes are in VTK's order,
/// and their count gives the order of the geometry. An element's number is its row.
template <class Nodes>
CellBlock make_block(CellType type, const Nodes& nodes) {
  static_assert(detail::rank_of<Nodes> == 2 && std::is_integral_v<typename Nodes::value_type> &&
                    detail::can_access<DefaultExec, typename Nodes::memory_space>,
                "Tenon: a block's nodes are an integer View of (element, node) on the device.");
  return detail::block_from_vtk_order(type, detail::IntegerTable(nodes));
}

/// A named set of cells, or of elements of a lower dimension.
struct Group {
  std::string name;
  int number = 0;
  int dim = 0;
  /// For a group of cells: its members in each of the mesh's blocks, ascending.
  std::vector<Indices> cells = {};
  /// For a group of lower dimension: its elements, as the file orients them.
  std::vector<CellBlock> elements = {};
  /// For points: whether their dofs include those of the edges, facets and cells between them.
  bool is_node_set = false;
  /// @private Those elements, once the mesh is refined.
  std::vector<CellBlock> spanned = {};
  /// @private A node set that a file writes beside a group of facets yields to it, where a selector
  /// fits both.
  bool defers_to_facets = false;

  std::int64_t size() const;
};

/// Cells in the default memory space. Copies share their arrays.
class Mesh {
 public:
  /// Copies the coordinates. Throws an Error, with the element's number, if a node or a member of a
  /// group is out of range, or a cell is tangled or flat, or is folded over its neighbour.
  Mesh(const AnyCoordinates& coordinates, std::vector<CellBlock> cells,
       std::vector<Group> groups = {});

  /// The file that the mesh came from.
  const std::string& source() const { return source_; }
  /// The dimension of the cells. Coordinates always have three.
  int dim() const { return dimension(cells_.front().type); }
  std::int64_t num_cells() const;
  const Coordinates& coordinates() const { return coordinates_; }
  const std::vector<CellBlock>& cells() const { return cells_; }
  const std::vector<Group>& groups() const { return *groups_; }

  /// The group with this name or number; "NAME@DIM" picks a dimension. "@boundary" is every facet
  /// that belongs to one cell. Throws an Error unless exactly one group fits.
  Group group(std::string_view selector) const;

  /// The highest order of any block's geometry.
  int geometry_order() const;
  /// The lowest and the highest coordinates of the cells' nodes on this rank.
  std::array<Position, 2> bounds() const;
  /// Whether each block of cells has one z, but for a file's rounding.
  bool has_constant_z() const;

  /// Those that share the mesh. It is one alone unless the mesh is distributed.
  Ranks ranks() const;
  /// This rank's cells without its ghosts.
  std::int64_t num_owned_cells() const;
  /// Null unless the mesh is from an Abaqus or an Exodus file.
  const InputDeck* deck() const { return extras_.deck.get(); }

  /// Moves the nodes, for every copy of the mesh and every space on it. Throws an Error, and
  /// changes nothing, if a cell would be tangled, flat or turned inside out.
  void move_to(const AnyCoordinates& coordinates) const;

  /// @private
  explicit Mesh(const detail::MeshData& data);
  /// @private
  Mesh(std::string source, Coordinates coordinates, std::vector<CellBlock> cells,
       std::vector<Group> groups, detail::MeshExtras extras);

  /// @private The periodic links of its file, whether they are in force or not.
  const std::vector<detail::Seam>& links() const { return extras_.links; }
  /// @private The joins that are in force.
  const std::vector<detail::Seam>& seams() const { return extras_.seams; }
  /// @private
  Mesh with_seams(std::vector<detail::Seam> links, std::vector<detail::Seam> seams) const;
  /// @private Null unless the mesh is distributed.
  const detail::Part* part() const { return extras_.part.get(); }
  /// @private
  detail::MeshIdentity* identity() const { return extras_.identity.get(); }

 private:
  std::string source_;
  Coordinates coordinates_;
  std::vector<CellBlock> cells_;
  /// There may be thousands, and a mesh is copied often.
  std::shared_ptr<const std::vector<Group>> groups_;
  detail::MeshExtras extras_;
};

/// The unit interval, square or cube with n cells a side: 2 triangles a square, and 2 prisms or 6
/// tetrahedra a cube. Its sides are the groups "xmin", "xmax", "ymin" and so on.
Mesh make_box(CellType type, int n);

/// The same mesh, with the periodic links of its file in force: a space on it has one dof where the
/// two sides had two, and they are no longer boundary. Throws an Error if there are no links.
Mesh make_periodic(const Mesh& mesh);

/// The same for two groups of facets, one of which is the other shifted.
Mesh make_periodic(const Mesh& mesh, std::string_view one, std::string_view other);

/// Halves every edge, `times` over. Groups are kept, and so is the shape of curved cells.
Mesh refine(const Mesh& mesh, int times = 1);

/// What a load on the group acts on. For a node set that is the facets of the boundary whose nodes
/// are all in it, and it throws an Error if there are none. For any other group it is the group.
Group loaded_part(const Mesh& mesh, const Group& group);

/// Whether those facets have all the nodes of a node set, on every rank.
bool lies_on_boundary(const Mesh& mesh, const Group& node_set);

/// The highest order of a Lagrange space on the mesh: 4, or 2 with pyramids, or 1 if a cell lists
/// a node twice.
int highest_order(const Mesh& mesh);

/// The file's number for a cell whose shape a space of this order cannot follow, if there is one.
/// A rigid turn would strain such a cell.
std::optional<std::int64_t> cell_curved_beyond(const Mesh& mesh, int order);

/// The volume, area or length of a mesh or a group. Points count 1 each.
double measure(const Mesh& mesh);
double measure(const Mesh& mesh, const Group& group);
inline double measure(const Mesh& mesh, std::string_view group) {
  return measure(mesh, mesh.group(group));
}

/// The measure of each of `mesh.groups()`, in one pass for each type of element.
std::vector<double> group_measures(const Mesh& mesh);

}  // namespace tenon
