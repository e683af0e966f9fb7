//! Decides which projects run a file.

use std::cmp::Reverse;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::{Context, Project, TestFile, notice};
use crate::analysis::Notice;
use crate::glob::Globs;
use crate::reason::Reason;
use crate::source::lossy;

/// The projects that one run of a runner has.
pub(super) struct Group {
    /// Where the runner is started.
    pub folder: PathBuf,
    pub standing: Standing,
    pub claims: Vec<Claim>,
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
        Selection { kind, patterns: include, include: globs, exclude }
    }

    fn selects(&self, context: &Context, path: &Path, text: &str) -> bool {
        self.include.matches(text)
            && !self.exclude.matches(text)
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
    /// For files that no config is above.
    fallback: Claim,
    /// The user's own `include`.
    chosen: Option<Globs>,
}

impl<'a> Claims<'a> {
    pub(super) fn new(context: &'a Context, mut groups: Vec<Group>, fallback: Claim) -> Claims<'a> {
        groups.sort_by_key(|group| (group.standing, Reverse(group.folder.components().count())));
        let options = context.options;
        let chosen = options.include.as_ref().map(|include| Globs::new(&options.base, include));
        Claims { context, groups, fallback, chosen }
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
        let claimed = self.groups.iter().find_map(|group| {
            let claims = group.claims.iter().filter_map(|claim| Some((claim, kind_in(claim)?)));
            Some(claims.collect::<Vec<_>>()).filter(|claims| !claims.is_empty())
        });
        let mut claims = match claimed {
            Some(claims) => claims,
            None if self.chosen.is_some() => vec![(self.nearest(path), Kind::Tests)],
            None => {
                let kind = kind_in(&self.fallback)?;
                let governs = |group: &Group| {
                    group.standing == Standing::Configured && path.starts_with(&group.folder)
                };
                if kind == Kind::Tests && self.groups.iter().any(governs) {
                    return Some(Err(notice(path, Reason::Unclaimed, "")));
                }
                vec![(&self.fallback, kind)]
            }
        };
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
        Some(Ok(TestFile {
            path: real.into(),
            projects: claims.iter().map(|(claim, _)| Arc::clone(&claim.project)).collect(),
            typecheck: claims.iter().all(|&(_, kind)| kind == Kind::TypeTests),
        }))
    }

    /// The project for a file that only the user's `include` asks for.
    fn nearest(&self, path: &Path) -> &Claim {
        let above = self.groups.iter().filter(|group| path.starts_with(&group.folder));
        let claims = above.flat_map(|group| &group.claims);
        let around = claims.filter(|claim| path.starts_with(claim.project.resolver.root()));
        let nearest =
            around.min_by_key(|claim| Reverse(claim.project.resolver.root().as_os_str().len()));
        nearest.unwrap_or(&self.fallback)
    }

    /// The globs that test files were looked for with.
    pub(super) fn patterns(&self) -> Vec<String> {
        if let Some(include) = &self.context.options.include {
            return include.clone();
        }
        let claims = self.groups.iter().flat_map(|group| &group.claims);
        let claims = claims.chain(self.groups.is_empty().then_some(&self.fallback));
        let selections = claims.flat_map(|claim| &claim.selections);
        let selections = selections.filter(|one| one.kind != Kind::Benchmarks);
        let mut patterns: Vec<_> = selections.flat_map(|one| one.patterns.clone()).collect();
        patterns.sort();
        patterns.dedup();
        patterns
    }
}
