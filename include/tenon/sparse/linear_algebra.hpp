// The types that assemblers and solvers exchange.
#pragma once

#include <cstdint>
#include <tenon/sparse/assembly_plan.hpp>

namespace tenon {

/// A KokkosSparse::CrsMatrix of doubles, with int columns and 64-bit offsets.
using Matrix = AssemblyPlan<std::int64_t>::Matrix<double>;
using Vector = Kokkos::View<double*, DefaultMemory>;

}  // namespace tenon
