"""Exodus files against other programs: SciPy's netCDF and VTK write what Tenon reads, and VTK reads
what Tenon writes.

Usage: exodus_test.py FOLDER_OF_PROGRAMS
"""

import json
import unittest
from pathlib import Path

import numpy as np
from numpy.testing import assert_allclose, assert_array_equal
from scipy.io import netcdf_file
from vtkmodules.vtkIOExodus import vtkExodusIIReader, vtkExodusIIWriter
from writers_test import (
    CELLS,
    array,
    orientations,
    points,
    read,
    setUpModule,  # noqa: F401
    tenon,
    vertex_weights,
)

BRACKET = Path(__file__).resolve().parents[2] / "examples/meshes/bracket.msh"
SQUARE = [[0, 0, 0], [1, 0, 0], [1, 1, 0], [0, 1, 0]]
CORNER = [[0, 0, 0], [1, 0, 0], [0, 1, 0]]
# From Exodus' manual: the vertices, those that each further node lies between, and each side's.
ELEMENTS = {
    "BAR": (SQUARE[:2], "12", "1 2"),
    "TRI": (CORNER, "12 23 31", "12 23 31"),
    "QUAD": (SQUARE, "12 23 34 41 1234", "12 23 34 41"),
    "TRISHELL": (CORNER, "12 23 31", "123 321 12 23 31"),
    "SHELL": (SQUARE, "12 23 34 41 1234", "1234 1432 12 23 34 41"),
    "TETRA": ([*CORNER, [0, 0, 1]], "12 23 31 14 24 34", "124 234 143 132"),
    "PYRAMID": ([*SQUARE, [0.3, 0.4, 1]], "12 23 34 41 15 25 35 45 1234", "125 235 345 154 1432"),
    "WEDGE": (
        [*CORNER, *np.add(CORNER, [0, 0, 1])],
        "12 23 31 14 25 36 45 56 64 1254 2365 1463",
        "1254 2365 1463 132 456",
    ),
    "HEX": (
        [*SQUARE, *np.add(SQUARE, [0, 0, 1])],
        "12 23 34 41 15 26 37 48 56 67 78 85 12345678 1432 5678 1584 2376 1265 3487",
        "1265 2376 3487 1584 1432 5678",
    ),
}
SKEW = np.array([[2, 0, 0], [0.3, 3, 0], [0.1, 0.2, 5]])
VOLUMES = {"BAR": 2, "TRI": 3, "QUAD": 6, "TETRA": 5, "PYRAMID": 10, "WEDGE": 15, "HEX": 30}
VOLUMES |= {"TRISHELL": 3, "SHELL": 6}


def save(x, blocks, side_sets=(), **more):
    """Blocks are (type, nodes) and side sets (elements, sides). Their ids count from 1."""
    with netcdf_file("made.exo", "w") as file:

        def put(name, values, *dimensions):
            values = np.asarray(values)
            for dimension, length in zip(dimensions, values.shape, strict=True):
                if dimension not in file.dimensions:
                    file.createDimension(dimension, length)
            kind = "d" if values.dtype.kind == "f" else "i"
            file.createVariable(name, kind, dimensions)[:] = values

        put("coord", np.transpose(x).astype(float), "num_dim", "num_nodes")
        file.createDimension("num_elem", sum(len(nodes) for _, nodes in blocks))
        put("eb_prop1", range(1, len(blocks) + 1), "num_el_blk")
        for k, (kind, nodes) in enumerate(blocks, 1):
            put(f"connect{k}", nodes, f"num_el_in_blk{k}", f"num_nod_per_el{k}")
            file.variables[f"connect{k}"].elem_type = kind
        for k, (elements, sides) in enumerate(side_sets, 1):
            put(f"elem_ss{k}", elements, f"num_side_ss{k}")
            put(f"side_ss{k}", sides, f"num_side_ss{k}")
        if side_sets:
            put("ss_prop1", range(1, len(side_sets) + 1), "num_side_sets")
        for name, (values, dimension) in more.items():
            put(name, values, dimension)
    return "made.exo"


def report(*words):
    outcome = tenon(*words, "--json")
    if outcome.returncode != 0:
        raise AssertionError(outcome.stderr)
    return json.loads(outcome.stdout)


def groups(path):
    return [(g["dim"], g["number"], g["name"]) for g in report("info", path)["groups"]]


def nodes_of(name):
    vertices, between, _ = ELEMENTS[name]
    x = np.array(vertices) @ SKEW
    return np.vstack([x, *(x[[int(v) - 1 for v in own]].mean(axis=0) for own in between.split())])


def counts_of(name):
    """Linear, serendipity and complete."""
    vertices, between, _ = ELEMENTS[name]
    edges = sum(len(own) == 2 for own in between.split())
    return sorted({len(vertices), len(vertices) + edges, len(nodes_of(name))})


def load(path, step=0):
    """Returns the blocks and the side sets, each by name."""
    reader = vtkExodusIIReader()
    reader.SetFileName(path)
    reader.ApplyDisplacementsOff()
    reader.UpdateInformation()
    for kind in (reader.NODAL, reader.ELEM_BLOCK):
        reader.SetAllArrayStatus(kind, 1)
    for k in range(reader.GetNumberOfSideSetArrays()):
        reader.SetObjectStatus(reader.SIDE_SET, k, 1)
    reader.SetTimeStep(step)
    reader.Update()
    blocks, sides = (by_name(reader.GetOutput().GetBlock(k)) for k in (0, 4))
    if reader.GetDimensionality() == 1:
        # The file has no y, and VTK leaves whatever was in memory there.
        for grid in (*blocks.values(), *sides.values()):
            grid.GetPoints().GetData().FillComponent(1, 0)
    return blocks, sides


def by_name(part):
    places = range(part.GetNumberOfBlocks())
    return {part.GetMetaData(k).Get(part.NAME()): part.GetBlock(k) for k in places}


class Reading(unittest.TestCase):
    def test_the_nodes_and_the_sides_of_every_element(self):
        for name, (_, _, sides) in ELEMENTS.items():
            for count in counts_of(name):
                with self.subTest(element=name, nodes=count):
                    x = nodes_of(name)[:count]
                    sets = [([1], [k + 1]) for k in range(len(sides.split()))]
                    axes = {"BAR": 1, "TRI": 2, "QUAD": 2}.get(name, 3)
                    path = save(x[:, :axes], [(f"{name}{count}", [range(1, count + 1)])], sets)
                    self.assertAlmostEqual(report("info", path)["measure"], VOLUMES[name])
                    self.check_sides(path, x, [[int(v) - 1 for v in s] for s in sides.split()])

    def check_sides(self, path, x, sides):
        """At order 1 a fixed side is 1 at its vertices, and a sink keeps the others below that."""
        vertices = x[: max(map(max, sides)) + 1]
        probes = [word for at in vertices for word in ("--probe", ",".join(map(str, at)))]
        for number, side in enumerate(sides, 1):
            if len(side) == len(vertices):
                continue
            fixed = f"{number}@{min(len(side) - 1, 2)}=1"
            words = ["--order", "1", "--source", "-1", "--fix", fixed, *probes]
            found = [
                probe["value"][0] for probe in report("solve", "poisson", path, *words)["probes"]
            ]
            assert_array_equal(np.flatnonzero(np.isclose(found, 1)), sorted(side))

    def test_a_triangle_with_three_axes_is_a_shell_unless_libmesh_wrote_it(self):
        def dims(sides, **more):
            path = save(CORNER, [("TRI3", [[1, 2, 3]])], [([1] * len(sides), sides)], **more)
            return [dim for dim, _, _ in groups(path)]

        libmesh = {"elem_num_map": ([1], "num_elem")}
        self.assertEqual(dims([1]), [2, 2])
        self.assertEqual(dims([1], **libmesh), [1, 2])
        self.assertEqual(dims([1], **libmesh, dist_fact_ss1=([1.0] * 3, "num_df_ss1")), [2, 2])
        self.assertEqual(dims([1, 3]), [1, 2])
        self.assertEqual(dims([5], **libmesh), [1, 2])

    def test_a_block_of_shells_gives_way_to_a_side_set_with_its_id(self):
        blocks = [("SHELL4", [[1, 2, 3, 4]]), ("HEX", [range(1, 9)]), ("SPHERE", [[7]])]
        path = save(nodes_of("HEX")[:8], blocks, [([2], [6])])
        self.assertEqual(groups(path), [(0, 3, ""), (2, 1, ""), (2, 4, "block_1"), (3, 2, "")])

    def test_a_solve_refuses_what_it_would_take_for_something_else(self):
        held = ["--fix", "@boundary"]
        plate = save(SQUARE, [("SHELL4", [[1, 2, 3, 4]])])
        self.assertIn("no shells", tenon("solve", "elasticity", plate, *held).stderr)
        solved = report("solve", "elasticity", plate, *held, "--plane-stress")
        self.assertEqual(solved["model"], "plane-stress")
        beam = save(SQUARE, [("BEAM2", [[1, 2]])])
        self.assertIn("BEAM2", tenon("solve", "elasticity", beam, *held).stderr)
        x = [*nodes_of("HEX")[:8], [0, -1, 0]]
        fin = save(x, [("HEX", [range(1, 9)]), ("TRI3", [[1, 2, 9]])])
        self.assertIn("block 2 of TRI3", tenon("solve", "poisson", fin, *held).stderr)

    def test_what_is_wrong_is_named(self):
        x = nodes_of("TETRA")[:4]
        cell = [("TETRA", [[1, 2, 3, 4]])]
        for arguments, text in (
            ((x, [("NSIDED", [[1, 2, 3]])]), "'NSIDED' with 3 nodes"),
            ((x, [("TRI4", [[1, 2, 3, 4]])]), "'TRI4' with 4 nodes"),
            ((x, [("TETRA", [[1, 2, 3, 5]])]), "entry 4 of connect1 is 5"),
            ((x, cell, [([2], [1])]), "entry 1 of elem_ss1 is 2"),
            ((x, cell, [([1], [5])]), "side 5 of element 1"),
            ((x + 9.969209968386869e36, cell), "coord was never written"),
            ((np.ones((4, 4)), cell), "not an Exodus one"),
        ):
            self.assertIn(text, tenon("info", save(*arguments)).stderr)

    def test_the_bracket_as_vtk_converts_it(self):
        heat = ["--order", "2", "--source", "1", "--fix", "@boundary"]
        expected = report("solve", "poisson", BRACKET, *heat)["energy"]
        report("solve", "poisson", BRACKET, "--fix", "fixed", "--output", "bracket.vtu")
        writer = vtkExodusIIWriter()
        writer.SetInputData(read("bracket.vtu"))
        writer.SetFileName("bracket.exo")
        writer.SetStoreDoubles(1)
        writer.Write()
        assert_allclose(report("solve", "poisson", "bracket.exo", *heat)["energy"], expected)


class Writing(unittest.TestCase):
    def test_each_node_is_where_vtk_expects_it(self):
        for name, (_, _, vertices) in CELLS.items():
            for order in (1, 2):
                with self.subTest(cell=name, order=order):
                    blocks, _ = load(f"{name}_{order}.exo")
                    (grid,) = blocks.values()
                    self.assertGreaterEqual(grid.GetNumberOfCells(), 2)
                    for index in range(grid.GetNumberOfCells()):
                        cell = grid.GetCell(index)
                        parametric = np.reshape(cell.GetParametricCoords(), (-1, 3))
                        weights = vertex_weights(parametric, vertices, name)
                        assert_allclose(points(cell), weights @ points(cell)[:vertices], atol=1e-6)
                    u = array(grid.GetPointData(), "u")
                    assert_allclose(u, points(grid) @ [1, 2, 3], atol=1e-6)

    def test_every_cell_is_positive(self):
        for name in ("tetrahedron", "hexahedron", "prism", "pyramid", "triangle", "quadrilateral"):
            for grid in load(f"{name}_1_mirrored.exo")[0].values():
                self.assertGreater(min(orientations(grid)), 0, name)

    def test_each_side_set_is_on_its_side(self):
        for name in ("tetrahedron", "hexahedron", "prism", "triangle", "quadrilateral"):
            for order in (1, 2):
                sides = load(f"{name}_{order}.exo")[1]
                self.assertGreaterEqual(len(sides), 4)
                for side, grid in sides.items():
                    across = points(grid)[:, "xyz".index(side[0])]
                    assert_allclose(across, side.endswith("max"), atol=1e-6, err_msg=name)

    def test_results_over_time(self):
        blocks, _ = load("groups.exo")
        self.assertEqual(sum(grid.GetNumberOfCells() for grid in blocks.values()), 3)
        for grid in blocks.values():
            assert_allclose(array(grid.GetPointData(), "x_"), points(grid), atol=1e-6)
            centre = points(grid.GetCell(0)).mean(axis=0)
            row = array(grid.GetCellData(), "mean_y")[0]
            assert_allclose(row, centre[1] * np.array([1, 10, 100]), rtol=1e-6)
        for grid in load("groups.exo", step=1)[0].values():
            assert_array_equal(array(grid.GetPointData(), "x_")[:, :2], 7)
        with netcdf_file("groups.exo", mmap=False) as file:
            assert_array_equal(file.variables["time_whole"][:], [0.1, 1 / 3])
        self.assertIn((2, 4, 'Stahl <ü> & "Co"'), groups("groups.exo"))

    def test_the_commands_output_is_the_same_problem(self):
        steel = ["--young", "210e9", "--fix", "fixed", "--traction", "load=0,0,-1e6"]
        first = report("solve", "elasticity", BRACKET, *steel, "--output", "steel.exo")
        assert_allclose(
            report("solve", "elasticity", "steel.exo", *steel)["energy"], first["energy"]
        )
        (grid,) = load("steel.exo")[0].values()
        lowest = array(grid.GetPointData(), "displacement_").min(axis=0)
        assert_allclose(lowest, np.array(first["range"])[:, 0])
        outcome = tenon("solve", "poisson", "box:tri:2", "--order", "3", "--output", "cubic.exo")
        self.assertIn("up to order 2", outcome.stderr)


if __name__ == "__main__":
    unittest.main()
