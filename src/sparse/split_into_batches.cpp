#include <tenon/sparse/detail/split_into_batches.hpp>

namespace tenon::detail {

template std::vector<Batch<DefaultMemory>> split_into_batches(
    const DefaultExec&, const RestrictionData<DefaultMemory>&, const ElementShapes<DefaultMemory>&,
    const std::vector<RowClass<DefaultMemory>>&, const std::vector<int>&);

}  // namespace tenon::detail
