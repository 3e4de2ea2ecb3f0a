// All that a code with its own mesh and elements needs.
#pragma once

#include <tenon/check/error.hpp>
#include <tenon/restriction/element_restriction.hpp>
#include <tenon/restriction/vectors.hpp>
#include <tenon/sparse/assembly_plan.hpp>
