"""The database behind a GeoPackage, its index, and what it may replace."""

import shutil
import sqlite3
from contextlib import closing

import numpy as np
import pyogrio.raw
import pytest
import shapely
from readers import read_geopackage, read_layer
from scenes import mesh


def ask(path, query):
    with closing(sqlite3.connect(path)) as database:
        return database.execute(query).fetchall()


def assert_sound(path):
    assert ask(path, "PRAGMA integrity_check") == [("ok",)] and not ask(path, "PRAGMA foreign_key_check")
    for layer in ("triangles", "edges"):
        assert ask(path, f"SELECT rtreecheck('rtree_{layer}_geom')") == [("ok",)]
        assert ask(path, f"SELECT id FROM rtree_{layer}_geom ORDER BY id") == ask(path, f"SELECT fid FROM {layer}")
        count = f"SELECT feature_count FROM gpkg_ogr_contents WHERE table_name = '{layer}'"
        assert ask(path, count) == ask(path, f"SELECT count(*) FROM {layer}")


def test_the_database_is_sound(run):
    assert_sound(run.folder / "mesh.gpkg")


# Indexes of one, two, three and four levels.
@pytest.mark.parametrize("stride", ["100", "20", "4", "1"])
def test_the_index_finds_what_a_search_finds(tmp_path, stride):
    assert mesh(tmp_path, "--stride", stride, "--out", "a.gpkg").returncode == 0
    path = tmp_path / "a.gpkg"
    assert_sound(path)
    corners = read_geopackage(path).corners[..., :2]
    low, high = corners.min(axis=1), corners.max(axis=1)
    assert pyogrio.read_info(path, layer="triangles")["total_bounds"] == (*low.min(axis=0), *high.max(axis=0))
    boxes = np.array(ask(path, "SELECT minx, miny, maxx, maxy FROM rtree_triangles_geom ORDER BY id"))
    margins = np.hstack([low - boxes[:, :2], boxes[:, 2:] - high])
    assert margins.min() >= 0 and margins.max() < 0.5
    triangles = shapely.polygons(corners)
    for centre in np.random.default_rng(1).choice(corners.mean(axis=1), 5):
        window = (*(centre - 301.7), *(centre + 203.3))
        found = read_layer(path, layer="triangles", bbox=window)[2]["id"]
        assert sorted(found) == list(np.flatnonzero(shapely.intersects(triangles, shapely.box(*window))))


def test_the_index_follows_later_edits(runs, tmp_path):
    path = shutil.copy(runs["full"].folder / "mesh.gpkg", tmp_path)
    with closing(sqlite3.connect(path)) as database, database:
        database.execute("DELETE FROM triangles WHERE fid % 3 > 0")
    added = shapely.to_wkb([shapely.Polygon([(1, 1, 0), (2, 1, 0), (1, 2, 0)])])
    pyogrio.raw.write(path, added, [], [], layer="triangles", geometry_type="Polygon Z", crs="EPSG:32611", append=True)
    assert_sound(path)
    assert len(read_layer(path, layer="triangles", bbox=(0, 0, 3, 3))[1]) == 4


def test_the_bytes_repeat_at_any_thread_count(tmp_path):
    for threads in "13":
        assert mesh(tmp_path, "--tolerance", "5", "--threads", threads, "--out", f"{threads}.gpkg").returncode == 0
    assert (tmp_path / "1.gpkg").read_bytes() == (tmp_path / "3.gpkg").read_bytes()
    assert ask(tmp_path / "1.gpkg", "SELECT DISTINCT last_change FROM gpkg_contents") == [("2000-01-01T00:00:00.000Z",)]


def test_coordinates_with_no_crs_are_not_called_degrees(tmp_path):
    (tmp_path / "site.asc").write_text("ncols 2\nnrows 2\nxllcorner 500\nyllcorner 500\ncellsize 10\n1 2\n3 4\n")
    assert mesh(tmp_path, "--out", "a.gpkg", dem="site.asc").returncode == 0
    assert ask(tmp_path / "a.gpkg", "SELECT DISTINCT srs_id FROM gpkg_contents") == [(-1,)]


def test_a_package_with_a_layer_of_the_user_is_kept(tmp_path):
    path, flags = tmp_path / "a.gpkg", ["--stride", "50", "--out", "a.gpkg"]
    assert mesh(tmp_path, *flags).returncode == 0 and mesh(tmp_path, *flags).returncode == 0
    gauge = shapely.to_wkb([shapely.Point(1, 2)])
    pyogrio.raw.write(path, gauge, [], [], layer="gauges", geometry_type="Point", crs="EPSG:32611")
    before = path.read_bytes()
    assert "--overwrite" in mesh(tmp_path, *flags).stderr and path.read_bytes() == before
    assert mesh(tmp_path, *flags, "--overwrite").returncode == 0 and path.read_bytes() != before


def test_a_package_that_is_being_edited_is_kept(tmp_path):
    flags = ["--stride", "50", "--out", "a.gpkg", "--overwrite"]
    assert mesh(tmp_path, *flags).returncode == 0
    with closing(sqlite3.connect(tmp_path / "a.gpkg")) as database:
        database.executescript("PRAGMA journal_mode = WAL; DELETE FROM triangles WHERE fid = 1")
        refused = mesh(tmp_path, *flags)
        assert refused.returncode == 1 and "a.gpkg-wal" in refused.stderr
    assert mesh(tmp_path, *flags).returncode == 0
