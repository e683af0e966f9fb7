//! Other tools that look for repeated code or titles.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::Result;

use crate::floor::TestFiles;
use crate::measure::Job;

/// Each peer's executable, arguments and config file. It runs in a folder inside the scratch one.
const PEERS: [(&str, &str, &str); 3] = [
    (
        "oxlint",
        "-c ../oxlint.json -f json .",
        r#"{
            "plugins": ["vitest"],
            "categories": { "correctness": "off" },
            "rules": { "vitest/no-identical-title": "warn" }
        }"#,
    ),
    (
        "fallow",
        "dupes -c ../fallow.json --no-cache --max-file-size 0 --no-fragments -q -f json",
        r#"{ "duplicates": { "ignoreDefaults": false } }"#,
    ),
    ("jscpd", ". --max-size 100mb --no-tips -r json -o ../jscpd-report", "{}"),
];

/// The peers on the `PATH`. They get a copy of the test files alone, or they would read far more.
pub(crate) fn installed(files: &TestFiles, scratch: &Path) -> Result<Vec<Job>> {
    let tests = scratch.join("project");
    for path in &files.paths {
        let copy = tests.join(path.strip_prefix(&files.dir)?);
        fs::create_dir_all(copy.parent().unwrap_or(&tests))?;
        fs::copy(path, copy)?;
    }
    let mut jobs = Vec::new();
    for (name, arguments, config) in PEERS {
        let Ok(about) = command(name, "--version", &tests).output() else { continue };
        let about = String::from_utf8_lossy(&about.stdout);
        let is_version = |word: &&str| word.starts_with(|first: char| first.is_ascii_digit());
        let version = about.split_whitespace().find(is_version).unwrap_or_default();
        fs::write(scratch.join(name).with_extension("json"), config)?;
        jobs.push(Job::new(&format!("{name} {version}"), command(name, arguments, &tests)));
    }
    Ok(jobs)
}

fn command(name: &str, arguments: &str, dir: &Path) -> Command {
    let mut command = Command::new(name);
    command.args(arguments.split(' ')).current_dir(dir);
    command.envs([("FALLOW_TELEMETRY", "off"), ("FALLOW_UPDATE_CHECK", "off")]);
    command
}
