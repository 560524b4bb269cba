"""Times class shares for each triangle beside exactextract, compares them, and prints a Markdown table.

The land cover is made up: 12 classes in patches of 4 x 4 cells, on a grid of its own in the DEM's CRS.
"""

import argparse
import re
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

import exactextract
import numpy as np
import pandas
import rasterio

RASPUTIN = Path(__file__).resolve().parent.parent / "target/release/rasputin"
CLASSES, PATCH = 12, 4


def write_cover(dem: str, file: Path, cell: float) -> exactextract.raster.NumPyRasterSource:
    """Also returns it in memory, which is the peer's fastest source."""
    with rasterio.open(dem) as heights:
        (west, south, east, north), crs = heights.bounds, heights.crs
    shape = [int(side / cell / PATCH) + 1 for side in (north - south, east - west)]
    cover = np.random.default_rng(1).integers(1, CLASSES + 1, shape, np.uint8).repeat(PATCH, 0).repeat(PATCH, 1)
    rows, cols = cover.shape
    grid = {"transform": rasterio.Affine(cell, 0, west, 0, -cell, north), "width": cols, "height": rows, "crs": crs}
    with rasterio.open(file, "w", count=1, dtype="uint8", tiled=True, compress="deflate", **grid) as raster:
        raster.write(cover, 1)
    return exactextract.raster.NumPyRasterSource(cover, west, north - rows * cell, west + cols * cell, north)


def step_seconds(command: list[str]) -> float:
    stats = subprocess.check_output([*command, "--stats"], text=True)
    return float(re.findall(r"attributes +([\d.]+) s", stats)[0])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dem", help="in a CRS that is true to scale")
    parser.add_argument("--tolerance", default="11")
    parser.add_argument("--cell", type=float, default=30)
    parser.add_argument("--repeats", type=int, default=3)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        cover = write_cover(options.dem, Path(folder, "cover.tif"), options.cell)
        run = [str(RASPUTIN), "mesh", "--quiet", "--dem", options.dem, "--tolerance", options.tolerance]
        run += ["--attribute", f"cover={folder}/cover.tif", "--out"]
        subprocess.check_output([*run, f"{folder}/cells.csv"])
        ours = statistics.median(step_seconds([*run, f"{folder}/mesh.vtk"]) for _ in range(options.repeats))
        table = pandas.read_csv(f"{folder}/cells.csv")

    rings = table[["x0", "y0", "x1", "y1", "x2", "y2", "x0", "y0"]].to_numpy().reshape(-1, 1, 4, 2).tolist()
    features = [{"type": "Feature", "geometry": {"type": "Polygon", "coordinates": ring}} for ring in rings]
    start, processor = time.perf_counter(), time.process_time()
    results = exactextract.exact_extract(cover, features, ["unique", "frac"], output="pandas")
    theirs = min(time.perf_counter() - start, time.process_time() - processor)

    gaps = table[[f"cover_{label}" for label in range(1, CLASSES + 1)]].to_numpy(float, copy=True)
    for gap, labels, shares in zip(gaps, results["unique"], results["frac"], strict=True):
        gap[labels - 1] -= shares
    print(f"exactextract {exactextract.__version__}\n")
    print("| Triangles | Seconds | Peer's | Speed-up | Largest difference in a share |\n|--:|--:|--:|--:|--:|")
    print(f"| {len(table):,} | {ours:.2f} | {theirs:.1f} | {theirs / ours:.0f}x | {np.abs(gaps).max():.0e} |")


if __name__ == "__main__":
    main()
