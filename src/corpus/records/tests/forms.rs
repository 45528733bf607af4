//! Each form of corpus, as programs write it and as people save it.

use super::super::lines::{LONGEST, Lines};
use super::super::{Header, Labels, Layout, Record, is_label_file, label_file_of, read_label_file};
use super::{gzip, read, read_with, with_file, workbook};
use std::io::{BufReader, Read};

const EXPORT: &str =
    "id,title,abstract,subjects\n7,Steel,\"Duties rose, in Köln.\",Trade policy; Tariffs\n8,Bees,,Insects\n";
const EXPORTED: [&str; 2] = ["7: Steel\n\nDuties rose, in Köln. = Trade policy + Tariffs", "8: Bees = Insects"];

fn shown(records: anyhow::Result<Vec<Record>>) -> Vec<String> {
    records.unwrap().iter().map(|r| format!("{}: {} = {}", r.id, r.text, r.labels.join(" + "))).collect()
}

#[track_caller]
fn assert_refused(name: &str, bytes: impl AsRef<[u8]>, cause: &str) {
    let message = read(name, bytes).unwrap_err().to_string();
    assert!(message.contains(name) && message.contains(cause), "{message}");
}

#[test]
fn an_export_reads_the_same_however_it_was_saved() {
    let utf16: Vec<u8> = format!("\u{feff}{EXPORT}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let texts = [
        EXPORT.to_owned(),
        format!("\u{feff}{}", EXPORT.replace('\n', "\r\n")),
        EXPORT.replace('\n', "\r"),
        format!("Title,Spring export\n\nRecord,Text,,Index\n{EXPORT},,,\n \n"),
        format!("sep=,\n{EXPORT}id,title,abstract,subjects\n"),
        EXPORT.replace(",\"", ", \"").replace("id,title", "ID , dc.title"),
        "Subjects;Abstract;Title;Year;Id\n\"Trade policy; Tariffs\";Duties rose, in Köln.;Steel;1;7\nInsects;;Bees;2;8".into(),
        "id\ttitle\tabstract\tSubject 1\tSubject 2\n7\tSteel\tDuties rose, in Köln.\tTrade policy\tTariffs\n8\tBees\t\tInsects".into(),
    ];
    let legacy = encoding_rs::WINDOWS_1252.encode(EXPORT).0.into_owned();
    for bytes in texts.map(String::into_bytes).into_iter().chain([gzip(&utf16), utf16, legacy]) {
        assert_eq!(shown(read("a.csv", &bytes)), EXPORTED, "{}", String::from_utf8_lossy(&bytes));
    }
}

#[test]
fn annif_forms() {
    let expected = ["1: \"Titanic sinks = http://x/a,b + http://x/c", "2: Bees, wasps = http://x/d"];
    let csv = "text,subject_uris\n\"\"\"Titanic sinks\",\"<http://x/a,b> http://x/c\"\n\"Bees, wasps\",http://x/d\n";
    let json = r#"{"document_id":"1","text":"\"Titanic sinks","subjects":[{"uri":"http://x/a,b","label":"A"},{"label":"http://x/c"}]}
        {"metadata":{"title":"Bees, wasps"},"subjects":[{"uri":"http://x/d"}]}"#;
    assert_eq!(
        shown(read("a.tsv", "\"Titanic sinks\t<http://x/a,b> <http://x/c>\nBees, wasps\thttp://x/d\n")),
        expected
    );
    assert_eq!(
        shown(read("a.tsv", "\"Titanic sinks\t<http://x/a,b>\t<http://x/c>\nBees, wasps\t<http://x/d>")),
        expected
    );
    assert_eq!(shown(read("a.jsonl.gz", gzip(json))), expected);
    assert_eq!(shown(read("a.csv", csv)), [expected[0].replacen('1', "2", 1), expected[1].replacen('2', "3", 1)]);
}

#[test]
fn text_that_resembles_a_header_is_data() {
    assert_eq!(
        shown(read("a.tsv", "Abstract\t<a>\nTitle, subject, id\t<b>\n")),
        ["1: Abstract = a", "2: Title, subject, id = b"]
    );
    let plain = read_with("a.txt", "Summary, part one\nBees, wasps\n", &Layout::default(), Labels::Ignored);
    assert_eq!(shown(plain), ["1: Summary, part one = ", "2: Bees, wasps = "]);
}

#[test]
fn a_table_without_a_header_as_a_spreadsheet_saves_it() {
    let tsv = "# Exported in May\n\"Two\nlines\"\t<a>\nNo labels\t\nBees\t<b>\n";
    assert_eq!(shown(read("a.tsv", tsv)), ["2: Two\nlines = a", "4: No labels = ", "5: Bees = b"]);
    assert_eq!(shown(read("a.tsv", "<a>\tSteel mills\n")), ["1: Steel mills = a"]);
    assert_eq!(shown(read("a.tsv", "Steel mills in decline\tp1 p2\n")), ["1: Steel mills in decline = p1 + p2"]);
}

#[test]
fn json_values_of_every_kind() {
    let json = "{\"id\":12,\"text\":\"a\",\"labels\":[3,4.0,\" b \",\"b\",null],\"year\":1}\n\n{\"text\":null}\n\
                {\"labels\":\"x; e\\u0301\",\"text\":\"b\",\"title\":\"T\"}";
    assert_eq!(shown(read("corpus", json)), ["12: a = 3 + 4 + b", "3:  = ", "4: T\n\nb = x + é"]);
    assert_eq!(shown(read_with("a.jsonl", "{\"text\":\"a\"}", &Layout::default(), Labels::Ignored)), ["1: a = "]);
}

#[test]
fn lists_in_a_cell() {
    for cell in ["a b|c", "a b\nc", "['a b', 'c']", "[\"\"a b\"\",\"\"c\"\"]", "a b;;c;"] {
        assert_eq!(shown(read("a.csv", format!("text,tags\nx,\"{cell}\""))), ["2: x = a b + c"], "{cell}");
    }
}

#[test]
fn options_name_or_number_the_columns() {
    let layout = |texts: [&str; 2], label: &str, header| Layout {
        text_columns: texts.map(str::to_owned).into(),
        label_column: label.into(),
        label_separator: ",".into(),
        separator: "~".into(),
        header,
        ..Layout::default()
    };
    let read = |text: &str, layout: Layout| read_with("a.txt", text, &layout, Labels::Required);
    let table = "p~q~r\nbody~a, b~head\n";
    assert_eq!(shown(read(table, layout(["R", "p"], "q", Header::Auto))), ["2: head\n\nbody = a + b"]);
    assert_eq!(shown(read(table, layout(["3", "1"], "2", Header::Yes))), ["2: head\n\nbody = a + b"]);
    assert_eq!(shown(read(table, layout(["3", "1"], "2", Header::No)))[0], "1: r\n\np = q");
    let message = read(table, layout(["r", "typo"], "q", Header::Auto)).unwrap_err().to_string();
    assert!(message.contains("no column \"typo\"; the columns are \"p\", \"q\", \"r\""), "{message}");
}

#[test]
fn workbooks() {
    let sheet = "Spring export//id,title,keywords/7,Steel,Trade; Tariffs//8,Bees,12";
    let records = read("a.xlsx", workbook(&["Read me/The data follows", sheet]));
    assert_eq!(records.as_ref().unwrap()[1].line, 6);
    assert_eq!(shown(records), ["7: Steel = Trade + Tariffs", "8: Bees = 12"]);
    assert_refused("a.xlsx", workbook(&[sheet, sheet]), "\"Sheet0\" and \"Sheet1\"");

    let mut huge = workbook(&[sheet]);
    let directory = memchr::memmem::find(&huge, b"PK\x01\x02").unwrap();
    // The highest byte of the first part's unpacked size.
    huge[directory + 27] = 0x7f;
    assert_refused("a.xlsx", huge, "over 1 GiB");
}

#[test]
fn what_is_ambiguous_names_its_option() {
    assert_refused("a.csv", "text,labels\nx,\"Trade, Tariffs\"", "--label-separator ','");
    assert_refused("a.tsv", "Steel mills in decline\tTrade policy", "--label-separator ' '");
    assert_refused("a.csv", "text,keywords,subjects\nx,a,b", "--label-column");
    assert_refused("a.csv", "text,other\nx,a", "--label-column");
    assert_refused("a.csv", "p,q\nsome text,a", "--text-column");
    assert_refused("a.tsv", "7\tSteel mills in decline\n", "--text-column");
    assert_refused("a.jsonl", "{\"text\":\"a\",\"codes\":[1]}", "--label-column");
}

#[test]
fn a_bad_line_is_named() {
    assert_refused("a.csv", "text,labels\n\n\"open,a\n\"next\",b\n", "line 3: a quote");
    assert_refused("a.csv", "text,labels\r\nx,a\r\nx, y,b\r\n", "line 3 has 3 cells");
    assert_refused("a.csv", "id,text,labels\n1,x,a\nstray\n", "line 3 has only 1");
    assert_refused("a.jsonl", "{\"text\":\"a\",\"labels\":[]}\n\n{\"text\":", "line 3, column 8");
    assert_refused("a.jsonl", "{\"text\":{},\"labels\":[]}", "line 1: \"text\" must be a string");
    assert_refused("a.json", "[{\"text\":\"a\"}]", "JSON array");
    let whole = "žluťoučký kůň\t<a>\n".repeat(4000);
    assert_refused("a.tsv", [whole.as_bytes(), b"cut \xc5\t<b>"].concat(), "line 4001 is not UTF-8");
    assert_refused("a.tsv.gz", &gzip(EXPORT)[..40], "cannot read");
    assert_refused("a.csv", "\n", "empty");
}

#[test]
fn an_endless_line_is_refused() {
    let mut lines = Lines::new(Box::new(BufReader::new(b"a\n".chain(std::io::repeat(b'x')))));
    let message = lines.nth(1).unwrap().err().unwrap().to_string();
    assert!(message.starts_with(&format!("line 2 is longer than {} MiB", LONGEST >> 20)), "{message}");
}

#[test]
fn label_files() {
    let text =
        "\u{feff}<http://x/1>\tTrade policy\r\n\r\n Cafés,  urban \r\n<http://x/2> Bees\r\nWind\t3\r\n<http://x/1>";
    with_file("report.v2.key", text, |path| {
        assert_eq!(read_label_file(path).unwrap(), ["http://x/1", "Cafés, urban", "http://x/2", "Wind"]);
        assert_eq!(label_file_of(&path.with_extension("pdf")).as_deref(), Some(path));
        assert_eq!(label_file_of(&path.with_file_name("report.pdf")), None);
        assert!(is_label_file(path) && !is_label_file(&path.with_extension("txt")));
    });
}
