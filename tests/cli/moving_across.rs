//! An inbox and a tree on two real file systems, where the machine has them.

use crate::support::{Sandbox, files_in, text};
use std::fs::{self, File, Permissions};
use std::os::unix::fs::{MetadataExt, PermissionsExt, symlink};
use std::time::{Duration, SystemTime};
use tempfile::TempDir;

/// Makes `inbox` a link to a folder on another file system.
pub fn move_inbox_away(sandbox: &Sandbox) -> Option<TempDir> {
    let device = |path: &std::path::Path| path.metadata().unwrap().dev();
    let Some(far) = tempfile::tempdir_in("/dev/shm").ok().filter(|far| device(far.path()) != device(&sandbox.path("")))
    else {
        eprintln!("skipped: there is no second file system");
        return None;
    };
    fs::remove_dir(sandbox.path("inbox")).unwrap();
    symlink(far.path(), sandbox.path("inbox")).unwrap();
    Some(far)
}

#[test]
fn files_and_folders_cross_whole_with_their_times_and_modes() {
    let sandbox = Sandbox::trained();
    let Some(_far) = move_inbox_away(&sandbox) else { return };
    sandbox.write("inbox/page.html", format!("<html><p>{}", text("shop", 1)));
    sandbox.write("inbox/page_files/deep/large.bin", vec![7; 300_000]);
    symlink("nowhere", sandbox.path("inbox/page_files/link")).unwrap();
    let then = SystemTime::UNIX_EPOCH + Duration::from_secs(1_000_000_000);
    File::open(sandbox.path("inbox/page.html")).unwrap().set_modified(then).unwrap();
    fs::set_permissions(sandbox.path("inbox/page.html"), Permissions::from_mode(0o440)).unwrap();
    let before = [sandbox.documents("inbox/"), sandbox.documents("tree")];
    let is_whole_in = |folder: &str| {
        let page = sandbox.path(folder).join("page.html").metadata().unwrap();
        assert_eq!((page.modified().unwrap(), page.mode() & 0o777), (then, 0o440));
        assert_eq!(
            files_in(&sandbox.path(folder).join("page_files")).into_values().collect::<Vec<_>>(),
            [[7; 300_000]]
        );
        assert!(sandbox.path(folder).join("page_files/link").is_symlink());
    };

    sandbox.run(&["classify", "inbox", "--into", "tree"]).ok();
    is_whole_in("tree/Shop");
    assert!(sandbox.documents("inbox/").is_empty());
    sandbox.run(&["undo", "inbox"]).ok();
    is_whole_in("inbox");
    assert_eq!([sandbox.documents("inbox/"), sandbox.documents("tree")], before);
}

#[test]
fn a_copy_that_fails_leaves_one_whole_original_and_a_rerun_makes_no_second() {
    let sandbox = Sandbox::trained();
    let Some(_far) = move_inbox_away(&sandbox) else { return };
    sandbox.write("inbox/page.html", format!("<html><p>{}", text("shop", 1)));
    sandbox.write("inbox/page_files/a.css", "p {}");
    let pipe = sandbox.path("inbox/page_files/pipe");
    assert!(std::process::Command::new("mkfifo").arg(&pipe).status().unwrap().success());
    let before = [sandbox.documents("inbox/"), sandbox.documents("tree")];
    sandbox.run(&["classify", "inbox", "--into", "tree"]).exits(1).says("could not be moved");
    assert_eq!([sandbox.documents("inbox/"), sandbox.documents("tree")], before);

    fs::remove_file(pipe).unwrap();
    sandbox.run(&["classify", "inbox", "--into", "tree"]).ok();
    assert_eq!(sandbox.documents("tree").len(), before[1].len() + 2);
}
