"""Draws the output of an example, as the gallery in docs/examples.md shows it.

Usage: draw_example.py NAME.vtu PICTURE.png. It draws the first array at the nodes, and needs the
packages vtk and matplotlib.
"""

import sys
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.cm import ScalarMappable
from matplotlib.figure import Figure
from matplotlib.tri import Triangulation
from mpl_toolkits.mplot3d import Axes3D
from mpl_toolkits.mplot3d.art3d import Poly3DCollection
from numpy.typing import NDArray
from vtkmodules.util.numpy_support import vtk_to_numpy
from vtkmodules.vtkCommonDataModel import vtkPlane, vtkPolyData
from vtkmodules.vtkCommonExecutionModel import vtkAlgorithmOutput
from vtkmodules.vtkFiltersCore import vtkCutter, vtkTriangleFilter
from vtkmodules.vtkFiltersGeneral import vtkClipDataSet, vtkDataSetTriangleFilter
from vtkmodules.vtkFiltersGeometry import vtkDataSetSurfaceFilter
from vtkmodules.vtkIOXML import vtkXMLUnstructuredGridReader

LEAST_DENSITY = 0.3


def surface_of(cells: vtkAlgorithmOutput) -> vtkPolyData:
    outside = vtkDataSetSurfaceFilter()
    outside.SetInputConnection(cells)
    outside.SetNonlinearSubdivisionLevel(2)
    triangulate = vtkTriangleFilter()
    triangulate.SetInputConnection(outside.GetOutputPort())
    triangulate.Update()
    surface: vtkPolyData = triangulate.GetOutput()
    return surface


def triangles_of(surface: vtkPolyData) -> NDArray[np.int64]:
    return np.reshape(vtk_to_numpy(surface.GetPolys().GetConnectivityArray()), (-1, 3))


def values_of(surface: vtkPolyData) -> NDArray[np.float64]:
    """The first array, or the lengths of its vectors."""
    values: NDArray[np.float64] = vtk_to_numpy(surface.GetPointData().GetArray(0))
    return np.linalg.norm(values, axis=1) if values.ndim > 1 else values


def points_of(surface: vtkPolyData) -> NDArray[np.float64]:
    """Where they are after any displacement."""
    points: NDArray[np.float64] = vtk_to_numpy(surface.GetPoints().GetData())
    displacement = surface.GetPointData().GetArray("displacement")
    return points + vtk_to_numpy(displacement) if displacement else points


def draw_flat(figure: Figure, surface: vtkPolyData) -> None:
    triangles = triangles_of(surface)
    axes = figure.add_subplot(aspect="equal")
    if surface.GetPointData().HasArray("displacement"):
        x, y, _ = vtk_to_numpy(surface.GetPoints().GetData()).T
        axes.tripcolor(Triangulation(x, y, triangles), 0 * x, cmap="Greys", vmin=-1, vmax=3)
    x, y, _ = points_of(surface).T
    filled = axes.tricontourf(Triangulation(x, y, triangles), values_of(surface), 20, cmap="turbo")
    figure.colorbar(filled, shrink=0.8)


def draw_solid(figure: Figure, surface: vtkPolyData, is_coloured: bool) -> None:
    points = points_of(surface)
    triangles = triangles_of(surface)
    axes = Axes3D(figure, (0, 0, 0.82 if is_coloured else 1, 1))
    figure.add_axes(axes)
    scale = ScalarMappable(cmap="turbo")
    colours = scale.to_rgba(values_of(surface)[triangles].mean(axis=1))
    faces = Poly3DCollection(
        points[triangles],
        facecolors=colours if is_coloured else "lightsteelblue",
        shade=True,
        antialiased=False,
    )
    axes.add_collection3d(faces)
    axes.auto_scale_xyz(*points.T)
    axes.set_box_aspect(np.ptp(points, axis=0))
    axes.set_axis_off()
    axes.view_init(elev=20, azim=-65)
    if is_coloured:
        figure.colorbar(scale, cax=figure.add_axes((0.8, 0.15, 0.03, 0.7)))


def draw(solution: str, picture: str) -> None:
    reader = vtkXMLUnstructuredGridReader()
    reader.SetFileName(solution)
    reader.Update()
    grid = reader.GetOutput()
    figure = plt.figure(figsize=(4, 3.4))
    if grid.GetPointData().SetActiveScalars("density") >= 0:
        tetrahedra = vtkDataSetTriangleFilter()
        tetrahedra.SetInputData(grid)
        dense = vtkClipDataSet()
        dense.SetInputConnection(tetrahedra.GetOutputPort())
        dense.SetValue(LEAST_DENSITY)
        draw_solid(figure, surface_of(dense.GetOutputPort()), is_coloured=False)
    elif Path(solution).stem == "poisson":  # It is 0 on all that can be seen from outside.
        plane = vtkPlane()
        plane.SetOrigin(grid.GetCenter())
        plane.SetNormal(0, 1, 0)
        cut = vtkCutter()
        cut.SetInputData(grid)
        cut.SetCutFunction(plane)
        section = surface_of(cut.GetOutputPort())
        points = vtk_to_numpy(section.GetPoints().GetData())
        points[:, 1] = points[:, 2]
        draw_flat(figure, section)
    elif grid.GetCell(0).GetCellDimension() == 3:
        draw_solid(figure, surface_of(reader.GetOutputPort()), is_coloured=True)
    else:
        draw_flat(figure, surface_of(reader.GetOutputPort()))
    figure.savefig(picture, dpi=100)


if __name__ == "__main__":
    draw(*sys.argv[1:])
