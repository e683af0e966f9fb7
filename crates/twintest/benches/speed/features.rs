//! Times each feature beside a default run, on a copy of the project in a repository of its own.

use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Command, Stdio};

use anyhow::{Context, Result};
use serde_json::Value;
use tempfile::tempdir;

use crate::Bench;
use crate::measure::{Job, measure, output, print_table};

const FEATURES: [(&str, &str); 12] = [
    ("default", ""),
    ("jsonl", "--reporters jsonl"),
    ("github", "--reporters github"),
    ("json", "--reporters json"),
    ("sarif", "--reporters sarif"),
    ("html", "--reporters html"),
    ("all reports at once", "--reporters terminal,github,json,sarif,html"),
    ("--diff", "--diff --unsafe-fixes"),
    ("--update-baseline", "--baseline twintest-baseline.json --update-baseline"),
    ("--baseline", "--baseline twintest-baseline.json"),
    ("--baseline-from-ref", "--baseline-from-ref HEAD"),
    ("subsumed-test", "--rule subsumed-test=warning"),
];

pub(crate) fn run(bench: &Bench, dir: &Path) -> Result<()> {
    let copy = tempdir()?;
    let copy = copy.path();
    output(&mut git(copy, "init --quiet"))?;
    output(
        git(copy, "add --all -- :/ :(exclude,glob)**/node_modules/**").env("GIT_WORK_TREE", dir),
    )?;
    for step in ["commit --quiet --no-verify --message=copy", "repack -adq", "reset --quiet --hard"]
    {
        output(&mut git(copy, step))?;
    }

    let check = |(name, flags): (&str, &str)| {
        bench.check(name, copy, &flags.split_whitespace().collect::<Vec<_>>())
    };
    let mut jobs = Vec::from(FEATURES.map(check));
    let mut fix = check(("--fix", "--fix --unsafe-fixes"));
    fix.reset = Some(git(copy, "reset --quiet --hard"));
    jobs.push(fix);
    if let Some(pair) = first_pair(bench, copy)? {
        let mut explain = bench.twintest(copy);
        explain.arg("explain").args(pair);
        jobs.push(Job::new("explain", explain));
    }
    print_table(&dir.display().to_string(), &measure(jobs, bench.runs)?);
    Ok(())
}

fn git(repository: &Path, arguments: &str) -> Command {
    let settings = ["user.name=bench", "user.email=", "commit.gpgSign=false", "gc.auto=0"];
    let mut git = Command::new("git");
    git.args(settings.iter().flat_map(|setting| ["-c", setting])).args(arguments.split(' '));
    git.current_dir(repository);
    git
}

/// The places of two tests in the first finding, as `FILE:LINE`.
fn first_pair(bench: &Bench, dir: &Path) -> Result<Option<[String; 2]>> {
    let mut child = bench.twintest(dir).arg("--reporters=jsonl").stdout(Stdio::piped()).spawn()?;
    let mut line = String::new();
    BufReader::new(child.stdout.take().context("no pipe")?).read_line(&mut line)?;
    child.wait()?;
    let record: Value = serde_json::from_str(&line)?;
    let Some([first, second, ..]) = record["locations"].as_array().map(Vec::as_slice) else {
        return Ok(None);
    };
    let place = |at: &Value| format!("{}:{}", at["path"].as_str().unwrap_or_default(), at["line"]);
    Ok(Some([place(first), place(second)]))
}
