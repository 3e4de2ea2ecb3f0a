// Compiles the gather and the sum of element vectors once, for doubles in the default memory space.
#include <tenon/restriction/detail/gather_blocks.hpp>
#include <tenon/restriction/detail/sum_blocks.hpp>

namespace tenon::detail {

template void gather_blocks(const DefaultExec&, const Machine&,
                            const RestrictionData<DefaultMemory>&, const StridedView<const double>&,
                            const std::vector<BlockArray<double, 2>>&);
template void sum_block(const DefaultExec&, const Machine&, const RestrictionData<DefaultMemory>&,
                        int, const StoredTerms<double, 2>&, const StridedView<double>&, Update);
template void sum_blocks(const DefaultExec&, const Machine&, const RestrictionData<DefaultMemory>&,
                         const std::vector<StoredTerms<double, 2>>&, const StridedView<double>&,
                         Update);

}  // namespace tenon::detail
