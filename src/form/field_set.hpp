// Restrictions from the items of domains to the dofs of one or more spaces.
#pragma once

#include <tenon/form/detail/domain.hpp>
#include <tenon/restriction/update.hpp>
#include <tenon/sparse/linear_algebra.hpp>

namespace tenon::detail {

/// A restriction to some dofs.
struct OwnDofs {
  ElementRestriction<> restriction;
  /// Their numbers among all, ascending. It is empty if they are all.
  Array<int*> numbers = {};
};

/// The spaces of a matrix's rows, or of its columns. Their dofs are numbered one after another.
class FieldSet {
 public:
  /// Throws unless they are on one mesh, and their dofs can be counted.
  FieldSet(std::vector<Space> spaces);

  int size() const { return static_cast<int>(spaces_.size()); }
  const Space& operator[](int field) const { return spaces_[field]; }
  int num_dofs() const { return offsets_.back(); }
  /// A field's first dof.
  int offset(int field) const { return offsets_[field]; }

  /// To the dofs of each item of the domains: field by field, and the inside before the outside. Or
  /// else only to those of one field, on one side.
  ElementRestriction<> restriction(const std::vector<Domain>& domains, int only_field = -1,
                                   int only_side = 0) const;

  /// Whether a domain reaches so few of a field's dofs that arrays over all would outweigh its own.
  bool is_small(const Domain& domain, int field) const;

  /// To the dofs that one field has on one side of a domain, numbered among themselves.
  OwnDofs own_dofs(const Domain& domain, int field, int side) const;

 private:
  std::vector<Space> spaces_;
  std::vector<int> offsets_;
};

/// What one side of a domain needs to reach a space's vectors.
struct VectorScatter {
  /// If it `may_renumber`, a small domain has its own dofs.
  VectorScatter(const DefaultExec& exec, const Space& space, const Domain& domain, int side,
                bool may_renumber);

  /// Sums the element vectors. It allocates nothing, and does not wait.
  void sum_into(const DefaultExec& exec, const Vector& out, Update update) const;

  OwnDofs dofs;
  /// Workspace: for each piece, and for the sums at a small domain's dofs.
  std::vector<Array<double**>> element_vectors;
  Array<double*> sums;
};

/// Whether two spaces number the same functions alike.
inline bool is_same_space(const Space& a, const Space& b) { return name_of(a) == name_of(b); }

/// Throws unless they have the same cells and seams.
void require_one_mesh(const Space& a, const Space& b);

}  // namespace tenon::detail
