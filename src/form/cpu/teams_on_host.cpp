// The GPU's driver on a host, where a team is one thread. It serves all that packs do not: facets,
// Piola maps, functions of the host, and values at points. It is compiled once, for any integrand.
#include <tenon/form/detail/cpu/point_pack.hpp>
#include <tenon/form/detail/gpu/driver.hpp>

#include "../drivers.hpp"

namespace tenon::detail {
namespace {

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
  std::span<const Source> all;
  Joins joins;

  template <Check /*Which*/, class At, class Use>
  void each_term(const At& at, Reads& reads, const Use& use) const {
    PointPack pack;
    evaluate(at, pack);
    reads |= pack.reads[0];
    const int components = Rank == 0 ? 3 : pack.sides.test_components;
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
    if constexpr (Rank == 0) {
      use(row(0).slope, 1, true);
    } else if constexpr (Rank == 1) {
      use(pull_back(at.test_axes(), row(0)), 1, true);
    } else {
      use(flux_of, 1, true);
    }
  }

 private:
  template <class At>
  void evaluate(const At& at, PointPack& pack) const {
    thread_local std::vector<InputPack> inputs;
    inputs.resize(max(inputs.size(), all.size()));
    for (int k = 0; k < std::ssize(all); ++k) {
      InputPack& input = inputs[k];
      input.value_varies = all[k].value_varies;
      input.gradient_varies = all[k].gradient_varies;
      if (all[k].size() == 0) {
        input.terms[0][0].lane[0] = all[k].values.empty() ? 0 : at.host_value(k);
      } else if (all[k].width == 1 && all[k].basis.is_nodal()) {
        const Terms<double> terms = at.template field<double>(k);
        for (int a = 0; a < basis_terms; ++a) input.terms[a][0].lane[0] = terms[a];
      } else {
        const Terms<Vec3> terms = at.template field<Vec3>(k);
        for (int e = 0; e < all_terms; ++e) input.terms[e / 3][e % 3].lane[0] = terms[e / 3][e % 3];
      }
    }
    const Point p = at.point(nullptr);
    pack.lanes = 1;
    pack.sides = at.sides();
    pack.joins = joins;
    pack.inputs = {"tenon::form::inputs", inputs.data(), all.size()};
    for (int k = 0; k < 3; ++k) {
      pack.x[k].lane[0] = p.x()[k];
      pack.normal[k].lane[0] = p.normal()[k];
    }
    pack.size.lane[0] = p.cell_size();
    pack.datum[0] = at.datum();
    pack.group[0] = p.group();
    pack.cell[0] = p.cell();
    integral->evaluate(pack);
  }
};

template <int Rank, class T>
void run_any(const DefaultExec& exec, const Pass& pass, std::span<const Source> sources,
             const Integral& integral) {
  launch_pass(exec, pass, sources, AnyIntegrand<Rank, T>{&integral, sources, pass.kernel.joins});
}

}  // namespace

void run_teams_on_host(const DefaultExec& exec, const Pass& pass, std::span<const Source> sources,
                       const Integral& integral) {
  const bool is_scalar = integral.width == 1;
  const auto run = integral.rank == 0   ? run_any<0, Vec3>
                   : integral.rank == 1 ? (is_scalar ? run_any<1, double> : run_any<1, Vec3>)
                                        : (is_scalar ? run_any<2, double> : run_any<2, Vec3>);
  run(exec, pass, sources, integral);
  fence(exec, "tenon::form::teams_on_host");  // The kernel refers to the integral.
}

}  // namespace tenon::detail
