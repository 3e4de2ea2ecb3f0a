#include <tenon/io/detail/shortest.hpp>
#include <tenon/io/detail/whole_file.hpp>
#include <tenon/io/vtu.hpp>
#include <tenon/mesh/detail/part.hpp>

#include "vtu_writer.hpp"

namespace tenon {

void TimeSeries::write(double time, const Space& space, const std::vector<NamedValues>& by_node,
                       const std::vector<NamedValues>& by_cell) {
  if (!std::isfinite(time) || (!steps_.empty() && time <= steps_.back().first)) {
    detail::fail(path_.string(), ": the time is ", time, "; times must be finite, and ascend");
  }
  auto steps = steps_;
  steps.emplace_back(
      time,
      write_vtu(detail::piece_path(path_, steps_.size()), space, by_node, by_cell).filename());
  const auto list = [&](std::ostream& out) {
    out << "<?xml version=\"1.0\"?>\n<VTKFile type=\"Collection\" version=\"1.0\">\n<Collection>\n";
    for (const auto& [at, file] : steps) {
      out << "<DataSet timestep=\"" << detail::shortest(at) << "\" file=\"" << detail::escaped(file)
          << "\"/>\n";
    }
    out << "</Collection>\n</VTKFile>\n";
  };
  const detail::Ranks ranks = detail::ranks_of(space.mesh());
  ranks.together([&] {
    if (ranks.rank == 0) detail::write_whole_file(path_, list);
  });
  steps_ = std::move(steps);
}

}  // namespace tenon
