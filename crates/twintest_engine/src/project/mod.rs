//! Finds the test files, and the projects that run them.
//!
//! Each runner turns its configs into groups of claims. A file goes to the nearest group that
//! claims it, and runs once for each project of that group that does.

mod by_folder;
mod claim;
mod config;
mod imported;
mod others;
mod pattern;
mod scripts;
#[cfg(test)]
mod tests;
mod vitest;
mod walk;

use std::collections::BTreeSet;
use std::io;
use std::path::Path;
use std::sync::{Arc, OnceLock};

use rayon::prelude::*;

use self::claim::{Claims, Group};
use crate::glob::Globs;
use crate::key::Key;
use crate::options::{Options, RunnerKind};
use crate::reason::Reason;
use crate::resolve::{Alias, Packages, Resolver, Settings};
use crate::runner::doubles::Resetting;
use crate::runner::{self, Runner, title};
use crate::source::{Tree, join, lossy};
use crate::summary::Notice;
use crate::summary::{Exclusion, HookOrder};
use crate::syntax::Modules;

/// The settings that a test file runs under.
pub(crate) struct Project {
    pub runner: RunnerKind,
    /// The version of Vitest.
    pub major: u32,
    /// The config by content, without what only selects files or names the project.
    pub key: Key,
    pub globals: bool,
    pub setup_files: Vec<Arc<Path>>,
    pub resolver: Arc<Resolver>,
    pub auto_resets: AutoResets,
    /// Tests are concurrent unless they say otherwise.
    pub concurrent: bool,
    /// Its files do not all run under the same settings.
    pub varies_by_path: bool,
    pub hook_order: HookOrder,
    pub title_style: title::Style,
    pub resetting: Resetting,
    /// By runner, made when a file turns out to be written for that one.
    under_others: [OnceLock<Box<Project>>; runner::KINDS.len()],
}

/// What the runner resets before each test.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct AutoResets {
    pub clear_mocks: bool,
    pub reset_mocks: bool,
    pub restore_mocks: bool,
    pub unstub_envs: bool,
    pub unstub_globals: bool,
}

impl Project {
    /// A runner with its defaults. `key` stands for any config.
    fn new(runner: RunnerKind, key: Key, resolver: Arc<Resolver>) -> Project {
        let (title_style, resetting, hook_order) = match runner {
            RunnerKind::Vitest => (
                title::Style::vitest(vitest::ASSUMED_MAJOR, None),
                Resetting::Reverts,
                HookOrder::Stack,
            ),
            RunnerKind::Jest => {
                (title::Style::JEST, Resetting::BlanksOnRestore, HookOrder::AsWritten)
            }
            RunnerKind::Bun => (title::Style::BUN, Resetting::Blanks, HookOrder::AsWritten),
            RunnerKind::Node | RunnerKind::Mocha | RunnerKind::Playwright => {
                (title::Style::JEST, Resetting::Reverts, HookOrder::AsWritten)
            }
        };
        Project {
            runner,
            major: vitest::ASSUMED_MAJOR,
            key: key.then(runner as u64),
            globals: Runner::of(runner).has_globals,
            setup_files: Vec::new(),
            resolver,
            auto_resets: AutoResets::default(),
            concurrent: false,
            varies_by_path: false,
            hook_order,
            title_style,
            resetting,
            under_others: Default::default(),
        }
    }

    /// Whether an import that `file` never uses still loads its module.
    pub(crate) fn keeps_unused_imports(&self, file: &Path) -> bool {
        let extension = file.extension().and_then(|extension| extension.to_str());
        !matches!(extension, Some("ts" | "tsx" | "mts" | "cts"))
            || self.resolver.tsconfig(file).is_some_and(|tsconfig| {
                let options = &tsconfig.compiler_options;
                options.verbatim_module_syntax.or(options.preserve_value_imports) == Some(true)
            })
    }
}

pub(crate) struct TestFile {
    pub path: Arc<Path>,
    /// Those of the config that claims it, and then those of other runners that do too.
    pub projects: Vec<Arc<Project>>,
    /// The runner only type-checks it.
    pub typecheck: bool,
}

pub(crate) struct Discovery {
    /// Sorted by path.
    pub files: Vec<TestFile>,
    /// Sorted by path.
    pub notices: Vec<Notice>,
    pub patterns: Vec<String>,
}

pub(crate) fn discover(modules: &Modules, options: &Options) -> io::Result<Discovery> {
    let tree = Tree::new(Arc::clone(&modules.source), &options.paths);
    let resolver = Resolver::new(Arc::new(Packages::new(tree)));
    let paths = options.paths.iter().map(|path| &**path).collect();
    let context = Context { options, paths, modules, resolver: &resolver };
    let tree = resolver.tree();
    let walk = walk::walk(tree, &options.paths)?;

    let (vitest, others) = rayon::join(
        || vitest::configs(&context, &walk.folders),
        || others::configs(&context, &walk.folders),
    );
    let Configs { groups, mut notices } = vitest.and(others);
    let claims = Claims::new(&context, groups, vitest::fallback(&context));
    let excluded = Globs::covering(&options.base, &options.exclude);
    let outcomes: Vec<_> = (walk.scripts.par_iter().with_min_len(64))
        .filter_map(|script| {
            let outcome = claims.assign(&script.path)?;
            (!script.is_ignored() && !excluded.matches(&lossy(&script.path))).then_some(outcome)
        })
        .collect();

    let mut files = Vec::new();
    for outcome in outcomes {
        match outcome {
            Ok(file) => files.push(file),
            Err(notice) => notices.push(notice),
        }
    }
    let unreadable = walk.unreadable.iter();
    notices.extend(unreadable.map(|(path, why)| notice(path, Reason::UnreadableFile, why)));
    files.sort_by(|a, b| a.path.cmp(&b.path));
    files.dedup_by(|a, b| a.path == b.path);
    notices.sort_by(|a, b| (&a.path, &a.exclusion.detail).cmp(&(&b.path, &b.exclusion.detail)));
    notices.dedup_by(|a, b| a.path == b.path && a.exclusion == b.exclusion);
    Ok(Discovery { files, notices, patterns: claims.patterns() })
}

/// What reading a runner's configs needs.
struct Context<'a> {
    options: &'a Options,
    /// Those of `options`. A commit hook may name thousands.
    paths: BTreeSet<&'a Path>,
    modules: &'a Modules,
    /// Has no project's settings.
    resolver: &'a Resolver,
}

impl Context<'_> {
    fn tree(&self) -> &Tree {
        self.resolver.tree()
    }

    /// Whether `folder` is above or inside a path that is analyzed.
    fn concerns(&self, folder: &Path) -> bool {
        self.paths.range(folder..).next().is_some_and(|path| path.starts_with(folder))
            || folder.ancestors().any(|up| self.paths.contains(up))
    }

    /// A resolver for one project. The user's own aliases come first.
    fn resolver_with(&self, mut settings: Settings) -> Arc<Resolver> {
        let own = self.options.alias.iter().map(|(prefix, path)| {
            let path = join(&self.options.base, path.trim_end_matches('*'));
            Alias::prefix(prefix.trim_end_matches(['*', '/']), &path.to_string_lossy())
        });
        settings.aliases.splice(0..0, own);
        Arc::new(self.resolver.with(settings))
    }
}

/// What some runners' configs come to.
#[derive(Default)]
struct Configs {
    groups: Vec<Group>,
    notices: Vec<Notice>,
}

impl Configs {
    fn and(mut self, mut other: Configs) -> Configs {
        self.groups.append(&mut other.groups);
        self.notices.append(&mut other.notices);
        self
    }
}

fn notice(path: &Path, reason: Reason, detail: &str) -> Notice {
    Notice { path: path.into(), exclusion: Exclusion::new(reason, detail) }
}
