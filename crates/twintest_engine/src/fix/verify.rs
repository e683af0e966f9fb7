//! Checks a fixed file by analyzing it: it must register the expected titles with the expected keys.

use std::path::Path;

use rustc_hash::FxHashSet;

use super::{Patch, TestId};
use crate::analysis::Analysis;
use crate::location::Location;
use crate::summary::{FileSummary, Test};

/// Whether `after` has, for the file at `path`, the tests of `before` that the patch leaves.
pub(super) fn holds(path: &Path, patch: &Patch, before: &Analysis, after: &Analysis) -> bool {
    let gone: FxHashSet<_> = patch.gone.iter().collect();
    let rekeyed: FxHashSet<_> = patch.rekeyed.iter().collect();
    let describe = |file: &FileSummary, test: &Test, id: TestId| {
        let title = (!patch.changes_titles).then(|| file.full_title(test.suite, &test.title));
        let alpha = (!rekeyed.contains(&id)).then_some(test.keys.alpha);
        let context = (!patch.changes_context).then_some(test.context);
        (title, alpha, context, test.modifiers, test.inert, test.focused, test.comparable())
    };
    let (old, new) = (summaries(before, path), summaries(after, path));
    old.len() == new.len()
        && old.into_iter().zip(new).all(|((index, old), (_, new))| {
            let kept = (0..).zip(&old.tests).filter(|(test, _)| !gone.contains(&(index, *test)));
            let reason = |file: &FileSummary| file.exclusion.as_ref().map(|it| it.reason);
            let empty_suites =
                |file: &FileSummary| file.suites.iter().filter(|it| it.tests.is_empty()).count();
            reason(old) == reason(new)
                && empty_suites(new) <= empty_suites(old)
                && kept.clone().count() == new.tests.len()
                && kept.zip(&new.tests).all(|((test, before), after)| {
                    describe(old, before, (index, test)) == describe(new, after, (index, test))
                })
        })
}

/// The tests that are declared within `place`.
pub(super) fn tests_at(analysis: &Analysis, place: &Location) -> impl Iterator<Item = TestId> {
    summaries(analysis, &place.path).into_iter().flat_map(move |(index, file)| {
        let is_inside = |at: &Location| at.path == place.path && place.span.contains(at.span);
        let tests = (0..).zip(&file.tests).filter(move |(_, test)| is_inside(&test.location));
        tests.map(move |(test, _)| (index, test))
    })
}

fn summaries<'a>(analysis: &'a Analysis, path: &Path) -> Vec<(usize, &'a FileSummary)> {
    let (first, files) = analysis.summaries_of(path);
    (first..).zip(files).collect()
}
