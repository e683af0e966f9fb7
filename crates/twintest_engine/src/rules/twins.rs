//! Finds the groups of tests, and of suites, that do the same thing.
//!
//! Invariant: each site in a group is redundant wherever it is registered, given the first. A test
//! that matches another under only one row of a suite table, or in only one project, is no copy.
//!
//! Invariant: a site is a copy in one group only, however often it is registered.

use std::cmp::Reverse;

use rustc_hash::{FxHashMap, FxHashSet};

use super::member::{File, Member};
use crate::group::{collisions, partition, unique, varies};
use crate::key::Key;
use crate::summary::{FileSummary, Suite, Test};

/// Each group holds a site once for each file that registers it.
pub(super) fn tests(files: &[FileSummary]) -> Vec<Vec<Member<'_>>> {
    let tests = File::all(files).flat_map(File::tests);
    groups(tests.map(|(member, test)| (test.identity(), member)).collect())
}

/// As `tests`, with a suite before the suites inside it.
pub(super) fn suites(files: &[FileSummary]) -> Vec<Vec<Member<'_>>> {
    let suites = File::all(files).flat_map(|file| {
        let totals = running_totals(&file.summary.tests);
        file.suites().map(move |(member, suite)| (suite_identity(&totals, suite), member))
    });
    let mut groups = groups(suites.collect());
    groups.sort_by_key(|group| Reverse(group[0].tests().len()));
    groups
}

/// For each prefix of the tests, the sum of their identities and how many have none.
fn running_totals(tests: &[Test]) -> Vec<(u64, u32)> {
    let totals = tests.iter().scan((0_u64, 0), |(sum, lone), test| {
        match test.identity() {
            Some(identity) => *sum = sum.wrapping_add(identity.0),
            None => *lone += 1,
        }
        Some((*sum, *lone))
    });
    std::iter::once((0, 0)).chain(totals).collect()
}

/// Equal for suites whose tests pair off as twins, in any order.
fn suite_identity(totals: &[(u64, u32)], suite: &Suite) -> Option<Key> {
    let (before, after) = (totals[suite.tests.start as usize], totals[suite.tests.end as usize]);
    (!suite.tests.is_empty() && before.1 == after.1).then(|| Key(after.0.wrapping_sub(before.0)))
}

/// Everything that one site registers.
#[derive(Default)]
struct Profile {
    identities: FxHashSet<Key>,
    /// The sum of `identities`, so that equal profiles can be found by hash.
    digest: u64,
}

fn groups(members: Vec<(Option<Key>, Member<'_>)>) -> Vec<Vec<Member<'_>>> {
    let mut twins =
        collisions(members.iter().filter_map(|(identity, member)| Some(((*identity)?, member))));
    twins.retain(|group| varies(group, |member| member.site));

    let mut profiles: FxHashMap<Key, Profile> =
        twins.iter().flatten().map(|member| (member.site, Profile::default())).collect();
    for (identity, member) in &members {
        if let Some(profile) = profiles.get_mut(&member.site) {
            // What has no identity is covered by no other site.
            let identity = identity.unwrap_or(member.site);
            if profile.identities.insert(identity) {
                profile.digest = profile.digest.wrapping_add(identity.0);
            }
        }
    }

    let mut settled = FxHashSet::default();
    let mut groups = Vec::new();
    for group in twins {
        let group = unique(group.into_iter().copied(), |member| (member.site, member.path()));
        groups.extend(split_by_cover(&group, &profiles, &mut settled));
    }
    groups
}

/// Splits twins into the sites that the widest of them covers, and sets of equal sites.
/// `settled` holds the profiles whose sites are copies in an earlier group.
fn split_by_cover<'a>(
    twins: &[Member<'a>],
    profiles: &FxHashMap<Key, Profile>,
    settled: &mut FxHashSet<u64>,
) -> Vec<Vec<Member<'a>>> {
    let profile = |class: &[Member]| &profiles[&class[0].site];
    let mut classes: Vec<_> =
        partition(twins.iter().copied(), |member| profiles[&member.site].digest).collect();
    classes.sort_by_key(|class| Reverse(profile(class).identities.len()));

    let mut covered = classes.remove(0);
    let widest = profile(&covered);
    if varies(&covered, |member| member.site) && !settled.insert(widest.digest) {
        let original = covered[0].site;
        covered.retain(|member| member.site == original);
    }
    let mut groups = Vec::new();
    for class in classes {
        let Profile { identities, digest } = profile(&class);
        if settled.contains(digest) {
            continue;
        } else if identities.is_subset(&widest.identities) {
            covered.extend(class);
        } else if varies(&class, |member| member.site) {
            groups.push(class);
        } else {
            continue;
        }
        settled.insert(*digest);
    }
    groups.insert(0, covered);
    groups
}
