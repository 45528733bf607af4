//! Finds the words of a text: runs of Unicode letters, digits and marks.
//!
//! Apostrophes, dots and underscores divide words too, so `l'impôt` and `tax_2023` give their parts.

use super::general;
use unicode_normalization::char::is_combining_mark;

/// Longer runs are encoded data, not words.
const LONGEST_WORD: usize = 64;

/// Calls `emit` with each word and general term, in order.
pub fn scan<'a>(text: &'a str, mut emit: impl FnMut(&'a str)) {
    let bytes = text.as_bytes();
    let mut at = 0;
    while let Some(&byte) = bytes.get(at) {
        if byte.is_ascii() && !byte.is_ascii_alphanumeric() {
            at += 1;
            continue;
        }
        let end = word_end(text, at);
        if end == at {
            at = skip_symbol_or_split_unspaced(text, at, &mut emit);
            continue;
        }
        let word = &text[at..end];
        let too_long = word.len() > LONGEST_WORD && word.chars().count() > LONGEST_WORD;
        if word.len() > 1 && !too_long {
            emit(word);
        }
        general::add_terms(text, at..end, &mut emit);
        at = end;
    }
}

#[inline]
fn word_end(text: &str, mut at: usize) -> usize {
    let bytes = text.as_bytes();
    loop {
        at = ascii_word_end(bytes, at);
        if bytes.get(at).is_none_or(u8::is_ascii) {
            return at;
        }
        match text[at..].chars().next() {
            Some(letter) if continues_word(letter) => at += letter.len_utf8(),
            _ => return at,
        }
    }
}

/// Looks at eight bytes at once, since a branch for each letter is mispredicted at every word's end.
#[inline]
fn ascii_word_end(bytes: &[u8], mut at: usize) -> usize {
    const EACH: u64 = 0x0101_0101_0101_0101;
    const HIGH: u64 = 0x80 * EACH;
    let within = |low_bits: u64, first: u8, last: u8| {
        (low_bits + u64::from(0x80 - first) * EACH) & !(low_bits + u64::from(0x7f - last) * EACH)
    };
    while let Some(chunk) = bytes[at..].first_chunk() {
        let chunk = u64::from_le_bytes(*chunk);
        let low_bits = chunk & !HIGH;
        let inside = (within(low_bits | (0x20 * EACH), b'a', b'z') | within(low_bits, b'0', b'9')) & !chunk;
        if !inside & HIGH != 0 {
            return at + (!inside & HIGH).trailing_zeros() as usize / 8;
        }
        at += 8;
    }
    at + bytes[at..].iter().take_while(|byte| byte.is_ascii_alphanumeric()).count()
}

fn continues_word(letter: char) -> bool {
    match letter {
        '×' | '÷' => false,
        'À'..='ɏ' | 'Ѐ'..='ҁ' => true,
        _ => !is_unspaced(letter) && (letter.is_alphanumeric() || is_combining_mark(letter) || is_invisible(letter)),
    }
}

/// The soft hyphen and the joiners, which sit inside words without changing them.
pub fn is_invisible(letter: char) -> bool {
    matches!(letter, '\u{ad}' | '\u{200c}' | '\u{200d}' | '\u{2060}')
}

/// Han, kana, Thai, Lao, Burmese and Khmer are written without spaces.
fn is_unspaced(letter: char) -> bool {
    matches!(letter,
        '\u{e01}'..='\u{e3a}' | '\u{e40}'..='\u{e4e}' | '\u{e81}'..='\u{ecd}' | '\u{1000}'..='\u{103f}'
        | '\u{1780}'..='\u{17d3}' | '\u{2e80}'..='\u{2fdf}' | '\u{3005}'..='\u{3007}' | '\u{3041}'..='\u{30fa}'
        | '\u{30fc}'..='\u{30ff}' | '\u{3400}'..='\u{9fff}' | '\u{f900}'..='\u{faff}' | '\u{ff66}'..='\u{ff9f}'
        | '\u{20000}'..='\u{323af}')
}

/// Emits each pair of neighbouring characters of an unspaced run, and returns where to go on.
fn skip_symbol_or_split_unspaced<'a>(text: &'a str, start: usize, emit: &mut impl FnMut(&'a str)) -> usize {
    let rest = &text[start..];
    let length = rest.find(|letter| !is_unspaced(letter)).unwrap_or(rest.len());
    if length == 0 {
        return text.ceil_char_boundary(start + 1);
    }
    let run = &rest[..length];
    // A kana may be one character, or two with its voicing mark.
    let is_voicing = |letter: char| matches!(letter, '\u{3099}' | '\u{309a}' | '\u{ff9e}' | '\u{ff9f}');
    let edges: Vec<usize> =
        run.char_indices().filter(|&(_, letter)| !is_voicing(letter)).map(|(at, _)| at).chain([length]).collect();
    if edges.len() == 2 {
        emit(run);
    }
    for pair in edges.windows(3) {
        emit(&run[pair[0]..pair[2]]);
    }
    start + length
}
