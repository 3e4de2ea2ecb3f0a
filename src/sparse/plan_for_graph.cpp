// Compiles the planning of assembly into a caller's CSR graph once, for the default memory space.
#include <tenon/sparse/detail/plan_for_graph.hpp>

namespace tenon::detail {

template PlanData<DefaultMemory> plan_for_graph(const DefaultExec&, const Machine&,
                                                const RestrictionData<DefaultMemory>&,
                                                ColumnsData<DefaultMemory>,
                                                const GivenGraph<DefaultMemory>&, MatrixFormat);

}  // namespace tenon::detail
