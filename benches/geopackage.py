"""Times a whole run that writes a GeoPackage beside geopandas writing the same table, and prints a Markdown table."""

import argparse
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import geopandas
import pyogrio

RASPUTIN = Path(__file__).resolve().parent.parent / "target/release/rasputin"


def seconds(write: Callable[[], object], file: Path, repeats: int) -> float:
    """The median, with no file there at the start of each run."""
    times = []
    for _ in range(repeats):
        file.unlink(missing_ok=True)
        start = time.perf_counter()
        write()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dem")
    parser.add_argument("--tolerance", default="5")
    parser.add_argument("--repeats", type=int, default=3)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        ours, theirs = Path(folder, "ours.gpkg"), Path(folder, "theirs.gpkg")
        run = [str(RASPUTIN), "mesh", "--quiet", "--dem", options.dem, "--tolerance", options.tolerance]
        whole = seconds(lambda: subprocess.check_output([*run, "--out", str(ours)]), ours, options.repeats)
        table = geopandas.read_file(ours, layer="triangles", use_arrow=True)
        plain = seconds(lambda: table.to_file(theirs, engine="pyogrio"), theirs, options.repeats)
        arrow = seconds(lambda: table.to_file(theirs, engine="pyogrio", use_arrow=True), theirs, options.repeats)
        sizes = " | ".join(f"{file.stat().st_size / 1e6:.0f}" for file in (ours, theirs))
    print(f"geopandas {geopandas.__version__}, pyogrio {pyogrio.__version__}, GDAL {pyogrio.__gdal_version_string__}\n")
    print("| Triangles | Seconds | Peer's | With Arrow | Speed-up | MB | Peer's |")
    print("|--:|--:|--:|--:|--:|--:|--:|")
    print(f"| {len(table):,} | {whole:.1f} | {plain:.1f} | {arrow:.1f} | {min(plain, arrow) / whole:.1f}x | {sizes} |")
