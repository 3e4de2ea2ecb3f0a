// Keeps a user's arithmetic apart from Tenon's sums.
#pragma once

#include <tenon/compat/kokkos.hpp>
#include <type_traits>

namespace tenon::detail {

/// A compiler may fuse an accessor's last multiplication with the addition that follows it, in one
/// kernel and not in another, which would change the bits. A factor of 1 that the compiler cannot
/// see takes that place, and fusing it changes nothing.
template <class Scalar>
class Rounded {
 public:
  Rounded() {
    const volatile float hidden = 1;
    one_ = hidden;
  }

  KOKKOS_FORCEINLINE_FUNCTION Scalar operator()(const Scalar& value) const {
    if constexpr (std::is_floating_point_v<Scalar>) {
      return value * one_;
    } else if constexpr (requires { value.imag(); }) {
      return {value.real() * one_, value.imag() * one_};
    } else {
      return value;
    }
  }

 private:
  std::conditional_t<std::is_floating_point_v<Scalar>, Scalar, float> one_;
};

}  // namespace tenon::detail
