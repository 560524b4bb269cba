"""Times flow routing beside pyflwdir on one projected DEM, and prints a Markdown table."""

import argparse
import statistics
import subprocess
import sys
import time
from pathlib import Path

import pyflwdir
import rasterio

TIMER = Path(__file__).resolve().parent.parent / "target/release/examples/time_routing"
REPEATS = 3
WARM_UP_SIDE = 200
# A child's peak memory starts from its parent's, so a small process starts the timer.
MEASURE = (
    "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True); "
    "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
)
BYTES_PER_RSS_UNIT = 1 if sys.platform == "darwin" else 1024


def time_ours(dem: Path) -> tuple[float, float, float]:
    """Seconds, the largest basin in km², and the peak bytes of the whole process."""
    seconds, largest, peak = subprocess.check_output([sys.executable, "-c", MEASURE, str(TIMER), str(dem)]).split()
    return float(seconds), float(largest), float(peak) * BYTES_PER_RSS_UNIT


def time_peer(dem: Path, side: int | None = None) -> tuple[float, float, int]:
    """Seconds, the largest basin in km², and the number of cells."""
    with rasterio.open(dem) as file:
        heights, transform = file.read(1)[:side, :side].copy(), file.transform
        nodata = -9999.0 if file.nodata is None else file.nodata
    start = time.perf_counter()
    flow = pyflwdir.from_dem(heights, nodata=nodata, transform=transform, latlon=False)
    areas = flow.upstream_area(unit="km2")
    flow.basins()
    return time.perf_counter() - start, float(areas.max()), heights.size


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dem", type=Path)
    dem = parser.parse_args().dem
    seconds, largest, peak = (statistics.median(part) for part in zip(*map(time_ours, [dem] * REPEATS), strict=True))
    time_peer(dem, WARM_UP_SIDE)
    peer_seconds, peer_largest, cells = time_peer(dem)
    print(f"| Cells | Seconds | pyflwdir {pyflwdir.__version__} | Speed-up | Bytes a cell | Largest km² | pyflwdir's |")
    print("|--:|--:|--:|--:|--:|--:|--:|")
    times = f"{seconds:.2f} | {peer_seconds:.1f} | {peer_seconds / seconds:.0f}x"
    print(f"| {cells:,} | {times} | {peak / cells:.1f} | {largest:,.0f} | {peer_largest:,.0f} |")
