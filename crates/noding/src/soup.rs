//! All paths of all features in one array, checked, closed and rid of repeated points.

use std::ops::Range;

use crate::exact::{Bounds, Segment};
use crate::{Feature, NodingError, Pixel};

pub(crate) struct Soup {
    pub points: Vec<Pixel>,
    from_data: Vec<bool>,
    /// Where each path starts among the points, and at last their count. A path has no point, or two and more.
    pub path_starts: Vec<u32>,
    /// Where each feature starts among the paths, and at last their count.
    pub feature_starts: Vec<u32>,
}

impl Soup {
    pub fn new(features: &[Feature]) -> Result<Self, NodingError> {
        let most = features.iter().flat_map(|feature| &feature.paths).map(|path| path.len() + 1).sum();
        NodingError::check_count(most + features.len())?;
        let mut points = Vec::with_capacity(most);
        let mut from_data = Vec::with_capacity(most);
        let (mut path_starts, mut feature_starts) = (vec![0], vec![0]);
        for (index, feature) in features.iter().enumerate() {
            let closes = feature.role.has_rings();
            for path in &feature.paths {
                let start = points.len();
                for &pixel in path.iter().chain(path.first().filter(|_| closes)) {
                    if !Bounds::GRID.holds(pixel) {
                        return Err(NodingError::OffTheGrid { pixel, feature: index });
                    }
                    if points[start..].last() != Some(&pixel) {
                        points.push(pixel);
                    }
                }
                if points.len() == start + 1 {
                    points.pop();
                }
                path_starts.push(points.len() as u32);
            }
            from_data.resize(points.len(), feature.role.is_of_grid());
            feature_starts.push(path_starts.len() as u32 - 1);
        }
        Ok(Self { points, from_data, path_starts, feature_starts })
    }

    pub fn paths(&self) -> impl Iterator<Item = Range<usize>> {
        self.path_starts.windows(2).map(|pair| pair[0] as usize..pair[1] as usize)
    }

    /// A segment has the number of its first point.
    pub fn segment(&self, id: u32) -> Segment {
        [self.points[id as usize], self.points[id as usize + 1]]
    }

    pub fn is_data(&self, id: u32) -> bool {
        self.from_data[id as usize]
    }
}
