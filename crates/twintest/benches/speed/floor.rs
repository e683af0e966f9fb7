//! The floor: a process that walks a tree, then reads, parses and binds its test files, and no more.
//!
//! It is told which files are tests, so it pays nothing for configs or globs.

use std::cell::RefCell;
use std::ffi::OsStr;
use std::hint::black_box;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::{env, fs};

use anyhow::{Result, ensure};
use ignore::gitignore::Gitignore;
use oxc_allocator::Allocator;
use oxc_parser::Parser;
use oxc_semantic::SemanticBuilder;
use oxc_span::SourceType;
use rayon::prelude::*;
use rustc_hash::FxHashSet;
use tempfile::NamedTempFile;
use twintest_engine::source::Disk;
use twintest_engine::{Analyzer, Options};

use crate::measure::{Job, output};

/// The files that twintest analyzes in a directory.
pub(crate) struct TestFiles {
    pub(crate) dir: PathBuf,
    pub(crate) paths: Vec<PathBuf>,
    /// The same paths, separated by NUL.
    list: NamedTempFile,
}

impl TestFiles {
    pub(crate) fn find(dir: &Path) -> Result<TestFiles> {
        let text = output(Command::new(env::current_exe()?).arg("--list-tests").arg(dir))?;
        let paths: Vec<PathBuf> = text.split_terminator('\0').map(PathBuf::from).collect();
        ensure!(!paths.is_empty(), "there are no test files in {}", dir.display());
        let list = NamedTempFile::new()?;
        fs::write(&list, text)?;
        Ok(TestFiles { dir: dir.to_owned(), paths, list })
    }

    pub(crate) fn describe(&self) -> Result<String> {
        let sizes = self.paths.iter().map(|path| Ok(path.metadata()?.len()));
        let megabytes = sizes.sum::<Result<u64>>()? as f64 / 1e6;
        let plural = if self.paths.len() == 1 { "" } else { "s" };
        Ok(format!("{} test file{plural}, {megabytes:.2} MB", self.paths.len()))
    }

    pub(crate) fn floor(&self, threads: usize) -> Result<Job> {
        let mut command = Command::new(env::current_exe()?);
        command.arg("--floor").arg(&self.dir).arg(self.list.path()).arg(threads.to_string());
        let parsed: usize = output(&mut command)?.parse()?;
        let expected = self.paths.len();
        ensure!(parsed == expected, "the floor reached {parsed} of {expected} test files");
        Ok(Job::new("floor", command))
    }
}

/// Does the work of a child process, if this is one.
pub(crate) fn run_as_child() -> Option<Result<()>> {
    match &env::args().collect::<Vec<_>>()[1..] {
        [mode, dir] if mode == "--list-tests" => Some(list_tests(dir.into())),
        [mode, dir, list, threads] if mode == "--floor" => Some(floor(dir, list, threads)),
        _ => None,
    }
}

fn list_tests(dir: PathBuf) -> Result<()> {
    let options = Options { paths: vec![dir.clone()], base: dir, ..Options::default() };
    let analyzer = Analyzer::new(Arc::new(Disk), options)?;
    let mut paths: Vec<_> = analyzer.test_files().collect();
    paths.dedup();
    paths.iter().for_each(|path| print!("{}\0", path.display()));
    Ok(())
}

fn floor(dir: &str, list: &str, threads: &str) -> Result<()> {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads.parse()?).stack_size(8 << 20);
    pool.use_current_thread().build_global()?;
    let list = fs::read_to_string(list)?;
    let tests = list.split_terminator('\0').map(OsStr::new).collect();
    let walk = Walk { tests, parsed: AtomicUsize::new(0) };
    walk.folder(Path::new(dir), &[]);
    print!("{}", walk.parsed.into_inner());
    Ok(())
}

struct Walk<'a> {
    tests: FxHashSet<&'a OsStr>,
    parsed: AtomicUsize,
}

impl Walk<'_> {
    /// Only folders are matched against the ignore files, since the list settles the files.
    fn folder(&self, folder: &Path, outer_ignores: &[&Gitignore]) {
        let (mut folders, mut tests, mut own_ignore) = (Vec::new(), Vec::new(), None);
        for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
            let path = entry.path();
            match path.file_name().and_then(OsStr::to_str) {
                Some(".git" | "node_modules") => {}
                Some(".gitignore") => own_ignore = Some(Gitignore::new(&path).0),
                _ if entry.file_type().is_ok_and(|kind| kind.is_dir()) => folders.push(path),
                _ if self.tests.contains(path.as_os_str()) => tests.push(path),
                _ => {}
            }
        }
        let ignores: Vec<_> = own_ignore.iter().chain(outer_ignores.iter().copied()).collect();
        folders.retain(|path| {
            let mut verdicts = ignores.iter().map(|ignore| ignore.matched(path, true));
            !verdicts.find(|verdict| !verdict.is_none()).is_some_and(|verdict| verdict.is_ignore())
        });
        self.parsed.fetch_add(tests.len(), Ordering::Relaxed);
        rayon::join(
            || tests.par_iter().with_max_len(1).for_each(|path| parse_and_bind(path)),
            || folders.par_iter().with_max_len(1).for_each(|path| self.folder(path, &ignores)),
        );
    }
}

fn parse_and_bind(path: &Path) {
    thread_local!(static ARENA: RefCell<Allocator> = RefCell::default());

    let (Ok(text), Ok(kind)) = (fs::read_to_string(path), SourceType::from_path(path)) else {
        return;
    };
    let kind = kind.with_jsx(kind.is_jsx() || kind.is_javascript());
    ARENA.with_borrow_mut(|arena| {
        let program = Parser::new(arena, &text, kind).parse().program;
        black_box(SemanticBuilder::new().build(&program));
        arena.reset();
    });
}
