#include <tenon/sparse/detail/build_plan.hpp>

namespace tenon::detail {

template PlanData<int, DefaultMemory> build_plan(const DefaultExec&, const Machine&,
                                                 const RestrictionData<DefaultMemory>&,
                                                 const RestrictionData<DefaultMemory>&);
template PlanData<std::int64_t, DefaultMemory> build_plan(const DefaultExec&, const Machine&,
                                                          const RestrictionData<DefaultMemory>&,
                                                          const RestrictionData<DefaultMemory>&);

}  // namespace tenon::detail
