"""Draws triangles against error for pydelatin and rasputin's three efforts."""

import argparse
import sys
import tempfile
from pathlib import Path

from compare import BENCHES, run
from matplotlib import pyplot, rcParams, ticker

EFFORTS = {"fast": "#9ecae1", "balanced": "#4292c6", "best": "#08306b"}


def draw(binary: Path, dem: Path, tolerances: list[float], out: Path) -> None:
    # Text stays text, and the same counts give the same file.
    rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "efforts"})
    figure, axes = pyplot.subplots(figsize=(6.4, 4), layout="constrained")
    with tempfile.TemporaryDirectory() as folder:
        mesh = Path(folder) / "mesh.vtk"
        ours = [str(binary), "mesh", "--dem", str(dem), "--out", str(mesh)]
        programs = {f"--effort {effort}": ([*ours, "--effort", effort], colour) for effort, colour in EFFORTS.items()}
        programs["pydelatin"] = ([sys.executable, str(BENCHES / "pydelatin_peer.py"), str(dem), str(mesh)], "#d94801")
        for label, (command, colour) in programs.items():
            counts = [run([*command, "--tolerance", str(tolerance)], mesh).triangles for tolerance in tolerances]
            print(label, counts)
            axes.loglog(tolerances, counts, "o:" if label == "pydelatin" else "o-", color=colour, label=label, ms=4)
    axes.set(xlabel="Largest error (m)", ylabel="Triangles")
    axes.set_xticks(tolerances, [f"{tolerance:g}" for tolerance in tolerances])
    axes.set_xticks([], minor=True)
    axes.yaxis.set_major_locator(ticker.LogLocator(subs=(1, 2, 5)))
    axes.yaxis.set_major_formatter("{x:,.0f}")
    axes.grid(color="#e5e5e5")
    axes.legend(frameon=False)
    figure.savefig(out, metadata={"Date": None, "Creator": None})


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dem", type=Path)
    parser.add_argument("out", type=Path, help="an .svg file")
    parser.add_argument("--tolerance", type=float, nargs="+", default=[5, 10, 20, 50, 100])
    parser.add_argument("--binary", type=Path, default=BENCHES.parent / "target/release/rasputin")
    options = parser.parse_args()
    draw(options.binary, options.dem, options.tolerance, options.out)
