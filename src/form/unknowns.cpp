// Checks a coupled problem's fields against its spaces, and copies them to and from one vector.
#include <tenon/form/detail/unknowns.hpp>
#include <tenon/sparse/constraints.hpp>

namespace tenon::detail {

AnyUnknowns::AnyUnknowns(std::vector<Assembler> blocks, std::vector<AnyField> fields)
    : blocks_(std::move(blocks)), fields_(std::move(fields)) {
  if (blocks_.size() != fields_.size() * fields_.size())
    fail("BlockAssembler: it has ", std::sqrt(blocks_.size()), " spaces, but is given ",
         fields_.size(), " fields");
  for (int k = 0; k < std::ssize(fields_); ++k) {
    if (name_of(fields_[k].space) != name_of(block(k, k).trial_space()))
      fail("Assembler: the unknown field ", k, " is not on the space that has its place");
    for (int other = 0; other < k; ++other) {
      if (fields_[other].values.data() == fields_[k].values.data())
        fail("Assembler: the unknown fields ", other, " and ", k, " share their values; clone one");
    }
    offsets_.push_back(offsets_.back() + fields_[k].space.num_dofs());
  }
}

Vector AnyUnknowns::part(const Vector& all, int field) const {
  check_vectors("BlockAssembler", offsets_.back(), {all});
  return Kokkos::subview(all, std::pair(offsets_[field], offsets_[field + 1]));
}

Vector AnyUnknowns::make_vector() const { return Vector("tenon::vector", offsets_.back()); }

Vector AnyUnknowns::gather() const {
  Vector all = make_vector();
  for (int k = 0; k < std::ssize(fields_); ++k) Kokkos::deep_copy(part(all, k), fields_[k].values);
  return all;
}

void AnyUnknowns::scatter(const Vector& all) const {
  for (int k = 0; k < std::ssize(fields_); ++k) Kokkos::deep_copy(fields_[k].values, part(all, k));
}

}  // namespace tenon::detail
