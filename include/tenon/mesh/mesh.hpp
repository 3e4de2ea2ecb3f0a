#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <tenon/compat/kokkos.hpp>
#include <tenon/element/cell_type.hpp>
#include <tenon/mesh/detail/mesh_data.hpp>
#include <vector>

namespace tenon {

/// (point, 3).
using Coordinates = Kokkos::View<const double**, Kokkos::LayoutRight, DefaultMemory>;
using Indices = Kokkos::View<int*, DefaultMemory>;

/// Elements of one type and one order of geometry.
struct CellBlock {
  CellType type = CellType::point;
  int order = 1;
  /// (element, node). The vertices come first.
  Kokkos::View<int**, Kokkos::LayoutRight, DefaultMemory> nodes;
  /// The file's number for each element, or for the one that it was refined from.
  Kokkos::View<std::int64_t*, DefaultMemory> numbers;

  int size() const { return static_cast<int>(nodes.extent(0)); }
};

/// A named set of cells, or of elements of a lower dimension.
struct Group {
  std::string name;
  int number = 0;
  int dim = 0;
  /// For a group of cells: its members in each of the mesh's blocks, ascending.
  std::vector<Indices> cells;
  /// For a group of lower dimension: its elements, as the file orients them.
  std::vector<CellBlock> elements;

  std::int64_t size() const;
};

/// Cells in the default memory space. Copies share their arrays.
class Mesh {
 public:
  /// Both throw an Error, with the element's number, if a cell is tangled or flat.
  explicit Mesh(const detail::MeshData& data);
  Mesh(std::string source, Coordinates coordinates, std::vector<CellBlock> cells,
       std::vector<Group> groups);

  /// The file that the mesh came from.
  const std::string& source() const { return source_; }
  /// The dimension of the cells. Coordinates always have three.
  int dim() const { return dimension(cells_.front().type); }
  std::int64_t num_cells() const;
  const Coordinates& coordinates() const { return coordinates_; }
  const std::vector<CellBlock>& cells() const { return cells_; }
  const std::vector<Group>& groups() const { return groups_; }

  /// The group with this name or number; "NAME@DIM" picks a dimension. "@boundary" is every facet
  /// that belongs to one cell. Throws an Error unless exactly one group fits.
  Group group(std::string_view selector) const;

 private:
  std::string source_;
  Coordinates coordinates_;
  std::vector<CellBlock> cells_;
  std::vector<Group> groups_;
};

/// The unit square or cube with n cells a side: 2 triangles a square, or 6 tetrahedra a cube.
/// Its sides are the groups "xmin", "xmax", "ymin" and so on.
Mesh make_box(CellType type, int n);

/// Halves every edge, `times` over. Groups are kept, and so is the shape of curved cells.
Mesh refine(const Mesh& mesh, int times = 1);

/// The volume, area or length of a mesh or a group. Points count 1 each.
double measure(const Mesh& mesh);
double measure(const Mesh& mesh, const Group& group);

/// The measure of each of `mesh.groups()`, in one pass for each type of element.
std::vector<double> group_measures(const Mesh& mesh);

}  // namespace tenon
