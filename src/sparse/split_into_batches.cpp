// Compiles the division of an assembly plan among element batches once, for the default space.
#include <tenon/sparse/detail/split_into_batches.hpp>

namespace tenon::detail {

template std::vector<Batch<DefaultMemory>> split_into_batches(const DefaultExec&,
                                                              const PlanData<DefaultMemory>&,
                                                              const std::vector<Workset>&);

}  // namespace tenon::detail
