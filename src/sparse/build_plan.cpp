// Compiles the builder of the sparsity pattern once, for the default execution space.
#include <tenon/sparse/detail/build_plan.hpp>

namespace tenon::detail {

template void make_graph(const DefaultExec&, const RestrictionData<DefaultMemory>&,
                         PlanData<DefaultMemory>&);

}  // namespace tenon::detail
