//! Finds Vitest's configs, and the projects that each one has.

mod settings;

use std::path::{Path, PathBuf};

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use self::settings::Definition;
use super::claim::{Claim, Group, Standing};
use super::config::{self, get, items, merge, object};
use super::scripts::{Invocation, invocations};
use super::{Configs, Context, notice, walk};
use crate::eval::Data;
use crate::glob::Globs;
use crate::reason::Reason;
use crate::source::{folder_of, join};
use crate::summary::Notice;

pub(super) use settings::constant;

/// In the order that Vitest tries them.
const CONFIG_EXTENSIONS: [&str; 6] = ["ts", "mts", "cts", "js", "mjs", "cjs"];
pub(super) const ASSUMED_MAJOR: u32 = 4;

/// One way in which Vitest may be started.
struct Start {
    root: PathBuf,
    config: Option<PathBuf>,
    standing: Standing,
    /// The config counts only if it has this setting, since its name alone proves nothing.
    needs: Option<&'static str>,
    /// The commands that start it this way.
    commands: Vec<Invocation>,
}

/// A root, and the config that is read there.
type Place = (PathBuf, Option<PathBuf>);

impl Start {
    /// Whether outer starts, which have read its config at `roots`, leave nothing for it to do.
    /// A script can run a shared config once more, from its own package.
    fn is_covered_at(&self, roots: &FxHashSet<PathBuf>) -> bool {
        let is_only_found = self.config.is_some() && self.commands.is_empty();
        is_only_found || roots.contains(&self.root)
    }
}

/// `folders` has each folder before those inside it.
pub(super) fn configs(context: &Context, folders: &[PathBuf]) -> Configs {
    let starts: Vec<Start> = (folders.par_iter().with_min_len(32))
        .flat_map_iter(|folder| starts_in(context, folder))
        .collect();
    let mut found = Configs::default();
    let mut used = FxHashMap::<Option<PathBuf>, FxHashSet<PathBuf>>::default();
    let mut pending = &starts[..];
    while !pending.is_empty() {
        // Starts that cannot use up each other's configs are read side by side.
        let mut roots = FxHashSet::default();
        let apart = pending.iter().take_while(|start| {
            !start.root.ancestors().any(|up| roots.contains(up)) && roots.insert(&*start.root)
        });
        let mut batch: Vec<_> = apart.collect();
        pending = &pending[batch.len()..];
        batch.retain(|start| !used.get(&start.config).is_some_and(|it| start.is_covered_at(it)));
        let runs: Vec<_> = batch.par_iter().filter_map(|start| Run::read(context, start)).collect();
        for mut run in runs {
            for (root, config) in run.used {
                used.entry(config).or_default().insert(root);
            }
            found.notices.append(&mut run.notices);
            found.groups.push(run.group);
        }
    }
    found
}

/// The project of files that no config is above.
pub(super) fn fallback(context: &Context) -> Claim {
    let root = context.tree().anchor();
    let definition =
        Definition { config: without_config(), root: root.into(), origin: root.into(), index: 0 };
    definition.claim(context, major(context, root)).0
}

/// Where there is no config, a command line that we cannot see may turn globals on.
fn without_config() -> Data {
    object([("test", object([("globals", Data::Bool(true))]))])
}

pub(super) fn major(context: &Context, folder: &Path) -> u32 {
    context.resolver.packages().major(folder, "vitest").unwrap_or(ASSUMED_MAJOR)
}

fn starts_in(context: &Context, folder: &Path) -> Vec<Start> {
    let listing = context.tree().list(folder);
    let names =
        listing.entries.iter().filter(|entry| entry.name.as_encoded_bytes().starts_with(b"vite"));
    let names: Vec<&str> = names.filter_map(|entry| entry.name.to_str()).collect();
    let package = listing.kind("package.json").and_then(|_| context.resolver.packages().at(folder));
    if names.is_empty() && package.is_none() {
        return Vec::new();
    }
    let start = |config: Option<PathBuf>, standing, needs| Start {
        root: folder.to_owned(),
        config,
        standing,
        needs,
        commands: Vec::new(),
    };
    let mut starts = Vec::new();
    let mut commands = package.map_or(Vec::new(), |package| invocations(&package, "vitest"));
    commands.retain(|command| !command.has(&["bench"]));

    let own = config_in(context, folder);
    if let Some(file) = &own {
        let is_vite_only = commands.is_empty() && !file_name(file).starts_with("vitest");
        let says_test = || context.tree().source().text(file).is_ok_and(|text| says_test(&text));
        if !is_vite_only || says_test() {
            starts.push(start(own.clone(), Standing::Configured, is_vite_only.then_some("test")));
        }
    }
    if starts.is_empty() && workspace_file(context, folder).is_some() {
        starts.push(start(None, Standing::Configured, None));
    }
    for command in commands {
        let root = join(folder, command.value(&["--root", "-r"]).unwrap_or("."));
        let named = command.value(&["--config", "-c"]).map(|file| join(&root, file));
        let config = named.or_else(|| config_in(context, &root));
        if config.as_ref().is_some_and(|file| !context.tree().is_file(file)) {
            continue;
        }
        let at = starts.iter().position(|start| start.root == root && start.config == config);
        let at = at.unwrap_or_else(|| {
            let standing = if config.is_some() { Standing::Configured } else { Standing::Presumed };
            starts.push(Start { root, ..start(config, standing, None) });
            starts.len() - 1
        });
        starts[at].commands.push(command);
    }
    for name in names.into_iter().filter(|name| name.starts_with("vitest") && is_config_name(name))
    {
        let file = Some(folder.join(name));
        if starts.iter().all(|start| start.config != file) {
            starts.push(start(file, Standing::Presumed, Some("test.include")));
        }
    }
    starts
}

/// Whether a Vite config may have a `test` section, which spares evaluating most that have none.
fn says_test(text: &str) -> bool {
    text.contains("vitest") || text.contains("test:") || text.contains("mergeConfig")
}

fn file_name(path: &Path) -> &str {
    path.file_name().and_then(|name| name.to_str()).unwrap_or_default()
}

fn is_config_name(name: &str) -> bool {
    name.starts_with("vite") && name.contains(".config.") && walk::is_script(name)
}

fn config_in(context: &Context, folder: &Path) -> Option<PathBuf> {
    first_file(context, folder, &["vitest.config", "vite.config"], &CONFIG_EXTENSIONS)
}

fn workspace_file(context: &Context, folder: &Path) -> Option<PathBuf> {
    let extensions = [&CONFIG_EXTENSIONS[..], &["json"]].concat();
    let file = first_file(context, folder, &["vitest.workspace", "vitest.projects"], &extensions)?;
    // Vitest 4 ignores the file.
    let major = context.resolver.packages().major(folder, "vitest").unwrap_or(ASSUMED_MAJOR);
    (major < 4).then_some(file)
}

fn first_file(
    context: &Context,
    folder: &Path,
    stems: &[&str],
    extensions: &[&str],
) -> Option<PathBuf> {
    let listing = context.tree().list(folder);
    let mut names =
        stems.iter().flat_map(|stem| extensions.iter().map(move |end| format!("{stem}.{end}")));
    names.find(|name| listing.kind(name).is_some()).map(|name| folder.join(name))
}

/// What one start comes to.
struct Run {
    group: Group,
    notices: Vec<Notice>,
    /// Its own place, and those of its projects.
    used: Vec<Place>,
}

impl Run {
    fn read(context: &Context, start: &Start) -> Option<Run> {
        let major = major(context, &start.root);
        // Until version 5, a folder without a config takes the nearest one above it.
        let mut above = context.tree().ancestors(&start.root).filter(|_| major < 5);
        let file = start.config.clone().or_else(|| above.find_map(|up| config_in(context, up)));
        let (mut main, mut notices) = load(context, file.as_deref(), &start.root, &start.root);
        if file.is_none() {
            main.config = without_config();
        }
        if start.needs.is_some_and(|setting| *get(&main.config, setting) == Data::Undefined) {
            return None;
        }
        let mut used = vec![(start.root.clone(), start.config.clone())];
        let definitions = match project_list(context, &main, &mut notices) {
            Some(list) => members(context, &main, &list, major, &mut used),
            None => vec![(main, Vec::new())],
        };
        let mut claims = Vec::new();
        for (mut definition, mut failures) in definitions {
            definition.config = merge(definition.config, overrides(&start.commands));
            let (claim, notice) = definition.claim(context, major);
            claims.push(claim);
            notices.append(&mut failures);
            // A file that failed as a whole has been reported already.
            notices.extend(notice.filter(|new| notices.iter().all(|old| old.path != new.path)));
        }
        let group = Group { folder: start.root.clone(), standing: start.standing, claims };
        Some(Run { group, notices, used })
    }
}

/// The settings that command lines turn on.
fn overrides(commands: &[Invocation]) -> Data {
    let flag = |names: &[&str]| {
        let is_on = commands.iter().any(|command| command.has(names));
        if is_on { Data::Bool(true) } else { Data::Undefined }
    };
    let enabled = flag(&["--typecheck", "--typecheck.enabled", "--typecheck.only"]);
    let typecheck = object([("enabled", enabled)]);
    object([("test", object([("globals", flag(&["--globals"])), ("typecheck", typecheck)]))])
}

fn load(
    context: &Context,
    file: Option<&Path>,
    root: &Path,
    cwd: &Path,
) -> (Definition, Vec<Notice>) {
    let mut notices = Vec::new();
    let config = file.map_or(object([]), |file| evaluate(context, file, cwd, &mut notices));
    let origin = file.unwrap_or(root).to_owned();
    (Definition { config, root: root.to_owned(), origin, index: 0 }, notices)
}

fn evaluate(context: &Context, file: &Path, cwd: &Path, notices: &mut Vec<Notice>) -> Data {
    config::evaluate(context, file, cwd).unwrap_or_else(|exclusion| {
        notices.push(Notice { path: file.into(), exclusion });
        Data::Unknown
    })
}

/// The entries of `projects` or of a workspace file, if there are any.
fn project_list(
    context: &Context,
    main: &Definition,
    notices: &mut Vec<Notice>,
) -> Option<Vec<Data>> {
    let mut origin = main.origin.clone();
    let inline = ["test.projects", "test.workspace"].map(|setting| get(&main.config, setting));
    let list = match inline.into_iter().find(|list| **list != Data::Undefined) {
        Some(Data::String(file)) => {
            origin = join(&main.root, &**file);
            evaluate(context, &origin, &main.root, notices)
        }
        Some(_) if *get(&main.config, "test") == Data::Unknown => return None,
        Some(list) => list.clone(),
        None => {
            origin = workspace_file(context, &main.root)?;
            evaluate(context, &origin, &main.root, notices)
        }
    };
    let (known, unknown): (Vec<Data>, Vec<Data>) = items(&list)
        .iter()
        .cloned()
        .partition(|entry| matches!(entry, Data::String(_) | Data::Object(_)));
    if unknown.iter().any(|entry| matches!(entry, Data::Unknown | Data::Function { .. })) {
        let detail = "known only at run time: `test.projects`";
        notices.push(notice(&origin, Reason::UnreadableConfig, detail));
    }
    (!known.is_empty()).then_some(known)
}

fn members(
    context: &Context,
    main: &Definition,
    list: &[Data],
    major: u32,
    used: &mut Vec<Place>,
) -> Vec<(Definition, Vec<Notice>)> {
    let mut members = Vec::new();
    let (mut paths, mut patterns) = (Vec::new(), Vec::new());
    for (index, entry) in list.iter().enumerate() {
        let Data::String(pattern) = entry else {
            members.push(inline(context, main, entry, index, major));
            continue;
        };
        let pattern = pattern.replace("<rootDir>", ".");
        match join(&main.root, &pattern) {
            path if context.tree().kind(&path).is_some() => paths.push(path),
            _ => patterns.push(pattern),
        }
    }
    paths.extend(Globs::new(&main.root, &patterns).expand(context.tree()));
    let mut places: Vec<Place> = Vec::new();
    for path in paths {
        if context.tree().is_folder(&path) {
            places.push((path.clone(), config_in(context, &path)));
        } else if walk::is_script(file_name(&path)) && file_name(&path).contains("config") {
            places.push((folder_of(&path).to_owned(), Some(path)));
        }
    }
    places.sort();
    places.dedup();
    places.retain(|(root, _)| context.concerns(root));
    used.extend(places.iter().cloned());
    members.par_extend(
        places.par_iter().map(|(root, file)| load(context, file.as_deref(), root, &main.root)),
    );
    members
}

/// A project that is written as an object, on top of the config that it extends.
fn inline(
    context: &Context,
    main: &Definition,
    entry: &Data,
    index: usize,
    major: u32,
) -> (Definition, Vec<Notice>) {
    let mut notices = Vec::new();
    let base = match get(entry, "extends") {
        Data::String(file) => {
            evaluate(context, &join(&main.root, &**file), &main.root, &mut notices)
        }
        Data::Bool(true) => main.config.clone(),
        Data::Undefined if major >= 5 => main.config.clone(),
        _ => Data::Undefined,
    };
    let (root, origin) = (main.root.clone(), main.origin.clone());
    (Definition { config: merge(base, entry.clone()), root, origin, index: index + 1 }, notices)
}
