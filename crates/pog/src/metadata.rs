//! The `POG_*` items of a file: its class, its companions and its registration shift.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use crate::{Class, Rung, Shift, Weighting};

const CLASS: &str = "POG_VARIABLE_CLASS";
const WEIGHTING: &str = "POG_INTENSIVE_WEIGHTING";
const DENOMINATOR: &str = "POG_DENOMINATOR";
const OBSERVED_AREA: &str = "POG_OBSERVED_AREA";
const NONE_CLASS: &str = "POG_CATEGORICAL_NONE_VALUE";
const SHIFT: &str = "POG_REGISTRATION_SHIFT";
const SHIFT_RUNG: &str = "POG_REGISTRATION_SHIFT_ARCSECONDS";
const WHOLE_CELLS: &str = "ha_per_cell";

/// Its paths can be opened as they are. In a file they are relative to the file's folder.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Metadata {
    pub class: Class,
    /// The POG of hectares that weights an intensive. None stands for the cells' own hectares.
    pub denominator: Option<PathBuf>,
    /// The POG of the hectares observed in each cell.
    pub observed_area: Option<PathBuf>,
    pub shift: Option<Shift>,
}

impl Metadata {
    pub fn new(class: Class) -> Self {
        Self { class, denominator: None, observed_area: None, shift: None }
    }

    /// From the items (`Header::metadata`) of the file `pog`, which lies on `rung`. None if it declares no class.
    pub fn read(items: &BTreeMap<String, String>, pog: &Path, rung: Rung) -> Result<Option<Self>, String> {
        let item = |key: &str| items.get(key).map(|value| value.trim()).filter(|value| !value.is_empty());
        let wrong = |key: &str, rule: &str| format!("its {key} is '{}'; {rule}", items[key]);
        let Some(class) = item(CLASS) else { return Ok(None) };
        let mut class = class.parse().map_err(|rule| wrong(CLASS, rule))?;
        match (&mut class, item(WEIGHTING), item(NONE_CLASS)) {
            (Class::Intensive(_), Some("area"), _) => {}
            (Class::Intensive(weighting), Some("none"), _) => *weighting = Weighting::None,
            (Class::Intensive(_), Some(_), _) => return Err(wrong(WEIGHTING, "it must be area or none")),
            (Class::Categorical { none }, _, Some(value)) => {
                *none = value.parse().map_err(|_| wrong(NONE_CLASS, "it must be a whole number"))?;
            }
            _ => {}
        }
        let beside = |path: &str| pog.parent().unwrap_or(pog).join(path);
        let is_weighted = class == Class::Intensive(Weighting::Area);
        Ok(Some(Self {
            class,
            denominator: item(DENOMINATOR).filter(|&name| is_weighted && name != WHOLE_CELLS).map(beside),
            observed_area: item(OBSERVED_AREA).map(beside),
            shift: recorded_shift(items, rung),
        }))
    }

    /// The items for a file that is to be written at `pog`.
    pub fn items(&self, pog: &Path) -> BTreeMap<String, String> {
        let relative = |path: &PathBuf| relative_to_folder_of(pog, path).to_string_lossy().into_owned();
        let mut items = vec![(CLASS, self.class.to_string())];
        match self.class {
            Class::Intensive(Weighting::Area) => {
                let denominator = self.denominator.as_ref().map_or(WHOLE_CELLS.into(), relative);
                items.extend([(WEIGHTING, "area".into()), (DENOMINATOR, denominator)]);
            }
            Class::Intensive(Weighting::None) => items.push((WEIGHTING, "none".into())),
            Class::Categorical { none } if none != 0 => items.push((NONE_CLASS, none.to_string())),
            _ => {}
        }
        items.extend(self.observed_area.as_ref().map(|path| (OBSERVED_AREA, relative(path))));
        if let Some(shift) = self.shift {
            items.push((SHIFT, Shift::CELLS.into()));
            items.extend(shift.applied_at.map(|rung| (SHIFT_RUNG, rung.arcseconds().to_string())));
        }
        items.into_iter().map(|(key, value)| (key.into(), value)).collect()
    }
}

pub(crate) fn recorded_shift(items: &BTreeMap<String, String>, own: Rung) -> Option<Shift> {
    items.get(SHIFT)?;
    let applied_at = match items.get(SHIFT_RUNG) {
        Some(arcseconds) => Rung::from_arcseconds(arcseconds),
        // Point-registered products come at 3 arcseconds or finer; a coarser file was aggregated after its shift.
        None => (own.arcseconds() <= 3.into()).then_some(own),
    };
    Some(Shift { applied_at })
}

/// The way from the folder of `file` to `target`. Neither need exist yet.
pub fn relative_to_folder_of(file: &Path, target: &Path) -> PathBuf {
    let real_folder = |path: &Path| {
        let mut folder = std::path::absolute(path).unwrap_or_else(|_| path.into());
        folder.pop();
        folder.canonicalize().unwrap_or(folder)
    };
    let to = real_folder(target);
    let way = pathdiff::diff_paths(&to, real_folder(file)).unwrap_or(to);
    way.components().chain(target.components().next_back()).collect()
}
