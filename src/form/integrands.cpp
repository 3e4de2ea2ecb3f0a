// Checks that an elastic material's constants are physical, and that the space and mesh suit it.
#include <tenon/form/integrands.hpp>
#include <tenon/mesh/detail/blocks.hpp>

namespace tenon {

void Elasticity::check(const Space& space) const {
  const Mesh& mesh = space.mesh();
  if (!(young > 0 && std::isfinite(young)))
    detail::fail("Elasticity: Young's modulus is ", young, "; it must be positive and finite");
  if (!(poisson_ratio > -1 && (poisson_ratio < 0.5 || (plane_stress && poisson_ratio == 0.5)))) {
    detail::fail("Elasticity: Poisson's ratio is ", poisson_ratio,
                 "; it must lie between -1 and 0.5");
  }
  if (space.element().components.count != mesh.dim()) {
    detail::fail("Elasticity: ", mesh.dim(), "D needs as many components, but the space has ",
                 space.element().components.count);
  }
  if (plane_stress && mesh.dim() != 2)
    detail::fail(mesh.source(), ": plane stress is for 2D, but the mesh is ", mesh.dim(), "D");
  // Displacements along the first `dim` axes must stay in the mesh's line or plane.
  for (std::size_t b = 0; b < mesh.cells().size() && mesh.dim() < 3; ++b) {
    const auto box = detail::bounding_box(mesh.coordinates(), mesh.cells()[b]);
    for (int k = mesh.dim(); k < 3; ++k) {
      if (detail::is_constant_along(box, k)) continue;
      detail::fail(mesh.source(), ": elasticity in ", mesh.dim(), "D needs a constant ", "xyz"[k],
                   ", but it runs from ", box[0][k], " to ", box[1][k]);
    }
  }
}

}  // namespace tenon
