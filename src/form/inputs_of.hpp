// What a list of inputs asks of a rule and of a kernel.
#pragma once

#include <algorithm>
#include <tenon/form/detail/integral.hpp>

namespace tenon::detail {

/// That of the first point data.
inline std::optional<int> data_degree(std::span<const Input> inputs) {
  for (const Input& input : inputs) {
    if (const auto* const data = std::get_if<PointLayout>(&input)) return data->degree;
  }
  return std::nullopt;
}

/// The highest among the fields.
inline int field_order(std::span<const Input> inputs) {
  int order = 0;
  for (const Input& input : inputs) {
    if (const auto* const own = std::get_if<FieldInput>(&input))
      order = std::max(order, own->field.space.element().order);
  }
  return order;
}

inline bool has_piola_field(std::span<const Input> inputs) {
  return std::any_of(inputs.begin(), inputs.end(), [](const Input& input) {
    const auto* const own = std::get_if<FieldInput>(&input);
    return own != nullptr && !own->field.space.element().is_nodal();
  });
}

inline bool calls_host(std::span<const Input> inputs) {
  return std::any_of(inputs.begin(), inputs.end(), [](const Input& input) {
    const auto* const function = std::get_if<HostFunction>(&input);
    return function != nullptr && *function;
  });
}

}  // namespace tenon::detail
