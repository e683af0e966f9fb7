//! `--baseline` and `--update-baseline`.

use crate::support::{Project, clean, tests, twins};

/// Every later release must read this file. Never edit it.
const VERSION_1: &str = include_str!("fixtures/baseline-v1.json");
const GATE: &str = "--baseline baseline.json --fail-on-new 0";
const UPDATE: &str = "--baseline baseline.json --update-baseline";

fn baselined(files: &[(&str, &str)]) -> Project {
    let project = Project::new(files);
    project.run(UPDATE).exits(0);
    project
}

#[test]
fn version_1_is_read_also_with_a_bom_and_crlf() {
    for text in [VERSION_1, &format!("\u{feff}{}", VERSION_1.replace('\n', "\r\n"))] {
        let project = Project::new(&[("src/a.test.ts", &twins()), ("baseline.json", text)]);
        let run = project.jsonl(GATE).exits(0);
        assert_eq!(run.records("finding")[0]["baselined"], true);
        assert_eq!((run.mode("baselined"), run.mode("newFindings")), (1, 0));
    }
}

#[test]
fn version_1_is_written() {
    assert_eq!(baselined(&[("src/a.test.ts", &twins())]).read("baseline.json"), VERSION_1);
}

#[test]
fn moving_reformatting_and_another_folder_create_nothing_new() {
    let project = baselined(&[("src/a.test.ts", &twins())]);
    let reformatted = twins().replace('"', "'").replace("  ", "\t").replace('\n', "\r\n");
    project.write("src/a.test.ts", format!("\u{feff}// A comment.\r\n\r\n{reformatted}"));
    project.run(GATE).exits(0);
    project.run_in("src", "--baseline ../baseline.json").exits(0);
    project.run(&format!("src/a.test.ts {GATE}")).exits(0);
}

#[test]
fn one_more_copy_is_new_and_one_fewer_is_not() {
    let copies = |count| tests(&vec![("opens", "open()"); count]);
    let project = baselined(&[("a.test.ts", &copies(3))]);
    project.write("a.test.ts", copies(4));
    project.run(GATE).exits(1);
    project.write("a.test.ts", copies(2));
    assert_eq!(project.jsonl(GATE).exits(0).mode("staleBaselineEntries"), 1);
    project.run(UPDATE).exits(0);
    assert_eq!(project.jsonl(GATE).exits(0).mode("staleBaselineEntries"), 0);
    project.write("a.test.ts", copies(3));
    project.run(GATE).exits(1);
}

#[test]
fn deleting_a_test_from_a_copied_suite_creates_nothing_new() {
    let suite = |title, calls: &[&str]| {
        let test = |call| format!("test('{call}', () => {{ expect({call}()).toBe(1) }})\n");
        format!("describe('{title}', () => {{\n{}}})\n", String::from_iter(calls.iter().map(test)))
    };
    let original = tests(&[]) + &suite("one", &["a", "b", "c"]);
    let project =
        baselined(&[("a.test.ts", &(original.clone() + &suite("two", &["a", "b", "c"])))]);
    assert_eq!(project.jsonl(GATE).records("finding")[0]["rule"], "duplicate-suite");
    project.write("a.test.ts", original + &suite("two", &["a", "b"]));
    assert_eq!(project.jsonl(GATE).exits(0).mode("baselined"), 2);
}

#[test]
fn an_update_keeps_what_the_run_could_not_see() {
    let project = baselined(&[("one/a.test.ts", &twins()), ("two/b.test.ts", &twins())]);
    let recorded = project.read("baseline.json");
    assert!(recorded.contains("cross-file-duplicate"));
    for args in
        ["one", "two/b.test.ts", "--rule duplicate-test=off --rule cross-file-duplicate=off"]
    {
        assert_eq!(
            project.jsonl(&format!("{UPDATE} {args}")).exits(0).mode("staleBaselineEntries"),
            0
        );
        assert_eq!(project.read("baseline.json"), recorded, "{args}");
    }
    project.write("two/b.test.ts", "test('half typed', () => {");
    project.run(UPDATE).exits(0);
    assert_eq!(project.read("baseline.json"), recorded);
}

#[test]
fn an_update_drops_the_entries_of_deleted_files() {
    let project = baselined(&[("a.test.ts", &twins()), ("b.test.ts", &clean())]);
    project.remove("a.test.ts");
    assert!(project.run(GATE).exits(0).stdout.contains("2 stale entries"));
    project.run(UPDATE).exits(0);
    assert_eq!(project.read_json("baseline.json")["files"], serde_json::json!({}));
}

#[test]
fn two_branches_that_update_the_baseline_merge() {
    let pair = |call| tests(&[("one", call), ("two", call)]);
    let project = Project::committed(&[("m.test.ts", &pair("m()"))]);
    project.run(UPDATE).exits(0);
    project.commit();
    for (branch, call) in [("a", "a()"), ("z", "z()")] {
        project.git(&["switch", "--create", branch, "main"]);
        project.write(&format!("{branch}.test.ts"), pair(call));
        project.run(UPDATE).exits(0);
        project.commit();
    }
    project.git(&["merge", "a"]);
    assert_eq!(project.jsonl(GATE).exits(0).mode("baselined"), 3);
}

#[test]
fn an_unusable_baseline_stops_the_run_and_no_file_changes() {
    let copies = tests(&[("opens", "open()"); 2]);
    let project = Project::new(&[("a.test.ts", &copies)]);
    project.run(GATE).refuses(&["cannot read the baseline", "`--update-baseline`"]);
    let conflict = "{\n<<<<<<< HEAD\n\"version\": 1\n=======\n>>>>>>> topic\n}";
    for (text, words) in [
        (&VERSION_1[..40], ["baseline.json:4", "restore the baseline"]),
        ("", ["baseline.json", "restore the baseline"]),
        (r#"{ "version": 1 }"#, ["missing field `files`", "restore the baseline"]),
        (&VERSION_1.replace("s\": 1", "s\": -1"), ["baseline.json:6", "restore the baseline"]),
        (conflict, ["merge conflict", "keep either side"]),
        (r#"{ "version": 2, "entries": [] }"#, ["version 2", "upgrade twintest"]),
    ] {
        project.write("baseline.json", text);
        project.run(&format!("{UPDATE} --fix --reporters json")).refuses(&words);
        assert_eq!((&*project.read("baseline.json"), &project.read("a.test.ts")), (text, &copies));
        assert!(!project.path("reports").exists());
    }
}

#[test]
fn an_update_drops_the_entries_of_a_file_that_is_now_ignored() {
    let project = baselined(&[("src/a.test.ts", &twins()), ("src/b.test.ts", &clean())]);
    project.write(".twintestignore", "a.test.ts");
    project.run(UPDATE).exits(0);
    assert!(!project.read("baseline.json").contains("a.test.ts"));
}
