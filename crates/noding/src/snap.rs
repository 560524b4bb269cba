//! Iterated snap rounding: every point and crossing makes its pixel hot, and segments bend through the hot pixels that
//! they enter. Bending makes no new crossing, so the hot pixels are found once.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use rayon::prelude::*;

use crate::crossings;
use crate::graph::{Chains, Origin};
use crate::hot_pixels::{HotPixels, z_order};
use crate::soup::Soup;
use crate::{Feature, Graph, NodingError, Pixel};

const POINTS_PER_TASK: usize = 2048;

/// Cuts the features where they meet, and merges what coincides. A segment along an axis stays on its line.
pub fn node(features: &[Feature]) -> Result<Graph, NodingError> {
    let soup = Soup::new(features)?;
    let Vertices { pixels, origins, of_point } = Vertices::new(&soup)?;
    let chains = route(soup, &of_point, &HotPixels::new(&pixels))?;
    Ok(Graph::new(features, pixels, origins, chains))
}

struct Vertices {
    pixels: Vec<Pixel>,
    origins: Vec<Origin>,
    of_point: Vec<u32>,
}

impl Vertices {
    fn new(soup: &Soup) -> Result<Self, NodingError> {
        let crossings = crossings::find(soup)?;
        let given = soup.points.len();
        NodingError::check_count(given + crossings.len())?;
        let source = |index: usize| match index.checked_sub(given).map(|index| crossings[index]) {
            None => (soup.points[index], if soup.is_data(index as u32) { Origin::Data } else { Origin::Given }),
            Some(crossing) => (crossing.pixel, if crossing.with_data { Origin::Data } else { Origin::Crossing }),
        };
        let mut keys: Vec<_> = (0..given + crossings.len())
            .into_par_iter()
            .map(|index| z_order(source(index).0) << 32 | index as u128)
            .collect();
        keys.par_sort_unstable();

        let (mut pixels, mut origins) = (Vec::with_capacity(keys.len()), Vec::with_capacity(keys.len()));
        let mut of_point = vec![0; keys.len()];
        for same in keys.chunk_by(|a, b| a >> 32 == b >> 32) {
            let mut origin = Origin::Data;
            for index in same.iter().map(|&key| key as u32 as usize) {
                of_point[index] = pixels.len() as u32;
                origin = origin.min(source(index).1);
            }
            pixels.push(source(same[0] as u32 as usize).0);
            origins.push(origin);
        }
        of_point.truncate(given);
        Ok(Self { pixels, origins, of_point })
    }
}

/// Tasks take points and not paths, so that one long ring also spreads over the threads.
fn route(soup: Soup, vertex_of_point: &[u32], hot: &HotPixels) -> Result<Chains, NodingError> {
    let Soup { mut path_starts, feature_starts, .. } = soup;
    let mut starts_a_path = vec![false; vertex_of_point.len() + 1];
    for &start in &path_starts {
        starts_a_path[start as usize] = true;
    }
    let mut added_by_point = vec![0; vertex_of_point.len()];
    let all = AtomicUsize::new(vertex_of_point.len());
    let pieces: Vec<_> = (added_by_point.par_chunks_mut(POINTS_PER_TASK).enumerate())
        .map(|(task, added)| {
            let (mut chain, mut ahead) = (Vec::with_capacity(added.len()), Vec::new());
            for (point, added) in (task * POINTS_PER_TASK..).zip(added) {
                let before = chain.len();
                if starts_a_path[point] {
                    chain.push(vertex_of_point[point]);
                } else {
                    hot.route([vertex_of_point[point - 1], vertex_of_point[point]], &mut chain, &mut ahead);
                }
                *added = (chain.len() - before) as u32;
                // Lines that lie on each other all take each other's points.
                if let bends @ 1.. = (*added as usize).saturating_sub(1) {
                    NodingError::check_count(all.fetch_add(bends, Relaxed) + bends)?;
                }
            }
            Ok(chain)
        })
        .collect::<Result<_, NodingError>>()?;

    let (mut point, mut total) = (0, 0);
    for start in &mut path_starts {
        total += added_by_point[point..*start as usize].iter().sum::<u32>();
        (point, *start) = (*start as usize, total);
    }
    Ok(Chains { vertices: pieces.concat(), path_starts, feature_starts })
}
