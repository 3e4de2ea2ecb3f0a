"""Draws the output of the example cavity, rubber_tube or topology, as the manual shows it.

Usage: draw_example.py NAME.vtu PICTURE.png. It needs the packages vtk and matplotlib.
"""

import sys

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.figure import Figure
from matplotlib.tri import Triangulation
from mpl_toolkits.mplot3d import Axes3D
from mpl_toolkits.mplot3d.art3d import Poly3DCollection
from numpy.typing import NDArray
from vtkmodules.util.numpy_support import vtk_to_numpy
from vtkmodules.vtkCommonDataModel import vtkPolyData
from vtkmodules.vtkCommonExecutionModel import vtkAlgorithmOutput
from vtkmodules.vtkFiltersCore import vtkTriangleFilter
from vtkmodules.vtkFiltersGeneral import vtkClipDataSet, vtkDataSetTriangleFilter
from vtkmodules.vtkFiltersGeometry import vtkDataSetSurfaceFilter
from vtkmodules.vtkIOXML import vtkXMLUnstructuredGridReader

LEAST_DENSITY = 0.3


def surface_of(cells: vtkAlgorithmOutput) -> vtkPolyData:
    outside = vtkDataSetSurfaceFilter()
    outside.SetInputConnection(cells)
    triangulate = vtkTriangleFilter()
    triangulate.SetInputConnection(outside.GetOutputPort())
    triangulate.Update()
    surface: vtkPolyData = triangulate.GetOutput()
    return surface


def triangles_of(surface: vtkPolyData) -> NDArray[np.int64]:
    return np.reshape(vtk_to_numpy(surface.GetPolys().GetConnectivityArray()), (-1, 3))


def draw_vectors(figure: Figure, surface: vtkPolyData, name: str) -> None:
    points = vtk_to_numpy(surface.GetPoints().GetData())
    vectors = vtk_to_numpy(surface.GetPointData().GetArray(name))
    triangles = triangles_of(surface)
    axes = figure.add_subplot(aspect="equal")
    if name == "displacement":
        before = Triangulation(points[:, 0], points[:, 1], triangles)
        axes.tripcolor(before, np.zeros(len(points)), cmap="Greys", vmin=-1, vmax=3)
        points = points + vectors
    cells = Triangulation(points[:, 0], points[:, 1], triangles)
    lengths = np.linalg.norm(vectors, axis=1)
    figure.colorbar(axes.tricontourf(cells, lengths, 20, cmap="turbo"), shrink=0.8)


def draw_solid(figure: Figure, surface: vtkPolyData) -> None:
    points = vtk_to_numpy(surface.GetPoints().GetData())
    axes = Axes3D(figure, (0, 0, 1, 1))
    figure.add_axes(axes)
    faces = Poly3DCollection(
        points[triangles_of(surface)], facecolors="lightsteelblue", shade=True, antialiased=False
    )
    axes.add_collection3d(faces)
    axes.set_box_aspect((1, 1, 1))
    axes.set_axis_off()
    axes.view_init(elev=20, azim=-65)


def draw(solution: str, picture: str) -> None:
    reader = vtkXMLUnstructuredGridReader()
    reader.SetFileName(solution)
    reader.Update()
    name = reader.GetOutput().GetPointData().GetArrayName(0)
    figure = plt.figure(figsize=(4, 3.4))
    if name == "density":
        reader.GetOutput().GetPointData().SetActiveScalars(name)
        tetrahedra = vtkDataSetTriangleFilter()
        tetrahedra.SetInputData(reader.GetOutput())
        dense = vtkClipDataSet()
        dense.SetInputConnection(tetrahedra.GetOutputPort())
        dense.SetValue(LEAST_DENSITY)
        draw_solid(figure, surface_of(dense.GetOutputPort()))
    else:
        draw_vectors(figure, surface_of(reader.GetOutputPort()), name)
    figure.savefig(picture, dpi=100)


if __name__ == "__main__":
    draw(*sys.argv[1:])
