//! Says in the user's terms what a test is compared by, and why two do or do not match.
//!
//! It reads the tokens, parts and verdicts that the keys were made from, so it cannot disagree
//! with them.

mod code;
mod subject;

use std::path::PathBuf;

use crate::analysis::Analyzer;
pub use crate::fingerprint::PartKind;
use crate::key::Key;
use crate::location::Location;
use crate::summary::{Exclusion, Test};
use subject::Subject;

/// A line of a file. The path is absolute.
#[derive(Clone, Debug)]
pub struct Place {
    pub path: PathBuf,
    pub line: u32,
}

#[derive(Clone, Debug)]
pub enum Error {
    /// No test that a runner would register covers the line.
    NoTest(Place),
    /// Both places name the same test.
    SameTest(Place),
    Unreadable(Place, Exclusion),
}

#[derive(Clone, Debug)]
pub struct Explanation {
    /// One for each place.
    pub tests: Vec<Explained>,
    /// With two places, all that sets the tests apart. Twins have none.
    pub differences: Vec<Difference>,
}

#[derive(Clone, Debug)]
pub struct Explained {
    /// The full title.
    pub title: String,
    /// Its keys, its place, and why it was left out if it was.
    pub test: Test,
    /// How many more tests the line stands for, as rows of a table or turns of a loop.
    pub others: usize,
    /// Whether its types are compared.
    pub is_type_test: bool,
    /// Its context and then its modifiers.
    pub surroundings: Vec<Surrounding>,
}

/// One hook, mock, fixture, import or modifier.
#[derive(Clone, Debug)]
pub struct Surrounding {
    pub kind: PartKind,
    /// A name such as that of a fixture or an option. May be empty. Untrusted text.
    pub label: String,
    pub location: Option<Location>,
    key: Key,
}

#[derive(Clone, Debug)]
pub struct Difference {
    /// A sentence without a full stop. It may quote code, so it is untrusted text.
    pub message: String,
    /// What to show for the first test and for the second.
    pub sides: [Option<Location>; 2],
}

/// Explains the test at one place, or compares those at two.
pub fn explain(analyzer: &Analyzer, places: &[Place]) -> Result<Explanation, Error> {
    let is_pair = places.len() == 2;
    let candidates = analyzer.install(|| {
        places
            .iter()
            .map(|place| subject::find(analyzer, place, is_pair))
            .collect::<Result<Vec<_>, _>>()
    })?;
    let [first, second] = &candidates[..] else {
        let tests = candidates.iter().map(|it| it[0].explained(it.len(), false)).collect();
        return Ok(Explanation { tests, differences: Vec::new() });
    };
    // A line may stand for many rows. The pair that comes nearest to matching is the one meant.
    let pairs =
        first.iter().flat_map(|a| second.iter().map(move |b| (a, b))).filter(|(a, b)| !a.is(b));
    let distance = |(a, b): &(&Subject, &Subject)| {
        (a.test.identity() != b.test.identity(), a.test.keys.alpha != b.test.keys.alpha)
    };
    let (a, b) = pairs.min_by_key(distance).ok_or_else(|| Error::SameTest(places[1].clone()))?;
    let collide = a.test.keys_before_checks().is_some()
        && a.test.keys_before_checks() == b.test.keys_before_checks();
    Ok(Explanation {
        tests: vec![a.explained(first.len(), collide), b.explained(second.len(), collide)],
        differences: differences([a, b], collide),
    })
}

fn differences(tests: [&Subject; 2], collide: bool) -> Vec<Difference> {
    let mut found = Vec::new();
    for (side, subject) in tests.into_iter().enumerate() {
        let location = || Some(subject.test.location.clone());
        if let Some(exclusion) = &subject.test.exclusion {
            let message = format!(
                "the {} test is left out, because {}",
                ordinal(side),
                exclusion.reason.why()
            );
            found.push(one_sided(side, message, exclusion.location.clone().or_else(location)));
        } else if subject.test.trivial {
            found.push(one_sided(
                side,
                format!("the {} test is empty or a stub", ordinal(side)),
                location(),
            ));
        }
    }
    if tests[0].test.keys.alpha != tests[1].test.keys.alpha {
        found.push(code::first_difference(tests));
    }
    found.extend(surroundings(tests));
    if collide && tests[0].test.details().apart != tests[1].test.details().apart {
        for (side, subject) in tests.into_iter().enumerate() {
            let own = subject
                .causes
                .iter()
                .filter(|cause| tests[1 - side].causes.iter().all(|other| other.key != cause.key));
            let own = own.take(3).map(|cause| {
                one_sided(
                    side,
                    format!("the {} test {}", ordinal(side), cause.what),
                    Some(cause.location.clone()),
                )
            });
            found.extend(own);
        }
    }
    found
}

/// For each kind of part, those that only one test has, or else a difference in their order.
fn surroundings(tests: [&Subject; 2]) -> Vec<Difference> {
    let mut kinds: Vec<_> = Vec::new();
    for part in tests.iter().flat_map(|it| &it.surroundings) {
        kinds.extend((!kinds.contains(&part.kind)).then_some(part.kind));
    }
    let mut found = Vec::new();
    for kind in kinds {
        let [a, b] = tests
            .map(|it| it.surroundings.iter().filter(|part| part.kind == kind).collect::<Vec<_>>());
        let Some(index) = (0..a.len().max(b.len()))
            .find(|&at| a.get(at).map(|it| it.key) != b.get(at).map(|it| it.key))
        else {
            continue;
        };
        let only = |own: &[&Surrounding], other: &[&Surrounding]| {
            own.iter()
                .find(|it| other.iter().all(|other| other.key != it.key))
                .map(|&it| it.clone())
        };
        let at = |part: Option<&&Surrounding>| part.and_then(|it| it.location.clone());
        found.push(match [only(&a, &b), only(&b, &a)] {
            [Some(a), Some(b)] if a.label == b.label => Difference {
                message: format!("their {} differs", a.name()),
                sides: [a.location, b.location],
            },
            [Some(a), Some(b)] => Difference {
                message: format!(
                    "the first test has the {}, and the second the {}",
                    a.name(),
                    b.name()
                ),
                sides: [a.location, b.location],
            },
            [Some(part), None] => {
                one_sided(0, format!("only the first test has this {}", part.name()), part.location)
            }
            [None, Some(part)] => one_sided(
                1,
                format!("only the second test has this {}", part.name()),
                part.location,
            ),
            [None, None] => Difference {
                message: format!("a {} is repeated or comes in another order", kind.name()),
                sides: [at(a.get(index)), at(b.get(index))],
            },
        });
    }
    found
}

fn one_sided(side: usize, message: String, location: Option<Location>) -> Difference {
    let mut sides = [None, None];
    sides[side] = location;
    Difference { message, sides }
}

fn ordinal(side: usize) -> &'static str {
    ["first", "second"][side]
}

impl Surrounding {
    /// Such as "`beforeEach` hook" or "fixture `db`".
    pub fn name(&self) -> String {
        if self.label.is_empty() {
            self.kind.name()
        } else {
            format!("{} `{}`", self.kind.name(), self.label)
        }
    }
}

impl PartKind {
    fn name(self) -> String {
        match self {
            PartKind::Config => "runner config",
            PartKind::Environment => "environment comment",
            PartKind::Import => "import",
            PartKind::Mock => "module mock",
            PartKind::SetUp => "set-up code",
            PartKind::Fixture => "fixture",
            PartKind::Hook(kind) => return format!("`{}` hook", kind.name()),
            PartKind::Option => "option",
            PartKind::Condition => "condition",
        }
        .to_owned()
    }
}

impl Place {
    fn is_in(&self, location: &Location) -> bool {
        *location.path == *self.path
            && (location.start.line..=location.end.line).contains(&self.line)
    }
}
