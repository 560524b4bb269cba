//! The way a user names a layer and a field: `FILE[@LAYER][#FIELD]`.

use std::fmt;
use std::path::{Path, PathBuf};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Source {
    pub file: PathBuf,
    pub layer: Option<String>,
    pub field: Option<String>,
}

impl From<&str> for Source {
    /// A file's name may hold `@` and `#` itself, so the longest start of `text` that exists is the file.
    fn from(text: &str) -> Self {
        let marks = || text.match_indices(['@', '#']).map(|(index, _)| index);
        let existing = marks().chain([text.len()]).rfind(|&end| Path::new(&text[..end]).exists());
        let in_last_part = || marks().find(|&end| !text[end..].contains('/'));
        let (file, rest) = text.split_at(existing.or_else(in_last_part).unwrap_or(text.len()));
        let (layer, field) = match rest.strip_prefix('#') {
            Some(field) => ("", Some(field)),
            None => rest.rsplit_once('#').map_or((rest, None), |(layer, field)| (layer, Some(field))),
        };
        Self { file: file.into(), layer: layer.strip_prefix('@').map(String::from), field: field.map(String::from) }
    }
}

impl fmt::Display for Source {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{}", self.file.display())?;
        self.layer.iter().try_for_each(|layer| write!(formatter, "@{layer}"))?;
        self.field.iter().try_for_each(|field| write!(formatter, "#{field}"))
    }
}
