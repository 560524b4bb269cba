//! `rasputin pog tile`, `window`, `area` and `constant`.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::anyhow;
use gdal::raster::GdalDataType;
use rasputin_pog::{Class, Constant, Destination, Extent, Rung};
use rasputin_raster::Bounds;

const SIDES: [&str; 4] = ["WEST", "SOUTH", "EAST", "NORTH"];

#[derive(clap::Args)]
struct Output {
    /// The GeoTIFF to write
    out: PathBuf,
    /// Replace a file that rasputin did not write
    #[arg(long)]
    overwrite: bool,
}

impl Output {
    fn destination(self) -> Destination {
        Destination { path: self.out, overwrite: self.overwrite }
    }
}

/// Cut a POG into a folder of tiles and their VRT, leaving out tiles that hold nothing
#[derive(clap::Args)]
#[command(before_help = "\
Examples:
  rasputin pog tile lulc_10sec.tif
  rasputin pog tile maize_300sec.tif sets/ --tile-degrees 30")]
pub struct TileArgs {
    /// A POG or a subpog
    pog: PathBuf,
    /// Where to put the tile set's folder and its VRT [default: beside the POG]
    folder: Option<PathBuf>,
    /// The edge of a tile [default: 1, 5 or 10, by the rung]
    #[arg(long, value_name = "DEG")]
    tile_degrees: Option<i32>,
    /// Replace tiles that rasputin did not write
    #[arg(long)]
    overwrite: bool,
}

pub fn tile(args: TileArgs) -> anyhow::Result<()> {
    let path = args.folder.unwrap_or_else(|| args.pog.with_file_name(""));
    let to = Destination { path, overwrite: args.overwrite };
    let set = rasputin_pog::write_tile_set(&args.pog, args.tile_degrees, &to)?;
    writeln!(io::stderr(), "tiles: {} written, {} empty and left out", set.tiles, set.left_out)?;
    print(&set.index)
}

/// Cut a box out of a POG, as a subpog
#[derive(clap::Args)]
#[command(
    allow_negative_numbers = true,
    before_help = "\
Example:
  rasputin pog window maize_300sec.tif iowa.tif --bbox -97 40 -90 44"
)]
pub struct WindowArgs {
    /// A POG or a subpog
    pog: PathBuf,
    #[command(flatten)]
    output: Output,
    /// In degrees; snapped outward to cells
    #[arg(long, required = true, num_args = 4, value_names = SIDES, action = clap::ArgAction::Set)]
    bbox: Vec<f64>,
}

pub fn window(args: WindowArgs) -> anyhow::Result<()> {
    let written = rasputin_pog::write_window(&args.pog, bounds(&args.bbox), &args.output.destination())?;
    written.iter().try_for_each(|path| print(path))
}

/// Write the hectares in each cell of a rung
#[derive(clap::Args)]
#[command(
    allow_negative_numbers = true,
    before_help = "\
Examples:
  rasputin pog area ha_30sec.tif --arcseconds 30
  rasputin pog area ha_alps.tif --arcseconds 1/3 --bbox 6 45 8 47"
)]
pub struct AreaArgs {
    #[command(flatten)]
    output: Output,
    /// The cell size (rung), such as 30 or 1/3
    #[arg(long, value_name = "A")]
    arcseconds: Rung,
    /// In degrees; snapped outward to cells [default: the globe]
    #[arg(long, num_args = 4, value_names = SIDES, action = clap::ArgAction::Set)]
    bbox: Option<Vec<f64>>,
}

pub fn area(args: AreaArgs) -> anyhow::Result<()> {
    let to = args.output.destination();
    rasputin_pog::write_area(args.arcseconds, cells(args.arcseconds, args.bbox)?, &to)?;
    print(&to.path)
}

/// Write a POG with one value in every cell, as a template or a mask
#[derive(clap::Args)]
#[command(
    allow_negative_numbers = true,
    before_help = "\
Examples:
  rasputin pog constant ones.tif --value 1 --arcseconds 300 --type Byte
  rasputin pog constant half.tif --value 0.5 --match maize_300sec.tif --class intensive"
)]
pub struct ConstantArgs {
    #[command(flatten)]
    output: Output,
    /// What every cell holds
    #[arg(long, value_name = "V")]
    value: String,
    /// The cell size (rung), such as 30 or 1/3
    #[arg(long, value_name = "A", required_unless_present = "like")]
    arcseconds: Option<Rung>,
    /// Take the rung, the extent and the type from this raster
    #[arg(long = "match", value_name = "RASTER", conflicts_with = "bbox")]
    like: Option<PathBuf>,
    /// In degrees; snapped outward to cells [default: the globe]
    #[arg(long, num_args = 4, value_names = SIDES, action = clap::ArgAction::Set)]
    bbox: Option<Vec<f64>>,
    /// extensive, intensive, categorical or covariate [default: categorical for integers, else covariate]
    #[arg(long)]
    class: Option<Class>,
    /// Byte, Int16, UInt16, Int32, UInt32, Int64, Float32 or Float64 [default: Int32 or Float64, as V is written]
    #[arg(long = "type", value_name = "TYPE", value_parser = super::make::data_type)]
    data_type: Option<GdalDataType>,
}

pub fn constant(args: ConstantArgs) -> anyhow::Result<()> {
    let (rung, extent, usual_type) = match (&args.like, args.arcseconds) {
        (Some(raster), rung) => rasputin_pog::cells_under(raster, rung)?,
        (None, Some(rung)) => {
            let is_whole = args.value.parse::<i64>().is_ok();
            (rung, cells(rung, args.bbox)?, if is_whole { GdalDataType::Int32 } else { GdalDataType::Float64 })
        }
        (None, None) => unreachable!("clap requires one of them"),
    };
    let data_type = args.data_type.unwrap_or(usual_type);
    let guess = Class::guess(data_type.is_integer());
    let constant = Constant { rung, extent, class: args.class.unwrap_or(guess), data_type, value: args.value };
    let to = args.output.destination();
    constant.write(&to, args.like.as_slice())?;
    if args.class.is_none() {
        writeln!(io::stderr(), "the class is {guess}, guessed from the type {data_type}; declare it with --class")?;
    }
    print(&to.path)
}

fn bounds(sides: &[f64]) -> Bounds {
    <[f64; 4]>::try_from(sides).expect("clap takes four").into()
}

fn cells(rung: Rung, bbox: Option<Vec<f64>>) -> anyhow::Result<Extent> {
    bbox.map_or(Ok(rung.globe()), |sides| rung.snap_box(bounds(&sides)).map_err(|cause| anyhow!("--bbox {cause}")))
}

fn print(written: &Path) -> anyhow::Result<()> {
    Ok(writeln!(io::stdout(), "{}", written.display())?)
}
