#pragma once

#include "run.hpp"

namespace tenon::cli {

void solve_poisson(Run& run, const Mesh& mesh);
void solve_elasticity(Run& run, const Mesh& mesh);

}  // namespace tenon::cli
