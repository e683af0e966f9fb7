//! Lists the files at some paths, in parallel, without those that ignore files name.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;

use crate::glob::Glob;
use crate::source::{EntryKind, Listing, Tree, join, lossy};

/// Later files win over earlier ones.
const IGNORE_FILES: [&str; 2] = [".gitignore", ".twintestignore"];
const SCRIPT_EXTENSIONS: [&str; 8] = ["ts", "tsx", "js", "jsx", "mts", "mjs", "cts", "cjs"];

#[derive(Default)]
pub(super) struct Walk {
    /// JavaScript and TypeScript files, and links with such a name, whether or not they dangle.
    pub scripts: Vec<Script>,
    /// The folders that were entered, and those above them.
    pub folders: Vec<PathBuf>,
    pub unreadable: Vec<(PathBuf, String)>,
    linked_folders: Vec<PathBuf>,
}

/// Ignore files may still name it. That is asked last, since few scripts are tests.
pub(super) struct Script {
    pub path: PathBuf,
    ignores: Arc<Ignores>,
}

impl Script {
    pub(super) fn is_ignored(&self) -> bool {
        self.ignores.hide(&self.path, false)
    }
}

pub(super) fn is_script(name: &str) -> bool {
    name.rsplit_once('.').is_some_and(|(_, extension)| SCRIPT_EXTENSIONS.contains(&extension))
}

/// A folder that is named is entered even if it is ignored. A file that is named is not.
pub(super) fn walk(tree: &Tree, paths: &[PathBuf]) -> io::Result<Walk> {
    let mut all = Walk::default();
    for path in paths {
        if tree.entry(path).is_none() {
            let message = format!("{} does not exist", path.display());
            return Err(io::Error::new(io::ErrorKind::NotFound, message));
        }
        all.enter(tree, path);
    }
    // A link is followed only to a folder that nothing else leads to, which also ends any loop.
    let mut entered: Vec<PathBuf> = paths.iter().filter_map(|path| tree.real(path)).collect();
    while let Some(link) = all.linked_folders.pop() {
        let Some(real) = tree.real(&link) else { continue };
        let overlaps = |folder: &PathBuf| real.starts_with(folder) || folder.starts_with(&real);
        if !entered.iter().any(overlaps) && !tree.is_installed(&real) {
            all.enter(tree, &link);
            entered.push(real);
        }
    }
    all.folders.sort_unstable_by(|a, b| a.as_os_str().cmp(b.as_os_str()));
    all.folders.dedup_by(|a, b| a.as_os_str() == b.as_os_str());
    Ok(all)
}

impl Walk {
    fn enter(&mut self, tree: &Tree, path: &Path) {
        let mut above: Vec<&Path> = tree.ancestors(path).skip(1).collect();
        above.reverse();
        let mut ignores = Arc::<Ignores>::default();
        let mut hidden = false;
        for folder in above {
            hidden |= ignores.hide(folder, true);
            ignores = ignores.with(read_rules(tree, folder, &tree.list(folder)));
            self.folders.push(folder.to_owned());
        }
        if tree.is_folder(path) {
            self.append(visit(tree, path.to_owned(), &ignores));
        } else if is_script(&path.to_string_lossy()) && !hidden && !tree.is_installed(path) {
            self.scripts.push(Script { path: path.to_owned(), ignores });
        }
    }

    fn append(&mut self, mut other: Walk) {
        self.scripts.append(&mut other.scripts);
        self.folders.append(&mut other.folders);
        self.unreadable.append(&mut other.unreadable);
        self.linked_folders.append(&mut other.linked_folders);
    }
}

fn visit(tree: &Tree, folder: PathBuf, outer: &Arc<Ignores>) -> Walk {
    let mut walk = Walk::default();
    let listing = tree.list(&folder);
    if let Some(error) = &listing.error {
        walk.unreadable.push((folder, error.to_string()));
        return walk;
    }
    let ignores = &outer.with(read_rules(tree, &folder, &listing));
    let mut inner = Vec::new();
    for entry in &listing.entries {
        let name = lossy(&entry.name);
        let path = || join(&folder, &entry.name);
        let shown = |is_folder| Some(path()).filter(|path| !ignores.hide(path, is_folder));
        match entry.kind {
            _ if name == "node_modules" || name == ".git" => {}
            EntryKind::Folder => inner.extend(shown(true)),
            EntryKind::Link if tree.is_folder(&path()) => walk.linked_folders.extend(shown(false)),
            _ if is_script(&name) => {
                walk.scripts.push(Script { path: path(), ignores: Arc::clone(ignores) })
            }
            _ => {}
        }
    }
    walk.folders.push(folder);
    let walks: Vec<Walk> = inner.into_par_iter().map(|inner| visit(tree, inner, ignores)).collect();
    walks.into_iter().for_each(|inner| walk.append(inner));
    walk
}

/// The rules of one folder, and those of the folders around it.
#[derive(Default)]
struct Ignores {
    rules: Vec<Rule>,
    outer: Option<Arc<Ignores>>,
}

impl Ignores {
    fn with(self: &Arc<Ignores>, rules: Vec<Rule>) -> Arc<Ignores> {
        let outer = Arc::clone(self);
        if rules.is_empty() { outer } else { Arc::new(Ignores { rules, outer: Some(outer) }) }
    }

    fn hide(&self, path: &Path, is_folder: bool) -> bool {
        let path = lossy(path);
        let name = path.rsplit(std::path::is_separator).next().unwrap_or_default();
        let levels = std::iter::successors(Some(self), |ignores| ignores.outer.as_deref());
        let mut rules = levels.flat_map(|ignores| ignores.rules.iter().rev());
        let applies = |rule: &&Rule| {
            (is_folder || !rule.only_folders)
                && rule.glob.may_end_with(name)
                && rule.glob.matches(&path)
        };
        rules.find(applies).is_some_and(|rule| !rule.keeps)
    }
}

/// One line of an ignore file, as gitignore(5) describes it.
struct Rule {
    glob: Glob,
    keeps: bool,
    only_folders: bool,
}

fn read_rules(tree: &Tree, folder: &Path, listing: &Listing) -> Vec<Rule> {
    let private = listing.kind(".git").map(|_| ".git/info/exclude");
    let shared = IGNORE_FILES.into_iter().filter(|name| listing.kind(name).is_some());
    let mut rules = Vec::new();
    for name in private.into_iter().chain(shared) {
        let text = tree.source().text(&folder.join(name)).unwrap_or_default();
        rules.extend(text.lines().filter_map(|line| Rule::parse(folder, line)));
    }
    rules
}

impl Rule {
    fn parse(folder: &Path, line: &str) -> Option<Rule> {
        let line = if line.ends_with("\\ ") { line } else { line.trim_end_matches(' ') };
        let pattern = line.strip_prefix('!').unwrap_or(line);
        let name = pattern.strip_suffix('/').unwrap_or(pattern);
        if name.is_empty() || line.starts_with('#') || name.split('/').any(|part| part == ".") {
            return None;
        }
        let anywhere = if name.contains('/') { "" } else { "**/" };
        let glob = Glob::without_groups(folder, &format!("{anywhere}{name}"));
        Some(Rule { glob, keeps: line.starts_with('!'), only_folders: pattern.ends_with('/') })
    }
}
