#include <bit>
#include <set>
#include <tenon/form/postprocess.hpp>
#include <tenon/io/detail/shortest.hpp>
#include <tenon/io/detail/vtk_cells.hpp>
#include <tenon/io/detail/whole_file.hpp>
#include <tenon/io/vtu.hpp>

namespace tenon {
namespace detail {
namespace {

/// For an XML attribute in double quotes.
std::string escaped(const std::string& text) {
  std::string result;
  for (const char c : text) {
    if (std::string_view("&<>\"\t\n\r").find(c) != std::string_view::npos) {
      result += concatenate("&#", int{c}, ';');
    } else if (c >= 0 && c < ' ') {
      fail("write_vtu: the name '", text, "' has a control character, which XML cannot hold");
    } else {
      result += c;
    }
  }
  return result;
}

/// Collects a file's XML, and the raw arrays that follow it.
class AppendedXml {
 public:
  std::ostringstream xml;

  AppendedXml() { xml.imbue(std::locale::classic()); }

  template <class T>
  void array(const char* type, const std::string& name, int components,
             const std::vector<T>& entries) {
    const std::uint64_t bytes = entries.size() * sizeof(T);
    xml << "<DataArray type=\"" << type << "\" Name=\"" << escaped(name)
        << "\" NumberOfComponents=\"" << components << R"(" format="appended" offset=")"
        << raw_.size() << "\"/>\n";
    raw_.append(reinterpret_cast<const char*>(&bytes), sizeof bytes);
    raw_.append(reinterpret_cast<const char*>(entries.data()), bytes);
  }

  void write(std::ostream& out) const {
    out << "<?xml version=\"1.0\"?>\n"
        << R"(<VTKFile type="UnstructuredGrid" version="2.2" header_type="UInt64" byte_order=")"
        << (std::endian::native == std::endian::little ? "Little" : "Big")
        << "Endian\">\n<UnstructuredGrid>\n"
        << xml.str() << "</UnstructuredGrid>\n<AppendedData encoding=\"raw\">\n_" << raw_
        << "\n</AppendedData>\n</VTKFile>\n";
  }

 private:
  std::string raw_;
};

/// Names are written byte by byte, as numbers, so that any name is safe.
void list_groups(std::ostream& xml, const std::vector<Group>& groups) {
  if (groups.empty()) return;
  const std::string shape =
      " NumberOfTuples=\"" + std::to_string(groups.size()) + "\" format=\"ascii\">\n";
  xml << "<FieldData>\n<Array type=\"String\" Name=\"group_names\"" << shape;
  for (const Group& group : groups) {
    for (const char byte : group.name) xml << int{static_cast<signed char>(byte)} << ' ';
    xml << "0\n";
  }
  xml << "</Array>\n";
  for (const auto& [name, member] :
       {std::pair("group_numbers", &Group::number), std::pair("group_dims", &Group::dim)}) {
    xml << R"(<DataArray type="Int32" Name=")" << name << '"' << shape;
    for (const Group& group : groups) xml << group.*member << '\n';
    xml << "</DataArray>\n";
  }
  xml << "</FieldData>\n";
}

/// By cell, the number of its first group, or 0.
std::vector<int> cell_groups(const Mesh& mesh) {
  std::vector<int> numbers(mesh.num_cells());
  for (auto group = mesh.groups().rbegin(); group != mesh.groups().rend(); ++group) {
    std::size_t first = 0;
    for (std::size_t b = 0; b < group->cells.size(); first += mesh.cells()[b++].size()) {
      for (const int cell : to_host(DefaultExec(), group->cells[b]))
        numbers[first + cell] = group->number;
    }
  }
  return numbers;
}

/// By node, the same for the groups of facets.
std::vector<int> facet_groups(const Space& space) {
  std::vector<int> numbers(space.num_nodes());
  if (space.element().family == Family::discontinuous) return numbers;
  const auto& groups = space.mesh().groups();
  // NOLINTNEXTLINE(modernize-loop-convert): clang 14 cannot compile std::views::reverse.
  for (auto group = groups.rbegin(); group != groups.rend(); ++group) {
    if (group->dim != space.mesh().dim() - 1) continue;
    for (const CellBlock& block : group->elements) {
      for (const int node :
           to_host(DefaultExec(), look_up_nodes(space.topology(), space.numbering(), block))) {
        if (node >= 0) numbers[node] = group->number;
      }
    }
  }
  return numbers;
}

/// In the mesh's order, which is that of a user's data.
void add_cells(AppendedXml& file, const Space& space) {
  std::vector<int> connectivity;
  std::vector<std::int64_t> ends;
  std::vector<std::uint8_t> types;
  for (std::size_t b = 0; b < space.cells().size(); ++b) {
    const CellType type = space.cells()[b].type;
    const int degree = space.element().order;
    std::vector<int> own = vtk_nodes(type, degree);
    const std::size_t width = own.size();
    if (type == CellType::pyramid && degree == 2) own.pop_back();  // VTK has none of 14 nodes.
    const auto nodes = to_host(DefaultExec(), space.numbering().nodes[b]);
    const auto order = to_host(DefaultExec(), space.cell_order()[b]);
    const std::size_t first = connectivity.size();
    connectivity.resize(first + order.size() * own.size());
    for (std::size_t cell = 0; cell < order.size(); ++cell) {
      for (std::size_t n = 0; n < own.size(); ++n)
        connectivity[first + order[cell] * own.size() + n] = nodes[cell * width + own[n]];
      ends.push_back(static_cast<std::int64_t>(first + (cell + 1) * own.size()));
      types.push_back(vtk_type(type, degree));
    }
  }
  file.array("Int32", "connectivity", 1, connectivity);
  file.array("Int64", "offsets", 1, ends);
  file.array("UInt8", "types", 1, types);
}

/// The space whose nodes a file has: one that is nodal, and not periodic.
Space drawn_space(const Space& space) {
  const Element& element = space.element();
  const Mesh open = space.mesh().with_seams({}, {});
  if (!element.is_nodal() || element.order == 0)
    return {open, Discontinuous{std::max(element.order, 1)}};
  const bool is_joined = element.family == Family::lagrange && !space.mesh().seams().empty();
  return is_joined ? Space(open, Lagrange{element.order}) : space;
}

/// From values at the nodes of `space` to those at the nodes of `drawn`. Others stay as they are.
std::vector<NamedValues> spread(std::vector<NamedValues> all, const Space& space,
                                const Space& drawn) {
  if (!space.element().is_nodal() || space.num_nodes() == drawn.num_nodes()) return all;
  std::vector<Index> sources(drawn.num_nodes());
  for (std::size_t b = 0; b < space.cells().size(); ++b) {
    const auto from = to_host(DefaultExec(), space.numbering().nodes[b]);
    const auto to = to_host(DefaultExec(), drawn.numbering().nodes[b]);
    for (std::size_t k = 0; k < to.size(); ++k)
      sources[to[k]] = from[k / (to.size() / from.size())];
  }
  for (NamedValues& each : all) {
    if (std::ssize(each.values) != Index{space.num_nodes()} * each.components) continue;
    std::vector<double> values;
    for (const Index node : sources) {
      const auto first = each.values.begin() + node * each.components;
      values.insert(values.end(), first, first + each.components);
    }
    each.values = values;
  }
  return all;
}

void add_values(AppendedXml& file, const std::vector<NamedValues>& all, const char* noun,
                const std::string& group_name, const std::vector<int>& groups) {
  std::set<std::string> names{"", group_name};
  for (const NamedValues& each : all) {
    if (!names.insert(each.name).second)
      fail("write_vtu: the name '", each.name, "' is empty or taken");
    if (each.values.size() != groups.size() * each.components) {
      fail("write_vtu: '", each.name, "' has ", each.values.size() / each.components,
           " values, but there are ", groups.size(), ' ', noun);
    }
    file.array("Float64", each.name, each.components, each.values);
  }
  file.array("Int32", group_name, 1, groups);
}

}  // namespace
}  // namespace detail

NamedValues::NamedValues(std::string label, const detail::AnyField& field)
    : name(std::move(label)),
      components(field.is_scalar ? 1 : 3),
      values(Index{field.space.num_nodes()} * components) {
  if (!field.space.element().is_nodal()) {
    Assembler assembler(DefaultExec(), detail::drawn_space(field.space));
    *this = {name,
             recover(assembler, detail::OwnValue<Vec3>(), Field<Vec3>(field.space, field.values))};
    return;
  }
  const detail::DofLayout dofs = field.space.restriction().data().dofs;
  const auto given = detail::to_host(DefaultExec(), field.values);
  for (int dof = 0; dof < dofs.size(); ++dof)
    values[Index{dofs.node(dof)} * components + dofs.component(dof)] = given[dof];
}

void write_vtu(const std::filesystem::path& path, const Space& given,
               const std::vector<NamedValues>& by_node, const std::vector<NamedValues>& by_cell) {
  const detail::ProfilingRegion region("tenon::write_vtu");
  const Space space = detail::drawn_space(given);
  detail::AppendedXml file;
  detail::list_groups(file.xml, space.mesh().groups());
  file.xml << "<Piece NumberOfPoints=\"" << space.num_nodes() << "\" NumberOfCells=\""
           << space.mesh().num_cells() << "\">\n<PointData>\n";
  detail::add_values(file, detail::spread(by_node, given, space), "nodes", "facet_group",
                     detail::facet_groups(space));
  file.xml << "</PointData>\n<CellData>\n";
  detail::add_values(file, by_cell, "cells", "group", detail::cell_groups(space.mesh()));
  file.xml << "</CellData>\n<Points>\n";
  file.array("Float64", "Points", 3, detail::to_host(DefaultExec(), space.node_coordinates()));
  file.xml << "</Points>\n<Cells>\n";
  detail::add_cells(file, space);
  file.xml << "</Cells>\n</Piece>\n";
  detail::write_whole_file(path, [&](std::ostream& out) { file.write(out); });
}

std::filesystem::path TimeSeries::step_file(std::size_t step) const {
  return path_.stem().string() + "_" + std::to_string(step) + ".vtu";
}

void TimeSeries::write(double time, const Space& space, const std::vector<NamedValues>& by_node,
                       const std::vector<NamedValues>& by_cell) {
  if (!std::isfinite(time) || (!times_.empty() && time <= times_.back())) {
    detail::fail(path_.string(), ": the time is ", time, "; times must be finite, and ascend");
  }
  write_vtu(path_.parent_path() / step_file(times_.size()), space, by_node, by_cell);
  std::vector<double> times = times_;
  times.push_back(time);
  detail::write_whole_file(path_, [&](std::ostream& out) {
    out << "<?xml version=\"1.0\"?>\n<VTKFile type=\"Collection\" version=\"1.0\">\n<Collection>\n";
    for (std::size_t step = 0; step < times.size(); ++step) {
      out << "<DataSet timestep=\"" << detail::shortest(times[step]) << "\" file=\""
          << detail::escaped(step_file(step).string()) << "\"/>\n";
    }
    out << "</Collection>\n</VTKFile>\n";
  });
  times_ = std::move(times);
}

}  // namespace tenon
