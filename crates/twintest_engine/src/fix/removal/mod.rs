//! Removes copies of tests, suites, rows and hooks.
//!
//! Invariant: a test goes only while a twin of it stays that runs whenever it did. That is checked
//! here for every test that the deleted code registers, so no mix of removals loses a case.

mod cuts;
mod rows;
mod scene;

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use rustc_hash::FxHashSet;

use self::cuts::{Cut, Cuts};
pub(super) use self::scene::Scene;
use self::scene::Target;
use super::{Patch, TestId};
use crate::edit::text::{call_of, extent};
use crate::finding::{Applicability, Finding, Participant};
use crate::refusal::Refusal;
use crate::rules::Rule;
use crate::syntax::{Kind, Node, Tree};

/// The removals that have been chosen so far.
pub(super) struct Removals<'a, 't> {
    scene: &'a Scene<'t>,
    gone: FxHashSet<TestId>,
    files: BTreeMap<Arc<Path>, (Cuts, Patch)>,
}

impl<'a, 't> Removals<'a, 't> {
    pub(super) fn new(scene: &'a Scene<'t>) -> Removals<'a, 't> {
        Removals { scene, gone: FxHashSet::default(), files: BTreeMap::new() }
    }

    /// Removes the copies of a finding that can go within `limit`, in files that are `open`.
    /// Returns the file of each removal, and none when every removal is beyond the limit.
    pub(super) fn remove_copies(
        &mut self,
        finding: &Finding,
        limit: Applicability,
        open: &dyn Fn(&Path) -> bool,
    ) -> Result<Vec<Arc<Path>>, Refusal> {
        let all = &finding.participants;
        let runs_more = |it: &&Participant| {
            let is_focused =
                self.scene.tests(it.file, it.subject).any(|id| self.scene.test(id).focused);
            (!it.inert, is_focused)
        };
        let kept = all.iter().rev().max_by_key(runs_more).expect("a finding has participants");
        let copies = all.iter().rev().filter(|copy| !std::ptr::eq(*copy, kept));
        let (mut changed, mut refusal, mut is_possible) = (Vec::new(), Refusal::StillNeeded, false);
        for copy in copies.chain([kept]) {
            // When no copy can go, the original may. A hook stays: it covers more than its repeats.
            if std::ptr::eq(copy, kept) && (is_possible || finding.rule == Rule::RedundantHook) {
                break;
            }
            let path = &copy.location.path;
            match if open(path) { self.remove(finding.rule, copy, limit) } else { Ok(false) } {
                Ok(is_removed) => {
                    is_possible = true;
                    changed.extend(is_removed.then(|| Arc::clone(path)));
                }
                Err(_) if std::ptr::eq(copy, kept) => {}
                Err(why) => refusal = why,
            }
        }
        if is_possible { Ok(changed) } else { Err(refusal) }
    }

    /// The changes to each file.
    pub(super) fn into_patches(self) -> impl Iterator<Item = (&'t Tree, Patch)> {
        self.files.into_iter().filter_map(|(path, (cuts, patch))| {
            let tree = self.scene.target(&path).ok()?.tree;
            let changes_context = patch.changes_context || cuts.drops_an_import;
            Some((tree, Patch { splices: cuts.splices(&tree.text), changes_context, ..patch }))
        })
    }

    /// Whether the removal was within `limit`, and so was made.
    fn remove(
        &mut self,
        rule: Rule,
        copy: &Participant,
        limit: Applicability,
    ) -> Result<bool, Refusal> {
        let (scene, path) = (self.scene, &copy.location.path);
        if *path != scene.files[copy.file].path {
            return Err(Refusal::InHelperFile);
        }
        let target = scene.target(path)?;
        let (call, row) = scene.call(copy);
        let statement = target.statements.find(call).ok_or(Refusal::NotAStatement)?;
        let going = scene.registered(target, call, row).into_iter().flatten();
        let going: FxHashSet<TestId> = going.filter(|test| !self.gone.contains(test)).collect();
        if going.iter().any(|&test| scene.test(test).disabled.contains(rule)) {
            return Err(Refusal::HoldsDisabled);
        }
        if scene
            .tests(copy.file, copy.subject)
            .any(|id| scene.files[id.0].is_subtest(scene.test(id)))
        {
            return Err(Refusal::Subtest);
        }
        let titles_stay = self.twins_stay(&going)?;

        let no_cuts = Cuts::default();
        let earlier = self.files.get(path).map_or(&no_cuts, |(cuts, _)| cuts);
        let mut cut = Cut::new(earlier, target.tree, target.imports);
        let renumbers = match (row, self.outermost_emptied(target, statement, &going)) {
            (Some(index), None) => {
                let row = target.row(statement, index).ok_or(Refusal::RowNotListed)?;
                cut.take(row.span, &row.nodes);
                rows::are_numbered(statement)
            }
            (_, emptied) => {
                let statement = emptied.unwrap_or(statement);
                cut.take(extent(statement), &[statement]);
                self.leaves_nothing_empty(statement, &cut, &going)?;
                false
            }
        };

        let is_hook = rule == Rule::RedundantHook;
        let is_kept = |comment| !is_hook && target.same_comments(comment).any(|it| !cut.covers(it));
        let is_safe =
            titles_stay && !renumbers && !cut.leaves_unused && cut.comments().all(is_kept);
        if !is_safe && limit == Applicability::Safe {
            return Ok(false);
        }
        let cut = cut.into_cuts();
        let (cuts, patch) = self.files.entry(Arc::clone(path)).or_default();
        cuts.extend(cut);
        patch.gone.extend(&going);
        patch.changes_context |= is_hook;
        patch.changes_titles |= renumbers;
        self.gone.extend(going);
        Ok(true)
    }

    fn is_gone(&self, test: TestId, going: &FxHashSet<TestId>) -> bool {
        going.contains(&test) || self.gone.contains(&test)
    }

    /// Fails unless each test leaves a twin that runs whenever it did. Says whether each also
    /// leaves one in its file with its title and its focus.
    fn twins_stay(&self, going: &FxHashSet<TestId>) -> Result<bool, Refusal> {
        let mut titles_stay = true;
        for &id in going {
            let test = self.scene.test(id);
            let stays = |twin: &TestId| {
                !self.is_gone(*twin, going) && (test.inert || !self.scene.test(*twin).inert)
            };
            self.scene.twins(id).find(stays).ok_or(Refusal::StillNeeded)?;
            let mut namesakes = self.scene.namesakes(id).filter(stays);
            titles_stay &= test.title.known
                && namesakes.any(|twin| !test.focused || self.scene.test(twin).focused);
        }
        Ok(titles_stay)
    }

    /// The statement, or the outermost suite around it, that would have no test left.
    fn outermost_emptied(
        &self,
        target: &Target<'t>,
        statement: Node<'t>,
        going: &FxHashSet<TestId>,
    ) -> Option<Node<'t>> {
        let is_emptied = |statement: &Node| {
            let tests = self.scene.registered(target, call_of(*statement).span(), None);
            tests.is_some_and(|mut tests| tests.all(|test| self.is_gone(test, going)))
        };
        let around = statement.ancestors().filter(|outer| outer.kind() == Kind::Statement);
        std::iter::once(statement).chain(around).filter(is_emptied).last()
    }

    /// A runner fails a file or suite without tests, and an empty block is dead code.
    fn leaves_nothing_empty(
        &self,
        statement: Node,
        cut: &Cut,
        going: &FxHashSet<TestId>,
    ) -> Result<(), Refusal> {
        let mut empties_block = statement.parent().children().all(|it| cut.covers(extent(it)));
        for &(index, test) in going {
            let file = &self.scene.files[index];
            let is_gone = |test: u32| self.is_gone((index, test), going);
            if (0..file.tests.len() as u32).all(is_gone) {
                return Err(Refusal::EmptiesFile);
            }
            let suite = file.ancestors(file.tests[test as usize].suite).next();
            empties_block |= suite
                .is_some_and(|it| !cut.covers(it.location.span) && it.tests.clone().all(is_gone));
        }
        if empties_block { Err(Refusal::EmptiesBlock) } else { Ok(()) }
    }
}
