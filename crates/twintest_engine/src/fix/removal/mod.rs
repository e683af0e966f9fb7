//! Removes copies of tests, suites, rows and hooks.
//!
//! Invariant: a test goes only while a twin of it stays that runs whenever it did. That is checked
//! here for every test that the deleted code registers, so no mix of removals loses a case.

mod cuts;

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use self::cuts::{Cut, Cuts};
use super::refusal::Refusal;
use super::text::{CallStatements, call_of, extent};
use super::{Imports, Patch, TestId};
use crate::analysis::Analyzer;
use crate::finding::{Applicability, Finding, Participant, Subject};
use crate::key::Key;
use crate::location::Span;
use crate::rules::Rule;
use crate::summary::{FileSummary, Row, Test};
use crate::syntax::{Kind, Node, Tree};

/// The index of a summary, and a test or suite in it.
type Registration = (usize, Subject);

/// A file that holds copies, indexed for taking them out.
pub(super) struct Target<'t> {
    tree: &'t Tree,
    statements: CallStatements<'t>,
    /// What each call registers, in every project, as a whole and by row.
    registered: FxHashMap<(Span, Option<u32>), Vec<Registration>>,
    /// Where each comment's text is written.
    comments: FxHashMap<&'t str, Vec<Span>>,
}

/// All that stays the same while copies are removed.
pub(super) struct Scene<'t> {
    files: &'t [FileSummary],
    targets: FxHashMap<&'t Path, Result<Target<'t>, Refusal>>,
    /// The tests of the targets by identity, and also by identity, file and title.
    twins: FxHashMap<Key, Vec<TestId>>,
    analyzer: &'t Analyzer,
}

/// The removals that have been chosen so far.
pub(super) struct Removals<'a, 't> {
    scene: &'a Scene<'t>,
    gone: FxHashSet<TestId>,
    files: BTreeMap<Arc<Path>, (Cuts, Patch)>,
}

impl<'t> Scene<'t> {
    pub(super) fn new(
        analyzer: &'t Analyzer,
        files: &'t [FileSummary],
        trees: &'t [(Arc<Path>, Result<Tree, Refusal>)],
    ) -> Scene<'t> {
        let target = |tree: &'t Tree| {
            let mut comments = FxHashMap::<_, Vec<_>>::default();
            tree.comments
                .iter()
                .for_each(|it| comments.entry(&tree.text[it.range()]).or_default().push(*it));
            Target {
                tree,
                statements: CallStatements::new(tree),
                registered: FxHashMap::default(),
                comments,
            }
        };
        let targets =
            trees.iter().map(|(path, tree)| (&**path, tree.as_ref().map(target).map_err(|it| *it)));
        let mut scene =
            Scene { files, targets: targets.collect(), twins: FxHashMap::default(), analyzer };
        for (file, summary) in files.iter().enumerate() {
            let Some(Ok(target)) = scene.targets.get_mut(&*summary.path) else { continue };
            let tests =
                (0..).zip(&summary.tests).map(|(i, it)| (Subject::Test(i), &it.location, &it.row));
            let suites = (0..)
                .zip(&summary.suites)
                .map(|(i, it)| (Subject::Suite(i), &it.location, &it.row));
            for (subject, location, row) in
                tests.chain(suites).filter(|it| it.1.path == summary.path)
            {
                for row in std::iter::once(None).chain(row.as_ref().map(|row| Some(row.index))) {
                    target
                        .registered
                        .entry((location.span, row))
                        .or_default()
                        .push((file, subject));
                }
            }
            for (index, test) in (0..).zip(&summary.tests) {
                let Some(identity) = test.identity() else { continue };
                for key in [identity, namesake(identity, file, summary, test)] {
                    scene.twins.entry(key).or_default().push((file, index));
                }
            }
        }
        scene
    }

    fn test(&self, (file, index): TestId) -> &'t Test {
        &self.files[file].tests[index as usize]
    }

    fn tests(&self, file: usize, subject: Subject) -> impl Iterator<Item = TestId> + use<> {
        let indices = match subject {
            Subject::Test(index) => index..index + 1,
            Subject::Suite(index) => self.files[file].suites[index as usize].tests.clone(),
            Subject::Hook(_) => 0..0,
        };
        indices.map(move |index| (file, index))
    }

    /// The call that registers a participant, and its row.
    fn call(&self, participant: &Participant) -> (Span, Option<&'t Row>) {
        let file = &self.files[participant.file];
        let (location, row) = match participant.subject {
            Subject::Test(index) => {
                (&file.tests[index as usize].location, &file.tests[index as usize].row)
            }
            Subject::Suite(index) => {
                (&file.suites[index as usize].location, &file.suites[index as usize].row)
            }
            Subject::Hook(index) => (&file.hooks[index as usize].location, &None),
        };
        (location.span, row.as_deref())
    }
}

/// Equal for twins with one title in one summary.
fn namesake(identity: Key, file: usize, summary: &FileSummary, test: &Test) -> Key {
    identity.then(file as u64).then(summary.full_title(test.suite, &test.title).as_str())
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
            let tree = self.scene.targets[&*path].as_ref().ok()?.tree;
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
        let target = scene.targets[&**path].as_ref().map_err(|refusal| *refusal)?;
        let (call, row) = scene.call(copy);
        let statement = target.statements.find(call).ok_or(Refusal::NotAStatement)?;
        let registered = target.registered.get(&(call, row.map(|row| row.index)));
        let tests = registered.into_iter().flatten().flat_map(|&(file, it)| scene.tests(file, it));
        let going: FxHashSet<TestId> = tests.filter(|test| !self.gone.contains(test)).collect();
        let is_gone = |test: &TestId| going.contains(test) || self.gone.contains(test);
        if going.iter().any(|&test| scene.test(test).disabled.contains(rule)) {
            return Err(Refusal::HoldsDisabled);
        }
        let mut is_safe = self.twins_stay(&going)?;
        if going.iter().any(|&(file, _)| {
            (0..scene.files[file].tests.len() as u32).all(|it| is_gone(&(file, it)))
        }) {
            return Err(Refusal::EmptiesFile);
        }

        let imports = Imports::of(scene.analyzer, path).ok_or(Refusal::Unreadable)?;
        let no_cuts = Cuts::default();
        let mut cut =
            Cut::new(self.files.get(path).map_or(&no_cuts, |(cuts, _)| cuts), target.tree, imports);
        let is_emptied = |statement: &Node| {
            let registered = target.registered.get(&(call_of(*statement).span(), None));
            registered.is_some_and(|all| {
                all.iter().all(|&(file, it)| scene.tests(file, it).all(|it| is_gone(&it)))
            })
        };
        let around = statement.ancestors().filter(|outer| outer.kind() == Kind::Statement);
        let emptied = std::iter::once(statement).chain(around).filter(is_emptied).last();
        let mut renumbers = false;
        if let (Some(row), None) = (row, emptied) {
            let (span, nodes) =
                cuts::row(statement, row.index as usize).ok_or(Refusal::RowNotListed)?;
            cut.take(span, &nodes);
            let title = call_of(statement).arguments().next().map_or("", Node::source);
            renumbers = ["%#", "%$", "$#"].iter().any(|number| title.contains(number));
        } else {
            let statement = emptied.unwrap_or(statement);
            if statement.parent().children().all(|it| it == statement || cut.covers(it.span())) {
                return Err(Refusal::EmptiesBlock);
            }
            cut.take(extent(statement), &[statement]);
        }

        let leaves_empty_suite = |&(file, test): &TestId| {
            let suite = scene.files[file].ancestors(scene.test((file, test)).suite).next();
            suite.is_some_and(|it| {
                !cut.covers(it.location.span) && it.tests.clone().all(|test| is_gone(&(file, test)))
            })
        };
        if (row.is_none() || emptied.is_some()) && going.iter().any(leaves_empty_suite) {
            return Err(Refusal::EmptiesBlock);
        }

        let is_hook = rule == Rule::RedundantHook;
        let is_kept_elsewhere = |comment: Span| {
            !is_hook
                && target.comments[&target.tree.text[comment.range()]]
                    .iter()
                    .any(|it| !cut.covers(*it))
        };
        is_safe &= !renumbers && !cut.leaves_unused && cut.comments().all(is_kept_elsewhere);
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

    /// Whether each test also leaves a twin with its title and focus in its file.
    fn twins_stay(&self, going: &FxHashSet<TestId>) -> Result<bool, Refusal> {
        let scene = self.scene;
        let mut all_named = true;
        for &id in going {
            let test = scene.test(id);
            let identity = test.identity().ok_or(Refusal::StillNeeded)?;
            let staying = |key: Key| {
                let twins = scene.twins[&key]
                    .iter()
                    .filter(|it| !going.contains(it) && !self.gone.contains(it));
                twins.map(|&twin| scene.test(twin)).filter(|twin| test.inert || !twin.inert)
            };
            staying(identity).next().ok_or(Refusal::StillNeeded)?;
            let mut namesakes = staying(namesake(identity, id.0, &scene.files[id.0], test));
            all_named &= test.title.known && namesakes.any(|twin| twin.focused || !test.focused);
        }
        Ok(all_named)
    }
}
