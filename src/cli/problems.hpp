// The command's problems, and what they share.
#pragma once

#include "physics.hpp"
#include "run.hpp"

namespace tenon::cli {

/// What assembles the matrix of `tenon assemble` once.
std::function<void()> assembly_of(const Run& run, Assembler& assembler, const Matrix& A);

void solve_poisson(Run& run, const Mesh& mesh);
void solve_elasticity(Run& run, const Mesh& mesh);
void solve_modes(Run& run, const Mesh& mesh);

/// The selector, once it is known to name facets.
std::string facets(const Mesh& mesh, const char* flag, const std::string& typed);

Depth depth_of(const Mesh& mesh, const Model& model);

/// A formula, just inside each cell: on a cell's side it may jump, or reach 0.
OnHost from_inside(Assembler& assembler, const OnHost& formula);

template <class AnyForm>
void assemble(Assembler& assembler, const Operator& A, const AnyForm& form, Update update) {
  std::visit([&](const auto& either) { assembler.assemble(either, form, update); }, A);
}

}  // namespace tenon::cli
