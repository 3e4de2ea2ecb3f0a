"""The pieces that ranks write, as VTK's own reader sees them.

Usage: pvtu_test.py TENON MPIEXEC
"""

import subprocess
import sys
import tempfile
import unittest

import numpy as np
from numpy.testing import assert_allclose
from vtkmodules.util.numpy_support import vtk_to_numpy
from vtkmodules.vtkIOXML import vtkXMLPUnstructuredGridReader

TENON, MPIEXEC = sys.argv.pop(1), sys.argv.pop(1)


class Pieces(unittest.TestCase):
    def test_each_cell_is_in_one_piece_with_its_values(self):
        for ranks, box, cells in [(1, "hex:2", 8), (3, "tet:3", 162), (4, "tri:1", 2)]:
            with self.subTest(box), tempfile.TemporaryDirectory() as folder:
                name = "a & b.pvtu" if ranks == 1 else "a & b.vtu"
                command = [MPIEXEC, "-n", str(ranks), TENON, "solve", "poisson", f"box:{box}"]
                command += ["--order", "2", "--fix", "@boundary=x+2*y", "--solver", "petsc"]
                subprocess.run([*command, "--output", f"{folder}/{name}"], check=True)
                reader = vtkXMLPUnstructuredGridReader()
                reader.SetFileName(f"{folder}/a & b.pvtu")
                reader.Update()
                grid = reader.GetOutput()
                self.assertEqual(grid.GetNumberOfCells(), cells)
                x = vtk_to_numpy(grid.GetPoints().GetData())
                data = grid.GetPointData()
                assert_allclose(vtk_to_numpy(data.GetArray("u")), x @ [1, 2, 0], atol=1e-8)
                assert_allclose(vtk_to_numpy(data.GetArray("flux")) + [1, 2, 0], 0, atol=1e-7)
                boxes = np.array([grid.GetCell(c).GetBounds() for c in range(cells)])
                assert_allclose((boxes[:, 0] + boxes[:, 1]).mean(), 1)


if __name__ == "__main__":
    unittest.main()
