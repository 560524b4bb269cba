//! A POG or a subpog that others are cut from.

use std::path::{Path, PathBuf};

use rasputin_raster::{Header, ReadError};

use crate::{Band, Dem, DemSource, Extent, Legend, Metadata, Placed, Pog, Value};

pub(super) struct Original {
    pub path: PathBuf,
    pub pog: Pog,
    header: Header,
}

impl Original {
    pub fn open(path: &Path) -> Result<Self, ReadError> {
        let failure = |cause| ReadError { name: path.display().to_string(), cause };
        let no_pog = |cause| failure(format!("it is no POG, since {cause}; make it one with `pog make`"));
        let file = Dem::open_file(path, &DemSource::new(path))?;
        let rung = file.grid().aligned.filter(|_| !file.is_point_registered() && file.header.reversed == [false; 2]);
        let [col, row] = file.geometry.first.map(|index| index as i64);
        let extent = Extent { row, col, ..Extent::of_shape(file.geometry.shape) };
        let rung = rung.filter(|rung| extent.shared_with(rung.globe()) == Some(extent));
        let rung = rung.ok_or_else(|| no_pog("it does not lie on the global grid of a rung"))?;
        let metadata = Metadata::read(&file.header.metadata, path, rung).map_err(failure)?;
        let metadata = metadata.ok_or_else(|| no_pog("it declares no class"))?;
        let (data_type, legend) = (metadata.class.stored_type(file.header.data_type), Legend::of(path, 1)?);
        Ok(Self { path: path.into(), pog: Pog { rung, extent, data_type, metadata, legend }, header: file.header })
    }

    /// The file, its sidecars and its companions.
    pub fn files(&self) -> Vec<PathBuf> {
        let Metadata { denominator, observed_area, .. } = &self.pog.metadata;
        self.header.files.iter().chain(denominator).chain(observed_area).cloned().collect()
    }

    pub fn cells<V: Value>(&self) -> Placed<Band, V> {
        Placed { source: Band::new(&self.path, &self.header), extent: self.pog.extent, outside: V::MISSING }
    }

    pub fn weights(&self) -> Result<Option<Placed<Band, f64>>, ReadError> {
        self.pog.metadata.denominator.as_ref().map(|path| Placed::open(path, self.pog.rung, 0.0)).transpose()
    }
}
