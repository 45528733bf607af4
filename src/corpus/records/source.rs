//! Opens a corpus or vocabulary file by what it holds: a workbook, or text in any encoding, gzipped or not.

use crate::read::encoding_of;
use anyhow::{Context, Result, bail, ensure};
use encoding_rs::UTF_8;
use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::read::MultiGzDecoder;
use std::fs::File;
use std::io::{BufRead, BufReader, Cursor, Read};
use std::path::Path;

/// How much of a file decides its encoding.
const ENCODING_SAMPLE: usize = 1 << 20;
/// How much of a file decides its format.
const OPENING: usize = 4 << 10;

type Bytes = Box<dyn Read + Send>;

pub enum Source {
    Workbook(File),
    Text(Text),
}

/// A stream of UTF-8, which its reader still has to check.
pub struct Text {
    pub reader: Box<dyn BufRead + Send>,
    /// The first few thousand bytes, which `reader` also gives.
    pub opening: String,
    /// In lower case, and the one before `.gz`.
    pub extension: String,
}

impl Source {
    /// Reads text once and in order, so that a pipe works too.
    pub fn open(path: &Path) -> Result<Source> {
        ensure!(!path.is_dir(), "this is a folder, where a file is needed");
        let file = File::open(path).context("cannot open it")?;
        let (magic, mut bytes) = peek(Box::new(file.try_clone()?), 8)?;
        match magic.as_slice() {
            [b'P', b'K', 3, 4, ..] => return Ok(Source::Workbook(file)),
            [0x1f, 0x8b, ..] => bytes = Box::new(MultiGzDecoder::new(bytes)),
            [0xfd, b'7', b'z', b'X', b'Z', ..]
            | [0x28, 0xb5, 0x2f, 0xfd, ..]
            | [b'B', b'Z', b'h', _, b'1', b'A', ..] => {
                bail!("it is compressed, and not with gzip; unpack it first")
            }
            [0xd0, 0xcf, 0x11, 0xe0, ..] => {
                bail!("it is an old or password-protected Office file; save it as xlsx or CSV, without a password")
            }
            [b'%', b'P', b'D', b'F', ..] => bail!("it is a PDF, not a table or JSON Lines"),
            _ => {}
        }
        let (opening, text) = peek(decode(bytes)?, OPENING)?;
        ensure!(
            memchr::memchr_iter(0, &opening).count() * 5 <= opening.len(),
            "it is not text, or is UTF-16 without a byte-order mark; save it as UTF-8"
        );
        let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
        let extension = name.trim_end_matches(".gz").rsplit_once('.').map_or("", |(_, extension)| extension);
        Ok(Source::Text(Text {
            reader: Box::new(BufReader::with_capacity(1 << 16, text)),
            opening: String::from_utf8_lossy(&opening).into_owned(),
            extension: extension.to_owned(),
        }))
    }
}

impl Text {
    pub fn is_json(&self) -> bool {
        let inside = self.opening.trim_start_matches(|c: char| c == '[' || c.is_whitespace()).strip_prefix('{');
        matches!(self.extension.as_str(), "jsonl" | "ndjson" | "json" | "jsonld")
            || inside.is_some_and(|rest| rest.trim_start().starts_with('"') && rest.contains("\":"))
    }
}

/// The first bytes of a stream, and the whole stream.
fn peek(mut bytes: Bytes, length: usize) -> Result<(Vec<u8>, Bytes)> {
    let mut head = Vec::new();
    bytes.by_ref().take(length as u64).read_to_end(&mut head).context("cannot read it")?;
    Ok((head.clone(), Box::new(Cursor::new(head).chain(bytes))))
}

fn decode(bytes: Bytes) -> Result<Bytes> {
    let (head, bytes) = peek(bytes, ENCODING_SAMPLE)?;
    let encoding = Some(encoding_of(&head)).filter(|&encoding| encoding != UTF_8);
    Ok(Box::new(DecodeReaderBytesBuilder::new().encoding(encoding).utf8_passthru(true).strip_bom(true).build(bytes)))
}
