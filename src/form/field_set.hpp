// Restrictions from the items of domains to the dofs of one or more spaces.
#pragma once

#include <tenon/form/detail/domain.hpp>

namespace tenon::detail {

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

 private:
  std::vector<Space> spaces_;
  std::vector<int> offsets_;
};

/// What one side of a domain needs to reach a space's vectors.
struct VectorScatter {
  VectorScatter(const DefaultExec& exec, const Space& space, const Domain& domain, int side = 0);

  ElementRestriction<> restriction;
  /// Workspace, for each piece.
  std::vector<Array<double**>> element_vectors;
};

/// Whether two spaces number the same functions alike.
inline bool is_same_space(const Space& a, const Space& b) { return name_of(a) == name_of(b); }

/// Throws unless they have the same cells and seams.
void require_one_mesh(const Space& a, const Space& b);

}  // namespace tenon::detail
