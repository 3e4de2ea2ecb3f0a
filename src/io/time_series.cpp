// The list of a ParaView collection, or the steps of an Exodus file.
#include <charconv>
#include <fstream>
#include <tenon/io/detail/shortest.hpp>
#include <tenon/io/detail/whole_file.hpp>
#include <tenon/io/exodus.hpp>
#include <tenon/io/vtu.hpp>
#include <tenon/mesh/detail/part.hpp>

#include "vtu_writer.hpp"

namespace tenon {
namespace detail {
namespace {

using Steps = std::vector<std::pair<double, std::string>>;

constexpr std::string_view before_time = "<DataSet timestep=\"";

std::string list_entry(double time, const std::filesystem::path& file) {
  return concatenate(before_time, shortest(time), "\" file=\"", escaped(file.filename().string()),
                     "\"/>");
}

/// Those that a TimeSeries has left in the list, up to the last before `time`.
Steps earlier_steps(const std::filesystem::path& path, double time) {
  Steps steps;
  if (!std::filesystem::is_regular_file(path)) return steps;
  std::ifstream list(path);
  for (std::string line; std::getline(list, line);) {
    if (!line.starts_with(before_time)) continue;
    double at = time;
    std::from_chars(line.data() + before_time.size(), line.data() + line.size(), at);
    const std::filesystem::path file = piece_path(path, steps.size());
    const auto names = [&](int writers) {
      return line == list_entry(at, vtu_paths(file, writers).front());
    };
    if (!(at < time) || !(names(1) || names(2))) break;
    steps.emplace_back(at, line);
  }
  return steps;
}

}  // namespace
}  // namespace detail

void TimeSeries::write(double time, const Space& space, const std::vector<NamedValues>& by_node,
                       const std::vector<NamedValues>& by_cell) {
  if (!std::isfinite(time) || (last_time_ && time <= *last_time_)) {
    detail::fail(path_.string(), ": the time is ", time, "; times must be finite, and ascend");
  }
  if (detail::names_exodus(path_)) {
    detail::write_exodus_at(path_, time, space, by_node, by_cell);
    last_time_ = time;
    return;
  }
  detail::refuse_other_format(path_, "a ParaView collection");
  const Ranks ranks = space.mesh().ranks();
  auto steps = steps_.empty() ? detail::earlier_steps(path_, time) : steps_;
  const std::filesystem::path file =
      write_vtu(detail::piece_path(path_, steps.size()), space, by_node, by_cell);
  steps.emplace_back(time, detail::list_entry(time, file));
  const auto list = [&](std::ostream& out) {
    out << "<?xml version=\"1.0\"?>\n<VTKFile type=\"Collection\" version=\"1.0\">\n<Collection>\n";
    for (const auto& step : steps) out << step.second << '\n';
    out << "</Collection>\n</VTKFile>\n";
  };
  ranks.together([&] {
    if (ranks.rank == 0) detail::write_whole_file(path_, list);
  });
  steps_ = std::move(steps);
  last_time_ = time;
}

}  // namespace tenon
