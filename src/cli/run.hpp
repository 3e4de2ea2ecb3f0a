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
    const Space space = timed("space", [&] {
      return Space(mesh, {arguments.order, {components}});
    });
    return timed("pattern", [&] { return Assembler(DefaultExec(), space, arguments.quadrature); });
  }

  Matrix make_matrix(const Assembler& assembler) {
    Matrix A = assembler.make_matrix();
    report.matrix = {A.numRows(), A.nnz(), assembler.space().restriction().max_connectivity()};
    return A;
  }
};

}  // namespace tenon::cli
