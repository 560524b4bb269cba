//! Legacy VTK 4.2 unstructured grids, which old and new readers alike can load.

use std::io::{self, Read, Write};

use crate::Tin;
use crate::encoder::write_array;

/// The first line, and the words that open the title on the second.
const SIGNATURE: &str = "# vtk DataFile Version 4.2\nrasputin mesh";
pub(crate) const TRIANGLE_CELL: u32 = 5;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Encoding {
    #[default]
    Binary,
    Ascii,
}

/// Writes `tin`, with `facts` as `key=value` in the title line.
pub fn write(out: &mut (impl Write + Send), tin: &Tin, facts: &[(&str, String)], encoding: Encoding) -> io::Result<()> {
    let (points, cells) = (tin.points.len(), tin.triangles.len());
    if i32::try_from(4 * cells).is_err() {
        return Err(io::Error::other(format!("{cells} triangles overflow the 32-bit counts of a .vtk file")));
    }
    let facts: String = facts.iter().map(|(key, value)| format!(" {key}={value}")).collect();
    let keyword = if encoding == Encoding::Ascii { "ASCII" } else { "BINARY" };
    out.write_all(format!("{SIGNATURE}{facts}\n{keyword}\nDATASET UNSTRUCTURED_GRID\n").as_bytes())?;

    let mut file = Sections { out, encoding };
    file.write(format!("POINTS {points} double"), &tin.points, |&point| point)?;
    file.write(format!("CELLS {cells} {}", 4 * cells), &tin.triangles, |&[a, b, c]| [3, a, b, c])?;
    file.write(format!("CELL_TYPES {cells}"), &tin.triangles, |_| [TRIANGLE_CELL])?;
    let heading = format!("POINT_DATA {points}\nSCALARS elevation double 1\nLOOKUP_TABLE default");
    file.write(heading, &tin.points, |point| [point[2]])
}

/// Whether a file starts as those of [`write`] do.
pub fn is_ours(mut file: impl Read) -> bool {
    let mut start = [0; SIGNATURE.len()];
    file.read_exact(&mut start).is_ok() && start == SIGNATURE.as_bytes()
}

struct Sections<'a, W> {
    out: &'a mut W,
    encoding: Encoding,
}

impl<W: Write + Send> Sections<'_, W> {
    fn write<T: Sync, V: Number, const N: usize>(
        &mut self,
        heading: String,
        items: &[T],
        numbers: impl Fn(&T) -> [V; N] + Sync,
    ) -> io::Result<()> {
        self.out.write_all((heading + "\n").as_bytes())?;
        match self.encoding {
            Encoding::Binary => write_array(self.out, items, |chunk, bytes| {
                let width = size_of::<V>();
                bytes.resize(chunk.len() * N * width, 0);
                for (item, slots) in chunk.iter().zip(bytes.chunks_exact_mut(N * width)) {
                    for (number, slot) in numbers(item).into_iter().zip(slots.chunks_exact_mut(width)) {
                        number.put_big_endian(slot);
                    }
                }
            }),
            Encoding::Ascii => write_array(self.out, items, |chunk, bytes| {
                for (index, number) in chunk.iter().flat_map(|item| numbers(item).into_iter().enumerate()) {
                    number.push_text(bytes);
                    bytes.push(if index + 1 < N { b' ' } else { b'\n' });
                }
            }),
        }?;
        self.out.write_all(b"\n")
    }
}

trait Number {
    fn put_big_endian(self, slot: &mut [u8]);
    /// The fewest digits that read back as the same number.
    fn push_text(self, text: &mut Vec<u8>);
}

impl Number for f64 {
    #[inline]
    fn put_big_endian(self, slot: &mut [u8]) {
        slot.copy_from_slice(&self.to_be_bytes());
    }

    fn push_text(self, text: &mut Vec<u8>) {
        text.extend_from_slice(ryu::Buffer::new().format(self).as_bytes());
    }
}

impl Number for u32 {
    #[inline]
    fn put_big_endian(self, slot: &mut [u8]) {
        slot.copy_from_slice(&self.to_be_bytes());
    }

    fn push_text(self, text: &mut Vec<u8>) {
        text.extend_from_slice(itoa::Buffer::new().format(self).as_bytes());
    }
}
