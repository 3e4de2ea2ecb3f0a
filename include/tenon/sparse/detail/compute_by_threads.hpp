// Computes a batch with one thread for each element.
#pragma once

#include <tenon/parallel/detail/team_shape.hpp>
#include <tenon/sparse/detail/batch_output.hpp>

namespace tenon::detail {

/// On a host there is one copy of the functor's code. Copies for SIMD and for a remainder could
/// round differently, and which one an element met would depend on the batch size.
template <class Scalar, int Matrices, bool WithVector, class Functor>
TENON_ONE_HOST_COPY void compute_element(const BatchOutput<Scalar, Matrices, WithVector>& out,
                                         const Functor& functor, int e,
                                         const ElementOutput<Scalar>& own) {
  out.for_each_part(own, [](const KernelView<Scalar>& part) {
    for (Index i = 0; i < part.size(); ++i) part(i) = Scalar{};
  });
  out.call(functor, e, own);
}

/// Each thread writes to the workspace itself.
template <class Exec, class Scalar, int Matrices, bool WithVector, class Functor>
void compute_in_place(const Exec& exec, const Machine& machine, const Functor& functor,
                      const BatchOutput<Scalar, Matrices, WithVector>& out) {
  const auto shape = TeamShape::of<Exec>(machine, out.elements, 1);
  launch_for<false>(
      "tenon::elements::in_place", shape.policy(exec), KOKKOS_LAMBDA(const Team<Exec>& team) {
        Worker<Exec>(team, shape).for_each_item([&](int e, bool active) {
          if (active) compute_element(out, functor, e, out.element(e));
        });
      });
}

/// Each lane writes its element to scratch, and the wave copies them all out in contiguous runs.
/// `stride` is odd, which puts the lanes in different banks.
template <class Exec, class Scalar, int Matrices, bool WithVector, class Functor>
void compute_staged(const Exec& exec, const Machine& machine, const Functor& functor,
                    const BatchOutput<Scalar, Matrices, WithVector>& out, int per_wave,
                    int stride) {
  auto shape = TeamShape::of<Exec>(machine, divide_up<Index>(out.elements, per_wave),
                                   machine.wave_width, Index{sizeof(Scalar)} * per_wave * stride);
  shape.rounds = 1;
  const auto size = static_cast<int>(out.matrix_size());
  const Divisor by_size(size);
  const Divisor by_rows(out.rows);
  launch_for<false>(
      "tenon::elements::staged", shape.policy(exec), KOKKOS_LAMBDA(const Team<Exec>& team) {
        const Worker<Exec> worker(team, shape);
        const Lanes<Exec>& lanes = worker.lanes();
        const auto stage = worker.template scratch<Scalar>("tenon::elements::stage");
        worker.for_each_item([&](int wave, bool active) {
          const int first = active ? wave * per_wave : 0;
          const int count = active ? min(per_wave, out.elements - first) : 0;
          if (lanes.rank < count) {
            const int start = lanes.rank * stride;
            compute_element(out, functor, first + lanes.rank,
                            {stage.part(start, Matrices * size), size,
                             stage.part(start + Matrices * size, out.vector_size())});
          }
          lanes.sync();
          const auto copy_out = [&](const KernelView<Scalar>& to, int offset, int each,
                                    const Divisor& by_each) {
            const auto own = to.part(Index{first} * each, count * each);
            lanes.share(
                count * each,
                [&](int i) { return stage(offset + i + (i / by_each) * (stride - each)); },
                [&](int i, const Scalar& value) { own(i) = value; });
          };
          for (int m = 0; m < Matrices; ++m) copy_out(out.all(m), m * size, size, by_size);
          copy_out(out.vectors, Matrices * size, out.vector_size(), by_rows);
          lanes.sync();
        });
      });
}

template <class Exec, class Scalar, int Matrices, bool WithVector, class Functor>
void compute_elements(const Exec& exec, const Machine& machine, const Functor& functor,
                      const BatchOutput<Scalar, Matrices, WithVector>& out) {
  require_copyable_to_device<Functor>();
  if (out.elements == 0) return;
  // With fewer elements in scratch than this, most of a wave would idle.
  const int fewest = min(machine.wave_width, 4);
  const Index stride = (Matrices * out.matrix_size() + out.vector_size()) | 1;
  const Index fitting = machine.scratch_bytes / (stride * Index{sizeof(Scalar)});
  if (!machine.lane_loops || fitting < fewest) return compute_in_place(exec, machine, functor, out);
  compute_staged(exec, machine, functor, out,
                 static_cast<int>(min(fitting, Index{machine.wave_width})),
                 static_cast<int>(stride));
}

}  // namespace tenon::detail
