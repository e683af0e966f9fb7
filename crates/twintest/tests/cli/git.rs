//! `--baseline-from-ref` and `--changed-since`.

use std::fs;

use crate::support::{Project, Run, clean, tests, twins};

const FROM_MAIN: &str = "--baseline-from-ref main --fail-on-new 0";

fn pair(call: &str) -> String {
    tests(&[("one", call), ("two", call)])
}

fn reported_files(run: &Run) -> Vec<String> {
    let path = |it: serde_json::Value| it["locations"][0]["path"].as_str().unwrap().to_owned();
    let mut files: Vec<_> = run.records("finding").into_iter().map(path).collect();
    files.sort();
    files
}

#[test]
fn only_what_the_revision_lacks_is_new() {
    let project = Project::committed(&[("a.test.ts", &twins())]);
    assert_eq!(project.jsonl(FROM_MAIN).exits(0).mode("baselined"), 1);
    project.write("b.test.ts", pair("b()"));
    let run = project.jsonl(FROM_MAIN).exits(1);
    assert_eq!((run.mode("baselined"), run.mode("newFindings")), (1, 1));
}

#[test]
fn neither_mode_touches_the_index_or_counts_a_touched_file() {
    let project = Project::committed(&[("a.test.ts", &twins())]);
    let file = fs::File::options().write(true).open(project.path("a.test.ts")).unwrap();
    file.set_modified(std::time::SystemTime::UNIX_EPOCH).unwrap();
    let index = fs::read(project.path(".git/index")).unwrap();
    project.run(FROM_MAIN).exits(0);
    assert_eq!(project.jsonl("--changed-since main").exits(0).mode("withheldUnchanged"), 1);
    assert_eq!(fs::read(project.path(".git/index")).unwrap(), index);
}

#[test]
fn the_revision_has_its_own_configs_and_helpers() {
    let table = "import { expect, test } from 'vitest'\nimport { rows } from './rows'\n\
        test.each(rows)('takes %i', (n) => { expect(take(n)).toBe(true) })\n";
    let config = |glob| format!("export default {{ test: {{ include: ['{glob}'] }} }}");
    let project = Project::committed(&[
        ("vitest.config.ts", &config("*.old.ts")),
        ("a.old.ts", &twins()),
        ("b.old.ts", table),
        ("rows.ts", "export const rows = [1, 2]"),
    ]);
    project.write("vitest.config.ts", config("*.new.ts"));
    project.git(&["mv", "a.old.ts", "a.new.ts"]);
    project.git(&["mv", "b.old.ts", "b.new.ts"]);
    assert_eq!(project.jsonl(FROM_MAIN).exits(0).mode("baselined"), 1);
    project.write("rows.ts", "export const rows = [1, 2, 2]");
    project.run(FROM_MAIN).exits(1);
}

#[test]
fn ignored_files_are_the_same_in_every_revision() {
    let table = "import { expect, test } from 'vitest'\nimport { rows } from './generated/rows'\n\
        test.each(rows)('takes %i', (n) => { expect(take(n)).toBe(true) })\n";
    let project = Project::committed(&[
        (".gitignore", "generated"),
        ("generated/rows.ts", "export const rows = [2, 2]"),
        ("a.test.ts", table),
    ]);
    assert_eq!(project.jsonl(FROM_MAIN).exits(0).mode("baselined"), 1);
}

#[test]
fn a_renamed_file_is_not_new_but_a_second_copy_of_it_is() {
    let project = Project::committed(&[("old/a.test.ts", &twins())]);
    fs::rename(project.path("old"), project.path("new")).unwrap();
    for path in [".", "new", "new/a.test.ts"] {
        project.run(&format!("{path} {FROM_MAIN}")).exits(0);
    }
    project.write("new/b.test.ts", twins());
    project.run("--baseline-from-ref main").exits(1);
}

#[test]
fn a_project_that_the_revision_lacks_is_all_new() {
    let project = Project::committed(&[("README.md", "")]);
    project.write("app/a.test.ts", twins());
    project.run_in("app", FROM_MAIN).exits(1);
}

#[test]
fn worktrees_subfolders_and_odd_names_work() {
    let odd = if cfg!(unix) { "app/-é \"q\"\t\n[x].test.ts" } else { "app/-é [x].test.ts" };
    let project = Project::committed(&[(odd, &twins()), (".gitignore", "tree")]);
    project.git(&["worktree", "add", "-b", "topic", "tree"]);
    project.run_in("tree/app", FROM_MAIN).exits(0);
    project.run_in("tree/app", "--changed-since main").exits(0);
    project.write(&format!("tree/{odd}"), tests(&[("opens", "open()"); 3]));
    project.run_in("tree/app", FROM_MAIN).exits(1);
    project.run_in("tree/app", "--changed-since main").exits(1);
}

#[cfg(unix)]
#[test]
fn links_in_the_revision_are_followed() {
    let project = Project::committed(&[("shared/body.ts", &twins())]);
    std::os::unix::fs::symlink("shared", project.path("linked")).unwrap();
    std::os::unix::fs::symlink("linked/../shared/body.ts", project.path("a.test.ts")).unwrap();
    std::os::unix::fs::symlink("loop.test.ts", project.path("loop.test.ts")).unwrap();
    project.commit();
    assert_eq!(project.jsonl(FROM_MAIN).exits(0).mode("baselined"), 1);
}

#[test]
fn changes_are_committed_staged_edited_or_untracked_since_the_merge_base() {
    let files = ["kept", "theirs", "committed", "staged", "edited"]
        .map(|name| (format!("{name}.test.ts"), pair(&format!("{name}()"))));
    let project = Project::committed(&files.each_ref().map(|(path, text)| (&**path, &**text)));
    let edit = |path| project.write(path, project.read(path) + "// edited\n");
    project.git(&["branch", "topic"]);
    edit("theirs.test.ts");
    project.commit();
    project.git(&["switch", "topic"]);
    edit("committed.test.ts");
    project.commit();
    edit("staged.test.ts");
    project.git(&["add", "staged.test.ts"]);
    edit("edited.test.ts");
    project.write("untracked.test.ts", pair("untracked()"));

    let run = project.jsonl("--changed-since main").exits(1);
    let expected = ["committed", "edited", "staged", "untracked"].map(|it| format!("{it}.test.ts"));
    assert_eq!(reported_files(&run), expected);
    assert_eq!(run.mode("withheldUnchanged"), 2);
}

#[test]
fn a_new_copy_of_an_unchanged_file_is_where_the_annotation_goes() {
    let test = tests(&[("opens", "open()")]);
    let project = Project::committed(&[("z.test.ts", &test)]);
    project.write("a.test.ts", &test);
    let run = project.run("--changed-since main --reporters github").exits(0);
    assert!(run.stdout.starts_with("::warning file=a.test.ts,"), "{}", run.stdout);
}

#[test]
fn a_revision_that_cannot_be_used_stops_the_run() {
    let project = Project::committed(&[("a.test.ts", &clean())]);
    project.git(&["tag", "first"]);
    project.write("b.test.ts", twins());
    project.commit();
    let url = format!("file://{}", project.path("").display());
    project.git(&["clone", "--depth=1", "--no-tags", &url, "shallow"]);

    for flag in ["--baseline-from-ref", "--changed-since"] {
        for revision in ["nope", "", "^main", "main:a.test.ts", "--output=stolen", "--all"] {
            project
                .run(&format!("{flag}='{revision}'"))
                .refuses(&["git knows no revision", "git fetch"]);
        }
        assert!(!project.path("stolen").exists());
        let args = format!("{flag} first");
        project.run_in("shallow", &args).refuses(&["shallow clone", "fetch-depth: 0"]);
        let without_git =
            project.command(&args).env("PATH", project.path("none")).output().unwrap();
        Run::from(without_git).refuses(&["cannot run `git`", "install git"]);
        Project::new(&[("a.test.ts", &clean())]).run(&args).refuses(&["cannot open a repository"]);
    }

    project.git(&["-C", "shallow", "fetch", "--depth=1", "origin", "tag", "first"]);
    project.run_in("shallow", "--baseline-from-ref first").exits(1);
    project.run_in("shallow", "--changed-since first").refuses(&["does not reach back"]);
}

#[test]
fn a_missing_object_is_an_error_and_not_an_empty_baseline() {
    let project = Project::committed(&[("a.test.ts", &twins())]);
    let id = project.git(&["rev-parse", "main:a.test.ts"]);
    project.remove(&format!(".git/objects/{}/{}", &id[..2], id[2..].trim_end()));
    project.run(FROM_MAIN).refuses(&["the old `a.test.ts`", "git fsck"]);
}
