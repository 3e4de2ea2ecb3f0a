// A one-function library on Tenon, through which the packaging test's program gets Tenon.
#include <tenon/mesh/mesh.hpp>

double volume(const tenon::Mesh& mesh) { return tenon::measure(mesh); }
