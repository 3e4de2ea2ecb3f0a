// A wave takes several cells. First a lane takes a cell, and turns its tensor. Then a lane takes
// one entry of all their matrices, so it loads that entry's integrals once.
#include <tenon/element/detail/lattice.hpp>
#include <tenon/element/detail/reference_integrals.hpp>

#include "wave_matrices.hpp"

namespace tenon::detail {
namespace {

KOKKOS_FORCEINLINE_FUNCTION Frame frame_of(const WaveJob& job, int cell) {
  Frame frame;
  frame.dim = static_cast<int>(job.vertices.extent(1)) - 1;
  const Vec3 origin = position_of(job.coordinates, job.vertices(cell, 0));
  TENON_UNROLL
  for (int a = 0; a < 3; ++a) {
    if (a < frame.dim)
      frame.tangent[a] = position_of(job.coordinates, job.vertices(cell, 1 + a)) - origin;
  }
  return frame;
}

template <int First>
void launch(const DefaultExec& exec, const Machine& machine, const WaveJob& job,
            const KernelView<const double, 3>& integrals, const KernelView<const int>& pair_of) {
  // More entries in a wave would leave a batch too few waves to fill a GPU.
  constexpr int most_entries = 8192;
  constexpr int terms = basis_terms - First;
  constexpr int pitch = terms * terms | 1;  // An odd one keeps lanes in different banks of scratch.
  const int components = job.dofs.components.count;
  const int pairs = components * components;
  const int entries = job.dofs.size() * job.dofs.size();
  const int lanes = machine.wave_width;
  const int cells = max(1, min(min(lanes, 2 * lanes / pairs), most_entries / entries));
  const int copies = max(1, lanes / entries);
  const Index count = job.matrices.extent(0);
  const KernelView<double, 2> out = job.matrices.reshape(count, entries);
  auto shape = TeamShape::of<DefaultExec>(machine, divide_up(count, Index{cells}), lanes,
                                          Index{cells} * pairs * pitch * Index{sizeof(double)});
  shape.rounds = 1;
  launch_for(
      "tenon::form::simplex_matrices", shape.policy(exec),
      KOKKOS_LAMBDA(const Team<DefaultExec>& team) {
        const Worker<DefaultExec> worker(team, shape);
        const auto turned =
            worker.scratch<double>("tenon::form::tensors").reshape(cells * pairs, pitch);
        worker.for_each_item([&](Index wave, bool active) {
          const Index first = wave * cells;
          const int own = active ? static_cast<int>(min(Index{cells}, count - first)) : 0;
          worker.lanes().share(own * pairs, [&](int task) {
            const Index item = first + task / pairs;
            const int cell = job.items.cell(item);
            const Frame frame = frame_of(job, cell);
            Vec3 gradient[3];
            frame.invert(gradient);
            const bool finite =
                job.in_cells.turn<First>(item, task % pairs / components, task % components,
                                         gradient, frame.ratio(), [&](int a, int b, double value) {
                                           turned(task, (a - First) * terms + b - First) = value;
                                         });
            if (!finite) job.faults.report(cell, CellFault::not_finite);
          });
          worker.lanes().sync();
          worker.lanes().share(active ? copies * entries : 0, [&](int task) {
            const int entry = copies > 1 ? task % entries : task;
            const int pair = pair_of(entry);
            double factors[terms * terms];
            TENON_UNROLL
            for (int k = 0; k < terms * terms; ++k)
              factors[k] = integrals(First + k / terms, First + k % terms, entry);
            for (int c = copies > 1 ? task / entries : 0; c < own; c += copies) {
              double sum = 0;
              TENON_UNROLL
              for (int k = 0; k < terms * terms; ++k)
                sum += factors[k] * turned(c * pairs + pair, k);
              out(first + c, entry) = sum;
            }
          });
        });
      });
}

}  // namespace

SimplexWaves::SimplexWaves(const DefaultExec& exec, CellType type, const Element& element,
                           int degree) {
  const DofLayout dofs{static_cast<int>(lattice(type, element.order).size()), element.components};
  const int entries = dofs.size() * dofs.size();
  const auto by_nodes = reference_integrals(type, element.order, degree);
  std::vector<double> integrals;
  for (int k = 0; k < basis_terms * basis_terms; ++k) {
    for (int entry = 0; entry < entries; ++entry) {
      const int nodes =
          dofs.node(entry / dofs.size()) * dofs.nodes + dofs.node(entry % dofs.size());
      integrals.push_back(by_nodes[nodes * basis_terms * basis_terms + k]);
    }
  }
  std::vector<int> pairs(entries);
  for (int entry = 0; entry < entries; ++entry) {
    pairs[entry] = dofs.component(entry / dofs.size()) * dofs.components.count +
                   dofs.component(entry % dofs.size());
  }
  integrals_ = to_device<double***>(exec, "tenon::form::integrals", integrals, basis_terms,
                                    basis_terms, entries);
  pairs_ = to_device<int*>(exec, "tenon::form::pairs", pairs, entries);
}

void SimplexWaves::operator()(const DefaultExec& exec, const Machine& machine,
                              const WaveJob& job) const {
  (job.has_values ? launch<0> : launch<1>)(exec, machine, job, integrals_, pairs_);
}

}  // namespace tenon::detail
