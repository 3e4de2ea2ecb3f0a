// Turns boundary values on a group or a region into fixed dofs, and sums the reactions on a group.
#include <numeric>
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

double largest_part(const DefaultExec& exec, const KernelView<const Vec3>& values, int first,
                    int end) {
  return greatest(
      "tenon::dirichlet::largest_part", exec, values.size(), KOKKOS_LAMBDA(Index i) {
        double most = 0;
        for (int c = first; c < end; ++c) most = max(most, fabs(values(i)[c]));
        return most;
      });
}

double sum_fixed(const Constraints& constraints, const KernelView<const int>& nodes, int c,
                 const KernelView<const double>& vector) {
  const KernelView is_fixed = constraints.is_fixed();
  const DofLayout layout = constraints.layout();
  const auto array =
      allocate<double*>(constraints.exec(), "tenon::dirichlet::forces", nodes.size());
  const KernelView forces = array;
  launch_for(
      "tenon::dirichlet::reaction", range(constraints.exec(), nodes.size()),
      KOKKOS_LAMBDA(Index i) {
        const int dof = layout.dof(nodes(i), c);
        forces(i) = is_fixed(dof) != 0 ? vector(dof) : 0;
      });
  // On the host the order of the sum is the same for any number of threads.
  const std::vector<double> terms = to_host(constraints.exec(), array);
  return std::accumulate(terms.begin(), terms.end(), 0.0);
}

Indices only_owned(const Space& space, const Indices& nodes) {
  if (space.mesh().part() == nullptr) return nodes;
  const std::vector<bool> owned = space.owned_nodes();
  std::vector<int> kept = to_host(DefaultExec(), nodes);
  std::erase_if(kept, [&](int node) { return !owned[node]; });
  return to_device<int*>(DefaultExec(), "tenon::dirichlet::owned", kept, kept.size());
}

/// On all ranks.
bool are_none(const Space& space, const Indices& nodes) {
  return space.mesh().ranks().sum(nodes.size()) == 0;
}

/// Throws if a value has a part, beyond rounding, for which the space has no component.
void require_components(const Dirichlet& constraints, const KernelView<const Vec3>& values) {
  constexpr double rounding = 1e-12;
  const int count = constraints.space().element().value_size();
  const auto most = [&](int first, int end) {
    return constraints.space().mesh().ranks().greatest(
        largest_part(constraints.exec(), values, first, end));
  };
  if (most(count, 3) <= rounding * most(0, count)) return;
  fail("Dirichlet: the value has a part along ", count == 1 ? "y or z" : "z",
       ", but the space has only ", count, count == 1 ? " component" : " components",
       "; make that part 0, or name the axes to fix");
}

/// Of a periodic space: for each node that it would have without its joins, the node that it has.
std::vector<int> joined_nodes(const Space& space, const NodeNumbers& open) {
  std::vector<int> joined(open.size);
  for (std::size_t b = 0; b < open.nodes.size(); ++b) {
    const auto from = to_host(DefaultExec(), open.nodes[b]);
    const auto to = to_host(DefaultExec(), space.numbering().nodes[b]);
    for (std::size_t k = 0; k < from.size(); ++k) joined[from[k]] = to[k];
  }
  return joined;
}

}  // namespace

Indices nodes_to_fix(const Space& space, std::string_view group) {
  Indices nodes = space.nodes(space.mesh().group(group));
  if (are_none(space, nodes))
    fail(space.mesh().source(), ": the group '", group, "' is empty, so it fixes nothing");
  return nodes;
}

void fix_nodes(Dirichlet& constraints, const Indices& nodes, const Array<Vec3*>& values,
               std::string_view axes, bool are_vectors) {
  const DefaultExec& exec = constraints.exec();
  const DofLayout layout = constraints.layout();
  if (!axes.empty() && !constraints.space().element().is_nodal())
    fail("Dirichlet: the axes are '", axes, "', but this space's dofs lie along no axis");
  if (are_vectors && axes.empty() && constraints.space().element().is_nodal())
    require_components(constraints, values);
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

void fix_chosen(Dirichlet& constraints, const Chooser& choose, const Evaluator& value,
                std::string_view axes, bool are_vectors) {
  const DefaultExec& exec = constraints.exec();
  const Space& space = constraints.space();
  const bool is_joined = !space.mesh().seams().empty();
  const Space open = is_joined ? Space(space.mesh().with_seams({}, {}), space.element()) : space;
  const Indices chosen = choose(open.node_coordinates());
  if (are_none(space, chosen)) fail("Dirichlet::fix_where: the predicate holds at no node");
  Indices nodes = chosen;
  if (is_joined) {
    const std::vector<int> joined = joined_nodes(space, open.numbering());
    std::vector<int> listed = to_host(exec, chosen);
    for (int& node : listed) node = joined[node];
    nodes = to_device<int*>(exec, "tenon::dirichlet::joined", listed, listed.size());
  }
  // A moment's sign follows the joined space's own directions.
  const auto values = space.element().is_nodal() ? dofs_of(exec, open, chosen, value)
                                                 : dofs_of(exec, space, nodes, value);
  fix_nodes(constraints, nodes, values, axes, are_vectors);
}

}  // namespace detail

Dirichlet::Dirichlet(const DefaultExec& exec, const Space& space)
    : Constraints(exec, space.num_dofs(), space.element().components), space_(space) {
  detail::ConstraintsData& data = detail::Access::data<Constraints>(*this);
  data.space = detail::name_of(space);
  data.fields = {std::make_shared<Space>(space)};
  data.is_part = space.mesh().ranks().size > 1;
}

Vec3 Dirichlet::reaction(const Vector& residual, std::string_view group,
                         std::string_view axes) const {
  const Field<Vec3> forces(space_, residual);
  const Indices nodes = detail::only_owned(space_, detail::nodes_to_fix(space_, group));
  Vec3 sum;
  for (const int c : detail::components_of(axes, space_.element().components.count)) {
    sum[c] = detail::sum_fixed(*this, nodes, c, forces.values());
  }
  return space_.mesh().ranks().sum(sum);
}

}  // namespace tenon
