// What `--fix` and `--roller` hold, and the forces that they take.
#pragma once

#include "run.hpp"

namespace tenon::cli {

class Supports {
 public:
  Supports(const Run& run, const Space& space);

  const Dirichlet& constraints() const { return constraints_; }
  /// Those of the rollers.
  const std::optional<LinearConstraints>& ties() const { return ties_; }

  /// Sums `forces` over each group. Where several hold a node, each takes what acts along its own
  /// directions, and those that hold the same direction share it equally.
  std::vector<std::pair<std::string, Vec3>> reactions(const Vector& forces) const;

 private:
  struct Support {
    std::string group;
    /// Those that it fixes. Empty for all.
    std::optional<std::string> axes;
    bool rolls = false;
  };

  void fix(const GroupValue& flag, bool has_axes);
  Support& support_of(const std::string& group);

  Dirichlet constraints_;
  std::optional<LinearConstraints> ties_;
  std::vector<Support> supports_;
};

}  // namespace tenon::cli
