//! What the rules share that look for tests which are alike but not the same.

use super::Rule;
use super::member::{File, Member};
use super::report::Report;
use crate::group::{collisions, partition, unique, varies};
use crate::key::Key;
use crate::summary::Test;

/// Equal for tests that run in the same surroundings. `None` for one that no rule compares.
///
/// State that changes between two tests keeps them from being twins, but not from being alike.
pub(crate) fn surroundings(test: &Test) -> Option<Key> {
    (test.comparable() && !test.trivial).then(|| test.context.then(test.modifier_key()))
}

/// The groups of a file's tests that share their surroundings and a `likeness`.
pub(super) fn find(file: File<'_>, likeness: fn(&Test) -> Option<Key>) -> Vec<Vec<Member<'_>>> {
    let mut groups =
        collisions(file.tests().filter_map(|(member, test)| {
            Some((likeness(test)?.then(surroundings(test)?), member))
        }));
    groups.retain(|group| differ(group));
    groups
}

/// The tests of a group to report: each site once, and one test for each set of twins.
pub(super) fn admit<'a>(
    report: &mut Report<'a>,
    rule: Rule,
    group: &[Member<'a>],
) -> Option<Vec<Member<'a>>> {
    let twins = partition(report.outside_copies(group), |test| test.tests()[0].identity());
    let tests = unique(twins.map(|twins| Report::spokesman(rule, &twins)), |test| test.site);
    report.admit_if(rule, &tests, differ)
}

fn differ(tests: &[Member]) -> bool {
    varies(tests, Member::declaration) && varies(tests, |test| test.tests()[0].keys.alpha)
}
