// All of Tenon.
#pragma once

#include <tenon/core.hpp>
#include <tenon/form/assembler.hpp>
#include <tenon/io/read_mesh.hpp>
#include <tenon/mesh/mesh.hpp>
#include <tenon/solve/conjugate_gradient.hpp>
#include <tenon/solve/support.hpp>
#include <tenon/space/space.hpp>
