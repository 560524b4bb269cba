//! `rasputin verify` passes what `mesh` writes, and names what was done to a file since.

use std::fs::{self, File};
use std::path::PathBuf;

use assert_cmd::assert::Assert;
use assert_cmd::cargo::cargo_bin_cmd;
use rasputin_fixtures::{MALIBU, SAN_GABRIEL, UNIMAK};
use rasputin_mesh::vtk::{self, Encoding};
use rasputin_mesh::{Tin, VtkFile};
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
        vtk::write(&mut File::create(&self.path).unwrap(), &tin, &facts, Encoding::Binary).unwrap();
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
