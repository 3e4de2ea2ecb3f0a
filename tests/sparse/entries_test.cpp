// Which value lands where. `checked_assembly` also compares each matrix with plain loops.
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "support/checked_assembly.hpp"

namespace tenon::test {
namespace {

Problem square_problem(const Map& map, const std::vector<double>& matrices) {
  return {map, map, {matrices}};
}

TEST(Entries, NeighboursShareAnEntry) {
  const auto problem = square_problem(map_of(3, {{0, 1}, {1, 2}}), {1, 2, 4, 8, 16, 32, 64, 128});
  const Csr matrix = checked_assembly(problem);
  EXPECT_EQ(matrix.row_map, (std::vector<std::int64_t>{0, 2, 5, 7}));
  EXPECT_EQ(matrix.dense(), (Dense{{1, 2, 0}, {4, 24, 32}, {0, 64, 128}}));
}

TEST(DofTwice, UnitSquarePeriodicInX) {
  // Six times the Q1 stiffness on (0,0), (1,0), (0,1), (1,1).
  const auto problem = square_problem(map_of(2, {{0, 0, 1, 1}}),
                                      {4, -1, -1, -2, -1, 4, -2, -1, -1, -2, 4, -1, -2, -1, -1, 4});
  EXPECT_EQ(checked_assembly(problem).dense(), (Dense{{6, -6}, {-6, 6}}));
  EXPECT_EQ(checked_diagonal(problem), (std::vector<double>{6, 6}));
}

/// Quads, `width` by 3, whose columns of nodes are numbered modulo `period`.
Map strip(int width, int period) {
  std::vector<std::vector<int>> cells;
  const auto node = [&](int x, int y) { return y * period + x % period; };
  for (int y = 0; y < 3; ++y) {
    for (int x = 0; x < width; ++x) {
      cells.push_back({node(x, y), node(x + 1, y), node(x, y + 1), node(x + 1, y + 1)});
    }
  }
  return map_of(4 * period, cells);
}

TEST(DofTwice, PeriodicMeshIsTheOpenOneFolded) {
  for (const int width : {1, 2, 3}) {
    const Dense open = checked_assembly(with_integers(strip(width, width + 1))).dense();
    const auto fold = [&](std::size_t n) {
      return n / (width + 1) * width + n % (width + 1) % width;
    };
    const Problem periodic = with_integers(strip(width, width));
    Dense folded(periodic.rows.num_nodes, std::vector<double>(periodic.rows.num_nodes));
    for (std::size_t i = 0; i < open.size(); ++i) {
      for (std::size_t j = 0; j < open.size(); ++j) folded[fold(i)][fold(j)] += open[i][j];
    }
    EXPECT_EQ(checked_assembly(periodic).dense(), folded) << "width " << width;
    checked_diagonal(periodic);
  }
}

TEST(Signs, FlipRowsAndColumns) {
  const auto problem = square_problem({2, {{1, 2, {0, 1}, {-1, 1}}}}, {1, 2, 4, 8});
  EXPECT_EQ(checked_assembly(problem).dense(), (Dense{{1, -2}, {-4, 8}}));
  EXPECT_EQ(checked_diagonal(problem), (std::vector<double>{1, 8}));
}

TEST(Signs, OneDofWithBothSigns) {
  const auto problem = square_problem({1, {{1, 2, {0, 0}, {1, -1}}}}, {1, 2, 4, 8});
  EXPECT_EQ(checked_assembly(problem).dense(), (Dense{{3}}));
  EXPECT_EQ(checked_diagonal(problem), (std::vector<double>{3}));
}

TEST(Components, BothOrderings) {
  const std::vector<double> matrix{1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16};
  Map map = map_of(2, {{1, 0}});
  map.components = {2, Ordering::interleaved};
  EXPECT_EQ(checked_assembly(square_problem(map, matrix)).dense(),
            (Dense{{11, 12, 9, 10}, {15, 16, 13, 14}, {3, 4, 1, 2}, {7, 8, 5, 6}}));
  map.components = {2, Ordering::blocked};
  EXPECT_EQ(checked_assembly(square_problem(map, matrix)).dense(),
            (Dense{{6, 5, 8, 7}, {2, 1, 4, 3}, {14, 13, 16, 15}, {10, 9, 12, 11}}));
}

TEST(Rectangular, TwoMaps) {
  const Problem problem{map_of(3, {{0, 1}, {2, 1}}),
                        map_of(5, {{0, 1, 3}, {3, 2, 0}}),
                        {{1, 2, 3, 4, 5, 6, 10, 20, 30, 40, 50, 60}}};
  EXPECT_EQ(checked_assembly(problem).dense(),
            (Dense{{1, 2, 0, 3, 0}, {64, 5, 50, 46, 0}, {30, 0, 20, 10, 0}}));
}

TEST(Blocks, AQuadAndTwoTriangles) {
  const Map map{6, {{1, 4, {0, 1, 3, 4}}, {2, 3, {1, 2, 5, 1, 4, 5}}}};
  EXPECT_EQ(checked_assembly(with_integers(map)).values.size(), 26U);
}

TEST(Empty, NoElements) {
  for (const int dofs : {0, 5}) {
    const Problem problem = with_integers({dofs, {{0, 3}}});
    EXPECT_EQ(checked_assembly(problem).row_map, std::vector<std::int64_t>(dofs + 1, 0));
    EXPECT_EQ(checked_diagonal(problem), std::vector<double>(dofs, 0));
  }
}

TEST(Empty, AnEmptyBlockInEachPlace) {
  for (int place = 0; place < 3; ++place) {
    for (const Block& empty : {Block{0, 4}, Block{2, 0}}) {
      Map map{4, {{1, 2, {0, 1}}, {1, 2, {1, 3}}}};
      map.blocks.insert(map.blocks.begin() + place, empty);
      EXPECT_EQ(checked_assembly(with_integers(map)).row_map,
                (std::vector<std::int64_t>{0, 2, 5, 5, 7}));
      checked_diagonal(with_integers(map));
    }
  }
}

TEST(Empty, ABlockWithRowsButNoColumns) {
  const Map rows{3, {{1, 2, {0, 1}}, {1, 2, {1, 2}}}};
  const Map columns{2, {{1, 0}, {1, 2, {1, 0}}}};
  EXPECT_EQ(checked_assembly(with_integers(rows, columns)).row_map,
            (std::vector<std::int64_t>{0, 0, 2, 4}));
}

TEST(Repeatability, ASumRunsInElementOrder) {
  const Map map = map_of(1, {{0}, {0}, {0}});
  EXPECT_EQ(checked_assembly(square_problem(map, {1e16, 1, -1e16})).values[0], 0);
  EXPECT_EQ(checked_assembly(square_problem(map, {1e16, -1e16, 1})).values[0], 1);
}

/// Replaces the integers by values of all sizes, so that any other order of a sum changes its bits.
Problem with_rounding(Problem problem) {
  std::mt19937 random(3);
  for (auto& block : problem.matrices) {
    for (double& entry : block) entry = std::ldexp(entry / 7, static_cast<int>(random() % 40));
  }
  return problem;
}

TEST(Repeatability, ShuffledNumberingMovesTheSameBits) {
  std::mt19937 random(5);
  const int nodes = 150;
  const Problem problem =
      with_rounding(with_integers({nodes, {random_block(random, 600, 4, nodes, true)}}));
  std::vector<int> renumber(nodes);
  std::iota(renumber.begin(), renumber.end(), 0);
  std::shuffle(renumber.begin(), renumber.end(), random);
  Problem shuffled = problem;
  for (int& node : shuffled.rows.blocks[0].nodes) node = renumber[node];
  shuffled.columns = shuffled.rows;

  const Dense before = checked_assembly(problem).dense();
  const Dense after = checked_assembly(shuffled).dense();
  for (int i = 0; i < nodes; ++i) {
    for (int j = 0; j < nodes; ++j) ASSERT_EQ(before[i][j], after[renumber[i]][renumber[j]]);
  }
}

TEST(ElementSizes, EachSideOfEachLaneCount) {
  std::mt19937 random(11);
  for (const int width : {1, 2, 3, 4, 5, 8, 10, 16, 17, 27, 32, 33, 64, 65, 125, 128, 129, 257}) {
    SCOPED_TRACE(width);
    // Few nodes give 2-byte slots, since many elements meet at each; many give 1-byte slots.
    for (const int nodes : {width + 1, 12 * width}) {
      const Map rows{5, {random_block(random, 12, 2, 5, true)}};
      checked_assembly(with_rounding(
          with_integers(rows, {nodes, {random_block(random, 12, width, nodes, true)}})));
      checked_assembly(with_rounding(with_integers(
          map_of(2, {{0}, {1}}), {nodes, {random_block(random, 2, width, nodes, true)}})));
    }
  }
}

Map random_map(std::mt19937& random, const std::vector<int>& block_sizes) {
  const auto below = [&](int end) { return static_cast<int>(random() % end); };
  Map map{
      8 + below(30), {}, {1 + below(3), below(2) == 0 ? Ordering::interleaved : Ordering::blocked}};
  const bool signs = below(3) == 0;
  const bool distinct = below(3) != 0;
  for (const int elements : block_sizes) {
    map.blocks.push_back(random_block(random, elements, 1 + below(8), map.num_nodes, distinct));
    if (signs && below(4) != 0) give_random_signs(random, map.blocks.back());
  }
  if (below(3) == 0) skip_at_random(random, map);
  return map;
}

TEST(RandomProblems, HaveTheBitsOfPlainLoops) {
  for (int seed = 0; seed < 40; ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937 random(seed);
    std::vector<int> block_sizes(1 + random() % 3);
    for (int& size : block_sizes) size = static_cast<int>(random() % 25);
    const Map rows = random_map(random, block_sizes);
    const bool square = seed % 2 == 0;
    const Problem problem =
        with_rounding(with_integers(rows, square ? rows : random_map(random, block_sizes)));
    checked_assembly(problem);
    if (square) checked_diagonal(problem);
  }
}

}  // namespace
}  // namespace tenon::test
