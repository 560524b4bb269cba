//! `rasputin mesh`: a whole run in one process.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use clap::builder::{PathBufValueParser, TypedValueParser};
use rasputin::{MeshFile, Outputs, Settings};

use crate::mesh_flags::{MeshFlags, ending_in};
use crate::output_flags::{OutputFlags, RunFlags};
use crate::report;

const FIRST_EXAMPLES: &str = "\
Examples:
  rasputin mesh --dem dem.tif --tolerance 1 --out mesh.gpkg --preview mesh.png
  rasputin mesh --dem dem.tif --outlet 2670837 1157187 --streams 1 --triangles 5000 --drain";

const EXAMPLES: &str = "\
Examples:
  # Within 1 m of the DEM, for QGIS and as a picture
  rasputin mesh --dem dem.tif --tolerance 1 --out mesh.gpkg --preview mesh.png

  # The catchment of a gauge, with streams and no pit, in 5000 triangles
  rasputin mesh --dem tiles/ --outlet 8.362 46.562 --outlet-crs EPSG:4326 \\
    --streams 1 --triangles 5000 --drain --out basin.nc

  # Your own outline and rivers, with the shares of land cover and lakes
  rasputin mesh --dem dem.tif --tolerance 5 --domain basin.shp --simplify 30 \\
    --features river=streams.shp --attribute cover=nlcd.tif \\
    --attribute lake=lakes.shp --out cells.csv";

/// Make a triangle mesh from a DEM
#[derive(clap::Args)]
#[command(before_help = FIRST_EXAMPLES, before_long_help = EXAMPLES, allow_negative_numbers = true)]
pub struct Args {
    #[command(flatten)]
    mesh: MeshFlags,
    /// Write the DEM as --drain changed it; the tolerance refers to that one, and `verify` needs it
    #[arg(long, value_name = "FILE.tif", value_parser = ending_in(&["tif", "tiff"]))]
    #[arg(requires = "drain", help_heading = "Water")]
    save_dem: Option<PathBuf>,
    /// The mesh: .gpkg (QGIS), .nc (UGRID), .2dm, .msh, .csv, .vtk, .vtu or .ply; may be repeated
    /// [default: dem.vtk for dem.tif]
    #[arg(short, long, alias = "output", value_name = "FILE", value_parser = PathBufValueParser::new().try_map(MeshFile::new))]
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
