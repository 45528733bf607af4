//! Feeds the RDF/XML parser, which neither counts lines nor limits the expansion of entities.

use std::io::{self, BufRead, Read};

const DECLARATION: &[u8] = b"<!ENTITY";
/// Vocabularies declare a few namespaces as entities, and seldom one in terms of another.
const MOST_DECLARED_BYTES: usize = 16 << 10;
const MOST_NESTED_ENTITIES: usize = 12;

pub struct XmlInput {
    reader: Box<dyn BufRead + Send>,
    /// The line that was last handed over.
    pub line: u64,
    at_line_end: bool,
    /// How much of `DECLARATION` the text since the last `<` starts with.
    matched: usize,
    declared_bytes: usize,
    nested_entities: usize,
}

impl XmlInput {
    pub fn new(reader: Box<dyn BufRead + Send>) -> XmlInput {
        XmlInput { reader, line: 1, at_line_end: false, matched: 0, declared_bytes: 0, nested_entities: 0 }
    }

    fn check_entities(&mut self, bytes: &[u8]) -> io::Result<()> {
        for &byte in bytes {
            match DECLARATION.get(self.matched) {
                _ if byte == b'<' => self.matched = 1,
                Some(&expected) => self.matched = if byte == expected { self.matched + 1 } else { 0 },
                None => {
                    self.declared_bytes += 1;
                    self.nested_entities += usize::from(byte == b'&');
                }
            }
        }
        if self.declared_bytes > MOST_DECLARED_BYTES || self.nested_entities > MOST_NESTED_ENTITIES {
            return Err(io::Error::other("its entities are too long or too nested; `xmllint --noent` expands them"));
        }
        Ok(())
    }
}

impl Read for XmlInput {
    /// At most a line at a time, so that the line of an error is known.
    fn read(&mut self, into: &mut [u8]) -> io::Result<usize> {
        let buffer = self.reader.fill_buf()?;
        let buffer = &buffer[..buffer.len().min(into.len())];
        let end = memchr::memchr(b'\n', buffer);
        let length = end.map_or(buffer.len(), |at| at + 1);
        into[..length].copy_from_slice(&buffer[..length]);
        self.reader.consume(length);
        self.line += u64::from(std::mem::replace(&mut self.at_line_end, end.is_some()) && length > 0);
        self.check_entities(&into[..length])?;
        Ok(length)
    }
}
