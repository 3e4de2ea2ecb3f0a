// The terms of a node's sum: the entries of its elements' vectors, or of their diagonals.
#pragma once

#include <tenon/parallel/detail/team_shape.hpp>
#include <tenon/restriction/detail/block_terms.hpp>
#include <tenon/restriction/detail/restriction_data.hpp>

namespace tenon::detail {

/// The terms of up to `Capacity` consecutive blocks.
template <class Terms, int Capacity>
class NodeTerms {
 public:
  using Scalar = typename Terms::value_type;

  /// `first_shape` is block `first_block`, or the elements of it that the terms hold.
  template <class MemorySpace>
  NodeTerms(const Machine& machine, const RestrictionData<MemorySpace>& data, int first_block,
            const BlockShape& first_shape, std::span<const Terms> terms)
      : map_(data),
        page_blocks_(data.page_blocks),
        page_bits_(data.page_bits),
        first_block_(first_block),
        first_shape_(first_shape),
        components_(data.components),
        repeats_(data.repeats.size() > 0),
        lane_loops_(machine.lane_loops),
        dense_(components_.count == 1 || components_.ordering == Ordering::interleaved),
        terms_(terms) {
    if constexpr (Terms::is_stored) narrow_ = terms[0].has_int_strides();
    if constexpr (may_be_dense) {
      for (int b = first_block; const Terms& own : terms) {
        dense_ =
            dense_ && (data.blocks[b].elements == 0 || own.is_packed(data.local_dofs(b).size()));
        ++b;
      }
    }
  }

  /// A CPU finds one of several dense blocks by its page, in a table that this fills in. The table
  /// must last until the `count` blocks are summed.
  void index_pages(int count, std::vector<DenseBlock<Scalar>>& table) {
    if (Capacity == 1 || lane_loops_ || !is_dense()) return;
    table.reserve(page_blocks_.size());
    for (Index page = 0; page < page_blocks_.size(); ++page)
      table.push_back(
          dense_block(std::clamp(page_blocks_(page), first_block_, first_block_ + count - 1)));
    pages_ = {"tenon::sum::pages", table.data(), table.size()};
  }

  KOKKOS_FORCEINLINE_FUNCTION const RestrictionView& map() const { return map_; }

  /// An element that holds a node several times gives its diagonal every pair of those places. So
  /// a position may then have several terms, and only `add` is of use.
  KOKKOS_FORCEINLINE_FUNCTION bool has_pairs() const { return Terms::rank == 3 && repeats_; }

  /// Calls `use(k, term)` in order, for one component and every `step`th entry k of a run of the
  /// transpose. Several loads are in flight before the first use, as a GPU needs.
  template <class Use>
  KOKKOS_FORCEINLINE_FUNCTION void for_each(Run run, int step, int component,
                                            const Use& use) const {
    constexpr int depth = 4;
    TENON_NO_UNROLL
    for (; run.size() > 0; run.begin += min(depth * step, run.size())) {
      const auto for_each_there = [&](const auto& body) {
        TENON_UNROLL
        for (int d = 0; d < depth; ++d) {
          if (d * step < run.size()) body(d);
        }
      };
      int position[depth] = {};
      Scalar value[depth] = {};
      for_each_there([&](int d) { position[d] = map_.positions(run.begin + d * step); });
      if (is_dense()) {
        for_each_there([&](int d) {
          value[d] = dense_block(block_of(position[d]))(position[d], components_.count, component);
        });
      } else if (Terms::is_stored && Capacity == 1 && narrow_) {
        // The addresses are found for all, since a branch around so much arithmetic costs more.
        TENON_UNROLL
        for (int d = 0; d < depth; ++d) {
          const int own = d * step < run.size() ? position[d] : position[0];
          const Scalar& entry =
              unsigned_term(first_shape_, entries<int>(first_block_), own, own, component);
          if (d * step < run.size()) value[d] = entry;
        }
      } else {
        for_each_there([&](int d) {
          const int b = block_of(position[d]);
          value[d] = unsigned_term(shape(b), entries(b), position[d], position[d], component);
        });
      }
      if (Terms::rank == 2 && !map_.signs.empty())
        for_each_there([&](int d) { value[d] = map_.negated(position[d]) ? -value[d] : value[d]; });
      for_each_there([&](int d) { use(run.begin + d * step, value[d]); });
    }
  }

  /// Adds to `sum` one component's terms along a run, in order.
  KOKKOS_FORCEINLINE_FUNCTION Scalar add(Scalar sum, Run run, int component) const {
    if (has_pairs()) return add_pairs(sum, run, component);
    if constexpr (!compiling_for_device) {
      if (!lane_loops_) return add_by_thread(sum, run, component);
    }
    for_each(run, 1, component, [&](int /*k*/, const Scalar& value) { sum += value; });
    return sum;
  }

 private:
  /// As a CPU wants it. Dense values are asked for ahead, since they come in an order that the
  /// hardware cannot guess.
  KOKKOS_FORCEINLINE_FUNCTION Scalar add_by_thread(Scalar sum, Run run, int component) const {
    constexpr Index terms_ahead = 96;
    const auto positions = map_.positions;
    if (!is_dense() || !map_.signs.empty()) {
      for (int k = run.begin; k < run.end; ++k) {
        const int b = block_of(positions(k));
        sum += term(shape(b), entries(b), positions(k), positions(k), component);
      }
      return sum;
    }
    const int components = components_.count;
    const Index ahead = min(terms_ahead, positions.size() - run.end);
    const DenseBlock<Scalar> only = dense_block(first_block_);
    const auto pages = pages_;
    const int bits = page_bits_;
    const auto at = [&](int position) -> const DenseBlock<Scalar>& {
      return Capacity == 1 ? only : pages(static_cast<unsigned>(position) >> bits);
    };
    for (Index k = run.begin; k < run.end; ++k) {
      const int later = positions(k + ahead);
      prefetch(at(later).values, at(later).place(later, components, component));
      const int position = positions(k);
      const DenseBlock<Scalar>& block = at(position);
      if (Capacity == 1 || position < block.end_position) [[likely]] {
        sum += block(position, components, component);
      } else {
        sum += term_past_page(position, component);
      }
    }
    return sum;
  }

  /// For a position whose page starts in an earlier block. Inlined, it would crowd the registers.
  TENON_ONE_HOST_COPY Scalar term_past_page(int position, int component) const {
    return dense_block(block_of(position))(position, components_.count, component);
  }

  KOKKOS_FORCEINLINE_FUNCTION Scalar add_pairs(Scalar sum, Run run, int component) const {
    for (int k = run.begin, first = k; k < run.end; ++k) {
      const int row = map_.positions(k);
      const int b = block_of(row);
      const BlockShape block = shape(b);
      const int start = block.position(block.element(row), 0);
      if (map_.positions(first) < start) first = k;
      for (int l = first; l < run.end && map_.positions(l) - start < block.nodes_per_element; ++l)
        sum += term(block, entries(b), row, map_.positions(l), component);
    }
    return sum;
  }

  KOKKOS_FORCEINLINE_FUNCTION int block_of(int position) const {
    if constexpr (Capacity == 1) {
      return first_block_;
    } else {
      const int page = position >> page_bits_;
      return first_at_least([&](int b) { return map_.blocks(b).end_position(); },
                            page_blocks_(page), page_blocks_(page + 1), position + 1);
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION BlockShape shape(int b) const {
    return Capacity == 1 ? first_shape_ : map_.blocks(b);
  }

  template <class Stride = Index>
  KOKKOS_FORCEINLINE_FUNCTION decltype(auto) entries(int b) const {
    const BlockShape block = shape(b);
    return terms_[b - first_block_].template entries<Stride>(
        block.elements, block.nodes_per_element * components_.count);
  }

  /// Whether each block's vectors are one array in the order of the positions. That saves a
  /// division.
  KOKKOS_FORCEINLINE_FUNCTION bool is_dense() const { return may_be_dense && dense_; }

  KOKKOS_FORCEINLINE_FUNCTION DenseBlock<Scalar> dense_block([[maybe_unused]] int b) const {
    if constexpr (may_be_dense) {
      const auto vectors = entries(b);
      return {{vectors.origin().derived(), vectors.data(), {{vectors.size()}}, {{1}}},
              Index{shape(b).first_position} * components_.count,
              shape(b).end_position()};
    } else {
      return {};
    }
  }

  /// `row` and `column` are positions in one element. A vector has no columns.
  template <class Entries>
  KOKKOS_FORCEINLINE_FUNCTION decltype(auto) unsigned_term(const BlockShape& block,
                                                           const Entries& values, int row,
                                                           [[maybe_unused]] int column,
                                                           int component) const {
    const DofLayout local{block.nodes_per_element, components_};
    const int element = block.element(row);
    const int i = local.dof(row - block.position(element, 0), component);
    if constexpr (Terms::rank == 2) {
      return values(element, i);
    } else {
      return values(element, i, local.dof(column - block.position(element, 0), component));
    }
  }

  template <class Entries>
  KOKKOS_FORCEINLINE_FUNCTION Scalar term(const BlockShape& block, const Entries& values, int row,
                                          int column, int component) const {
    const Scalar value = unsigned_term(block, values, row, column, component);
    const bool negated = Terms::rank == 2
                             ? map_.negated(row)
                             : row != column && map_.negated(row) != map_.negated(column);
    return negated ? -value : value;
  }

  static constexpr bool may_be_dense = Terms::is_stored && Terms::rank == 2;

  RestrictionView map_;
  KernelView<const int> page_blocks_;
  KernelView<const DenseBlock<Scalar>> pages_;
  int page_bits_;
  int first_block_;
  BlockShape first_shape_;
  Components components_;
  bool repeats_;
  bool lane_loops_;
  bool dense_;
  /// The strides of the first block fit an `int`, which a GPU multiplies far faster.
  bool narrow_ = false;
  PerBlock<Terms, Capacity> terms_;
};

}  // namespace tenon::detail
