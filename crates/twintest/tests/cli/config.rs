//! `.twintest.json`.

use insta::assert_snapshot;

use crate::support::{Project, clean, tests, twins};

const LENIENT: &str = r#"{
  // Not yet.
  "rules": { "duplicate-test": "warning", /* for now */ },
}
"#;

#[test]
fn the_nearest_config_applies_and_flags_override_it() {
    let project = Project::new(&[("app/src/a.test.ts", &twins()), (".twintest.json", LENIENT)]);
    project.run("app/src").exits(0);
    project.run_in("app/src", "a.test.ts").exits(0);
    project.run("app/src --rule duplicate-test=error").exits(1);
    project.write("app/.twintest.json", "{}");
    project.run("app/src").exits(1);
    project.run("app/src --config .twintest.json").exits(0);
}

#[test]
fn a_bom_and_crlf_make_no_difference() {
    let config = format!("\u{feff}{}", LENIENT.replace('\n', "\r\n"));
    Project::new(&[("a.test.ts", &twins()), (".twintest.json", &config)]).run("").exits(0);
}

#[test]
fn globs_and_the_baseline_are_relative_to_the_config() {
    let project = Project::new(&[("src/a.check.ts", &twins()), ("src/old/b.check.ts", &twins())]);
    let config =
        r#"{ "include": ["src/**/*.check.ts"], "exclude": ["src/old/**"], "baseline": "b.json" }"#;
    project.write(".twintest.json", config);
    let run = project.run_in("src", "--update-baseline --reporters jsonl").exits(0);
    assert_eq!(run.summary()["filesAnalyzed"], 1);
    assert!(project.read_json("b.json")["files"]["src/a.check.ts"].is_object());
}

#[test]
fn the_threshold_can_be_set() {
    let project = Project::new(&[("a.test.ts", &twins()), ("b.test.ts", &clean())]);
    project.write(".twintest.json", r#"{ "$schema": "./schema.json", "threshold": 50 }"#);
    project.run("").exits(0);
    project.run("--threshold 0").exits(1);
}

#[test]
fn an_alias_makes_two_imports_one_module() {
    let file = |from| format!("import {{ open }} from '{from}'\n{}", tests(&[("opens", "open()")]));
    let project = Project::new(&[
        ("a.test.ts", &file("./src/door")),
        ("b.test.ts", &file("~/door")),
        ("src/door.ts", "export const open = () => true"),
    ]);
    assert!(project.jsonl("").records("finding").is_empty());
    project.write(".twintest.json", r#"{ "alias": { "~": "./src" } }"#);
    assert_eq!(project.jsonl("").records("finding")[0]["rule"], "cross-file-duplicate");
}

#[test]
fn mistakes_are_shown_in_place_with_a_cure() {
    let project = Project::new(&[("a.test.ts", &twins())]);
    let errors = [
        "{\n  /* one\n     two */\n  \"treshold\": 5\n}",
        "{\n  \"rules\": {\n    \"duplicate-tests\": \"warning\"\n  }\n}",
        r#"{ "rules": { "duplicate-test": "warn" } }"#,
        r#"{ "runner": "karma" }"#,
        r#"{ "threshold": 200 }"#,
        r#"{ "include": "src/**" }"#,
        "{ \"globals\": true\n  \"threshold\": 1 }",
        r#"{ "\u001b[2J": 1 }"#,
        "[]",
        "",
    ]
    .map(|config| {
        project.write(".twintest.json", config);
        project.run("").exits(2).stderr
    });
    assert_snapshot!(errors.join("\n"));
}
