//! Input that the noder refuses.

use crate::{MAX_COORDINATE, Pixel};

const MAX_POINTS: usize = 200_000_000;
/// Besides one for each point. Only a scribble has more, and their number grows with the square of its length.
pub(crate) const FREE_CROSSINGS: usize = 5_000_000;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum NodingError {
    #[error("feature {feature} has a point at {pixel:?} on the snap grid, which ends {MAX_COORDINATE} steps from zero")]
    OffTheGrid { pixel: Pixel, feature: usize },
    #[error("the lines have more than {} million vertices once they are cut where they meet", MAX_POINTS / 1_000_000)]
    TooManyPoints,
    #[error("the lines cross more than {0} times; see that their vertices are in order")]
    TooManyCrossings(usize),
}

impl NodingError {
    pub(crate) fn check_count(points: usize) -> Result<(), Self> {
        if points > MAX_POINTS { Err(Self::TooManyPoints) } else { Ok(()) }
    }
}
