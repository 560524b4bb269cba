//! What a user asks for: `NAME[:CLASS]=SOURCE`.

use std::str::FromStr;

use rasputin_pog::Class;
use rasputin_vector::Source;

use crate::AttributeError;

#[derive(Clone, Debug)]
pub struct Attribute {
    pub(crate) name: String,
    pub(crate) class: Option<Class>,
    pub(crate) source: Source,
}

impl Attribute {
    /// The field of a raster's source is the number of a band.
    pub fn new(name: &str, class: Option<Class>, source: Source) -> Result<Self, String> {
        if !(name.starts_with(char::is_alphabetic) && name.chars().all(|own| own.is_alphanumeric() || own == '_')) {
            return Err("the name must start with a letter, and hold only letters, digits and _".into());
        }
        Ok(Self { name: name.into(), class, source })
    }

    pub(crate) fn error(&self, cause: String) -> AttributeError {
        AttributeError { name: self.name.clone(), origin: self.source.to_string(), cause }
    }

    /// What to do about values that are no classes.
    pub(crate) fn other_classes(&self) -> String {
        format!("for a mean give --attribute {0}:covariate=..., and for a sum {0}:extensive=...", self.name)
    }
}

impl FromStr for Attribute {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let parts = text.split_once('=').filter(|(_, source)| !source.is_empty());
        let (head, source) = parts.ok_or("give a name and a source, as in cover=nlcd.tif or soil=soils.shp#UNIT")?;
        match head.split_once(':') {
            Some((name, class)) => Self::new(name, Some(class.parse()?), source.into()),
            None => Self::new(head, None, source.into()),
        }
    }
}
