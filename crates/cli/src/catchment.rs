//! `rasputin catchment`, and the flags and summary that it shares with `mesh`.

use std::io::{self, Write};

use clap::ArgGroup;
use clap::builder::{PathBufValueParser, TypedValueParser};
use rasputin::{Area, CatchmentFile, Crs, Distance, Outlet, Routing, RoutingRecord};

use crate::dem_flags::DemFlags;
use crate::mesh_flags::distance;
use crate::report::{area, count, place};
use crate::threads::ThreadsFlag;

const EXAMPLES: &str = "\
Examples:
  rasputin catchment --dem dem.tif --outlet 2670837 1157187 --out basin.gpkg
  rasputin catchment --dem tiles/ --outlet 10.4 61.1 --outlet-crs EPSG:4326 --streams 2 --out basin.gpkg";

/// Find the catchment above a point, with its sub-catchments and streams
#[derive(clap::Args)]
#[command(before_help = EXAMPLES, allow_negative_numbers = true)]
#[command(group = ArgGroup::new("vectors").multiple(true), mut_arg("outlet", |outlet| outlet.required(true)))]
pub struct Args {
    #[command(flatten)]
    dem: DemFlags,
    #[command(flatten)]
    routing: RoutingFlags,

    /// A .gpkg with the layers catchment, subcatchments and streams, or a .geojson with the last two beside it
    #[arg(long, value_name = "FILE", value_parser = PathBufValueParser::new().try_map(CatchmentFile::new))]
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
pub struct RoutingFlags {
    /// Take the catchment above this point, with x as the easting or longitude
    #[arg(long, num_args = 2, value_names = ["X", "Y"], action = clap::ArgAction::Set, value_parser = finite)]
    #[arg(allow_negative_numbers = true, group = "vectors", help_heading = "Extent")]
    outlet: Option<Vec<f64>>,
    /// The CRS of the outlet [default: the DEM's]
    #[arg(long, value_name = "CRS", requires = "outlet", help_heading = "Extent")]
    outlet_crs: Option<Crs>,
    /// How many metres the outlet may move to a stream [default: 100, or two cells if that is more]
    #[arg(long, value_name = "M", value_parser = distance, requires = "outlet", help_heading = "Extent")]
    outlet_radius: Option<Distance>,
    /// Accept a catchment that the DEM's edge or NoData cuts off
    #[arg(long, requires = "outlet", help_heading = "Extent")]
    allow_cut: bool,
    /// Derive rivers and sub-catchments; a river starts where this many km² drain
    #[arg(long, value_name = "KM2", value_parser = square_kilometres, group = "vectors", help_heading = "Water")]
    streams: Option<Area>,
}

fn finite(text: &str) -> anyhow::Result<f64> {
    Some(text.parse::<f64>()?).filter(|number| number.is_finite()).ok_or(anyhow::anyhow!("it must be finite"))
}

fn square_kilometres(text: &str) -> anyhow::Result<Area> {
    Area::new(text.parse::<f64>()? * 1e6).map_err(|_| anyhow::anyhow!("the area must be over 0 km², and finite"))
}

impl RoutingFlags {
    pub fn routing(&self) -> Routing {
        let outlet = self.outlet.as_ref().map(|point| {
            let mut outlet = Outlet::new([point[0], point[1]]).expect("parsed as finite");
            (outlet.crs, outlet.radius, outlet.allow_cut) =
                (self.outlet_crs.clone(), self.outlet_radius, self.allow_cut);
            outlet
        });
        Routing { outlet, streams: self.streams }
    }
}

pub fn run(mut args: Args) -> anyhow::Result<()> {
    args.threads.start_pool()?;
    args.out.overwrite = args.overwrite;
    let Routing { outlet, streams } = args.routing.routing();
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
            nodes => format!(", or more: the data ends at {} of its nodes", count(nodes)),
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
