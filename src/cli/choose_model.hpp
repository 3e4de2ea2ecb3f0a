// Settles the model from the flags and the file. These take the whole mesh, and throw an Error for
// all that would otherwise be solved as something else.
#pragma once

#include <tenon/mesh/mesh.hpp>

#include "arguments.hpp"
#include "model.hpp"
#include "report.hpp"

namespace tenon::cli {

/// It also states the model in the report.
Model choose_model(const Arguments& arguments, const Mesh& mesh, Report& report);

/// For a model that has its kind.
void choose_materials(const Arguments& arguments, const Mesh& mesh, Model& model, Report& report);

/// Abaqus/CAE gives a face a node set and a set of cells, of one name. For such a name this is the
/// selector of the one with the dimension `dim`. Any other stays as it is.
std::string disambiguated(const Mesh& mesh, const std::string& selector, int dim);

/// By cell, in the mesh's order: the place of the assignment that holds there.
std::vector<int> choice_by_cell(const Mesh& mesh, const Assignments& assignments);

}  // namespace tenon::cli
