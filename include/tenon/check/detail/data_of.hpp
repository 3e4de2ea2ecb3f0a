// How a class's own functions and tests reach the arrays that it keeps from its users. What another
// layer needs has a name instead, as a member that is marked @private.
#pragma once

namespace tenon::detail {

/// The friend of each such class.
struct Access {
  template <class Object>
  static auto& data(Object& object) {
    return object.data_;
  }
};

template <class Object>
const auto& data_of(const Object& object) {
  return Access::data(object);
}

}  // namespace tenon::detail
