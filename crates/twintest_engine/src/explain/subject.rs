//! Copies all that explaining a test needs out of its file, so that two files need not be open at once.

use super::code::Code;
use super::{Error, Explained, Place, Surrounding};
use crate::analysis::Analyzer;
use crate::collect::fixtures_of;
use crate::file::File;
use crate::fingerprint::Part;
use crate::key::Key;
use crate::location::Location;
use crate::summarize::Setting;
use crate::summarize::file_parts;
use crate::summary::Test;
use crate::syntax::Node;
use crate::verify::{Alone, Verdict};

/// The most tests of one line that are looked at.
const MAX_ROWS: usize = 500;

pub(super) struct Subject {
    /// The registering file, and the test's index in it.
    id: (Key, usize),
    pub(super) title: String,
    pub(super) test: Test,
    /// What `Test::apart` is when the test collides only with others of its file.
    usual_apart: Key,
    pub(super) is_type_test: bool,
    pub(super) code: Code,
    pub(super) surroundings: Vec<Surrounding>,
    pub(super) causes: Vec<Cause>,
}

/// Something that the checks on colliding tests found.
pub(super) struct Cause {
    pub(super) key: Key,
    /// Completes "the first test ...".
    pub(super) what: &'static str,
    pub(super) location: Location,
}

impl Subject {
    pub(super) fn is(&self, other: &Subject) -> bool {
        self.id == other.id
    }

    pub(super) fn explained(&self, count: usize, collides: bool) -> Explained {
        let mut test = self.test.clone();
        if !collides {
            test.update(|details| details.apart = self.usual_apart);
        }
        Explained {
            title: self.title.clone(),
            test,
            others: count - 1,
            is_type_test: self.is_type_test,
            surroundings: self.surroundings.clone(),
        }
    }
}

/// The tests at a place. It may be in a helper, whose tests some other file registers.
pub(super) fn find(
    analyzer: &Analyzer,
    place: &Place,
    with_code: bool,
) -> Result<Vec<Subject>, Error> {
    let own = analyzer.test_file(&place.path);
    let files = own.map_or(&analyzer.discovery.files[..], std::slice::from_ref);
    for file in files {
        match analyzer.open(file, |file, setting| subjects(file, setting, place, with_code)) {
            Err(why) if own.is_some() => return Err(Error::Unreadable(place.clone(), why)),
            Err(_) => {}
            Ok(projects) => {
                if let Some(found) = projects.into_iter().find(|it| !it.is_empty()) {
                    return Ok(found);
                }
            }
        }
    }
    Err(Error::NoTest(place.clone()))
}

fn subjects<'t>(
    mut file: File<'t>,
    setting: Setting<'t>,
    place: &Place,
    with_code: bool,
) -> Vec<Subject> {
    let tests = &file.summary.tests;
    let matching = |is_at: &dyn Fn(&Test) -> bool| {
        (0..tests.len()).filter(|&index| is_at(&tests[index])).take(MAX_ROWS).collect::<Vec<_>>()
    };
    let starts_here =
        matching(&|test| place.is_in(&test.location) && test.location.start.line == place.line);
    let rows = matching(&|test| {
        test.row.as_ref().and_then(|row| row.location.as_ref()).is_some_and(|it| place.is_in(it))
    });
    let around = matching(&|test| place.is_in(&test.location));
    let chosen =
        [starts_here, rows, around].into_iter().find(|it| !it.is_empty()).unwrap_or_default();

    let mut prints = file.fingerprints();
    let mut subjects: Vec<_> = (chosen.iter())
        .map(|&index| {
            let (test, origin, collector) =
                (&tests[index], file.origins.tests[index], &file.collection.host);
            let entry = &collector.tests[origin.index].entry;
            let mut parts = file_parts(collector, &mut prints, setting);
            for suite in collector.lineage(entry.parent) {
                parts.extend(suite.effects.iter().filter_map(|effect| prints.set_up_part(effect)));
                parts.extend(suite.hooks.iter().map(|hook| prints.hook_part(hook).0));
            }
            parts.extend(
                fixtures_of(collector, prints.heap, origin.index)
                    .iter()
                    .map(|it| prints.fixture_part(it).0),
            );
            parts.extend(prints.modifier_parts(entry));
            let is_alone = tests
                .iter()
                .filter(|other| other.keys_before_checks() == test.keys_before_checks())
                .count()
                == 1;
            let subject = Subject {
                id: (collector.file_key(), index),
                title: file.summary.full_title(test.suite, &test.title),
                test: test.clone(),
                usual_apart: Key::default(),
                is_type_test: origin.body.keeps_types(),
                code: if with_code {
                    Code::trace(&mut prints, origin.body)
                } else {
                    Code::default()
                },
                surroundings: parts.iter().map(surrounding).collect(),
                causes: Vec::new(),
            };
            (subject, is_alone)
        })
        .collect();
    drop(prints);

    let verdicts =
        if chosen.is_empty() { Vec::new() } else { file.verify(|index| chosen.contains(&index)) };
    for (subject, is_alone) in &mut subjects {
        let index = subject.id.1;
        subject.test = file.summary.tests[index].clone();
        subject.usual_apart = if *is_alone { Key::default() } else { subject.test.details().apart };
        if let Some((_, verdict)) = verdicts.iter().find(|(checked, _)| *checked == index) {
            subject.causes = causes(verdict, subject);
        }
    }
    subjects.into_iter().map(|(subject, _)| subject).collect()
}

fn surrounding(part: &Part<'_>) -> Surrounding {
    Surrounding {
        kind: part.kind,
        label: part.label.to_owned(),
        location: part.at.map(Node::location),
        key: part.key,
    }
}

fn causes(verdict: &Verdict<'_>, subject: &Subject) -> Vec<Cause> {
    let cause = |key, what, at: Node<'_>| Cause { key, what, location: at.location() };
    let alone = verdict.alone.map(|(why, at)| {
        let what = match why {
            Alone::Snapshot => "takes a snapshot that is stored under its own title",
            Alone::Concurrent => "runs at the same time as tests that share this state",
            Alone::Limit => "comes after code that is too large to check for shared state",
        };
        cause(subject.test.details().apart, what, at)
    });
    let title = verdict
        .reads_title
        .map(|at| cause(subject.test.details().apart, "reads its own title", at));
    let writes = verdict.writes.iter().map(|&(id, at)| cause(id, "starts from state that an earlier run of this code left behind, and that nothing resets", at));
    alone.into_iter().chain(title).chain(writes).collect()
}
