// An assembly problem in plain vectors, and its answer by plain loops. Nothing here uses Kokkos.
#pragma once

#include <cstdint>
#include <random>
#include <tenon/restriction/components.hpp>
#include <vector>

namespace tenon::test {

struct Block {
  int elements = 0;
  int width = 0;
  /// Both are (element, local node). There may be no signs.
  std::vector<int> nodes = {};
  std::vector<int> signs = {};

  bool operator==(const Block&) const = default;
};

struct Map {
  int num_nodes = 0;
  std::vector<Block> blocks;
  Components components = {};
  /// Whether a node of -1 is left out.
  bool skips = false;

  bool operator==(const Map&) const = default;
  int num_dofs() const { return num_nodes * components.count; }
  int element_size(std::size_t block) const { return blocks[block].width * components.count; }

  struct Dof {
    /// -1 if it is skipped.
    int number;
    int sign;
  };
  Dof dof(std::size_t block, int element, int local_dof) const;
};

struct Problem {
  Map rows;
  Map columns;
  /// (element, row, column) for each block.
  std::vector<std::vector<double>> matrices;
};

using Dense = std::vector<std::vector<double>>;

struct Csr {
  int num_columns = 0;
  std::vector<std::int64_t> row_map;
  std::vector<int> columns;
  std::vector<double> values;

  Dense dense() const;
};

/// One block from a list of elements.
Map map_of(int num_nodes, const std::vector<std::vector<int>>& elements);

/// `n` triangles around node 0.
Map fan(int n);

/// Elements with nodes drawn at random. With `distinct`, none holds a node twice.
Block random_block(std::mt19937& random, int elements, int width, int num_nodes, bool distinct);

void give_random_signs(std::mt19937& random, Block& block);

/// Replaces about one node in four by -1, to be skipped.
void skip_at_random(std::mt19937& random, Map& map);

/// Element matrices of small integers, with no symmetry. Their sums are exact in any order.
Problem with_integers(const Map& rows, const Map& columns);
inline Problem with_integers(const Map& map) { return with_integers(map, map); }

/// PrᵀAPc. Each sum begins at `start` and runs over block, element, row and column.
Csr reference_matrix(const Problem& problem, double start = 0);

/// The sum of each element matrix's first column, by the rows' map, from `start`.
std::vector<double> reference_vector(const Problem& problem, double start = 0);

/// The pattern of `sorted` as another library might keep it: with extra entries, each row shuffled.
/// The extra entries hold `extra`. The order depends only on the pattern.
Csr as_someone_elses(const Csr& sorted, double extra);

/// The graph of the nodes of a sorted matrix, whose rows and columns have `size` interleaved
/// components. Its values are the blocks, one after another, each by rows.
Csr in_blocks(const Csr& sorted, int size);

/// Fails the test unless `actual` is well-formed CSR, with the pattern and the bits of `expected`.
void expect_same_matrix(const Csr& actual, const Csr& expected);

}  // namespace tenon::test
