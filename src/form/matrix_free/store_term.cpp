// From an integrand's tensors at points to the fewest numbers that give them to rounding.
#include "../field_set.hpp"
#include "stored_term.hpp"

namespace tenon::detail {
namespace {

enum TermTrait : unsigned {
  joins_values = BlockUse::values,
  joins_gradients = BlockUse::gradients,
  is_unsymmetric = 4,
  varies_in_item = 8,
};

/// The TermTraits that any point has.
unsigned survey(const DefaultExec& exec, const Samples& samples,
                const KernelView<const double>& weights, int side) {
  const Index points = weights.size();
  unsigned traits = 0;
  launch_reduce(
      "tenon::matrix_free::survey", range(exec, samples.count * points),
      KOKKOS_LAMBDA(Index k, unsigned& found) {
        constexpr double rounding = 1e-14;
        const Index item = k / points;
        const Index q = k % points;
        const auto entry = [&](Index point, int i, int j) {
          return samples.tensor(item, point, side, i, j);
        };
        const double ratio = weights(q) / weights(0);
        for (int i = 0; i < side; ++i) {
          for (int j = 0; j < side; ++j) {
            const double value = entry(q, i, j);
            const double mirrored = entry(q, j, i);
            const double first = ratio * entry(0, i, j);
            if (value != 0) found |= BlockUse::of(i) | BlockUse::of(j);
            if (value == mirrored && value == first) continue;
            const double error =
                rounding * (fabs(value) + sqrt(fabs(entry(q, i, i))) * sqrt(fabs(entry(q, j, j))));
            if (fabs(value - mirrored) > error) found |= is_unsymmetric;
            if (fabs(value - first) > error) found |= varies_in_item;
          }
        }
      },
      Kokkos::BOr<unsigned>(traits));
  return traits;
}

/// With `weights`, the first point's tensor stands for all, and loses its weight.
void copy_tensors(const DefaultExec& exec, const Samples& samples, const TensorShape& shape,
                  const KernelView<const double>& weights, const KernelView<double, 3>& out) {
  const int side = shape.components * basis_terms;
  const Index points = out.extent(2);
  const Index first = samples.first;
  launch_for(
      "tenon::matrix_free::store", range(exec, samples.count * points), KOKKOS_LAMBDA(Index k) {
        const Index item = k / points;
        const Index q = k % points;
        const double weight = weights.empty() ? 1 : weights(0);
        const auto row = [&](int i) { return shape.row(i / basis_terms, i % basis_terms); };
        for (int i = 0; i < side; ++i) {
          for (int j = 0; j < (shape.symmetric ? i + 1 : side); ++j) {
            if (shape.has(i % basis_terms) && shape.has(j % basis_terms))
              out(first + item, shape.entry(row(i), row(j)), q) =
                  samples.tensor(item, q, side, i, j) / weight;
          }
        }
      });
}

StoredPiece store_piece(Sampler& sampler, const TermJob& job, const Piece& piece) {
  const DefaultExec& exec = sampler.exec();
  const Element& element = sampler.space().element();
  const CellType type = sampler.space().cells()[piece.block].type;
  const Domain& domain = sampler.domain(job.measure);
  const Rule& rule = sampler.rule(job.measure, piece);
  const int side = element.components.count * basis_terms;
  const Sampling sampling{job, domain, piece, rule, side * side};
  unsigned traits = 0;
  sampler.run(sampling, 0, piece.size,
              [&](const Samples& samples) { traits |= survey(exec, samples, rule.weights, side); });
  sampler.finish();

  const bool uniform = (traits & varies_in_item) == 0;
  StoredPiece stored{
      piece,
      {element.components.count, (traits & joins_values) != 0 ? 0 : 1,
       (traits & joins_gradients) != 0 ? 1 + dimension(type) : 1, (traits & is_unsymmetric) == 0}};
  stored.tensors = allocate<double***>(exec, "tenon::matrix_free::tensors", piece.size,
                                       stored.shape.size(), uniform ? 1 : rule.size());
  sampler.run(sampling, 0, piece.size, [&](const Samples& samples) {
    copy_tensors(exec, samples, stored.shape, uniform ? rule.weights : Array<double*>(),
                 stored.tensors);
  });
  sampler.finish();

  // On a simplex, a smaller rule gives the same integrals of two gradients and a constant.
  int degree = sampler.degree(job.measure);
  if (uniform && is_simplex(type) && !stored.shape.has(0))
    degree = min(degree, 2 * max(element.order - 1, 0));
  const Rule& applied = sampler.rule({job.measure.group, degree}, piece);
  if (uniform) stored.weights = applied.weights;
  stored.points = applied.size();
  stored.basis = applied.basis(element.order);
  if (type == CellType::hexahedron && !domain.on_facets && element.order > 0)
    prepare_axes(exec, element.order, degree, stored);
  return stored;
}

}  // namespace

StoredTerm store_term(Sampler& sampler, const TermJob& job) {
  const Domain& domain = sampler.domain(job.measure);
  StoredTerm term{FieldSet({sampler.space()}).restriction(0, domain, 0)};
  for (const Piece& piece : domain.pieces) {
    const int own = static_cast<int>(term.pieces.size());
    term.pieces.push_back(store_piece(sampler, job, piece));
    term.element_vectors.push_back(
        allocate<double**>(sampler.exec(), "tenon::matrix_free::element_vectors", piece.size,
                           data_of(term.restriction).local_dofs(own).size()));
  }
  return term;
}

}  // namespace tenon::detail
