// A lane computes the whole block that joins two components in one cell. The wave then writes its
// cells' matrices in one run.
#include "../first_order.hpp"
#include "wave_matrices.hpp"

namespace tenon::detail {
namespace {

template <int Nodes>
KOKKOS_FORCEINLINE_FUNCTION void compute_block(const WaveJob& job, Index item, int test, int trial,
                                               const KernelView<double>& block) {
  const int cell = job.items.cell(item);
  const Vec3 origin = position_of(job.coordinates, job.vertices(cell, 0));
  const auto row = [&](int a) { return job.in_cells.slopes(item, test, trial, a); };
  const Vec3 tensor[] = {row(1), row(2), row(3)};
  const Soundness<double> found = first_order_matrix<Nodes, double>(
      [&](int v) { return position_of(job.coordinates, job.vertices(cell, v)) - origin; }, tensor,
      [&](int i, int j, double value) { block(i * Nodes + j) = value; });
  const bool sound = found.volume > 0;
  if (!sound || !isfinite(found.sum))
    job.faults.report(cell, sound ? CellFault::not_finite : CellFault::tangled);
}

/// An odd one keeps lanes in different banks of scratch.
constexpr int pitch_of(int nodes) { return nodes * nodes + 1; }

int cells_per_wave(const Machine& machine, int components) {
  return max(1, machine.wave_width / (components * components));
}

template <int Nodes, int Components>
void launch(const DefaultExec& exec, const Machine& machine, const WaveJob& job) {
  constexpr int pitch = pitch_of(Nodes);
  constexpr int pairs = Components * Components;
  constexpr int side = Nodes * Components;
  const int cells = cells_per_wave(machine, Components);
  const Index count = job.matrices.extent(0);
  const KernelView<double> out = job.matrices.reshape(job.matrices.size());
  auto shape =
      TeamShape::of<DefaultExec>(machine, divide_up(count, Index{cells}), machine.wave_width,
                                 Index{cells} * pairs * pitch * Index{sizeof(double)});
  shape.rounds = 1;
  launch_for(
      "tenon::form::first_order_matrices", shape.policy(exec),
      KOKKOS_LAMBDA(const Team<DefaultExec>& team) {
        const Worker<DefaultExec> worker(team, shape);
        const auto blocks = worker.scratch<double>("tenon::form::blocks");
        const DofLayout dofs{Nodes, {Components, job.dofs.components.ordering}};
        worker.for_each_item([&](Index wave, bool active) {
          const Index first = wave * cells;
          const int own = active ? static_cast<int>(min(Index{cells}, count - first)) : 0;
          worker.lanes().share(own * pairs, [&](int task) {
            compute_block<Nodes>(job, first + task / pairs, task % pairs / Components,
                                 task % Components, blocks.part(task * pitch, pitch));
          });
          worker.lanes().sync();
          worker.lanes().share(
              own * side * side,
              [&](unsigned k) {
                const int row = static_cast<int>(k / side % side);
                const int column = static_cast<int>(k % side);
                const int task = static_cast<int>(k / (side * side)) * pairs +
                                 dofs.component(row) * Components + dofs.component(column);
                return blocks(task * pitch + dofs.node(row) * Nodes + dofs.node(column));
              },
              [&](int k, double value) { out(first * side * side + k) = value; });
        });
      });
}

}  // namespace

bool first_order_waves(const DefaultExec& exec, const Machine& machine, const WaveJob& job) {
  const int components = job.dofs.components.count;
  const Index blocks = Index{cells_per_wave(machine, components)} * components * components;
  if (job.has_values || components == 2 ||
      blocks * pitch_of(job.dofs.nodes) * Index{sizeof(double)} > machine.scratch_bytes) {
    return false;
  }
  if (job.dofs.nodes == max_vertices) {
    (components == 1 ? launch<max_vertices, 1> : launch<max_vertices, 3>)(exec, machine, job);
  } else {
    (components == 1 ? launch<4, 1> : launch<4, 3>)(exec, machine, job);
  }
  return true;
}

}  // namespace tenon::detail
