// Results over time.
#pragma once

#include <filesystem>
#include <tenon/io/named_values.hpp>

namespace tenon {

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
