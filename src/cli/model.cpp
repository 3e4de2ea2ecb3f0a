// Names each kind of model, and serialises a model so that one rank can broadcast it.
#include "model.hpp"

#include <nlohmann/json.hpp>

namespace tenon::cli {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Assignment, group, origin, expression)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Model, kind, order, axis, conductivity, young, poisson_ratio,
                                   expansion, density, thickness, has_steps)

const char* name(Kind kind) {
  constexpr std::array names{"1d", "plane", "plane-strain", "plane-stress", "axisymmetric", "3d"};
  return names.at(static_cast<std::size_t>(kind));
}

std::string to_bytes(const Model& model) {
  std::string bytes;
  nlohmann::json::to_cbor(model, bytes);
  return bytes;
}

Model model_from(const std::string& bytes) { return nlohmann::json::from_cbor(bytes).get<Model>(); }

}  // namespace tenon::cli
