// The state of one run of `tenon`, which times its steps and makes its assembler and its matrix.
#pragma once

#include <tenon/tenon.hpp>

#include "arguments.hpp"
#include "host_copies.hpp"
#include "model.hpp"
#include "progress.hpp"
#include "report.hpp"

namespace tenon::cli {

/// One run of the command: its steps, and the report that they add to.
struct Run {
  const Arguments& arguments;
  Model model = {};
  Report report = {};
  Progress progress = {};

  /// Runs one step, and adds its time to the report.
  template <class Step>
  auto timed(const char* name, const Step& step) {
    struct Stopwatch {
      Report& report;
      const char* name;
      Kokkos::Timer timer = {};
      ~Stopwatch() { report.seconds.emplace_back(name, timer.seconds()); }
    };
    progress.start(name);
    const Stopwatch stopwatch{report, name};
    return step();
  }

  Assembler make_assembler(const Mesh& mesh, int components) {
    return timed("space", [&] {
      // The radius raises the degree of every integrand by 1.
      const int degree = 2 * std::max(model.order, mesh.geometry_order()) +
                         (model.kind == Kind::axisymmetric ? 1 : 0);
      return Assembler(DefaultExec(), Space(mesh, {model.order, {components}}),
                       arguments.quadrature.value_or(degree));
    });
  }

  Operator make_operator(const Assembler& assembler) {
    const Space& space = assembler.space();
    const Ranks ranks = space.mesh().ranks();
    const std::vector<bool> owned = space.owned_nodes();
    const int components = space.element().components.count;
    const auto most = ranks.gather(std::vector{space.restriction().max_connectivity()});
    report.matrix = {components * ranks.sum(std::count(owned.begin(), owned.end(), true)), 0,
                     *std::max_element(most.begin(), most.end())};
    if (arguments.matrix_free) return assembler.make_matrix_free();
    const Matrix A = timed("pattern", [&] { return assembler.make_matrix(); });
    const auto starts = on_host(A.graph.row_map);
    std::int64_t entries = 0;
    for (int node = 0; node < space.num_nodes(); ++node) {
      for (int c = 0; c < components && owned[node]; ++c)
        entries += starts[space.dof(node, c) + 1] - starts[space.dof(node, c)];
    }
    report.matrix->nnz = ranks.sum(entries);
    return A;
  }
};

}  // namespace tenon::cli
