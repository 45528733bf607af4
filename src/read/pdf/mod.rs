//! The text of a PDF, by OCR where it is a scan.

mod blank_font;
mod device;
mod lines;

use super::parse::{Job, lead_with_title};
use super::{Unread, decode, ocr};
use device::PageText;
use hayro::hayro_syntax::{DecryptionError, LoadPdfError, Pdf, page::Page};
use hayro::vello_cpu::color::palette::css::WHITE;
use hayro::{PixmapSettings, RenderCache};
use hayro_interpret::InterpreterCache;
use memchr::memmem;
use std::collections::HashSet;
use std::thread;
use unicode_segmentation::UnicodeSegmentation;

/// A stamp or a fax header has fewer distinct words than this, however many pages repeat it.
const FEW_WORDS: usize = 30;
/// Each thread loads the fonts again, which pays only over this many pages.
const PAGES_PER_THREAD: usize = 4;
const PAGE_STACK: usize = 16 << 20;
const OCR_DOTS_PER_INCH: f32 = 300.0;
/// The long side of a rendered page, in pixels. Scanner apps often make a page one point for each pixel.
const OCR_LONGEST_SIDE: f32 = 3600.0;

pub(super) fn text(bytes: Vec<u8>, job: &Job) -> Result<String, Unread> {
    if is_cut_short(&bytes) {
        return Err(Unread::broken("the PDF is cut short"));
    }
    let pdf = Pdf::new(bytes).map_err(|error| match error {
        LoadPdfError::Decryption(DecryptionError::InvalidEncryption) | LoadPdfError::Invalid => Unread::broken(error),
        LoadPdfError::Decryption(_) => Unread::Password,
    })?;
    if pdf.pages().is_empty() {
        return Err(Unread::broken("the PDF has no pages"));
    }
    let mut pages = read_pages(pdf.pages(), job.threads)?;
    if is_scan(&pages) {
        let recognised = recognise(&pdf, &mut pages, job);
        // A typed cover sheet before the scanned pages is enough to go by.
        if has_few_words(pages.iter()) {
            recognised?;
        }
    }
    let text = pages.iter().map(|page| page.text.as_str()).collect::<Vec<_>>().join("\n");
    Ok(lead_with_title(&pdf.metadata().title.as_deref().map(decode).unwrap_or_default(), text))
}

fn read_pages(pages: &[Page], threads: usize) -> Result<Vec<PageText>, Unread> {
    fn read_part(pages: &[Page]) -> Vec<PageText> {
        let (cache, settings) = (InterpreterCache::new(), blank_font::settings());
        pages.iter().map(|page| device::read_page(page, &cache, &settings)).collect()
    }
    let threads = threads.min(pages.len() / PAGES_PER_THREAD).max(1);
    let (first, rest) = pages.split_at(pages.len().div_ceil(threads));
    thread::scope(|scope| {
        let spawn = |part| thread::Builder::new().stack_size(PAGE_STACK).spawn_scoped(scope, move || read_part(part));
        let others = rest.chunks(first.len()).map(spawn).collect::<Result<Vec<_>, _>>()?;
        let mut texts = read_part(first);
        for other in others {
            texts.extend(other.join().map_err(|_| Unread::Crashed)?);
        }
        Ok(texts)
    })
}

/// The parser would rebuild what it can, and half a download would be filed as if it were whole.
fn is_cut_short(bytes: &[u8]) -> bool {
    let last_object = memmem::rfind(bytes, b" 0 obj").unwrap_or(0);
    ["%%EOF", "startxref", "trailer"].iter().all(|end| memmem::rfind(&bytes[last_object..], end.as_bytes()).is_none())
}

/// At least half the pages are pictures, and those have next to no text.
fn is_scan(pages: &[PageText]) -> bool {
    let pictures = || pages.iter().filter(|page| page.is_picture && has_few_words([*page].into_iter()));
    pictures().count() * 2 >= pages.len() && has_few_words(pictures())
}

fn has_few_words<'a>(pages: impl Iterator<Item = &'a PageText>) -> bool {
    let mut distinct = HashSet::new();
    let words = pages.flat_map(|page| page.text.unicode_words()).filter(|word| word.chars().all(char::is_alphabetic));
    words.filter(|&word| distinct.insert(word)).nth(FEW_WORDS - 1).is_none()
}

/// Replaces the text of the first picture pages with what Tesseract sees on them.
fn recognise(pdf: &Pdf, pages: &mut [PageText], job: &Job) -> Result<(), Unread> {
    let pictures = pdf.pages().iter().zip(pages).filter(|(_, read)| read.is_picture);
    let tesseract = ocr::Tesseract::find(job)?;
    let mut found = false;
    for (page, read) in pictures.take(job.settings.ocr_pages) {
        let text = tesseract.recognise(&render(page), 0)?.unwrap_or_default();
        found |= ocr::has_words(&text);
        if text.len() > read.text.len() {
            read.text = text;
        }
    }
    if found { Ok(()) } else { Err(Unread::NoText) }
}

/// The page as a grey PGM image. Rendering copes with strips, masks, rotation and text drawn as outlines alike.
fn render<'a>(page: &'a Page<'a>) -> Vec<u8> {
    let (width, height) = page.render_dimensions();
    let scale = (OCR_DOTS_PER_INCH / 72.0).min(OCR_LONGEST_SIDE / width.max(height));
    let settings = PixmapSettings { x_scale: scale, y_scale: scale, bg_color: WHITE };
    let pixmap = hayro::render(page, &RenderCache::new(), &Default::default(), &Default::default(), &settings);
    let mut image = format!("P5\n{} {}\n255\n", pixmap.width(), pixmap.height()).into_bytes();
    image.extend(pixmap.data().iter().map(|p| ((u16::from(p.r) + 2 * u16::from(p.g) + u16::from(p.b)) / 4) as u8));
    image
}
