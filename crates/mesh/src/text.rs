//! Keeps users' words from being read as anything else.

use std::collections::HashMap;

/// A field of a CSV file. An apostrophe goes before what a spreadsheet would run as a formula.
pub fn csv_text(text: &str) -> String {
    let is_formula = text.trim_start().starts_with(['=', '+', '-', '@']) && !text.parse().is_ok_and(f64::is_finite);
    let text = if is_formula || text.starts_with(['\t', '\r']) { format!("'{text}") } else { text.into() };
    if text.contains([',', ';', '\t', '"', '\n', '\r']) { format!("\"{}\"", text.replace('"', "\"\"")) } else { text }
}

/// Numbers each name that would match an earlier one or one of `taken`, in any letter case.
pub(crate) fn distinct(names: impl Iterator<Item = String>, taken: &[&str]) -> Vec<String> {
    let mut uses: HashMap<_, _> = taken.iter().map(|name| (name.to_lowercase(), 1)).collect();
    let unused = |mut name: String| {
        loop {
            let count = uses.entry(name.to_lowercase()).or_insert(0);
            *count += 1;
            if *count == 1 {
                return name;
            }
            name = format!("{name}_{count}");
        }
    };
    names.map(unused).collect()
}
