//! `rasputin pog make`.

use std::io::{self, Write};
use std::num::NonZeroUsize;
use std::path::PathBuf;

use anyhow::{anyhow, bail, ensure};
use gdal::raster::GdalDataType;
use rasputin_pog::{Class, Cleaning, Job, Made, Make, Method, ObservedArea, Rung, Weighting};
use rasputin_raster::{Crs, Declared};
use rayon::prelude::*;

const EXAMPLES: &str = "\
Examples:
  rasputin pog make crops.tif crops_pog.tif --class extensive
  rasputin pog make nlcd.tif cover.tif --class categorical --arcseconds 1 --subpog
  rasputin pog make tiles/*.hgt pogs/ --class covariate --subpog";

/// Turn rasters into POGs
#[derive(clap::Args)]
#[command(before_help = EXAMPLES)]
#[command(override_usage = "rasputin pog make [OPTIONS] IN OUT.tif
       rasputin pog make [OPTIONS] IN... FOLDER/
       rasputin pog make [OPTIONS] --in-place IN...")]
pub struct Args {
    /// Rasters, or the VRTs of tile sets, and then the output: a file, or a folder
    #[arg(value_name = "PATH", required = true)]
    paths: Vec<PathBuf>,

    /// What the values are: extensive (amounts), intensive (shares, densities), categorical (classes) or covariate
    /// (heights, temperatures) [default: the file's, or else a guess]
    #[arg(long, help_heading = "Values")]
    class: Option<Class>,
    /// How an intensive is averaged [default: area]
    #[arg(long, value_parser = ["area", "none"], help_heading = "Values")]
    weighting: Option<String>,
    /// What the empty cells of a categorical hold [default: 0]
    #[arg(long, value_name = "V", allow_negative_numbers = true, help_heading = "Values")]
    none_class: Option<i64>,
    /// The type to store, such as Byte, Int16 or Float32 [default: the input's; Int64 for an extensive of integers]
    #[arg(long = "type", value_name = "TYPE", value_parser = data_type, help_heading = "Values")]
    data_type: Option<GdalDataType>,
    /// `derive` writes the hectares that are not NoData beside the output; a path attaches such a POG
    #[arg(long, value_name = "derive|POG", help_heading = "Values")]
    observed_area: Option<PathBuf>,

    /// The cell size (rung), such as 3, 1/3 or 0.3 [default: the input's, if it is one]
    #[arg(long, value_name = "A", help_heading = "Grid")]
    arcseconds: Option<Rung>,
    /// Cover only the input, snapped outward to cells, and not the globe
    #[arg(long, help_heading = "Grid")]
    subpog: bool,
    /// Resample SRTM and its kin, instead of shifting their samples by half a cell
    #[arg(long, help_heading = "Grid")]
    no_shift: bool,

    /// The input's CRS, in place of the file's
    #[arg(long, alias = "dem-crs", help_heading = "Input")]
    crs: Option<Crs>,
    /// The band, counted from 1
    #[arg(long, value_name = "N", help_heading = "Input")]
    band: Option<NonZeroUsize>,
    /// A stored value that is NoData, besides the file's own; may be repeated
    #[arg(long, value_name = "V", allow_hyphen_values = true, help_heading = "Input")]
    nodata: Vec<f64>,
    /// Stored values above this are NoData
    #[arg(long, value_name = "V", allow_hyphen_values = true, value_parser = number, help_heading = "Input")]
    nodata_above: Option<f64>,
    /// Stored values below this are NoData
    #[arg(long, value_name = "V", allow_hyphen_values = true, value_parser = number, help_heading = "Input")]
    nodata_below: Option<f64>,
    /// Replace stored values, as in 10=1,20=2
    #[arg(long, value_name = "OLD=NEW", value_delimiter = ',', value_parser = replacement)]
    #[arg(allow_hyphen_values = true, help_heading = "Input")]
    reclassify: Vec<[f64; 2]>,

    /// Replace each input with its POG
    #[arg(long, help_heading = "Output")]
    in_place: bool,
    /// Replace files that another program wrote
    #[arg(long, help_heading = "Output")]
    overwrite: bool,
    /// Write anew even if the input already conforms
    #[arg(long, help_heading = "Output")]
    force: bool,
    /// Print no line for each file
    #[arg(long, help_heading = "Run")]
    quiet: bool,
}

pub(super) fn data_type(name: &str) -> Result<GdalDataType, &'static str> {
    let known = GdalDataType::from_name(name).ok().filter(|kind| kind.is_integer() || kind.is_floating());
    known.ok_or("the types are Byte, UInt16, Int16, UInt32, Int32, UInt64, Int64, Float32 and Float64")
}

fn number(text: &str) -> Result<f64, &'static str> {
    text.trim().parse().ok().filter(|value: &f64| value.is_finite()).ok_or("it is not a number")
}

fn replacement(text: &str) -> Result<[f64; 2], &'static str> {
    let (old, new) = text.split_once('=').ok_or("give pairs such as 10=1")?;
    Ok([number(old)?, number(new)?])
}

impl Args {
    fn jobs(&self) -> anyhow::Result<Vec<Job>> {
        let (last, inputs) = self.paths.split_last().expect("clap requires a path");
        let is_folder = last.is_dir() || last.to_string_lossy().ends_with('/');
        Ok(match inputs {
            _ if self.in_place => self.paths.iter().map(|path| Job::in_place(path)).collect(),
            [] => bail!("name an output after {}, or add --in-place", last.display()),
            _ if is_folder => {
                std::fs::create_dir_all(last).map_err(|error| anyhow!("cannot create {}: {error}", last.display()))?;
                inputs.iter().map(|input| Job::into_folder(input, last)).collect()
            }
            [input] => vec![Job::new(input, last)],
            _ => bail!("several inputs need a folder last, such as pogs/, or --in-place"),
        })
    }

    fn settings(self) -> Make {
        let observed = |path: PathBuf| {
            if path.as_os_str() == "derive" { ObservedArea::Derive } else { ObservedArea::Attach(path) }
        };
        Make {
            class: self.class,
            weighting: self.weighting.map(|word| if word == "none" { Weighting::None } else { Weighting::Area }),
            none_class: self.none_class,
            data_type: self.data_type,
            arcseconds: self.arcseconds,
            subpog: self.subpog,
            no_shift: self.no_shift,
            cleaning: Cleaning { above: self.nodata_above, below: self.nodata_below, reclassify: self.reclassify },
            observed_area: self.observed_area.map(observed),
            declared: Declared { crs: self.crs, nodata: self.nodata, band: self.band, z_unit: None },
            force: self.force,
            overwrite: self.overwrite,
        }
    }
}

/// A file that fails does not stop the others.
pub fn run(args: Args) -> anyhow::Result<()> {
    let (jobs, quiet, make) = (args.jobs()?, args.quiet, args.settings());
    make.check_apart(&jobs)?;
    let attempt = |job: &Job| {
        let input = job.input.display();
        let made = make.run(job).map_err(|error| {
            let cause = error.to_string();
            anyhow!("cannot make a POG of {input}: {}", cause.trim_start_matches(&format!("cannot read {input}: ")))
        })?;
        made.notes.iter().for_each(|note| say(format!("warning: {input}: {note}")));
        if !quiet {
            say(format!("{}: {}", job.output.display(), summary(&made)));
        }
        Ok(())
    };
    if let [only] = &jobs[..] {
        return attempt(only);
    }
    let failures =
        jobs.par_iter().filter_map(|job| attempt(job).err()).map(|error| say(format!("error: {error}"))).count();
    ensure!(failures == 0, "{failures} of {} inputs failed", jobs.len());
    Ok(())
}

fn say(line: String) {
    let _ = writeln!(io::stderr(), "{line}");
}

fn summary(Made { pog, method, .. }: &Made) -> String {
    let kind = if pog.extent == pog.rung.globe() { "POG" } else { "subpog" };
    let how = match method {
        None => "already conforms".into(),
        Some(Method::Copy) => "not resampled".into(),
        Some(method) => format!("by {method}"),
    };
    let shift = pog.metadata.shift.map(|shift| format!(", shifted {shift}")).unwrap_or_default();
    format!("{} {kind} of {} at {}, {how}{shift}", pog.metadata.class, pog.data_type, pog.rung)
}
