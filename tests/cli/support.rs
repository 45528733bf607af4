//! A scratch folder with its own cache and home, in which the real binary runs.

#![allow(dead_code, reason = "a shared toolbox")]

use serde_json::Value;
use std::collections::BTreeMap;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{fs, process};

pub const BINARY: &str = env!("CARGO_BIN_EXE_docsort");

/// Each topic's own words. Documents mix them with `FILLER`.
pub const TOPICS: [(&str, &str); 8] = [
    ("bank", "account balance interest deposit overdraft statement transfer savings loan credit mortgage branch"),
    ("shop", "order basket delivery parcel refund receipt warranty discount checkout courier voucher stock"),
    ("tennis", "sport match racket serve volley deuce baseline tiebreak backhand umpire player tournament"),
    ("football", "sport match goal penalty striker keeper offside corner referee league player tournament"),
    ("health", "doctor clinic prescription symptom vaccine blood therapy dose appointment nurse allergy scan"),
    ("tax", "income deduction allowance assessment revenue taxable return levy exemption payroll audit rebate"),
    ("car", "engine tyre brake mileage garage clutch exhaust gearbox petrol inspection bumper ignition"),
    ("recipe", "flour butter oven whisk simmer garlic onion dough sugar bake teaspoon saucepan"),
];
const FILLER: &str = "please note today letter number week copy page kind regards enclosed question office further \
    detail reference morning notice information contact month reply matter thanks record period general";

/// A seeded document on one of [`TOPICS`]. Different seeds give texts that are not near copies.
pub fn text(topic: &str, seed: u64) -> String {
    let words = TOPICS.iter().find(|(name, _)| *name == topic).expect("a known topic").1;
    let mut random = fastrand::Rng::with_seed(seed ^ topic.bytes().fold(0, |hash, byte| hash * 131 + u64::from(byte)));
    let mut pick = |list: &'static str| {
        let words: Vec<&str> = list.split_whitespace().collect();
        words[random.usize(..words.len())]
    };
    let sentences: Vec<String> = (0..6)
        .map(|_| {
            format!("The {} and the {} of this {} is in a {}.", pick(words), pick(words), pick(FILLER), pick(words))
        })
        .collect();
    format!("{} Item {topic}{seed}x.\n", sentences.join(" "))
}

/// As much tennis as football.
pub fn either_sport() -> String {
    let [tennis, football] = [2, 3].map(|topic| TOPICS[topic].1.split(' '));
    tennis.zip(football).map(|(one, other)| format!("The {one} and the {other}. ")).collect()
}

pub struct Sandbox {
    root: tempfile::TempDir,
}

pub struct Run {
    pub code: i32,
    pub out: String,
    pub err: String,
}

impl Sandbox {
    pub fn new() -> Sandbox {
        let sandbox = Sandbox { root: tempfile::tempdir().unwrap() };
        fs::create_dir(sandbox.path("")).unwrap();
        sandbox
    }

    /// With `tree/Bank`, `tree/Shop`, `tree/Sport/Tennis` and `tree/Sport/Football` trained, and an empty `inbox`.
    pub fn trained() -> Sandbox {
        let sandbox = Sandbox::new();
        for (folder, topic) in
            [("Bank", "bank"), ("Shop", "shop"), ("Sport/Tennis", "tennis"), ("Sport/Football", "football")]
        {
            sandbox.fill(&format!("tree/{folder}"), topic, 12);
        }
        fs::create_dir(sandbox.path("inbox")).unwrap();
        sandbox.run(&["train", "tree"]).ok();
        sandbox
    }

    /// Inside the working folder, where commands run.
    pub fn path(&self, relative: impl AsRef<Path>) -> PathBuf {
        self.root.path().join("work").join(relative)
    }

    pub fn cache(&self) -> PathBuf {
        self.root.path().join("cache")
    }

    pub fn write(&self, relative: impl AsRef<Path>, content: impl AsRef<[u8]>) {
        let path = self.path(relative);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }

    pub fn read(&self, relative: impl AsRef<Path>) -> String {
        fs::read_to_string(self.path(relative)).unwrap()
    }

    /// Writes `0.txt`, `1.txt`… on a topic, each unlike those of any other folder.
    pub fn fill(&self, folder: &str, topic: &str, count: u64) {
        let first = 1000 * folder.bytes().fold(1, |hash, byte| (hash * 31 + u64::from(byte)) % 100_000 + 1);
        (0..count).for_each(|number| self.write(format!("{folder}/{number}.txt"), text(topic, first + number)));
    }

    pub fn command(&self, arguments: &[&str]) -> Command {
        self.command_for(Path::new(BINARY), arguments)
    }

    fn command_for(&self, binary: &Path, arguments: &[&str]) -> Command {
        let mut command = Command::new(binary);
        command.args(arguments).current_dir(self.path("")).stdin(Stdio::null());
        command.env("XDG_CACHE_HOME", self.cache()).env("HOME", self.root.path()).env_remove("CLICOLOR_FORCE");
        command
    }

    pub fn run(&self, arguments: &[&str]) -> Run {
        self.command(arguments).output().unwrap().into()
    }

    pub fn run_with_input(&self, arguments: &[&str], input: impl AsRef<[u8]>) -> Run {
        let mut child = self
            .command(arguments)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        child.stdin.take().unwrap().write_all(input.as_ref()).unwrap();
        child.wait_with_output().unwrap().into()
    }

    /// Runs as an account that file modes apply to: this one, or `nobody` in place of root.
    pub fn run_unprivileged(&self, arguments: &[&str]) -> Run {
        use std::os::unix::{fs::MetadataExt, fs::lchown, process::CommandExt};
        const NOBODY: u32 = 65534;
        if !rustix::process::geteuid().is_root() {
            return self.run(arguments);
        }
        // The build folder may be closed to other accounts.
        let binary = self.root.path().join("docsort");
        if !binary.exists() {
            assert!(Command::new("cp").arg(BINARY).arg(&binary).status().unwrap().success());
        }
        for entry in walkdir::WalkDir::new(self.root.path()).into_iter().map(Result::unwrap) {
            if entry.path().symlink_metadata().unwrap().uid() != NOBODY {
                lchown(entry.path(), Some(NOBODY), Some(NOBODY)).unwrap();
            }
        }
        self.command_for(&binary, arguments).uid(NOBODY).gid(NOBODY).output().unwrap().into()
    }

    /// Every file below a folder, by relative path.
    pub fn snapshot(&self, folder: &str) -> BTreeMap<PathBuf, Vec<u8>> {
        files_in(&self.path(folder))
    }

    /// The same without docsort's own files.
    pub fn documents(&self, folder: &str) -> BTreeMap<PathBuf, Vec<u8>> {
        let mut files = self.snapshot(folder);
        files.retain(|path, bytes| !bytes.starts_with(b"docsort ") && !path.iter().any(|part| part == ".docsort"));
        files
    }
}

pub fn files_in(folder: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let files =
        walkdir::WalkDir::new(folder).into_iter().map(Result::unwrap).filter(|entry| entry.file_type().is_file());
    files.map(|file| (file.path().strip_prefix(folder).unwrap().to_owned(), fs::read(file.path()).unwrap())).collect()
}

impl From<process::Output> for Run {
    fn from(output: process::Output) -> Run {
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        Run { code: output.status.code().unwrap_or(-1), out: text(&output.stdout), err: text(&output.stderr) }
    }
}

impl Run {
    #[track_caller]
    pub fn exits(self, code: i32) -> Run {
        assert_eq!(self.code, code, "stdout: {}\nstderr: {}", self.out, self.err);
        self
    }

    #[track_caller]
    pub fn ok(self) -> Run {
        self.exits(0)
    }

    /// Asserts that either stream holds this text.
    #[track_caller]
    pub fn says(self, text: &str) -> Run {
        assert!(self.out.contains(text) || self.err.contains(text), "no {text:?} in\n{}\n{}", self.out, self.err);
        self
    }

    #[track_caller]
    pub fn lines(&self) -> Vec<Value> {
        self.out.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }

    /// The only line of JSON.
    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.out).unwrap()
    }
}
