//! `rasputin mesh`: a whole run in one process.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use clap::builder::{PathBufValueParser, TypedValueParser};
use rasputin::{MeshFile, Outputs, Settings};

use crate::mesh_flags::{MeshFlags, ending_in};
use crate::output_flags::{OutputFlags, RunFlags};
use crate::report;

const EXAMPLES: &str = "\
Examples:
  rasputin mesh --dem dem.tif --tolerance 1
  rasputin mesh --dem N46E007.hgt --tolerance 5 --out-crs EPSG:2056 --out alps.vtk --stats
  rasputin mesh --dem dem.tif --tolerance 1 --domain basin.shp --features river=streams.gpkg@reaches
  rasputin mesh --dem tiles/ --tolerance 2 --bbox 7.5 46.2 8.1 46.6 --bbox-crs EPSG:4326
  rasputin mesh --dem dem.tif --triangles 5000 --domain basin.shp --simplify 30
  rasputin mesh --dem dem.tif --tolerance 1 --drain --save-dem conditioned.tif
  rasputin mesh --dem tiles/ --tolerance 5 --outlet 10.4 61.1 --outlet-crs EPSG:4326 --streams 2
  rasputin mesh --dem dem.tif --stride 10 --ascii";

/// Make a triangle mesh from a DEM
#[derive(clap::Args)]
#[command(before_help = EXAMPLES, allow_negative_numbers = true)]
pub struct Args {
    #[command(flatten)]
    mesh: MeshFlags,
    /// Write the conditioned DEM, which the tolerance then refers to
    #[arg(long, value_name = "FILE.tif", value_parser = ending_in(&["tif", "tiff"]))]
    #[arg(requires = "drain", help_heading = "Water")]
    save_dem: Option<PathBuf>,
    /// Where to write the mesh, as .vtk, .vtu, .nc, .2dm, .msh, .gpkg, .ply or .csv; may be repeated
    /// [default: the DEM's stem and .vtk, in this folder]
    #[arg(long, value_name = "FILE", value_parser = PathBufValueParser::new().try_map(MeshFile::new))]
    #[arg(help_heading = "Output", display_order = 0)]
    out: Vec<MeshFile>,
    #[command(flatten)]
    output: OutputFlags,
    #[command(flatten)]
    run: RunFlags,
}

pub fn run(Args { mesh, save_dem, out, output, run }: Args) -> anyhow::Result<()> {
    run.start()?;
    let meshes = if out.is_empty() { vec![MeshFile::named_after(mesh.dem.namesake())] } else { out };
    let outputs = Outputs { meshes, conditioned_dem: save_dem, ..output.outputs(Path::new("")) };
    let settings = Settings { measure_errors: output.wants_errors(), ..mesh.settings() };
    let (mesh, written) = run.with_progress(|progress| rasputin::run(&settings, &outputs, progress))?;
    run.finish(&report::summary(&mesh), &written)?;
    Ok(write!(io::stdout(), "{}", output.stats(&mesh))?)
}
