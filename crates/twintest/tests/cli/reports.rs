//! SARIF, GitHub annotations, and what all reporters have in common.

use std::fs;

use insta::assert_snapshot;

use crate::support::{Project, tests, twins};

#[test]
fn sarif_gives_paths_from_the_repository_root() {
    let project =
        Project::committed(&[("my app/é.test.ts", &tests(&[("a [b] {0}", "open()"); 2]))]);
    project.run_in("my app", "--reporters sarif --baseline-from-ref main").exits(0);
    let log = project.read_json("my app/reports/twintest.sarif");
    let (run, result) = (&log["runs"][0], &log["runs"][0]["results"][0]);
    let index = result["ruleIndex"].as_u64().unwrap() as usize;
    assert_eq!(run["tool"]["driver"]["rules"][index]["id"], result["ruleId"]);
    assert_snapshot!(format!("{result:#}"));
}

#[test]
fn sarif_keeps_within_the_locations_that_code_scanning_takes() {
    let project = Project::new(&[("a.test.ts", &tests(&[("opens", "open()"); 150]))]);
    project.run("--reporters sarif").exits(1);
    let log = project.read_json("reports/twintest.sarif");
    assert_eq!(log["runs"][0]["results"][0]["relatedLocations"].as_array().unwrap().len(), 99);
}

#[test]
fn github_annotates_the_copy_and_unread_files() {
    let project =
        Project::committed(&[("app/a,b%.test.ts", &twins()), ("app/c.test.ts", "\ntest(")]);
    assert_snapshot!(project.run_in("app", "--reporters github").exits(1).stdout);
}

#[test]
fn minor_findings_stay_out_of_ci_unless_all_is_given() {
    let project = Project::new(&[("a.test.ts", &tests(&[("one", "f(1)"), ("two", "f(2)")]))]);
    assert_eq!(project.jsonl("").records("finding")[0]["minor"], true);
    let results = || {
        project.read_json("reports/twintest.sarif")["runs"][0]["results"].as_array().unwrap().len()
    };
    let run = project.run("--reporters sarif,github --fail-on-new 0").exits(0);
    assert_eq!((run.stdout.lines().count(), results()), (0, 0));
    let run = project.run("--reporters sarif,github --fail-on-new 0 --all").exits(1);
    assert_eq!((run.stdout.lines().count(), results()), (1, 1));
    project.run("--baseline b.json --update-baseline").exits(0);
    assert_eq!(project.read_json("b.json")["files"], serde_json::json!({}));
}

#[test]
fn somebody_s_text_stays_text() {
    let title = "x\n::error::forged\r\u{1b}[2J\u{9b}\u{202e}\u{2028}%0A##[error]";
    let code = "open(/* \u{1b}[2J\u{202e}\r::error::forged\n::error::forged */)";
    let name = if cfg!(unix) { "::error::\u{1b}\n::error::.test.ts" } else { "a.test.ts" };
    let project = Project::new(&[(name, &tests(&[(title, code), ("other", code)]))]);
    project.write(&name.replace(".test", ".broken.test"), "\u{1b}\u{202e}(");
    let mut outputs = Vec::from(
        ["terminal", "terminal --all", "github", "jsonl,json,sarif"]
            .map(|reporters| project.run(&format!("--reporters {reporters}")).exits(1).stdout),
    );
    outputs.extend(["json", "sarif"].map(|it| project.read(&format!("reports/twintest.{it}"))));
    for output in outputs {
        assert!(output.contains("forged"), "{output}");
        assert!(!output.contains(['\u{1b}', '\r', '\u{9b}', '\u{202e}', '\u{2028}']), "{output}");
        for line in output.lines() {
            let is_ours = line.starts_with("::error file=") || line.starts_with("::notice file=");
            assert!(
                is_ours || !(line.trim_start().starts_with("::error") || line.contains("##[")),
                "{line}"
            );
        }
    }
    assert_eq!(project.jsonl("").records("finding")[0]["titles"][0], title);
}

#[test]
fn a_report_that_cannot_be_written_leaves_the_old_one_whole() {
    let project = Project::new(&[("a.test.ts", &twins()), ("reports/twintest.json", "old")]);
    let path = project.path("reports/twintest.json");
    let mut permissions = path.metadata().unwrap().permissions();
    permissions.set_readonly(true);
    fs::set_permissions(path, permissions).unwrap();
    project.run("--reporters json").refuses(&["reports/twintest.json", "`--output STEM`"]);
    assert_eq!(project.read("reports/twintest.json"), "old");
    assert_eq!(fs::read_dir(project.path("reports")).unwrap().count(), 1);
    project
        .run("--reporters sarif --output a.test.ts/report")
        .refuses(&["cannot write the report"]);
}

#[test]
fn an_output_that_is_a_folder_gets_the_usual_name() {
    let project = Project::new(&[("a.test.ts", &twins())]);
    project.run("--reporters json --output out/").exits(1);
    assert!(project.path("out/twintest.json").is_file());
}
