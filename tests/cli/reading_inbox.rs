//! A file that cannot be read is named and stays, and the rest of the inbox is sorted.

use crate::reading_files::*;
use crate::support::{Run, Sandbox, text};
use flate2::{Compression, write::ZlibEncoder};
use std::io::Write;

/// Each form draws the next twenty times, fifteen deep.
fn endless_pdf() -> Vec<u8> {
    let form = |next: usize| {
        let entries = format!("/Subtype/Form/BBox[0 0 9 9]/Resources<</XObject<</Next {next} 0 R>>>>");
        stream(&entries, "/Next Do ".repeat(20).as_bytes())
    };
    Pdf { objects: (6..21).map(form).collect(), ..Pdf::drawing("/Picture Do") }.bytes()
}

/// A page whose instructions unpack to 4 GB.
fn swelling_pdf() -> Vec<u8> {
    let mut packer = ZlibEncoder::new(Vec::new(), Compression::best());
    let mut pack_a_megabyte = || {
        packer.write_all(&vec![b' '; 1 << 20]).and_then(|()| packer.flush()).unwrap();
        std::mem::take(packer.get_mut())
    };
    let content = [pack_a_megabyte(), pack_a_megabyte().repeat(4000)].concat();
    Pdf { content, content_entries: "/Filter/FlateDecode".into(), ..Pdf::default() }.bytes()
}

fn add_bank_letters(sandbox: &Sandbox, count: u64) {
    (0..count).for_each(|n| sandbox.write(format!("inbox/letter{n}.pdf"), Pdf::saying(&text("bank", n)).bytes()));
}

#[track_caller]
fn assert_stayed(sandbox: &Sandbox, run: &Run, name: &str, reason: &str) {
    let line = run.lines().into_iter().find(|line| line["file"] == format!("inbox/{name}")).unwrap();
    assert!(line["folder"].is_null() && line["reason"] == reason, "{line}");
    assert!(sandbox.path("inbox").join(name).exists());
}

#[track_caller]
fn assert_letters_filed(sandbox: &Sandbox, count: u64) {
    assert!((0..count).all(|n| sandbox.path(format!("tree/Bank/letter{n}.pdf")).exists()));
}

const CLASSIFY: &[&str] = &["classify", "inbox", "--into", "tree", "--all", "--json"];

#[test]
fn one_broken_pdf_among_twenty() {
    let sandbox = Sandbox::trained();
    add_bank_letters(&sandbox, 19);
    sandbox.write("inbox/broken.pdf", &Pdf::saying(&text("bank", 99)).bytes()[..600]);
    let run = sandbox.run(CLASSIFY).exits(1);
    assert_stayed(&sandbox, &run, "broken.pdf", "broken");
    assert_letters_filed(&sandbox, 19);
}

#[test]
fn a_scan_a_locked_file_and_a_photo_each_stay_with_their_own_reason() {
    let sandbox = Sandbox::trained();
    sandbox.write("inbox/photo.jpg", PHOTO);
    assert_stayed(&sandbox, &sandbox.run(CLASSIFY).ok(), "photo.jpg", "photo");

    sandbox.write("inbox/scan.pdf", Pdf::scan_of(&Pdf::default(), "bank account statement received").bytes());
    sandbox.write("inbox/locked.docx", ole("EncryptedPackage", b"cipher"));
    let run = without_tesseract(&sandbox, CLASSIFY).exits(1);
    assert_stayed(&sandbox, &run, "scan.pdf", "scan");
    assert_stayed(&sandbox, &run, "locked.docx", "password");
}

#[test]
fn a_parser_that_runs_away_costs_one_file() {
    let mut cases = vec![("max_seconds = 2", endless_pdf(), "timeout")];
    if cfg!(target_os = "linux") {
        cases.push(("max_memory_mb = 128", swelling_pdf(), "too-large"));
    }
    for (limit, pdf, reason) in cases {
        let sandbox = Sandbox::trained();
        sandbox.write("tree/svmconfig.toml", format!("[read]\n{limit}\n"));
        sandbox.write("inbox/a-runaway.pdf", pdf);
        add_bank_letters(&sandbox, 3);
        let run = sandbox.run(&[CLASSIFY, &["--threads", "1"]].concat()).exits(1);
        assert_stayed(&sandbox, &run, "a-runaway.pdf", reason);
        assert_letters_filed(&sandbox, 3);
    }
}

#[cfg(target_os = "linux")]
mod killed {
    use std::process::{Child, Stdio};
    use std::{fs, thread, time::Duration};

    use rustix::process::{Pid, Signal, kill_process};

    use super::*;

    fn wait_for<T>(mut found: impl FnMut() -> Option<T>) -> T {
        let pauses = (0..6000).map(|_| thread::sleep(Duration::from_millis(10)));
        pauses.filter_map(|()| found()).next().expect("it happens within a minute")
    }

    /// A process's state and parent, while it exists.
    fn status(pid: i32) -> Option<(String, u32)> {
        let stat = fs::read_to_string(format!("/proc/{pid}/stat")).ok()?;
        let mut fields = stat.rsplit_once(')')?.1.split_whitespace();
        Some((fields.next()?.into(), fields.next()?.parse().ok()?))
    }

    /// Starts `file2text` on a file that never ends, and finds its worker.
    fn stuck(sandbox: &Sandbox) -> (Child, i32) {
        sandbox.write("a.pdf", endless_pdf());
        let parent = sandbox.command(&["file2text", "a.pdf"]).stderr(Stdio::piped()).spawn().unwrap();
        let worker = wait_for(|| {
            let mut pids =
                fs::read_dir("/proc").ok()?.filter_map(|entry| entry.ok()?.file_name().to_str()?.parse().ok());
            let pid = pids.find(|&pid| status(pid).is_some_and(|(_, of)| of == parent.id()))?;
            // Its second thread shows that it is serving.
            (fs::read_dir(format!("/proc/{pid}/task")).ok()?.count() > 1).then_some(pid)
        });
        (parent, worker)
    }

    #[test]
    fn a_worker_that_dies_is_reported() {
        let sandbox = Sandbox::new();
        let (parent, worker) = stuck(&sandbox);
        kill_process(Pid::from_raw(worker).unwrap(), Signal::KILL).unwrap();
        Run::from(parent.wait_with_output().unwrap()).exits(2).says("stopped the parser");
    }

    #[test]
    fn a_worker_ends_with_its_parent() {
        let sandbox = Sandbox::new();
        let (mut parent, worker) = stuck(&sandbox);
        parent.kill().and_then(|()| parent.wait()).unwrap();
        wait_for(|| status(worker).is_none_or(|(state, _)| state == "Z").then_some(()));
    }
}
