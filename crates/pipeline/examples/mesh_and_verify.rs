//! Meshes a DEM to within 5 m, uses the mesh in memory, and checks the written file.
//!
//! `cargo run --release --example mesh_and_verify DEM OUT.vtk`

use std::error::Error;
use std::path::PathBuf;

use rasputin::{MeshFile, Outputs, Settings, Size, Tolerance, Verification};

fn main() -> Result<(), Box<dyn Error>> {
    let paths: Vec<PathBuf> = std::env::args_os().skip(1).map(Into::into).collect();
    let [dem, out] = &paths[..] else { return Err("usage: mesh_and_verify DEM OUT.vtk".into()) };

    let settings = Settings::new(dem, Size::Tolerance(Tolerance::new(5.0)?));
    let outputs = Outputs { meshes: vec![MeshFile::new(out)?], ..Outputs::default() };
    // `rasputin::mesh` does the same, but writes no file.
    let (mesh, _written) = rasputin::run(&settings, &outputs, &|_share_done| {})?;

    let highest = mesh.tin.points.iter().map(|&[_x, _y, z]| z).fold(f64::NEG_INFINITY, f64::max);
    println!("{} triangles; the highest vertex is at {highest:.1}", mesh.tin.triangles.len());

    let verification = Verification {
        mesh: out.clone(),
        dem: settings.dem,
        // The file's own.
        tolerance_m: None,
        min_angle: Some(settings.min_angle),
        sizing: settings.sizing,
        vectors: settings.vectors,
    };
    let report = verification.run()?;
    print!("{report}");
    if report.broken.is_empty() { Ok(()) } else { Err("the mesh breaks a promise".into()) }
}
