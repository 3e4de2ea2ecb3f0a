#include <tenon/mesh/detail/blocks.hpp>
#include <tenon/mesh/detail/part.hpp>
#include <tenon/space/detail/owned_nodes.hpp>
#include <tenon/space/dirichlet.hpp>

namespace tenon {
namespace detail {
namespace {

/// The components that `axes` names, ascending.
std::vector<int> components_of(std::string_view axes, int count) {
  const std::string_view known = std::string_view("xyz").substr(0, count);
  if (axes.find_first_not_of(known) != std::string_view::npos) {
    fail("Dirichlet: the axes are '", axes, "', but this space has only '", known, "'");
  }
  std::vector<int> components;
  for (int c = 0; c < count; ++c) {
    if (axes.empty() || axes.find(known[c]) != std::string_view::npos) components.push_back(c);
  }
  return components;
}

/// Lists one component's dofs and values, from `first` on. Returns a node whose value is not
/// finite.
std::optional<Index> list_component(const DefaultExec& exec, const DofLayout& layout, int c,
                                    const KernelView<const int>& nodes,
                                    const KernelView<const Vec3>& given,
                                    const KernelView<int>& dofs, const KernelView<double>& values) {
  const ErrorRecord record(exec);
  const ErrorReporter errors = record.reporter();
  launch_for(
      "tenon::dirichlet::list", range(exec, nodes.size()), KOKKOS_LAMBDA(Index i) {
        dofs(i) = layout.dof(nodes(i), c);
        values(i) = given(i)[c];
        if (!isfinite(values(i))) errors.report(nodes(i));
      });
  return record.take(exec);
}

double sum_fixed(const Constraints& constraints, const KernelView<const int>& nodes, int c,
                 const KernelView<const double>& vector) {
  const KernelView is_fixed = constraints.is_fixed();
  const DofLayout layout = data_of(constraints);
  double result = 0;
  launch_reduce(
      "tenon::dirichlet::reaction", range(constraints.exec(), nodes.size()),
      KOKKOS_LAMBDA(Index i, double& sum) {
        const int dof = layout.dof(nodes(i), c);
        if (is_fixed(dof) != 0) sum += vector(dof);
      },
      result);
  return result;
}

Indices only_owned(const Space& space, const Indices& nodes) {
  if (data_of(space.mesh()).part == nullptr) return nodes;
  const std::vector<bool> owned = owned_nodes(space);
  std::vector<int> kept = to_host(DefaultExec(), nodes);
  std::erase_if(kept, [&](int node) { return !owned[node]; });
  return to_device<int*>(DefaultExec(), "tenon::dirichlet::owned", kept, kept.size());
}

}  // namespace

bool are_none(const Space& space, const Indices& nodes) {
  return ranks_of(space.mesh()).sum(nodes.size()) == 0;
}

Indices nodes_to_fix(const Space& space, std::string_view group) {
  Indices nodes = space.nodes(space.mesh().group(group));
  if (are_none(space, nodes))
    fail(space.mesh().source(), ": the group '", group, "' is empty, so it fixes nothing");
  return nodes;
}

void fix_nodes(Dirichlet& constraints, const Indices& nodes, const Array<Vec3*>& values,
               std::string_view axes) {
  const DefaultExec& exec = constraints.exec();
  const DofLayout layout = data_of(constraints);
  if (!axes.empty() && !constraints.space().element().is_nodal())
    fail("Dirichlet: the axes are '", axes, "', but this space's dofs lie along no axis");
  const auto components = components_of(axes, layout.components.count);
  const auto each = static_cast<Index>(nodes.size());
  const auto dofs = allocate<int*>(exec, "tenon::dirichlet::dofs", each * components.size());
  const auto flat = allocate<double*>(exec, "tenon::dirichlet::values", dofs.size());
  for (Index k = 0; k < std::ssize(components); ++k) {
    if (const auto node = list_component(exec, layout, components[k], nodes, values,
                                         KernelView(dofs).part(k * each, each),
                                         KernelView(flat).part(k * each, each))) {
      fail("Dirichlet: the value is not finite at ",
           describe_position(constraints.space().node_coordinates(), *node));
    }
  }
  constraints.fix_dofs(dofs, flat);
}

}  // namespace detail

Dirichlet::Dirichlet(const DefaultExec& exec, const Space& space)
    : Constraints(exec, space.num_dofs(), space.element().components), space_(space) {
  detail::Access::is_part<Constraints>(*this) = detail::ranks_of(space.mesh()).size > 1;
}

Vec3 Dirichlet::reaction(const Vector& residual, std::string_view group,
                         std::string_view axes) const {
  const Field<Vec3> forces(space_, residual);
  const Indices nodes = detail::only_owned(space_, detail::nodes_to_fix(space_, group));
  Vec3 sum;
  for (const int c : detail::components_of(axes, space_.element().components.count)) {
    sum[c] = detail::sum_fixed(*this, nodes, c, forces.values());
  }
  return detail::ranks_of(space_.mesh()).sum(sum);
}

}  // namespace tenon
