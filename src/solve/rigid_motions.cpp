// Builds each field's translations and rotations from its nodes' coordinates, as dof vectors.
#include <tenon/form/assembler.hpp>
#include <tenon/form/integrands.hpp>
#include <tenon/solve/detail/rigid_motions.hpp>

namespace tenon::detail {
namespace {

/// Motion m of one field, whose dofs start at `first`.
Vector field_motion(const System& system, const DofLayout& dofs, int first,
                    const KernelView<const double, 2>& positions, int m, bool about_origin) {
  Vector array =
      allocate<double*>(system.exec, "tenon::solve::rigid_motion", system.with_tied().size());
  const KernelView motion = array;
  const int count = dofs.components.count;
  launch_for(
      "tenon::solve::rigid_motion", range(system.exec, motion.size()), KOKKOS_LAMBDA(Index i) {
        const int dof = static_cast<int>(i) - first;
        motion(i) = 0;
        if (dof < 0 || dof >= dofs.size()) return;
        const int c = dofs.component(dof);
        if (m == c) motion(i) = 1;
        const int axis = 2 - (m - count);
        if (m < count || c == axis) return;
        const int arm = 3 - axis - c;
        const double x = positions(dofs.node(dof), arm) - (about_origin ? 0 : positions(0, arm));
        motion(i) = c == (axis + 1) % 3 ? -x : x;
      });
  return array;
}

/// How turn m changes the vectors of one field in `values`.
Vector turned(const System& system, const DofLayout& dofs, int first,
              const KernelView<const double>& values, int m) {
  return tabulate(
      system, "turned", KOKKOS_LAMBDA(Index i) {
        const int dof = static_cast<int>(i) - first;
        const int axis = 2 - (m - dofs.components.count);
        if (dof < 0 || dof >= dofs.size() || dofs.component(dof) == axis) return 0.0;
        const int c = dofs.component(dof);
        const double x = values(first + dofs.dof(dofs.node(dof), 3 - axis - c));
        return c == (axis + 1) % 3 ? -x : x;
      });
}

std::string describe_freedom(int count, int m) {
  if (count == 1) return "nothing on it is fixed";
  if (m >= count) return "its supports let it turn";
  return count > 3 ? concatenate("nothing holds its component ", m)
                   : concatenate("nothing holds it along ", "xyz"[m]);
}

}  // namespace

std::vector<Motion> rigid_motions(const System& system, const std::vector<Vector>& given,
                                  bool about_origin) {
  std::vector<Motion> motions;
  motions.reserve(given.size());
  for (const Vector& vector : given) {
    motions.push_back({vector, concatenate("nothing resists vector ", motions.size(),
                                           " of its near null space")});
  }
  if (!given.empty()) return motions;
  const auto& fields = system.origin.fields;
  int first = 0;
  for (std::size_t f = 0; f < std::max<std::size_t>(fields.size(), 1); ++f) {
    const DofLayout dofs = fields.empty() ? system.with_tied() : fields[f]->restriction().layout();
    const int count = dofs.components.count;
    const int turns = fields.empty() ? 0 : count * (count - 1) / 2;
    const Coordinates positions = turns > 0 ? fields[f]->node_coordinates() : Coordinates();
    for (int m = 0; m < count + turns; ++m) {
      motions.push_back({field_motion(system, dofs, first, positions, m, about_origin),
                         fields.size() > 1 && count == 1
                             ? concatenate("nothing sets the level of field ", f,
                                           ", as with the pressure in a closed cavity")
                             : describe_freedom(count, m)});
    }
    fence(system.exec, "tenon::solve::release_positions");
    first += dofs.size();
  }
  return motions;
}

std::vector<Motion> displaced_motions(const System& system, const Vector& u,
                                      const Vector& residual) {
  if (system.origin.ties) return {};
  std::vector<Motion> motions = rigid_motions(system, {}, true);
  auto motion = motions.begin();
  bool has_turns = false;
  int first = 0;
  for (const auto& field : system.origin.fields) {
    const DofLayout dofs = field->restriction().layout();
    const int count = dofs.components.count;
    for (int m = 0; m < count * (count + 1) / 2; ++m, ++motion) {
      if (m < count) continue;
      system.combine(1, turned(system, dofs, first, u, m), 1, motion->values);
      motion->force = turned(system, dofs, first, residual, m);
      has_turns = true;
    }
    first += dofs.size();
  }
  return has_turns ? motions : std::vector<Motion>();
}

Vector without_tied(const System& system, const Vector& all) {
  const KernelView values = all;
  const KernelView dofs = system.untied();
  return tabulate(
      system, "untied", KOKKOS_LAMBDA(Index i) { return values(dofs.empty() ? i : dofs(i)); });
}

Vector dof_volumes(const System& system) {
  Vector all = allocate<double*>(system.exec, "tenon::solve::volumes", system.with_tied().size());
  Kokkos::deep_copy(system.exec, all, 1);
  Index first = 0;
  for (const auto& field : system.origin.fields) {
    const Vector part =
        Kokkos::subview(all, Kokkos::pair<Index, Index>(first, first + field->num_dofs()));
    first += field->num_dofs();
    if (!field->element().is_nodal()) continue;
    Assembler assembler(system.exec, *field);
    const int count = field->element().components.count;
    if (count == 1) assembler.assemble(part, tenon::Source{1.0});
    if (count > 1) assembler.assemble(part, tenon::Source{Vec3{1, 1, count > 2 ? 1.0 : 0.0}});
  }
  if (!system.origin.fields.empty()) system.complete(all);
  return system.origin.ties ? system.origin.ties->reduce(all) : all;
}

}  // namespace tenon::detail
