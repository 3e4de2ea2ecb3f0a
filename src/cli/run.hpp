#pragma once

#include <tenon/io/detail/output_names.hpp>
#include <tenon/mesh/detail/blocks.hpp>
#include <tenon/space/detail/owned_nodes.hpp>
#include <tenon/tenon.hpp>

#include "arguments.hpp"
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

  /// In the format that the name of the output asks for.
  void write(const Space& space, const std::vector<NamedValues>& by_node) const {
    if (detail::names_exodus(*arguments.output))
      return write_exodus(*arguments.output, space, by_node);
    write_vtu(*arguments.output, space, by_node);
  }

  Assembler make_assembler(const Mesh& mesh, int components) {
    return timed("space", [&] {
      // The radius raises the degree of every integrand by 1.
      const int degree = 2 * std::max(model.order, detail::geometry_order(mesh)) +
                         (model.kind == Kind::axisymmetric ? 1 : 0);
      return Assembler(DefaultExec(), Space(mesh, {model.order, {components}}),
                       arguments.quadrature.value_or(degree));
    });
  }

  Operator make_operator(const Assembler& assembler) {
    const Space& space = assembler.space();
    const detail::Ranks ranks = detail::ranks_of(space.mesh());
    const std::vector<bool> owned = detail::owned_nodes(space);
    const detail::DofLayout dofs = detail::data_of(space.restriction()).dofs;
    const auto most = ranks.gather(std::vector{space.restriction().max_connectivity()});
    report.matrix = {
        dofs.components.count * ranks.sum(std::count(owned.begin(), owned.end(), true)), 0,
        *std::max_element(most.begin(), most.end())};
    if (arguments.matrix_free) return assembler.make_matrix_free();
    const Matrix A = timed("pattern", [&] { return assembler.make_matrix(); });
    const auto starts = detail::to_host(DefaultExec(), A.graph.row_map);
    std::int64_t entries = 0;
    for (int row = 0; row < dofs.size(); ++row)
      entries += owned[dofs.node(row)] ? starts[row + 1] - starts[row] : 0;
    report.matrix->nnz = ranks.sum(entries);
    return A;
  }
};

}  // namespace tenon::cli
