//! The flags that say which DEM to read and how, for every command that reads one.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use clap::ValueEnum;
use rasputin::{BoundingBox, Crs, Declared, DemSource, HeightUnit, Registration, Rung};

use crate::numbers::coordinate;

#[derive(clap::Args)]
pub struct DemFlags {
    /// The DEM, in any format that GDAL reads: files, a folder or zip of tiles, or a web address
    #[arg(long, value_name = "PATH", required = true, num_args = 1.., help_heading = "Input")]
    dem: Vec<PathBuf>,
    #[command(flatten)]
    reading: ReadingFlags,
}

impl DemFlags {
    /// The path that outputs are named after, whichever order the paths are in.
    pub fn namesake(&self) -> &Path {
        self.dem.iter().min().expect("clap requires a path")
    }

    pub fn source(&self) -> DemSource {
        self.reading.source(self.dem.clone())
    }
}

// All but the paths, which `info` takes with no flag.
#[derive(clap::Args)]
pub struct ReadingFlags {
    /// The DEM's CRS, in place of the file's: a code, WKT, a PROJ string, a .prj file, or `local` for a site grid
    #[arg(long, value_name = "CRS", help_heading = "Input", hide_short_help = true)]
    dem_crs: Option<Crs>,
    /// The unit of the heights, in place of the file's [default: metres, unless the CRS is in feet]
    #[arg(long, value_enum, value_name = "UNIT", help_heading = "Input", hide_short_help = true)]
    z_unit: Option<UnitFlag>,
    /// A stored value that is NoData, besides the file's own; may be repeated
    #[arg(long, value_name = "V", allow_hyphen_values = true, help_heading = "Input", hide_short_help = true)]
    nodata: Vec<f64>,
    /// The band that holds the heights, counted from 1
    #[arg(long, value_name = "N", help_heading = "Input", hide_short_help = true)]
    band: Option<NonZeroUsize>,
    /// Resample the DEM to a global grid with cells of this size, such as 1/3, 1, 3 or 30; a POG gives its overview
    /// [default: the DEM's own grid]
    #[arg(long, value_name = "A", help_heading = "Input", hide_short_help = true)]
    arcseconds: Option<Rung>,
    /// Put the heights of SRTM, NASADEM or Copernicus where they were surveyed, or half a cell south-east, at the
    /// centres of their POG cells [default: surveyed]
    #[arg(long, value_enum, value_name = "WHERE", help_heading = "Input", hide_short_help = true)]
    registration: Option<RegistrationFlag>,

    /// Read only this box of the DEM
    #[arg(long, num_args = 4, value_names = ["XMIN", "YMIN", "XMAX", "YMAX"], action = clap::ArgAction::Set)]
    #[arg(allow_negative_numbers = true, value_parser = coordinate, help_heading = "Extent")]
    bbox: Option<Vec<f64>>,
    /// The CRS of the box; EPSG:4326 for longitude and latitude [default: the DEM's]
    #[arg(long, value_name = "CRS", requires = "bbox", help_heading = "Extent", hide_short_help = true)]
    bbox_crs: Option<Crs>,
}

impl ReadingFlags {
    pub fn source(&self, paths: Vec<PathBuf>) -> DemSource {
        let declared = Declared {
            crs: self.dem_crs.clone(),
            z_unit: self.z_unit.map(Into::into),
            nodata: self.nodata.clone(),
            band: self.band,
        };
        let sides = self.bbox.as_ref().and_then(|sides| sides.first_chunk::<4>());
        let bbox = sides.map(|&sides| BoundingBox { bounds: sides.into(), crs: self.bbox_crs.clone() });
        DemSource {
            paths,
            declared,
            bbox,
            arcseconds: self.arcseconds,
            registration: self.registration.map(Into::into),
        }
    }
}

#[derive(Clone, Copy, ValueEnum)]
enum UnitFlag {
    M,
    Ft,
    UsFt,
}

impl From<UnitFlag> for HeightUnit {
    fn from(flag: UnitFlag) -> Self {
        match flag {
            UnitFlag::M => Self::Metre,
            UnitFlag::Ft => Self::Foot,
            UnitFlag::UsFt => Self::UsSurveyFoot,
        }
    }
}

#[derive(Clone, Copy, ValueEnum)]
enum RegistrationFlag {
    Surveyed,
    Cell,
}

impl From<RegistrationFlag> for Registration {
    fn from(flag: RegistrationFlag) -> Self {
        match flag {
            RegistrationFlag::Surveyed => Self::Surveyed,
            RegistrationFlag::Cell => Self::Cell,
        }
    }
}
