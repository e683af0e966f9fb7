//! What Jest's configs mean to us.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::{Convention, Start, report};
use crate::eval::Data;
use crate::glob::Globs;
use crate::key::Key;
use crate::options::RunnerKind;
use crate::project::claim::{Claim, Kind, Selection};
use crate::project::config::{Reader, get, items};
use crate::project::scripts::Invocation;
use crate::project::{AutoResets, Context, Project};
use crate::resolve::{Alias, Settings};
use crate::runner::doubles::Resetting;
use crate::source::{folder_of, join};
use crate::summary::Notice;

pub(super) const JEST: Convention = Convention {
    runner: RunnerKind::Jest,
    programs: &[("jest", None), ("react-scripts", Some("test"))],
    config: ("jest.config", &["js", "ts", "mjs", "mts", "cjs", "cts", "json"]),
    field: Some("jest"),
    has_operands: false,
    read,
};

const DEFAULT_MATCH: &[&str] =
    &["**/__tests__/**/*.?([mc])[jt]s?(x)", "**/?(*.)+(spec|test).?([mc])[jt]s?(x)"];

/// Settings that cannot change what a test does, and those that enter the key once resolved.
const NOT_IN_KEY: &[&str] = &[
    "displayName",
    "rootDir",
    "projects",
    "testMatch",
    "testRegex",
    "testPathIgnorePatterns",
    "watchPathIgnorePatterns",
    "watchPlugins",
    "collectCoverage",
    "collectCoverageFrom",
    "coverageDirectory",
    "coveragePathIgnorePatterns",
    "coverageReporters",
    "coverageThreshold",
    "cacheDirectory",
    "reporters",
    "verbose",
    "passWithNoTests",
];

fn read(context: &Context, start: &Start, notices: &mut Vec<Notice>) -> Vec<Claim> {
    let root = root_of(start);
    let (mut members, mut patterns) = (Vec::new(), Vec::new());
    for entry in items(get(&start.config, "projects")) {
        match with_root(entry, &root) {
            Data::String(pattern) => patterns.push(pattern.trim_end_matches('/').to_owned()),
            Data::Object(_) => members.push(Start {
                folder: start.folder.clone(),
                origin: start.origin.clone(),
                config: entry.clone(),
                command: Invocation::default(),
            }),
            _ => {}
        }
    }
    let is_one = members.is_empty() && patterns.is_empty();
    let (paths, globs): (Vec<_>, Vec<_>) =
        patterns.into_iter().partition(|it| context.tree().kind(&join(&root, it)).is_some());
    let paths = paths.iter().map(|path| join(&root, path));
    for path in paths.chain(Globs::new(&root, &globs).expand(context.tree())) {
        let (folder, file) = if context.tree().is_folder(&path) {
            (path.clone(), JEST.config_in(context, &path))
        } else {
            (folder_of(&path).to_owned(), Some(path))
        };
        if context.concerns(&folder) && file.as_deref().is_none_or(may_be_config) {
            members.push(JEST.start(context, &folder, file, Invocation::default(), notices));
        }
    }
    let starts = members.iter().chain(is_one.then_some(start));
    starts.enumerate().map(|(index, start)| claim(context, start, index, notices)).collect()
}

fn may_be_config(file: &Path) -> bool {
    file.extension().is_some_and(|ending| JEST.config.1.iter().any(|it| ending == *it))
}

fn root_of(start: &Start) -> PathBuf {
    match get(&start.config, "rootDir") {
        Data::String(root) => join(start.base(), root.replace("<rootDir>", ".")),
        _ => start.base().to_owned(),
    }
}

/// `data` with `root` in place of `<rootDir>`.
fn with_root(data: &Data, root: &Path) -> Data {
    match data {
        Data::String(text) => {
            Data::String(text.replace("<rootDir>", &root.to_string_lossy()).into())
        }
        Data::Array(items) => Data::Array(items.iter().map(|it| with_root(it, root)).collect()),
        Data::Object(entries) => Data::Object(
            entries.iter().map(|(key, it)| (key.clone(), with_root(it, root))).collect(),
        ),
        other => other.clone(),
    }
}

fn claim(context: &Context, start: &Start, index: usize, notices: &mut Vec<Notice>) -> Claim {
    let (tree, root) = (context.tree(), root_of(start));
    let config = with_root(&start.config, &root);
    let mut reader = Reader::new(&config);
    // Patterns are read as they are written, since the root may hold characters that they give a meaning.
    let mut written = Reader::new(&start.config);
    let selections = selections(&mut written, &root);

    let aliases = aliases(&mut reader, &config);
    let resolver =
        context.resolver_with(Settings { root: root.clone(), aliases, ..Settings::default() });
    let setup = ["setupFiles", "setupFilesAfterEnv"].map(|setting| reader.texts(setting, &[]));
    let setup: Vec<_> = setup.concat().iter().map(|name| resolver.resolve_setting(name)).collect();
    // The mocks in this folder stand in for packages without being asked to.
    let mocks = Some(root.join("__mocks__")).filter(|folder| tree.is_folder(folder));
    let key = (reader.key(tree, &root, NOT_IN_KEY, tree.key(&start.origin).then(index as u64)))
        .then(setup.iter().map(|target| target.key).collect::<Key>())
        .then(mocks.map_or(Key::default(), |folder| tree.key(&folder)));
    let major = context.resolver.packages().major(&root, "jest");
    let defaults = Project::new(RunnerKind::Jest, key, resolver);
    let project = Project {
        globals: reader.flag("injectGlobals") != Some(false) || context.options.globals,
        setup_files: setup.into_iter().filter_map(|target| target.file).collect(),
        auto_resets: AutoResets {
            clear_mocks: reader.flag("clearMocks").unwrap_or(false),
            reset_mocks: reader.flag("resetMocks").unwrap_or(false),
            restore_mocks: reader.flag("restoreMocks").unwrap_or(false),
            ..AutoResets::default()
        },
        resetting: if major >= Some(30) { Resetting::Blanks } else { defaults.resetting },
        ..defaults
    };
    report(notices, written.notice(&start.origin, "").or(reader.notice(&start.origin, "")));
    Claim { project: Arc::new(project), selections }
}

fn selections(reader: &mut Reader, root: &Path) -> Vec<Selection> {
    let escaped = regex_lite::escape(&root.to_string_lossy());
    let regexes = |reader: &mut Reader, setting| {
        let sources =
            reader.patterns(setting).into_iter().map(|it| it.replace("<rootDir>", &escaped));
        reader.compile(setting, sources)
    };
    let wanted = regexes(reader, "testRegex");
    let mut unwanted = regexes(reader, "testPathIgnorePatterns");
    unwanted.extend(regexes(reader, "modulePathIgnorePatterns"));
    let globs = reader.texts("testMatch", if wanted.is_empty() { DEFAULT_MATCH } else { &[] });
    let roots = reader.texts("roots", &["."]);
    let select = |folder: &String| {
        let folder = join(root, folder.replace("<rootDir>", "."));
        let globs = globs.iter().map(|glob| glob.replace("<rootDir>/", "")).collect();
        Selection::new(Kind::Tests, root, globs, &[]).by_regex(
            &folder,
            wanted.clone(),
            unwanted.clone(),
        )
    };
    roots.iter().map(select).collect()
}

fn aliases(reader: &mut Reader, config: &Data) -> Vec<Alias> {
    let Data::Object(entries) = get(config, "moduleNameMapper") else { return Vec::new() };
    let alias = |(pattern, to): &(Arc<str>, Data)| {
        let alias = match items(to).first() {
            // The whole specifier is replaced, however little of it the pattern matches.
            Some(Data::String(to)) => Alias::pattern(&format!("/^.*?(?:{pattern}).*$/"), to),
            _ => None,
        };
        if alias.is_none() {
            reader.give_up("moduleNameMapper");
        }
        alias
    };
    entries.iter().filter_map(alias).collect()
}
