#include <tenon/sparse/detail/plan_for_graph.hpp>

namespace tenon::detail {

template PlanData<int, DefaultMemory> plan_for_graph(const DefaultExec&, const Machine&,
                                                     const RestrictionData<DefaultMemory>&,
                                                     const ColumnsData<DefaultMemory>&,
                                                     const GivenGraph<int, DefaultMemory>&);
template PlanData<std::int64_t, DefaultMemory> plan_for_graph(
    const DefaultExec&, const Machine&, const RestrictionData<DefaultMemory>&,
    const ColumnsData<DefaultMemory>&, const GivenGraph<std::int64_t, DefaultMemory>&);

}  // namespace tenon::detail
