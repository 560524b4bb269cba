from dataclasses import dataclass
from pathlib import Path

import pytest
from readers import Mesh, read_with_vtk
from scenes import SCENES, SUFFIXES, mesh, write_layers


@dataclass
class Run:
    folder: Path
    crs: str
    reference: Mesh


@pytest.fixture(scope="session")
def runs(tmp_path_factory):
    """Each scene in every format. The others must equal the legacy VTK file, which is what `verify` reads."""
    made = {}
    for name, (flags, crs) in SCENES.items():
        folder = tmp_path_factory.mktemp("scene")
        write_layers(folder)
        outcome = mesh(folder, *flags, *(f"--out=mesh.{suffix}" for suffix in SUFFIXES), "--record=record.json")
        assert outcome.returncode == 0, outcome.stderr
        made[name] = Run(folder, crs, read_with_vtk(folder / "mesh.vtk"))
    return made


@pytest.fixture(params=SCENES)
def run(request, runs):
    return runs[request.param]
