"""Times a whole run in each format, and prints a Markdown table.

Flags after `--` go to `rasputin mesh`:

    formats.py dem.tif -- --tolerance 5
"""

import argparse
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

SUFFIXES = ["vtk", "vtu", "nc", "ply", "2dm", "msh", "csv"]


def run(command: list[str], suffix: str) -> tuple[float, int]:
    """Returns the seconds and the file's bytes."""
    with tempfile.TemporaryDirectory() as folder:
        mesh = Path(folder) / f"mesh.{suffix}"
        start = time.perf_counter()
        subprocess.run([*command, "--quiet", "--out", str(mesh)], check=True, stdout=subprocess.DEVNULL)
        return time.perf_counter() - start, mesh.stat().st_size


def compare(command: list[str], repeats: int) -> None:
    rounds = [{suffix: run(command, suffix) for suffix in SUFFIXES} for _ in range(repeats)]
    seconds = {suffix: statistics.median(runs[suffix][0] for runs in rounds) for suffix in SUFFIXES}
    print("| Format | Seconds | Against `.vtk` | MB |\n|---|--:|--:|--:|")
    for suffix, own in seconds.items():
        print(f"| `.{suffix}` | {own:.2f} | {own / seconds['vtk']:.2f} | {rounds[0][suffix][1] / 1e6:.0f} |")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("dem")
    parser.add_argument("flags", nargs="+")
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--binary", default=Path(__file__).resolve().parent.parent / "target/release/rasputin")
    options = parser.parse_args()
    compare([str(options.binary), "mesh", "--dem", options.dem, *options.flags], options.repeats)
