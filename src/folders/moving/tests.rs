//! The states that a race or a crash leaves, set up exactly; the commands' tests meet them only by chance.

use super::history::{Address, JOURNAL, Record};
use super::*;
use crate::store::{Access, Stamp};
use std::borrow::Cow;
use std::fs;
use std::path::Path;
use std::time::SystemTime;
use tempfile::TempDir;

fn setup(files: &[&str]) -> (TempDir, Roots) {
    let root = tempfile::tempdir().unwrap();
    fs::create_dir_all(root.path().join("tree/Bank/Loans")).unwrap();
    for file in files {
        let path = root.path().join("inbox").join(file);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, file).unwrap();
    }
    let roots = Roots::new(&root.path().join("inbox"), &root.path().join("tree")).unwrap();
    (root, roots)
}

fn plan_all(roots: &Roots, source: Source, folder: &str, parked: bool) -> Vec<(Move, Stamp)> {
    let from = roots.folder_of(&source);
    let to = Placement { folder: folder.into(), parked, by_user: false };
    let wish = |item: Item| Wish {
        source: source.clone(),
        hash: hash_file(&from.join(&item.name)).unwrap(),
        item,
        to: to.clone(),
    };
    let wishes: Vec<_> = list(&from).unwrap().into_iter().map(wish).collect();
    let stamped = |planned: Move| {
        let stamp = Stamp::of(&from.join(&planned.document.old).metadata().unwrap());
        (planned, stamp)
    };
    plan(&wishes, &Survey::take(roots, &wishes), None).into_iter().map(Result::unwrap).map(stamped).collect()
}

fn open(roots: &Roots) -> Mover {
    Mover::open(&roots.inbox, Access::Owner, Waiting::Wait(&|| ())).unwrap()
}

fn carry_out(roots: &Roots, moves: &[(Move, Stamp)]) -> Vec<Result<(), Obstacle>> {
    let moves: Vec<_> = moves.iter().map(|(planned, stamp)| (planned, *stamp)).collect();
    open(roots).carry_out(&roots.tree, &moves).unwrap()
}

fn names(folder: &Path) -> Vec<String> {
    let all = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().file_name().into_string().unwrap());
    let mut names: Vec<_> = all.filter(|name| name != RECORDS).collect();
    names.sort();
    names
}

#[test]
fn what_happens_after_planning_is_noticed() {
    let (_root, roots) = setup(&["changed.txt", "fine.txt", "opened.txt", "p.html", "p_files/a.png", "raced.txt"]);
    let moves = plan_all(&roots, Source::Inbox, "Bank", false);
    fs::write(roots.inbox.join("changed.txt"), "more text than before").unwrap();
    fs::write(roots.inbox.join(".opened.txt.swp"), "").unwrap();
    fs::write(roots.tree.join("Bank/raced.txt"), "theirs").unwrap();
    fs::create_dir(roots.tree.join("Bank/p_files")).unwrap();
    let codes: Vec<_> = carry_out(&roots, &moves).iter().map(|one| one.as_ref().err().map(Obstacle::code)).collect();
    assert_eq!(codes, [Some("changed"), None, Some("busy"), Some("name-taken"), Some("name-taken")]);
    assert_eq!(fs::read_to_string(roots.tree.join("Bank/raced.txt")).unwrap(), "theirs");
    assert_eq!(names(&roots.tree.join("Bank")), ["Loans", "fine.txt", "p_files", "raced.txt"]);
    assert_eq!(Placed::load(&roots.tree).unwrap().iter().count(), 1);
    assert_eq!(open(&roots).undo(Selection::LastBatch).unwrap().unwrap().files.len(), 1);
}

#[test]
fn a_run_that_was_cut_short_is_completed_and_can_be_undone() {
    let (_root, roots) = setup(&["copied.txt", "moved.txt", "p.html", "p_files/a.png", "waiting.txt"]);
    let before = names(&roots.inbox);
    let moves = plan_all(&roots, Source::Inbox, "Bank", false);
    drop(placed::PLACED.lock(&roots.tree, Access::Owner, &|| Ok(())).unwrap());
    let batch = moves.iter().map(|(planned, _)| Cow::Borrowed(planned)).collect();
    let start = Record::Sort { time: SystemTime::now(), tree: Address::of(&roots), moves: batch };
    open(&roots).journal.append([start]).unwrap();
    let bank = roots.tree.join("Bank");
    fs::copy(roots.inbox.join("copied.txt"), bank.join("copied.txt")).unwrap();
    for name in ["moved.txt", "p.html"] {
        fs::rename(roots.inbox.join(name), bank.join(name)).unwrap();
    }
    let journal = JOURNAL.path(&roots.inbox);
    fs::write(&journal, fs::read_to_string(&journal).unwrap() + "{\"failed\":[").unwrap();

    let mut mover = open(&roots);
    assert_eq!(names(&roots.inbox), ["waiting.txt"]);
    assert_eq!(Placed::load(&roots.tree).unwrap().iter().count(), 3);
    mover.undo(Selection::LastBatch).unwrap();
    assert_eq!((names(&roots.inbox), names(&bank)), (before, vec!["Loans".to_owned()]));
    assert_eq!(Placed::load(&roots.tree).unwrap().iter().count(), 0);
}

#[test]
fn undoing_the_move_that_finished_a_parked_file_parks_it_again() {
    let (_root, roots) = setup(&["a.txt"]);
    let first = plan_all(&roots, Source::Inbox, "Bank", true);
    carry_out(&roots, &first);
    carry_out(&roots, &plan_all(&roots, Source::Tree("Bank".into()), "Bank/Loans", false));
    let parked = || Placed::load(&roots.tree).unwrap().get(first[0].0.hash).map(|placement| placement.parked);
    assert_eq!(parked(), Some(false));
    for expected in [Some(true), None] {
        open(&roots).undo(Selection::File("a.txt".as_ref())).unwrap();
        assert_eq!(parked(), expected);
    }
    assert_eq!(names(&roots.inbox), ["a.txt"]);
}

#[test]
fn a_journal_whose_paths_lead_outside_is_refused() {
    let (_root, roots) = setup(&["a.txt"]);
    carry_out(&roots, &plan_all(&roots, Source::Inbox, "Bank", false));
    let journal = JOURNAL.path(&roots.inbox);
    let honest = fs::read_to_string(&journal).unwrap();
    for (from, to) in [("\"Bank\"", "\"../Bank\""), ("\"Bank\"", "\"/Bank\""), ("\"a.txt\"", "\"../a.txt\"")] {
        fs::write(&journal, honest.replace(from, to)).unwrap();
        let error = open(&roots).undo(Selection::LastBatch).unwrap_err();
        assert!(format!("{error:#}").contains("leads outside"), "{error:#}");
    }
}

#[test]
fn a_second_mover_can_refuse_to_wait() {
    let (_root, roots) = setup(&["a.txt"]);
    let _first = open(&roots);
    assert!(Mover::open(&roots.inbox, Access::Owner, Waiting::Refuse).is_err());
}
