//! Decides which projects run a file.

use std::borrow::Cow;
use std::cmp::Reverse;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::by_folder::ByFolder;
use super::imported::api_module;
use super::pattern::PathPattern;
use super::{Context, Project, TestFile, notice, others};
use crate::glob::Globs;
use crate::memo::Memo;
use crate::options::RunnerKind;
use crate::reason::Reason;
use crate::runner::{self, Runner};
use crate::source::{folder_of, is_inside, lossy};
use crate::summary::Notice;
use crate::syntax::parse;

/// The packages that show which runner has the globals. The first that a package depends on wins.
const DEPENDENCIES: [(&str, RunnerKind); 6] = [
    ("vitest", RunnerKind::Vitest),
    ("jest", RunnerKind::Jest),
    ("react-scripts", RunnerKind::Jest),
    ("mocha", RunnerKind::Mocha),
    ("@types/bun", RunnerKind::Bun),
    ("bun-types", RunnerKind::Bun),
];

/// The projects that one run of a runner has.
pub(super) struct Group {
    /// Where the runner is started.
    pub folder: PathBuf,
    pub standing: Standing,
    pub claims: Vec<Claim>,
}

impl Group {
    fn runner(&self) -> Option<RunnerKind> {
        Some(self.claims.first()?.project.runner)
    }

    /// Whether a file that it claims runs, whatever the file imports.
    fn is_certain(&self) -> bool {
        self.standing == Standing::Configured
            && self.runner().is_some_and(|it| Runner::of(it).has_globals)
    }
}

/// How sure it is that a group is ever run. A surer group wins over a nearer one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Standing {
    /// A config that the runner finds by itself, or that a script names.
    Configured,
    /// A file that is named like a config, or a script that runs without one.
    Presumed,
}

/// The files that one project runs.
pub(super) struct Claim {
    pub project: Arc<Project>,
    /// In order of precedence.
    pub selections: Vec<Selection>,
}

pub(super) struct Selection {
    kind: Kind,
    patterns: Vec<String>,
    include: Globs,
    exclude: Globs,
    /// The folder that files must be in.
    within: Option<PathBuf>,
    also: Vec<PathPattern>,
    unless: Vec<PathPattern>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Tests,
    TypeTests,
    /// Only a separate command runs them, so they are listed and not read.
    Benchmarks,
    /// Source files, which count if their text holds this.
    Containing(&'static str),
}

impl Selection {
    pub(super) fn new(kind: Kind, folder: &Path, include: Vec<String>, exclude: &[String]) -> Self {
        let (globs, exclude) = (Globs::new(folder, &include), Globs::covering(folder, exclude));
        Selection {
            kind,
            patterns: include,
            include: globs,
            exclude,
            within: None,
            also: Vec::new(),
            unless: Vec::new(),
        }
    }

    /// Keeps to `folder`, and also selects and rejects by patterns of the whole path.
    pub(super) fn by_regex(
        self,
        folder: &Path,
        also: Vec<PathPattern>,
        unless: Vec<PathPattern>,
    ) -> Self {
        Selection { within: Some(folder.to_owned()), also, unless, ..self }
    }

    /// It selects nothing outside these.
    fn folders(&self) -> Vec<Cow<'_, str>> {
        match &self.within {
            Some(folder) => vec![lossy(folder)],
            None => self.include.bases().map(Cow::from).collect(),
        }
    }

    fn selects(&self, context: &Context, path: &Path, text: &str) -> bool {
        let matches = |patterns: &[PathPattern]| patterns.iter().any(|it| it.matches(text));
        self.within.as_ref().is_none_or(|folder| is_inside(path, folder))
            && (self.include.matches(text) || matches(&self.also))
            && !self.exclude.matches(text)
            && !matches(&self.unless)
            && match self.kind {
                Kind::Containing(marker) => (context.tree().source().read(path))
                    .is_ok_and(|bytes| memchr::memmem::find(&bytes, marker.as_bytes()).is_some()),
                Kind::Tests | Kind::TypeTests | Kind::Benchmarks => true,
            }
    }
}

pub(super) struct Claims<'a> {
    context: &'a Context<'a>,
    /// Those that win come first.
    groups: Vec<Group>,
    /// The index of each group, by where it is started.
    starts: ByFolder<usize>,
    /// The index of each group and of each of its claims, by where that may select files.
    reaches: ByFolder<(usize, usize)>,
    /// For files that no config is above, unless their package depends on another runner.
    default: Arc<Claim>,
    /// By package.
    fallbacks: Memo<OsString, Arc<Claim>>,
    /// The user's own `include`.
    chosen: Option<Globs>,
}

impl<'a> Claims<'a> {
    pub(super) fn new(context: &'a Context, mut groups: Vec<Group>, default: Claim) -> Claims<'a> {
        groups.sort_by_key(|group| (group.standing, Reverse(group.folder.components().count())));
        let options = context.options;
        let chosen = options.include.as_ref().map(|include| Globs::new(&options.base, include));
        let starts = groups.iter().map(|group| lossy(&group.folder)).zip(0..).collect();
        let claims = groups.iter().enumerate().flat_map(|(group, it)| {
            it.claims.iter().enumerate().map(move |(index, claim)| (claim, (group, index)))
        });
        let reaches = claims.flat_map(|(claim, place)| {
            claim.selections.iter().flat_map(Selection::folders).map(move |it| (it, place))
        });
        let (reaches, default) = (reaches.collect(), Arc::new(default));
        Claims { context, groups, starts, reaches, default, fallbacks: Memo::default(), chosen }
    }

    /// `None` for a file that is no test and is not named like one.
    pub(super) fn assign(&self, path: &Path) -> Option<Result<TestFile, Notice>> {
        let text = lossy(path);
        if self.chosen.as_ref().is_some_and(|chosen| !chosen.matches(&text)) {
            return None;
        }
        let kind_in = |claim: &Claim| {
            let mut selections = claim.selections.iter();
            Some(selections.find(|selection| selection.selects(self.context, path, &text))?.kind)
        };
        let mut claims: Vec<(&Claim, Kind)> = Vec::new();
        let mut is_certain = false;
        for near in self.reaches.around(&text).chunk_by(|a, b| a.0 == b.0) {
            let group = &self.groups[near[0].0];
            let Some(runner) = group.runner() else { continue };
            if claims.iter().all(|(claim, _)| claim.project.runner != runner) {
                let count = claims.len();
                let near = near.iter().map(|&(_, claim)| &group.claims[claim]);
                claims.extend(near.filter_map(|claim| Some((claim, kind_in(claim)?))));
                is_certain |= claims.len() > count && group.is_certain();
            }
        }
        // A file that imports no runner is not written for one that has no globals.
        claims.sort_by_key(|(claim, _)| !Runner::of(claim.project.runner).has_globals);
        let fallback;
        if claims.is_empty() && self.chosen.is_some() {
            fallback = self.fallback_for(path);
            claims.push((self.nearest(path).unwrap_or(&fallback), Kind::Tests));
        } else if !is_certain && self.chosen.is_none() {
            let named = kind_in(&self.default);
            let is_governed = self.governors(path).next().is_some();
            if is_governed
                && (named == Some(Kind::Tests) || !claims.is_empty())
                && self.never_runs(path, &claims)
            {
                return (named == Some(Kind::Tests))
                    .then(|| Err(notice(path, Reason::Unclaimed, "")));
            }
            if claims.is_empty() {
                if named.is_none() && (is_governed || !text.contains("test")) {
                    return None;
                }
                fallback = self.fallback_for(path);
                claims.push((&fallback, named.or_else(|| kind_in(&fallback))?));
            }
        }
        if self.chosen.is_none() {
            claims.retain(|&(_, kind)| kind != Kind::Benchmarks);
        }
        if claims.is_empty() {
            return Some(Err(notice(path, Reason::Benchmark, "")));
        }
        // A linked file runs as the file that it points to.
        let tree = self.context.tree();
        let Some(real) = tree.real(path).filter(|real| tree.is_file(real)) else {
            return Some(Err(notice(path, Reason::UnreadableFile, "the link leads nowhere")));
        };
        let mut own =
            claims.iter().filter(|(it, _)| it.project.runner == claims[0].0.project.runner);
        Some(Ok(TestFile {
            path: real.into(),
            projects: claims.iter().map(|(claim, _)| Arc::clone(&claim.project)).collect(),
            typecheck: own.all(|&(_, kind)| kind == Kind::TypeTests),
        }))
    }

    /// The project for a file that only the user's `include` asks for.
    fn nearest(&self, path: &Path) -> Option<&Claim> {
        let claims = self.above(path).flat_map(|group| &group.claims);
        let around = claims.filter(|claim| path.starts_with(claim.project.resolver.root()));
        around.min_by_key(|claim| Reverse(claim.project.resolver.root().as_os_str().len()))
    }

    /// The runners that have a config above a file.
    fn governors(&self, path: &Path) -> impl Iterator<Item = RunnerKind> {
        self.above(path).filter(|it| it.standing == Standing::Configured).filter_map(Group::runner)
    }

    /// The groups that are started above a file.
    fn above(&self, path: &Path) -> impl Iterator<Item = &Group> + use<'_> {
        self.starts.around(&lossy(path)).into_iter().map(|group| &self.groups[group])
    }

    /// Whether a file is written for a runner whose config leaves it out.
    fn never_runs(&self, path: &Path, claims: &[(&Claim, Kind)]) -> bool {
        let Context { modules, resolver, .. } = self.context;
        let runners = || claims.iter().map(|(claim, _)| claim.project.runner);
        let is_left_out = |runner| {
            self.governors(path).any(|it| it == runner) && runners().all(|it| it != runner)
        };
        if !runner::KINDS.into_iter().any(is_left_out) {
            return false;
        }
        let imported = || {
            // Its text is much cheaper to search than to parse.
            let text = resolver.tree().source().text(path).ok()?;
            let others = runner::KINDS.into_iter().filter(|&it| !is_left_out(it));
            let mut names = others
                .flat_map(|it| Runner::of(it).modules)
                .filter(|it| !Runner::behind(it).is_some_and(is_left_out));
            let mention = names.find_map(|name| text.find(name));
            let runner_in = |text: &str| {
                let tree = parse(path.into(), text.to_owned()).ok()?;
                Runner::behind(api_module(&tree, resolver, modules)?)
            };
            // It is nearly always an import at the top, which spares parsing the rest twice.
            let head = mention.and_then(|at| Some(&text[..at + text[at..].find('\n')?]));
            let may_import = mention.is_some() || !claims.is_empty();
            head.and_then(runner_in).or_else(|| may_import.then(|| runner_in(&text))?)
        };
        let by_globals = || runners().find(|&it| Runner::of(it).has_globals);
        let by_default = || self.governors(path).any(|it| Runner::of(it).has_globals);
        imported().or_else(by_globals).map_or_else(by_default, is_left_out)
    }

    /// The project of a file that no config claims: that of the user's `runner`, or of the one that
    /// the nearest package depends on.
    fn fallback_for(&self, path: &Path) -> Arc<Claim> {
        let (context, packages) = (self.context, self.context.resolver.packages());
        let package = packages.nearest(folder_of(path));
        let folder = package.as_ref().map_or(context.tree().anchor(), |it| &it.folder);
        self.fallbacks.get(folder.as_os_str(), || {
            let declared = || {
                packages.around(folder).find_map(|package| {
                    DEPENDENCIES
                        .iter()
                        .find(|(name, _)| {
                            package.mentions(name) && package.dependency(name).is_some()
                        })
                        .map(|&(_, runner)| runner)
                })
            };
            let claim = context
                .options
                .runner
                .or_else(declared)
                .and_then(|it| others::fallback(context, it, folder));
            claim.map_or_else(|| Arc::clone(&self.default), Arc::new)
        })
    }

    /// The globs that test files were looked for with.
    pub(super) fn patterns(&self) -> Vec<String> {
        if let Some(include) = &self.context.options.include {
            return include.clone();
        }
        let claims = self.groups.iter().flat_map(|group| &group.claims);
        let claims = claims.chain(self.groups.is_empty().then_some(&*self.default));
        let selections = claims.flat_map(|claim| &claim.selections);
        let selections = selections.filter(|one| one.kind != Kind::Benchmarks);
        let mut patterns: Vec<_> = selections.flat_map(|one| one.patterns.clone()).collect();
        patterns.sort();
        patterns.dedup();
        patterns
    }
}
