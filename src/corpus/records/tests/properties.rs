//! Seeded random corpora: what is written is read back, and no damage causes a panic.

use super::super::{Record, read_label_file};
use super::{gzip, mutated, read, with_file, workbook};
use fastrand::Rng;

fn phrase(random: &mut Rng, pieces: &[&str]) -> String {
    let middle: String = (0..random.usize(..6)).map(|_| *random.choice(pieces).unwrap()).collect();
    format!("{}{middle}z", random.choice(["a", "\"", "é"]).unwrap())
}

fn corpus(random: &mut Rng) -> Vec<Record> {
    // A few are longer than the sample from which the layout is recognised.
    let length = if random.u8(..10) == 0 { 300 } else { random.usize(1..8) };
    let record = |number: usize| Record {
        id: format!("d{number}"),
        text: phrase(random, &["word", " ", ",", ";", "\t", "\"", "\n", "|", "語", "\\", "text"]),
        labels: (0..random.usize(2..5)).map(|n| format!("{}{n}", phrase(random, &["x", ", y", "ř", "\""]))).collect(),
        line: 0,
    };
    (0..length).map(record).collect()
}

fn as_table(records: &[Record], separator: u8) -> Vec<u8> {
    let mut writer = csv::WriterBuilder::new().delimiter(separator).from_writer(Vec::new());
    writer.write_record(["id", "text", "labels"]).unwrap();
    records.iter().for_each(|r| writer.write_record([&r.id, &r.text, &r.labels.join("; ")]).unwrap());
    writer.into_inner().unwrap()
}

fn as_json(records: &[Record]) -> Vec<u8> {
    let line = |r: &Record| format!("{}\n", serde_json::json!({"id": r.id, "text": r.text, "labels": r.labels}));
    records.iter().map(line).collect::<String>().into_bytes()
}

#[test]
fn what_is_written_is_read_back() {
    for seed in 0..150 {
        let mut random = Rng::with_seed(seed);
        let mut records = corpus(&mut random);
        let mut files = vec![("a.jsonl", as_json(&records), records.clone())];
        files.extend([b',', b';', b'|'].map(|separator| ("a.csv", as_table(&records, separator), records.clone())));
        // In TSV, a tab after an opening quote ends the cell unless the quote closes on that line.
        records.iter_mut().filter(|r| r.text.contains('\n')).for_each(|r| r.text = r.text.replace('\t', " "));
        files.push(("a.tsv", as_table(&records, b'\t'), records));
        for (name, bytes, expected) in files {
            let found = read(name, if random.bool() { gzip(&bytes) } else { bytes });
            let mut found = found.unwrap_or_else(|error| panic!("seed {seed}: {error}"));
            found.iter_mut().for_each(|record| record.line = 0);
            assert_eq!(found, expected, "seed {seed}, {name}");
        }
    }
}

#[test]
fn damage_gives_records_or_an_error_that_names_the_file() {
    let mut random = Rng::with_seed(1);
    let records = &corpus(&mut random)[..1];
    let originals = [
        ("a.jsonl", as_json(records)),
        ("a.csv", as_table(records, b',')),
        ("a.csv", "text,tags\nx,\"['é', 'b']\"\ny,[1]\n".into()),
        ("a.csv.gz", gzip(as_table(records, b';'))),
        ("a.tsv", "Stéel\t<http://x/a> <http://x/b>\nBees\thttp://x/c;http://x/d\n".into()),
        ("a.xlsx", workbook(&["id,text,labels/1,Steel,a;b"])),
    ];
    for (name, original) in originals.iter().cycle().take(crate::fuzz::rounds(3000)) {
        let bytes = mutated(original, &mut random);
        match read(name, &bytes) {
            Ok(records) => assert!(records.iter().all(|r| !r.id.is_empty() && r.labels.iter().all(|l| !l.is_empty()))),
            Err(error) => assert!(error.to_string().contains(name), "{error}"),
        }
        if let Err(error) = with_file("a.key", &bytes, read_label_file) {
            assert!(error.to_string().contains("a.key"), "{error}");
        }
    }
}
