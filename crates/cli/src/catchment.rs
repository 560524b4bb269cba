//! `rasputin catchment`, and the flags and summary that it shares with `mesh`.

use std::io::{self, Write};

use clap::ArgGroup;
use clap::builder::{PathBufValueParser, TypedValueParser};
use rasputin::{Area, CatchmentFile, Crs, Distance, Outlet, RoutingRecord};

use crate::dem_flags::DemFlags;
use crate::numbers::{contributing_area, coordinate, distance};
use crate::report::{area, count, place};
use crate::threads::ThreadsFlag;

const EXAMPLES: &str = "\
Examples:
  rasputin catchment --dem dem.tif --outlet 2670837 1157187 --out basin.gpkg
  rasputin catchment --dem tiles/ --outlet 8.362 46.562 --outlet-crs EPSG:4326 \\
    --streams 2 --out basin.gpkg";

/// Find the catchment above a point, with its sub-catchments and streams
#[derive(clap::Args)]
#[command(before_help = EXAMPLES, allow_negative_numbers = true)]
#[command(group = ArgGroup::new("vectors").multiple(true), mut_arg("outlet", |outlet| outlet.required(true)))]
pub struct Args {
    #[command(flatten)]
    dem: DemFlags,
    #[command(flatten)]
    outlet: OutletFlags,
    #[command(flatten)]
    streams: StreamsFlag,

    /// A .gpkg with the layers catchment, subcatchments and streams, or a .geojson with the last two beside it
    #[arg(short, long, alias = "output", value_name = "FILE", value_parser = PathBufValueParser::new().try_map(CatchmentFile::new))]
    #[arg(help_heading = "Output")]
    out: CatchmentFile,
    /// Replace a file that rasputin did not write
    #[arg(long, help_heading = "Output")]
    overwrite: bool,

    #[command(flatten)]
    threads: ThreadsFlag,
    /// Show no summary
    #[arg(long, help_heading = "Run")]
    quiet: bool,
}

#[derive(clap::Args)]
pub struct OutletFlags {
    /// Take the catchment above this point, such as a gauge; easting or longitude first
    #[arg(long, num_args = 2, value_names = ["X", "Y"], action = clap::ArgAction::Set, value_parser = coordinate)]
    #[arg(allow_negative_numbers = true, group = "vectors", help_heading = "Extent")]
    outlet: Option<Vec<f64>>,
    /// The CRS of the outlet; EPSG:4326 for longitude and latitude [default: the DEM's]
    #[arg(long, value_name = "CRS", requires = "outlet", help_heading = "Extent")]
    outlet_crs: Option<Crs>,
    /// How many metres the outlet may move to a stream [default: 100, or two cells if that is more]
    #[arg(long, value_name = "M", value_parser = distance, requires = "outlet", help_heading = "Extent", hide_short_help = true)]
    outlet_radius: Option<Distance>,
    /// Accept a catchment that the DEM's edge or NoData cuts off
    #[arg(long, requires = "outlet", help_heading = "Extent", hide_short_help = true)]
    allow_cut: bool,
}

#[derive(clap::Args)]
pub struct StreamsFlag {
    /// Derive rivers and sub-catchments; a river starts where this many km² drain
    #[arg(long, value_name = "KM2", value_parser = contributing_area, group = "vectors", help_heading = "Water")]
    pub streams: Option<Area>,
}

impl OutletFlags {
    pub fn outlet(&self) -> Option<Outlet> {
        let point = self.outlet.as_ref()?;
        let mut outlet = Outlet::new([point[0], point[1]]).expect("parsed as finite");
        (outlet.crs, outlet.radius, outlet.allow_cut) = (self.outlet_crs.clone(), self.outlet_radius, self.allow_cut);
        Some(outlet)
    }
}

pub fn run(mut args: Args) -> anyhow::Result<()> {
    args.threads.start_pool()?;
    args.out.overwrite = args.overwrite;
    let (outlet, streams) = (args.outlet.outlet(), args.streams.streams);
    let (record, written) =
        rasputin::catchment(&args.dem.source(), outlet.expect("clap requires it"), streams, &args.out)?;
    if !args.quiet {
        writeln!(io::stderr(), "{}", summary(&record))?;
    }
    Ok(written.iter().try_for_each(|path| writeln!(io::stdout(), "{}", path.display()))?)
}

pub fn summary(RoutingRecord { outlet, streams }: &RoutingRecord) -> String {
    let outlet = outlet.as_ref().map(|outlet| {
        let (moved, radius, at) = (outlet.moved_m, outlet.radius_m, place(outlet.x, outlet.y));
        let cut = match outlet.cut_nodes {
            0 => String::new(),
            nodes => format!(", or more: the data ends at {} of its cells", count(nodes)),
        };
        format!(
            "the outlet moved {moved:.1} m (of at most {radius:.0}) to {at}; it drains {}{cut}",
            area(outlet.area_m2)
        )
    });
    let streams = streams.as_ref().map(|streams| {
        let (reaches, km, order) = (count(streams.reaches), streams.length_m / 1e3, streams.highest_order);
        format!("reaches: {reaches}, {km:.1} km in all, up to Strahler order {order}")
    });
    outlet.into_iter().chain(streams).collect::<Vec<_>>().join("\n")
}
