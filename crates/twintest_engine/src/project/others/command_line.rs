//! The runners that are told their files on the command line: Mocha, Node and Bun.

use std::sync::Arc;

use super::{Convention, Start, report};
use crate::key::Key;
use crate::options::RunnerKind;
use crate::project::claim::{Claim, Kind, Selection};
use crate::project::config::Reader;
use crate::project::{Context, Project};
use crate::resolve::Settings;
use crate::source::join;
use crate::summary::Notice;

pub(super) const MOCHA: Convention = Convention {
    runner: RunnerKind::Mocha,
    programs: &[("mocha", None), ("_mocha", None), ("ts-mocha", None)],
    config: (".mocharc", &["cjs", "js", "mjs", "yaml", "yml", "jsonc", "json"]),
    field: Some("mocha"),
    has_operands: true,
    read: mocha,
};

pub(super) const NODE: Convention = Convention {
    runner: RunnerKind::Node,
    programs: &[("node", Some("--test")), ("tsx", Some("--test"))],
    config: ("", &[]),
    field: None,
    has_operands: true,
    read: node,
};

pub(super) const BUN: Convention = Convention {
    runner: RunnerKind::Bun,
    programs: &[("bun", Some("test"))],
    config: ("", &[]),
    field: None,
    has_operands: true,
    read: bun,
};

const NODE_DEFAULTS: [&str; 4] = [
    "**/*[._-]test.?(c|m)[jt]s",
    "**/test-*.?(c|m)[jt]s",
    "**/test.?(c|m)[jt]s",
    "**/test/**/*.?(c|m)[jt]s",
];
const BUN_DEFAULT: &str = "**/*[._]{test,spec}.?(c|m)[jt]s?(x)";

/// The options whose value could be taken for a test file.
const TAKE_PATHS: &[&str] = &[
    "--require",
    "-r",
    "--import",
    "--loader",
    "--preload",
    "--file",
    "--config",
    "--ignore",
    "--exclude",
    "--reporter",
    "-R",
    "--test-reporter",
    "--watch-files",
    "--watch-ignore",
];

fn mocha(context: &Context, start: &Start, notices: &mut Vec<Notice>) -> Vec<Claim> {
    let mut reader = Reader::new(&start.config);
    let mut setting = |name, options: &[&str]| {
        let mut values = reader.texts(name, &[]);
        values.extend(start.command.values(options).map(str::to_owned));
        values
    };
    let mut specs = setting("spec", &["--spec"]);
    let exclude = [setting("ignore", &["--ignore"]), setting("exclude", &["--exclude"])].concat();
    let setup = [setting("require", &["--require", "-r"]), setting("file", &["--file"])].concat();
    let endings = Some(setting("extension", &["--extension"]).join(",").replace('.', ""));
    let endings = endings.filter(|it| !it.is_empty()).unwrap_or_else(|| "js,cjs,mjs".to_owned());
    let is_deep = reader.flag("recursive") == Some(true) || start.command.has(&["--recursive"]);
    report(notices, reader.notice(&start.origin, ""));

    specs.extend(paths(context, start));
    if specs.is_empty() {
        specs.push("test".to_owned());
    }
    let inside = format!("{}*.@({})", if is_deep { "**/" } else { "" }, endings.replace(',', "|"));
    let include = expand(context, start, specs, &inside);
    vec![claim(context, start, RunnerKind::Mocha, include, &exclude, &setup)]
}

fn node(context: &Context, start: &Start, _: &mut Vec<Notice>) -> Vec<Claim> {
    let mut include = expand(context, start, paths(context, start), "**/*.?(c|m)[jt]s");
    if include.is_empty() {
        include.extend(NODE_DEFAULTS.map(str::to_owned));
    }
    let setup = start.command.values(&["--import", "--require", "-r"]).map(str::to_owned);
    vec![claim(context, start, RunnerKind::Node, include, &[], &setup.collect::<Vec<_>>())]
}

fn bun(context: &Context, start: &Start, _: &mut Vec<Notice>) -> Vec<Claim> {
    // `bun run test` starts a script, which may start any runner.
    if start.command.operands(TAKE_PATHS).next().is_some_and(|first| first != "test") {
        return Vec::new();
    }
    let filters =
        start.command.operands(TAKE_PATHS).skip(1).filter(|it| is_path(context, start, it));
    let mut include = expand(context, start, filters.map(str::to_owned).collect(), BUN_DEFAULT);
    if include.is_empty() {
        include.push(BUN_DEFAULT.to_owned());
    }
    let setup = start.command.values(&["--preload"]).map(str::to_owned);
    vec![claim(context, start, RunnerKind::Bun, include, &[], &setup.collect::<Vec<_>>())]
}

/// The files, folders and globs on the command line.
fn paths(context: &Context, start: &Start) -> Vec<String> {
    let operands = start.command.operands(TAKE_PATHS);
    operands.filter(|it| is_path(context, start, it)).map(str::to_owned).collect()
}

fn is_path(context: &Context, start: &Start, word: &str) -> bool {
    word.contains(['*', '{']) || context.tree().kind(&join(&start.folder, word)).is_some()
}

/// `specs` as globs, where a folder stands for what is `inside` it.
fn expand(context: &Context, start: &Start, specs: Vec<String>, inside: &str) -> Vec<String> {
    let glob = |spec: String| {
        let is_folder = context.tree().is_folder(&join(&start.folder, &spec));
        if is_folder { format!("{}/{inside}", spec.trim_end_matches('/')) } else { spec }
    };
    specs.into_iter().map(glob).collect()
}

fn claim(
    context: &Context,
    start: &Start,
    runner: RunnerKind,
    include: Vec<String>,
    exclude: &[String],
    setup: &[String],
) -> Claim {
    let tsconfig_paths = runner == RunnerKind::Bun;
    let settings = Settings { root: start.folder.clone(), tsconfig_paths, ..Settings::default() };
    let resolver = context.resolver_with(settings);
    let setup_files = setup.iter().filter_map(|name| resolver.resolve_setting(name).file).collect();
    // Any option may matter, and so may what the script does before.
    let words: Key = start.command.words().iter().map(Key::of).collect();
    let key = context.tree().key(&start.origin).then(words);
    Claim {
        project: Arc::new(Project { setup_files, ..Project::new(runner, key, resolver) }),
        selections: vec![Selection::new(Kind::Tests, &start.folder, include, exclude)],
    }
}
