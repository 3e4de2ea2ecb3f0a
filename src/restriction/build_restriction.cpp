#include <tenon/restriction/detail/build_restriction.hpp>

namespace tenon::detail {

template RestrictionData<DefaultMemory> build_restriction(
    const DefaultExec&, const std::vector<ElementBlock<DefaultMemory>>&, Index, Components);

}  // namespace tenon::detail
