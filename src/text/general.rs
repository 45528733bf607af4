//! General terms: what a date, year, price, web address or mail address adds beside its own words.

use std::ops::Range;

/// No word can start with this, so it marks a general term.
pub const OPENER: char = '<';

pub const MONTHS: [&str; 12] = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
];
const SIGNS: [char; 5] = ['$', '€', '£', '¥', '₹'];
const CURRENCIES: [&str; 8] = ["EUR", "USD", "GBP", "CHF", "CZK", "PLN", "Kč", "zł"];
const SPACES: [char; 2] = [' ', '\u{a0}'];

/// Emits the general terms that begin with the word at `span`.
#[inline]
pub fn add_terms<'a>(text: &str, span: Range<usize>, emit: &mut impl FnMut(&'a str)) {
    let bytes = text.as_bytes();
    if !bytes[span.start].is_ascii_digit() && !matches!(bytes.get(span.end), Some(b'@' | b':' | b'.')) {
        return;
    }
    let (before, word, after) = (&text[..span.start], &text[span.clone()], &text[span.end..]);
    if after.starts_with("://")
        || (word.eq_ignore_ascii_case("www") && after.starts_with('.') && !before.ends_with('/'))
    {
        emit("<url>");
    } else if after.strip_prefix('@').is_some_and(starts_with_domain) {
        emit("<mail>");
    } else if bytes[span.start].is_ascii_digit() {
        let starts_number = !before.strip_suffix(['.', ',', '-', '/']).is_some_and(digit_ends);
        if starts_number && is_price(before, &text[span.start..]) {
            return emit("<price>");
        }
        if starts_number && (is_numeric_date(&text[span.start..]) || is_day_of_month(before, word, after)) {
            emit("<date>");
        }
        if word.len() == 4 && word.parse().is_ok_and(|year: u16| (1900..2100).contains(&year)) {
            emit("<year>");
        }
    }
}

fn digit_ends(text: &str) -> bool {
    text.as_bytes().last().is_some_and(u8::is_ascii_digit)
}

fn starts_with_domain(text: &str) -> bool {
    let host = text.bytes().take(64).take_while(|&byte| byte.is_ascii_alphanumeric() || byte == b'-').count();
    host > 0 && text[host..].strip_prefix('.').is_some_and(|rest| rest.starts_with(char::is_alphabetic))
}

fn is_price(before: &str, from_number: &str) -> bool {
    let length = from_number.bytes().take(24).take_while(|byte| matches!(byte, b'0'..=b'9' | b'.' | b',')).count();
    let before = before.strip_suffix(SPACES).unwrap_or(before);
    let after = from_number[length..].strip_prefix(SPACES).unwrap_or(&from_number[length..]);
    let currency_follows =
        |code: &&str| after.strip_prefix(code).is_some_and(|rest| !rest.starts_with(char::is_alphabetic));
    before.ends_with(SIGNS)
        || after.strip_prefix(SIGNS).is_some_and(|rest| !rest.starts_with(|next: char| next.is_ascii_digit()))
        || CURRENCIES.iter().any(|code| before.ends_with(code) || currency_follows(code))
}

/// `2023-04-01`, `1/4/23`, `1. 4. 2023`.
fn is_numeric_date(text: &str) -> bool {
    fn number(text: &str) -> (usize, &str) {
        let digits = text.bytes().take(5).take_while(u8::is_ascii_digit).count();
        (digits, &text[digits..])
    }
    let (first, rest) = number(text);
    let Some(separator) = rest.chars().next().filter(|next| matches!(next, '-' | '/' | '.')) else { return false };
    let next = |text| str::strip_prefix(text, separator).map(|rest| number(rest.strip_prefix(SPACES).unwrap_or(rest)));
    let Some((second, rest)) = next(rest) else { return false };
    matches!((first, second, next(rest)), (4, 1..=2, Some((1..=2, _))) | (1..=2, 1..=2, Some((2 | 4, _))))
}

/// `3 March`, `Mar 3rd`.
fn is_day_of_month(before: &str, word: &str, after: &str) -> bool {
    let is_month = |name: &[u8]| {
        let spells =
            |month: &str| name.eq_ignore_ascii_case(&month.as_bytes()[..if name.len() == 3 { 3 } else { month.len() }]);
        name.first().is_some_and(u8::is_ascii_uppercase) && MONTHS.into_iter().any(spells)
    };
    let letters = |bytes: &mut dyn Iterator<Item = u8>| bytes.take(10).take_while(u8::is_ascii_alphabetic).count();
    let day = word.trim_end_matches(['s', 't', 'n', 'd', 'r', 'h']);
    day.len() <= 2
        && (after.strip_prefix(' ').is_some_and(|next| is_month(&next.as_bytes()[..letters(&mut next.bytes())]))
            || before
                .strip_suffix(' ')
                .is_some_and(|last| is_month(&last.as_bytes()[last.len() - letters(&mut last.bytes().rev())..])))
}
