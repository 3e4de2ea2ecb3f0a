// A solid's stiffness, its thermal load and its stress.
//
// A nearly incompressible material would lock if it had to keep its volume at every point. So only
// the stiffness of ν = 0.49 acts point by point, and the rest acts on the volume of each whole
// cell.
#pragma once

#include "coefficient.hpp"
#include "problems.hpp"

namespace tenon::cli {

class SolidBody {
 public:
  /// Unless it `may_split`, all of the stiffness acts point by point.
  SolidBody(Assembler& assembler, const Model& model, bool may_split,
            const Coefficient& temperature = {});

  /// The integrand of what acts point by point.
  const Solid& solid() const { return solid_; }
  bool is_nearly_incompressible() const { return is_nearly_incompressible_; }

  void assemble_stiffness(const Operator& K);
  /// It and `stress_at` need the stiffness first.
  void add_thermal_load(const Vector& f);
  /// The function that gives the stress at `u`, and its last input.
  std::pair<Solid, Field<Scalar>> stress_at(const Field<Vec3>& u) const;

 private:
  void add_cell_stiffness(const Matrix& K);
  Field<Scalar> smoothed(const RawPressure& raw, const Field<Vec3>& u) const;

  Assembler& assembler_;
  OnHost temperature_;
  Solid solid_;
  std::vector<Elasticity> by_cell_;
  bool is_nearly_incompressible_ = false;
  /// By cell: Lamé's λ beyond that of ν = 0.49. It is empty if no cell has any.
  std::vector<double> excess_;
  /// From the displacement to each cell's change of volume, and its transpose.
  Matrix divergence_;
  Matrix transpose_;
  /// By cell: the pressure for each loss of volume, and the change of volume that the heat makes.
  Vector stiffness_;
  Vector heated_;
};

/// By cell, in the mesh's order. Throws an Error for one below `least`.
Kokkos::View<const double*> numbers_by_cell(const Mesh& mesh, const Assignments& assignments,
                                            double least);

}  // namespace tenon::cli
