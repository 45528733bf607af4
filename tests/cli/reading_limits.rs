//! What cannot be read is refused with its own reason, within the limits, and never takes the run with it.

use crate::reading_files::*;
use docsort::read::{ReadSettings, Reader, Unread};
use std::fs::File;
use std::process::Command;

fn samples() -> Vec<(&'static str, Vec<u8>)> {
    vec![
        ("a.pdf", Pdf::saying("Annual report").bytes()),
        ("a.docx", docx("Lease", "The rent is due")),
        ("a.xlsx", xlsx("Budget", "Groceries")),
        ("a.odt", odt("Dear tenant")),
        ("a.epub", epub("Sea stories", "The tide turned")),
        ("a.doc", doc("Minutes")),
    ]
}

#[test]
fn each_refusal_has_its_own_reason() {
    let reader = Reader::new(&ReadSettings::default(), None);
    let cases = [
        ("photo.jpg", PHOTO.to_vec(), "photo", false),
        ("photo.txt", PHOTO.to_vec(), "photo", false),
        ("backup.zip", zip(&[("notes.txt", "words")]), "not-a-document", false),
        ("film.mp4", b"\0\0\0\x18ftypmp42\0\0\0\0mp42isom".to_vec(), "not-a-document", false),
        ("Thumbs.db", ole("Catalog", b""), "not-a-document", false),
        ("secret.docx", ole("EncryptedPackage", b"cipher"), "password", true),
        ("hollow.docx", zip(&[("notes.txt", "words")]), "broken", true),
        ("error.pdf", b"404 Not Found".to_vec(), "broken", true),
        ("zeros.txt", vec![0; 100], "broken", true),
    ];
    for (name, bytes, code, is_error) in cases {
        let unread = reader.read_bytes(name, bytes).unwrap_err();
        assert_eq!((unread.code(), unread.is_error()), (code, is_error), "{name}: {unread}");
    }
}

#[test]
fn a_file_that_is_cut_short_is_damaged() {
    for (name, bytes) in samples() {
        assert!(refusal(name, &bytes[..bytes.len() / 8]).contains("damaged"), "{name}");
    }
}

#[test]
fn size_is_judged_before_reading_and_a_pipe_is_not_waited_for() {
    let folder = tempfile::tempdir().unwrap();
    let reader = Reader::new(&ReadSettings::default(), None);
    for (name, code) in [("huge.txt", "too-large"), ("disk.img", "not-a-document")] {
        File::create(folder.path().join(name)).unwrap().set_len(20 << 30).unwrap();
        assert_eq!(reader.read(&folder.path().join(name)).unwrap_err().code(), code);
    }
    let pipe = folder.path().join("pipe.txt");
    assert!(Command::new("mkfifo").arg(&pipe).status().unwrap().success());
    assert_eq!(reader.read(&pipe).unwrap_err().code(), "not-a-document");
    assert!(!reader.read(&folder.path().join("missing.txt")).unwrap_err().is_lasting());
}

#[test]
fn a_package_that_unpacks_past_the_limit_is_refused() {
    let reader = Reader::new(&ReadSettings { max_unpacked_mb: 1, ..ReadSettings::default() }, None);
    let unread = reader.read_bytes("a.docx", docx("", &"word ".repeat(300_000))).unwrap_err();
    assert_eq!(unread, Unread::TooLarge { setting: "max_unpacked_mb".into(), limit_mb: 1 });
}

#[test]
fn a_file_longer_than_the_first_read_is_read_whole() {
    let folder = tempfile::tempdir().unwrap();
    let (path, text) = (folder.path().join("long.txt"), "word ".repeat(50_000));
    std::fs::write(&path, &text).unwrap();
    let reader = Reader::new(&ReadSettings::default(), None);
    assert_eq!(reader.read(&path).unwrap().text, text);
}

/// Pages and XML are read outside the workers, so they must give text whatever they hold.
#[test]
fn any_markup_gives_text() {
    let pieces = [
        "<",
        ">",
        "</",
        "/>",
        "<title>",
        "</title>",
        "<pre>",
        "<script>",
        "</script>",
        "<!--",
        "-->",
        "<![CDATA[",
        "<a ",
        "style='",
        "'",
        "=",
        "&#x",
        "&amp",
        ";",
        "é",
        "字",
        " ",
        "\n",
        "\r",
        "word",
        "<table>",
        "<nav>",
        "<?",
        "<svg>",
    ];
    let reader = Reader::new(&ReadSettings::default(), None);
    let mut random = fastrand::Rng::with_seed(6);
    for _ in 0..2000 {
        let soup: String = (0..random.usize(..30)).map(|_| pieces[random.usize(..pieces.len())]).collect();
        for name in ["a.html", "a.xml"] {
            let text = reader.read_bytes(name, format!("start {soup}").into()).unwrap().text;
            assert!(text.contains("start") && !text.contains("  "), "{soup:?} gave {text:?}");
        }
    }
}
