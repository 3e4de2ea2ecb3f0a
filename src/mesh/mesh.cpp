// Uploads a mesh to the device, has its cells checked, and looks up its groups by name or number.
#include <atomic>
#include <tenon/check/error.hpp>
#include <tenon/element/detail/lattice.hpp>
#include <tenon/mesh/detail/blocks.hpp>
#include <tenon/mesh/detail/cell_faults.hpp>
#include <tenon/parallel/detail/arrays.hpp>
#include <tenon/parallel/detail/ranges.hpp>

namespace tenon {
namespace detail {

std::vector<CellBlock> upload(const std::vector<ElementList>& lists) {
  const DefaultExec exec;
  std::vector<CellBlock> blocks;
  for (const ElementList& list : lists) {
    const std::size_t size = list.numbers.size();
    blocks.push_back({list.type, list.order,
                      to_device<int**>(exec, "tenon::mesh::nodes", list.nodes, size,
                                       size > 0 ? list.nodes.size() / size
                                                : lattice(list.type, list.order).size()),
                      to_device<std::int64_t*>(exec, "tenon::mesh::numbers", list.numbers, size)});
  }
  return blocks;
}

namespace {

std::vector<Group> upload_groups(const std::vector<GroupData>& lists) {
  std::vector<Group> groups;
  for (const GroupData& data : lists) {
    groups.push_back({data.name,
                      data.number,
                      data.dim,
                      {},
                      upload(data.elements),
                      data.is_node_set,
                      {},
                      data.defers_to_facets});
    for (const auto& members : data.cells) {
      groups.back().cells.emplace_back(
          to_device<int*>(DefaultExec(), "tenon::mesh::group", members, members.size()));
    }
  }
  return groups;
}

std::int64_t count(const std::vector<CellBlock>& blocks) {
  std::int64_t sum = 0;
  for (const CellBlock& block : blocks) sum += block.size();
  return sum;
}

std::string list(const std::vector<Group>& groups) {
  std::string text;
  for (const Group& group : groups) text += (text.empty() ? "" : ", ") + describe(group);
  return text;
}

std::vector<Group> fitting(const std::vector<Group>& groups, std::string_view selector,
                           bool in_any_case) {
  const auto same = [&](unsigned char a, unsigned char b) {
    return in_any_case ? std::tolower(a) == std::tolower(b) : a == b;
  };
  const auto is = [&](std::string_view key, std::string_view text) {
    return !key.empty() && std::equal(key.begin(), key.end(), text.begin(), text.end(), same);
  };
  // A mesh may have thousands of groups, each with a flag, so this loop allocates nothing.
  const bool has_dim = selector.size() > 2 && selector[selector.size() - 2] == '@';
  std::vector<Group> matches;
  for (const Group& group : groups) {
    const auto fits = [&](std::string_view key) {
      return is(key, selector) || (has_dim && selector.back() == '0' + group.dim &&
                                   is(key, selector.substr(0, selector.size() - 2)));
    };
    if (fits(group.name) || fits(std::to_string(group.number))) matches.push_back(group);
  }
  return matches;
}

}  // namespace

MeshIdentity::MeshIdentity() {
  static std::atomic<std::int64_t> meshes = 0;
  number = ++meshes;
}

const std::vector<Indices>& cell_order(const Mesh& mesh) {
  std::vector<Indices>& orders = mesh.identity()->cell_order;
  while (orders.size() < mesh.cells().size())
    orders.push_back(locality_order(mesh.coordinates(), mesh.cells()[orders.size()]));
  return orders;
}

std::string describe(const Group& group) {
  const std::string selector = concatenate(group.number, '@', group.dim);
  return group.name.empty() ? selector : concatenate('\'', group.name, "' (", selector, ')');
}

std::string describe_position(const Coordinates& coordinates, Index node) {
  const auto at = [&](int k) { return entry_on_host(DefaultExec(), coordinates, 3 * node + k); };
  return concatenate('(', at(0), ", ", at(1), ", ", at(2), ')');
}

CellBlock select(const CellBlock& block, const Indices& members) {
  const DefaultExec exec;
  const Index width = static_cast<Index>(block.nodes.extent(1));
  CellBlock result{block.type, block.order,
                   allocate<int**>(exec, "tenon::mesh::nodes", members.size(), width),
                   allocate<std::int64_t*>(exec, "tenon::mesh::numbers", members.size())};
  const KernelView chosen = members;
  const KernelView nodes = block.nodes;
  const KernelView numbers = block.numbers;
  const KernelView new_nodes = result.nodes;
  const KernelView new_numbers = result.numbers;
  launch_for(
      "tenon::mesh::select", range(exec, chosen.extent(0)), KOKKOS_LAMBDA(Index e) {
        new_numbers(e) = numbers(chosen(e));
        for (Index i = 0; i < width; ++i) new_nodes(e, i) = nodes(chosen(e), i);
      });
  fence(exec, "tenon::mesh::select");
  return result;
}

std::vector<CellBlock> elements_of(const Mesh& mesh, const Group& group) {
  std::vector<CellBlock> blocks = group.elements;
  for (std::size_t b = 0; b < group.cells.size(); ++b) {
    blocks.push_back(select(mesh.cells().at(b), group.cells[b]));
  }
  return blocks;
}

}  // namespace detail

std::int64_t Group::size() const {
  std::int64_t sum = detail::count(elements);
  for (const Indices& members : cells) sum += static_cast<std::int64_t>(members.size());
  return sum;
}

Mesh::Mesh(const detail::MeshData& data)
    : Mesh(data.source,
           detail::to_device<double**>(DefaultExec(), "tenon::mesh::coordinates", data.coordinates,
                                       data.coordinates.size() / 3, 3),
           detail::upload(data.cells), detail::upload_groups(data.groups), {}) {
  for (const detail::SeamData& link : data.links) {
    const auto both = detail::upload({link.facets, link.images});
    extras_.links.push_back({both[0], both[1]});
  }
  if (data.deck) extras_.deck = std::make_shared<InputDeck>(*data.deck);
  if (data.is_periodic) *this = make_periodic(*this);
}

Mesh::Mesh(std::string source, Coordinates coordinates, std::vector<CellBlock> cells,
           std::vector<Group> groups, detail::MeshExtras extras)
    : source_(std::move(source)),
      coordinates_(std::move(coordinates)),
      cells_(std::move(cells)),
      groups_(std::make_shared<std::vector<Group>>(std::move(groups))),
      extras_(std::move(extras)) {
  if (num_cells() == 0 || dim() == 0) {
    detail::fail(source_, ": the mesh has no lines, surface elements or volume elements");
  }
  detail::check_cells(*this);
}

std::int64_t Mesh::num_cells() const { return detail::count(cells_); }

int Mesh::geometry_order() const {
  int order = 1;
  for (const CellBlock& block : cells_) order = std::max(order, block.order);
  return order;
}

Group Mesh::group(std::string_view selector) const {
  if (selector == "@boundary") {
    return {"@boundary", 0, dim() - 1, {}, detail::boundary_facets(*this)};
  }
  std::vector<Group> matches = detail::fitting(groups(), selector, false);
  if (matches.empty()) matches = detail::fitting(groups(), selector, true);
  if (matches.empty()) {
    detail::fail(source_, ": there is no group '", selector, "'; the groups are ",
                 detail::list(groups()), groups().empty() ? "" : ", ", "@boundary");
  }
  const auto is_of_facets = [&](const Group& own) {
    return own.dim == dim() - 1 && !own.defers_to_facets;
  };
  if (std::any_of(matches.begin(), matches.end(), is_of_facets))
    std::erase_if(matches, [](const Group& own) { return own.defers_to_facets; });
  if (matches.size() > 1) {
    detail::fail(source_, ": '", selector,
                 "' is ambiguous: it fits several groups: ", detail::list(matches),
                 "; pick one as NUMBER@DIM");
  }
  return matches.front();
}

Mesh Mesh::with_seams(std::vector<detail::Seam> links, std::vector<detail::Seam> seams) const {
  Mesh copy = *this;
  copy.extras_.links = std::move(links);
  copy.extras_.seams = std::move(seams);
  return copy;
}

Mesh make_box(CellType type, int n) { return Mesh(detail::box_data(type, n)); }

}  // namespace tenon
