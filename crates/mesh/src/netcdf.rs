//! NetCDF's classic container with 64-bit offsets, for variables of fixed size.

use std::io;

use crate::encoder::Sink;

/// With the count of records, which is 0.
pub(crate) const MAGIC: &[u8] = b"CDF\x02\0\0\0\0";
pub(crate) const LARGEST_VARIABLE: usize = u32::MAX as usize - 3;
const DIMENSIONS: usize = 10;
const VARIABLES: usize = 11;
const ATTRIBUTES: usize = 12;

#[derive(Clone, Copy)]
pub(crate) enum Type {
    Char = 2,
    Int = 4,
    Double = 6,
}

#[derive(Clone)]
pub(crate) enum Attribute {
    Text(String),
    Ints(Vec<i32>),
    Double(f64),
}

pub(crate) type Attributes = Vec<(&'static str, Attribute)>;
/// Writes a variable's numbers, big-endian.
pub(crate) type Data<'a> = Box<dyn Fn(&mut Sink) -> io::Result<()> + 'a>;

pub(crate) struct Variable<'a> {
    pub name: &'a str,
    /// Indices into the file's dimensions.
    pub dimensions: Vec<usize>,
    pub attributes: Attributes,
    /// `Int` or `Double`, so that the data need no padding.
    pub of: Type,
    pub data: Data<'a>,
}

pub(crate) fn write(
    out: &mut Sink,
    dimensions: &[(&str, usize)],
    attributes: &Attributes,
    variables: &[Variable],
) -> io::Result<()> {
    let size = |variable: &Variable| {
        let width = if matches!(variable.of, Type::Double) { 8 } else { 4 };
        variable.dimensions.iter().fold(width, |size, &dimension| size * dimensions[dimension].1)
    };
    if let Some(large) = variables.iter().find(|variable| size(variable) > LARGEST_VARIABLE) {
        return Err(io::Error::other(format!("{} passes the 4 GiB that a variable may hold; use .vtu", large.name)));
    }
    let header = |mut begin: usize| {
        let mut header = Header(MAGIC.into());
        header.list(DIMENSIONS, dimensions, |header, &(name, length)| {
            header.text(name);
            header.count(length);
        });
        header.attributes(attributes);
        header.list(VARIABLES, variables, |header, variable| {
            header.text(variable.name);
            header.count(variable.dimensions.len());
            variable.dimensions.iter().for_each(|&dimension| header.count(dimension));
            header.attributes(&variable.attributes);
            header.count(variable.of as usize);
            header.count(size(variable));
            header.0.extend((begin as u64).to_be_bytes());
            begin += size(variable);
        });
        header.0
    };
    // The header holds offsets that depend on its own length.
    out.write_all(&header(header(0).len()))?;
    variables.iter().try_for_each(|variable| (variable.data)(out))
}

struct Header(Vec<u8>);

impl Header {
    fn count(&mut self, count: usize) {
        self.0.extend((count as u32).to_be_bytes());
    }

    fn text(&mut self, text: &str) {
        self.count(text.len());
        self.0.extend(text.bytes());
        self.0.resize(self.0.len().next_multiple_of(4), 0);
    }

    fn list<T>(&mut self, tag: usize, items: &[T], mut add: impl FnMut(&mut Self, &T)) {
        self.count(if items.is_empty() { 0 } else { tag });
        self.count(items.len());
        items.iter().for_each(|item| add(self, item));
    }

    fn attributes(&mut self, attributes: &Attributes) {
        self.list(ATTRIBUTES, attributes, |header, (name, value)| {
            header.text(name);
            match value {
                Attribute::Text(text) => {
                    header.count(Type::Char as usize);
                    header.text(text);
                }
                Attribute::Ints(numbers) => {
                    header.count(Type::Int as usize);
                    header.count(numbers.len());
                    header.0.extend(numbers.iter().flat_map(|number| number.to_be_bytes()));
                }
                Attribute::Double(number) => {
                    header.count(Type::Double as usize);
                    header.count(1);
                    header.0.extend(number.to_be_bytes());
                }
            }
        });
    }
}
