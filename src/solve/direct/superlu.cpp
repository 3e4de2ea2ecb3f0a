// SuperLU stores columns, so it takes the rows of A as the columns of Aᵀ, and factors that.
#include "superlu.hpp"

#include <slu_ddefs.h>

#include <new>

namespace tenon::detail {

struct LuFactors::Data {
  std::vector<int> column_order;
  std::vector<int> row_order;
  SuperMatrix L{};
  SuperMatrix U{};
  SuperLUStat_t statistics{};
  /// Up to the size, it names a pivot of 0. Above that, the memory ran out, and there are no
  /// factors.
  int_t outcome = 0;

  int size() const { return static_cast<int>(column_order.size()); }
};

LuFactors::LuFactors(HostCsr& A, std::vector<int> places, double threshold)
    : data_(std::make_unique<Data>(Data{std::move(places), std::vector<int>(A.size())})) {
  superlu_options_t options;
  set_default_options(&options);
  options.ColPerm = MY_PERMC;
  options.SymmetricMode = YES;
  options.DiagPivotThresh = threshold;
  std::vector<int> tree(A.size());
  NCformat store{static_cast<int>(A.values.size()), A.values.data(), A.columns.data(),
                 A.offsets.data()};
  SuperMatrix given{SLU_NC, SLU_D, SLU_GE, A.size(), A.size(), &store};
  SuperMatrix ordered;
  GlobalLU_t workspace;
  sp_preorder(&options, &given, data_->column_order.data(), tree.data(), &ordered);
  StatInit(&data_->statistics);
  // Supernodes are not relaxed: that would add entries which the count of the fill has not seen.
  dgstrf(&options, &ordered, 1, sp_ienv(1), tree.data(), nullptr, 0, data_->column_order.data(),
         data_->row_order.data(), &data_->L, &data_->U, &workspace, &data_->statistics,
         &data_->outcome);
  Destroy_CompCol_Permuted(&ordered);
  if (data_->outcome <= A.size()) return;
  StatFree(&data_->statistics);
  throw std::bad_alloc();
}

LuFactors::~LuFactors() {
  Destroy_SuperNode_Matrix(&data_->L);
  Destroy_CompCol_Matrix(&data_->U);
  StatFree(&data_->statistics);
}

bool LuFactors::is_singular() const { return data_->outcome != 0; }

void LuFactors::solve(std::vector<double>& b, bool is_transposed) const {
  DNformat store{data_->size(), b.data()};
  SuperMatrix load{SLU_DN, SLU_D, SLU_GE, data_->size(), 1, &store};
  int wrong_argument = 0;
  dgstrs(is_transposed ? NOTRANS : TRANS, &data_->L, &data_->U, data_->column_order.data(),
         data_->row_order.data(), &load, &data_->statistics, &wrong_argument);
}

}  // namespace tenon::detail
