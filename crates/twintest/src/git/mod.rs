//! Questions to the `git` executable. Only plumbing is used, so nothing in the repository changes.

mod revision;

use std::collections::HashSet;
use std::io;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Result, bail};
use bstr::ByteSlice;

use crate::paths;
use crate::problem::Problem;

pub(crate) use revision::Revision;

const DEEPEN: &str = "run `git fetch --unshallow`; with actions/checkout, set `fetch-depth: 0`";

pub(crate) struct Repository {
    root: PathBuf,
}

/// The full hash of a commit. Unlike a revision that the user wrote, it cannot pass for an option.
pub(crate) struct Commit(String);

/// Files that differ from a commit. A submodule stands for everything in it.
pub(crate) struct Changes(HashSet<PathBuf>);

impl Changes {
    pub(crate) fn contains(&self, file: &Path) -> bool {
        file.ancestors().any(|path| self.0.contains(path))
    }
}

impl Repository {
    pub(crate) fn open(folder: &Path) -> Result<Repository> {
        let guess = Repository { root: folder.to_owned() };
        let output = guess.git(&["rev-parse", "--show-toplevel"]).output().map_err(no_git)?;
        if !output.status.success() {
            let problem = Problem::new(
                format!("git cannot open a repository at `{}`", paths::shown(folder)),
                "run twintest in a git checkout, or gate with `--baseline FILE`, which needs none",
            );
            bail!(problem.notes(complaints(&output.stderr)));
        }
        let root = output.stdout.strip_suffix(b"\n").unwrap_or_default();
        Ok(Repository { root: dunce::canonicalize(root.to_path_lossy())? })
    }

    pub(crate) fn commit(&self, revision: &str) -> Result<Commit> {
        let peeled = format!("{revision}^{{commit}}");
        match self.find_commit(&[
            "rev-parse",
            "--verify",
            "--quiet",
            "--end-of-options",
            &peeled,
        ])? {
            Some(commit) => Ok(commit),
            None if self.is_shallow()? => bail!(Problem::new(
                format!("this is a shallow clone, and it has no revision `{revision}`"),
                DEEPEN,
            )),
            None => bail!(Problem::new(
                format!("git knows no revision `{revision}`"),
                "name a branch, tag or commit; for a remote's branch, run `git fetch` and write `origin/NAME`",
            )),
        }
    }

    /// What the work tree has that the merge base of `HEAD` and `revision` does not.
    pub(crate) fn changes_since(&self, revision: &str) -> Result<Changes> {
        let base = self.merge_base(revision)?;
        // Unlike `--name-only`, this leaves out files that were only touched. `git diff` does too,
        // but it then rewrites the index.
        let counts = self.ask(&["diff-index", "--numstat", "--no-renames", "-z", &base.0, "--"])?;
        let untracked = self.ask(&["ls-files", "--others", "--exclude-standard", "-z"])?;
        let changed = records(&counts).filter_map(|record| record.splitn_str(3, "\t").nth(2));
        Ok(Changes(changed.chain(records(&untracked)).map(|path| self.path(path)).collect()))
    }

    fn merge_base(&self, revision: &str) -> Result<Commit> {
        let (other, head) = (self.commit(revision)?, self.commit("HEAD")?);
        match self.find_commit(&["merge-base", &other.0, &head.0])? {
            Some(base) => Ok(base),
            None if self.is_shallow()? => bail!(Problem::new(
                format!("this shallow clone does not reach back to where HEAD left `{revision}`"),
                DEEPEN,
            )),
            None => bail!(Problem::new(
                format!("HEAD and `{revision}` have no commit in common"),
                "name the branch that this one was started from",
            )),
        }
    }

    fn is_shallow(&self) -> Result<bool> {
        Ok(self.ask(&["rev-parse", "--is-shallow-repository"])?.starts_with(b"true"))
    }

    fn find_commit(&self, args: &[&str]) -> Result<Option<Commit>> {
        let output = self.git(args).output().map_err(no_git)?;
        let hash = output.stdout.trim_ascii_end();
        let found = output.status.success() && hash.iter().all(u8::is_ascii_hexdigit);
        Ok(found.then(|| Commit(hash.to_str_lossy().into_owned())))
    }

    /// The output of a command that fails only in a broken repository.
    fn ask(&self, args: &[&str]) -> Result<Vec<u8>> {
        let output = self.git(args).output().map_err(no_git)?;
        if !output.status.success() {
            bail!(damaged(format!("`git {}` failed", args[0])).notes(complaints(&output.stderr)));
        }
        Ok(output.stdout)
    }

    fn git(&self, args: &[&str]) -> Command {
        let mut command = Command::new("git");
        command.current_dir(&self.root).args(args).stdin(Stdio::null());
        command
    }

    fn path(&self, from_root: &[u8]) -> PathBuf {
        self.root.join(from_root.to_path_lossy())
    }
}

/// The records in the output of a command that was given `-z`.
fn records(output: &[u8]) -> impl Iterator<Item = &[u8]> {
    output.split_str("\0").filter(|record| !record.is_empty())
}

fn complaints(stderr: &[u8]) -> impl Iterator<Item = String> {
    let lines = stderr.lines().filter(|line| !line.is_empty());
    lines.map(|line| format!("git says: {}", line.trim_ascii().to_str_lossy()))
}

fn no_git(error: io::Error) -> Problem {
    Problem::new(
        format!("cannot run `git`: {error}"),
        "install git and put it on the PATH, or gate with `--baseline FILE`, which needs none",
    )
}

fn damaged(message: String) -> Problem {
    Problem::new(message, "check the repository with `git fsck`, or clone it again")
}
