//! The files that a checkout of a commit would give, read without making one.
//!
//! What a checkout leaves alone comes from the disk: ignored files such as `node_modules`,
//! submodules, and everything outside the repository.

use std::collections::HashMap;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdin, ChildStdout, Stdio};
use std::sync::{Mutex, OnceLock, PoisonError};

use anyhow::{Context, Result, bail};
use bstr::ByteSlice;
use twintest_engine::source::{Disk, Entry, EntryKind, MAX_LINKS, Source};

use super::{Commit, Repository, damaged, no_git, records};
use crate::paths;

pub(crate) struct Revision {
    root: PathBuf,
    nodes: HashMap<PathBuf, Node>,
    objects: Mutex<Objects>,
    /// The first object that git could not give.
    failure: OnceLock<String>,
}

enum Node {
    Folder(Vec<Entry>),
    File(ObjectId),
    Link(ObjectId),
    OnDisk,
}

type ObjectId = Box<[u8]>;

impl Revision {
    pub(crate) fn open(repository: &Repository, commit: &Commit) -> Result<Revision> {
        let (tree, ignored) = rayon::join(
            || repository.ask(&["ls-tree", "-r", "-t", "-z", "--full-tree", &commit.0]),
            || repository.ask(&["ls-files", "-z", "-oi", "--exclude-standard", "--directory"]),
        );
        let mut revision = Revision {
            root: repository.root.clone(),
            nodes: HashMap::from([(repository.root.clone(), Node::Folder(Vec::new()))]),
            objects: Mutex::new(Objects::start(repository)?),
            failure: OnceLock::new(),
        };
        for record in records(&tree?) {
            let (path, kind, node) = tree_entry(record).context("cannot read `git ls-tree`")?;
            revision.insert(repository.path(path), kind, node);
        }
        for path in records(&ignored?).chain([&b".git"[..]]) {
            let path = repository.path(path.strip_suffix(b"/").unwrap_or(path));
            let kind = match path.symlink_metadata() {
                Ok(found) if found.is_dir() => EntryKind::Folder,
                Ok(found) if found.is_symlink() => EntryKind::Link,
                _ => EntryKind::File,
            };
            revision.insert(path, kind, Node::OnDisk);
        }
        Ok(revision)
    }

    pub(crate) fn has(&self, path: &Path) -> bool {
        self.find(path).is_ok()
    }

    /// Fails if any read did, because the engine goes on without a file that it cannot read.
    pub(crate) fn check_reads(&self) -> Result<()> {
        match self.failure.get() {
            Some(failure) => bail!(damaged(failure.clone())),
            None => Ok(()),
        }
    }

    /// Adds a node, unless its place is taken or its folder is missing.
    fn insert(&mut self, path: PathBuf, kind: EntryKind, node: Node) {
        if !self.nodes.contains_key(&path)
            && let (Some(folder), Some(name)) = (path.parent(), path.file_name())
            && let Some(Node::Folder(entries)) = self.nodes.get_mut(folder)
        {
            entries.push(Entry { name: name.to_owned(), kind });
            self.nodes.insert(path, node);
        }
    }

    /// What is at `path` once links are followed, and its path then.
    fn find(&self, path: &Path) -> io::Result<(PathBuf, &Node)> {
        let mut path = path.to_owned();
        for _ in 0..MAX_LINKS {
            let nearest = path.ancestors().find_map(|at| Some((at, self.nodes.get(at)?)));
            match nearest {
                Some((link, Node::Link(id))) => {
                    let folder = link.parent().unwrap_or(&self.root);
                    let inside = path.strip_prefix(link).unwrap_or(&path);
                    path = path_clean::clean(folder.join(self.target(link, id)?).join(inside));
                }
                None | Some((_, Node::OnDisk)) => return Ok((path, &Node::OnDisk)),
                Some((at, node)) if at == path => return Ok((path, node)),
                Some(_) => return Err(io::ErrorKind::NotFound.into()),
            }
        }
        Err(io::Error::other("too many levels of symbolic links"))
    }

    fn target(&self, link: &Path, id: &ObjectId) -> io::Result<PathBuf> {
        Ok(self.blob(link, id)?.to_path_lossy().into_owned())
    }

    fn blob(&self, path: &Path, id: &ObjectId) -> io::Result<Vec<u8>> {
        let blob = self.objects.lock().unwrap_or_else(PoisonError::into_inner).read(id);
        blob.inspect_err(|error| {
            let path = paths::shown(path);
            self.failure.get_or_init(|| format!("git cannot give the old `{path}`: {error}"));
        })
    }
}

impl Source for Revision {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        match self.find(path)? {
            (path, Node::File(id)) => self.blob(&path, id),
            (path, Node::OnDisk) => Disk.read(&path),
            _ => Err(io::ErrorKind::IsADirectory.into()),
        }
    }

    fn list(&self, folder: &Path) -> io::Result<Vec<Entry>> {
        match self.find(folder)? {
            (_, Node::Folder(entries)) => Ok(entries.clone()),
            (folder, Node::OnDisk) => Disk.list(&folder),
            _ => Err(io::ErrorKind::NotADirectory.into()),
        }
    }

    fn read_link(&self, path: &Path) -> io::Result<PathBuf> {
        let (folder, name) =
            path.parent().zip(path.file_name()).ok_or(io::ErrorKind::InvalidInput)?;
        let (folder, parent) = self.find(folder)?;
        let link = folder.join(name);
        match (parent, self.nodes.get(&link)) {
            (_, Some(Node::Link(id))) => self.target(&link, id),
            (Node::OnDisk, _) | (_, Some(Node::OnDisk)) => Disk.read_link(&link),
            _ => Err(io::ErrorKind::InvalidInput.into()),
        }
    }
}

/// Reads `MODE TYPE ID\tPATH`.
fn tree_entry(record: &[u8]) -> Option<(&[u8], EntryKind, Node)> {
    let (mode, rest) = record.split_once_str(" ")?;
    let (id, path) = rest.split_once_str(" ")?.1.split_once_str("\t")?;
    Some(match mode {
        b"040000" => (path, EntryKind::Folder, Node::Folder(Vec::new())),
        b"120000" => (path, EntryKind::Link, Node::Link(id.into())),
        b"160000" => (path, EntryKind::Folder, Node::OnDisk),
        _ => (path, EntryKind::File, Node::File(id.into())),
    })
}

/// One `git cat-file --batch`, which answers each id with `ID TYPE SIZE\n`, the bytes and `\n`.
struct Objects {
    process: Child,
    questions: ChildStdin,
    answers: BufReader<ChildStdout>,
}

impl Objects {
    fn start(repository: &Repository) -> Result<Objects> {
        let mut command = repository.git(&["cat-file", "--batch"]);
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
        let mut process = command.spawn().map_err(no_git)?;
        let questions = process.stdin.take().expect("stdin is piped");
        let answers = BufReader::new(process.stdout.take().expect("stdout is piped"));
        Ok(Objects { process, questions, answers })
    }

    fn read(&mut self, id: &ObjectId) -> io::Result<Vec<u8>> {
        self.questions.write_all(&[id, &b"\n"[..]].concat())?;
        let mut header = String::new();
        self.answers.read_line(&mut header)?;
        let size = header.split_whitespace().nth(2).and_then(|size| size.parse::<usize>().ok());
        let size = size.ok_or_else(|| io::Error::other("its object is missing"))?;
        let mut blob = vec![0; size + 1];
        self.answers.read_exact(&mut blob)?;
        blob.pop();
        Ok(blob)
    }
}

impl Drop for Objects {
    fn drop(&mut self) {
        // It only reads, so nothing is lost by ending it, and it may have ended already.
        let _ = self.process.kill().and_then(|()| self.process.wait());
    }
}
