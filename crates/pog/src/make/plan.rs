//! Settles a POG's class, rung, type and extent from its input's header.

use gdal::raster::GdalDataType;

use super::input::Input;
use super::{Make, MakeError};
use crate::{Class, Entry, Extent, Metadata, Pog, Rung, Value};

impl Make {
    pub(super) fn plan<V: Value>(&self, input: &Input, notes: &mut Vec<String>) -> Result<(Pog, Entry), MakeError> {
        let (class, header) = (self.class_of(input)?, &input.file.header);
        if self.class.is_none() && input.metadata.is_none() {
            notes.push(format!("it declares no class, and is taken as {class}; say which it is with --class"));
        }
        let rung = self.arcseconds.or(input.file.rung).map_or_else(|| Err(no_rung(input)?), Ok::<_, MakeError>)?;
        let entry = Entry::new::<V>(input.grid(self.no_shift), rung, class)?;

        let mut legend = input.legend.clone();
        let mut own_type = if header.signed_bytes { GdalDataType::Int16 } else { header.data_type };
        if self.unscales(input)? {
            (legend.scaling, own_type) = (None, GdalDataType::Float64);
        }
        let data_type = class.stored_type(self.data_type.unwrap_or(own_type));
        let (globe, mut extent) = (rung.globe(), if self.subpog { input.footprint(&entry) } else { rung.globe() });
        extent.col = extent.col.rem_euclid(globe.cols as i64);
        if extent.end()[0] > globe.end()[0] {
            notes.push("it crosses 180 degrees, so the subpog goes all round the globe".into());
            extent = Extent { col: 0, cols: globe.cols, ..extent };
        }
        let metadata = Metadata { shift: entry.shift, ..Metadata::new(class) };
        Ok((Pog { rung, extent, data_type, metadata, legend }, entry))
    }

    fn class_of(&self, input: &Input) -> Result<Class, MakeError> {
        let own = input.metadata.as_ref().map(|metadata| metadata.class);
        // A file of the class that is asked for keeps its own weighting or none class.
        let own = own.filter(|own| self.class.is_none_or(|asked| asked.to_string() == own.to_string()));
        let guess = Class::guess(input.is_whole());
        let class = own.or(self.class).unwrap_or(guess);
        match (class, self.weighting, self.none_class) {
            (_, None, None) => Ok(class),
            (Class::Intensive(_), Some(weighting), None) => Ok(Class::Intensive(weighting)),
            (Class::Categorical { .. }, None, Some(none)) => Ok(Class::Categorical { none }),
            _ => Err(MakeError::Refused(format!(
                "it is {class}; --weighting is only for --class intensive, and --none-class for --class categorical"
            ))),
        }
    }

    /// Sums and empty cells must be true amounts, so these classes store what a scale and an offset stand for.
    pub(super) fn unscales(&self, input: &Input) -> Result<bool, MakeError> {
        Ok(input.legend.scaling.is_some() && matches!(self.class_of(input)?, Class::Extensive | Class::Intensive(_)))
    }
}

fn no_rung(input: &Input) -> Result<MakeError, MakeError> {
    let (grid, rungs) = (input.grid(false), Rung::all());
    let entry = Entry::new::<f64>(grid, rungs[rungs.len() - 1], Class::Covariate)?;
    let degrees = entry.rung.degrees() / entry.coarsening;
    let distance = |rung: &Rung| (rung.degrees() / degrees).ln().abs();
    let nearest = rungs.into_iter().min_by(|a, b| distance(a).total_cmp(&distance(b))).expect("there are rungs");
    let ([dx, dy], crs) = (grid.geometry.spacing, grid.crs.expect("an entry needs one"));
    Ok(MakeError::Refused(format!(
        "its cells of {} x {} in {crs} lie on no rung, as the global grids of POGs are called; resample it to the nearest with --arcseconds {}",
        dx as f32,
        dy as f32,
        nearest.arcseconds()
    )))
}
