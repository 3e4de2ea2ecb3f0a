// With none of the macros below this file compiles. With one, it must fail with one sentence of
// ours.
#include <tenon/tenon.hpp>

namespace tenon::test {

using Member = Kokkos::TeamPolicy<>::member_type;

struct Kernel {
#ifdef RANGE_SIGNATURE
  KOKKOS_FUNCTION void operator()(int /*i*/, double& /*sum*/) const {}
#elif defined(BIN_OPERATION)
  KOKKOS_FUNCTION void operator()(int i, const Bins<double>& bins) const { bins[0].min(i); }
#else
  KOKKOS_FUNCTION void operator()(int i, const Bins<double>& bins) const { bins[0] += i; }
#endif
#ifndef TEAM_SIGNATURE
  KOKKOS_FUNCTION void operator()(const Member& /*team*/, const Bins<double>& /*bins*/) const {}
#endif
#ifdef OWN_SCRATCH
  std::size_t team_shmem_size(int /*team_size*/) const { return 8; }
#endif
#ifdef VIRTUAL_KERNEL
  virtual ~Kernel() = default;
#endif
};

void reduce(const MultiReducer<double>& sums) {
  sums.reduce("range", Kokkos::RangePolicy<>(0, 1), Kernel());
  sums.reduce("teams", Kokkos::TeamPolicy<>(1, 1), Kernel());
}

struct Integrand {
#if defined(AUTO_INTEGRAND)
  KOKKOS_FUNCTION auto operator()(auto u, auto v, auto /*p*/) const {
    return dot(u.grad(), v.grad());
  }
#elif defined(AUTO_FUNCTIONS)
  KOKKOS_FUNCTION auto operator()(const auto& u, const auto& v, Point /*p*/) const {
    return dot(u.grad(), v.grad());
  }
#elif !defined(INTEGRAND_SIGNATURE)
  KOKKOS_FUNCTION double operator()(Trial<Scalar> u, Test<Scalar> v, Point /*p*/) const {
    return u.value() * v.value();
  }
#endif
#ifdef VIRTUAL_INTEGRAND
  virtual ~Integrand() = default;
#endif
};

struct Residual {
#ifndef RESIDUAL_SIGNATURE
  KOKKOS_FUNCTION Dual operator()(Unknown<Scalar> u, Test<Scalar> v, Point /*p*/) const {
    return u.value() * v.value();
  }
#endif
};

void integrate(Assembler& assembler, const Matrix& A, const Field<Scalar>& u) {
  assembler.assemble(A, Integrand());
  assembler.assemble_jacobian(A, Residual(), u);
}

Vector reactions(const Matrix& A, const Vector& b, const Field<Scalar>& u) {
#ifdef LOAD_FIRST
  return residual(DefaultExec(), A, b, u);
#else
  return residual(DefaultExec(), A, u, b);
#endif
}

/// Memory that no execution space reaches, so that the case needs no GPU.
struct FarSpace : Kokkos::HostSpace {
  using memory_space = FarSpace;
  using device_type = Kokkos::Device<execution_space, FarSpace>;
};

#ifdef FAR_VIEW
using Matrices = ElementMatrices<double, FarSpace>;
#else
using Matrices = ElementMatrices<>;
#endif

void fill(const AssemblyPlan<>& plan, const Matrices& matrices, const AssemblyPlan<>::Matrix<>& A) {
  plan.fill(DefaultExec(), matrices, A);
}

void check(int i) {
#ifdef TOO_FEW_ARGUMENTS
  TENON_ASSERT(i > 0, "{} of {}", i);
#elif defined(PRINTF_FORMAT)
  TENON_ABORT("i is %d", i);
#elif defined(UNPRINTABLE)
  TENON_REQUIRE_STREAM(i > 0, &i);
#else
  TENON_ASSERT(i > 0, "{} of {}", i, 2);
#endif
}

struct Captures {
#ifdef LARGE_CAPTURE
  double table[1000];
#endif
  KOKKOS_FUNCTION void operator()(Index /*i*/) const {}
};

void launch(const Captures& kernel) {
  detail::launch_for("captures", Kokkos::RangePolicy<>(0, 1), kernel);
}

struct Element {
#ifndef ELEMENT_SIGNATURE
  KOKKOS_FUNCTION void operator()(int /*e*/, const LocalMatrix<>& /*K*/) const {}
#endif
#ifndef ACCESSOR_SIGNATURE
  KOKKOS_FUNCTION double operator()(int /*e*/, int /*i*/, int /*j*/) const { return 1; }
#endif
};

void fill(const AssemblyPlan<>& plan, const BatchedFill<>& batches, const Vector& values) {
  plan.fill(DefaultExec(), Element(), values);
  batches.fill(DefaultExec(), Element(), values);
}

}  // namespace tenon::test
