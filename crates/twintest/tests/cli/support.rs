//! A project in a temporary folder, and the outcome of running twintest in it.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use serde_json::Value;
use tempfile::TempDir;

/// A test file with one test for each `(title, call)`. Tests that make the same call are copies.
pub(crate) fn tests(tests: &[(&str, &str)]) -> String {
    let test = |(title, call): &(&str, &str)| {
        format!("\ntest({}, () => {{\n  expect({call}).toBe(true)\n}})\n", Value::from(*title))
    };
    format!(
        "import {{ describe, expect, test }} from 'vitest'\n{}",
        String::from_iter(tests.iter().map(test))
    )
}

/// A test file with one error.
pub(crate) fn twins() -> String {
    tests(&[("opens", "open()"), ("closes", "open()")])
}

/// A test file with no finding.
pub(crate) fn clean() -> String {
    tests(&[("reads", "read()"), ("writes", "write()")])
}

pub(crate) struct Project {
    folder: TempDir,
}

impl Project {
    pub(crate) fn new(files: &[(&str, &str)]) -> Project {
        let project = Project { folder: TempDir::new().unwrap() };
        project.write("package.json", r#"{ "type": "module" }"#);
        files.iter().for_each(|(path, text)| project.write(path, text));
        project
    }

    /// As `new`, with the files committed on the branch `main`.
    pub(crate) fn committed(files: &[(&str, &str)]) -> Project {
        let project = Project::new(files);
        project.git(&["init", "--initial-branch=main"]);
        project.commit();
        project
    }

    pub(crate) fn path(&self, path: &str) -> PathBuf {
        self.folder.path().join(path)
    }

    pub(crate) fn write(&self, path: &str, content: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(path).parent().unwrap()).unwrap();
        fs::write(self.path(path), content).unwrap();
    }

    pub(crate) fn read(&self, path: &str) -> String {
        fs::read_to_string(self.path(path)).unwrap()
    }

    pub(crate) fn read_json(&self, path: &str) -> Value {
        serde_json::from_str(&self.read(path)).unwrap()
    }

    pub(crate) fn remove(&self, path: &str) {
        fs::remove_file(self.path(path)).unwrap();
    }

    /// Runs twintest. `args` are split as in a shell.
    pub(crate) fn run(&self, args: &str) -> Run {
        self.run_in(".", args)
    }

    pub(crate) fn run_in(&self, folder: &str, args: &str) -> Run {
        self.command(args).current_dir(self.path(folder)).output().unwrap().into()
    }

    pub(crate) fn jsonl(&self, args: &str) -> Run {
        self.run(&format!("{args} --reporters jsonl"))
    }

    pub(crate) fn command(&self, args: &str) -> Command {
        let mut command = isolated(env!("CARGO_BIN_EXE_twintest"), self.folder.path());
        command.args(shlex::split(args).unwrap());
        command
    }

    pub(crate) fn git(&self, args: &[&str]) -> String {
        let mut git = isolated("git", self.folder.path());
        git.args(["-c", "user.name=test", "-c", "user.email=test@example.invalid"]).args(args);
        Run::from(git.output().unwrap()).exits(0).stdout
    }

    pub(crate) fn commit(&self) {
        self.git(&["add", "--all"]);
        self.git(&["commit", "--message=change"]);
    }
}

/// A command that sees neither the user's git config nor their wishes for colour.
fn isolated(program: &str, folder: &Path) -> Command {
    let mut command = Command::new(program);
    for (name, _) in std::env::vars_os() {
        if name.to_str().is_some_and(|name| name.starts_with("GIT_") || name.contains("COLOR")) {
            command.env_remove(name);
        }
    }
    command.env("GIT_CONFIG_NOSYSTEM", "1").env("GIT_CONFIG_GLOBAL", folder.join("no-such-config"));
    command.current_dir(folder);
    command
}

#[derive(Debug)]
pub(crate) struct Run {
    status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl From<Output> for Run {
    fn from(output: Output) -> Run {
        let [stdout, stderr] =
            [output.stdout, output.stderr].map(|it| String::from_utf8(it).unwrap());
        Run { status: output.status.code(), stdout, stderr }
    }
}

impl Run {
    #[track_caller]
    pub(crate) fn exits(self, status: i32) -> Run {
        assert_eq!(self.status, Some(status), "{}{}", self.stdout, self.stderr);
        self
    }

    /// Asserts that the run could not be done, and that the error holds each of `words`.
    #[track_caller]
    pub(crate) fn refuses(self, words: &[&str]) {
        let run = self.exits(2);
        for word in words {
            assert!(run.stderr.contains(word), "no {word:?} in:\n{}", run.stderr);
        }
    }

    pub(crate) fn all_records(&self) -> Vec<Value> {
        self.stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }

    pub(crate) fn records(&self, kind: &str) -> Vec<Value> {
        self.all_records().into_iter().filter(|record| record["type"] == kind).collect()
    }

    pub(crate) fn summary(&self) -> Value {
        self.records("summary").remove(0)
    }

    pub(crate) fn mode(&self, name: &str) -> u64 {
        self.summary()["modes"][name].as_u64().unwrap()
    }
}
