"""Times rasputin beside a peer, whole process against whole process, and prints a Markdown table.

Flags after `--` go to `rasputin mesh`:

    compare.py a.tif b.tif --tolerance 20 5 -- --effort fast --threads 2
"""

import argparse
import os
import re
import shlex
import statistics
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

BENCHES = Path(__file__).resolve().parent
BYTES_PER_RSS_UNIT = 1 if sys.platform == "darwin" else 1024
COLUMNS = {
    "DEM": 32,
    "T": 5,
    "Seconds": 7,
    "Peer": 7,
    "Speed-up": 8,
    "Triangles": 10,
    "Peer's": 10,
    "Share": 5,
    "Peak MB": 7,
    "Peer MB": 7,
}


@dataclass(frozen=True)
class Run:
    seconds: float
    peak_megabytes: float
    triangles: int


def count_triangles(mesh: Path) -> int:
    """Reads the count from a legacy VTK file whose cells are triangles (4 numbers each) and lines (3)."""
    # Read in pieces, since a child's peak memory starts from that of this process.
    with mesh.open("rb") as file:
        tail = b""
        while piece := file.read(1 << 20):
            if heading := re.search(rb"\nCELLS (\d+) (\d+)\n", tail + piece):
                return int(heading[2]) - 3 * int(heading[1])
            tail = piece[-64:]
    sys.exit(f"{mesh} is not a legacy VTK unstructured grid")


def run(command: list[str], mesh: Path) -> Run:
    with tempfile.TemporaryFile() as log:
        into_log = [(os.POSIX_SPAWN_DUP2, log.fileno(), stream) for stream in (1, 2)]
        start = time.perf_counter()
        _, status, usage = os.wait4(os.posix_spawnp(command[0], command, os.environ, file_actions=into_log), 0)
        seconds = time.perf_counter() - start
        if status != 0:
            log.seek(0)
            sys.exit(f"{shlex.join(command)} failed:\n{log.read().decode(errors='replace')}")
    triangles = count_triangles(mesh)
    mesh.unlink()
    return Run(seconds, usage.ru_maxrss * BYTES_PER_RSS_UNIT / 1e6, triangles)


def summarise(runs: tuple[Run, ...]) -> Run:
    seconds = statistics.median(run.seconds for run in runs)
    return Run(seconds, max(run.peak_megabytes for run in runs), runs[0].triangles)


def print_row(cells: list[str]) -> None:
    name, *numbers = zip(cells, COLUMNS.values(), strict=True)
    padded = [name[0].ljust(name[1])] + [cell.rjust(width) for cell, width in numbers]
    print("|", " | ".join(padded), "|", flush=True)


def print_comparison(dem: Path, tolerance: float, ours: Run, peer: Run) -> None:
    times = [f"{ours.seconds:.2f}", f"{peer.seconds:.2f}", f"{peer.seconds / ours.seconds:.1f}x"]
    sizes = [f"{ours.triangles:,}", f"{peer.triangles:,}", f"{ours.triangles / peer.triangles:.3f}"]
    memory = [f"{ours.peak_megabytes:.0f}", f"{peer.peak_megabytes:.0f}"]
    print_row([dem.name, f"{tolerance:g}", *times, *sizes, *memory])


def parse_options(arguments: list[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("dems", nargs="+", type=Path, metavar="DEM")
    parser.add_argument("--tolerance", nargs="+", type=float, default=[1.0], metavar="T", help="in metres (1)")
    parser.add_argument("--repeats", type=int, default=3, help="runs of each program; the median time counts (3)")
    parser.add_argument("--rasputin", default=str(BENCHES.parent / "target/release/rasputin"), metavar="BINARY")
    parser.add_argument(
        "--peer",
        type=shlex.split,
        default=[sys.executable, str(BENCHES / "pydelatin_peer.py")],
        metavar="COMMAND",
        help="run as `COMMAND DEM OUT.vtk --tolerance T` (pydelatin)",
    )
    options = parser.parse_args(arguments)
    if options.repeats < 1:
        parser.error("--repeats must be at least 1")
    return options


def main(arguments: list[str]) -> None:
    split = arguments.index("--") if "--" in arguments else len(arguments)
    options, mesh_flags = parse_options(arguments[:split]), arguments[split + 1 :]

    print_row(list(COLUMNS))
    print_row(["-" * (width - 1) + ("-" if name == "DEM" else ":") for name, width in COLUMNS.items()])
    with tempfile.TemporaryDirectory() as folder:
        mesh = Path(folder, "mesh.vtk")
        for dem in options.dems:
            for tolerance in options.tolerance:
                bound = ["--tolerance", str(tolerance)]
                ours = [options.rasputin, "mesh", "--dem", str(dem), "--out", str(mesh), *bound, *mesh_flags]
                peer = [*options.peer, str(dem), str(mesh), *bound]
                # Taking turns spreads any change in the machine's load over both.
                rounds = [(run(ours, mesh), run(peer, mesh)) for _ in range(options.repeats)]
                print_comparison(dem, tolerance, *map(summarise, zip(*rounds, strict=True)))


if __name__ == "__main__":
    try:
        main(sys.argv[1:])
    except OSError as error:
        sys.exit(str(error))
