//! Numbered lines of bounded length, ended by LF, CRLF or CR, with a look ahead at the first ones.

use anyhow::{Context, Result, anyhow, ensure};
use std::collections::VecDeque;
use std::io::{BufRead, ErrorKind};

/// The longest line or table row, in bytes.
pub const LONGEST: usize = 64 << 20;
/// A layout is recognised from this many lines or rows, or from `SAMPLE_BYTES` of them.
pub const SAMPLE: usize = 200;
pub const SAMPLE_BYTES: usize = 4 << 20;

pub struct Line {
    pub number: u64,
    pub text: String,
}

pub struct Lines {
    reader: Box<dyn BufRead + Send>,
    ahead: VecDeque<Line>,
    count: u64,
    after_carriage_return: bool,
}

impl Lines {
    pub fn new(reader: Box<dyn BufRead + Send>) -> Lines {
        Lines { reader, ahead: VecDeque::new(), count: 0, after_carriage_return: false }
    }

    /// The next lines, which `next` will still give.
    pub fn sample(&mut self) -> Result<&[Line]> {
        let mut bytes = 0;
        while self.ahead.len() < SAMPLE && bytes < SAMPLE_BYTES {
            let Some(line) = self.read()? else { break };
            bytes += line.text.len();
            self.ahead.push_back(line);
        }
        Ok(self.ahead.make_contiguous())
    }

    fn read(&mut self) -> Result<Option<Line>> {
        let number = self.count + 1;
        let mut bytes = Vec::new();
        loop {
            let buffer = match self.reader.fill_buf() {
                Err(error) if error.kind() == ErrorKind::Interrupted => continue,
                buffer => buffer.with_context(|| format!("line {number}: the file is damaged or cannot be read"))?,
            };
            if buffer.is_empty() && bytes.is_empty() {
                return Ok(None);
            }
            if std::mem::take(&mut self.after_carriage_return) && buffer.first() == Some(&b'\n') {
                self.reader.consume(1);
                continue;
            }
            let end = memchr::memchr2(b'\n', b'\r', buffer);
            let is_whole = end.is_some() || buffer.is_empty();
            let length = end.unwrap_or(buffer.len());
            ensure!(
                bytes.len() + length <= LONGEST,
                "line {number} is longer than {} MiB; put each document on a line of its own",
                LONGEST >> 20
            );
            bytes.extend_from_slice(&buffer[..length]);
            self.after_carriage_return = buffer.get(length) == Some(&b'\r');
            self.reader.consume(length + usize::from(end.is_some()));
            if is_whole {
                break;
            }
        }
        self.count = number;
        let mut text = String::from_utf8(bytes).map_err(|_| {
            anyhow!("line {number} is not UTF-8, as the rest of the file is; mend it, or save the file as UTF-8")
        })?;
        // Files that were joined end to end keep their byte-order marks.
        if text.starts_with('\u{feff}') {
            text.remove(0);
        }
        Ok(Some(Line { number, text }))
    }
}

impl Iterator for Lines {
    type Item = Result<Line>;

    fn next(&mut self) -> Option<Result<Line>> {
        self.ahead.pop_front().map(Ok).or_else(|| self.read().transpose())
    }
}
