// Shares edge and face dofs between cells, and orients them alike by their vertices' numbers.
#include "vector_dofs.hpp"

#include <tenon/element/detail/vector_basis.hpp>

namespace tenon::detail {
namespace {

/// A DofEntity, for kernels.
struct EntityRow {
  unsigned bits = 0;
  int dofs = 0;
  int first_dof = 0;
  int first_column = 0;
  int orderings = 0;
  /// The first vertices of each ordering, which tell them apart.
  int vertices = 0;
  std::int8_t local[8][3] = {};
};

/// The edges, the faces and the inside of a hexahedron.
constexpr std::size_t most_entities = 19;

std::vector<EntityRow> entity_rows(const Element& element, CellType type, int cell_dim) {
  const auto corners = lattice(type, 1);
  std::vector<EntityRow> rows;
  for (const DofEntity& entity : dof_entities(element, type, cell_dim)) {
    const SubCell& first = entity.orderings.front();
    EntityRow row{vertex_bits(type, first),
                  entity.dofs,
                  entity.first_dof,
                  entity.first_column,
                  static_cast<int>(entity.orderings.size()),
                  std::min(num_vertices(first.type), 3)};
    for (int k = 0; k < row.orderings * row.vertices; ++k) {
      row.local[k / row.vertices][k % row.vertices] = static_cast<std::int8_t>(
          lattice_index(corners, entity.orderings[k / row.vertices].vertices[k % row.vertices]));
    }
    rows.push_back(row);
  }
  return rows;
}

Array<EntityRow*> upload_rows(const std::vector<EntityRow>& rows) {
  return to_device<EntityRow*>(DefaultExec(), "tenon::space::entities", rows, rows.size());
}

void find_entity_owners(const Element& element, int cell_dim, const Topology& topology,
                        const std::vector<BlockPlaces>& all_places, const CellBlock& block,
                        const KernelView<int>& flat_owners) {
  if (flat_owners.empty()) return;
  const DefaultExec exec;
  std::vector<EntityRow> all;
  for (const CellBlock& cells : topology.blocks) {
    auto rows = entity_rows(element, cells.type, cell_dim);
    rows.resize(most_entities);
    all.insert(all.end(), rows.begin(), rows.end());
  }
  const auto their_array = upload_rows(all);
  const auto own_array = upload_rows(entity_rows(element, block.type, cell_dim));
  const auto place_array =
      to_device<BlockPlaces*>(exec, "tenon::mesh::block_places", all_places, all_places.size());
  const auto theirs = KernelView(their_array).reshape(std::ssize(all_places), most_entities);
  const auto owners = flat_owners.reshape(block.size(), flat_owners.size() / block.size());
  const KernelView own = own_array;
  const KernelView places = place_array;
  const KernelView nodes = block.nodes;
  const RestrictionView map = topology.vertices.view();
  launch_for(
      "tenon::space::find_entity_owners", range(exec, block.size() * own.size()),
      KOKKOS_LAMBDA(Index i) {
        const Index e = i / own.size();
        const EntityRow& entity = own(i % own.size());
        VertexSet set;
        for (int v = 0; v < max_vertices; ++v) {
          if ((entity.bits >> v & 1U) != 0) set.nodes[set.size++] = nodes(e, v);
        }
        int first = -1;
        find_holder(map, set, [&](const Holder& holder) {
          const BlockPlaces& there = places(holder.block);
          for (int k = 0; k < theirs.extent(1); ++k) {
            if (theirs(holder.block, k).bits != holder.bits(set)) continue;
            first = there.first + holder.element * there.nodes_per_element +
                    theirs(holder.block, k).first_dof;
          }
          return first >= 0;
        });
        for (int j = 0; j < entity.dofs; ++j)
          owners(e, entity.first_dof + j) = first < 0 ? -1 : first + j;
      });
  fence(exec, "tenon::space::find_entity_owners");
}

/// By node of the mesh: the lowest that seams join it to. It is empty without seams.
Array<int*> periodic_masters(const Mesh& mesh) {
  if (mesh.seams().empty()) return {};
  std::vector<int> ones;
  std::vector<int> others;
  /// Where each facet's vertices start in those.
  std::vector<std::size_t> starts;
  for (const Seam& seam : mesh.seams()) {
    const auto facets = to_host(DefaultExec(), seam.facets.nodes);
    const auto images = to_host(DefaultExec(), seam.images.nodes);
    for (int k = 0; k < std::ssize(facets); ++k) {
      if (k % seam.facets.width() == 0) starts.push_back(ones.size());
      if (k % seam.facets.width() >= num_vertices(seam.facets.type)) continue;
      ones.push_back(facets[k]);
      others.push_back(images[k]);
    }
  }
  starts.push_back(ones.size());
  const auto ranks = lowest_joined(static_cast<int>(mesh.coordinates().extent(0)), ones, others);
  for (std::size_t f = 0; f + 1 < starts.size(); ++f) {
    for (std::size_t a = starts[f]; a < starts[f + 1]; ++a) {
      for (std::size_t b = starts[f]; b < a; ++b) {
        if (ranks[ones[a]] != ranks[ones[b]] || (ones[a] < ones[b]) == (others[a] < others[b]))
          continue;
        fail(mesh.source(),
             ": a facet has two vertices that periodic links join, so its dofs have "
             "no direction; make the mesh at least two cells wide");
      }
    }
  }
  return to_device<int*>(DefaultExec(), "tenon::space::ranks", ranks, ranks.size());
}

Array<std::int16_t**> choose_columns(const Space& space, std::size_t b,
                                     const KernelView<const int>& ranks) {
  const DefaultExec exec;
  const CellBlock& block = space.cells()[b];
  const BlockPlaces places = space.numbering().places[b];
  const auto row_array = upload_rows(entity_rows(space.element(), block.type, space.mesh().dim()));
  auto array = allocate<std::int16_t**>(exec, "tenon::space::columns", block.size(),
                                        places.nodes_per_element);
  const KernelView rows = row_array;
  const KernelView columns = array;
  const KernelView vertices = block.nodes;
  const KernelView dofs = space.numbering().nodes[b];
  const KernelView owners = space.numbering().owners;
  const bool is_flux = space.element().family == Family::raviart_thomas;
  launch_for(
      "tenon::space::choose_columns", range(exec, block.size() * rows.size()),
      KOKKOS_LAMBDA(Index i) {
        const Index cell = i / rows.size();
        const EntityRow& entity = rows(i % rows.size());
        const auto key = [&](int ordering, int v) {
          const int node = vertices(cell, entity.local[ordering][v]);
          return (ranks.empty() ? 0 : Index{ranks(node)} << 31) + node;
        };
        int best = 0;
        for (int o = 1; o < entity.orderings; ++o) {
          int v = 0;
          while (v + 1 < entity.vertices && key(o, v) == key(best, v)) ++v;
          if (key(o, v) < key(best, v)) best = o;
        }
        const Index place = places.first + cell * places.nodes_per_element + entity.first_dof;
        const int sign = is_flux && owners(dofs(cell, entity.first_dof)) != place ? -1 : 1;
        for (int j = 0; j < entity.dofs; ++j) {
          columns(cell, entity.first_dof + j) =
              static_cast<std::int16_t>(sign * (1 + entity.first_column + best * entity.dofs + j));
        }
      });
  fence(exec, "tenon::space::choose_columns");
  return array;
}

}  // namespace

NodeLayout shared_entities(const Element& element, int cell_dim) {
  const auto positions = [=](CellType type) {
    std::vector<Position> all;
    for (const DofEntity& entity : dof_entities(element, type, cell_dim)) {
      const SubCell& own = entity.orderings.front();
      all.insert(all.end(), entity.dofs, in_cell(own, centre_of(own.type)));
    }
    return all;
  };
  return {positions, [=](const auto&... all) { find_entity_owners(element, cell_dim, all...); }};
}

std::vector<VectorBlock> orient_cells(const Space& space) {
  const auto ranks = periodic_masters(space.mesh());
  std::vector<VectorBlock> blocks;
  for (const CellBlock& block : space.cells()) {
    blocks.push_back({std::make_shared<VectorBasis>(space.element(), block.type),
                      choose_columns(space, blocks.size(), ranks)});
  }
  return blocks;
}

}  // namespace tenon::detail
