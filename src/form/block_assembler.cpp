// Makes an Assembler for each pair of fields, and offsets their vectors and constraints into one.
#include <tenon/form/block_assembler.hpp>
#include <tenon/mesh/detail/part.hpp>

#include "assembler_state.hpp"

namespace tenon {
namespace detail {
namespace {

void fix_from(const Constraints& part, int offset, Constraints& whole) {
  const DefaultExec& exec = whole.exec();
  const KernelView is_fixed = part.is_fixed();
  const KernelView given = part.values();
  const auto dof_array = list_where(
      exec, is_fixed.size(), KOKKOS_LAMBDA(Index dof) { return is_fixed(dof) != 0; });
  const Vector value_array = allocate<double*>(exec, "tenon::constraints::given", dof_array.size());
  const KernelView dofs = dof_array;
  const KernelView values = value_array;
  launch_for(
      "tenon::constraints::shift", range(exec, dofs.size()), KOKKOS_LAMBDA(Index i) {
        values(i) = given(dofs(i));
        dofs(i) += offset;
      });
  whole.fix_dofs(dof_array, value_array);
}

}  // namespace
}  // namespace detail

BlockAssembler::BlockAssembler(const DefaultExec& exec, const std::vector<Space>& spaces,
                               std::optional<int> quadrature_degree) {
  if (!spaces.empty() && spaces[0].mesh().ranks().size > 1)
    detail::fail("BlockAssembler: the mesh is distributed, and a block system needs one rank");
  const auto graphs = std::make_shared<detail::Graphs>(exec, spaces, spaces);
  const int size = graphs->tests.size();
  for (int k = 0; k < size * size; ++k) {
    data_.push_back(Assembler(
        std::make_shared<detail::AssemblerState>(graphs, k / size, k % size, quadrature_degree)));
  }
}

void BlockAssembler::check_field(int field) const {
  const int size = data_[0].data_->graphs->tests.size();
  if (field < 0 || field >= size)
    detail::fail("BlockAssembler: there is no field ", field, "; they are from 0 to ", size - 1);
}

Matrix BlockAssembler::make_matrix(Coupling coupling) const {
  return data_[0].make_matrix(coupling);
}

Vector BlockAssembler::make_vector() const {
  const detail::Graphs& graphs = *data_[0].data_->graphs;
  Vector vector = detail::zeros<double*>(graphs.exec, "tenon::vector", graphs.tests.num_dofs());
  detail::fence(graphs.exec, "tenon::BlockAssembler::make_vector");
  return vector;
}

Assembler& BlockAssembler::block(int row, int column) {
  check_field(row);
  check_field(column);
  return data_[row * data_[0].data_->graphs->tests.size() + column];
}

Vector BlockAssembler::part(const Vector& vector, int field) const {
  const detail::FieldSet& fields = data_[0].data_->graphs->tests;
  check_field(field);
  detail::check_vectors("BlockAssembler::part", fields.num_dofs(), {vector});
  return Kokkos::subview(vector, std::pair(fields.offset(field), fields.offset(field + 1)));
}

Constraints BlockAssembler::join(const std::vector<std::pair<int, Constraints>>& by_field) const {
  const detail::Graphs& graphs = *data_[0].data_->graphs;
  Constraints whole(graphs.exec, graphs.tests.num_dofs());
  for (int field = 0; field < graphs.tests.size(); ++field)
    detail::Access::data(whole).fields.push_back(std::make_shared<Space>(graphs.tests[field]));
  for (const auto& [field, constraints] : by_field) {
    check_field(field);
    if (constraints.num_dofs() != graphs.tests[field].num_dofs()) {
      detail::fail("BlockAssembler::join: field ", field, " has ", graphs.tests[field].num_dofs(),
                   " dofs, but its constraints are for ", constraints.num_dofs());
    }
    detail::require_one_space("BlockAssembler::join",
                              {{"the field", detail::name_of(graphs.tests[field])},
                               {"its constraints", constraints.space_name()}});
    detail::fix_from(constraints, graphs.tests.offset(field), whole);
  }
  return whole;
}

}  // namespace tenon
