//! Numbers as bytes and as text, with no loss.

pub(crate) trait Number: Copy + Sync {
    fn bytes(self, is_big_endian: bool) -> impl AsRef<[u8]>;

    /// The fewest digits that read back as the same number.
    fn push_text(self, text: &mut Vec<u8>);

    #[inline]
    fn push_after(self, separator: u8, text: &mut Vec<u8>) {
        text.push(separator);
        self.push_text(text);
    }
}

macro_rules! numbers {
    ($printer:ident: $($number:ty),*) => {$(
        impl Number for $number {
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

numbers!(itoa: u8, u32, i32, i64, usize);
numbers!(zmij: f64);
