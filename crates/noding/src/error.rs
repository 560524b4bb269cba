//! Input that the noder refuses.

use crate::{MAX_COORDINATE, Pixel};

/// Both directions of every edge need a 32-bit number.
const MAX_POINTS: usize = i32::MAX as usize;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum NodingError {
    #[error("feature {feature} has a point at {pixel:?} on the snap grid, which ends {MAX_COORDINATE} steps from zero")]
    OffTheGrid { pixel: Pixel, feature: usize },
    #[error("the lines and their crossings have more than {MAX_POINTS} points")]
    TooManyPoints,
}

impl NodingError {
    pub(crate) fn check_count(points: usize) -> Result<(), Self> {
        if points > MAX_POINTS { Err(Self::TooManyPoints) } else { Ok(()) }
    }
}
