//! PDF text comes out as words in reading order, and scans go through Tesseract.

use crate::reading_files::*;
use crate::support::Sandbox;
use docsort::read::{ReadSettings, Reader, Unread};

fn drawn(content: &str) -> String {
    words("a.pdf", Pdf::drawing(content).bytes())
}

/// Draws `A`, `B`, `C`… from left to right, in a font that says they are these pieces of text.
fn mapped(pieces: &[&str]) -> String {
    let letters: String = ('A'..).take(pieces.len()).collect();
    let hex = |piece: &str| piece.encode_utf16().map(|unit| format!("{unit:04X}")).collect::<String>();
    let pairs: String =
        letters.bytes().zip(pieces).map(|(code, piece)| format!("<{code:X}> <{}> ", hex(piece))).collect();
    let map =
        format!("1 begincodespacerange <00> <FF> endcodespacerange {} beginbfchar {pairs} endbfchar", pieces.len());
    let pdf = Pdf {
        fonts: format!("/Mapped<<{HELVETICA}/ToUnicode 5 0 R>>"),
        objects: vec![stream("", map.as_bytes())],
        ..Pdf::drawing(&format!("BT /Mapped 12 Tf 40 700 Td ({letters}) Tj ET"))
    };
    words("a.pdf", pdf.bytes())
}

/// Encrypted with 40-bit RC4, owner password "owner". `user_entry` decides whether the empty password opens it.
fn encrypted(user_entry: &str) -> Vec<u8> {
    let owner_entry = "c92422687facee686e373f10b5c7d04738053152f7e2ee30e11c69ec442576ab";
    let content = "0439fcdb44e6d5383c6e749e89ca8cb21e09b0779056943bc559522fbebd16ec64c7112822";
    let pdf = Pdf {
        content: (0..content.len())
            .step_by(2)
            .map(|at| u8::from_str_radix(&content[at..at + 2], 16).unwrap())
            .collect(),
        objects: vec![format!("<</Filter/Standard/V 1/R 2/P -64/O<{owner_entry}>/U<{user_entry}>>>").into()],
        trailer_entries: "/Encrypt 5 0 R/ID[(id)(id)]".into(),
        ..Pdf::default()
    };
    pdf.bytes()
}

#[test]
fn gaps_make_words_at_any_rotation() {
    let text = "[(Wa) 80 (ter) -280 (bill)] TJ 0 -14 Td (enclosed) Tj ET";
    for matrix in ["1 0 0 1", "0 1 -1 0", "-1 0 0 -1", "0.7 0.7 -0.7 0.7"] {
        let content = format!("BT /F 12 Tf {matrix} 300 400 Tm {text}");
        let pdf = Pdf { page_entries: "/Rotate 90".into(), ..Pdf::drawing(&content) };
        assert_eq!(words("a.pdf", pdf.bytes()), "Water bill enclosed");
    }
}

#[test]
fn columns_stay_apart_and_hyphenated_words_are_joined() {
    let left = "BT /F 12 Tf 14 TL 40 700 Td (The insur-) Tj (ance of North-) ' (East Road) ' ET";
    let right = "BT /F 12 Tf 14 TL 300 700 Td (ends in) Tj (March) ' ET";
    assert_eq!(drawn(&format!("{left} {right}")), "The insurance of North- East Road ends in March");
}

#[test]
fn typesetting_tricks_do_not_break_words() {
    assert_eq!(drawn("BT /F 12 Tf 3 Tc 40 700 Td (SPACED OUT) Tj ET"), "SPACED OUT");
    assert_eq!(drawn("BT /F 12 Tf 40 700 Td (Bold bill) Tj 0.3 0 Td (Bold bill) Tj ET"), "Bold bill");
    assert_eq!(drawn("BT /F 12 Tf 40 700 Td (Bo) Tj 0 0 Td (Bold) Tj 0 0 Td (B) Tj ET"), "Bold");
    assert_eq!(drawn(r"BT /F 12 Tf 40 700 Td [(de\256) 278 ( ne)] TJ ET"), "define");
    assert_eq!(drawn(r"BT /F 12 Tf 40 700 Td [(\256ne caf) -110 (\302) 444 (e)] TJ ET"), "fine café");
}

#[test]
fn a_font_that_is_not_embedded_keeps_its_own_widths() {
    let fonts = "/Narrow<</Type/Font/Subtype/TrueType/BaseFont/Unheard/Encoding/WinAnsiEncoding\
                 /FirstChar 65/LastChar 67/Widths[300 1000 600]/FontDescriptor<</Flags 32>>>>";
    let pdf = Pdf { fonts: fonts.into(), ..Pdf::drawing("BT /Narrow 12 Tf 40 700 Td [(CAB) -250 (CAB)] TJ ET") };
    assert_eq!(words("a.pdf", pdf.bytes()), "CAB CAB");
}

#[test]
fn right_to_left_text_is_in_reading_order() {
    assert_eq!(mapped(&["4", "2", " ", "ם", "ו", "ל", "ש"]), "שלום 42");
    assert_eq!(mapped(&["م", "لا", "س"]), "سلام");
}

#[test]
fn chinese_is_read_across_and_down() {
    for direction in ["H", "V"] {
        let fonts = format!(
            "/Song<</Type/Font/Subtype/Type0/BaseFont/STSong-Light/Encoding/UniGB-UCS2-{direction}/DescendantFonts\
             [<</Type/Font/Subtype/CIDFontType0/BaseFont/STSong-Light/FontDescriptor<</Flags 4>>\
             /CIDSystemInfo<</Registry(Adobe)/Ordering(GB1)/Supplement 2>>>>]>>"
        );
        let pdf = Pdf { fonts, ..Pdf::drawing("BT /Song 12 Tf 40 700 Td <5E745EA662A5544A> Tj ET") };
        assert_eq!(words("a.pdf", pdf.bytes()), "年度报告");
    }
}

#[test]
fn the_title_leads() {
    let objects = vec![b"<</Title<FEFF00DA010D00650074>>>".to_vec()];
    let pdf = Pdf { objects, trailer_entries: "/Info 5 0 R".into(), ..Pdf::saying("Page one") };
    assert_eq!(words("a.pdf", pdf.bytes()), "Účet Page one");
}

#[test]
fn only_a_password_for_opening_stops_reading() {
    assert_eq!(
        words("a.pdf", encrypted("24c8f71fb7dc65e236506f92a878644f17e2ebb1374fc2f9a0153db8ebb4c422")),
        "No copying"
    );
    assert!(refusal("a.pdf", encrypted(&"00".repeat(32))).contains("password"));
}

#[test]
fn without_tesseract_a_scan_says_what_to_install() {
    let scan = |stamp| Pdf::scan_of(&Pdf::saying("Electricity bill"), stamp).bytes();
    let mailed = mail("Scanned for you", "scan.pdf", &scan("")).into_bytes();
    for (name, bytes) in [("a.pdf", scan("")), ("a.pdf", scan("FAX from Head Office page 1 of 1")), ("a.eml", mailed)] {
        let sandbox = Sandbox::new();
        sandbox.write(name, bytes);
        without_tesseract(&sandbox, &["file2text", name]).exits(2).says("install Tesseract");
    }
}

#[test]
fn a_scan_with_a_text_layer_needs_no_tesseract() {
    let mut pdf = Pdf::scan_of(&Pdf::default(), "");
    pdf.content.extend(b" BT 3 Tr /F 12 Tf 40 700 Td (Receipt for garden tools) Tj ET");
    let sandbox = Sandbox::new();
    sandbox.write("a.pdf", pdf.bytes());
    without_tesseract(&sandbox, &["file2text", "a.pdf"]).ok().says("Receipt for garden tools");
}

#[test]
#[ignore = "needs Tesseract"]
fn tesseract_reads_a_scan_behind_a_stamp() {
    let text = words("a.pdf", Pdf::scan_of(&Pdf::saying("Electricity bill for March"), "RECEIVED").bytes());
    assert!(text.contains("Electricity bill for March"), "{text}");
    assert!(refusal("blank.pdf", Pdf::scan_of(&Pdf::default(), "").bytes()).contains("no words"));
}

#[test]
#[ignore = "needs Tesseract with Czech"]
fn tesseract_reads_in_the_given_language() {
    let fonts = format!("/Czech<<{HELVETICA}/Encoding/WinAnsiEncoding>>");
    let page =
        Pdf { fonts, ..Pdf::drawing(r"BT /Czech 14 Tf 40 700 Td (Vy\232\232\355 sazba za u\236\355v\341n\355) Tj ET") };
    let read = |language| {
        Reader::new(&ReadSettings::default(), Some(language)).read_bytes("", Pdf::scan_of(&page, "").bytes())
    };
    assert_eq!(read("ces").unwrap().text.trim(), "Vyšší sazba za užívání");
    assert_eq!(read("zzz"), Err(Unread::NeedsOcr { language: "zzz".into() }));
}

#[test]
#[ignore = "needs Tesseract"]
fn tesseract_reads_images_only_where_asked_and_only_the_first_pages() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("Scans/2024/fax.tif");
    std::fs::create_dir_all(path.parent().unwrap()).unwrap();
    std::fs::write(&path, tiff(&[Pdf::saying("First page"), Pdf::saying("Second page")])).unwrap();
    let read = |settings| {
        let document = Reader::new(&settings, None).read(&path)?;
        Ok(words_in(&document.text))
    };
    let within = |folder: &str| ReadSettings { ocr_folders: vec![folder.into()], ..ReadSettings::default() };
    assert_eq!(read(within("Photos")), Err(Unread::Photo));
    assert_eq!(read(within("scans")).unwrap(), "First page Second page");
    assert_eq!(read(ReadSettings { ocr_images: true, ocr_pages: 1, ..ReadSettings::default() }).unwrap(), "First page");
}
