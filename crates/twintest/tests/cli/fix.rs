//! How fixes reach the disk. The cases check what the fixes are.

use std::fs;

use insta::assert_snapshot;

use crate::support::{Project, tests, twins};

fn copies(count: usize) -> String {
    tests(&vec![("opens", "open()"); count])
}

#[test]
fn safe_fixes_are_applied_and_the_gate_sees_what_is_left() {
    let project = Project::new(&[("a.test.ts", &copies(3))]);
    assert_snapshot!(project.run("--fix --no-metrics").exits(0).stdout);
    assert_eq!(project.read("a.test.ts"), copies(1));
    assert_eq!(project.jsonl("--fix").exits(0).summary()["fixes"]["filesChanged"], 0);
}

#[test]
fn an_unsafe_fix_needs_both_flags() {
    let project = Project::new(&[("a.test.ts", &twins())]);
    assert_eq!(project.jsonl("--fix").exits(1).summary()["fixes"]["needsUnsafe"], 1);
    assert!(project.run("--unsafe-fixes").exits(1).stdout.contains("`--fix --unsafe-fixes`"));
    assert_eq!(project.read("a.test.ts"), twins());
    project.run("--fix --unsafe-fixes").exits(0);
    assert_eq!(project.read("a.test.ts"), tests(&[("opens", "open()")]));
}

#[test]
fn diff_writes_nothing_and_git_applies_the_patch() {
    let odd = if cfg!(unix) { "\"é\"\t.test.ts" } else { "é.test.ts" };
    let windows = |count| {
        format!("\u{feff}{}", copies(count).replace("open(", "crlf(").replace('\n', "\r\n"))
    };
    let unended = |count| copies(count).replace("open(", "unended(/* \r */").trim_end().to_owned();
    let before = [("a b.test.ts", windows(2)), (odd, copies(2)), ("c.test.ts", unended(2))];
    let project = Project::committed(&before.each_ref().map(|(path, text)| (*path, &**text)));
    let run = project.run("--diff --unsafe-fixes").exits(1);
    assert!(run.stderr.starts_with("Would fix 3 findings in 3 files"), "{}", run.stderr);
    assert_eq!(project.git(&["status", "--porcelain"]), "");

    project.write("fix.patch", run.stdout);
    project.git(&["apply", "fix.patch"]);
    let patched = before.each_ref().map(|(path, _)| project.read(path));
    assert_eq!(patched[..2], [windows(1), copies(1)]);
    project.git(&["restore", "."]);
    project.run("--fix --unsafe-fixes").exits(0);
    assert_eq!(before.map(|(path, _)| project.read(path)), patched);
}

#[cfg(unix)]
#[test]
fn the_mode_and_a_link_are_kept() {
    use std::os::unix::fs::{PermissionsExt, symlink};

    let project = Project::new(&[("real/body.ts", &copies(2))]);
    fs::set_permissions(project.path("real/body.ts"), fs::Permissions::from_mode(0o751)).unwrap();
    symlink("real/body.ts", project.path("a.test.ts")).unwrap();
    project.run("--fix").exits(0);
    assert!(project.path("a.test.ts").is_symlink());
    assert_eq!(project.read("real/body.ts"), copies(1));
    assert_eq!(
        project.path("real/body.ts").metadata().unwrap().permissions().mode() & 0o777,
        0o751
    );
    assert_eq!(fs::read_dir(project.path("real")).unwrap().count(), 1);
}

#[test]
fn a_file_that_cannot_be_rewritten_is_left_and_the_others_are_fixed() {
    let latin1 = [copies(2).replace("open(", "latin(").as_bytes(), b"// caf\xe9\n"].concat();
    let locked = copies(2).replace("open(", "lock(");
    let project = Project::new(&[("a.test.ts", &copies(2)), ("locked.test.ts", &locked)]);
    project.write("latin.test.ts", &latin1);
    let mut permissions = project.path("locked.test.ts").metadata().unwrap().permissions();
    permissions.set_readonly(true);
    fs::set_permissions(project.path("locked.test.ts"), permissions).unwrap();

    let report = project.run("--fix").exits(1).stdout;
    for words in ["Fixed 1 finding in 1 file", "UTF-8", "read-only", "Found 2 errors"] {
        assert!(report.contains(words), "{report}");
    }
    assert_eq!(fs::read(project.path("latin.test.ts")).unwrap(), latin1);
    assert_eq!((project.read("locked.test.ts"), project.read("a.test.ts")), (locked, copies(1)));
}

#[test]
fn only_findings_that_are_shown_are_fixed() {
    let other = |count| copies(count).replace("open(", "other(");
    let project = Project::committed(&[("old.test.ts", &copies(2))]);
    for flag in ["--changed-since", "--baseline-from-ref"] {
        project.write("new.test.ts", other(2));
        project.run(&format!("--fix {flag} main")).exits(0);
        assert_eq!(
            (project.read("old.test.ts"), project.read("new.test.ts")),
            (copies(2), other(1))
        );
    }
}

#[test]
fn a_patch_for_files_outside_the_working_directory_applies_at_the_root() {
    let project = Project::committed(&[("src/a.test.ts", &copies(2)), ("docs/a.md", "")]);
    project.write("fix.patch", project.run_in("docs", "--diff ../src").exits(1).stdout);
    project.git(&["apply", "fix.patch"]);
    assert_eq!(project.read("src/a.test.ts"), copies(1));
}

#[test]
fn a_report_that_fails_does_not_hide_the_fixes() {
    let project = Project::new(&[("a.test.ts", &copies(2)), ("out.json/taken", "")]);
    let run = project.run("--fix --reporters json --output out").exits(2);
    assert!(run.stderr.contains("Fixed 1 finding"), "{}", run.stderr);
}

#[test]
fn fixing_a_file_that_another_imports_reads_both_again() {
    let importer = "import './a.test'\n";
    let project = Project::new(&[("a.test.ts", &copies(2)), ("b.test.ts", importer)]);
    let fixed = project.jsonl("--fix").summary();
    assert_eq!(fixed["testsAnalyzed"], project.jsonl("").summary()["testsAnalyzed"]);
}
