//! POGs that no raster gives: the hectares of each cell, and a constant.

use std::path::{Path, PathBuf};

use gdal::raster::GdalDataType;
use rasputin_raster::ReadError;

use super::{DeriveError, Destination};
use crate::{ByRow, Class, Dem, DemSource, Entry, Extent, Metadata, Pog, Rung, WriteError, nodata_of};

/// The canonical hectares of some cells, as an extensive POG or subpog.
pub fn write_area(rung: Rung, extent: Extent, to: &Destination) -> Result<(), DeriveError> {
    to.ensure_free(&[])?;
    let pog = Pog { extent, ..Pog::global(rung, GdalDataType::Float64, Metadata::new(Class::Extensive)) };
    pog.write(&to.path, &ByRow(|row| rung.hectares(row))).map_err(|error| to.failure(error))
}

/// The cells that a subpog made from a raster would have, at its own rung unless one is given, and the raster's type.
pub fn cells_under(raster: &Path, rung: Option<Rung>) -> Result<(Rung, Extent, GdalDataType), ReadError> {
    let failure = |cause: String| ReadError { name: raster.display().to_string(), cause };
    let file = Dem::open_file(raster, &DemSource::new(raster))?;
    let rung = rung.or(file.rung).ok_or_else(|| failure("its cells are of no rung; give --arcseconds".into()))?;
    let entry = Entry::new::<f64>(file.grid(), rung, Class::Covariate).map_err(|error| failure(error.to_string()))?;
    let (globe, extent) = (rung.globe(), entry.extent);
    let wraps = extent.col < 0 || extent.end()[0] > globe.end()[0];
    let extent = if wraps { Extent { col: 0, cols: globe.cols, ..extent } } else { extent }.shared_with(globe);
    Ok((rung, extent.ok_or_else(|| failure("it is not on the globe".into()))?, file.header.data_type))
}

/// A POG or a subpog with one value in every cell of its base.
#[derive(Clone, Debug)]
pub struct Constant {
    pub rung: Rung,
    pub extent: Extent,
    pub class: Class,
    pub data_type: GdalDataType,
    /// As text, so that a large integer is not rounded.
    pub value: String,
}

impl Constant {
    /// None of `inputs` is replaced.
    pub fn write(&self, to: &Destination, inputs: &[PathBuf]) -> Result<(), DeriveError> {
        to.ensure_free(inputs)?;
        let (data_type, text) = (self.class.stored_type(self.data_type), self.value.trim());
        let pog = Pog { extent: self.extent, ..Pog::global(self.rung, data_type, Metadata::new(self.class)) };
        let value = text.parse::<f64>().ok().filter(|value| value.is_finite());
        let value = value.ok_or_else(|| to.refusal(format!("--value {text} is no number")))?;
        let written = if data_type.is_integer() {
            let exact = (value.fract() == 0.0 && value.abs() < 2_f64.powi(53)).then_some(value as i64);
            let whole = text.parse::<i64>().ok().or(exact).filter(|&whole| whole != i64::MIN);
            let whole = whole.ok_or_else(|| to.refusal(format!("{data_type} cannot hold {text}; give --type")))?;
            pog.write(&to.path, &ByRow(|_| whole))
        } else {
            pog.write(&to.path, &ByRow(|_| value))
        };
        written.map_err(|error| match error {
            WriteError::HoldsNoData(..) => {
                let nodata = nodata_of(data_type);
                to.refusal(format!("{nodata} is the NoData value of {data_type}; give another --value or --type"))
            }
            other => to.failure(other),
        })
    }
}
