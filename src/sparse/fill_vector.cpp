// Compiles the kernels that sum a batch's element vectors once, for doubles.
#include <tenon/sparse/detail/fill_vector.hpp>

namespace tenon::detail {

template void add_element_vectors(const DefaultExec&, const Machine&,
                                  const RowClass<DefaultMemory>&,
                                  const VectorInputs<StoredTerms<double, 2>>&);

}  // namespace tenon::detail
