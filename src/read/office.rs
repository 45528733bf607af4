//! The text of word-processor files, presentations, spreadsheets and e-books.
//!
//! `office_oxide` reads Microsoft's formats, with their headers, footers and text boxes; `anydoc` reads the rest.

use super::parse::lead_with_title;
use super::settings::megabytes;
use super::{ReadSettings, Unread, html};
use anydoc::model::{Block, CellSlot, inlines_to_plain_text};
use anydoc::{ConvertError, Format};
use memchr::memmem;
use office_oxide::DocumentFormat;
use std::io::{Cursor, Read};
use zip::ZipArchive;

/// The most that is read of the part that holds a package's title.
const PROPERTIES_BYTES: u64 = 1 << 20;

/// `named` says that the extension promises a document, so that any other container is a damaged one.
pub(super) fn text(mut bytes: Vec<u8>, named: bool, settings: &ReadSettings) -> Result<String, Unread> {
    let is_zip = bytes.starts_with(b"PK");
    let is_ole = bytes.starts_with(b"\xd0\xcf");
    let title = if is_zip { open_package(&bytes, settings)? } else { String::new() };
    if !is_zip && !is_ole {
        bytes.drain(..memchr::memchr(b'{', &bytes).unwrap_or(0));
    }
    let text = match Format::from_bytes(&bytes) {
        Some(Format::Doc) => microsoft(bytes, DocumentFormat::Doc),
        Some(Format::Docx) => microsoft(bytes, DocumentFormat::Docx),
        Some(Format::Ppt) => microsoft(bytes, DocumentFormat::Ppt),
        Some(Format::Pptx) => microsoft(bytes, DocumentFormat::Pptx),
        Some(Format::Excel) => microsoft(bytes, if is_zip { DocumentFormat::Xlsx } else { DocumentFormat::Xls }),
        Some(format) => other(&bytes, format),
        None if is_ole && holds_encrypted_package(&bytes) => Err(Unread::Password),
        None if named => Err(Unread::broken("there is no document inside it")),
        None => Err(Unread::NotADocument("an archive or another program's file".into())),
    }?;
    Ok(lead_with_title(&title, text))
}

/// Checks what a zip unpacks to before anything is unpacked, and returns the title in its properties.
fn open_package(bytes: &[u8], settings: &ReadSettings) -> Result<String, Unread> {
    let mut zip = ZipArchive::new(Cursor::new(bytes)).map_err(Unread::broken)?;
    let sizes = (0..zip.len()).filter_map(|index| Some(zip.by_index_raw(index).ok()?.size()));
    if sizes.fold(0, u64::saturating_add) > megabytes(settings.max_unpacked_mb) {
        return Err(Unread::too_large("max_unpacked_mb", settings.max_unpacked_mb));
    }
    let title = ["docProps/core.xml", "meta.xml"].iter().find_map(|part| {
        let mut xml = String::new();
        zip.by_name(part).ok()?.take(PROPERTIES_BYTES).read_to_string(&mut xml).ok()?;
        Some(html::xml_text(xml.split_once("<dc:title>")?.1.split_once("</dc:title>")?.0))
    });
    Ok(title.unwrap_or_default())
}

/// Office keeps a docx, pptx or xlsx that has a password in an OLE stream of this name.
fn holds_encrypted_package(bytes: &[u8]) -> bool {
    let name: Vec<u8> = "EncryptedPackage".encode_utf16().flat_map(u16::to_le_bytes).collect();
    memmem::find(bytes, &name).is_some()
}

fn microsoft(bytes: Vec<u8>, format: DocumentFormat) -> Result<String, Unread> {
    let document = office_oxide::Document::from_reader(Cursor::new(bytes), format).map_err(|error| {
        // Each format has its own error for this, and they share only the word.
        if error.to_string().contains("is encrypted") { Unread::Password } else { Unread::broken(error) }
    })?;
    let title = document.as_doc().and_then(|doc| doc.summary_properties()?.title.as_deref());
    Ok(lead_with_title(title.unwrap_or(""), document.plain_text()))
}

fn other(bytes: &[u8], format: Format) -> Result<String, Unread> {
    let document = anydoc::to_document(bytes, format).map_err(|error| match error {
        ConvertError::Encrypted => Unread::Password,
        error => Unread::broken(error),
    })?;
    let mut text = String::new();
    push_blocks(&mut text, &document.blocks);
    document.notes.iter().for_each(|note| push_blocks(&mut text, &note.blocks));
    Ok(text)
}

fn push_blocks(text: &mut String, blocks: &[Block]) {
    for block in blocks {
        match block {
            Block::Heading { content, .. } | Block::Paragraph(content) => *text += &inlines_to_plain_text(content),
            Block::CodeBlock { text: code, .. } => *text += code,
            Block::BlockQuote(blocks) => push_blocks(text, blocks),
            Block::List(list) => list.items.iter().for_each(|item| push_blocks(text, &item.blocks)),
            Block::Table(table) => {
                for slot in table.grid.iter().flatten() {
                    if let CellSlot::Origin(cell) = slot {
                        push_blocks(text, &cell.blocks);
                    }
                }
            }
            Block::Rule | Block::Math(_) => {}
        }
        if !text.is_empty() && !text.ends_with('\n') {
            text.push('\n');
        }
    }
}
