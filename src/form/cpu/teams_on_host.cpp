// The GPU's driver on a host, where a team is one thread. It serves all that packs do not: facets,
// Piola maps, functions of the host, and values at points. It is compiled once, for any integrand.
#include <tenon/form/detail/gpu/driver.hpp>

#include "pack_points.hpp"

namespace tenon::detail {
namespace {

void place_in_first_lane(const PassPoint& at, const Point& p, PointPack& pack) {
  pack.lanes = 1;
  pack.item = at.item;
  pack.q = at.q;
  pack.cells.cell[0] = at.cell;
  for (int k = 0; k < 3; ++k) pack.x[k].lane[0] = p.x()[k];
  for (int k = 0; k < 3; ++k) pack.normal[k].lane[0] = p.normal()[k];
  pack.size.lane[0] = p.cell_size();
}

/// Stands for a Pointwise between functions whose values fit in a `T`. It sends each point through
/// the first lane of a pack.
template <int Rank, class T>
struct AnyIntegrand {
  using TrialValue = T;
  using TestValue = T;
  static constexpr int rank = Rank;
  static constexpr bool has_sides = true;
  static constexpr bool may_be_plain = true;
  static constexpr int sources = most_thread_inputs;

  const Integral* integral;

  template <Check /*Which*/, class At, class Use>
  void each_term(const At& at, Reads& reads, const Use& use) const {
    thread_local std::vector<TermsPack> fields;
    fields.resize(max(fields.size(), at.sources.size()));
    PointPack pack(at.pass, at.sources, {"tenon::form::fields", fields.data(), at.sources.size()});
    for (int k = 0; k < std::ssize(at.sources); ++k) {
      if (at.sources[k].size() == 0) continue;
      at.sources[k].width == 1 && at.sources[k].basis.is_nodal()
          ? store_terms(at.template field<double>(k), pack.fields(k))
          : store_terms(at.template field<Vec3>(k), pack.fields(k));
    }
    place_in_first_lane(at, at.point(nullptr), pack);
    integral->evaluate(pack);
    reads |= pack.reads[0];
    const int components = Rank == 0 ? 3 : at.pass.test.components();
    const auto row = [&](int seed) {
      return terms_of<T>(
          [&](int a, int c) { return c < components ? pack.out[seed][3 * a + c].lane[0] : 0; });
    };
    const auto flux_of = [&](const Terms<T>& direction) {
      Terms<T> flux;
      for (int k = 0; k < basis_terms * component_count<T>; ++k) {
        const int b = k / component_count<T>;
        const double factor = component(direction[b], k % component_count<T>);
        if (factor == 0) continue;
        const Terms<T> own = row(3 * b + k % component_count<T>);
        for (int a = 0; a < basis_terms; ++a) flux[a] += factor * own[a];
      }
      return pull_back(at.test_axes(), flux);
    };
    if constexpr (Rank == 0) use(row(0), 1, true);
    if constexpr (Rank == 1) use(pull_back(at.test_axes(), row(0)), 1, true);
    if constexpr (Rank == 2) use(flux_of, 1, true);
  }
};

}  // namespace

void run_teams_on_host(const DefaultExec& exec, const Pass& pass, std::span<const Source> sources,
                       const Integral& integral) {
  const auto run = [&](auto form) { launch_pass(exec, pass, sources, decltype(form){&integral}); };
  const bool is_scalar = integral.width == 1;
  if (integral.rank == 0) run(AnyIntegrand<0, Vec3>());
  if (integral.rank == 1) is_scalar ? run(AnyIntegrand<1, double>()) : run(AnyIntegrand<1, Vec3>());
  if (integral.rank == 2) is_scalar ? run(AnyIntegrand<2, double>()) : run(AnyIntegrand<2, Vec3>());
  fence(exec, "tenon::form::teams_on_host");  // The kernel refers to the integral.
}

}  // namespace tenon::detail
