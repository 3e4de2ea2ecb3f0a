// All of Tenon.
#pragma once

#include <tenon/compat/standard.hpp>

#ifdef TENON_HAS_CXX20
#include <tenon/core.hpp>
#include <tenon/form/assembler.hpp>
#include <tenon/form/block_assembler.hpp>
#include <tenon/form/face_restriction.hpp>
#include <tenon/form/flux.hpp>
#include <tenon/form/integrands.hpp>
#include <tenon/form/postprocess.hpp>
#include <tenon/form/rollers.hpp>
#include <tenon/io/exodus.hpp>
#include <tenon/io/matrix_market.hpp>
#include <tenon/io/output.hpp>
#include <tenon/io/read_mesh.hpp>
#include <tenon/io/vtu.hpp>
#include <tenon/mesh/mesh.hpp>
#include <tenon/solve/adjoint.hpp>
#include <tenon/solve/eigenpairs.hpp>
#include <tenon/solve/newton.hpp>
#include <tenon/solve/solve.hpp>
#include <tenon/space/derivatives.hpp>
#include <tenon/space/dirichlet.hpp>
#include <tenon/space/point_loads.hpp>
#include <tenon/space/space.hpp>
#endif
