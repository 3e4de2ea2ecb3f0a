// Checks that a caller's element ranges ascend and lie within their blocks, and looks one up.
#include <algorithm>
#include <tenon/sparse/detail/workset_order.hpp>
#include <tuple>

namespace tenon::detail {

std::string workset_name(const Workset& workset, std::size_t blocks) {
  return concatenate(
      "elements [", workset.first, ", ", Index{workset.first} + workset.count, ")",
      blocks > 1 || workset.block != 0 ? concatenate(" of block ", workset.block) : "");
}

void require_ascending(const char* caller, const Workset& last, const Workset& next,
                       std::size_t blocks) {
  if (std::pair(next.block, next.first) >= std::pair(last.block, last.first + last.count)) return;
  fail(caller, ": ", workset_name(next, blocks), " come after ", workset_name(last, blocks),
       "; worksets must ascend and not overlap, since their order is that of the sums");
}

void check_worksets(const std::vector<Workset>& worksets, const std::vector<BlockShape>& blocks) {
  Workset last;
  for (const Workset& own : worksets) {
    if (own.block < 0 || own.block >= std::ssize(blocks))
      fail("Worksets: there is no block ", own.block, " among ", blocks.size());
    const int elements = blocks[own.block].elements;
    if (own.first < 0 || own.count < 0 || own.count > elements - own.first) {
      fail("Worksets: ", workset_name(own, blocks.size()), " do not lie within the block's ",
           elements, "; a Workset is {first, count, block}");
    }
    require_ascending("Worksets", last, own, blocks.size());
    last = own;
  }
}

std::size_t find_workset(const char* caller, const std::vector<Workset>& worksets,
                         const Workset& wanted, std::size_t blocks) {
  const auto found = std::lower_bound(
      worksets.begin(), worksets.end(), wanted, [](const Workset& a, const Workset& b) {
        return std::tie(a.block, a.first, a.count) < std::tie(b.block, b.first, b.count);
      });
  if (found == worksets.end() || *found != wanted) {
    fail(caller, ": ", workset_name(wanted, blocks),
         " are not one of the worksets; give the same ranges when you make the Worksets");
  }
  return found - worksets.begin();
}

}  // namespace tenon::detail
