//! Adds the likely remedy to the parser's complaints about wrong usage.

use clap::error::{ContextKind, ContextValue, Error, ErrorKind};

pub fn with_tip(mut error: Error) -> Error {
    if let Some(tip) = tip(&error).filter(|_| error.get(ContextKind::Suggested).is_none()) {
        error.insert(ContextKind::Suggested, ContextValue::StyledStrs(vec![tip.into()]));
    }
    error
}

fn tip(error: &Error) -> Option<&'static str> {
    let subject = error.get(ContextKind::InvalidArg).or(error.get(ContextKind::InvalidSubcommand))?.to_string();
    let is_file = subject.contains('.') && !subject.starts_with('-');
    Some(match error.kind() {
        ErrorKind::InvalidSubcommand if is_file => "to mesh a DEM: rasputin mesh --dem FILE --tolerance 1",
        ErrorKind::UnknownArgument if is_file => {
            "a file follows its flag, as in --dem dem.tif; for several, repeat --out, --features or --attribute"
        }
        ErrorKind::WrongNumberOfValues => "put spaces between the values, not commas",
        ErrorKind::MissingRequiredArgument if subject.contains("<MESH>") => {
            "name the mesh first, since --dem takes all the paths that follow it"
        }
        ErrorKind::MissingRequiredArgument if subject.contains("--tolerance") => {
            "say how fine the mesh is to be: --tolerance 5 keeps within 5 m of the DEM, and --triangles 5000 sets a count"
        }
        _ => return None,
    })
}
