//! `rasputin pog zonal`: its flags, and its table.

use std::io::{self, BufWriter, Write};
use std::path::PathBuf;

use rasputin::Source;
use rasputin_pog::{Amount, Class, Statistic, Zonal, Zone, zonal};
use serde_json::{Map, Number, Value};

const EXAMPLES: &str = "\
Examples:
  rasputin pog zonal maize.tif --zones countries.gpkg#iso3 > maize.csv
  rasputin pog zonal land_cover.tif --zones basin_ids.tif --json";

/// Print a POG's statistics for each zone, as CSV
#[derive(clap::Args)]
#[command(before_help = EXAMPLES)]
pub struct Args {
    /// A POG, a subpog or the VRT of a tile set
    values: PathBuf,
    /// Polygons as FILE[@LAYER][#FIELD], or a categorical POG at a rung that nests
    #[arg(long, value_name = "SOURCE")]
    zones: Source,
    /// For a raster on a rung that is not a POG: extensive, intensive, categorical or covariate
    #[arg(long, value_name = "C")]
    class: Option<Class>,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let zonal = zonal(&args.values, args.class, &args.zones)?;
    if zonal.is_cut {
        writeln!(io::stderr(), "zones reach beyond {}, and only the part inside counts", args.values.display())?;
    }
    let (columns, rows) = (columns(&zonal), zonal.zones.iter().flat_map(|zone| rows(zone, zonal.has_observed_area)));
    let mut out = BufWriter::new(io::stdout().lock());
    if args.json {
        let objects: Vec<Map<_, _>> =
            rows.map(|row| columns.iter().map(|&name| name.into()).zip(row).collect()).collect();
        writeln!(out, "{}", serde_json::to_string_pretty(&objects)?)?;
    } else {
        writeln!(out, "{}", columns.join(","))?;
        for row in rows {
            writeln!(out, "{}", row.iter().map(cell).collect::<Vec<_>>().join(","))?;
        }
    }
    Ok(out.flush()?)
}

fn columns(zonal: &Zonal) -> Vec<&'static str> {
    let own: &[_] = match zonal.class {
        Class::Extensive => &["sum"],
        Class::Intensive(_) => &["mean"],
        Class::Categorical { .. } => &["class", "class_hectares"],
        Class::Covariate => &["mean", "min", "max"],
    };
    [&["zone", "hectares"], zonal.has_observed_area.then_some("coverage").as_slice(), own].concat()
}

/// One row, or one for each class.
fn rows(zone: &Zone, has_coverage: bool) -> Vec<Vec<Value>> {
    let own: Vec<Vec<Value>> = match &zone.statistic {
        &Statistic::Sum(Amount::Exact(sum)) => {
            vec![vec![Number::from_i128(sum).map_or(sum.to_string().into(), Value::Number)]]
        }
        &Statistic::Sum(Amount::Real(sum)) => vec![vec![sum.into()]],
        &Statistic::Mean(mean) => vec![vec![mean.into()]],
        Statistic::Hectares(classes) if classes.is_empty() => vec![vec![Value::Null; 2]],
        Statistic::Hectares(classes) => classes.iter().map(|(&class, &area)| vec![class.into(), area.into()]).collect(),
        Statistic::Spread(spread) => vec![spread.map_or([None; 3], |spread| spread.map(Some)).map(Value::from).into()],
    };
    let shared =
        [zone.name.clone().into(), zone.hectares.into()].into_iter().chain(has_coverage.then(|| zone.coverage.into()));
    own.into_iter().map(|own| shared.clone().chain(own).collect()).collect()
}

fn cell(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => rasputin_mesh::csv_text(text),
        number => number.to_string(),
    }
}
