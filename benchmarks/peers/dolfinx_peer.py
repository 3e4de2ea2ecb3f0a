"""Times DOLFINx on one case of assembly_benchmark, on one core, and prints its figures alike.

Usage: dolfinx_peer.py CASE N [newton]. Its kernels are compiled for this CPU with -ffast-math. On
hexahedra it is timed with and without sum factorisation, and the faster counts.
"""

import statistics
import sys
import tempfile
import time
from collections.abc import Callable

import basix
import basix.ufl
import dolfinx
import numpy as np
import ufl
from dolfinx import fem
from mpi4py import MPI

MU = 1 / 2.6
LAMBDA = 1.5 * MU


def milliseconds(work: Callable[[], object]) -> float:
    """The median of 3 runs, after one that is not counted."""
    seconds = []
    for _ in range(4):
        start = time.perf_counter()
        work()
        seconds.append(time.perf_counter() - start)
    return 1e3 * statistics.median(seconds[1:])


def factorised(order: int) -> basix.ufl._ElementBase:
    element = basix.create_tp_element(
        basix.ElementFamily.P, basix.CellType.hexahedron, order, basix.LagrangeVariant.gll_warped
    )
    return basix.ufl.wrap_element(element)


def perturbed_box(cell: str, n: int, factorise: bool) -> dolfinx.mesh.Mesh:
    """The sides stay where they are, so the volume is 1."""
    mesh = dolfinx.mesh.create_unit_cube(MPI.COMM_SELF, n, n, n, dolfinx.mesh.CellType[cell])
    x = mesh.geometry.x
    x += np.random.default_rng(1).uniform(-0.1 / n, 0.1 / n, x.shape) * (abs(x - 0.5) < 0.5 - 1e-9)
    if not factorise:
        return mesh
    geometry = basix.ufl.blocked_element(factorised(1), (3,))
    order = np.argsort(factorised(1).basix_element.dof_ordering)
    cells = mesh.geometry.dofmaps[0][:, order].astype(np.int64)
    return dolfinx.mesh.create_mesh(MPI.COMM_SELF, cells, ufl.Mesh(geometry), x)


def compiled(integral: ufl.Form, factorise: bool) -> fem.Form:
    with tempfile.TemporaryDirectory() as cache:
        return fem.form(
            integral,
            form_compiler_options={"sum_factorization": factorise},
            jit_options={
                "cache_dir": cache,
                "cffi_extra_compile_args": ["-O3", "-march=native", "-ffast-math"],
            },
        )


def reassembly(matrix: dolfinx.la.MatrixCSR, form: fem.Form) -> float:
    def reassemble() -> None:
        matrix.set_value(0)
        fem.assemble_matrix(matrix, form)

    return milliseconds(reassemble)


def jacobians(space: fem.FunctionSpace, degree: int, factorise: bool) -> dict[str, float]:
    """The materials and the state of assembly/materials.hpp."""
    u = fem.Function(space)
    if u.ufl_shape:
        u.interpolate(
            lambda x: (
                0.1 * np.array([x[2] * np.sin(3 * x[1]), 2 * x[0] * x[1], np.cos(2 * x[0] + x[2])])
            )
        )
        stretch = ufl.Identity(3) + ufl.grad(u)
        pressure = 10 * ufl.ln(ufl.det(stretch)) - 1
        fluxes = {"jacobian": stretch + pressure * ufl.inv(stretch).T}
    else:
        u.interpolate(lambda x: x[2] + x[1] * np.sin(3 * x[0]))
        slope = ufl.grad(u)
        fluxes = {
            "jacobian": (1 + u * u) * slope,
            "jacobian_root": ufl.sqrt(1 + u * u + ufl.dot(slope, slope)) * slope,
        }
    figures = {}
    for name, flux in fluxes.items():
        residual = ufl.inner(flux, ufl.grad(ufl.TestFunction(space))) * ufl.dx(degree=degree)
        form = compiled(ufl.derivative(residual, u), factorise)
        matrix = fem.create_matrix(form)
        figures[name] = reassembly(matrix, form)
        if not np.isfinite(matrix.data).all():
            sys.exit(f"DOLFINx's {name} is not finite")
    return figures


def measure(case: str, n: int, factorise: bool, newton: bool) -> dict[str, float]:
    order = int(case[1])
    cell = "hexahedron" if case.startswith("Q") else "tetrahedron"
    elastic = case.endswith("elasticity")
    mesh = perturbed_box(cell, n, factorise)
    element = factorised(order) if factorise else basix.ufl.element("Lagrange", cell, order)
    space = fem.functionspace(
        mesh, basix.ufl.blocked_element(element, (3,)) if elastic else element
    )
    u, v = ufl.TrialFunction(space), ufl.TestFunction(space)
    if elastic:
        integrand = 2 * MU * ufl.inner(ufl.sym(ufl.grad(u)), ufl.sym(ufl.grad(v)))
        integrand += LAMBDA * ufl.div(u) * ufl.div(v)
    else:
        integrand = ufl.inner(ufl.grad(u), ufl.grad(v))
    degree = 2 * order if cell == "hexahedron" else 2 * order - 2
    form = compiled(integrand * ufl.dx(degree=degree), factorise)
    matrix = fem.create_matrix(form)
    figures = {
        "pattern": milliseconds(lambda: fem.create_sparsity_pattern(form).finalize()),
        "reassembly": reassembly(matrix, form),
        "nonzeros": matrix.data.size,
    }
    position = fem.Function(space)
    position.interpolate(lambda x: x if elastic else x[0] + x[1] + x[2])
    product = fem.Function(space)
    matrix.mult(position.x, product.x)
    energy = position.x.array @ product.x.array
    if not np.isclose(energy, 6 * MU + 9 * LAMBDA if elastic else 3, rtol=1e-9):
        sys.exit(f"{case}: DOLFINx's matrix gives a linear function the wrong energy, {energy}")
    return figures | (jacobians(space, 2 * order, factorise) if newton else {})


def main(case: str, n: str, *jobs: str) -> None:
    runs = [measure(case, int(n), False, "newton" in jobs)]
    if case.startswith("Q"):
        runs.append(measure(case, int(n), True, "newton" in jobs))
    print("version", dolfinx.__version__)
    for name in runs[0]:
        print(name, min(run[name] for run in runs))


if __name__ == "__main__":
    main(*sys.argv[1:])
