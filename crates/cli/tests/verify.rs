//! `rasputin verify` passes what `mesh` writes, and names what was done to a file since.

use std::fs::{self, File};
use std::path::PathBuf;

use assert_cmd::assert::Assert;
use assert_cmd::cargo::cargo_bin_cmd;
use rasputin::{Dem, DemSource};
use rasputin_fixtures::{MALIBU, SAN_GABRIEL, UNIMAK};
use rasputin_mesh::{Export, Format};
use rasputin_mesh::{Kind, Tin, VtkFile};
use serde_json::json;
use tempfile::TempDir;

const TOLERANCE: &[&str] = &["--tolerance", "5"];

struct Written {
    dem: PathBuf,
    path: PathBuf,
    _folder: TempDir,
}

impl Written {
    fn mesh(dem: &str, flags: &[&str]) -> Self {
        let folder = TempDir::new().unwrap();
        let (dem, path) = (rasputin_fixtures::path(dem), folder.path().join("mesh.vtk"));
        cargo_bin_cmd!("rasputin")
            .args(["mesh", "--dem"])
            .arg(&dem)
            .arg("--out")
            .arg(&path)
            .args(flags)
            .assert()
            .success();
        Self { dem, path, _folder: folder }
    }

    fn verify(&self, flags: &[&str]) -> Assert {
        cargo_bin_cmd!("rasputin").arg("verify").arg(&self.path).arg("--dem").arg(&self.dem).args(flags).assert()
    }

    fn alter(self, change: impl FnOnce(&mut Tin)) -> Self {
        let VtkFile { mut tin, facts } = VtkFile::read(&fs::read(&self.path).unwrap()[..]).unwrap();
        change(&mut tin);
        let facts: Vec<_> = facts.iter().map(|(key, value)| (key.as_str(), value.clone())).collect();
        Format::Vtk
            .write(&mut File::create(&self.path).unwrap(), &Export { facts: &facts, ..Export::new(&tin) })
            .unwrap();
        self
    }

    #[track_caller]
    fn fails_with(&self, flags: &[&str], words: &str) {
        let output = self.verify(flags).code(1).get_output().clone();
        let printed = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        assert!(printed.contains(words) && printed.contains("mesh.vtk"), "{printed}");
    }
}

#[test]
fn projected_meshes_of_real_terrain_pass() {
    for dem in [SAN_GABRIEL, UNIMAK, MALIBU] {
        for flags in [&["--stride", "3"], &["--tolerance", "0"], &["--tolerance", "1"], &["--tolerance", "30"]] {
            Written::mesh(dem, flags).verify(&[]).success();
        }
    }
}

#[test]
fn the_file_says_how_it_is_to_be_read() {
    let without_code = "+proj=tmerc +lon_0=-118.3 +lat_0=34 +datum=WGS84";
    let in_feet = "EPSG:2229";
    for flags in [&["--ascii"][..], &["--registration", "cell"], &["--out-crs", without_code], &["--out-crs", in_feet]]
    {
        Written::mesh(MALIBU, &[TOLERANCE, flags].concat()).verify(&[]).success();
    }
}

#[test]
fn flags_overrule_the_title() {
    let written = Written::mesh(MALIBU, TOLERANCE);
    written.fails_with(&["--tolerance", "4.9"], "BROKEN bound");
    written.fails_with(&["--registration", "cell"], "BROKEN heights");
    written.verify(&["--tolerance", "NaN"]).code(2);
}

#[test]
fn a_stride_mesh_claims_no_bound() {
    let written = Written::mesh(SAN_GABRIEL, &["--stride", "20"]);
    written.verify(&[]).success();
    written.fails_with(TOLERANCE, "BROKEN bound");
}

#[test]
fn a_moved_height() {
    let written = Written::mesh(MALIBU, TOLERANCE).alter(|tin| tin.points[100][2] += 0.001);
    written.fails_with(&[], "BROKEN heights: vertices off the DEM's height: 1\n");
}

#[test]
fn a_dropped_triangle() {
    Written::mesh(MALIBU, TOLERANCE).alter(|tin| _ = tin.triangles.remove(100)).fails_with(&[], "BROKEN cover");
}

#[test]
fn a_flipped_edge() {
    let flip_one = |tin: &mut Tin| {
        let area = |triangle: [u32; 3]| {
            let [a, b, c] = triangle.map(|vertex| tin.points[vertex as usize]);
            (b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0])
        };
        let triangles = || tin.triangles.iter().copied().enumerate();
        // The flip must keep both triangles upright, and very unequal areas keep it clear of a rectangle's tie.
        let flip = triangles().find_map(|(one, [a, b, c])| {
            let (other, corners) = triangles().find(|&(at, t)| at != one && t.contains(&a) && t.contains(&b))?;
            let d = corners.into_iter().find(|&corner| corner != a && corner != b)?;
            let (left, right) = ([a, d, c], [d, b, c]);
            (area(left) > 100.0 && area(right) > 8.0 * area(left)).then_some([(one, left), (other, right)])
        });
        for (index, triangle) in flip.unwrap() {
            tin.triangles[index] = triangle;
        }
    };
    Written::mesh(MALIBU, TOLERANCE).alter(flip_one).fails_with(&[], "BROKEN Delaunay");
}

#[test]
fn a_triangle_turned_over_or_repeated() {
    Written::mesh(UNIMAK, TOLERANCE).alter(|tin| tin.triangles[7].reverse()).fails_with(&[], "clockwise");
    Written::mesh(UNIMAK, TOLERANCE).alter(|tin| tin.triangles.push(tin.triangles[7])).fails_with(&[], "overlaps");
}

#[test]
fn a_damaged_file_gets_a_message() {
    let mesh = || Written::mesh(UNIMAK, &["--stride", "9"]);
    mesh().alter(|tin| tin.triangles[3][0] = 1 << 30).fails_with(&[], "triangle 3 names a point");
    mesh().alter(|tin| tin.points[3][0] = f64::NAN).fails_with(&[], "point 3 is not finite");
    mesh().alter(|tin| tin.points[3][0] = 1e300).fails_with(&[], "cannot convert");
    mesh().alter(|tin| tin.triangles.clear()).fails_with(&[], "no triangle");

    let written = mesh();
    let bytes = fs::read(&written.path).unwrap();
    fs::write(&written.path, &bytes[..bytes.len() / 2]).unwrap();
    written.fails_with(&[], "cut short");
    fs::copy(&written.dem, &written.path).unwrap();
    written.fails_with(&[], "not a legacy VTK file");
}

#[test]
fn the_wrong_dem_gets_a_message() {
    let written = Written { dem: rasputin_fixtures::path(SAN_GABRIEL), ..Written::mesh(MALIBU, &[]) };
    written.fails_with(&[], "wrong DEM");
}

/// A basin, its two catchments and a river that leaves it, as files.
struct Basin {
    folder: TempDir,
}

impl Basin {
    fn on(dem: &str) -> Self {
        let geometry = Dem::open(&DemSource::new(rasputin_fixtures::path(dem))).unwrap().geometry;
        let path = |shares: &[[f64; 2]]| {
            let place = |share: &[f64; 2]| geometry.point([0, 1].map(|axis| share[axis] * geometry.last()[axis]));
            shares.iter().map(place).collect::<Vec<_>>()
        };
        let polygon = |ring: &[[f64; 2]]| json!({"type": "Polygon", "coordinates": [path(ring)]});
        let (north, south) = ([0.51, 0.11], [0.47, 0.93]);
        let halves = [[-0.13, 0.52], [0.91, 0.43]].map(|tip| polygon(&[north, tip, south, north]));
        let river = json!({"type": "LineString", "coordinates": path(&[[0.7, 0.41], [0.45, 0.53], [0.1, 0.95]])});

        let folder = TempDir::new().unwrap();
        for (name, shapes) in [("basin", &halves[..]), ("half", &halves[..1]), ("river", &[river])] {
            let feature = |(id, shape)| json!({"type": "Feature", "properties": {"unit": id}, "geometry": shape});
            let features: Vec<_> = (7_120_000_010i64..).zip(shapes).map(feature).collect();
            let layer = json!({"type": "FeatureCollection", "features": features});
            fs::write(folder.path().join(name).with_extension("geojson"), layer.to_string()).unwrap();
        }
        Self { folder }
    }

    fn file(&self, name: &str) -> String {
        format!("{}/{name}.geojson", self.folder.path().display())
    }

    fn domain(&self, name: &str) -> String {
        format!("--domain={}", self.file(name))
    }

    fn river(&self) -> String {
        format!("--features=river={}", self.file("river"))
    }

    fn catchments(&self) -> String {
        format!("--features=catchment={}#unit", self.file("basin"))
    }
}

#[test]
fn meshes_with_constraints_pass_with_and_without_their_sources() {
    for dem in [SAN_GABRIEL, UNIMAK, MALIBU] {
        let basin = Basin::on(dem);
        for noding in [&[][..], &["--snap-spacing", "2"], &["--simplify", "20"]] {
            let sources = [basin.domain("basin"), basin.river(), basin.catchments()];
            let flags = [&sources.each_ref().map(String::as_str), noding].concat();
            let written = Written::mesh(dem, &[TOLERANCE, &flags].concat());
            written.verify(&flags).success();
            written.verify(&[]).success();
        }
    }
}

#[test]
fn a_mesh_past_its_domain_or_short_of_it() {
    let basin = Basin::on(MALIBU);
    let mesh = |name| Written::mesh(MALIBU, &["--tolerance", "5", &basin.domain(name)]);
    mesh("basin").fails_with(&[&basin.domain("half")], "BROKEN domain: places where the mesh lies outside");
    mesh("half").fails_with(&[&basin.domain("basin")], "BROKEN domain: places in the domain with data");
    Written::mesh(MALIBU, TOLERANCE).fails_with(&[&basin.domain("basin")], "outside the domain");
}

#[test]
fn a_missing_river() {
    let basin = Basin::on(MALIBU);
    let written = Written::mesh(MALIBU, &["--tolerance", "5", &basin.river()]);
    written.verify(&[&basin.river()]).success();
    let rename_one_reach = |tin: &mut Tin| {
        let mut reaches = tin.lines.iter_mut().filter(|line| line.mask == Kind::River.bit());
        reaches.nth(3).unwrap().mask = Kind::Road.bit();
    };
    let written = written.alter(rename_one_reach);
    written.verify(&[]).success();
    written.fails_with(&[&basin.river()], "that no line of their kind follows: 1\n");
    written.fails_with(&["--features", "absent.gpkg"], "absent.gpkg");
}

#[test]
fn a_dropped_line_or_a_wrong_id() {
    let basin = Basin::on(MALIBU);
    let mesh = || Written::mesh(MALIBU, &["--tolerance", "5", &basin.domain("basin"), &basin.catchments()]);
    let drop_one = |tin: &mut Tin| {
        tin.lines.remove(tin.lines.iter().position(|line| line.mask & Kind::Domain.bit() != 0).unwrap());
    };
    mesh().alter(drop_one).fails_with(&[], "BROKEN lines: open edges");
    mesh().alter(|tin| tin.catchment_ids[100] += 5).fails_with(&[], "BROKEN lines: changes of catchment_id");
    let renumbered = mesh().alter(|tin| tin.catchment_ids.iter_mut().for_each(|id| *id += 5));
    renumbered.verify(&[]).success();
    renumbered.fails_with(&[&basin.catchments()], "BROKEN features: triangles without the id");
}
