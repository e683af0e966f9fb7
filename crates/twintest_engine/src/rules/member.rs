//! One view of tests, suites and hooks, so that the rules can treat them alike.

use std::path::Path;

use super::{Rule, RuleSet};
use crate::finding::{Participant, Subject};
use crate::key::Key;
use crate::location::Location;
use crate::summary::{FileSummary, Hook, Row, Suite, Test};

/// A summary and its index in the analysis.
#[derive(Clone, Copy)]
pub(super) struct File<'a> {
    pub(super) index: usize,
    pub(super) summary: &'a FileSummary,
}

/// One registration of a test, suite or hook.
#[derive(Clone, Copy)]
pub(super) struct Member<'a> {
    pub(super) file: File<'a>,
    pub(super) subject: Subject,
    /// What a user could delete: a declaration, or one row of it. The rows of an enclosing suite,
    /// a second project and the callers of a helper all register the same site again.
    pub(super) site: Key,
}

enum View<'a> {
    Test(&'a Test),
    Suite(&'a Suite),
    Hook(&'a Hook),
}

impl<'a> File<'a> {
    pub(super) fn all(files: &'a [FileSummary]) -> impl Iterator<Item = File<'a>> {
        files.iter().enumerate().map(|(index, summary)| File { index, summary })
    }

    pub(super) fn tests(self) -> impl Iterator<Item = (Member<'a>, &'a Test)> {
        let mut previous = None;
        let mut turn = 0;
        (0..).zip(&self.summary.tests).map(move |(index, test)| {
            // A loop around a single test is a table in all but spelling.
            let place = Some((test.declaration, test.suite));
            turn = if std::mem::replace(&mut previous, place) == place { turn + 1 } else { 0 };
            let site = test.declaration.then(test.row.as_deref().map_or(Key(turn), row_site));
            (Member { file: self, subject: Subject::Test(index), site }, test)
        })
    }

    pub(super) fn suites(self) -> impl Iterator<Item = (Member<'a>, &'a Suite)> {
        (0..).zip(&self.summary.suites).map(move |(index, suite)| {
            (Member { file: self, subject: Subject::Suite(index), site: suite_site(suite) }, suite)
        })
    }

    pub(super) fn hook(self, index: usize) -> Member<'a> {
        let Location { path, span, .. } = &self.summary.hooks[index].location;
        let site = Key::of(path.as_os_str().as_encoded_bytes()).then(u64::from(span.start));
        Member { file: self, subject: Subject::Hook(index as u32), site }
    }
}

fn row_site(row: &Row) -> Key {
    let written_at = row.location.as_ref().map_or(0, |location| location.span.start);
    Key(row.index.into()).then(u64::from(written_at))
}

fn suite_site(suite: &Suite) -> Key {
    suite.declaration.then(suite.row.as_deref().map_or(Key::default(), row_site))
}

impl<'a> Member<'a> {
    fn view(&self) -> View<'a> {
        let file = self.file.summary;
        match self.subject {
            Subject::Test(index) => View::Test(&file.tests[index as usize]),
            Subject::Suite(index) => View::Suite(&file.suites[index as usize]),
            Subject::Hook(index) => View::Hook(&file.hooks[index as usize]),
        }
    }

    /// The test itself, or the tests of a suite.
    pub(super) fn tests(&self) -> &'a [Test] {
        match self.view() {
            View::Test(test) => std::slice::from_ref(test),
            View::Suite(Suite { tests, .. }) => {
                &self.file.summary.tests[tests.start as usize..tests.end as usize]
            }
            View::Hook(_) => &[],
        }
    }

    /// The registering file. Two projects' summaries of it have the same one.
    pub(super) fn path(&self) -> &'a Path {
        &self.file.summary.path
    }

    pub(super) fn location(&self) -> &'a Location {
        match self.view() {
            View::Test(test) => &test.location,
            View::Suite(suite) => &suite.location,
            View::Hook(hook) => &hook.location,
        }
    }

    pub(super) fn declaration(&self) -> Key {
        match self.view() {
            View::Test(test) => test.declaration,
            View::Suite(suite) => suite.declaration,
            View::Hook(_) => self.site,
        }
    }

    pub(super) fn row(&self) -> Option<&'a Row> {
        match self.view() {
            View::Test(test) => test.row.as_deref(),
            View::Suite(suite) => suite.row.as_deref(),
            View::Hook(_) => None,
        }
    }

    pub(super) fn parent(&self) -> Option<u32> {
        match self.view() {
            View::Test(test) => test.suite,
            View::Suite(suite) => suite.parent,
            View::Hook(hook) => hook.suite,
        }
    }

    /// The sites of the suites around it.
    pub(super) fn enclosing_sites(&self) -> impl Iterator<Item = Key> + use<'a> {
        self.file.summary.ancestors(self.parent()).map(suite_site)
    }

    pub(super) fn is_inert(&self) -> bool {
        match self.view() {
            View::Test(test) => test.inert,
            View::Suite(_) => self.tests().iter().all(|test| test.inert),
            View::Hook(_) => false,
        }
    }

    pub(super) fn is_disabled(&self, rule: Rule) -> bool {
        let own: RuleSet = match self.view() {
            View::Test(test) => test.disabled,
            View::Suite(suite) => suite.disabled,
            View::Hook(hook) => return hook.disabled.contains(rule),
        };
        own.contains(rule) || self.tests().iter().all(|test| test.disabled.contains(rule))
    }

    /// The title without those of the enclosing suites.
    pub(super) fn own_title(&self) -> &'a str {
        match self.view() {
            View::Test(test) => &test.title.text,
            View::Suite(suite) => &suite.title.text,
            View::Hook(hook) => hook.kind.name(),
        }
    }

    pub(super) fn title(&self) -> String {
        let suites = self.file.summary.ancestors(self.parent()).map(|suite| &*suite.title.text);
        let mut parts: Vec<&str> = std::iter::once(self.own_title()).chain(suites).collect();
        parts.reverse();
        parts.join(" > ")
    }

    /// Where a finding of `rule` points. The rows of one table can be told apart only by where
    /// they are written.
    pub(super) fn location_for(&self, rule: Rule) -> &'a Location {
        let row = self.row().filter(|_| rule == Rule::DuplicateEachRow);
        row.and_then(|row| row.location.as_ref()).unwrap_or(self.location())
    }

    pub(super) fn participant(&self, rule: Rule) -> Participant {
        Participant {
            file: self.file.index,
            subject: self.subject,
            location: self.location_for(rule).clone(),
            title: self.title(),
            inert: self.is_inert(),
        }
    }
}
