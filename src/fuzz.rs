//! Seeded mutation tests of what is stored. Each mutant gets right checksums, so it reaches the checks behind them.
//!
//! `DOCSORT_FUZZ_ROUNDS` makes them run for longer.

use crate::folders::moving::{History, Placed, RECORDS, Selection, preview_undo};
use crate::folders::{self, Policy, Sorter};
use crate::keywords::{self, KeywordModel, Limit};
use crate::progress::Progress;
use crate::settings::Settings;
use crate::store::{self, Access, Kind, Loading};
use std::path::Path;

const TEXT: &str =
    "The river water holds nitrate from farms. Statement of the account balance, interest and the boiler repair.";
const METHODS: [(&str, &str); 6] = [
    ("method", "svm"),
    ("method", "knn"),
    ("method", "bayes"),
    ("method", "vote"),
    ("method", "blend"),
    ("kernel", "rbf"),
];

pub fn rounds(usually: usize) -> usize {
    std::env::var("DOCSORT_FUZZ_ROUNDS").map_or(usually, |rounds| rounds.parse().unwrap())
}

/// Calls `open` on many mutants of the file, and returns how many it accepted.
fn mutants(path: &Path, kind: Kind, open: impl Fn() -> bool) -> usize {
    let all = |from: &mut store::Reader| {
        std::iter::from_fn(|| (!from.is_at_end()).then(|| Ok(from.array::<u8>()?.to_vec()))).collect()
    };
    let sections: Vec<Vec<u8>> = store::load(path, kind, Loading::Copied, all).unwrap();
    let rounds = rounds(120) as u64;
    let accepts = |round: &u64| {
        let (mut sections, mut random) = (sections.clone(), fastrand::Rng::with_seed(*round));
        let chosen = random.usize(..sections.len());
        mutate(&mut sections[chosen], &mut random);
        let save = |out: &mut store::Writer| sections.iter().try_for_each(|section| out.array(section));
        store::stage_container(path, kind, Access::Owner, save).unwrap().commit().unwrap();
        open()
    };
    let accepted = (0..rounds).filter(accepts).count();
    assert!(accepted < rounds as usize || kind == Kind::Cache);
    accepted
}

fn mutate(section: &mut Vec<u8>, random: &mut fastrand::Rng) {
    let at = random.usize(..=section.len());
    let digits: Vec<usize> = (0..section.len()).filter(|&at| section[at].is_ascii_digit()).collect();
    match random.u8(..5) {
        0 => section.truncate(at / 8 * 8),
        1 => section.extend([random.u8(..2); 8]),
        2 if str::from_utf8(section).is_ok() && !digits.is_empty() => {
            let at = digits[random.usize(..digits.len())];
            section.splice(at..=at, ["0", "1", "7", "99999999999", "18446744073709551615"][random.usize(..5)].bytes());
        }
        3 => section.iter_mut().skip(at / 4 * 4).take(4).for_each(|byte| *byte = 0xff),
        _ => section.iter_mut().skip(at).take(1).for_each(|byte| *byte ^= 1 << random.u8(..8)),
    }
}

fn sample() -> &'static Path {
    Path::new(concat!(env!("CARGO_MANIFEST_DIR"), "/testsets/sample"))
}

fn settings(table: &str, (key, value): (&str, &str)) -> Settings {
    let mut settings = Settings::default();
    settings.set(&format!("{table}.method"), "svm").unwrap();
    settings.set(&format!("{table}.{key}"), value).unwrap();
    settings
}

#[test]
fn no_keyword_model_panics() {
    let folder = tempfile::tempdir().unwrap();
    let (path, many) = (folder.path().join("m.trn"), folder.path().join("many.jsonl"));
    let line =
        |label: usize| format!("{{\"text\": \"river water w{label} v{}\", \"labels\": [\"w{label}\"]}}\n", label / 9);
    std::fs::write(&many, (0..200).map(line).collect::<String>()).unwrap();
    let few = sample().join("keywords/train.jsonl");
    for (corpus, method) in METHODS.map(|method| (&few, method)).into_iter().chain([(&many, ("method", "blend"))]) {
        keywords::train(corpus, &settings("keywords", method), &Progress::default())
            .unwrap()
            .0
            .save(&path, Access::Owner)
            .unwrap();
        let uses =
            |model: KeywordModel| model.explain(TEXT, Limit::default()).is_ok() && model.similar(TEXT, 3).is_ok();
        assert!(mutants(&path, Kind::KeywordModel, || KeywordModel::load(&path, Loading::Copied).is_ok_and(uses)) > 0);
    }
}

#[test]
fn no_folder_model_or_cache_panics() {
    let folder = tempfile::tempdir().unwrap();
    let tree = folder.path();
    for entry in walkdir::WalkDir::new(sample().join("tree"))
        .into_iter()
        .map(Result::unwrap)
        .filter(|entry| entry.file_type().is_file())
    {
        let copy = tree.join(entry.path().strip_prefix(sample().join("tree")).unwrap());
        std::fs::create_dir_all(copy.parent().unwrap()).unwrap();
        std::fs::copy(entry.path(), copy).unwrap();
    }
    for method in METHODS {
        let settings = settings("folders", method);
        folders::train(tree, &settings, false, &Progress::default()).unwrap();
        let uses = |sorter: Sorter| sorter.explain(TEXT.into(), &Policy::default()).is_ok();
        assert!(
            mutants(&tree.join("model.trn"), Kind::FolderModel, || Sorter::open(tree, &settings, Loading::Copied)
                .is_ok_and(uses))
                > 0
        );
    }
    let cache = crate::corpus::cache::location(tree).unwrap().join("filed");
    let reads_all = || folders::Study::read(tree, &Settings::default(), &Progress::default()).is_ok();
    assert!(mutants(&cache, Kind::Cache, reads_all) > 0);
    crate::corpus::cache::remove(tree).unwrap();
}

#[test]
fn no_journal_panics_or_leads_outside_the_tree() {
    let (folder, stored) = (tempfile::tempdir().unwrap(), sample().join("../format-1/tree").join(RECORDS));
    let records = folder.path().join(RECORDS);
    std::fs::create_dir(&records).unwrap();
    let originals = ["journal", "placed"].map(|name| (records.join(name), std::fs::read(stored.join(name)).unwrap()));
    let (mut random, mut accepted) = (fastrand::Rng::with_seed(1), 0);
    for round in 0..rounds(2000) {
        for (number, (path, original)) in originals.iter().enumerate() {
            let mut bytes = original.clone();
            if round % 2 == number {
                (0..random.u8(1..3)).for_each(|_| mutate(&mut bytes, &mut random));
            }
            std::fs::write(path, bytes).unwrap();
        }
        let _ = Placed::load(folder.path());
        let undone =
            History::read(folder.path(), None).and_then(|history| preview_undo(&history, Selection::LastBatch));
        for (done, _) in undone.into_iter().flatten().flat_map(|undone| undone.files) {
            assert!(done.destination().components().all(|part| matches!(part, std::path::Component::Normal(_))));
            accepted += 1;
        }
    }
    assert!(accepted > 0);
}
