// Tenon on several ranks, and with PETSc's solvers. It needs the target Tenon::petsc.
#pragma once

#include <tenon/compat/standard.hpp>

#ifdef TENON_HAS_CXX20
#include <tenon/distributed/distribute.hpp>
#include <tenon/distributed/petsc_solver.hpp>
#include <tenon/distributed/run_on_ranks.hpp>
#include <tenon/tenon.hpp>
#endif
