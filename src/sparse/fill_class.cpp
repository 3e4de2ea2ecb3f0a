// Compiles the kernels that sum element matrices into CSR rows once, for doubles.
#include <tenon/sparse/detail/fill_class.hpp>

namespace tenon::detail {

template void fill_class(const DefaultExec&, const PlanData<DefaultMemory>&,
                         const RowClass<DefaultMemory>&, const StridedView<const double, 3>&,
                         const KernelView<double>&, Update, const ElementLoads<double>&);

}  // namespace tenon::detail
