//! Analyzes one test file as one project runs it. Every later look at a file comes through here.

use oxc_allocator::Allocator;
use rustc_hash::FxHashMap;

use crate::collect::{self, Collection};
use crate::fingerprint::Fingerprints;
use crate::key::Key;
use crate::reason::Reason;
use crate::summarize::{Origins, Setting, summarize};
use crate::summary::{Exclusion, FileSummary};
use crate::syntax::Tree;
use crate::verify::{self, Alone, Role, Verdict};

/// A test file with its trees and its heap still at hand.
pub(crate) struct File<'t> {
    pub(crate) collection: Collection<'t>,
    pub(crate) summary: FileSummary,
    /// What each entry of the summary was made from.
    pub(crate) origins: Origins<'t>,
}

impl<'t> File<'t> {
    /// Collects the file and makes its keys. `arena` holds the strings and operands that evaluation makes.
    pub(crate) fn new(tree: &'t Tree, setting: Setting<'t>, arena: &'t Allocator) -> File<'t> {
        let collection = collect::collect(tree, setting.project, setting.modules, arena);
        let (summary, origins) = summarize(&collection, &mut fingerprints(&collection), setting);
        File { collection, summary, origins }
    }

    /// For tracing the tokens of bodies. It agrees with the summary only until `verify` has run.
    pub(crate) fn fingerprints(&self) -> Fingerprints<'_, 't> {
        fingerprints(&self.collection)
    }

    /// Runs the checks on the tests whose keys collide in the file, and on those that
    /// `collides_elsewhere`. Returns the verdicts by index into the summary.
    pub(crate) fn verify(
        &mut self,
        collides_elsewhere: impl Fn(usize) -> bool,
    ) -> Vec<(usize, Verdict<'t>)> {
        let identities: Vec<_> = self.summary.tests.iter().map(|test| test.identity()).collect();
        let mut counts = FxHashMap::<Key, u32>::default();
        identities.iter().flatten().for_each(|&identity| *counts.entry(identity).or_default() += 1);
        let is_candidate = |index: usize| {
            identities[index].is_some_and(|it| counts[&it] > 1 || collides_elsewhere(index))
        };
        if !(0..identities.len()).any(is_candidate) {
            return Vec::new();
        }
        // What a test does through an imported helper does not show in its own code.
        let mut imports =
            self.collection.host.header.imports.iter().filter_map(|it| it.0.file.as_ref());
        let has_helpers = imports.any(|file| self.collection.modules.uses_runner(file));
        let mut roles = vec![Role::Writer; self.collection.host.tests.len()];
        let mut summary_index = vec![None; roles.len()];
        for (index, origin) in self.origins.tests.iter().enumerate() {
            if is_candidate(index) {
                (roles[origin.index], summary_index[origin.index]) = (Role::Candidate, Some(index));
            } else if !origin.may_write && !has_helpers {
                roles[origin.index] = Role::Bystander;
            }
        }
        let verdicts = verify::verify(&mut self.collection, &roles).into_iter();
        let mut verdicts: Vec<_> =
            verdicts.filter_map(|(test, verdict)| Some((summary_index[test]?, verdict))).collect();
        let nested = &self.origins.nested_set_up;
        let nested =
            nested.last().map(|&(_, at)| (nested.iter().map(|&(key, _)| key).collect(), at));
        for (index, verdict) in &mut verdicts {
            verdict.writes.extend(nested);
            let apart = self.apart(*index, verdict);
            let test = &mut self.summary.tests[*index];
            test.update(|details| details.apart = apart);
            test.is_checked = true;
            if let Some((Alone::Limit, at)) = verdict.alone {
                test.exclusion =
                    Some(Box::new(Exclusion::at(Reason::EvaluationLimit, at.location())));
            }
        }
        verdicts
    }

    /// Zero when the verdict found nothing.
    fn apart(&self, index: usize, verdict: &Verdict<'t>) -> Key {
        let (summary, test) = (&self.summary, &self.summary.tests[index]);
        let is_known =
            test.title.known && summary.ancestors(test.suite).all(|suite| suite.title.known);
        if verdict.alone.is_some() || verdict.reads_title.is_some() && !is_known {
            return self.collection.host.file_key().then(index as u64);
        }
        let title =
            verdict.reads_title.map(|_| Key::of(summary.full_title(test.suite, &test.title)));
        let mut writes: Vec<_> = verdict.writes.iter().map(|&(id, _)| id).collect();
        writes.sort_unstable();
        writes.dedup();
        title.into_iter().chain(writes).collect()
    }
}

fn fingerprints<'c, 't>(collection: &'c Collection<'t>) -> Fingerprints<'c, 't> {
    Fingerprints::new(&collection.heap, collection.host.project)
}
