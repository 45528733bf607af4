//! Many strings in one block, so that one can be looked up without reading the rest.

use super::{Array, Reader, Stored, Writer};
use anyhow::{Result, ensure};
use std::io;

pub struct Strings {
    text: Array<u8>,
    starts: Array<u64>,
}

impl Strings {
    pub fn count(&self) -> usize {
        self.starts.len() - 1
    }

    /// Empty where there is none.
    pub fn get(&self, at: usize) -> &str {
        let Some(&[start, end]) = self.starts.get(at..at + 2) else { return "" };
        str::from_utf8(&self.text[start as usize..end as usize]).unwrap_or_default()
    }
}

impl<S: AsRef<str>> FromIterator<S> for Strings {
    fn from_iter<I: IntoIterator<Item = S>>(strings: I) -> Strings {
        let (mut text, mut starts) = (Vec::new(), vec![0]);
        for string in strings {
            text.extend_from_slice(string.as_ref().as_bytes());
            starts.push(text.len() as u64);
        }
        Strings { text: text.into(), starts: starts.into() }
    }
}

impl Stored for Strings {
    fn save(&self, out: &mut Writer) -> io::Result<()> {
        out.array(&self.text)?;
        out.array(&self.starts)
    }

    fn load(from: &mut Reader) -> Result<Strings> {
        let Strings { text, starts } = Strings { text: from.array()?, starts: from.array()? };
        ensure!(starts.is_sorted() && starts.last() == Some(&(text.len() as u64)), "its strings overlap");
        Ok(Strings { text, starts })
    }
}
