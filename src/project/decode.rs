//! The one place where a file's bytes become text.

use std::fs::File;
use std::io::{self, Read};
use std::ops::Range;
use std::path::Path;

use crate::diagnostic::{Diagnostic, FileId, Span};

const SIZE_LIMIT: u64 = 4 << 20;
const SAVE_AS_UTF8: &str = "save the file as UTF-8";

#[derive(Debug)]
pub struct Decoded {
    /// With no byte order mark, and `\n` line ends.
    pub text: String,
    pub error: Option<Diagnostic>,
    /// False if `text` is empty only because the file could not be read.
    pub readable: bool,
}

impl Decoded {
    fn unreadable(error: Diagnostic) -> Self {
        Self {
            text: String::new(),
            error: Some(error),
            readable: false,
        }
    }
}

/// Reads the file that will be known as `file`.
pub fn read(path: &Path, file: FileId) -> Decoded {
    let error = |message: String| Diagnostic::error(Span::new(file, 0..0), message);
    match read_within_limit(path) {
        Ok(Some(bytes)) => decode(bytes, file),
        Ok(None) => Decoded::unreadable(error("this file is over the limit of 4 MiB".into())),
        Err(cause) => Decoded::unreadable(error(format!("cannot read this file: {cause}"))),
    }
}

fn read_within_limit(path: &Path) -> io::Result<Option<Vec<u8>>> {
    let mut bytes = Vec::with_capacity(4096);
    File::open(path)?
        .take(SIZE_LIMIT + 1)
        .read_to_end(&mut bytes)?;
    Ok((bytes.len() as u64 <= SIZE_LIMIT).then_some(bytes))
}

/// The first thing in a file that is not text: where it stands in the decoded text, and what it is.
type Flaw = Option<(Range<usize>, String)>;

fn decode(bytes: Vec<u8>, file: FileId) -> Decoded {
    let (text, flaw) = match bytes.as_slice() {
        [0xFF, 0xFE, rest @ ..] => from_utf16(rest, u16::from_le_bytes),
        [0xFE, 0xFF, rest @ ..] => from_utf16(rest, u16::from_be_bytes),
        [0xEF, 0xBB, 0xBF, rest @ ..] => from_utf8(rest.to_vec()),
        _ => from_utf8(bytes),
    };
    if text.contains('\0') {
        let message =
            "this file is not text: it holds zero bytes, as UTF-16 with no byte order mark does";
        return Decoded::unreadable(
            Diagnostic::error(Span::new(file, 0..0), message).hint(SAVE_AS_UTF8),
        );
    }
    let error = flaw.map(|(range, message)| {
        let start = with_unix_line_ends(text[..range.start].to_owned()).len();
        Diagnostic::error(Span::new(file, start..start + range.len()), message).hint(SAVE_AS_UTF8)
    });
    Decoded {
        text: with_unix_line_ends(text),
        error,
        readable: true,
    }
}

fn with_unix_line_ends(text: String) -> String {
    if text.contains('\r') {
        text.replace("\r\n", "\n").replace('\r', "\n")
    } else {
        text
    }
}

/// Bytes that are not UTF-8 are read as Latin-1, so that the rest of the file can still be checked.
fn from_utf8(bytes: Vec<u8>) -> (String, Flaw) {
    let bytes = match String::from_utf8(bytes) {
        Ok(text) => return (text, None),
        Err(error) => error.into_bytes(),
    };
    let (mut text, mut flaw) = (String::new(), None);
    for chunk in bytes.utf8_chunks() {
        text.push_str(chunk.valid());
        for &byte in chunk.invalid() {
            let start = text.len();
            text.push(if byte < 0xA0 {
                char::REPLACEMENT_CHARACTER
            } else {
                char::from(byte)
            });
            flaw.get_or_insert_with(|| {
                (
                    start..text.len(),
                    format!("the byte 0x{byte:02X} is not UTF-8; the file may be in Latin-1"),
                )
            });
        }
    }
    (text, flaw)
}

fn from_utf16(bytes: &[u8], unit: fn([u8; 2]) -> u16) -> (String, Flaw) {
    const HALF_A_PAIR: u16 = 0xD800;
    let (pairs, odd_byte) = bytes.as_chunks::<2>();
    let units = pairs
        .iter()
        .copied()
        .map(unit)
        .chain(odd_byte.iter().map(|_| HALF_A_PAIR));
    let (mut text, mut flaw) = (String::new(), None);
    for character in char::decode_utf16(units) {
        let start = text.len();
        text.push(*character.as_ref().unwrap_or(&char::REPLACEMENT_CHARACTER));
        if character.is_err() {
            flaw.get_or_insert_with(|| {
                (
                    start..text.len(),
                    "this character is not valid UTF-16".to_owned(),
                )
            });
        }
    }
    (text, flaw)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn decoded(bytes: &[u8]) -> Decoded {
        decode(bytes.to_vec(), FileId(0))
    }

    #[test]
    fn encodings_and_line_ends_give_one_text() {
        let utf16 = || "\u{feff}θ\r\n𝑥".encode_utf16();
        let saved: [Vec<u8>; 5] = [
            "\u{feff}θ\n𝑥".into(),
            "θ\r\n𝑥".into(),
            "θ\r𝑥".into(),
            utf16().flat_map(u16::to_le_bytes).collect(),
            utf16().flat_map(u16::to_be_bytes).collect(),
        ];
        for bytes in saved {
            let result = decoded(&bytes);
            assert_eq!((result.text.as_str(), result.error), ("θ\n𝑥", None));
        }
    }

    #[test]
    fn a_latin1_byte_is_placed_after_line_ends_are_mended() {
        let result = decoded(b"a\r\nb\r\ncaf\xe9 cr\xe8me");
        assert_eq!(result.text, "a\nb\ncafé crème");
        assert_eq!(result.error.unwrap().span.unwrap().range(), 7..9);
    }

    #[test]
    fn damaged_utf16_is_an_error() {
        assert!(decoded(b"\xff\xfea\0b").error.is_some());
        assert!(!decoded(b"a\0b\0").readable);
    }
}
