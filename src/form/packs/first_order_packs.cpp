#include "../first_order.hpp"
#include "cell_packs.hpp"

#ifndef TENON_HAS_GPU

namespace tenon::detail {
namespace {

template <int Nodes>
Soundness<Wide> compute_block(const KernelView<const WideVec>& offsets, const WideVec (&tensor)[3],
                              const KernelView<Wide>& block) {
  return first_order_matrix<Nodes, Wide>(
      [&](int v) -> const WideVec& { return offsets(v); }, tensor,
      [&](int i, int j, const Wide& value) { block(i * Nodes + j) = value; });
}

}  // namespace

bool joins_only_gradients(const TensorPack& tensor) {
  Wide values = 0;
  for (int a = 0; a < basis_terms; ++a) values = values | tensor.entry[0][a] | tensor.entry[a][0];
  return !any(magnitude(values));
}

void first_order_block(const KernelView<const WideVec>& offsets, const TensorPack& tensor,
                       double factor, const KernelView<Wide>& block, Wide& tangled,
                       Wide& not_finite) {
  const auto row = [&](int a) {
    return factor * WideVec{{tensor.entry[a][1], tensor.entry[a][2], tensor.entry[a][3]}};
  };
  const WideVec rows[] = {row(1), row(2), row(3)};
  const Soundness<Wide> found = offsets.size() == max_vertices
                                    ? compute_block<max_vertices>(offsets, rows, block)
                                    : compute_block<4>(offsets, rows, block);
  tangled = tangled | unless_above(found.volume, 0);
  not_finite =
      not_finite | unless_above(std::numeric_limits<double>::infinity(), magnitude(found.sum));
}

}  // namespace tenon::detail

#endif
