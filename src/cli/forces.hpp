// The loads that a solid's flags give.
#pragma once

#include "coefficient.hpp"
#include "problems.hpp"

namespace tenon::cli {

class Forces {
 public:
  /// Reads the flags, so that a mistake in them shows before any assembly.
  Forces(const Run& run, const Mesh& mesh);

  void add_to(const Vector& f, Assembler& assembler) const;

 private:
  using Spread = decltype(integral(Force(), OnHost(), OnHost(), OnHost(), OnHost()));

  void add_total(const Mesh& mesh, const GroupValue& flag);

  Depth depth_;
  std::vector<Spread> spread_;
  /// A group of cells or of facets, and the total force on it.
  std::vector<std::pair<std::string, Vec3>> totals_;
  std::vector<PointLoad> at_points_;
};

}  // namespace tenon::cli
