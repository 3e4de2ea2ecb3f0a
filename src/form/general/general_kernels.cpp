// An element matrix in three steps: the functions at the points, the tensors times the trial
// functions, and those *fluxes* times the test functions.
#include "along_axes.hpp"

namespace tenon::detail {
namespace {

/// (item, function, term, point)
using AtPoints = KernelView<double, 4>;

Index doubles_of(const AxesBasis& basis) {
  return Index{basis.dofs().nodes} * basis.width() * basis.points();
}

template <int Width>
void write_functions(const DefaultExec& exec, const AxesBasis& basis, Index first,
                     const AtPoints& out) {
  const int points = basis.points();
  launch_for<false>(
      "tenon::form::functions_along_axes", range(exec, out.extent(0) * points),
      KOKKOS_LAMBDA(Index i) {
        const int item = static_cast<int>(i) / points;
        const int q = static_cast<int>(i) % points;
        const int cell = basis.cell(first + item);
        const int row = basis.row(first + item, q);
        const auto to_axes = basis.map<Width>(cell, row);
        for (int n = 0; n < basis.dofs().nodes; ++n) {
          double terms[Width] = {};
          basis.add(cell, row, n, 1, terms);
          to_axes(terms);
          TENON_UNROLL
          for (int t = 0; t < Width; ++t) out(item, n, t, q) = terms[t];
        }
      });
}

/// Takes its memory from the front of `rest`.
AtPoints functions_of(const DefaultExec& exec, const AxesBasis& basis, Index first, Index count,
                      KernelView<double>& rest) {
  const Index size = count * doubles_of(basis);
  const AtPoints out =
      rest.part(0, size).reshape(count, basis.dofs().nodes, basis.width(), basis.points());
  rest = tail(rest, size);
  (basis.width() == vector_terms ? write_functions<vector_terms>
                                 : write_functions<basis_terms>)(exec, basis, first, out);
  return out;
}

/// `fluxes` has a function for each of the `trial` dofs, and all of the test's terms.
template <int Width>
void write_fluxes(const DefaultExec& exec, const Samples& samples, Index first,
                  const DofLayout& trial, const AtPoints& functions, const AtPoints& fluxes) {
  const int terms = static_cast<int>(fluxes.extent(2));
  const int points = static_cast<int>(fluxes.extent(3));
  launch_for(
      "tenon::form::fluxes", range(exec, fluxes.extent(0) * terms * points),
      KOKKOS_LAMBDA(Index i) {
        const int q = static_cast<int>(i) % points;
        const int a = static_cast<int>(i) / points % terms;
        const int item = static_cast<int>(i) / points / terms;
        for (int c = 0; c < trial.components.count; ++c) {
          double row[Width];
          TENON_UNROLL
          for (int b = 0; b < Width; ++b)
            row[b] = samples.values(first + item, q, (a * trial.components.count + c) * Width + b);
          for (int n = 0; n < trial.nodes; ++n) {
            double sum = 0;
            TENON_UNROLL
            for (int b = 0; b < Width; ++b) sum += row[b] * functions(item, n, b, q);
            fluxes(item, trial.dof(n, c), a, q) = sum;
          }
        }
      });
}

/// A thread sums N × N entries. Past the last node or column it repeats that one.
template <int N>
void test_fluxes(const DefaultExec& exec, const DofLayout& test, const AtPoints& at_points,
                 const AtPoints& flux_points, const KernelView<double, 3>& out) {
  const Index items = out.extent(0);
  const int length = static_cast<int>(at_points.extent(2) * at_points.extent(3));
  const int columns = static_cast<int>(out.extent(2));
  const auto functions = at_points.reshape(items, test.nodes, length);
  const auto fluxes = flux_points.reshape(items, columns, test.components.count, length);
  const int down = divide_up(test.nodes, N);
  const int across = divide_up(columns, N);
  launch_for(
      "tenon::form::test_fluxes", range(exec, items * test.components.count * down * across),
      KOKKOS_LAMBDA(Index task) {
        const int first_column = static_cast<int>(task) % across;
        const int rest = static_cast<int>(task) / across;
        const int c = rest / down % test.components.count;
        const int item = rest / down / test.components.count;
        const auto node = [&](int i) { return rest % down + i * down; };
        const auto column = [&](int j) { return first_column + j * across; };
        double sums[N][N] = {};
        for (int k = 0; k < length; ++k) {
          TENON_UNROLL
          for (int i = 0; i < N; ++i) {
            const double own = functions(item, min(node(i), test.nodes - 1), k);
            TENON_UNROLL
            for (int j = 0; j < N; ++j)
              sums[i][j] += own * fluxes(item, min(column(j), columns - 1), c, k);
          }
        }
        TENON_UNROLL
        for (int k = 0; k < N * N; ++k) {
          if (node(k / N) < test.nodes && column(k % N) < columns)
            out(item, test.dof(node(k / N), c), column(k % N)) = sums[k / N][k % N];
        }
      });
}

void test_vectors(const DefaultExec& exec, const Samples& samples, Index first,
                  const DofLayout& test, const AtPoints& functions,
                  const KernelView<double, 2>& out) {
  launch_for(
      "tenon::form::test_vectors", range(exec, functions.extent(0) * test.size()),
      KOKKOS_LAMBDA(Index k) {
        const Index item = k / test.size();
        const int dof = static_cast<int>(k % test.size());
        double sum = 0;
        for (int a = 0; a < functions.extent(2); ++a) {
          for (int q = 0; q < functions.extent(3); ++q) {
            sum += functions(item, test.node(dof), a, q) *
                   samples.values(first + item, q, test.component(dof) * basis_terms + a);
          }
        }
        out(first + item, dof) = sum;
      });
}

}  // namespace

void GeneralKernels::in_runs(const DefaultExec& exec, Index items, Index each,
                             const std::function<void(Index, Index, KernelView<double>)>& use) {
  constexpr Index preferred = runs_on_host<DefaultExec> ? Index{1} << 19 : Index{16} << 20;
  const Index most = min(items, max(preferred / each, Index{1}));
  if (most * each > static_cast<Index>(workspace_.size())) {
    fence(exec, "tenon::form::grow_workspace");
    workspace_ = {};
    workspace_ = allocate<double*>(exec, "tenon::form::functions", most * each);
  }
  for (Index first = 0; first < items; first += most)
    use(first, min(most, items - first), workspace_);
}

void GeneralKernels::vectors(const DefaultExec& exec, const Samples& samples, const AxesBasis& test,
                             const KernelView<double, 2>& out) {
  in_runs(exec, samples.count, doubles_of(test),
          [&](Index first, Index count, KernelView<double> rest) {
            test_vectors(exec, samples, first, test.dofs(),
                         functions_of(exec, test, first, count, rest), out);
          });
}

void GeneralKernels::matrices(const DefaultExec& exec, const Samples& samples,
                              const AxesBasis& trial, const AxesBasis& test,
                              const KernelView<double, 3>& out) {
  const int terms = test.width() * test.dofs().components.count;
  const Index flux_size = Index{trial.dofs().size()} * terms * test.points();
  const Index each = doubles_of(trial) + doubles_of(test) + flux_size;
  in_runs(exec, samples.count, each, [&](Index first, Index count, KernelView<double> rest) {
    const AtPoints trials = functions_of(exec, trial, first, count, rest);
    const AtPoints tests = functions_of(exec, test, first, count, rest);
    const AtPoints fluxes =
        rest.part(0, count * flux_size).reshape(count, trial.dofs().size(), terms, test.points());
    (trial.width() == vector_terms
         ? write_fluxes<vector_terms>
         : write_fluxes<basis_terms>)(exec, samples, first, trial.dofs(), trials, fluxes);
    (test.dofs().nodes % 3 == 0
         ? test_fluxes<3>
         : test_fluxes<4>)(exec, test.dofs(), tests, fluxes,
                           out.subview(std::pair(first, first + count), Kokkos::ALL, Kokkos::ALL));
  });
}

}  // namespace tenon::detail
