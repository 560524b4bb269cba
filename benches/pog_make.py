"""Times `rasputin pog make` as a whole process and, with --peer, Hazelbean's `make_path_pog` call alone.

pog_make.py dem.tif --class covariate --subpog
"""

import argparse
import importlib
import shutil
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent


def report(name: str, make: Callable[[Path], object], folder: Path, runs: int) -> None:
    seconds = []
    for run in range(runs):
        output = folder / f"{name}{run}.tif"
        start = time.perf_counter()
        make(output)
        seconds.append(time.perf_counter() - start)
    print(f"{name}: {statistics.median(seconds):.2f} s, {output.stat().st_size:,} bytes")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("raster", type=Path, nargs="?", default=ROOT / "tests/fixtures/nasadem_malibu.tif")
    parser.add_argument("--class", dest="kind", default="covariate")
    parser.add_argument("--subpog", action="store_true")
    parser.add_argument("--peer", action="store_true", help="needs a Python that has Hazelbean")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        # The peer may change what lies beside its input.
        raster = str(shutil.copy(args.raster, folder))
        ours = [str(ROOT / "target/release/rasputin"), "pog", "make", "--quiet", "--class", args.kind, raster]
        ours += ["--subpog"] * args.subpog
        report("rasputin", lambda out: subprocess.run([*ours, str(out)], check=True), Path(folder), 5)
        if args.peer:
            peer = importlib.import_module("hazelbean").make_path_pog
            options = {"variable_class": args.kind, "expand_to_global_extent": not args.subpog}
            report("hazelbean", lambda out: peer(raster, str(out), **options), Path(folder), 1)


if __name__ == "__main__":
    main()
