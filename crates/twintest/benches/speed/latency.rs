//! Times the language server from an edit to the diagnostics that answer it.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::{Context, Result, ensure};

use crate::Bench;
use crate::editor::Editor;
use crate::floor::TestFiles;
use crate::measure::median;

const EDITS: usize = 101;

pub(crate) fn run(bench: &Bench, dir: &Path, file: Option<PathBuf>) -> Result<()> {
    let lines = |path: &PathBuf| fs::read_to_string(path).map_or(0, |text| text.lines().count());
    let tests = TestFiles::find(dir)?.paths;
    let file = file.or_else(|| tests.into_iter().min_by_key(|path| lines(path).abs_diff(2000)));
    let file = file.context("no test file")?;
    let text = fs::read_to_string(&file)?;

    let started = Instant::now();
    let mut editor = Editor::start(&bench.binary, dir);
    editor.open(&file, &text);
    let before = editor.diagnostics(&file).len();
    let first = started.elapsed();

    let mut times = Vec::new();
    for edit in 0..EDITS {
        // Every other edit adds a duplicate, so an answer that was not worked out anew is caught.
        let copies = 1 + edit % 2;
        let edited = format!("{text}\n{}", planted_test(&text, edit).repeat(copies));
        let started = Instant::now();
        editor.change(&file, &edited);
        let after = editor.diagnostics(&file).len();
        times.push(started.elapsed().as_secs_f64() * 1e3);
        ensure!((after > before) == (copies > 1), "edit {edit} got the wrong diagnostics");
    }
    ensure!(editor.stop().success(), "the server did not end cleanly");

    let slowest = times.iter().copied().fold(0.0, f64::max);
    println!("\n{}: {} lines\n", file.display(), lines(&file));
    println!("start to first diagnostics: {:.1} ms", first.as_secs_f64() * 1e3);
    println!("{EDITS} edits: median {:.1} ms, slowest {slowest:.1} ms", median(times));
    Ok(())
}

/// A test that is declared with the function that the file itself uses.
fn planted_test(text: &str, number: usize) -> String {
    let uses_it = text.lines().any(|line| line.trim_start().starts_with("it("));
    let function = if uses_it { "it" } else { "test" };
    format!("{function}('planted', () => {{ expect(Math.abs(-{number})).toBe({number}) }});\n")
}
