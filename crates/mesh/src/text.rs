//! Keeps users' words from being read as anything else.

use std::collections::HashMap;

/// A field of a CSV file. An apostrophe goes before what a spreadsheet would run as a formula.
pub fn csv_text(text: &str) -> String {
    let is_formula = text.trim_start().starts_with(['=', '+', '-', '@']) && !text.parse().is_ok_and(f64::is_finite);
    let text = if is_formula || text.starts_with(['\t', '\r']) { format!("'{text}") } else { text.into() };
    if text.contains([',', ';', '\t', '"', '\n', '\r']) { format!("\"{}\"", text.replace('"', "\"\"")) } else { text }
}

/// Numbers each name that would match an earlier one or one of `taken`, once `fold` has been applied to both.
pub(crate) fn distinct(names: impl Iterator<Item = String>, taken: &[&str], fold: fn(&str) -> String) -> Vec<String> {
    let mut uses: HashMap<_, _> = taken.iter().map(|name| (fold(name), 1)).collect();
    let unused = |mut name: String| {
        loop {
            let count = uses.entry(fold(&name)).or_insert(0);
            *count += 1;
            if *count == 1 {
                return name;
            }
            name = format!("{name}_{count}");
        }
    };
    names.map(unused).collect()
}

/// Leaves room in the 255 bytes that several formats allow a name for the number that keeps it distinct.
const LONGEST_NAME: usize = 200;

/// Joins what `spell` makes of each character, as far as a name may run.
fn respelled(text: &str, spell: impl Fn(char) -> String) -> String {
    let mut name = String::new();
    for part in text.chars().map(spell) {
        if name.len() + part.len() > LONGEST_NAME {
            break;
        }
        name += &part;
    }
    if name.is_empty() { "_".into() } else { name }
}

/// One word, with `%20` for a blank and so on. `keep` says which other characters may stay.
fn percent_encoded(text: &str, keep: impl Fn(char) -> bool) -> String {
    respelled(text, |letter| {
        if keep(letter) && !letter.is_whitespace() && !letter.is_control() && !matches!(letter, '%' | '"') {
            return letter.into();
        }
        letter.to_string().bytes().map(|byte| format!("%{byte:02X}")).collect()
    })
}

pub(crate) fn word(text: &str) -> String {
    percent_encoded(text, |_| true)
}

pub(crate) fn ascii_word(text: &str) -> String {
    percent_encoded(text, |letter| letter.is_ascii())
}

/// Letters, digits and underscores.
pub(crate) fn identifier(text: &str) -> String {
    respelled(text, |letter| if letter.is_alphanumeric() { letter } else { '_' }.into())
}

/// Without what would end a line, or has no place in XML.
pub(crate) fn one_line(text: &str) -> String {
    let is_barred = |letter: char| letter.is_control() || matches!(letter, '\u{fffe}' | '\u{ffff}');
    respelled(text, |letter| if is_barred(letter) { ' ' } else { letter }.into())
}

pub(crate) fn xml_attribute(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}
