"""Times the noder beside GEOS's snap rounding on the same random rivers, and prints a Markdown table."""

import argparse
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np
import shapely
from numpy.typing import NDArray

TIMER = Path(__file__).resolve().parent.parent / "target/release/examples/time_noder"
SEGMENTS_PER_RIVER = 20
GRID_SIZE = 0.001
STEP = 50_000


def rivers(segments: int) -> NDArray[np.int64]:
    """Winding lines in millimetres, as dense at any count: about one segment in ten crosses another."""
    random = np.random.default_rng(1)
    count = segments // SEGMENTS_PER_RIVER
    headings = random.uniform(0, 2 * np.pi, (count, 1)) + random.normal(0, 0.4, (count, SEGMENTS_PER_RIVER + 1)).cumsum(
        1
    )
    steps = STEP * np.stack([np.cos(headings), np.sin(headings)], axis=2)
    sources = random.uniform(0, 2.5 * STEP * segments**0.5, (count, 1, 2))
    return np.asarray(sources + steps.cumsum(1), dtype="<i8")


def time_noder(paths: NDArray[np.int64]) -> tuple[float, int]:
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder) / "paths"
        paths.tofile(file)
        seconds, edges = subprocess.check_output([str(TIMER), str(file), str(paths.shape[1])]).split()
    return float(seconds), int(edges)


def time_geos(paths: NDArray[np.int64]) -> tuple[float, int]:
    lines = shapely.linestrings(paths * GRID_SIZE)
    start = time.perf_counter()
    noded = shapely.union_all(lines, grid_size=GRID_SIZE)
    seconds = time.perf_counter() - start
    return seconds, int(shapely.get_num_coordinates(noded) - shapely.get_num_geometries(noded))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--segments", type=int, default=1_000_000)
    segments = parser.parse_args().segments
    paths = rivers(segments)
    (seconds, edges), (peer_seconds, peer_edges) = time_noder(paths), time_geos(paths)
    print(f"| Segments | Seconds | GEOS {shapely.geos_version_string} | Speed-up | Edges | GEOS's |")
    print("|--:|--:|--:|--:|--:|--:|")
    times = f"{seconds:.3f} | {peer_seconds:.2f} | {peer_seconds / seconds:.0f}x"
    print(f"| {segments:,} | {times} | {edges:,} | {peer_edges:,} |")
