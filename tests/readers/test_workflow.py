"""workflow/Snakefile under Snakemake's local executor, and its .pvtu as VTK reads it."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pytest
from readers import VTK_TRIANGLE, read_with_vtk
from scenes import DEM, RASPUTIN, ROOT
from vtkmodules.util.numpy_support import vtk_to_numpy
from vtkmodules.vtkIOXML import vtkXMLPUnstructuredGridReader

FOLDER = 'the "mesh" $HOME `folder`'
DEM_NAME = "the {dem}; $PWD's.tif"
FLAGS = ["--dem", DEM_NAME, "--out-crs", "EPSG:4326", "--attribute", "cover:categorical=cover.asc"]
FLAGS += ["--tolerance", "10", "--piece-size", "160"]
# Class 42 lies east of 118.1° W, so the western pieces have none of it.
COVER = "ncols 2\nnrows 1\nxllcorner -118.3\nyllcorner 34.15\ncellsize 0.2\n11 42\n"
VICTIM = "r1c0"
# Past the limit on a file's size the kernel ends the job, in the middle of writing its piece.
WRAPPER = f"""#!/bin/sh
if [ "$2" = run ]; then echo "$4"; else echo "$2"; fi >> calls
if [ "$4" = "$VICTIM" ]; then ulimit -c 0; ulimit -f 1; fi
exec {shlex.quote(str(RASPUTIN))} "$@"
"""


@dataclass
class Project:
    root: Path

    @property
    def folder(self):
        return self.root / FOLDER

    @property
    def pieces(self):
        return json.loads((self.folder / "plan.json").read_text())["pieces"]

    @property
    def ids(self):
        return sorted(piece["id"] for piece in self.pieces)

    def run(self, flags=FLAGS, out=("mesh.pvtu", "mesh.vtu"), victim="none"):
        """The outcome, with the steps that were started as its `calls`."""
        config = {"flags": shlex.join(flags), "folder": FOLDER, "out": out, "record": "record.json"}
        (self.root / "config.json").write_text(json.dumps(config | {"rasputin": "./wrapper"}))
        (self.root / "calls").write_text("")
        command = [sys.executable, "-m", "snakemake", "--snakefile", ROOT / "workflow/Snakefile"]
        command += ["--configfile", "config.json", "--cores", "2"]
        environment = os.environ | {"VICTIM": victim, "XDG_CACHE_HOME": str(self.root / "cache")}
        # Compiling Snakemake anew would take longer than the run.
        environment.pop("PYTHONDONTWRITEBYTECODE", None)
        outcome = subprocess.run(command, cwd=self.root, env=environment, capture_output=True, text=True, timeout=300)
        outcome.calls = sorted((self.root / "calls").read_text().split())
        return outcome

    def finish(self, **changes):
        outcome = self.run(**changes)
        assert outcome.returncode == 0, outcome.stderr
        return outcome.calls

    def contents(self):
        names = ["mesh.pvtu", "mesh.vtu", "record.json", *(f"plan.pieces/{id}.vtu" for id in self.ids)]
        return {name: (self.folder / name).read_bytes() for name in names}


def start(root):
    shutil.copy(DEM, root / DEM_NAME)
    (root / "cover.asc").write_text(COVER)
    (root / "wrapper").write_text(WRAPPER)
    (root / "wrapper").chmod(0o755)
    return Project(root)


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    project = start(tmp_path_factory.mktemp("workflow"))
    assert project.finish() == ["plan", *project.ids, "stitch", "stitch"]
    assert len(project.ids) >= 4
    return project


@pytest.fixture(scope="module")
def grid(finished):
    reader = vtkXMLPUnstructuredGridReader()
    reader.SetFileName(str(finished.folder / "mesh.pvtu"))
    reader.Update()
    assert reader.GetNumberOfPieces() == len(finished.ids)
    return reader.GetOutput()


def triangle_cells(grid):
    return np.flatnonzero([grid.GetCellType(cell) == VTK_TRIANGLE for cell in range(grid.GetNumberOfCells())])


def test_points_merged_by_global_id_leave_no_crack(grid):
    points = vtk_to_numpy(grid.GetPoints().GetData())
    ids = vtk_to_numpy(grid.GetPointData().GetArray("global_id"))
    _, first, merged = np.unique(ids, return_index=True, return_inverse=True)
    assert np.array_equal(points[first][merged], points)
    assert len(np.unique(points[:, :2], axis=0)) == len(first) < len(points)

    starts = vtk_to_numpy(grid.GetCells().GetOffsetsArray())[triangle_cells(grid)]
    triangles = merged[vtk_to_numpy(grid.GetCells().GetConnectivityArray())[starts[:, None] + np.arange(3)]]
    edges, uses = np.unique(np.sort(triangles[:, [0, 1, 1, 2, 2, 0]].reshape(-1, 2)), axis=0, return_counts=True)
    ends = points[first][edges, :2]
    sides = points[:, :2].min(axis=0), points[:, :2].max(axis=0)
    on_outline = np.any([(ends == side).all(axis=1).any(axis=1) for side in sides], axis=0)
    assert np.array_equal(uses, np.where(on_outline, 1, 2))


def test_a_class_has_its_column_and_number_in_every_piece(finished, grid):
    cells = triangle_cells(grid)
    cover, west, east = (
        vtk_to_numpy(grid.GetCellData().GetArray(name))[cells] for name in ("cover", "cover_11", "cover_42")
    )
    np.testing.assert_allclose(west + east, 1, atol=1e-6)
    assert np.array_equal(cover, np.where(west > east - 1e-9, 11, 42))
    assert set(cover) == {11, 42}
    assert set(read_with_vtk(finished.folder / "mesh.vtu").columns["cover"]) == {11, 42}


def test_only_a_killed_job_is_redone_and_to_the_same_bytes(finished, tmp_path):
    project = start(tmp_path)
    outcome = project.run(victim=VICTIM)
    assert outcome.returncode != 0
    assert outcome.calls == sorted(["plan", *project.ids, VICTIM, VICTIM])
    planned = next(piece["memory_mb"] for piece in project.pieces if piece["id"] == VICTIM)
    given = re.findall(rf"wildcards: id={VICTIM}\n(?:.*threads.*\n)?.*\bmem_mb=(\d+)", outcome.stderr)
    assert [int(megabytes) for megabytes in given] == [planned * factor + 400 for factor in (1, 2, 4)]

    assert project.finish() == [VICTIM, "stitch", "stitch"]
    assert project.contents() == finished.contents()


def test_changes_lead_to_a_new_plan_and_nothing_else_does(tmp_path):
    project = start(tmp_path)
    everything = project.finish()
    assert project.finish() == []

    (tmp_path / "notes.txt").write_text("might have been a sidecar")
    assert project.finish() == ["plan"]

    (tmp_path / "cover.asc").write_text(COVER.replace(" 42\n", " 7\n"))
    os.utime(tmp_path / "cover.asc", (0, 0))
    assert project.finish() == everything
    assert set(read_with_vtk(project.folder / "mesh.vtu").columns["cover"]) == {11, 7}

    assert project.finish(flags=[*FLAGS, "--effort", "fast"]) == everything
    assert json.loads((project.folder / "record.json").read_text())["effort"] == "fast"


def test_an_output_never_replaces_an_input(tmp_path):
    outcome = start(tmp_path).run(out=[str(tmp_path / "cover.asc")])
    assert outcome.returncode != 0 and "is an input" in outcome.stderr
    assert (tmp_path / "cover.asc").read_text() == COVER
