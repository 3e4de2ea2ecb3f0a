// All that a code with its own mesh and elements needs. The target is Tenon::core.
#pragma once

#include <tenon/compat/standard.hpp>

#ifdef TENON_HAS_CXX20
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
#include <tenon/sparse/vector_fill.hpp>
#include <tenon/sparse/worksets.hpp>
#endif
