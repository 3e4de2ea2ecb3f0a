#pragma once

#include <tenon/tenon.hpp>

#include "arguments.hpp"
#include "progress.hpp"
#include "report.hpp"

namespace tenon::cli {

/// One run of the command: its steps, and the report that they add to.
struct Run {
  const Arguments& arguments;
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
      return Assembler(DefaultExec(), Space(mesh, {arguments.order, {components}}),
                       arguments.quadrature);
    });
  }

  Operator make_operator(const Assembler& assembler) {
    const Space& space = assembler.space();
    report.matrix = {space.num_dofs(), 0, space.restriction().max_connectivity()};
    if (arguments.matrix_free) return assembler.make_matrix_free();
    const Matrix A = timed("pattern", [&] { return assembler.make_matrix(); });
    report.matrix->nnz = A.nnz();
    return A;
  }
};

}  // namespace tenon::cli
