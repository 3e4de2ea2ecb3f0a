// Runs integrals on two spaces. It keeps their domains, rules and workspace, describes each launch
// as a Pass, and hands that to a driver.
#pragma once

#include <tenon/form/detail/integral.hpp>
#include <tenon/form/detail/pass.hpp>
#include <tenon/parallel/detail/team_shape.hpp>

namespace tenon::detail {

/// What an integral has given at the points of some consecutive items.
struct Samples {
  Items items;
  /// (item, point, entry): a value's entries and then the point's weight, or a tensor's blocks.
  KernelView<const double, 3> values;

  TENON_INLINE Index count() const { return values.extent(0); }
  TENON_INLINE Index width() const { return values.extent(2) - 1; }
  TENON_INLINE double weight(Index item, Index q) const { return values(item, q, width()); }
  /// The entry after a value's own is 1, so it gives a count or a measure.
  TENON_INLINE double operator()(Index item, Index q, Index entry) const {
    return entry < width() ? values(item, q, entry) : 1;
  }
  TENON_INLINE double integral(Index item, Index entry) const {
    double sum = 0;
    for (int q = 0; q < values.extent(1); ++q) sum += weight(item, q) * (*this)(item, q, entry);
    return sum;
  }
};

using UseSamples = std::function<void(const Subdomain&, const Samples&)>;

/// One kernel, on the items of a subdomain from `first` on.
struct Launch {
  const Integral& integral;
  const Subdomain& subdomain;
  const Rule& rule;
  KernelChoice kernel;
  Index first;
  /// As in Pass. Its first extent is the number of items, even if it is empty.
  KernelView<double, 3> out;
};

/// The doubles in a sample of a Mat3.
inline constexpr int sample_size = 10;
/// Those in a workspace of samples. A host's stay in its cache; a GPU needs many to be busy.
inline constexpr Index most_samples = runs_on_host<DefaultExec> ? Index{1} << 20 : Index{16} << 20;

class Pipeline {
 public:
  Pipeline(const DefaultExec& exec, const Space& trial, const Space& test,
           std::optional<int> degree);

  const DefaultExec& exec() const { return exec_; }
  const Space& space() const { return test_; }
  const Space& trial_space() const { return trial_; }

  /// That of a term's rule: its own, the pipeline's, its point data's, or else twice the highest
  /// order among the functions, the inputs and the geometry.
  int degree(std::optional<int> own = std::nullopt, std::span<const Input> inputs = {}) const;

  /// Both are built on first use, and kept.
  const Domain& domain(const Measure& measure = {});
  const Rule& rule(const Measure& measure, const Subdomain& subdomain);

  /// Throws unless the inputs suit the mesh, and the points: those of a rule, or nodes or probes.
  void check(const Integral& integral, bool at_quadrature = true);

  /// Takes each integrand to read what it does in its first cells. Unless the assembly
  /// `may_repeat`, one that could read more in other cells is taken to read all.
  void assume_reads(Integrals& all, bool may_repeat);
  /// Notes what kernels have read beyond that, and returns whether they must run again.
  bool take_surprises(Integrals& all);

  void run(const Launch& launch);

  /// Sets `out`, which is (item, row, column), for the items from `first` on.
  void elements(const Integral& integral, const Subdomain& subdomain, Index first,
                const KernelView<double, 3>& out);

  /// Calls `use` for runs of a subdomain's items, in order, through a bounded workspace. A point
  /// has `entries` doubles.
  void at_points(const Integral& integral, const Subdomain& subdomain, const Rule& rule,
                 Index entries, const UseSamples& use);
  /// The same for the whole domain, at its quadrature points. It ends with `finish`.
  void at_points(const Integral& integral, Index entries, const UseSamples& use);

  CellLabels labels(const Measure& measure, const Subdomain& subdomain);

  /// Waits, and throws for the lowest cell in which a kernel has found a fault.
  void finish();

  /// Tests set another, to reach a GPU's kernels on a host.
  Machine machine;

 private:
  DefaultExec exec_;
  Space trial_;
  Space test_;
  int order_;
  std::optional<int> degree_;
  std::vector<Array<int*>> groups_;
  /// As `domain_of` takes it. Finding it takes a pass over the mesh.
  std::optional<bool> is_flat_;
  /// By (group, is interior).
  std::map<std::pair<std::optional<std::string>, bool>, Domain> domains_;
  /// By (block, degree, type of facet, is outside).
  std::map<std::tuple<int, int, std::optional<CellType>, bool>, Rule> rules_;
  Array<double*> samples_;
  Array<double*> packs_;
  Array<Reads*> surprises_;
  ErrorRecord<DefaultMemory> errors_;
};

/// The kernel that gives a subdomain's element vectors or matrices. It has no side effects.
KernelChoice choose_kernel(const Pipeline& pipeline, const Integral& integral,
                           const Subdomain& subdomain);

/// For a pass that has all else. Throws if an item's gathered values do not fit in scratch.
TeamPlan plan_team(const Pass& pass, int rank, const Machine& machine);

/// Driver::teams or Driver::threads, on a host. Only a build for CPUs has this and the next.
void run_teams_on_host(const DefaultExec& exec, const Pass& pass, std::span<const Source> sources,
                       const Integral& integral);

/// Driver::packs. It waits.
void run_packs(const DefaultExec& exec, const Pass& pass, std::span<const Source> sources,
               const Integral& integral, Array<double*>& workspace);

/// At least `size` entries of `array`, which grows if it must, and then loses its values.
template <class T>
KernelView<T> at_least(const DefaultExec& exec, Array<T*>& array, const char* label, Index size) {
  if (size > static_cast<Index>(array.size())) {
    fence(exec, "tenon::form::grow_workspace");
    array = {};
    array = allocate<T*>(exec, label, size);
  }
  return KernelView(array).part(0, size);
}

}  // namespace tenon::detail
