//! Appends many rows to a table. Values are always bound, and never part of the SQL.

use rusqlite::{Connection, Result, Statement, ToSql};

/// A statement costs more than a row, so each one takes about this many values.
const VALUES_PER_STATEMENT: usize = 999;

pub(super) struct Row<'a, 'b> {
    statement: &'a mut Statement<'b>,
    bound: usize,
}

impl Row<'_, '_> {
    pub fn push(&mut self, value: impl ToSql) -> Result<()> {
        self.bound += 1;
        self.statement.raw_bind_parameter(self.bound, value)
    }
}

/// The table's first column is its key, which counts from 1. `fill` gives each row its `width` other values.
pub(super) fn insert(
    database: &Connection,
    table: &str,
    rows: usize,
    width: usize,
    mut fill: impl FnMut(usize, &mut Row) -> Result<()>,
) -> Result<()> {
    let batch = VALUES_PER_STATEMENT.div_ceil(width);
    let in_whole_batches = rows - rows % batch;
    let tuple = format!("(NULL{})", ",?".repeat(width));
    for (range, size) in [(0..in_whole_batches, batch), (in_whole_batches..rows, rows % batch)] {
        if range.is_empty() {
            continue;
        }
        // `OR FAIL` spares SQLite a journal of each statement.
        let sql = format!("INSERT OR FAIL INTO {table} VALUES {}", vec![&tuple[..]; size].join(","));
        let mut statement = database.prepare(&sql)?;
        for first in range.step_by(size) {
            let mut values = Row { statement: &mut statement, bound: 0 };
            (first..first + size).try_for_each(|row| fill(row, &mut values))?;
            statement.raw_execute()?;
        }
    }
    Ok(())
}
