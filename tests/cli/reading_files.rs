//! Builds small documents in each format, for the reading tests.

use crate::support::{Run, Sandbox};
use std::io::{Cursor, Write};
use zip::{CompressionMethod, ZipWriter, write::SimpleFileOptions};

fn file2text(name: &str, bytes: impl AsRef<[u8]>) -> Run {
    let sandbox = Sandbox::new();
    sandbox.write(name, bytes);
    sandbox.run(&["file2text", name])
}

/// The words that `file2text` prints, with one space between them.
#[track_caller]
pub fn words(name: &str, bytes: impl AsRef<[u8]>) -> String {
    words_in(&file2text(name, bytes).ok().out)
}

pub fn words_in(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// What `file2text` says of a file that it does not read.
#[track_caller]
pub fn refusal(name: &str, bytes: impl AsRef<[u8]>) -> String {
    file2text(name, bytes).exits(2).err
}

/// Runs docsort where it finds no other program.
pub fn without_tesseract(sandbox: &Sandbox, arguments: &[&str]) -> Run {
    sandbox.command(arguments).env("PATH", sandbox.path("no-programs")).output().unwrap().into()
}

/// A one-page PDF, 600 points by 800. `/F` is Helvetica; further objects are numbered from 5.
#[derive(Default)]
pub struct Pdf {
    pub content: Vec<u8>,
    pub content_entries: String,
    pub page_entries: String,
    pub fonts: String,
    pub objects: Vec<Vec<u8>>,
    pub trailer_entries: String,
}

impl Pdf {
    pub fn drawing(content: &str) -> Pdf {
        Pdf { content: content.into(), ..Pdf::default() }
    }

    pub fn saying(text: &str) -> Pdf {
        Pdf::drawing(&format!("BT /F 14 Tf 40 700 Td ({text}) Tj ET"))
    }

    /// A picture of `page` over the whole page, with `stamp` as the only text.
    pub fn scan_of(page: &Pdf, stamp: &str) -> Pdf {
        let (width, height, pixels) = page.grey_pixels();
        let image = format!("/Subtype/Image/Width {width}/Height {height}/ColorSpace/DeviceGray/BitsPerComponent 8");
        let content = format!("q 600 0 0 800 0 0 cm /Picture Do Q BT /F 8 Tf 40 780 Td ({stamp}) Tj ET");
        Pdf { objects: vec![stream(&image, &pixels)], ..Pdf::drawing(&content) }
    }

    pub fn grey_pixels(&self) -> (u16, u16, Vec<u8>) {
        let pdf = hayro::hayro_syntax::Pdf::new(self.bytes()).unwrap();
        let page = hayro::render_pdf(&pdf, 2.0, Default::default(), &Default::default(), None).unwrap().remove(0);
        (page.width(), page.height(), page.data().iter().map(|pixel| pixel.g).collect())
    }

    pub fn bytes(&self) -> Vec<u8> {
        let Pdf { page_entries, fonts, trailer_entries, .. } = self;
        let page = format!(
            "<</Type/Page/Parent 2 0 R/MediaBox[0 0 600 800]/Contents 4 0 R{page_entries}/Resources\
             <</XObject<</Picture 5 0 R>>/Font<</F<<{HELVETICA}>>{fonts}>>>>>>"
        );
        let first = [
            b"<</Type/Catalog/Pages 2 0 R>>".to_vec(),
            b"<</Type/Pages/Kids[3 0 R]/Count 1>>".to_vec(),
            page.into_bytes(),
            stream(&self.content_entries, &self.content),
        ];
        let mut file = b"%PDF-1.7\n".to_vec();
        let count = first.len() + self.objects.len() + 1;
        let mut table = format!("xref\n0 {count}\n0000000000 65535 f \n");
        for (index, object) in first.iter().chain(&self.objects).enumerate() {
            table += &format!("{:010} 00000 n \n", file.len());
            file.extend([format!("{} 0 obj\n", index + 1).as_bytes(), object, b"\nendobj\n"].concat());
        }
        let start = file.len();
        write!(file, "{table}trailer\n<</Size {count}/Root 1 0 R{trailer_entries}>>\nstartxref\n{start}\n%%EOF\n")
            .unwrap();
        file
    }
}

pub const HELVETICA: &str = "/Type/Font/Subtype/Type1/BaseFont/Helvetica";

pub fn stream(entries: &str, bytes: &[u8]) -> Vec<u8> {
    [format!("<<{entries}/Length {}>>\nstream\n", bytes.len()).as_bytes(), bytes, b"\nendstream"].concat()
}

/// An uncompressed grey TIFF with a picture of each page.
pub fn tiff(pages: &[Pdf]) -> Vec<u8> {
    let mut file = b"II*\0".to_vec();
    for page in pages {
        let (width, height, pixels) = page.grey_pixels();
        let (start, size) = (file.len() as u32 + 4, pixels.len() as u32);
        file.extend((start + size).to_le_bytes());
        file.extend(pixels);
        let tags = [(256u16, width.into()), (257, height.into()), (258, 8), (262, 1), (273, start), (279, size)];
        file.extend((tags.len() as u16).to_le_bytes());
        for (tag, value) in tags {
            file.extend([&tag.to_le_bytes()[..], &[4, 0, 1, 0, 0, 0], &value.to_le_bytes()].concat());
        }
    }
    file.extend([0; 4]);
    file
}

pub const PHOTO: &[u8] = b"\xff\xd8\xff\xe0\0\x10JFIF\0\x01\x01\0\0\x01\0\x01\0\0\xff\xd9";

pub fn zip(entries: &[(&str, &str)]) -> Vec<u8> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, content) in entries {
        zip.start_file(*name, SimpleFileOptions::default().compression_method(CompressionMethod::Stored)).unwrap();
        zip.write_all(content.as_bytes()).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

const OOXML: &str = "http://schemas.openxmlformats.org";

fn relationship(kind: &str, target: &str) -> String {
    format!(
        r#"<Relationships xmlns="{OOXML}/package/2006/relationships"><Relationship Id="r1"
           Type="{OOXML}/officeDocument/2006/relationships/{kind}" Target="{target}"/></Relationships>"#
    )
}

/// An Office package whose first part is the main one, of content type `kind`.
fn ooxml(kind: &str, parts: &[(&str, &str)]) -> Vec<u8> {
    let main = parts[0].0;
    let types = format!(
        r#"<Types xmlns="{OOXML}/package/2006/content-types"><Default Extension="xml" ContentType="application/xml"/>
           <Override PartName="/{main}" ContentType="application/vnd.openxmlformats-officedocument.{kind}.main+xml"/>
           </Types>"#
    );
    let root = relationship("officeDocument", main);
    zip(&[&[("[Content_Types].xml", types.as_str()), ("_rels/.rels", &root)], parts].concat())
}

pub fn docx(title: &str, text: &str) -> Vec<u8> {
    let body = format!(
        r#"<w:document xmlns:w="{OOXML}/wordprocessingml/2006/main">
           <w:body><w:p><w:r><w:t>{text}</w:t></w:r></w:p></w:body></w:document>"#
    );
    let properties = format!(r#"<p xmlns:dc="http://purl.org/dc/elements/1.1/"><dc:title>{title}</dc:title></p>"#);
    ooxml("wordprocessingml.document", &[("word/document.xml", &body), ("docProps/core.xml", &properties)])
}

pub fn xlsx(sheet: &str, cell: &str) -> Vec<u8> {
    let spaces =
        format!(r#"xmlns="{OOXML}/spreadsheetml/2006/main" xmlns:r="{OOXML}/officeDocument/2006/relationships""#);
    let book =
        format!(r#"<workbook {spaces}><sheets><sheet name="{sheet}" sheetId="1" r:id="r1"/></sheets></workbook>"#);
    let cells = format!(
        r#"<worksheet {spaces}><sheetData><row r="1"><c r="A1" t="inlineStr"><is><t>{cell}</t></is></c></row>
           </sheetData></worksheet>"#
    );
    let links = relationship("worksheet", "sheet.xml");
    let parts = [("xl/workbook.xml", &*book), ("xl/_rels/workbook.xml.rels", &links), ("xl/sheet.xml", &cells)];
    ooxml("spreadsheetml.sheet", &parts)
}

pub fn pptx(text: &str) -> Vec<u8> {
    let spaces = format!(
        r#"xmlns:p="{OOXML}/presentationml/2006/main" xmlns:a="{OOXML}/drawingml/2006/main"
           xmlns:r="{OOXML}/officeDocument/2006/relationships""#
    );
    let deck =
        format!(r#"<p:presentation {spaces}><p:sldIdLst><p:sldId id="256" r:id="r1"/></p:sldIdLst></p:presentation>"#);
    let slide = format!(
        r#"<p:sld {spaces}><p:cSld><p:spTree><p:sp><p:txBody><a:p><a:r><a:t>{text}</a:t></a:r></a:p></p:txBody></p:sp>
           </p:spTree></p:cSld></p:sld>"#
    );
    let links = relationship("slide", "slide.xml");
    let parts =
        [("ppt/presentation.xml", &*deck), ("ppt/_rels/presentation.xml.rels", &links), ("ppt/slide.xml", &slide)];
    ooxml("presentationml.presentation", &parts)
}

pub fn odt(text: &str) -> Vec<u8> {
    let odf = "urn:oasis:names:tc:opendocument:xmlns";
    let content = format!(
        r#"<o:document-content xmlns:o="{odf}:office:1.0" xmlns:t="{odf}:text:1.0">
           <o:body><o:text><t:p>{text}</t:p></o:text></o:body></o:document-content>"#
    );
    zip(&[("mimetype", "application/vnd.oasis.opendocument.text"), ("content.xml", &content)])
}

pub fn epub(title: &str, text: &str) -> Vec<u8> {
    let container = r#"<container xmlns="urn:oasis:names:tc:opendocument:xmlns:container"><rootfiles>
        <rootfile full-path="book.opf" media-type="application/oebps-package+xml"/></rootfiles></container>"#;
    let package = format!(
        r#"<package xmlns="http://www.idpf.org/2007/opf" xmlns:dc="http://purl.org/dc/elements/1.1/">
           <metadata><dc:title>{title}</dc:title></metadata>
           <manifest><item id="one" href="one.xhtml" media-type="application/xhtml+xml"/></manifest>
           <spine><itemref idref="one"/></spine></package>"#
    );
    let chapter = format!(r#"<html xmlns="http://www.w3.org/1999/xhtml"><body><p>{text}</p></body></html>"#);
    zip(&[
        ("mimetype", "application/epub+zip"),
        ("META-INF/container.xml", container),
        ("book.opf", &package),
        ("one.xhtml", &chapter),
    ])
}

/// An OLE container with one stream.
pub fn ole(name: &str, content: &[u8]) -> Vec<u8> {
    let mut container = cfb::CompoundFile::create(Cursor::new(Vec::new())).unwrap();
    container.create_stream(name).unwrap().write_all(content).unwrap();
    container.into_inner().into_inner()
}

/// A Word 95 file: a header that gives the range of the text, then the text.
pub fn doc(text: &str) -> Vec<u8> {
    let (start, length) = (0x300, text.len() as u32);
    let mut document = vec![0; start as usize];
    for (offset, value) in [(0, 0x0068_a5dc), (4, 0x0409_0000), (0x18, start), (0x1c, start + length), (0x34, length)] {
        document[offset..offset + 4].copy_from_slice(&u32::to_le_bytes(value));
    }
    document.extend(text.bytes());
    ole("WordDocument", &document)
}

/// A mail with one attachment.
pub fn mail(body: &str, file_name: &str, attachment: &[u8]) -> String {
    let encoded: String = attachment
        .chunks(24)
        .map(|line| line.iter().map(|b| format!("={b:02X}")).collect::<String>() + "=\r\n")
        .collect();
    format!(
        "From: Accounts <accounts@example.com>\r\nTo: me@example.com\r\nSubject: =?iso-8859-2?Q?Vy=FA=E8tov=E1n=ED?=\r\n\
         MIME-Version: 1.0\r\nContent-Type: multipart/mixed; boundary=part\r\n\r\n\
         --part\r\nContent-Type: text/html; charset=utf-8\r\n\r\n<style>p {{}}</style><p>{body}</p>\r\n\
         --part\r\nContent-Type: application/octet-stream\r\nContent-Disposition: attachment; filename=\"{file_name}\"\r\n\
         Content-Transfer-Encoding: quoted-printable\r\n\r\n{encoded}\r\n--part--\r\n"
    )
}
