"""The runs whose files are read back, and the layers that they are given."""

import json
import os
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
RASPUTIN = Path(os.environ.get("CARGO_TARGET_DIR", ROOT / "target")).resolve() / "debug/rasputin"
DEM = ROOT / "tests/fixtures/copernicus_san_gabriel.tif"
SUFFIXES = ["vtk", "vtu", "nc", "2dm", "msh", "ply", "gpkg", "csv"]

LABELS = [
    'say "hi", twice',
    "<b>&amp;</b>",
    "=cmd|' /C calc'!A0",
    "blåbær skog 森",
    "two\nlines",
    "x'); DROP TABLE triangles;--",
    "100%25 rock",
    "Lake",
    "lake",
]
UNCODED_CRS = "+proj=tmerc +lon_0=-118.1 +y_0=3000000 +ellps=GRS80 +units=m"
OUTLET = ["--outlet", "-118.1583", "34.2497", "--outlet-crs", "EPSG:4326"]
FULL = [*OUTLET, "--streams", "1", "--tolerance", "8", "--features", "road=road.json", "--cell-geometry"]
FULL += ["--attribute", "soil=soil.json#unit", "--attribute", "dybde_på:covariate=soil.json#depth"]
FULL += ["--attribute", "cover:categorical=cover.asc"]
# The flags and the CRS of each.
SCENES = {
    "full": (FULL, "EPSG:32611"),
    "text": ([*FULL, "--ascii"], "EPSG:32611"),
    "no lines": (["--tolerance", "30", "--out-crs", "EPSG:4326"], "EPSG:4326"),
    "no code": ([*OUTLET, "--streams", "1", "--tolerance", "30", "--out-crs", UNCODED_CRS], UNCODED_CRS),
}


def mesh(folder, *flags, dem=DEM):
    command = [RASPUTIN, "mesh", "--quiet", "--dem", dem, *flags]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=120)


def strip(index):
    """West, south, east and north of a soil unit. Together they leave the north of the catchment uncovered."""
    return -118.15 + 0.004 * index, 34.2, -118.15 + 0.004 * (index + 1), 34.265


def write_layers(folder):
    def write(name, features):
        features = [{"type": "Feature", "geometry": shape, "properties": fields} for shape, fields in features]
        (folder / name).write_text(json.dumps({"type": "FeatureCollection", "features": features}))

    def box(west, south, east, north):
        ring = [[west, south], [east, south], [east, north], [west, north], [west, south]]
        return {"type": "Polygon", "coordinates": [ring]}

    write("soil.json", [(box(*strip(at)), {"unit": unit, "depth": (at + 1) / 3}) for at, unit in enumerate(LABELS)])
    write("road.json", [({"type": "LineString", "coordinates": [[-118.17, 34.25], [-118.09, 34.27]]}, {})])
    header = "ncols 3\nnrows 2\nxllcorner -118.16\nyllcorner 34.24\ncellsize 0.02\nNODATA_value -9\n"
    (folder / "cover.asc").write_text(header + "11 42 -9\n42 0 11\n")
    (folder / "cover.prj").write_text(
        'GEOGCS["GCS_WGS_1984",DATUM["D_WGS_1984",SPHEROID["WGS_1984",6378137,298.257223563]],'
        'PRIMEM["Greenwich",0],UNIT["Degree",0.0174532925199433]]'
    )
