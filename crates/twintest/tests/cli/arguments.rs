//! Flags, paths, exit statuses and the small commands.

use std::process::Stdio;

use insta::assert_snapshot;

use crate::support::{Project, Run, clean, tests, twins};

#[test]
fn the_exit_status_follows_the_errors() {
    let project = Project::new(&[("bad/a.test.ts", &twins()), ("good/b.test.ts", &clean())]);
    project.run("").exits(1);
    project.run("check good").exits(0);
    project.run("--rule duplicate-test=warning").exits(0);
    assert!(project.jsonl("--rule duplicate-test=off").exits(0).records("finding").is_empty());
}

#[test]
fn the_threshold_is_a_share_of_the_tests() {
    let project = Project::new(&[("a.test.ts", &twins()), ("b.test.ts", &clean())]);
    project.run("--threshold 49.9").exits(1);
    project.run("--threshold 50").exits(0);
    project.run("--threshold 50 --fail-on-new 0").exits(1);
    project.run("--threshold 50 --fail-on-new 1").exits(0);
}

#[test]
fn bad_flags_are_refused_with_a_way_out() {
    let project = Project::new(&[("a.test.ts", &twins())]);
    for (args, cure) in [
        ("--rule duplicate-tests=off", "did you mean `duplicate-test`?"),
        ("--rule duplicate-test=warn", "`off`, `warning` or `error`"),
        ("--rule duplicate-test", "duplicate-test=warning"),
        ("--threshold 101", "from 0 to 100"),
        ("--threshold -1", "from 0 to 100"),
        ("--threshold NaN", "from 0 to 100"),
        ("--threads 0", "--threads"),
        ("--reporters xml", "possible values"),
        ("--reporters jsonl,terminal", "cannot share stdout"),
        ("--reporters github,jsonl", "cannot share stdout"),
        ("--emit-test-fingerprints", "add `--reporters jsonl`"),
        ("--debug-memory", "add `--reporters jsonl`"),
        ("--update-baseline", "add `--baseline"),
        ("--baseline b.json --baseline-from-ref main", "cannot be used with"),
        ("--config missing.json", "missing.json"),
        ("missing", "cannot read `missing`"),
    ] {
        project.run(args).refuses(&[cure]);
    }
}

#[test]
fn a_folder_without_tests_says_what_was_looked_for() {
    let project = Project::new(&[("src/index.ts", "export {}")]);
    project.run("src").refuses(&["no tests found in `src`", "looked for `**/", "`include`"]);
    project.write("src/a.test.ts", "test('a', () => {");
    project.run("src").refuses(&["src/a.test.ts:1:", "does not parse"]);
}

#[test]
fn only_named_files_are_compared_and_others_are_skipped_quietly() {
    let shared = tests(&[("opens", "open()")]);
    let project = Project::new(&[("a.test.ts", &shared), ("b.test.ts", &shared), ("c.ts", "")]);
    assert_eq!(project.jsonl("a.test.ts b.test.ts").records("finding").len(), 1);
    assert_eq!(project.jsonl("a.test.ts ./a.test.ts c.ts").summary()["testsAnalyzed"], 1);
    let run = project.run("c.ts package.json").exits(0);
    assert_eq!((&*run.stdout, &*run.stderr), ("", ""));
}

#[test]
fn fail_on_incomplete_tells_reads_from_limits() {
    let project = Project::new(&[("a.test.ts", &clean())]);
    project.run("--fail-on-incomplete .").exits(0);
    project.write("broken.test.ts", "test('a', () => {");
    project.run("").exits(0);
    project.run("--fail-on-incomplete=limits").exits(0);
    project.run("--fail-on-incomplete=reads").refuses(&["1 file", "broken.test.ts:1:"]);
    project.write("broken.test.ts", "[".repeat(2_000_000));
    project.run("--fail-on-incomplete=reads").exits(0);
    project.run("--fail-on-incomplete=limits").refuses(&["than the limit"]);
    project.run("--fail-on-incomplete").exits(2);
}

#[test]
fn globals_can_be_forced() {
    let unbound = twins().replace("import { describe, expect, test } from 'vitest'", "");
    let config = "export default { test: { globals: false } }";
    let project = Project::new(&[("a.test.ts", &unbound), ("vitest.config.ts", config)]);
    project.run("--globals").exits(1);
}

#[test]
fn a_closed_pipe_is_quiet_and_keeps_the_status() {
    let project = Project::new(&[("a.test.ts", &twins())]);
    for (args, status) in [("", 1), ("--reporters jsonl", 1), ("rule", 0), ("completions zsh", 0)] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let output = project.command(args).stdout(Stdio::from(writer)).output().unwrap();
        assert_eq!(Run::from(output).exits(status).stderr, "");
    }
}

#[test]
fn help_teaches() {
    assert_snapshot!(Project::new(&[]).run("-h").exits(0).stdout);
}

#[test]
fn rules_have_pages() {
    let project = Project::new(&[]);
    assert_snapshot!(project.run("rule").exits(0).stdout);
    let page = project.run("rule redundant-hook").exits(0).stdout;
    assert!(page.starts_with("# redundant-hook\n\nDefault level: `warning`."), "{page}");
    project.run("rule redundant-hooks").refuses(&["similar value exists: 'redundant-hook'"]);
}

#[test]
fn completions_know_the_flags() {
    for shell in ["bash", "zsh", "fish", "powershell", "elvish"] {
        let script = Project::new(&[]).run(&format!("completions {shell}")).exits(0).stdout;
        assert!(script.contains("baseline-from-ref"), "{shell}");
    }
}
