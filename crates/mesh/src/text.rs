//! Keeps users' words from being read as anything else.

/// A field of a CSV file. An apostrophe goes before what a spreadsheet would run as a formula.
pub fn csv_text(text: &str) -> String {
    let is_formula = text.trim_start().starts_with(['=', '+', '-', '@']) && !text.parse().is_ok_and(f64::is_finite);
    let text = if is_formula || text.starts_with(['\t', '\r']) { format!("'{text}") } else { text.into() };
    if text.contains([',', ';', '\t', '"', '\n', '\r']) { format!("\"{}\"", text.replace('"', "\"\"")) } else { text }
}
