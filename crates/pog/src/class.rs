//! What a raster's values mean, which fixes how they aggregate and what an empty cell holds.

use std::fmt;
use std::str::FromStr;

use gdal::raster::GdalDataType;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    /// Amounts, which are summed.
    Extensive,
    /// Densities and shares, which are averaged.
    Intensive(Weighting),
    /// Labels, of which the commonest wins. Empty cells hold `none`.
    Categorical { none: i64 },
    /// Fields such as height: the plain mean of what is there.
    Covariate,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Weighting {
    #[default]
    Area,
    None,
}

impl Class {
    /// The specification's guess, for values that declare no class.
    pub fn guess(is_whole: bool) -> Self {
        if is_whole { Self::Categorical { none: 0 } } else { Self::Covariate }
    }

    /// What a POG holds where its input has no value. Only a covariate keeps NoData.
    pub fn empty_value(self) -> Option<i64> {
        match self {
            Self::Extensive | Self::Intensive(_) => Some(0),
            Self::Categorical { none } => Some(none),
            Self::Covariate => None,
        }
    }

    /// The type in which a POG stores an input of this type.
    pub fn stored_type(self, input: GdalDataType) -> GdalDataType {
        match self {
            Self::Extensive if input.is_integer() => GdalDataType::Int64,
            _ if input.is_integer() && input.is_signed() && input.bits() == 8 => GdalDataType::Int16,
            _ => input,
        }
    }
}

/// The NoData value that every POG of this type declares.
pub fn nodata_of(stored: GdalDataType) -> i128 {
    if stored.is_integer() && !stored.is_signed() { (1 << stored.bits()) - 1 } else { -9999 }
}

/// The word in `POG_VARIABLE_CLASS`.
impl fmt::Display for Class {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(match self {
            Self::Extensive => "extensive",
            Self::Intensive(_) => "intensive",
            Self::Categorical { .. } => "categorical",
            Self::Covariate => "covariate",
        })
    }
}

impl FromStr for Class {
    type Err = &'static str;

    /// Gives area weighting, and 0 as the none class.
    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let all = [Self::Extensive, Self::Intensive(Weighting::Area), Self::Categorical { none: 0 }, Self::Covariate];
        let named = all.into_iter().find(|class| text.trim().eq_ignore_ascii_case(&class.to_string()));
        named.ok_or("the classes are extensive, intensive, categorical and covariate")
    }
}
