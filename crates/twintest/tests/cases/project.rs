//! Writes a case's files to a temporary folder and runs the executable on them.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::fs;
use std::process::{Command, Output};

use anyhow::{Result, ensure};
use serde_json::Value;
use tempfile::TempDir;

use crate::case::Case;

pub(crate) struct Project<'a> {
    pub(crate) case: &'a Case,
    root: TempDir,
}

/// The `jsonl` stream of a run, and its exit status.
pub(crate) struct Records {
    all: Vec<Value>,
    pub(crate) status: Option<i32>,
}

impl Project<'_> {
    pub(crate) fn new(case: &Case) -> Result<Project<'_>> {
        let root = tempfile::Builder::new().prefix("case").tempdir()?;
        for (name, text) in &case.files {
            let path = root.path().join(name);
            fs::create_dir_all(path.parent().unwrap())?;
            fs::write(path, text)?;
        }
        Ok(Project { case, root })
    }

    pub(crate) fn analyze(&self) -> Result<Records> {
        let output = self.run(&["--reporters", "jsonl", "--emit-test-fingerprints"])?;
        let lines = str::from_utf8(&output.stdout)?.lines();
        let all: Vec<Value> = lines.map(serde_json::from_str).collect::<Result<_, _>>()?;
        let status = output.status.code();
        let is_whole = all.last().is_some_and(|last| last["type"] == "summary");
        ensure!(is_whole || status == Some(2), "the stream does not end with a summary");
        Ok(Records { all, status })
    }

    pub(crate) fn files_after(
        &self,
        flags: &[impl AsRef<OsStr>],
    ) -> Result<BTreeMap<String, String>> {
        self.run(flags)?;
        let read = |name: &String| fs::read_to_string(self.root.path().join(name));
        self.case.files.keys().map(|name| Ok((name.clone(), read(name)?))).collect()
    }

    fn run(&self, flags: &[impl AsRef<OsStr>]) -> Result<Output> {
        let mut command = Command::new(env!("CARGO_BIN_EXE_twintest"));
        let mut own = self.case.arguments("args");
        own.retain(|argument| !flags.iter().any(|flag| flag.as_ref() == argument.as_str()));
        command.current_dir(&self.root).arg(".").args(flags).args(own);
        let output = command.output()?;
        let may_fail = self.case.arguments("exit") == ["2"];
        let ran = matches!(output.status.code(), Some(0 | 1));
        ensure!(ran || may_fail, "{}: {}", output.status, String::from_utf8_lossy(&output.stderr));
        Ok(output)
    }
}

impl Records {
    pub(crate) fn of(&self, kind: &str) -> impl Iterator<Item = &Value> {
        self.all.iter().filter(move |record| record["type"] == kind)
    }
}
