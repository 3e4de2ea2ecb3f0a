// The integrals that give a number.
#pragma once

#include <tenon/form/detail/pipeline.hpp>

namespace tenon::detail {

/// Over all ranks. On one rank it has the same bits on every run and thread count.
double sum_functionals(Pipeline& pipeline, const Integrals& all);

}  // namespace tenon::detail
