#include <tenon/sparse/detail/fill_block.hpp>

namespace tenon::detail {

template void fill_block(const DefaultExec&, const PlanData<int, DefaultMemory>&, int,
                         const StridedView<const double, 3>&, const KernelView<double>&, Update);
template void fill_block(const DefaultExec&, const PlanData<std::int64_t, DefaultMemory>&, int,
                         const StridedView<const double, 3>&, const KernelView<double>&, Update);

}  // namespace tenon::detail
