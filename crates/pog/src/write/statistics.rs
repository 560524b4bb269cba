//! Statistics of all valid cells, tile by tile.

use crate::Value;

/// Sums are kept in this many parts, which the processor adds side by side.
const LANES: usize = 8;

#[derive(Clone, Copy)]
pub(super) struct Statistics<V> {
    count: f64,
    sum: f64,
    /// Of the distances from the mean.
    squares: f64,
    pub range: [V; 2],
}

impl<V: Value> Statistics<V> {
    /// None if every cell is missing.
    pub fn of(values: &[V]) -> Option<Self> {
        let first = *values.iter().find(|value| !value.is_missing())?;
        let fold = |pick: fn(V, V) -> V| {
            let lanes =
                in_lanes(values, first, |best, value| if value.is_missing() { best } else { pick(best, value) });
            lanes.into_iter().fold(first, pick)
        };
        let range = [fold(|a, b| if b < a { b } else { a }), fold(|a, b| if b > a { b } else { a })];
        let count = values.iter().filter(|value| !value.is_missing()).count() as f64;
        let sum = total(values, |value| value);
        let mean = sum / count;
        Some(Self { count, sum, squares: total(values, |value| (value - mean) * (value - mean)), range })
    }

    pub fn joined(self, other: Self) -> Self {
        let (count, gap) = (self.count + other.count, other.sum / other.count - self.sum / self.count);
        let squares = self.squares + other.squares + gap * gap * (self.count * other.count / count);
        let least = std::cmp::min_by(self.range[0], other.range[0], V::order);
        let most = std::cmp::max_by(self.range[1], other.range[1], V::order);
        Self { count, sum: self.sum + other.sum, squares, range: [least, most] }
    }

    /// GDAL's items for a band of so many cells.
    pub fn items(statistics: Option<Self>, cells: usize) -> Vec<(&'static str, String)> {
        let valid = statistics.map_or(0.0, |known| known.count / cells as f64 * 100.0);
        let mut items = vec![("STATISTICS_APPROXIMATE", "NO".into()), ("STATISTICS_VALID_PERCENT", valid.to_string())];
        if let Some(Self { count, sum, squares, range: [least, most] }) = statistics {
            items.extend([
                ("STATISTICS_MINIMUM", format!("{least:?}")),
                ("STATISTICS_MAXIMUM", format!("{most:?}")),
                ("STATISTICS_MEAN", format!("{:?}", sum / count)),
                ("STATISTICS_STDDEV", format!("{:?}", (squares / count).sqrt())),
            ]);
        }
        items
    }
}

#[inline]
fn total<V: Value>(values: &[V], term: impl Fn(f64) -> f64) -> f64 {
    in_lanes(values, 0.0, |sum, value| sum + if value.is_missing() { 0.0 } else { term(value.to_f64()) }).iter().sum()
}

#[inline]
fn in_lanes<V: Value, T: Copy>(values: &[V], start: T, add: impl Fn(T, V) -> T) -> [T; LANES] {
    let (mut lanes, (groups, rest)) = ([start; LANES], values.as_chunks::<LANES>());
    groups.iter().for_each(|group| lanes = std::array::from_fn(|lane| add(lanes[lane], group[lane])));
    lanes.iter_mut().zip(rest).for_each(|(lane, &value)| *lane = add(*lane, value));
    lanes
}
