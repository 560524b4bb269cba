"""Every format holds the same mesh, to the last bit."""

import hashlib
import json
import re
from collections import Counter

import numpy as np
import pyproj
import pytest
import readers
import shapely
from readers import BITS
from scenes import LABELS, SUFFIXES, strip

READERS = [
    ("vtk", readers.read_with_meshio),
    ("vtu", readers.read_with_vtk),
    ("vtu", readers.read_with_meshio),
    ("nc", readers.read_ugrid),
    ("2dm", readers.read_2dm),
    ("msh", readers.read_gmsh),
    ("ply", readers.read_ply),
    ("gpkg", readers.read_geopackage),
    ("csv", readers.read_csv),
]
ALWAYS_IN_TABLES = {"catchment_id", "area_m2", "mean_height_m", "slope_deg", "aspect_deg"}
ALWAYS_IN_TABLES |= {f"neighbour_{corner}" for corner in range(3)}
# Where a format cannot hold a label as it is.
SPELLING = {
    "vtu": lambda label: label.replace("\n", " "),
    "nc": lambda label: re.sub(r"\W", "_", label),
    "csv": lambda label: "'" + label if label.startswith("=") else label,
}
COLUMN_SPELLING = {
    "vtu": SPELLING["vtu"],
    "nc": SPELLING["nc"],
    "msh": lambda name: name.replace("\n", " ").replace('"', "'"),
}


def outline(mesh):
    sides = Counter(frozenset(map(tuple, corners[[at, at - 1]])) for corners in mesh.corners for at in range(3))
    return {side for side, count in sides.items() if count == 1}


@pytest.mark.parametrize(("suffix", "read"), READERS)
def test_a_file_equals_the_reference(run, suffix, read):
    found, expected = read(run.folder / f"mesh.{suffix}"), run.reference
    is_table = suffix in ("gpkg", "csv")
    assert np.array_equal(found.corners, expected.corners)
    assert is_table or np.array_equal(found.triangles, expected.triangles)
    assert pyproj.CRS(found.crs).equals(run.crs, ignore_axis_order=True)

    masks = expected.masks
    if suffix == "2dm":
        # Its outline is all of the border, whatever made it one.
        masks = {side: mask & ~BITS["data_edge"] for side, mask in masks.items()}
        masks |= {side: masks.get(side, 0) | BITS["domain"] for side in outline(expected)}
    if suffix != "csv":
        assert (found.masks, found.reaches) == (masks, expected.reaches)

    columns = {COLUMN_SPELLING.get(suffix, str)(name): values for name, values in expected.columns.items()}
    assert set(found.columns) == set(columns) | (ALWAYS_IN_TABLES if is_table else set())
    for name, values in columns.items():
        if isinstance(values, list):
            assert found.columns[name] == [label and SPELLING.get(suffix, str)(label) for label in values]
        else:
            np.testing.assert_array_equal(found.columns[name], values, err_msg=name)


def test_the_reference_holds_what_was_given(runs):
    mesh = runs["full"].reference
    assert all(any(mask & BITS[kind] for mask in mesh.masks.values()) for kind in ("river", "road", "catchment"))
    assert {side for side, mask in mesh.masks.items() if mask & BITS["domain"]} == outline(mesh)
    assert set(mesh.reaches) == {side for side, mask in mesh.masks.items() if mask & BITS["river"]}
    assert not runs["no lines"].reference.masks

    soil, depth, cover = (np.array(mesh.columns[name]) for name in ("soil", "dybde_på", "cover"))
    to_degrees = pyproj.Transformer.from_crs(mesh.crs, 4326, always_xy=True)
    triangles = shapely.polygons(np.stack(to_degrees.transform(mesh.corners[..., 0], mesh.corners[..., 1]), axis=-1))
    for at, label in enumerate(LABELS):
        inside = shapely.contains(shapely.box(*strip(at)), triangles)
        assert set(soil[inside]) == {label}
        np.testing.assert_allclose(depth[inside], (at + 1) / 3)
    north = shapely.bounds(triangles)[:, 1] > strip(0)[3]
    assert set(soil[north]) == {None} and np.isnan(depth[north]).all()
    assert np.array_equal(np.unique(cover), [0, 11, 42, np.nan], equal_nan=True)


def test_text_and_binary_agree(runs):
    binary, text = runs["full"].reference, runs["text"].reference
    np.testing.assert_equal(vars(text), vars(binary))


def test_the_record_holds_each_digest(run):
    digests = {out["file"]: out["sha256"] for out in json.loads((run.folder / "record.json").read_text())["outputs"]}
    assert digests == {file.name: hashlib.sha256(file.read_bytes()).hexdigest() for file in run.folder.glob("mesh.*")}
    assert {f"mesh.{suffix}" for suffix in SUFFIXES} <= set(digests)
