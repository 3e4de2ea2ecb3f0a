"""Draws the von Mises stress of a VTU file, on the deformed body, as the README shows it.

Usage: draw_stress.py SOLUTION.vtu PICTURE.png. It needs the packages vtk and matplotlib.
"""

import sys

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.cm import ScalarMappable
from matplotlib.colors import Normalize
from mpl_toolkits.mplot3d import Axes3D
from mpl_toolkits.mplot3d.art3d import Poly3DCollection
from vtkmodules.util.numpy_support import vtk_to_numpy
from vtkmodules.vtkFiltersCore import vtkTriangleFilter
from vtkmodules.vtkFiltersGeometry import vtkDataSetSurfaceFilter
from vtkmodules.vtkIOXML import vtkXMLUnstructuredGridReader

MAGNIFICATION = 100


def draw(solution: str, picture: str) -> None:
    reader = vtkXMLUnstructuredGridReader()
    reader.SetFileName(solution)
    outside = vtkDataSetSurfaceFilter()
    outside.SetInputConnection(reader.GetOutputPort())
    outside.SetNonlinearSubdivisionLevel(2)
    triangulate = vtkTriangleFilter()
    triangulate.SetInputConnection(outside.GetOutputPort())
    triangulate.Update()
    surface = triangulate.GetOutput()

    data = surface.GetPointData()
    moved = MAGNIFICATION * vtk_to_numpy(data.GetArray("displacement"))
    points = vtk_to_numpy(surface.GetPoints().GetData()) + moved
    triangles = vtk_to_numpy(surface.GetPolys().GetConnectivityArray()).reshape(-1, 3)
    megapascals = vtk_to_numpy(data.GetArray("von_mises"))[triangles].mean(axis=1) / 1e6
    colours = ScalarMappable(Normalize(0, np.percentile(megapascals, 99)), "turbo")

    figure = plt.figure(figsize=(7, 4.6))
    axes = Axes3D(figure, (0, 0, 0.85, 1))
    figure.add_axes(axes)
    faces = Poly3DCollection(
        points[triangles], facecolors=colours.to_rgba(megapascals), shade=True, antialiased=False
    )
    axes.add_collection3d(faces)
    axes.auto_scale_xyz(*points.T)
    axes.set_box_aspect(np.ptp(points, axis=0), zoom=1.1)
    axes.view_init(elev=25, azim=-55)
    axes.set_axis_off()
    scale = figure.add_axes((0.86, 0.15, 0.025, 0.7))
    figure.colorbar(colours, cax=scale, extend="max", label="von Mises stress (MPa)")
    figure.savefig(picture, dpi=110)


if __name__ == "__main__":
    draw(*sys.argv[1:])
