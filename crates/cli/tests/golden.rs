//! The binary writes the recorded bytes at every thread count and with every instruction set.
//!
//! `make golden` records them anew. No recorded case reprojects, so no digest depends on PROJ.

use std::fs;
use std::path::{Path, PathBuf};

use assert_cmd::cargo::cargo_bin_cmd;
use rasputin_fixtures::{MALIBU, SAN_GABRIEL, UNIMAK, write_stand_in};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use tempfile::TempDir;

const THREADS: [&str; 3] = ["1", "2", "7"];

fn instruction_sets() -> Vec<&'static str> {
    let sets = [
        ("scalar", true),
        #[cfg(target_arch = "x86_64")]
        ("avx2", is_x86_feature_detected!("avx2") && is_x86_feature_detected!("fma")),
        #[cfg(target_arch = "x86_64")]
        ("avx512", is_x86_feature_detected!("avx512vl") && is_x86_feature_detected!("avx512bw")),
        #[cfg(target_arch = "aarch64")]
        ("neon", true),
    ];
    sets.into_iter().filter_map(|(name, is_present)| is_present.then_some(name)).collect()
}

fn digest_of(file: &Path) -> String {
    format!("{:x}", Sha256::digest(fs::read(file).unwrap()))
}

/// The digest that all runs agree on, of a mesh that `verify` passes, and what `mesh` said of it.
fn agreed_digest(dem: &Path, flags: &str) -> (String, String) {
    let folder = TempDir::new().unwrap();
    let mesh = folder.path().join("mesh.vtk");
    let digest_and_summary = |instructions: &str, threads: &str| {
        let mut command = cargo_bin_cmd!("rasputin");
        command
            .env("RASPUTIN_INSTRUCTIONS", instructions)
            .args(["mesh", "--threads", threads])
            .args(flags.split_whitespace());
        let run = command.arg("--dem").arg(dem).arg("--out").arg(&mesh).assert().success();
        let digest = digest_of(&mesh);
        (digest, String::from_utf8(run.get_output().stderr.clone()).unwrap())
    };

    let (digest, summary) = digest_and_summary("scalar", "1");
    cargo_bin_cmd!("rasputin").arg("verify").arg(&mesh).arg("--dem").arg(dem).assert().success();
    let runs = instruction_sets().into_iter().flat_map(|instructions| THREADS.map(|threads| (instructions, threads)));
    for (instructions, threads) in runs.skip(1) {
        assert_eq!(digest_and_summary(instructions, threads).0, digest, "with {instructions} on {threads} threads");
    }
    (digest, summary)
}

/// Returns what `mesh` said.
fn check(name: &str, dem: &Path, flags: &str) -> String {
    let (digest, summary) = agreed_digest(dem, flags);
    compare(name, &digest);
    summary
}

fn compare(name: &str, digest: &str) {
    let golden = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("../../tests/golden/{name}.sha256"));
    if std::env::var_os("RASPUTIN_RECORD_GOLDEN").is_some() {
        fs::write(golden, format!("{digest}\n")).unwrap();
    } else {
        let recorded = fs::read_to_string(golden).unwrap_or_default();
        assert_eq!(digest, recorded.trim(), "{name} has changed; if it was meant to, run `make golden`");
    }
}

fn check_in_degrees(name: &str, fixture: &str, flags: &str) {
    check(name, &rasputin_fixtures::path(fixture), &format!("{flags} --out-crs EPSG:4326"));
}

fn stand_in(folder: &TempDir) -> PathBuf {
    let path = folder.path().join("stand_in.tif");
    write_stand_in(&path).unwrap();
    path
}

#[test]
fn stand_in_at_the_default_stride() {
    let summary = check("stand_in_stride", &stand_in(&TempDir::new().unwrap()), "");
    assert!(summary.contains("397 vertices on NoData cells were removed"), "{summary}");
}

#[test]
fn stand_in_within_a_metre() {
    check("stand_in_1m", &stand_in(&TempDir::new().unwrap()), "--tolerance 1");
}

/// Meshes the stand-in within a metre. Each flag is followed by a file that holds its GeoJSON geometry.
fn check_with_vectors(name: &str, sources: &[(&str, Value)]) -> String {
    let folder = TempDir::new().unwrap();
    let mut flags = String::from("--tolerance 1");
    for (index, (flag, geometry)) in sources.iter().enumerate() {
        let crs = json!({"type": "name", "properties": {"name": "EPSG:25833"}});
        let features = json!([{"type": "Feature", "properties": {}, "geometry": geometry}]);
        let path = folder.path().join(format!("{index}.geojson"));
        fs::write(&path, json!({"type": "FeatureCollection", "crs": crs, "features": features}).to_string()).unwrap();
        flags += &format!(" {flag}{}", path.display());
    }
    check(name, &stand_in(&folder), &flags)
}

/// About the stand-in's south-east node, so that the arc runs over an island and the sides along the DEM's edge.
fn quarter_circle(radius: f64) -> Value {
    const CENTRE: [f64; 2] = [850_250.0, 7_899_750.0];
    // The rational form of the circle needs no sine, whose last bit differs between platforms.
    let arc = (0..=256)
        .map(|step| f64::from(step) / 256.0)
        .map(|t| [CENTRE[0] - radius * 2.0 * t / (1.0 + t * t), CENTRE[1] + radius * (1.0 - t * t) / (1.0 + t * t)]);
    let ring: Vec<_> = [CENTRE].into_iter().chain(arc).chain([CENTRE]).collect();
    json!({"type": "Polygon", "coordinates": [ring]})
}

#[test]
fn stand_in_within_a_quarter_circle() {
    let summary = check_with_vectors("stand_in_quarter_circle", &[("--domain ", quarter_circle(30_000.0))]);
    assert!(!summary.contains("no heights"), "{summary}");
}

#[test]
fn stand_in_with_crossing_features() {
    let at = |east: f64, north: f64| [840_000.25 + east, 7_900_000.5 + north];
    let rivers = [
        [at(0.0, 0.0), at(2100.0, 1900.0), at(5003.0, 2507.0)],
        [at(300.0, 3000.0), at(2100.0, 1900.0), at(2700.0, -900.0)],
    ];
    let road = [at(-500.0, 1001.0), at(6000.0, 777.0), at(1000.0, 3333.0)];
    let basin = [at(500.0, 300.0), at(4000.0, 400.0), at(3500.0, 2900.0), at(700.0, 2500.0), at(500.0, 300.0)];
    let sources = [
        ("--domain ", quarter_circle(10_000.0)),
        ("--features river=", json!({"type": "MultiLineString", "coordinates": rivers})),
        ("--features road=", json!({"type": "LineString", "coordinates": road})),
        ("--features catchment=", json!({"type": "Polygon", "coordinates": [basin]})),
    ];
    let summary = check_with_vectors("stand_in_crossing_features", &sources);
    assert!(summary.contains("crossings"), "{summary}");
}

#[test]
fn mountains_within_a_metre() {
    check_in_degrees("san_gabriel_1m", SAN_GABRIEL, "--tolerance 1");
}

#[test]
fn mountains_with_fast_effort_and_no_angle_rule() {
    check_in_degrees("san_gabriel_10m_fast", SAN_GABRIEL, "--tolerance 10 --effort fast --min-angle 0");
}

#[test]
fn mountains_with_the_best_effort() {
    check_in_degrees("san_gabriel_10m_best", SAN_GABRIEL, "--tolerance 10 --effort best");
}

#[test]
fn mountains_in_a_number_of_triangles() {
    check_in_degrees("san_gabriel_5000_triangles", SAN_GABRIEL, "--triangles 5000");
}

#[test]
fn widened_cells_with_a_larger_angle() {
    check_in_degrees("unimak_1m_20_degrees", UNIMAK, "--tolerance 1 --min-angle 20");
}

#[test]
fn whole_metres_without_error() {
    check_in_degrees("malibu_exact", MALIBU, "--tolerance 0");
}

#[test]
fn projected_runs_agree_with_each_other() {
    agreed_digest(&rasputin_fixtures::path(SAN_GABRIEL), "--tolerance 2");
}

#[test]
fn cell_registration_as_text() {
    check_in_degrees("malibu_stride_cell_ascii", MALIBU, "--stride 7 --registration cell --ascii");
}

/// If the seams themselves change, pieces from before no longer fit, and the plan's version must rise.
#[test]
fn san_gabriel_in_pieces() {
    let folder = TempDir::new().unwrap();
    fs::copy(rasputin_fixtures::path(SAN_GABRIEL), folder.path().join("dem.tif")).unwrap();
    let run = |words: String| {
        cargo_bin_cmd!("rasputin").current_dir(&folder).arg("pieces").args(words.split(' ')).assert().success()
    };
    run("plan --dem dem.tif --tolerance 5 --out-crs EPSG:4326 --piece-size 160 --out plan.json".into());
    let digests = THREADS.map(|threads| {
        ["r0c0", "r0c1", "r1c0", "r1c1"]
            .iter()
            .for_each(|id| drop(run(format!("run plan.json {id} --threads {threads}"))));
        run(format!("stitch plan.json --out mesh.vtk --threads {threads}"));
        digest_of(&folder.path().join("mesh.vtk"))
    });
    assert!(digests.iter().all(|digest| *digest == digests[0]));
    compare("san_gabriel_5m_in_pieces", &digests[0]);
}
