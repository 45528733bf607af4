//! The stand-in for every font that a PDF does not embed.
//!
//! The interpreter stretches a stand-in's glyphs to the widths that the PDF declares, and that stretch would falsify
//! the gaps between them. It leaves a glyph without width alone, so the stand-in is one such glyph.

use hayro_interpret::InterpreterSettings;
use hayro_interpret::font::FontData;
use std::sync::Arc;

pub fn settings() -> InterpreterSettings {
    let font: FontData = Arc::new(true_type_file());
    InterpreterSettings { font_resolver: Arc::new(move |_| Some((font.clone(), 0))), ..Default::default() }
}

fn true_type_file() -> Vec<u8> {
    // Each table's tag, its length, and those of its 16-bit fields that are not zero, by byte offset.
    type Table = (&'static [u8; 4], usize, &'static [(usize, u16)]);
    let tables: [Table; 6] = [
        (b"glyf", 4, &[]),
        (b"head", 56, &[(0, 1), (18, 1000)]), // version, units to the em
        (b"hhea", 36, &[(0, 1), (34, 1)]),    // version, number of widths
        (b"hmtx", 4, &[]),
        (b"loca", 4, &[]),
        (b"maxp", 32, &[(0, 1), (4, 1)]), // version, number of glyphs
    ];
    let mut file = vec![0, 1, 0, 0, 0, tables.len() as u8, 0, 0, 0, 0, 0, 0];
    file.resize(file.len() + 16 * tables.len(), 0);
    for (index, (tag, length, fields)) in tables.into_iter().enumerate() {
        let start = file.len();
        let record = [*tag, [0; 4], (start as u32).to_be_bytes(), (length as u32).to_be_bytes()];
        file[12 + 16 * index..][..16].copy_from_slice(record.as_flattened());
        file.resize(start + length, 0);
        for (offset, value) in fields {
            file[start + offset..][..2].copy_from_slice(&value.to_be_bytes());
        }
    }
    file
}
