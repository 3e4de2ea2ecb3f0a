// The jobs that are timed on one space. Each checks its results, and prints its figures.
#pragma once

#include <tenon/tenon.hpp>

#include "../measurement.hpp"

namespace tenon::benchmark {

/// Prints one line, of the name and the value.
void report(const char* figure, double value);

/// Reports the median in milliseconds. A long job runs fewer times.
void report_time(const char* figure, const std::function<void()>& work);

/// Throws unless the two agree to this part of the largest entry.
void require_close(const char* what, const Vector& actual, const Vector& expected,
                   double tolerance = 1e-10);

/// Values with no pattern, from 1 to 2.
Vector patternless(int size);

/// A x
Vector product(const Matrix& A, const Vector& x);

/// The most memory that Kokkos has held since the start of `work`, beyond what it held then.
double peak_bytes(const std::function<void()>& work);

/// The pattern, and the fill from stored matrices beside its floor.
void time_plan(const ElementRestriction<>& restriction, double bandwidth);

/// Diffusion, or elasticity on a space of vectors. The other jobs are checked against its matrix.
Matrix time_reassembly(const Mesh& mesh, const Lagrange& element);

/// What a time loop repeats, on a scalar space: a field as the coefficient, a sum, and a load.
void time_step_forms(const Space& space);

/// The Jacobians and residuals of the nonlinear materials.
void time_newton(const Space& space, bool with_atomics);

/// The product of `expected` and a vector, by a MatrixFree.
void time_apply(const Space& space, const Matrix& expected);

/// The same matrix as `expected`, by one kernel with atomics: the constant form, and the Jacobian
/// at `u`.
void time_atomics(const Space& space, const Matrix& expected);
void time_jacobian_atomics(const Space& space, const Vector& u, const Matrix& expected);

}  // namespace tenon::benchmark
