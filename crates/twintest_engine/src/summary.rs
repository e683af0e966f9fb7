//! What a test file leaves behind once its text and tree are dropped.
//!
//! Rules and reporters read only this. Indices point into the lists of the same summary.

use std::path::Path;
use std::sync::Arc;

use crate::finding::{Participant, Rewrite, Subject, TablePreview};
use crate::key::Key;
use crate::location::Location;
use crate::reason::Reason;
use crate::refusal::Refusal;
use crate::rule::RuleSet;

/// One test file as one project runs it. A file that two projects run has two summaries.
#[derive(Clone, Debug)]
pub struct FileSummary {
    /// The registering file.
    pub path: Arc<Path>,
    /// In the order they run.
    pub tests: Vec<Test>,
    /// Parents come before their children. The file itself is not a suite.
    pub suites: Vec<Suite>,
    /// One for each registration, so a hook in a suite table is here once for each row. Those
    /// of one suite that run after its tests are listed last first.
    pub hooks: Vec<Hook>,
    pub hook_order: HookOrder,
    /// The runs of neighbouring tests that are worth a table.
    pub tables: Vec<Tabulation>,
    /// Trouble with the file as a whole.
    pub exclusion: Option<Exclusion>,
}

/// The keys of a body that rules read.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct BodyKeys {
    pub alpha: Key,
    pub structural: Key,
}

/// A title without those of the enclosing suites.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Title {
    /// What cannot be worked out stands as it is written.
    pub text: Box<str>,
    pub known: bool,
}

#[derive(Clone, Debug)]
pub struct Test {
    pub title: Title,
    /// The call that declares the test. It may be in another file than the registering one.
    pub location: Location,
    pub suite: Option<u32>,
    pub row: Option<Box<Row>>,
    /// Equal for the rows of a table, the turns of a loop and two calls of one helper, in any file.
    pub declaration: Key,
    pub keys: BodyKeys,
    pub context: Key,
    /// Whether the checks on colliding tests have run on it.
    pub is_checked: bool,
    /// The modifiers without the row.
    pub modifiers: Key,
    /// Read through `details`.
    pub(crate) details: Option<Box<Details>>,
    pub trivial: bool,
    pub has_events: bool,
    /// Skipped or todo, itself or through a suite.
    pub inert: bool,
    /// Marked `only`, itself or through a suite.
    pub focused: bool,
    /// The rules that comments turn off for it, its row, its suites or its file.
    pub disabled: RuleSet,
    pub exclusion: Option<Box<Exclusion>>,
}

/// What few tests have, kept apart so that the others stay small.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Details {
    /// What the checks on colliding tests found. Zero when nothing sets the test apart.
    pub apart: Key,
    /// No rule reads it, so it is zero unless `Options::behavior_keys` is set.
    pub behavior: Key,
    /// The unknown conditions that the test registers under, each with its side.
    pub conditions: Vec<(Key, bool)>,
    /// `alpha` after inlining and swapping. Set only where another test of the file may share it.
    pub normal: Option<Key>,
    /// The body's statements. Empty unless `subsumed-test` is on.
    pub steps: Vec<Step>,
}

static NO_DETAILS: Details = Details {
    apart: Key(0),
    behavior: Key(0),
    conditions: Vec::new(),
    normal: None,
    steps: Vec::new(),
};

/// The row of an `each` or `for` table that a test or suite stands for.
#[derive(Clone, Debug)]
pub struct Row {
    /// Equal for the rows that one call registered.
    pub table: u32,
    pub index: u32,
    pub content: Key,
    /// Where the row is written, when the table lists it.
    pub location: Option<Location>,
}

/// One statement of a body.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Step {
    pub alpha: Key,
    pub asserts: bool,
    /// An assertion that calls nothing.
    pub passive: bool,
}

#[derive(Clone, Debug)]
pub struct Suite {
    pub title: Title,
    pub location: Location,
    pub parent: Option<u32>,
    pub row: Option<Box<Row>>,
    pub declaration: Key,
    /// It stands for a test, and holds its subtests.
    pub is_test: bool,
    /// Its tests, nested ones included.
    pub tests: std::ops::Range<u32>,
    pub inert: bool,
    pub disabled: RuleSet,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum HookKind {
    AroundAll,
    BeforeAll,
    AroundEach,
    BeforeEach,
    AfterEach,
    AfterAll,
}

/// The order in which the hooks of one kind in one suite run.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum HookOrder {
    /// As written before a test, and reversed after it.
    #[default]
    Stack,
    AsWritten,
    /// All at once, or in an order that is not known.
    Unordered,
}

#[derive(Clone, Debug)]
pub struct Hook {
    pub kind: HookKind,
    pub location: Location,
    pub suite: Option<u32>,
    pub keys: BodyKeys,
    /// Zero unless `Options::behavior_keys` is set.
    pub behavior: Key,
    /// Its timeout, and the unknown conditions that it registers under.
    pub modifiers: Key,
    pub trivial: bool,
    /// Running it twice in a row is the same as running it once.
    pub idempotent: bool,
    pub disabled: RuleSet,
}

/// Neighbouring tests and the table that they could be.
#[derive(Clone, Debug)]
pub struct Tabulation {
    pub tests: std::ops::Range<u32>,
    pub preview: TablePreview,
    pub(crate) rewrite: Result<Rewrite, Refusal>,
}

/// Something that was given up on.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Exclusion {
    pub reason: Reason,
    /// The construct that caused it.
    pub location: Option<Location>,
    /// What the reason leaves unsaid, such as a parser's message. May be empty. Untrusted text.
    pub detail: Box<str>,
}

/// A file that was not analyzed, or a config that was not read in full.
#[derive(Clone, Debug)]
pub struct Notice {
    pub path: Arc<Path>,
    pub exclusion: Exclusion,
}

impl Exclusion {
    pub(crate) fn new(reason: Reason, detail: impl Into<Box<str>>) -> Exclusion {
        Exclusion { reason, location: None, detail: detail.into() }
    }

    pub(crate) fn at(reason: Reason, location: Location) -> Exclusion {
        Exclusion { reason, location: Some(location), detail: "".into() }
    }
}

impl FileSummary {
    pub fn new(path: Arc<Path>, exclusion: Option<Exclusion>) -> FileSummary {
        FileSummary {
            path,
            tests: Vec::new(),
            suites: Vec::new(),
            hooks: Vec::new(),
            hook_order: HookOrder::default(),
            tables: Vec::new(),
            exclusion,
        }
    }

    /// What a participant of this file stands for: a suite for its tests, and anything else for itself.
    pub fn members(&self, participant: &Participant) -> impl Iterator<Item = Subject> + use<> {
        let (tests, itself) = match participant.subject {
            Subject::Suite(suite) => (self.suites[suite as usize].tests.clone(), None),
            subject => (0..0, Some(subject)),
        };
        tests.map(Subject::Test).chain(itself)
    }

    pub(crate) fn has_same_tests(&self, other: &FileSummary) -> bool {
        let outline =
            |test: &Test| (test.keys.alpha, test.context, test.modifiers, test.location.span);
        self.tests.iter().map(outline).eq(other.tests.iter().map(outline))
    }

    /// `suite` and the suites around it, innermost first.
    pub fn ancestors(&self, suite: Option<u32>) -> impl Iterator<Item = &Suite> {
        let get = |index: Option<u32>| Some(&self.suites[index? as usize]);
        std::iter::successors(get(suite), move |suite| get(suite.parent))
    }

    pub(crate) fn is_subtest(&self, test: &Test) -> bool {
        self.ancestors(test.suite).any(|suite| suite.is_test)
    }

    /// The titles of `suite` and its ancestors and then `own`, joined with ` > `.
    pub fn full_title(&self, suite: Option<u32>, own: &Title) -> String {
        let mut parts = vec![&*own.text];
        parts.extend(self.ancestors(suite).map(|suite| &*suite.title.text));
        parts.reverse();
        parts.join(" > ")
    }
}

impl Test {
    pub fn details(&self) -> &Details {
        self.details.as_deref().unwrap_or(&NO_DETAILS)
    }

    pub(crate) fn update(&mut self, change: impl FnOnce(&mut Details)) {
        let mut details = self.details.take().map(|details| *details).unwrap_or_default();
        change(&mut details);
        self.details = (details != NO_DETAILS).then(|| Box::new(details));
    }

    pub fn comparable(&self) -> bool {
        self.exclusion.is_none()
    }

    /// The `contextKey` that is printed.
    pub fn context_key(&self) -> Key {
        if self.details().apart == Key::default() {
            self.context
        } else {
            self.context.then(self.details().apart)
        }
    }

    /// The `modifierKey` that is printed.
    pub fn modifier_key(&self) -> Key {
        self.row.as_ref().map_or(self.modifiers, |row| self.modifiers.then(row.content))
    }

    /// Equal for tests that are twins unless the checks on colliding tests set them apart.
    pub(crate) fn keys_before_checks(&self) -> Option<Key> {
        (self.comparable() && !self.trivial)
            .then(|| self.keys.alpha.then(self.context).then(self.modifiers))
    }

    /// Equal for twins. `None` for a test that can have no twin.
    pub fn identity(&self) -> Option<Key> {
        Some(self.keys_before_checks()?.then(self.details().apart))
    }
}

impl HookKind {
    pub fn name(self) -> &'static str {
        match self {
            HookKind::AroundAll => "aroundAll",
            HookKind::BeforeAll => "beforeAll",
            HookKind::AroundEach => "aroundEach",
            HookKind::BeforeEach => "beforeEach",
            HookKind::AfterEach => "afterEach",
            HookKind::AfterAll => "afterAll",
        }
    }

    pub fn runs_for_each_test(self) -> bool {
        matches!(self, HookKind::AroundEach | HookKind::BeforeEach | HookKind::AfterEach)
    }
}
