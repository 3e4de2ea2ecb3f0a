// Compiles the builders of element-to-dof maps once, for the default execution space.
#include <tenon/restriction/detail/build_columns.hpp>
#include <tenon/restriction/detail/build_restriction.hpp>

namespace tenon::detail {

template RestrictionData<DefaultMemory> build_restriction(
    const DefaultExec&, const std::vector<ElementBlock<DefaultMemory>>&, Index, const Numbering&,
    bool);
template ColumnsData<DefaultMemory> build_columns(const DefaultExec&,
                                                  const std::vector<ElementBlock<DefaultMemory>>&,
                                                  Index, const Numbering&, bool);

}  // namespace tenon::detail
