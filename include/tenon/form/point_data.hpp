// Inputs of an integrand, other than Fields.
#pragma once

#include <tenon/check/detail/data_of.hpp>
#include <tenon/form/detail/integral.hpp>
#include <tenon/form/point.hpp>
#include <tenon/parallel/detail/ranges.hpp>

namespace tenon {

class Assembler;

namespace detail {

/// The quadrature points of all cells.
Index count_points(const Space& space, int degree);

template <class T>
void set_points(const KernelView<T>& values, const T& initial) {
  launch_for<false>(
      "tenon::PointData::set", range(DefaultExec(), values.size()),
      KOKKOS_LAMBDA(Index i) { values(i) = initial; });
  fence(DefaultExec(), "tenon::PointData");
}

}  // namespace detail

/// A function that runs on the host, once at each point. The integrand gets its value as a double.
/// An empty one gives 0, at no cost.
struct OnHost {
  std::function<double(const Point&)> function;
};

/// A number that an objective can be differentiated by. An integrand takes it as a double, a Dual
/// or a Dual2. Copies share the number, so a form sees each new one.
class Parameter {
 public:
  explicit Parameter(double initial) : data_("tenon::parameter", 1) { set(initial); }

  double value() const { return detail::entry_on_host(DefaultExec(), data_, 0); }
  void set(double number) const { Kokkos::deep_copy(data_, number); }

 private:
  friend detail::Access;
  Vector data_;
};

/// One T at each quadrature point of each cell, for the rule of one degree. An integrand gets a
/// `const T&`. Copies share their values.
template <class T>
class PointData {
  static_assert(std::is_trivially_copyable_v<T>, "Tenon: point data must be trivially copyable.");

 public:
  PointData(const std::string& label, const Space& space, int quadrature_degree,
            const T& initial = {})
      : data_{label, space, quadrature_degree},
        values_(detail::allocate<T*>(DefaultExec(), label,
                                     detail::count_points(space, quadrature_degree))) {
    detail::set_points<T>(values_, initial);
  }

  /// For an Assembler's space and rule.
  template <std::same_as<Assembler> Owner>
  PointData(const std::string& label, const Owner& assembler, const T& initial = {})
      : PointData(label, assembler.space(), assembler.quadrature_degree(), initial) {}

  /// Cell by cell, in the order of `Space::cells()`.
  Kokkos::View<T*, DefaultMemory> values() const { return values_; }

 private:
  friend detail::Access;
  detail::PointLayout data_;
  detail::Array<T*> values_;
};

/// A material's state. As an input it gives the committed state, whatever has been tried since.
template <class T>
class History : public PointData<T> {
 public:
  History(const std::string& label, const Space& space, int quadrature_degree,
          const T& initial = {})
      : PointData<T>(label, space, quadrature_degree, initial),
        trial_(label + " (trial)", space, quadrature_degree, initial) {}

  template <std::same_as<Assembler> Owner>
  History(const std::string& label, const Owner& assembler, const T& initial = {})
      : History(label, assembler.space(), assembler.quadrature_degree(), initial) {}

  /// Where `evaluate` writes a step's new state. A kernel of your own may write it too.
  const PointData<T>& trial() const {
    *has_trial_ = true;
    return trial_;
  }

  /// Accepts the trial state. Call it once a step has converged. Throws an Error if no state has
  /// been tried since the last call.
  void commit() const {
    if (!std::exchange(*has_trial_, false)) {
      detail::fail("History::commit: '", this->values().label(),
                   "' has no new trial state; call evaluate once the step has converged");
    }
    detail::copy_entries<DefaultMemory, DefaultMemory>(
        DefaultExec(), this->values().data(), trial_.values().data(), trial_.values().size());
  }

  /// @private Calls `write(trial)`. If that throws, there is no trial state.
  template <class Write>
  void try_state(const Write& write) const {
    *has_trial_ = false;
    write(trial_);
    *has_trial_ = true;
  }

 private:
  PointData<T> trial_;
  std::shared_ptr<bool> has_trial_ = std::make_shared<bool>(false);
};

}  // namespace tenon
