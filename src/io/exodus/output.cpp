// Lays a step out as Exodus' netCDF variables, and starts a file with it or adds it to one.
#include "output.hpp"

#include <algorithm>
#include <fstream>
#include <tenon/check/error.hpp>
#include <tenon/io/detail/readers.hpp>
#include <tenon/io/detail/whole_file.hpp>

#include "netcdf_file.hpp"

namespace tenon::detail {
namespace {

constexpr const char* time_variable = "time_whole";

class ExodusLayout {
 public:
  NetcdfContents contents;

  explicit ExodusLayout(ExodusStep step) {
    contents.dimensions = {{"len_string", 33},
                           {"len_line", 81},
                           {"four", 4},
                           {"num_dim", step.coordinates.size()},
                           {"num_nodes", step.coordinates[0].size()}};
    std::vector<std::string> axes;
    for (std::vector<double>& axis : step.coordinates) {
      axes.emplace_back(1, "xyz"[axes.size()]);
      contents.arrays.push_back({"coord" + axes.back(), {"num_nodes"}, std::move(axis)});
    }
    tables_.push_back({"coor_names", "num_dim", axes});
    add_list(step.by_node, "num_nod_var", "name_nod_var");
    for (std::size_t v = 0; v < step.by_node.size(); ++v)
      contents.arrays.push_back({concatenate("vals_nod_var", v + 1),
                                 {NetcdfContents::steps, "num_nodes"},
                                 std::move(step.by_node[v].values)});
    add_blocks(step);
    add_sets(step.side_sets, "num_side_sets", "ss", "num_side_ss", "elem_ss");
    add_sets(step.node_sets, "num_node_sets", "ns", "num_nod_ns", "node_ns");
    add_sets(step.element_sets, "num_elem_sets", "els", "num_ele_els", "elem_els");
    add_tables();
    // It is written last, so a step that could not be finished has no time.
    contents.arrays.push_back({time_variable, {NetcdfContents::steps}, std::vector{step.time}});
  }

 private:
  struct Table {
    std::string variable;
    std::string dimension;
    std::vector<std::string> names;
  };

  /// A dimension of 0 would be one that grows, so an empty list is left out.
  template <class Named>
  void add_list(const std::vector<Named>& all, const char* dimension, const std::string& variable) {
    if (all.empty()) return;
    contents.dimensions.emplace_back(dimension, all.size());
    tables_.push_back({variable, dimension, {}});
    for (const Named& each : all) tables_.back().names.push_back(each.name);
  }

  template <class Entity>
  void add_entities(const std::vector<Entity>& all, const char* dimension,
                    const std::string& prefix) {
    if (all.empty()) return;
    add_list(all, dimension, prefix + "_names");
    std::vector<int> ids(all.size());
    std::transform(all.begin(), all.end(), ids.begin(), [](const Entity& each) { return each.id; });
    contents.arrays.push_back({prefix + "_prop1", {dimension}, ids, {"name", "ID"}});
    contents.arrays.push_back({prefix + "_status", {dimension}, std::vector(all.size(), 1)});
  }

  void add_blocks(ExodusStep& step) {
    add_entities(step.blocks, "num_el_blk", "eb");
    add_list(step.by_element, "num_elem_var", "name_elem_var");
    std::ptrdiff_t first = 0;
    for (std::size_t b = 0; b < step.blocks.size(); ++b) {
      ExodusBlock& block = step.blocks[b];
      const std::string rows = concatenate("num_el_in_blk", b + 1);
      const std::string columns = concatenate("num_nod_per_el", b + 1);
      const auto count = static_cast<std::ptrdiff_t>(block.nodes.size() / block.width);
      contents.dimensions.insert(contents.dimensions.end(),
                                 {{rows, count}, {columns, block.width}});
      contents.arrays.push_back({concatenate("connect", b + 1),
                                 {rows, columns},
                                 std::move(block.nodes),
                                 {"elem_type", block.type}});
      for (std::size_t v = 0; v < step.by_element.size(); ++v) {
        const auto values = step.by_element[v].values.begin() + first;
        contents.arrays.push_back({concatenate("vals_elem_var", v + 1, "eb", b + 1),
                                   {NetcdfContents::steps, rows},
                                   std::vector(values, values + count)});
      }
      first += count;
    }
    contents.dimensions.emplace_back("num_elem", first);
    if (step.by_element.empty()) return;
    contents.arrays.push_back({"elem_var_tab",
                               {"num_el_blk", "num_elem_var"},
                               std::vector(step.blocks.size() * step.by_element.size(), 1)});
  }

  void add_sets(std::vector<ExodusSet>& sets, const char* dimension, const char* prefix,
                const char* length, const char* members) {
    add_entities(sets, dimension, prefix);
    for (std::size_t s = 0; s < sets.size(); ++s) {
      const std::string own = concatenate(length, s + 1);
      contents.dimensions.emplace_back(own, sets[s].members.size());
      contents.arrays.push_back({concatenate(members, s + 1), {own}, std::move(sets[s].members)});
      if (!sets[s].sides.empty())
        contents.arrays.push_back({concatenate("side_ss", s + 1), {own}, std::move(sets[s].sides)});
    }
  }

  /// All names have the room of the longest.
  void add_tables() {
    std::size_t longest = 32;
    for (const Table& table : tables_) {
      for (const std::string& name : table.names) longest = std::max(longest, name.size());
    }
    contents.dimensions.emplace_back("len_name", longest + 1);
    for (const Table& table : tables_) {
      std::string text;
      for (const std::string& name : table.names)
        text.append(name).append(longest + 1 - name.size(), '\0');
      contents.arrays.push_back({table.variable, {table.dimension, "len_name"}, text});
    }
    contents.attributes = {{"api_version", 6.02F},
                           {"version", 6.02F},
                           {"floating_point_word_size", 8},
                           {"file_size", 1},
                           {"int64_status", 0},
                           {"maximum_name_length", static_cast<int>(longest)},
                           {"title", "Tenon"}};
  }

  std::vector<Table> tables_;
};

bool starts_as_netcdf(const std::filesystem::path& path) {
  std::string start(4, ' ');
  if (std::filesystem::is_regular_file(path))
    std::ifstream(path, std::ios::binary).read(start.data(), 4);
  return is_netcdf(start);
}

std::size_t steps_before(const NetcdfFile& file, double time) {
  const std::size_t all = file.has(time_variable) ? file.length(NetcdfContents::steps) : 0;
  std::size_t steps = all;
  while (steps > 0 && !(file.read_step(time_variable, steps - 1).at(0) < time)) --steps;
  return steps;
}

bool has_same_mesh(const NetcdfFile& file, const NetcdfContents& contents) {
  const auto is_there = [&](const NetcdfArray& array) {
    return array.has_steps() ? file.has(array.name) : file.holds(array);
  };
  return file.num_variables() == std::ssize(contents.arrays) &&
         std::all_of(contents.arrays.begin(), contents.arrays.end(), is_there);
}

void add_last_step(NetcdfFile& file, const NetcdfContents& contents, std::size_t step) {
  for (const NetcdfArray& array : contents.arrays) {
    if (array.has_steps())
      file.write_step(array.name, step, std::get<std::vector<double>>(array.values));
  }
  file.close();
}

}  // namespace

void write_exodus_step(const std::filesystem::path& path, ExodusStep step, bool goes_on) {
  const double time = step.time;
  const NetcdfContents contents = ExodusLayout(std::move(step)).contents;
  const std::string subject = path.string() + ": cannot be written";
  std::optional<NetcdfFile> old;
  if (goes_on && starts_as_netcdf(path)) old.emplace(path, false, subject);
  const std::size_t kept = old ? steps_before(*old, time) : 0;
  if (kept > 0 && !has_same_mesh(*old, contents))
    fail(path.string(), ": its steps before the time ", time,
         " have another mesh or other results, and "
         "an Exodus file has the same in all; remove it, give another name, or write a .pvd");
  if (kept > 0 && kept == old->length(NetcdfContents::steps)) {
    old.reset();
    NetcdfFile file(path, true, subject);
    return add_last_step(file, contents, kept);
  }
  // netCDF cannot take steps away, so those that stay are copied.
  make_whole_file(path, [&](const std::filesystem::path& draft) {
    NetcdfFile file(draft, contents, subject);
    for (std::size_t s = 0; s < kept; ++s) {
      for (const NetcdfArray& array : contents.arrays) {
        if (array.has_steps()) file.write_step(array.name, s, old->read_step(array.name, s));
      }
    }
    add_last_step(file, contents, kept);
  });
}

}  // namespace tenon::detail
