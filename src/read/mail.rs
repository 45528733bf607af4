//! The text of a mail: subject, sender, body and the attachments that can be read.

use super::format::{self, Format};
use super::parse::{Job, parse};
use super::{Unread, html};
use mail_parser::{Message, MessageParser, MessagePart, MimeHeaders, PartType};
use std::path::Path;

/// Mails inside mails are read this deep.
const MAX_DEPTH: usize = 16;
/// A body with fewer words is only a covering note, such as a scanner sends.
const NOTE_WORDS: usize = 30;

pub(super) fn text(bytes: &[u8], job: &Job, depth: usize) -> Result<String, Unread> {
    // A byte-order mark would hide the first header.
    let marked = encoding_rs::Encoding::for_bom(bytes).map(|_| super::decode(bytes));
    let bytes = marked.as_ref().map_or(bytes, |text| text.as_bytes());
    // The parser knows no lines that end in a bare carriage return.
    let relined = (!bytes.contains(&b'\n')).then(|| super::decode(bytes).replace('\r', "\n"));
    let bytes = relined.as_ref().map_or(bytes, |text| text.as_bytes());
    let message = MessageParser::default().parse(bytes.trim_ascii_start());
    message_text(&message.ok_or_else(|| Unread::broken("the mail has no headers"))?, job, depth)
}

fn message_text(message: &Message, job: &Job, depth: usize) -> Result<String, Unread> {
    let mut lines: Vec<String> = message.subject().into_iter().map(Into::into).collect();
    for sender in message.from().iter().flat_map(|senders| senders.iter()) {
        lines.push([sender.name(), sender.address()].into_iter().flatten().collect::<Vec<_>>().join(" "));
    }
    let mut unread_scan = None;
    for part in message.text_bodies().chain(message.attachments()) {
        lines.extend(part.attachment_name().map(Into::into));
        match part_text(message, part, job, depth) {
            Ok(text) => lines.push(text),
            Err(scan @ Unread::NeedsOcr { .. }) => unread_scan = Some(scan),
            // The rest of the mail still says what it is about.
            Err(_) => {}
        }
    }
    let text = lines.join("\n");
    match unread_scan {
        Some(scan) if text.split_whitespace().nth(NOTE_WORDS).is_none() => Err(scan),
        _ => Ok(text),
    }
}

fn part_text(message: &Message, part: &MessagePart, job: &Job, depth: usize) -> Result<String, Unread> {
    let is_body = part.attachment_name().is_none();
    let has_charset = part.content_type().is_some_and(|kind| kind.has_attribute("charset"));
    match &part.body {
        _ if depth >= MAX_DEPTH => Ok(String::new()),
        // Old mail programs send 8-bit text without saying which.
        PartType::Text(_) if is_body && !has_charset && part.encoding == mail_parser::Encoding::None => {
            let raw = message.raw_message.get(part.offset_body as usize..part.offset_end as usize);
            Ok(super::decode(raw.unwrap_or(part.contents())).into_owned())
        }
        PartType::Text(text) if is_body => Ok(text.to_string()),
        PartType::Html(page) => Ok(html::text(page, job)),
        PartType::Message(inner) => message_text(inner, job, depth + 1),
        _ => match format::detect(Path::new(part.attachment_name().unwrap_or("")), part.contents())? {
            Format::Image if !job.settings.ocr_images => Err(Unread::Photo),
            format => parse(job, format, part.contents().to_vec(), depth + 1),
        },
    }
}
