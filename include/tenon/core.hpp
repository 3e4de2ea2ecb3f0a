// All that a code with its own mesh and elements needs.
#pragma once

#include <tenon/check/assert.hpp>
#include <tenon/check/error.hpp>
#include <tenon/check/error_record.hpp>
#include <tenon/check/kernel_view.hpp>
#include <tenon/check/view_cast.hpp>
#include <tenon/parallel/multi_reducer.hpp>
#include <tenon/parallel/scratch.hpp>
#include <tenon/restriction/element_restriction.hpp>
#include <tenon/restriction/vectors.hpp>
#include <tenon/sparse/assembly_plan.hpp>
#include <tenon/sparse/batched_fill.hpp>
