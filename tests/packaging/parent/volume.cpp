#include <tenon/mesh/mesh.hpp>

double volume(const tenon::Mesh& mesh) { return tenon::measure(mesh); }
