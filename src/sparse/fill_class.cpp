#include <tenon/sparse/detail/fill_class.hpp>

namespace tenon::detail {

template void fill_class(const DefaultExec&, const PlanData<int, DefaultMemory>&,
                         const RowClass<DefaultMemory>&, const StridedView<const double, 3>&,
                         const KernelView<double>&, Update);
template void fill_class(const DefaultExec&, const PlanData<std::int64_t, DefaultMemory>&,
                         const RowClass<DefaultMemory>&, const StridedView<const double, 3>&,
                         const KernelView<double>&, Update);

}  // namespace tenon::detail
