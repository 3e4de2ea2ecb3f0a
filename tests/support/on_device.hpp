// Test problems as Views, and matrices back as vectors.
#pragma once

#include <tenon/core.hpp>

#include "problem.hpp"

namespace tenon::test {

template <class T>
Kokkos::View<T*, DefaultMemory> device_vector(const std::vector<T>& entries) {
  return detail::to_device<T*>(DefaultExec(), "test::vector", entries, entries.size());
}

template <class View>
auto host_vector(const View& view) {
  return detail::to_host(DefaultExec(), view);
}

/// A View of (element, local node).
template <class T = int>
auto device_table(const std::vector<std::vector<T>>& elements) {
  std::vector<T> entries;
  for (const auto& nodes : elements) entries.insert(entries.end(), nodes.begin(), nodes.end());
  return detail::to_device<T**>(DefaultExec(), "test::table", entries, elements.size(),
                                elements[0].size());
}

/// The graph that has these columns in its rows.
template <class T = int>
auto device_graph(const std::vector<std::vector<T>>& rows) {
  std::vector<int> row_map{0};
  std::vector<T> entries;
  for (const auto& columns : rows) {
    entries.insert(entries.end(), columns.begin(), columns.end());
    row_map.push_back(static_cast<int>(entries.size()));
  }
  return CsrGraph{device_vector(row_map), device_vector(entries)};
}

inline ElementRestriction<> make_restriction(const Map& map, const DefaultExec& exec = {}) {
  std::vector<ElementBlock<>> blocks;
  for (const Block& block : map.blocks) {
    const auto table = [&](const std::vector<int>& entries) {
      return detail::to_device<int**>(exec, "test::table", entries, block.elements, block.width);
    };
    blocks.push_back(block.signs.empty() ? ElementBlock<>(table(block.nodes))
                                         : ElementBlock<>(table(block.nodes), table(block.signs)));
  }
  return ElementRestriction<>::from_blocks(
      exec, blocks, map.num_nodes,
      {map.components, std::nullopt, map.skips ? OutOfRange::skip : OutOfRange::error});
}

/// Each block's element matrices, times `factor`.
template <class Scalar = double>
std::vector<ElementMatrices<Scalar>> make_matrices(const Problem& problem, Scalar factor = 1) {
  std::vector<ElementMatrices<Scalar>> views;
  for (std::size_t b = 0; b < problem.matrices.size(); ++b) {
    std::vector<Scalar> entries;
    for (const double entry : problem.matrices[b]) entries.push_back(factor * Scalar(entry));
    views.push_back(detail::to_device<Scalar***>(
        DefaultExec(), "test::matrices", entries, problem.rows.blocks[b].elements,
        problem.rows.element_size(b), problem.columns.element_size(b)));
  }
  return views;
}

/// `part` turns a value into a double.
template <class Matrix, class Part = std::identity>
Csr host_matrix(const Matrix& matrix, const Part& part = {}) {
  const auto row_map = host_vector(matrix.graph.row_map);
  Csr result{
      matrix.numCols(), {row_map.begin(), row_map.end()}, host_vector(matrix.graph.entries), {}};
  for (const auto& value : host_vector(matrix.values)) result.values.push_back(part(value));
  return result;
}

/// The real machine, then others that reach the remaining paths: no scratch, little scratch, and on
/// a host the GPU's loops, with threads for lanes.
std::vector<detail::Machine> machines();

std::string describe(const detail::Machine& machine);

template <class Offset = int>
AssemblyPlan<Offset> make_plan(const Problem& problem, const detail::Machine& machine,
                               MatrixFormat format = MatrixFormat::csr) {
  const auto rows = make_restriction(problem.rows);
  const auto columns = problem.columns == problem.rows ? rows : make_restriction(problem.columns);
  return AssemblyPlan<Offset>(detail::build_plan<Offset>(
      DefaultExec(), machine, detail::data_of(rows), detail::data_of(columns), format));
}

/// A plan for the pattern of `given`, whose entries are dropped at once.
inline AssemblyPlan<std::int64_t> make_plan_for(const Csr& given, const Problem& problem,
                                                const detail::Machine& machine,
                                                MatrixFormat format = MatrixFormat::csr) {
  const DefaultExec exec;
  const CsrGraph graph{device_vector(given.row_map), device_vector(given.columns)};
  return AssemblyPlan<std::int64_t>(detail::plan_for_graph(
      exec, machine, detail::data_of(make_restriction(problem.rows)),
      detail::as_columns(exec, detail::data_of(make_restriction(problem.columns))),
      detail::GivenGraph<DefaultMemory>(graph), format));
}

}  // namespace tenon::test
