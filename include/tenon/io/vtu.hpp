// Results as VTK's files, and series of them over time.
#pragma once

#include <filesystem>
#include <tenon/io/named_values.hpp>

namespace tenon {

/// Writes the space's cells, at its order, with their groups. An existing file is replaced only
/// once the new one is whole.
///
/// On several ranks, or for a name that ends in ".pvtu", each rank writes its own cells to
/// "NAME_RANK.vtu", and "NAME.pvtu" lists them. It returns the file to open.
std::filesystem::path write_vtu(const std::filesystem::path& path, const Space& space,
                                const std::vector<NamedValues>& by_node = {},
                                const std::vector<NamedValues>& by_cell = {});

/// A ParaView collection: "heat.pvd" lists "heat_0.vtu", "heat_1.vtu" and so on, in its own folder.
/// With the suffix of an Exodus file, such as "heat.exo", it is one such file with all the steps.
class TimeSeries {
 public:
  explicit TimeSeries(std::filesystem::path path) : path_(std::move(path)) {}

  /// Writes one more step. Between calls, the files are whole. Times must ascend.
  ///
  /// The first call goes on from the steps of an existing series that are earlier than its own
  /// time.
  void write(double time, const Space& space, const std::vector<NamedValues>& by_node,
             const std::vector<NamedValues>& by_cell = {});

 private:
  std::filesystem::path path_;
  std::optional<double> last_time_;
  /// For a collection: each time, and its line of the list.
  std::vector<std::pair<double, std::string>> steps_;
};

}  // namespace tenon
