//! What a check found, criterion by criterion.

use std::fmt;
use std::str::FromStr;

use crate::Rung;

/// What holds, or what does not.
pub(super) type Finding = Result<String, String>;

macro_rules! ensure {
    ($holds:expr, $($fault:tt)+) => {
        let holds: bool = $holds;
        if !holds {
            return Err(format!($($fault)+));
        }
    };
}
pub(super) use ensure;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    Pass,
    Fail,
    /// Another criterion failed, and this one rests on it.
    Skipped,
}

#[derive(Clone, Debug)]
pub struct Criterion {
    pub name: &'static str,
    pub outcome: Outcome,
    pub detail: String,
}

impl Criterion {
    pub(super) fn new(name: &'static str, finding: Finding) -> Self {
        let outcome = if finding.is_ok() { Outcome::Pass } else { Outcome::Fail };
        Self { name, outcome, detail: finding.unwrap_or_else(|fault| fault) }
    }

    pub(super) fn skipped(name: &'static str) -> Self {
        Self { name, outcome: Outcome::Skipped, detail: "rests on a criterion that failed".into() }
    }

    pub(super) fn if_judged(name: &'static str, finding: Option<Finding>) -> Self {
        finding.map_or_else(|| Self::skipped(name), |finding| Self::new(name, finding))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Pog,
    Subpog,
    Tile,
    TileSet,
}

#[derive(Clone, Debug)]
pub struct Report {
    /// What its extent makes it, if it lies on a rung's grid.
    pub kind: Option<Kind>,
    pub rung: Option<Rung>,
    pub criteria: Vec<Criterion>,
}

impl Report {
    pub fn passes(&self) -> bool {
        self.criteria.iter().all(|criterion| criterion.outcome == Outcome::Pass)
    }

    /// The names of the criteria that fail.
    pub fn failures(&self) -> Vec<&'static str> {
        self.criteria.iter().filter(|criterion| criterion.outcome == Outcome::Fail).map(|failed| failed.name).collect()
    }
}

impl fmt::Display for Outcome {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.pad(match self {
            Self::Pass => "pass",
            Self::Fail => "fail",
            Self::Skipped => "skip",
        })
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.pad(match self {
            Self::Pog => "pog",
            Self::Subpog => "subpog",
            Self::Tile => "tile",
            Self::TileSet => "tile-set",
        })
    }
}

impl FromStr for Kind {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let mut all = [Self::Pog, Self::Subpog, Self::Tile, Self::TileSet].into_iter();
        all.find(|kind| text.eq_ignore_ascii_case(&kind.to_string())).ok_or("give pog, subpog, tile or tile-set")
    }
}

/// One line for each criterion, whatever text the file holds.
impl fmt::Display for Report {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.criteria.iter().try_for_each(|Criterion { name, outcome, detail }| {
            writeln!(formatter, "{outcome}  {name:<18} {}", detail.replace(char::is_control, " "))
        })
    }
}
