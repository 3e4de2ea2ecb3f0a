// The integrand curl u · curl v, for tests on Nédélec spaces.
#pragma once

#include <tenon/form/assembler.hpp>

namespace tenon::test {

struct CurlCurl {
  KOKKOS_FUNCTION double operator()(Trial<Vec3> u, Test<Vec3> v, Point /*p*/) const {
    return dot(u.curl(), v.curl());
  }
};

}  // namespace tenon::test
