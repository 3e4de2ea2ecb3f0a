// Writes a mesh and its results, from the host, as an Exodus II file.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace tenon::detail {

struct ExodusSet {
  int id;
  std::string name;
  /// Nodes or elements, counted from 1. Elements are counted through the blocks.
  std::vector<int> members = {};
  /// For a set of sides: that of each element.
  std::vector<int> sides = {};
};

struct ExodusBlock {
  int id;
  std::string name;
  std::string type;
  std::size_t width;
  /// (element, node), counted from 1.
  std::vector<int> nodes = {};
};

struct ExodusVariable {
  std::string name;
  std::vector<double> values;
};

/// The mesh, and the results of one time.
struct ExodusStep {
  double time = 0;
  /// By axis.
  std::vector<std::vector<double>> coordinates;
  std::vector<ExodusBlock> blocks;
  std::vector<ExodusSet> side_sets;
  std::vector<ExodusSet> node_sets;
  std::vector<ExodusSet> element_sets;
  std::vector<ExodusVariable> by_node;
  std::vector<ExodusVariable> by_element;
};

/// With `goes_on`, the file keeps those of its steps that are earlier. It is defined only if
/// `has_exodus`.
void write_exodus_step(const std::filesystem::path& path, ExodusStep step, bool goes_on);

}  // namespace tenon::detail
