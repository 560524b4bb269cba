//! The flags that say which DEM to read and how, for every command that reads one.

use std::path::PathBuf;

use clap::ValueEnum;
use rasputin::{DemSource, Registration};

#[derive(clap::Args)]
pub struct DemFlags {
    /// A raster of heights, in any format that GDAL reads
    #[arg(long, value_name = "PATH", required = true, help_heading = "Input")]
    dem: Vec<PathBuf>,
    #[command(flatten)]
    reading: ReadingFlags,
}

impl DemFlags {
    pub fn source(&self) -> DemSource {
        self.reading.source(self.dem.clone())
    }
}

// All but the paths, which `info` takes with no flag.
#[derive(clap::Args)]
pub struct ReadingFlags {
    /// Put the samples of SRTM and its kin where they were surveyed, or at the centres of their POG cells
    /// [default: surveyed, or as a verified mesh says]
    #[arg(long, value_enum, help_heading = "Input")]
    registration: Option<RegistrationFlag>,
}

impl ReadingFlags {
    pub fn source(&self, paths: Vec<PathBuf>) -> DemSource {
        DemSource { paths, registration: self.registration.map(Into::into) }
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
