// From an integrand's tensors at points to the fewest numbers that give them to rounding.
#include <atomic>
#include <tenon/element/detail/quadrature.hpp>

#include "product.hpp"

namespace tenon::detail {
namespace {

std::atomic<std::uint64_t> terms_made = 0;

enum TermTrait : unsigned {
  joins_values = 1,
  joins_gradients = 2,
  is_unsymmetric = 4,
  varies_in_item = 8,
};

/// An entry of a point's tensor. Each index is `basis_terms` × component + term.
KOKKOS_INLINE_FUNCTION double tensor_entry(const Samples& samples, int components, Index item,
                                           Index q, int test, int trial) {
  const int block = test / basis_terms * components + trial / basis_terms;
  return samples.values(
      item, q,
      block * TermRange::most_entries + TermRange::entry(test % basis_terms, trial % basis_terms));
}

/// The TermTraits that any point has.
unsigned survey(const DefaultExec& exec, const Samples& samples,
                const KernelView<const RulePoint>& rule, int components) {
  const Index points = rule.size();
  const int side = components * basis_terms;
  unsigned traits = 0;
  launch_reduce(
      "tenon::matrix_free::survey", range(exec, samples.count() * points),
      KOKKOS_LAMBDA(Index k, unsigned& found) {
        constexpr double rounding = 1e-14;
        const Index q = k % points;
        const auto entry = [&](Index point, int i, int j) {
          return tensor_entry(samples, components, k / points, point, i, j);
        };
        const auto kind = [](int i) {
          return i % basis_terms == value_term ? joins_values : joins_gradients;
        };
        const double ratio = rule(q).weight / rule(0).weight;
        for (int e = 0; e < side * side; ++e) {
          const int i = e / side;
          const int j = e % side;
          const double value = entry(q, i, j);
          const double mirrored = entry(q, j, i);
          const double first = ratio * entry(0, i, j);
          if (value != 0) found |= kind(i) | kind(j);
          if (value == mirrored && value == first) continue;
          const double error =
              rounding * (fabs(value) + sqrt(fabs(entry(q, i, i))) * sqrt(fabs(entry(q, j, j))));
          if (fabs(value - mirrored) > error) found |= is_unsymmetric;
          if (fabs(value - first) > error) found |= varies_in_item;
        }
      },
      Kokkos::BOr<unsigned>(traits));
  return traits;
}

/// With a `rule`, the first point's tensor stands for all, and loses its weight.
void copy_tensors(const DefaultExec& exec, const Samples& samples, const TensorShape& shape,
                  const KernelView<const RulePoint>& rule, const KernelView<double, 4>& out) {
  const int side = shape.components * basis_terms;
  const Index points = out.extent(2);
  launch_for(
      "tenon::matrix_free::store", range(exec, samples.count() * points), KOKKOS_LAMBDA(Index k) {
        const Index item = samples.items.first + k / points;
        const Index q = k % points;
        const double weight = rule.empty() ? 1 : rule(0).weight;
        const auto row = [&](int i) { return shape.row(i / basis_terms, i % basis_terms); };
        for (int i = 0; i < side; ++i) {
          for (int j = 0; j < (shape.symmetric ? i + 1 : side); ++j) {
            if (shape.has(i % basis_terms) && shape.has(j % basis_terms))
              out(item / out.extent(3), shape.entry(row(i), row(j)), q, item % out.extent(3)) =
                  tensor_entry(samples, shape.components, k / points, q, i, j) / weight;
          }
        }
      });
}

/// Those of a rule with as many points as nodes along an axis, as a product wants them.
Axes collocated(Axes axes, int degree) {
  const std::vector<Position> line = make_quadrature(CellType::line, degree).points;
  const int n = static_cast<int>(line.size());
  for (int entry = 0; entry < n * n; ++entry) {
    // At point i, the slope of the polynomial that is 1 at point j and 0 at the others.
    const int i = entry / n;
    const int j = entry % n;
    double& slope = axes.fixed[1][i][j] = i == j ? 0 : 1 / (line[j][0] - line[i][0]);
    for (int k = 0; k < n; ++k) {
      const double gap = line[i][0] - line[k][0];
      if (k != i && k != j)
        slope = i == j ? slope + 1 / gap : slope * gap / (line[j][0] - line[k][0]);
    }
  }
  return axes;
}

void store_subdomain(Pipeline& pipeline, const Integral& integral, int index, StoredTerm& term) {
  const Subdomain& subdomain = pipeline.domain(integral.measure).subdomains[index];
  const DefaultExec& exec = pipeline.exec();
  const Element& element = pipeline.space().element();
  const CellType type = pipeline.space().cells()[subdomain.block].type;
  const Rule& rule = pipeline.rule(integral.measure, subdomain);
  const int components = element.components.count;
  const auto sample = [&](const UseSamples& use) {
    pipeline.at_points(integral, subdomain, rule,
                       Index{components} * components * TermRange::most_entries, use);
    pipeline.finish();
  };
  unsigned traits = 0;
  sample([&](const Subdomain& /*subdomain*/, const Samples& samples) {
    traits |= survey(exec, samples, rule.points, components);
  });

  const TensorShape shape{components, (traits & joins_gradients) != 0 ? dimension(type) : 0,
                          (traits & joins_values) != 0, (traits & is_unsymmetric) == 0};
  const bool is_uniform = (traits & varies_in_item) == 0;
  // On a simplex, a smaller rule gives the same integrals of two gradients and a constant.
  int degree = pipeline.degree(integral.measure.degree);
  if (is_uniform && is_simplex(type) && !shape.has_value)
    degree = min(degree, 2 * max(element.order - 1, 0));
  const Rule& applied = pipeline.rule({integral.measure.group, degree}, subdomain);
  const bool by_axes = type == CellType::hexahedron && !subdomain.facet && element.order > 0 &&
                       degree / 2 == element.order;
  const int group = unit_items * (by_axes ? 1 : Machine::of(exec).wave_width);
  const auto tensors = zeros<double****>(exec, "tenon::matrix_free::tensors",
                                         divide_up<Index>(subdomain.size, group), shape.size(),
                                         is_uniform ? 1 : rule.size(), group);
  sample([&](const Subdomain& /*subdomain*/, const Samples& samples) {
    copy_tensors(exec, samples, shape, rule.points.part(0, is_uniform ? 1 : 0), tensors);
  });
  const auto& map = data_of(term.scatter.dofs.restriction);
  const Basis basis{.table = applied.basis(pipeline.space(), subdomain.block),
                    .dofs = map.local_dofs(index)};
  const auto nodes = KernelView(map.nodes).part(map.blocks[index].first_position,
                                                subdomain.size * basis.dofs.nodes);
  const Source x{basis,
                 nodes.reshape(subdomain.size, basis.dofs.nodes),
                 {},
                 map.dofs.node_stride(),
                 map.dofs.component_stride()};
  term.subdomains.push_back({shape, is_uniform, tensors, Divisor(group), applied.points,
                             by_axes ? collocated(applied.axes(element.order), degree) : Axes(),
                             subdomain.items(), x, term.scatter.element_vectors[index]});
  term.owners.emplace_back(subdomain, applied, tensors);  // The rule has made its tables by now.
}

}  // namespace

StoredTerm::StoredTerm(Pipeline& pipeline, const Integral& integral)
    : number(++terms_made),
      scatter(pipeline.exec(), pipeline.space(), pipeline.domain(integral.measure), 0, false) {
  for (int k = 0; k < std::ssize(scatter.element_vectors); ++k) {
    if (scatter.element_vectors[k].size() > 0) store_subdomain(pipeline, integral, k, *this);
  }
}

}  // namespace tenon::detail
