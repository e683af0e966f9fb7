//! `twintest lsp`, driven over stdio as an editor drives it.

use std::path::Path;

use lsp_server::ErrorCode;
use lsp_types::{CodeAction, Diagnostic, DiagnosticSeverity, NumberOrString, Position, Range};
use serde_json::{Value, json};

use crate::editor::{Editor, uri};
use crate::support::Project;

const A: &str = "a.test.ts";
const B: &str = "b.test.ts";
const HEAD: &str = "import { beforeEach, describe, expect, test } from 'vitest'\n";
const ADDS: &str = "test('adds', () => {\n  expect(1 + 1).toBe(2)\n})\n";
const SUMS: &str = "test('sums', () => {\n  expect(1 + 1).toBe(2)\n})\n";

/// A project on disk, and an editor that has it as its workspace.
struct Workspace {
    editor: Editor,
    project: Project,
}

impl Workspace {
    fn new(files: &[(&str, &str)]) -> Workspace {
        let project = Project::new(files);
        let editor = Editor::start(Path::new(env!("CARGO_BIN_EXE_twintest")), &project.path(""));
        Workspace { editor, project }
    }

    fn open(&mut self, name: &str, text: &str) -> Vec<Diagnostic> {
        self.editor.open(&self.project.path(name), text);
        self.diagnostics(name)
    }

    fn change(&mut self, name: &str, text: &str) -> Vec<Diagnostic> {
        self.editor.change(&self.project.path(name), text);
        self.diagnostics(name)
    }

    fn close(&mut self, name: &str) {
        let document = json!({ "uri": uri(&self.project.path(name)) });
        self.editor.notify("textDocument/didClose", json!({ "textDocument": document }));
    }

    fn diagnostics(&mut self, name: &str) -> Vec<Diagnostic> {
        self.editor.diagnostics(&self.project.path(name))
    }

    fn actions(&mut self, name: &str, line: u32) -> Vec<CodeAction> {
        let params = json!({
            "textDocument": { "uri": uri(&self.project.path(name)) },
            "range": range(line, 0, 0),
            "context": { "diagnostics": [] },
        });
        let response = self.editor.request("textDocument/codeAction", params);
        serde_json::from_value(response.result.unwrap()).unwrap()
    }
}

fn file(parts: &[&str]) -> String {
    [&[HEAD], parts].concat().concat()
}

fn range(line: u32, start: u32, end: u32) -> Range {
    Range::new(Position::new(line, start), Position::new(line, end))
}

/// The rule and the line of each diagnostic.
fn brief(diagnostics: &[Diagnostic]) -> Vec<(&str, u32)> {
    let rules = diagnostics.iter().map(|diagnostic| match &diagnostic.code {
        Some(NumberOrString::String(rule)) => (rule.as_str(), diagnostic.range.start.line),
        other => panic!("{other:?} is no rule"),
    });
    rules.collect()
}

/// `text` after an action that edits only that file.
fn applied(text: &str, action: &CodeAction) -> String {
    let mut units: Vec<u16> = text.encode_utf16().collect();
    let offset = |at: Position| {
        let before = text.split_inclusive('\n').take(at.line as usize);
        before.flat_map(str::encode_utf16).count() + at.character as usize
    };
    let changes = action.edit.clone().unwrap().changes.unwrap();
    for edit in changes.into_values().next().unwrap().into_iter().rev() {
        units
            .splice(offset(edit.range.start)..offset(edit.range.end), edit.new_text.encode_utf16());
    }
    String::from_utf16(&units).unwrap()
}

#[test]
fn diagnostics_follow_an_unsaved_buffer() {
    let mut workspace = Workspace::new(&[(A, &file(&[ADDS]))]);
    assert_eq!(workspace.open(A, &file(&[ADDS])), []);

    let found = workspace.change(A, &file(&[ADDS, SUMS]));
    assert_eq!(brief(&found), [("duplicate-test", 1), ("duplicate-test", 4)]);
    assert_eq!(found[1].range, range(4, 0, 20));
    assert_eq!(found[1].severity, Some(DiagnosticSeverity::ERROR));
    let [other] = found[1].related_information.as_deref().unwrap() else { panic!() };
    assert_eq!((&*other.message, other.location.range.start.line), ("\"adds\"", 1));

    workspace.close(A);
    assert_eq!(workspace.diagnostics(A), []);
    assert!(workspace.editor.stop().success());
}

#[test]
fn a_file_that_was_never_saved_is_analyzed() {
    let mut workspace = Workspace::new(&[(A, &file(&[]))]);
    workspace.open(A, &file(&[]));
    assert_eq!(workspace.open("new folder/é #1.test.ts", &file(&[ADDS, SUMS])).len(), 2);
}

#[test]
fn a_copy_in_another_file_comes_and_goes_with_that_file() {
    let mut workspace = Workspace::new(&[(A, &file(&[ADDS])), (B, &file(&[SUMS]))]);
    let found = workspace.open(A, &file(&[ADDS]));
    assert_eq!(brief(&found), [("cross-file-duplicate", 1)]);
    let related = found[0].related_information.as_ref().unwrap();
    assert!(related[0].location.uri.path().ends_with("/b.test.ts"));

    workspace.editor.open(&workspace.project.path(B), HEAD);
    assert_eq!(workspace.diagnostics(A), []);
    workspace.close(B);
    assert_eq!(workspace.diagnostics(A), found);
    workspace.project.remove(B);
    assert_eq!(workspace.diagnostics(A), []);
}

#[test]
fn state_that_differs_between_files_is_still_checked() {
    let reads = "test('reads', () => { expect(seen).toEqual([]) })\n";
    let writes = "test('writes', () => { seen.push(1) })\n";
    let clean = file(&["const seen = []\n", reads]);
    let mut workspace = Workspace::new(&[(A, &clean), (B, &clean)]);
    assert_eq!(workspace.open(A, &clean).len(), 1);
    assert_eq!(workspace.change(A, &file(&["const seen = []\n", writes, reads])), []);
    assert_eq!(workspace.change(A, &clean).len(), 1);
}

#[test]
fn every_prefix_of_a_file_is_answered() {
    let text = file(&[ADDS, "describe.each([['é😀', `${1}`]])('%s', () => {\n", SUMS, "})\n"]);
    let mut workspace = Workspace::new(&[(A, "")]);
    workspace.open(A, "");
    for (end, _) in text.char_indices() {
        let found = workspace.change(A, &text[..end]);
        assert_eq!(found.is_empty(), end < text.trim_end().len(), "{}", &text[..end]);
    }
}

#[test]
fn positions_count_utf16_units_and_every_kind_of_line_end() {
    let test = "/* 😀é */ test('😀', () => expect(f()).toBe(1))";
    let mut workspace = Workspace::new(&[(A, "")]);
    workspace.open(A, "");
    for line_end in ["\n", "\r\n", "\r"] {
        let found = workspace.change(A, &[HEAD.trim_end(), test, test].join(line_end));
        assert_eq!([found[0].range, found[1].range], [range(1, 10, 47), range(2, 10, 47)]);
    }
    let found = workspace.change(A, &format!("\u{feff}{test}\n{test}\n{HEAD}"));
    assert_eq!([found[0].range, found[1].range], [range(0, 11, 48), range(1, 10, 47)]);
}

#[test]
fn minor_findings_are_left_out() {
    let text = file(&[ADDS, &SUMS.replace('1', "2")]);
    let mut workspace = Workspace::new(&[(A, &text)]);
    assert_eq!(workspace.open(A, &text), []);
    assert_eq!(workspace.actions(A, 1), []);
}

#[test]
fn a_quick_fix_removes_the_copy() {
    let text = file(&[ADDS, ADDS]);
    let mut workspace = Workspace::new(&[(A, "")]);
    workspace.open(A, &text);
    assert_eq!(workspace.actions(A, 0), []);
    let safe = &workspace.actions(A, 5)[0];
    assert_eq!((applied(&text, safe), safe.is_preferred), (file(&[ADDS]), Some(true)));

    workspace.change(A, &file(&[ADDS, SUMS]));
    let risky = &workspace.actions(A, 5)[0];
    assert!(risky.title.ends_with("(unsafe)") && risky.is_preferred == Some(false));
}

#[test]
fn disabling_keeps_the_indentation_the_line_ends_and_other_disables() {
    let directive = "  // twintest-disable-next-line";
    for (before, after) in [
        (String::new(), format!("{directive} duplicate-test\n")),
        (
            format!("{directive} subsumed-test\n"),
            format!("{directive} duplicate-test, subsumed-test\n"),
        ),
    ] {
        let with = |comment| file(&[ADDS, comment, "  ", SUMS]).replace('\n', "\r\n");
        let mut workspace = Workspace::new(&[(A, "")]);
        workspace.open(A, &with(&before));
        let disable = workspace.actions(A, 5).pop().unwrap();
        assert_eq!(disable.title, "Disable duplicate-test for this test");
        assert_eq!(applied(&with(&before), &disable), with(&after));
        assert_eq!(workspace.change(A, &with(&after)), []);
    }
}

#[test]
fn no_comment_is_offered_inside_a_template_table() {
    let text =
        file(&["test.each`\n n\n ${1}\n ${1}\n`('$n', ({ n }) => { expect(f(n)).toBe(1) })"]);
    let mut workspace = Workspace::new(&[(A, &text)]);
    assert_eq!(brief(&workspace.open(A, &text))[0].0, "duplicate-each-row");
    assert!(workspace.actions(A, 4).iter().all(|action| !action.title.starts_with("Disable")));
}

#[test]
fn a_config_is_honoured_and_its_damage_reported() {
    let text = file(&[ADDS, SUMS]);
    let warning = r#"{ "rules": { "duplicate-test": "warning" } }"#;
    let mut workspace = Workspace::new(&[(A, &text), (".twintest.json", warning)]);
    assert_eq!(workspace.open(A, &text)[0].severity, Some(DiagnosticSeverity::WARNING));

    workspace.project.write(".twintest.json", r#"{ "rule": {} }"#);
    let shown = workspace.editor.notification("window/showMessage");
    assert!(shown["message"].as_str().unwrap().contains("did you mean `rules`?"), "{shown}");
    assert_eq!(workspace.diagnostics(A), []);

    workspace.project.remove(".twintest.json");
    assert_eq!(workspace.diagnostics(A)[0].severity, Some(DiagnosticSeverity::ERROR));
}

#[test]
fn a_new_runner_config_is_noticed() {
    let text = file(&[ADDS, SUMS]);
    let mut workspace = Workspace::new(&[("a.check.ts", &text)]);
    assert_eq!(workspace.open("a.check.ts", &text), []);
    workspace
        .project
        .write("vitest.config.ts", "export default { test: { include: ['*.check.ts'] } }");
    assert_eq!(workspace.diagnostics("a.check.ts").len(), 2);
}

#[test]
fn a_helper_is_followed_in_its_buffer_and_on_disk() {
    let table = "test.each(rows)('%i', (n) => { expect(f(n)).toBe(1) })\n";
    let text = file(&["import { rows } from './rows'\n", table]);
    let mut workspace = Workspace::new(&[(A, &text), ("rows.ts", "export const rows = [1, 2]")]);
    assert_eq!(workspace.open(A, &text), []);
    let found = workspace.open("rows.ts", "export const rows = [1, 1]");
    assert_eq!(brief(&found), [("duplicate-each-row", 0); 2]);

    workspace.close("rows.ts");
    let plain = "test('three', () => { expect(f(3)).toBe(1) })\n";
    assert_eq!(workspace.change(A, &format!("{text}{plain}")), []);
    workspace.project.write("rows.ts", "export const rows = [1, 2, 3]");
    assert_eq!(brief(&workspace.diagnostics(A)), [("duplicate-test", 2), ("duplicate-test", 3)]);
}

#[cfg(unix)]
#[test]
fn a_file_behind_a_linked_folder_is_answered_under_the_name_it_was_opened_by() {
    let mut workspace = Workspace::new(&[("real/a.test.ts", "")]);
    std::os::unix::fs::symlink("real", workspace.project.path("link")).unwrap();
    let found = workspace.open("link/a.test.ts", &file(&[ADDS, SUMS]));
    let related = found[0].related_information.as_ref().unwrap();
    assert_eq!(related[0].location.uri, uri(&workspace.project.path("link/a.test.ts")));
}

#[test]
fn odd_messages_are_survived() {
    let mut workspace = Workspace::new(&[(A, "")]);
    let editor = &mut workspace.editor;
    let untitled = json!({ "uri": "untitled:1", "languageId": "", "version": 0, "text": "" });
    editor.notify("textDocument/didOpen", json!({ "textDocument": untitled }));
    editor.notify("textDocument/didChange", json!({ "textDocument": 3 }));
    editor.change(&workspace.project.path("never-opened.ts"), "");
    let mut error = |method| editor.request(method, Value::Null).error.unwrap().code;
    assert_eq!(error("textDocument/hover"), ErrorCode::MethodNotFound as i32);
    assert_eq!(error("textDocument/codeAction"), ErrorCode::InvalidParams as i32);
    assert_eq!(workspace.open(A, &file(&[ADDS, SUMS])).len(), 2);
}
