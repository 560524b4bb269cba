//! Finds NoData that a file does not declare.

use crate::stored::with_values;
use crate::{Heights, Shape, Window};

/// Highest first.
const SENTINELS: [i16; 3] = [-9999, -32767, -32768];
/// A true depth has another value within this many nodes that is at most `GAP` higher.
const REACH: usize = 128;
const GAP: f64 = 3000.0;

/// The first customary NoData value in `window` that lies far below all the ground around it.
///
/// `stored` holds the window's values, and `read` gives those of any other in a grid of `shape`.
pub(crate) fn find<E>(
    stored: &Heights,
    window: Window,
    shape: Shape,
    read: impl Fn(Window) -> Result<Heights, E>,
) -> Result<Option<i16>, E> {
    if !with_values!(stored, values => reaches(values, SENTINELS[0].into())) {
        return Ok(None);
    }
    for sentinel in SENTINELS {
        let Some(index) = (0..window.rows * window.cols).find(|&index| stored.get(index) == sentinel.into()) else {
            continue;
        };
        let span = |at: usize, count: usize| at.saturating_sub(REACH)..count.min(at + REACH);
        let rows = span(window.row + index / window.cols, shape.rows);
        let cols = span(window.col + index % window.cols, shape.cols);
        let around = read(Window { row: rows.start, col: cols.start, rows: rows.len(), cols: cols.len() })?;
        let is_near = |value: f64| value < f64::from(sentinel) + GAP && !SENTINELS.map(f64::from).contains(&value);
        if !(0..rows.len() * cols.len()).any(|index| is_near(around.get(index))) {
            return Ok(Some(sentinel));
        }
    }
    Ok(None)
}

/// With no early exit, so that it compiles to vector code.
fn reaches<T: Copy + PartialOrd>(values: &[T], depth: T) -> bool {
    values.iter().fold(false, |found, &value| found | (value <= depth))
}
