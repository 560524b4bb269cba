//! Tiny vector files, and what a mesh made of them.

use std::fs::File;
use std::io::BufReader;

use gdal::DriverManager;
use gdal::spatial_ref::{AxisMappingStrategy, CoordTransform, SpatialRef};
use gdal::vector::{Feature, Geometry, LayerAccess, LayerOptions};
use rasputin_mesh::{Kind, Tin, VtkFile};
use serde_json::Value;

use crate::sandbox::{HILLS, Sandbox};

/// Metres east and north of the south-west node of `HILLS`, which spans 490 x 390.
pub const CORNER: [f64; 2] = [HILLS.first_node[0], HILLS.first_node[1] - 390.0];
pub const UTM: &str = HILLS.crs;

/// WKT with `CORNER` added to each point.
pub fn local(wkt: &str) -> String {
    let shift = |piece: &str| {
        let (point, end) = piece.split_at(piece.len() - 1);
        match point.split_whitespace().map(str::parse).collect::<Result<Vec<f64>, _>>().as_deref() {
            Ok([x, y, rest @ ..]) => {
                let rest: String = rest.iter().map(|value| format!(" {value}")).collect();
                format!("{} {}{rest}{end}", x + CORNER[0], y + CORNER[1])
            }
            _ => piece.into(),
        }
    };
    wkt.split_inclusive(['(', ',', ')']).map(shift).collect()
}

pub fn rectangle([west, south, east, north]: [f64; 4]) -> String {
    format!("POLYGON(({west} {south},{east} {south},{east} {north},{west} {north},{west} {south}))")
}

pub fn definition(crs: &str) -> SpatialRef {
    let mut definition = SpatialRef::from_definition(crs).unwrap();
    definition.set_axis_mapping_strategy(AxisMappingStrategy::TraditionalGisOrder);
    definition
}

pub fn transformed(wkt: &str, from: &str, to: &str) -> Geometry {
    let transform = CoordTransform::new(&definition(from), &definition(to)).unwrap();
    Geometry::from_wkt(wkt).unwrap().transform(&transform).unwrap()
}

pub fn assert_near(value: &Value, expected: f64, within: f64) {
    assert!((value.as_f64().unwrap() - expected).abs() <= within, "{value} is not {expected}");
}

impl Sandbox {
    /// The suffix picks the format. An empty CRS is none.
    pub fn write_layers(&self, name: &str, crs: &str, layers: &[(&str, &[Geometry])]) {
        let drivers = DriverManager::get_output_driver_for_dataset_name(name, gdal::DriverType::Vector);
        let mut file = drivers.unwrap().create_vector_only(self.path(name)).unwrap();
        let crs = (!crs.is_empty()).then(|| definition(crs));
        for &(name, geometries) in layers {
            let layer = file.create_layer(LayerOptions { name, srs: crs.as_ref(), ..Default::default() }).unwrap();
            for geometry in geometries {
                let mut feature = Feature::new(layer.defn()).unwrap();
                feature.set_geometry(geometry.clone()).unwrap();
                feature.create(&layer).unwrap();
            }
        }
    }

    pub fn write_shapes(&self, name: &str, crs: &str, shapes: &[impl AsRef<str>]) {
        let geometries: Vec<_> = shapes.iter().map(|wkt| Geometry::from_wkt(wkt.as_ref()).unwrap()).collect();
        self.write_layers(name, crs, &[("shapes", &geometries)]);
    }

    /// In the CRS of `HILLS`, and counted from `CORNER`.
    pub fn write_local(&self, name: &str, shapes: &[&str]) {
        self.write_shapes(name, UTM, &shapes.iter().map(|wkt| local(wkt)).collect::<Vec<_>>());
    }

    /// GeoJSON in the CRS of `HILLS`, from the JSON of each feature's `id` field and geometry.
    pub fn write_json(&self, name: &str, features: &[(&str, String)]) {
        let feature = |(id, geometry): &(&str, String)| {
            format!(r#"{{"type":"Feature","properties":{{"id":{id},"other":0}},"geometry":{geometry}}}"#)
        };
        let features = features.iter().map(feature).collect::<Vec<_>>().join(",");
        let crs = format!(r#""crs":{{"type":"name","properties":{{"name":"{UTM}"}}}}"#);
        self.write(name, format!(r#"{{"type":"FeatureCollection",{crs},"features":[{features}]}}"#));
    }

    /// Meshes within a metre and verifies the mesh. Returns the record's `vectors`, and the summary.
    pub fn follow(&self, flags: &str) -> (Value, String) {
        let (_, summary) = self.run(&format!("mesh --dem dem.tif --record record.json --tolerance 1 {flags}"), 0);
        self.run("verify dem.vtk --dem dem.tif", 0);
        (serde_json::from_slice::<Value>(&self.read("record.json")).unwrap()["vectors"].take(), summary)
    }

    pub fn refuses_to_follow(&self, flags: &str, exit_code: i32, words: &[&str]) {
        self.refuses(&format!("mesh --dem dem.tif --tolerance 1 {flags}"), exit_code, words);
    }

    pub fn tin(&self) -> Tin {
        VtkFile::read(BufReader::new(File::open(self.path("dem.vtk")).unwrap())).unwrap().tin
    }

    /// Of the triangles with this catchment id, or of all.
    pub fn area(&self, id: Option<i64>) -> Value {
        let tin = self.tin();
        let chosen =
            tin.triangles.iter().enumerate().filter(|(index, _)| id.is_none_or(|id| tin.catchment_ids[*index] == id));
        let corners = chosen.map(|(_, triangle)| triangle.map(|vertex| tin.points[vertex as usize]));
        corners
            .map(|[a, b, c]| ((b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0])) / 2.0)
            .sum::<f64>()
            .into()
    }

    pub fn edges(&self, kind: Kind) -> Vec<[[f64; 3]; 2]> {
        let tin = self.tin();
        let lines = tin.lines.iter().filter(|line| line.mask & kind.bit() != 0);
        lines.map(|line| line.ends.map(|end| tin.points[end as usize])).collect()
    }

    pub fn length(&self, kind: Kind) -> Value {
        self.edges(kind).iter().map(|[a, b]| (b[0] - a[0]).hypot(b[1] - a[1])).sum::<f64>().into()
    }
}
