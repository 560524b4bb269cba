//! Numbers as bytes and as text, with no loss.

use crate::encoder::Layout;

pub(crate) trait Number: Copy + Sync {
    /// As `.vtu` calls it.
    const XML_TYPE: &str;

    fn bytes(self, is_big_endian: bool) -> impl AsRef<[u8]>;

    /// The fewest digits that read back as the same number.
    fn push_text(self, text: &mut Vec<u8>);

    /// As text, it follows a blank.
    #[inline]
    fn push(self, layout: Layout, bytes: &mut Vec<u8>) {
        if layout == Layout::Text {
            self.push_after(b' ', bytes)
        } else {
            bytes.extend_from_slice(self.bytes(layout == Layout::BigEndian).as_ref());
        }
    }

    #[inline]
    fn push_after(self, separator: u8, text: &mut Vec<u8>) {
        text.push(separator);
        self.push_text(text);
    }
}

macro_rules! numbers {
    ($printer:ident: $($number:ty = $name:literal),*) => {$(
        impl Number for $number {
            const XML_TYPE: &str = $name;

            #[inline]
            fn bytes(self, is_big_endian: bool) -> impl AsRef<[u8]> {
                if is_big_endian { self.to_be_bytes() } else { self.to_le_bytes() }
            }

            #[inline]
            fn push_text(self, text: &mut Vec<u8>) {
                text.extend_from_slice($printer::Buffer::new().format(self).as_bytes());
            }
        }
    )*};
}

numbers!(itoa: u8 = "UInt8", u32 = "UInt32", i32 = "Int32", i64 = "Int64", usize = "UInt64");
numbers!(zmij: f64 = "Float64");
