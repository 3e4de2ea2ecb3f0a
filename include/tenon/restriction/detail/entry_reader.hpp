// Decodes an entry of a caller's connectivity into a node or dof and a sign, and checks its range.
#pragma once

#include <limits>
#include <tenon/restriction/detail/element_table.hpp>
#include <tenon/restriction/numbering.hpp>

namespace tenon::detail {

/// What one entry of a caller's table gives for one component.
struct ReadEntry {
  /// `skipped` if it is out of range.
  Index number;
  bool negated;
};

/// Turns the entries of a caller's table into the numbers that Tenon stores.
class EntryReader {
 public:
  /// With `spell_out` the numbers are dofs, one for each component. Otherwise they are nodes.
  EntryReader(const char* caller, Index size, const Numbering& numbering, bool spell_out)
      : entries_(size), numbers_(size), out_of_range_(numbering.out_of_range) {
    const int count = numbering.components.count;
    if (count < 1) fail(caller, ": ", count, " components; there must be at least 1");
    if (size < 0) fail(caller, ": ", size, " nodes; there must be at least 0");
    if (numbering.component_stride) {
      component_stride_ = *numbering.component_stride;
      if (count > 1 && component_stride_ == 0) {
        fail(caller, ": a stride of 0 puts all ", count, " components on one dof");
      }
      const Index most = count > 1 && size > 0 ? (size - 1) / (count - 1) : max_index;
      if (component_stride_ > most || component_stride_ < -most) {
        fail(caller, ": ", count, " components at a stride of ", component_stride_,
             " do not fit in ", size, " dofs; with a stride, the size counts dofs");
      }
      spelled_ = numbering.components;
    } else if (size > max_index / count) {
      fail(caller, ": overflow: ", size, " nodes of ", count, " components are more than ",
           max_index, " dofs");
    } else if (spell_out) {
      const bool interleaved = numbering.components.ordering == Ordering::interleaved;
      numbers_ = size * count;
      node_stride_ = interleaved ? count : 1;
      component_stride_ = interleaved ? 1 : size;
      spelled_ = numbering.components;
    } else {
      kept_ = numbering.components;
    }
    holds_dofs_ = count == 1 || numbering.component_stride;
  }

  KOKKOS_INLINE_FUNCTION ReadEntry operator()(Index entry, int component) const {
    const bool negated = entry < 0 && out_of_range_ == OutOfRange::negate;
    if (negated) entry = -1 - entry;
    if (entry < 0 || entry >= entries_) return {skipped, false};
    const Index first = entry * node_stride_;
    const Index step = component * component_stride_;
    if (step < -first || step >= numbers_ - first) return {skipped, false};
    return {first + step, negated};
  }

  /// Ends the sentence "element 1, position 2 holds ...", for an entry that is out of range.
  std::string complaint(Index entry, const std::string& text, int component) const {
    const char* const noun = holds_dofs_ ? "dof" : "node";
    if ((*this)(entry, 0).number != skipped) {
      return concatenate("dof ", text, ", whose component ", component, " at a stride of ",
                         component_stride_, " is outside the ", numbers_, " dofs");
    }
    return concatenate(noun, " ", text, "; a ", noun, " must be at least ",
                       negates() ? -entries_ : 0, " and less than ", entries_);
  }

  /// For a table of an unsigned type, whose largest values only look negative.
  EntryReader without_negation() const {
    EntryReader reader = *this;
    if (negates()) reader.out_of_range_ = OutOfRange::error;
    return reader;
  }

  KOKKOS_INLINE_FUNCTION bool skips() const { return out_of_range_ == OutOfRange::skip; }
  bool negates() const { return out_of_range_ == OutOfRange::negate; }
  /// Every stored number is below this.
  Index numbers() const { return numbers_; }
  /// The components that get numbers of their own, and those that are left at each number.
  Components spelled() const { return spelled_; }
  Components kept() const { return kept_; }

 private:
  static constexpr Index max_index = std::numeric_limits<Index>::max();

  Index entries_;
  Index numbers_;
  Index node_stride_ = 1;
  Index component_stride_ = 0;
  Components spelled_;
  Components kept_;
  OutOfRange out_of_range_;
  bool holds_dofs_ = true;
};

}  // namespace tenon::detail
