//! Each format is read by what it is, in whatever encoding it was saved.

use crate::reading_files::*;
use docsort::read::{ReadSettings, Reader};

const CZECH: &str = "Příliš žluťoučký kůň úpěl ďábelské ódy a přečetl si vyúčtování.";

fn for_sorting(page: &str) -> String {
    Reader::new(&ReadSettings::default(), None).read_bytes("page.html", page.into()).unwrap().text
}

#[test]
fn office_formats_are_read_under_any_name() {
    let rtf = r"{\rtf1\ansi\ansicpg1250 Pojistn\'e1 smlouva \u269?.}".as_bytes().to_vec();
    let cases = [
        ("docx", docx("Lease agreement", "The rent is due"), "Lease agreement The rent is due"),
        ("xlsx", xlsx("Budget", "Groceries"), "Budget Groceries"),
        ("pptx", pptx("Sales grew"), "Sales grew"),
        ("odt", odt("Dear tenant"), "Dear tenant"),
        ("epub", epub("Sea stories", "The tide turned"), "Sea stories The tide turned"),
        ("doc", doc("Minutes of the meeting\r"), "Minutes of the meeting"),
        ("rtf", rtf, "Pojistná smlouva č."),
        ("pdf", Pdf::saying("Annual report").bytes(), "Annual report"),
        ("html", b"<!-- saved --> <!DOCTYPE html><p>Bank <b>state</b>ment".to_vec(), "Bank statement"),
    ];
    for (extension, bytes, expected) in cases {
        for name in [&format!("a.{extension}"), &format!("A.{}", extension.to_uppercase()), "a", "a.doc", "a.txt"] {
            assert_eq!(words(name, &bytes), expected, "{extension} as {name}");
        }
    }
}

#[test]
fn a_title_that_a_program_made_up_is_left_out() {
    for title in ["Microsoft Word - draft", "letter.docx", "Document1", "Dear"] {
        assert_eq!(words("a.docx", docx(title, "Dear tenant")), "Dear tenant");
    }
}

#[test]
fn text_is_given_as_it_is() {
    let like_a_mail = "From: a@example.com\nMIME-Version: 1.0\nSubject: Hello\n\nBody <b>text</b>";
    for name in ["a.txt", "a.md", "a.rs"] {
        assert_eq!(words(name, like_a_mail), words_in(like_a_mail));
    }
    // These begin with the signatures of a bitmap, a program and a sound file.
    for text in ["BMW service record", "MZ motorcycle", "ID3 tags explained", ""] {
        assert_eq!(words("note", text), text);
    }
}

#[test]
fn every_encoding_gives_the_same_text() {
    let text = format!("{CZECH}\r\n{CZECH}\r\n");
    let marked = format!("\u{feff}{text}");
    let forms: [Vec<u8>; 5] = [
        text.clone().into(),
        marked.clone().into(),
        marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        encoding_rs::WINDOWS_1250.encode(&text).0.into(),
    ];
    for bytes in forms {
        for name in ["a.txt", "a.html"] {
            assert_eq!(words(name, &bytes), format!("{CZECH} {CZECH}"));
        }
    }
}

#[test]
fn markup_is_read_in_its_declared_charset() {
    let page = "<meta http-equiv=Content-Type content='text/html; charset=ISO-8859-2'><p>šť";
    assert_eq!(words("a.html", encoding_rs::ISO_8859_2.encode(page).0), "šť");
    assert_eq!(words("saved-again-as-utf8.html", page), "šť");
    assert_eq!(words("a.html", encoding_rs::ISO_2022_JP.encode("<meta charset=iso-2022-jp>請求書").0), "請求書");
    let xml = "<?xml version='1.0' encoding='koi8-r'?><a><b>да</b><script><![CDATA[x<y]]></script><!-- no --></a>";
    assert_eq!(words("a.isdoc", encoding_rs::KOI8_R.encode(xml).0), "да x<y");
}

#[test]
fn a_page_gives_its_title_first_and_no_code() {
    let page = "<p>Caf&eacute;<title>Menu</title><script>if (a<b) write('<p>no')</script><style>p {}</style><!-- no -->\
                <table><tr><td>one<td>two</table><a href=a>Home</a><a href=b>News</a>";
    assert_eq!(words("a.html", page), "Menu Café one two Home News");
    // A hidden element sends the page through the tree, which must give the same.
    assert_eq!(words("a.html", format!("{page}<div hidden><p>no</div>")), "Menu Café one two Home News");
}

#[test]
fn navigation_is_visible_but_is_not_sorted_on() {
    let page = "<nav><ul><li>Home</nav><p>Tennis final<div style='DISPLAY: none'>Log in</div><footer>Imprint</footer>";
    assert_eq!(words("a.html", page), "Home Tennis final Log in Imprint");
    assert_eq!(for_sorting(page), "Tennis final");
    assert_eq!(for_sorting("<nav>Home <p>The menu was never closed"), "Home\nThe menu was never closed");
}

#[test]
fn half_a_million_nested_tags_are_read() {
    for tag in ["<div>", "<div></span>"] {
        assert_eq!(words("a.html", format!("<p hidden></p>{}deep", tag.repeat(500_000))), "deep");
    }
}

#[test]
fn a_mail_gives_subject_sender_body_and_attachments() {
    let start = "Vyúčtování Accounts accounts@example.com See the file";
    let read = |name, attachment: &[u8]| words("a.eml", mail("See the file", name, attachment));
    assert_eq!(read("bill.pdf", &Pdf::saying("Amount due").bytes()), format!("{start} bill.pdf Amount due"));
    assert_eq!(read("bill.pdf", b"%PDF-1.4 broken"), format!("{start} bill.pdf"));
    assert_eq!(read("cat.jpg", PHOTO), format!("{start} cat.jpg"));
    assert_eq!(read("old.eml", b"Subject: Earlier\n\nFirst words"), format!("{start} old.eml Earlier First words"));
}

#[test]
fn a_mail_is_read_however_it_was_saved() {
    let mail = format!("Subject: Note\n\n{CZECH}\n");
    let legacy = encoding_rs::WINDOWS_1250.encode(&mail).0.into_owned();
    for bytes in [format!("\u{feff}{mail}").into(), mail.replace('\n', "\r").into(), legacy] {
        assert_eq!(words("a.eml", bytes), format!("Note {CZECH}"));
    }
}
