"""Meshes a DEM in pieces, deleting each as it is done, and prints the triangles per core-second and the peak memory.

Flags after `--` go to `rasputin pieces plan`:

    pieces.py dem.vrt -- --tolerance 1
"""

import argparse
import json
import os
import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path


def measure(command: list[str]) -> tuple[float, float]:
    """Returns the processor seconds and the peak megabytes."""
    process = subprocess.Popen([*command, "--quiet"], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status != 0:
        raise SystemExit(f"{command} failed")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1000


def run_piece(binary: str, plan: Path, piece: str) -> tuple[int, float, float]:
    seconds, megabytes = measure([binary, "pieces", "run", str(plan), piece, "--threads", "1"])
    mesh = plan.with_suffix(".pieces") / f"{piece}.vtu"
    mesh.unlink()
    return json.loads(mesh.with_suffix(".json").read_text())["triangles"], seconds, megabytes


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("dem")
    parser.add_argument("flags", nargs="+")
    parser.add_argument("--binary", default=str(Path(__file__).resolve().parent.parent / "target/release/rasputin"))
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(os.cpu_count()) as pool:
        plan = Path(folder, "plan.json")
        planning, _ = measure(
            [options.binary, "pieces", "plan", "--dem", options.dem, *options.flags, "--out", str(plan)]
        )
        pieces = json.loads(plan.read_text())["pieces"]
        runs = list(pool.map(lambda piece: run_piece(options.binary, plan, piece["id"]), pieces))
    triangles, seconds = sum(run[0] for run in runs), planning + sum(run[1] for run in runs)
    peaks, planned = [run[2] for run in runs], max(piece["memory_mb"] for piece in pieces)
    print("| Pieces | Triangles | Core-seconds | Triangles in each | Peak MB of a job | Planned MB |")
    print("|--:|--:|--:|--:|--:|--:|")
    speed = f"{seconds:.0f} | {triangles / seconds:,.0f}"
    print(f"| {len(runs)} | {triangles:,} | {speed} | {min(peaks):.0f} to {max(peaks):.0f} | {planned} |")


if __name__ == "__main__":
    main()
