"""Meshes a DEM with pydelatin, from file to file, so that it can be timed as a whole process."""

import argparse
from pathlib import Path

import numpy as np
import rasterio
from numpy.typing import NDArray
from pydelatin import Delatin

VTK_TRIANGLE = 5


def save(path: Path, points: NDArray[np.float64], triangles: NDArray[np.uint32]) -> None:
    """Writes the same kind of file as rasputin: binary legacy VTK with points as doubles."""
    count = len(triangles)
    cells = np.empty((count, 4), dtype=">u4")
    cells[:, 0], cells[:, 1:] = 3, triangles
    sections = {
        f"POINTS {len(points)} double": points.astype(">f8"),
        f"CELLS {count} {cells.size}": cells,
        f"CELL_TYPES {count}": np.full(count, VTK_TRIANGLE, dtype=">u4"),
    }
    with path.open("wb") as file:
        file.write(b"# vtk DataFile Version 4.2\npydelatin\nBINARY\nDATASET UNSTRUCTURED_GRID\n")
        for heading, values in sections.items():
            file.writelines([heading.encode(), b"\n", values.data, b"\n"])


def mesh(dem: Path, out: Path, tolerance: float) -> None:
    with rasterio.open(dem) as source:
        grid = source.transform
        band = source.read(1, masked=True, out_dtype="float32")
    heights = band.data
    # pydelatin cannot leave a hole, so NoData becomes flat ground at the lowest height.
    voids = band.mask | np.isnan(heights)
    if voids.any():
        heights[voids] = heights[~voids].min()
    del band, voids

    result = Delatin(heights, max_error=tolerance)
    points = result.vertices.astype(np.float64)
    points[:, 0] = grid.c + grid.a * (points[:, 0] + 0.5)
    # Its y grows northwards from the last row.
    points[:, 1] = grid.f + grid.e * (len(heights) - 0.5 - points[:, 1])
    save(out, points, result.triangles)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dem", type=Path)
    parser.add_argument("out", type=Path)
    parser.add_argument("--tolerance", type=float, required=True)
    options = parser.parse_args()
    mesh(options.dem, options.out, options.tolerance)
