//! `rasputin info`: what ingestion makes of a file.

use std::io::{self, Write};
use std::path::PathBuf;

use rasputin::{Dem, MosaicRecord};

use crate::dem_flags::ReadingFlags;
use crate::report;

const EXAMPLES: &str = "\
Examples:
  rasputin info dem.tif
  rasputin info tiles/";

/// Show a DEM's size, CRS, cells, extent, unit and NoData
#[derive(clap::Args)]
#[command(before_help = EXAMPLES)]
pub struct Args {
    /// Rasters in any format that GDAL reads; a folder or a zip is shown as one mosaic
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    reading: ReadingFlags,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    for path in args.paths {
        let dem = Dem::open(&args.reading.source(vec![path.clone()]))?;
        write!(io::stdout(), "{}\n{}", path.display(), report::table(facts(&dem)))?;
    }
    Ok(())
}

fn facts(dem: &Dem) -> Vec<(&'static str, Option<String>)> {
    let (header, geometry) = (&dem.header, &dem.geometry);
    // Seven decimals hide the rounding of sums, and keep a centimetre in degrees.
    let [[west, south], [east, north]] = geometry.bounds().map(|corner| corner.map(|at| (at * 1e7).round() / 1e7));
    let crs =
        dem.crs().map_or("none".into(), |crs| format!("{} ({})", crs.name, crs.code.as_deref().unwrap_or("no code")));
    let rung = match (dem.rung, geometry.first) {
        (Some(rung), [col, row]) if dem.on_global_grid => Some(format!("{rung}, from global row {row}, column {col}")),
        (Some(rung), _) => Some(format!("{rung}, off the global grid")),
        (None, _) => None,
    };
    let values = header.nodata.iter().chain(&header.more_nodata).map(|value| format!("{value:?}"));
    let by_mask = (header.masked || header.alpha.is_some()).then(|| "by mask".into());
    let nodata = values.chain(by_mask).reduce(|value, mask| format!("{value}, and {mask}"));
    let scaled = (header.scale, header.offset) != (1.0, 0.0);
    vec![
        (
            "size",
            Some(format!("{} rows x {} columns of {}", geometry.shape.rows, geometry.shape.cols, header.data_type)),
        ),
        ("mosaic", dem.tiling.as_ref().map(|tiling| report::mosaic(&MosaicRecord::of(tiling)))),
        ("crs", Some(crs)),
        ("cell", Some(format!("{} x {}", geometry.spacing[0], geometry.spacing[1]))),
        ("rotation", geometry.axes.map(|[[x, y], _]| format!("{:.4}° counter-clockwise", y.atan2(x).to_degrees()))),
        ("cell centres", Some(format!("x {west} to {east}, y {south} to {north}"))),
        ("registration", Some(if dem.is_point_registered() { "point" } else { "area" }.into())),
        ("POG grid", rung),
        ("POG shift", dem.shift.map(|shift| shift.to_string())),
        ("POG class", dem.class().map(String::from)),
        ("height unit", Some(header.unit.clone().unwrap_or("none declared".into()))),
        ("metres", scaled.then(|| format!("stored value x {} + {}", header.scale, header.offset))),
        ("nodata", Some(nodata.unwrap_or("none declared".into()))),
    ]
}
