//! The criteria of what a file declares: registration, class, NoData, companions and sidecars.

use std::fs;
use std::path::Path;

use gdal::raster::GdalDataType;

use super::report::{Finding, ensure};
use super::subject::Subject;
use crate::{Class, Rung, Shift, Weighting, nodata_of};

const OWN_AREA: &str = "ha_per_cell";

impl Subject {
    pub fn item(&self, key: &str) -> Option<&str> {
        self.header.metadata.get(key).map(String::as_str)
    }

    pub fn registration(&self) -> Finding {
        let registration = self.item("AREA_OR_POINT").unwrap_or("Area");
        ensure!(registration.eq_ignore_ascii_case("area"), "AREA_OR_POINT is {registration}, not Area");
        let Some(shift) = self.item("POG_REGISTRATION_SHIFT") else { return Ok("area".into()) };
        ensure!(shift == Shift::CELLS, "POG_REGISTRATION_SHIFT is {shift}, not {}", Shift::CELLS);
        if let Some(at) = self.item("POG_REGISTRATION_SHIFT_ARCSECONDS") {
            ensure!(Rung::from_arcseconds(at).is_some(), "POG_REGISTRATION_SHIFT_ARCSECONDS is {at}, which is no rung");
        }
        Ok(format!("area, shifted by {shift} cells"))
    }

    pub fn class(&self) -> Result<Class, String> {
        let word = self.item("POG_VARIABLE_CLASS").ok_or("POG_VARIABLE_CLASS is missing")?;
        let class = word.parse().ok().filter(|class: &Class| class.to_string() == word);
        Ok(match class.ok_or_else(|| format!("POG_VARIABLE_CLASS is {word}, which is no class"))? {
            Class::Intensive(_) => match self.item("POG_INTENSIVE_WEIGHTING").unwrap_or("missing") {
                "area" if self.item("POG_DENOMINATOR").is_none() => return Err("POG_DENOMINATOR is missing".into()),
                "area" => Class::Intensive(Weighting::Area),
                "none" => Class::Intensive(Weighting::None),
                other => return Err(format!("POG_INTENSIVE_WEIGHTING is {other}; it must be area or none")),
            },
            Class::Categorical { .. } => {
                let none = self.item("POG_CATEGORICAL_NONE_VALUE").unwrap_or("0");
                let fault = |_| format!("POG_CATEGORICAL_NONE_VALUE is {none}, which is no integer");
                Class::Categorical { none: none.parse().map_err(fault)? }
            }
            class => class,
        })
    }

    pub fn data_type(&self, class: Class) -> Finding {
        let found = self.header.data_type;
        ensure!(!self.header.signed_bytes, "signed bytes cannot hold the NoData value; a POG stores them as Int16");
        let due = class.stored_type(found);
        ensure!(found == due || found == GdalDataType::UInt64, "{found}, which a {class} POG stores as {due}");
        Ok(found.to_string())
    }

    pub fn nodata(&self) -> Finding {
        let (data_type, due) = (self.header.data_type, nodata_of(self.header.data_type));
        let found = self.header.nodata.ok_or_else(|| format!("it declares none, and that of {data_type} is {due}"))?;
        ensure!(found == due as f64, "it declares {found}, and that of {data_type} is {due}");
        Ok(due.to_string())
    }

    /// The observed area that a key names, which must cover this file's cells.
    pub fn companion(&self, key: &str) -> Result<Option<Self>, String> {
        let Some(name) = self.item(key).filter(|&name| name != OWN_AREA) else { return Ok(None) };
        ensure!(Path::new(name).is_relative(), "{key} is {name}, which is not relative to the file's folder");
        let path = self.path.parent().unwrap_or(Path::new("")).join(name);
        let other = Self::open(&path).map_err(|cause| format!("{key} names {name}: {cause}"))?;
        ensure!(other.class() == Ok(Class::Extensive), "{key} names {name}, which is not an extensive POG");
        let covers = self.frame().ok().zip(other.frame().ok()).is_some_and(|(own, its)| {
            let has_levels = its.levels(&other.tiff.levels()).is_ok();
            has_levels && own.rung == its.rung && own.extent.shared_with(its.extent) == Some(own.extent)
        });
        ensure!(covers, "{key} names {name}, which is no POG over the same cells");
        Ok(Some(other))
    }

    pub fn companions(&self) -> Finding {
        self.companion("POG_OBSERVED_AREA")?;
        if self.item("POG_DENOMINATOR") != self.item("POG_OBSERVED_AREA") {
            self.companion("POG_DENOMINATOR")?;
        }
        Ok(self.item("POG_OBSERVED_AREA").unwrap_or("none").into())
    }

    /// GDAL prefers what these say to what the file says.
    pub fn sidecars(&self) -> Finding {
        let beside = |suffix: &str| {
            let mut name = self.path.clone().into_os_string();
            name.push(suffix);
            name
        };
        for suffix in [".ovr", ".msk"] {
            ensure!(!Path::new(&beside(suffix)).exists(), "{} lies beside it; delete it", beside(suffix).display());
        }
        let text = fs::read(beside(".aux.xml")).unwrap_or_default();
        let text = String::from_utf8_lossy(&text);
        let shadows = ["STATISTICS_", "POG_", "<GeoTransform", "<SRS", "<NoDataValue"].iter().any(|k| text.contains(k));
        ensure!(!shadows, "{} shadows its statistics or its header; delete it", beside(".aux.xml").display());
        Ok("none shadows it".into())
    }
}
