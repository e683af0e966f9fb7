//! Indexes the files that hold copies, so that judging one removal costs little.

use std::path::Path;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::rows::{self, WrittenRow};
use crate::analysis::Analyzer;
use crate::edit::imports::Imports;
use crate::edit::text::CallStatements;
use crate::finding::{Participant, Subject};
use crate::fix::TestId;
use crate::key::Key;
use crate::location::{Location, Span};
use crate::refusal::Refusal;
use crate::summary::{FileSummary, Row, Test};
use crate::syntax::{Node, Tree};

/// All that stays the same while copies are removed.
pub(in crate::fix) struct Scene<'t> {
    pub(super) files: &'t [FileSummary],
    targets: FxHashMap<&'t Path, Result<Target<'t>, Refusal>>,
    /// The tests of the targets, by identity and by `namesake_key`.
    twins: FxHashMap<Key, Vec<TestId>>,
}

/// A file that holds copies.
pub(super) struct Target<'t> {
    pub(super) tree: &'t Tree,
    pub(super) imports: Imports<'t>,
    pub(super) statements: CallStatements<'t>,
    /// What each call registers, in every project, as a whole and by row.
    registered: FxHashMap<(Span, Option<u32>), Vec<Registration>>,
    /// By the span of the statement.
    tables: FxHashMap<Span, Vec<WrittenRow<'t>>>,
    comments: FxHashMap<&'t str, Vec<Span>>,
}

/// The index of a summary, and a test or suite in it.
type Registration = (usize, Subject);

impl<'t> Scene<'t> {
    pub(in crate::fix) fn new(
        analyzer: &'t Analyzer,
        files: &'t [FileSummary],
        trees: &'t [(Arc<Path>, Result<Tree, Refusal>)],
    ) -> Scene<'t> {
        let targets = trees.iter().map(|(path, tree)| {
            (&**path, tree.as_ref().map_err(|it| *it).and_then(|it| Target::new(analyzer, it)))
        });
        let mut scene = Scene { files, targets: targets.collect(), twins: FxHashMap::default() };
        for (file, summary) in files.iter().enumerate() {
            let Some(Ok(target)) = scene.targets.get_mut(&*summary.path) else { continue };
            let tests = (0..summary.tests.len() as u32).map(Subject::Test);
            let suites = (0..summary.suites.len() as u32).map(Subject::Suite);
            tests.chain(suites).for_each(|subject| target.register(summary, (file, subject)));
            for id in (0..summary.tests.len() as u32).map(|test| (file, test)) {
                for key in scene.test(id).identity().into_iter().chain(scene.namesake_key(id)) {
                    scene.twins.entry(key).or_default().push(id);
                }
            }
        }
        scene
    }

    pub(super) fn target(&self, path: &Path) -> Result<&Target<'t>, Refusal> {
        self.targets[path].as_ref().map_err(|refusal| *refusal)
    }

    pub(super) fn test(&self, (file, index): TestId) -> &'t Test {
        &self.files[file].tests[index as usize]
    }

    pub(super) fn tests(
        &self,
        file: usize,
        subject: Subject,
    ) -> impl Iterator<Item = TestId> + use<> {
        let indices = match subject {
            Subject::Test(index) => index..index + 1,
            Subject::Suite(index) => self.files[file].suites[index as usize].tests.clone(),
            Subject::Hook(_) => 0..0,
        };
        indices.map(move |index| (file, index))
    }

    /// The tests that a call or one row of it registers. `None` unless it is a test or suite.
    pub(super) fn registered(
        &self,
        target: &Target,
        call: Span,
        row: Option<u32>,
    ) -> Option<impl Iterator<Item = TestId>> {
        let all = target.registered.get(&(call, row))?;
        Some(all.iter().flat_map(|&(file, subject)| self.tests(file, subject)))
    }

    /// The call that registers a participant, and the index of its row.
    pub(super) fn call(&self, participant: &Participant) -> (Span, Option<u32>) {
        let (location, row) = place(&self.files[participant.file], participant.subject);
        (location.span, row.map(|row| row.index))
    }

    /// The test and its twins.
    pub(super) fn twins(&self, id: TestId) -> impl Iterator<Item = TestId> {
        self.test(id).identity().into_iter().flat_map(|key| &self.twins[&key]).copied()
    }

    /// Those of `twins` that have the test's full title and are in its summary.
    pub(super) fn namesakes(&self, id: TestId) -> impl Iterator<Item = TestId> {
        self.namesake_key(id).into_iter().flat_map(|key| &self.twins[&key]).copied()
    }

    fn namesake_key(&self, id: TestId) -> Option<Key> {
        let (file, test) = (id.0, self.test(id));
        let title = self.files[file].full_title(test.suite, &test.title);
        Some(test.identity()?.then(file as u64).then(title.as_str()))
    }
}

impl<'t> Target<'t> {
    fn new(analyzer: &'t Analyzer, tree: &'t Tree) -> Result<Target<'t>, Refusal> {
        let mut comments = FxHashMap::<_, Vec<_>>::default();
        for comment in &tree.comments {
            comments.entry(&tree.text[comment.range()]).or_default().push(*comment);
        }
        Ok(Target {
            tree,
            imports: analyzer.imports(&tree.path).ok_or(Refusal::Unreadable)?,
            statements: CallStatements::new(tree),
            registered: FxHashMap::default(),
            tables: FxHashMap::default(),
            comments,
        })
    }

    fn register(&mut self, summary: &FileSummary, registration: Registration) {
        let (Location { path, span, .. }, row) = place(summary, registration.1);
        if *path != summary.path {
            return;
        }
        self.registered.entry((*span, None)).or_default().push(registration);
        let Some(row) = row else { return };
        self.registered.entry((*span, Some(row.index))).or_default().push(registration);
        if let Some(statement) = self.statements.find(*span) {
            self.tables.entry(statement.span()).or_insert_with(|| rows::written(statement));
        }
    }

    pub(super) fn row(&self, statement: Node, index: u32) -> Option<&WrittenRow<'t>> {
        self.tables.get(&statement.span())?.get(index as usize)
    }

    /// Every place where the text of this comment is written.
    pub(super) fn same_comments(&self, comment: Span) -> impl Iterator<Item = Span> {
        self.comments[&self.tree.text[comment.range()]].iter().copied()
    }
}

fn place(file: &FileSummary, subject: Subject) -> (&Location, Option<&Row>) {
    match subject {
        Subject::Test(index) => {
            let test = &file.tests[index as usize];
            (&test.location, test.row.as_deref())
        }
        Subject::Suite(index) => {
            let suite = &file.suites[index as usize];
            (&suite.location, suite.row.as_deref())
        }
        Subject::Hook(index) => (&file.hooks[index as usize].location, None),
    }
}
