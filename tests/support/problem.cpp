// Makes connectivity and element matrices for tests, and assembles the reference answer serially.
#include "problem.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <bit>
#include <map>

namespace tenon::test {

Map::Dof Map::dof(std::size_t block, int element, int local_dof) const {
  const Block& own = blocks[block];
  const bool interleaved = components.ordering == Ordering::interleaved;
  const int local_node = interleaved ? local_dof / components.count : local_dof % own.width;
  const int component = interleaved ? local_dof % components.count : local_dof / own.width;
  const int position = element * own.width + local_node;
  const int node = own.nodes[position];
  if (node < 0) return {-1, 1};
  return {interleaved ? node * components.count + component : component * num_nodes + node,
          own.signs.empty() ? 1 : own.signs[position]};
}

Dense Csr::dense() const {
  Dense result(row_map.size() - 1, std::vector<double>(num_columns));
  for (std::size_t row = 0; row < result.size(); ++row) {
    for (auto k = row_map[row]; k < row_map[row + 1]; ++k) result[row][columns[k]] = values[k];
  }
  return result;
}

Map map_of(int num_nodes, const std::vector<std::vector<int>>& elements) {
  Block block{static_cast<int>(elements.size()), static_cast<int>(elements.front().size())};
  for (const auto& nodes : elements)
    block.nodes.insert(block.nodes.end(), nodes.begin(), nodes.end());
  return {num_nodes, {block}};
}

Map fan(int n) {
  Block block{n, 3};
  for (int i = 0; i < n; ++i) block.nodes.insert(block.nodes.end(), {0, 1 + i, 1 + (i + 1) % n});
  return {n + 1, {block}};
}

Block random_block(std::mt19937& random, int elements, int width, int num_nodes, bool distinct) {
  Block block{elements, width};
  for (int e = 0; e < elements; ++e) {
    for (int i = 0; i < width;) {
      const int node = static_cast<int>(random() % num_nodes);
      if (distinct && std::count(block.nodes.end() - i, block.nodes.end(), node) > 0) continue;
      block.nodes.push_back(node);
      ++i;
    }
  }
  return block;
}

void give_random_signs(std::mt19937& random, Block& block) {
  block.signs.resize(block.nodes.size());
  for (int& sign : block.signs) sign = random() % 2 == 0 ? 1 : -1;
}

void skip_at_random(std::mt19937& random, Map& map) {
  map.skips = true;
  for (Block& block : map.blocks) {
    for (int& node : block.nodes) node = random() % 4 == 0 ? -1 : node;
  }
}

Problem with_integers(const Map& rows, const Map& columns) {
  std::mt19937 random(7);
  Problem problem{rows, columns, {}};
  for (std::size_t b = 0; b < rows.blocks.size(); ++b) {
    auto& entries = problem.matrices.emplace_back(std::int64_t{rows.blocks[b].elements} *
                                                  rows.element_size(b) * columns.element_size(b));
    for (double& entry : entries) entry = static_cast<double>(random() % 64) - 20;
  }
  return problem;
}

Csr reference_matrix(const Problem& problem, double start) {
  std::vector<std::map<int, double>> sums(problem.rows.num_dofs());
  for (std::size_t b = 0; b < problem.matrices.size(); ++b) {
    auto entry = problem.matrices[b].begin();
    for (int e = 0; e < problem.rows.blocks[b].elements; ++e) {
      for (int i = 0; i < problem.rows.element_size(b); ++i) {
        for (int j = 0; j < problem.columns.element_size(b); ++j) {
          const auto row = problem.rows.dof(b, e, i);
          const auto column = problem.columns.dof(b, e, j);
          const double value = row.sign * column.sign * *entry++;
          if (row.number < 0 || column.number < 0) continue;
          sums[row.number].try_emplace(column.number, start).first->second += value;
        }
      }
    }
  }
  Csr matrix{problem.columns.num_dofs(), {0}, {}, {}};
  for (const auto& row : sums) {
    for (const auto& [column, value] : row) {
      matrix.columns.push_back(column);
      matrix.values.push_back(value);
    }
    matrix.row_map.push_back(std::ssize(matrix.columns));
  }
  return matrix;
}

std::vector<double> reference_vector(const Problem& problem, double start) {
  std::vector<double> sums(problem.rows.num_dofs(), start);
  for (std::size_t b = 0; b < problem.matrices.size(); ++b) {
    const int rows = problem.rows.element_size(b);
    for (int k = 0; k < problem.rows.blocks[b].elements * rows; ++k) {
      const auto row = problem.rows.dof(b, k / rows, k % rows);
      if (row.number < 0) continue;
      sums[row.number] +=
          row.sign * problem.matrices[b][std::int64_t{k} * problem.columns.element_size(b)];
    }
  }
  return sums;
}

Csr as_someone_elses(const Csr& sorted, double extra) {
  std::mt19937 random(3);
  Csr result{sorted.num_columns, {0}, {}, {}};
  for (std::size_t row = 0; row + 1 < sorted.row_map.size(); ++row) {
    std::map<int, double> entries;
    for (auto k = sorted.row_map[row]; k < sorted.row_map[row + 1]; ++k) {
      entries[sorted.columns[k]] = sorted.values[k];
    }
    for (auto more = random() % 3; more > 0 && sorted.num_columns > 0; --more) {
      entries.try_emplace(static_cast<int>(random() % sorted.num_columns), extra);
    }
    std::vector<std::pair<int, double>> shuffled(entries.begin(), entries.end());
    std::shuffle(shuffled.begin(), shuffled.end(), random);
    for (const auto& [column, value] : shuffled) {
      result.columns.push_back(column);
      result.values.push_back(value);
    }
    result.row_map.push_back(std::ssize(result.columns));
  }
  return result;
}

Csr in_blocks(const Csr& sorted, int size) {
  Csr result{sorted.num_columns / size, {0}, {}, {}};
  for (std::size_t row = 0; row + 1 < sorted.row_map.size(); row += size) {
    for (auto k = sorted.row_map[row]; k < sorted.row_map[row + 1]; k += size) {
      result.columns.push_back(sorted.columns[k] / size);
      for (int i = 0; i < size; ++i) {
        const auto first =
            sorted.values.begin() + sorted.row_map[row + i] + (k - sorted.row_map[row]);
        result.values.insert(result.values.end(), first, first + size);
      }
    }
    result.row_map.push_back(std::ssize(result.columns));
  }
  return result;
}

void expect_same_matrix(const Csr& actual, const Csr& expected) {
  // A reference runs from 0 to nnz with strictly increasing columns, so equality shows both.
  ASSERT_EQ(actual.num_columns, expected.num_columns);
  ASSERT_EQ(actual.row_map, expected.row_map);
  ASSERT_EQ(actual.columns, expected.columns);
  ASSERT_EQ(actual.values.size(), expected.values.size());
  for (std::size_t row = 0; row + 1 < actual.row_map.size(); ++row) {
    for (auto k = actual.row_map[row]; k < actual.row_map[row + 1]; ++k) {
      if (std::bit_cast<std::uint64_t>(actual.values[k]) ==
          std::bit_cast<std::uint64_t>(expected.values[k])) {
        continue;
      }
      FAIL() << "entry (" << row << ", " << actual.columns[k] << ") is " << actual.values[k]
             << ", not " << expected.values[k];
    }
  }
}

}  // namespace tenon::test
