// Checks that a field's values fit its space, and copies them for a clone.
#include <tenon/space/field.hpp>

namespace tenon::detail {

AnyField::AnyField(const Space& on, const Vector& dofs, bool scalar)
    : space(on), values(dofs), is_scalar(scalar) {
  const int count = space.element().value_size();
  if (is_scalar && count != 1) {
    fail("Field: the space has ", count, " components, so it needs a Field<Vec3>");
  }
  if (static_cast<Index>(values.size()) != space.num_dofs()) {
    fail("Field: '", values.label(), "' has ", values.size(), " values, but the space has ",
         space.num_dofs(), " dofs");
  }
}

Vector copy_of(const Vector& values) {
  const DefaultExec exec;
  Vector copy = allocate<double*>(exec, values.label(), values.size());
  copy_entries<DefaultMemory, DefaultMemory>(exec, copy.data(), values.data(), values.size());
  return copy;
}

}  // namespace tenon::detail
