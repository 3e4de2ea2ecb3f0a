// What an Assembler keeps between calls. Each part is made on first use.
#pragma once

#include <tenon/form/assembler.hpp>
#include <tenon/sparse/batched_fill.hpp>

#include "field_set.hpp"

namespace tenon::detail {

/// How a domain's element matrices reach a matrix. A small domain first sums them into a matrix of
/// its `own`, whose `rows` and `columns` are some of the whole's.
struct MatrixScatter {
  BatchesData<double, DefaultMemory> batches;
  std::optional<Matrix> own = {};
  Array<int*> rows = {};
  Array<int*> columns = {};
};

/// The graphs of the matrices between some fields. The assemblers of their blocks share them.
class Graphs {
 public:
  Graphs(const DefaultExec& instance, FieldSet trial_spaces, FieldSet test_spaces)
      : exec(instance), trials(std::move(trial_spaces)), tests(std::move(test_spaces)) {
    require_one_mesh(trials[0], tests[0]);
  }

  const DefaultExec exec;
  const FieldSet trials;
  const FieldSet tests;

  bool has_blocks() const { return tests.size() > 1; }
  /// Whether the plan is also that of a field's own cells. Any other only makes matrices.
  bool fills_cells(Coupling coupling) const { return !has_blocks() && coupling == Coupling::cells; }
  const AssemblyPlan<std::int64_t>& plan(Coupling coupling);
  Coupling coupling_of(const Matrix& matrix) const;

 private:
  std::map<Coupling, AssemblyPlan<std::int64_t>> plans_;
};

struct AssemblerState {
  /// For the block in one row and one column of the graphs' fields.
  AssemblerState(std::shared_ptr<Graphs> shared, int test, int trial, std::optional<int> degree)
      : graphs(std::move(shared)),
        row(test),
        column(trial),
        pipeline(graphs->exec, graphs->trials[column], graphs->tests[row], degree) {}

  std::shared_ptr<Graphs> graphs;
  int row;
  int column;
  Pipeline pipeline;

  const VectorScatter& scatter(const Measure& measure);
  const MatrixScatter& batches(const Measure& measure, Coupling coupling);

 private:
  /// By (domain, test side), and by (domain, test side, trial side, coupling).
  std::map<std::pair<const Domain*, int>, VectorScatter> scatters_;
  std::map<std::tuple<const Domain*, int, int, Coupling>, MatrixScatter> batches_;
};

}  // namespace tenon::detail
