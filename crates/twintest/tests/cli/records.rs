//! The `jsonl` stream and the `json` report.

use insta::assert_snapshot;
use serde_json::json;

use crate::support::{Project, clean, tests, twins};

const SUITE_TABLE: &str = "import { beforeEach, describe, expect, test } from 'vitest'
describe.each(['a', 'b'])('with %s', (name) => {
  beforeEach(() => { start() })
  test('greets', () => { expect(greet(name)).toBe(true) })
})
";

fn mixed() -> Project {
    Project::new(&[("a.test.ts", &twins()), ("b.test.ts", SUITE_TABLE), ("c.test.ts", "test(")])
}

#[test]
fn records_come_in_order_and_a_hook_is_listed_once() {
    let run = mixed().jsonl("--emit-test-fingerprints --debug-memory").exits(1);
    let records = run.all_records();
    let types: Vec<_> = records.iter().map(|record| record["type"].as_str().unwrap()).collect();
    assert_eq!(types.join(" "), "memory hook test test test test finding excluded-file summary");
    assert!(records.iter().all(|record| record["schemaVersion"] == "0.1"));
    assert_eq!(run.summary()["testsAnalyzed"], 4);
}

#[test]
fn the_json_report_holds_the_same_records() {
    let project = mixed();
    let run = project.run("--reporters jsonl,json --output out/deep/report.v1").exits(1);
    let document = project.read_json("out/deep/report.v1.json");
    assert_eq!(document["findings"], json!(run.records("finding")));
    assert_eq!(document["excludedFiles"], json!(run.records("excluded-file")));
    assert_eq!(document["summary"], run.summary());
    assert_snapshot!(project.read("out/deep/report.v1.json"));
}

#[test]
fn output_is_the_same_on_any_number_of_threads() {
    let project = mixed();
    (0..20).for_each(|index| project.write(&format!("{index}.test.ts"), twins()));
    let [one, four] =
        [1, 4].map(|n| project.jsonl(&format!("--emit-test-fingerprints --threads {n}")));
    assert_eq!(one.stdout, four.stdout);
}

#[test]
fn memory_buckets_sum_to_the_total_and_count_shared_text_once() {
    let measure = |suite: &str| {
        let body = clean().replace("import { describe, expect, test } from 'vitest'", "");
        let file = format!("{}describe('{suite}', () => {{{body}}})", tests(&[]));
        Project::new(&[("a.test.ts", &file)]).jsonl("--debug-memory").records("memory").remove(0)
    };
    let (short, long) = (measure("s"), measure(&"s".repeat(1001)));
    let bytes = |value: &serde_json::Value| value.as_u64().unwrap();
    let total: u64 = long["fields"].as_object().unwrap().values().map(bytes).sum();
    assert_eq!((bytes(&long["retainedBytes"]), bytes(&long["bytesPerTest"])), (total, total / 2));
    assert_eq!(bytes(&long["fields"]["title"]) - bytes(&short["fields"]["title"]), 1000);
    assert_eq!(long["declarationsRetained"], 3);
    assert!(bytes(&long["peakRssBytes"]) > total);
}

#[test]
fn paths_are_relative_to_the_one_folder_and_the_fingerprint_stays() {
    let project = Project::new(&[("app/src/a.test.ts", &twins()), ("lib/b.test.ts", &clean())]);
    let finding = |folder, paths| {
        project.run_in(folder, &format!("{paths} --reporters jsonl")).records("finding").remove(0)
    };
    let fingerprint = finding(".", ".")["fingerprint"].clone();
    project.write("app/src/a.test.ts", format!("\n\n{}", twins().replace("  ", "\t")));
    for (folder, paths, expected) in [
        (".", "app", "src/a.test.ts"),
        (".", "app lib", "app/src/a.test.ts"),
        ("lib", "../app/src/a.test.ts", "../app/src/a.test.ts"),
    ] {
        let finding = finding(folder, paths);
        assert_eq!(finding["locations"][0]["path"], expected);
        assert_eq!(finding["fingerprint"], fingerprint);
    }
}

#[test]
fn long_text_is_cut_and_named() {
    let project =
        Project::new(&[("a.test.ts", &tests(&[(&"é".repeat(2001), "a()"), ("b", "a()")]))]);
    let run = project.jsonl("--emit-test-fingerprints");
    let (test, finding) = (&run.records("test")[0], &run.records("finding")[0]);
    assert_eq!(
        (&test["title"], &test["truncatedFields"]),
        (&json!("é".repeat(2000)), &json!(["title"]))
    );
    assert_eq!(finding["truncatedFields"], json!(["titles"]));
}

#[test]
fn a_helper_s_tests_name_the_file_that_registers_them() {
    let helper = format!(
        "{}\nexport function shared() {{ test('opens', () => {{ expect(open()).toBe(true) }}) }}",
        tests(&[])
    );
    let caller =
        format!("import {{ shared }} from './helper'\n{}shared()", tests(&[("own", "open()")]));
    let project = Project::new(&[("helper.ts", &helper), ("a.test.ts", &caller)]);
    let run = project.jsonl("--emit-test-fingerprints");
    let tests = run.records("test");
    assert!(tests[0].get("registrationFile").is_none());
    assert_eq!(
        (&tests[1]["path"], &tests[1]["registrationFile"]),
        (&json!("helper.ts"), &json!("a.test.ts"))
    );
    assert_eq!(run.records("finding")[0]["registrationFiles"], json!(["a.test.ts", "a.test.ts"]));
}

#[test]
fn an_alias_that_looks_around_is_reported() {
    let config = r"export default { resolve: { alias: [{ find: /^~(?=\/)/, replacement: '.' }] } }";
    let project = Project::new(&[("a.test.ts", &twins()), ("vitest.config.ts", config)]);
    assert_eq!(project.jsonl("").summary()["incompleteCauses"]["unreadable-config"], 1);
}
