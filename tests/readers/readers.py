"""What other people's readers find in each format, brought to one form."""

import re
from contextlib import nullcontext
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path
from unittest import mock
from urllib.parse import unquote

import meshio
import numpy as np
import plyfile
import py2dm
import pyogrio.raw
import shapely
import xugrid
from vtkmodules.util.numpy_support import vtk_to_numpy
from vtkmodules.vtkIOLegacy import vtkUnstructuredGridReader
from vtkmodules.vtkIOXML import vtkXMLUnstructuredGridReader

KINDS = "river road railway coastline contour wall ditch breakline lake catchment domain data_edge"
BITS = {name: 1 << place for place, name in enumerate(KINDS.split())}
NO_VALUE = [-1, -9999]
VTK_TRIANGLE = 5


@dataclass
class Mesh:
    # Three points for each triangle.
    corners: np.ndarray
    # None in a table, which numbers no vertex.
    triangles: np.ndarray | None
    # Floats, with NaN for no value; or labels, with None.
    columns: dict
    crs: str | None
    # The mask, and the reach if there is one, by the two ends.
    masks: dict = field(default_factory=dict)
    reaches: dict = field(default_factory=dict)

    def tag(self, ends, masks, reaches=None):
        for at, (pair, mask) in enumerate(zip(ends, masks, strict=True)):
            if mask:
                key = frozenset(map(tuple, pair))
                self.masks[key] = self.masks.get(key, 0) + int(mask)
                if reaches is not None and reaches[at] >= 0:
                    self.reaches[key] = int(reaches[at])
        return self


def numbers(values):
    values = np.asarray(values, float).ravel()
    return np.where(np.isin(values, NO_VALUE), np.nan, values)


def labelled(columns, legend):
    """`legend` gives the number of each COLUMN:CLASS."""
    columns, classes = {name: numbers(values) for name, values in columns.items()}, {}
    for entry, number in legend.items():
        if ":" in entry:
            name, label = entry.split(":", 1)
            classes.setdefault(name, {})[int(np.ravel(number)[0])] = label
    for name, labels in classes.items():
        columns[name] = [None if np.isnan(number) else labels[number] for number in columns[name]]
    return columns


def legend_in(remarks):
    return {unquote(entry): int(number) for number, entry in re.findall(r"\bclass (\d+) (\S+)$", remarks, re.M)}


def sidecar(path):
    return (path.with_suffix(".prj") if path.suffix in (".2dm", ".csv") else Path(f"{path}.prj")).read_text()


def from_cells(path, points, triangles, lines, cells, about):
    """Both VTK formats, whose arrays run over the triangles and then the lines."""
    count = len(triangles)
    masks, reaches = (cells.pop(name)[count:] if name in cells else None for name in ("feature_mask", "reach_id"))
    if path.suffix == ".vtu":
        crs = bytes(about["crs_wkt"]).decode()
    else:
        code = re.search(rb" crs=(\S+)", path.read_bytes().split(b"\n")[1])
        crs = code[1].decode() if code else sidecar(path)
    columns = labelled({name: values[:count] for name, values in cells.items()}, about)
    mesh = Mesh(points[triangles], triangles, columns, crs)
    return mesh.tag(points[lines], masks, reaches) if len(lines) else mesh


def read_with_vtk(path):
    reader = vtkXMLUnstructuredGridReader() if path.suffix == ".vtu" else vtkUnstructuredGridReader()
    reader.SetFileName(str(path))
    reader.Update()
    grid = reader.GetOutput()

    def arrays(data):
        return {data.GetArrayName(at): vtk_to_numpy(data.GetArray(at)) for at in range(data.GetNumberOfArrays())}

    count = sum(grid.GetCellType(cell) == VTK_TRIANGLE for cell in range(grid.GetNumberOfCells()))
    corners, ends = np.split(vtk_to_numpy(grid.GetCells().GetConnectivityArray()), [3 * count])
    points = vtk_to_numpy(grid.GetPoints().GetData())
    assert np.array_equal(arrays(grid.GetPointData())["elevation"], points[:, 2])
    cells, about = arrays(grid.GetCellData()), arrays(grid.GetFieldData())
    return from_cells(path, points, corners.reshape(-1, 3), ends.reshape(-1, 2), cells, about)


def read_with_meshio(path):
    file = meshio.read(path)
    spell = unquote if path.suffix == ".vtk" else str
    cells = {spell(name): np.concatenate(blocks).ravel() for name, blocks in file.cell_data.items()}
    about = file.field_data
    if path.suffix == ".vtk":
        # meshio drops a legacy file's own fields.
        about = legend_of_legacy(path)
    return from_cells(path, file.points, file.cells_dict["triangle"], file.cells_dict.get("line", []), cells, about)


def legend_of_legacy(path):
    entries = re.findall(rb"^(\S+:\S+) 1 1 int$", path.read_bytes(), re.M)
    return {unquote(entry.decode()): number for number, entry in enumerate(entries)}


def split_by_block(blocks, arrays):
    """meshio 5.3 takes each block of a Gmsh 2.2 file to have two cells when it shares out `$ElementData`."""
    ends = np.cumsum([len(cells) for _, cells in blocks])[:-1]
    return {name: np.split(values, ends) for name, values in arrays.items()}


def read_gmsh(path):
    text = path.read_text()
    is_misread = "$ElementData" in text
    with mock.patch("meshio.gmsh._gmsh22.cell_data_from_raw", split_by_block) if is_misread else nullcontext():
        file = meshio.read(path, "gmsh")
    triangles, data = file.cells_dict["triangle"], file.cell_data_dict
    groups, entities, own_reaches = data.pop("gmsh:physical"), data.pop("gmsh:geometrical"), data.pop("reach_id", None)
    names = {tag: name for name, (tag, _) in file.field_data.items()}
    columns = labelled({name: blocks["triangle"] for name, blocks in data.items()}, legend_in(text))
    ids = numbers([names[tag].replace("terrain", "-1").removeprefix("catchment_") for tag in groups["triangle"]])
    if not np.isnan(ids).all():
        np.testing.assert_array_equal(columns.setdefault("catchment_id", ids), ids)
    mesh = Mesh(file.points[triangles], triangles, columns, re.search(r"\$Projection\nWKT\n(.*)", text)[1])
    if "line" in groups:
        reaches = own_reaches["line"] if own_reaches else entities["line"] - 1000
        mesh.tag(file.points[file.cells_dict["line"]], [BITS[names[tag]] for tag in groups["line"]], reaches)
    return mesh


def read_ugrid(path):
    file = xugrid.load_dataset(path)
    grid = file.ugrid.grid
    points = np.column_stack([grid.node_x, grid.node_y, file["mesh2d_node_z"].values])
    faces = {name: values for name, values in file.obj.data_vars.items() if values.dims == (grid.face_dimension,)}
    legend = {
        f"{name}:{label}": number
        for name, values in faces.items()
        if "flag_values" in values.attrs
        for label, number in zip(values.flag_meanings.split(), values.flag_values, strict=True)
    }
    triangles = grid.face_node_connectivity
    mesh = Mesh(points[triangles], triangles, labelled(faces, legend), grid.crs.to_wkt())
    if "feature_mask" in file:
        reaches = file["reach_id"].values if "reach_id" in file else None
        mesh.tag(points[grid.edge_node_connectivity], file["feature_mask"].values, reaches)
    return mesh


def read_2dm(path):
    with py2dm.Reader(str(path)) as file:
        points = np.array([node.pos for node in file.iter_nodes()])
        triangles = np.array([element.nodes for element in file.iter_elements()]) - 1
        materials = np.array([element.materials for element in file.iter_elements()], float)
        strings = [(string.name, np.array(string.nodes) - 1) for string in file.iter_node_strings()]
    assert (materials[:, 0] >= 1).all()
    text = path.read_text()
    places = re.findall(r"^# column (\d+) (\S+)$", text, re.M)
    columns = labelled({unquote(name): materials[:, int(place) - 1] for place, name in places}, legend_in(text))
    mesh = Mesh(points[triangles], triangles, columns, sidecar(path))
    for name, nodes in strings:
        kind, reach = re.fullmatch(r"([a-z]+)_\d+(?:_reach_(\d+))?", name).groups()
        ends = list(pairwise(points[nodes]))
        mesh.tag(ends, [BITS["domain" if kind == "outline" else kind]] * len(ends), [int(reach or -1)] * len(ends))
    return mesh


def read_ply(path):
    file = plyfile.PlyData.read(path)
    points = np.column_stack([file["vertex"][axis] for axis in "xyz"])
    triangles, remarks = np.stack(file["face"]["vertex_indices"]), "\n".join(file.comments)
    columns = {unquote(name): file["face"][name] for name in file["face"].data.dtype.names[1:]}
    code = re.search(r"^crs: (.*)", remarks, re.M)
    mesh = Mesh(points[triangles], triangles, labelled(columns, legend_in(remarks)), code[1] if code else sidecar(path))
    if "edge" in file:
        edges = file["edge"].data
        reaches = edges["reach_id"] if "reach_id" in edges.dtype.names else None
        mesh.tag(points[np.column_stack([edges["vertex1"], edges["vertex2"]])], edges["feature_mask"], reaches)
    return mesh


def read_layer(path, **options):
    about, _, shapes, values = pyogrio.raw.read(path, **options)
    points = shapely.get_coordinates(shapely.from_wkb(shapes), include_z=True)
    return about["crs"], points, dict(zip(about["fields"], values, strict=True))


def read_geopackage(path):
    crs, points, fields = read_layer(path, layer="triangles")
    rings = points.reshape(-1, 4, 3)
    assert np.array_equal(rings[:, 0], rings[:, 3]) and np.array_equal(fields.pop("id"), range(len(rings)))
    # Not through `numbers`: a missing value must be NULL.
    columns = {name: list(values) if values.dtype == object else values for name, values in fields.items()}
    edge_crs, ends, edges = read_layer(path, layer="edges")
    assert edge_crs == crs
    assert [sum(BITS[kind] for kind in kinds.split("+")) for kinds in edges["kind"]] == list(edges["feature_mask"])
    return Mesh(rings[:, :3], None, columns, crs).tag(ends.reshape(-1, 2, 3), edges["feature_mask"], edges["reach_id"])


def read_csv(path):
    _, _, fields = read_layer(path)
    columns = {name: [text or None for text in texts] for name, texts in fields.items()}
    columns = {name: texts if name == "soil" else numbers(texts) for name, texts in columns.items()}
    corners = np.column_stack([columns.pop(f"{axis}{corner}") for corner in range(3) for axis in "xyz"])
    corners = corners.reshape(-1, 3, 3)
    assert np.array_equal(columns.pop("id"), range(len(corners)))
    centres = np.column_stack([columns.pop("x"), columns.pop("y")])
    np.testing.assert_allclose(centres, corners.mean(axis=1)[:, :2], rtol=1e-13)
    return Mesh(corners, None, columns, sidecar(path))
