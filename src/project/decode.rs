//! The one place where a file's bytes become text.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use encoding_rs::{Encoding, UTF_8};

use crate::diagnostic::{Diagnostic, FileId, Span};

const SIZE_LIMIT: u64 = 4 << 20;
const DATA_LIMIT: u64 = 256 << 20;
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
    match read_within(path, SIZE_LIMIT) {
        Ok(Some(bytes)) => decode(&bytes, file),
        Ok(None) => Decoded::unreadable(error("this file is over the limit of 4 MiB".into())),
        Err(cause) => Decoded::unreadable(error(format!("cannot read this file: {cause}"))),
    }
}

/// Reads a file of measurements. What is malformed is replaced, since it matters only in a cell that a proof reads.
pub fn read_data(path: &Path) -> Result<String, String> {
    let bytes = read_within(path, DATA_LIMIT).map_err(|cause| cause.to_string())?;
    let bytes = bytes.ok_or("it is over the limit of 256 MiB")?;
    // Most such files are taken as they are, with no copy.
    let mut text = String::from_utf8(bytes)
        .unwrap_or_else(|other| UTF_8.decode(other.as_bytes()).0.into_owned());
    if text.starts_with('\u{feff}') {
        text.remove(0);
    }
    if text[..text.floor_char_boundary(4096)].contains('\0') {
        return Err("it holds zero bytes, as a workbook or UTF-16 with no byte order mark does: save it as CSV in UTF-8".into());
    }
    Ok(if text.contains('\n') {
        text
    } else {
        with_unix_line_ends(text)
    })
}

fn read_within(path: &Path, limit: u64) -> io::Result<Option<Vec<u8>>> {
    let file = File::open(path)?;
    let size = file.metadata()?.len();
    if size > limit {
        return Ok(None);
    }
    let mut bytes = Vec::with_capacity(size as usize + 1);
    file.take(limit + 1).read_to_end(&mut bytes)?;
    Ok((bytes.len() as u64 <= limit).then_some(bytes))
}

/// A byte order mark may choose UTF-16. What is malformed is replaced, so that the rest of the file can still be checked.
fn decode(bytes: &[u8], file: FileId) -> Decoded {
    let (text, encoding, is_malformed) = UTF_8.decode(bytes);
    if text.contains('\0') {
        let message =
            "this file is not text: it holds zero bytes, as UTF-16 with no byte order mark does";
        let error = Diagnostic::error(Span::new(file, 0..0), message);
        return Decoded::unreadable(error.hint(SAVE_AS_UTF8));
    }
    let text = with_unix_line_ends(text.into_owned());
    let error = is_malformed.then(|| {
        let start = with_unix_line_ends(sound_start(bytes, encoding)).len();
        let place = Span::new(file, start..text.ceil_char_boundary(start + 1));
        let guess = if encoding == UTF_8 {
            "; the file may be in Latin-1"
        } else {
            ""
        };
        let message = format!("this character is not valid {}{guess}", encoding.name());
        Diagnostic::error(place, message).hint(SAVE_AS_UTF8)
    });
    Decoded {
        text,
        error,
        readable: true,
    }
}

/// The text before the first malformed byte.
fn sound_start(bytes: &[u8], encoding: &'static Encoding) -> String {
    let mut text = String::with_capacity(3 * bytes.len() + 4);
    let _stop = encoding
        .new_decoder()
        .decode_to_string_without_replacement(bytes, &mut text, true);
    text
}

fn with_unix_line_ends(text: String) -> String {
    if text.contains('\r') {
        text.replace("\r\n", "\n").replace('\r', "\n")
    } else {
        text
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn decoded(bytes: &[u8]) -> Decoded {
        decode(bytes, FileId(0))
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
        assert_eq!(result.text, "a\nb\ncaf\u{fffd} cr\u{fffd}me");
        assert_eq!(result.error.unwrap().span.unwrap().range(), 7..10);
    }

    #[test]
    fn a_replacement_character_that_was_written_is_no_error() {
        let result = decoded(b"\xef\xbb\xbf\xef\xbf\xbd\n\xe9");
        assert_eq!(result.error.unwrap().span.unwrap().range(), 4..7);
    }

    #[test]
    fn damaged_utf16_is_an_error() {
        assert!(decoded(b"\xff\xfea\0b").error.is_some());
        assert!(!decoded(b"a\0b\0").readable);
    }
}
