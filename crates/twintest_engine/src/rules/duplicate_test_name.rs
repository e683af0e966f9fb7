use rustc_hash::{FxHashMap, FxHashSet};

use super::member::{File, Member};
use super::report::Report;
use super::{Rule, wording};
use crate::group::{collisions, varies};
use crate::key::Key;
use crate::reason::Reason;

pub(super) const PAGE: &str = "\
Reports tests in one file that have the same full title.

When one of them fails, the report does not say which. They cannot be run apart by name, and their
snapshots are told apart only by their order.

## Example

```js
describe('slug', () => {
  test('works', () => expect(slug('Hello')).toBe('hello'))
  test('works', () => expect(slug(' a ')).toBe('a'))
})
```

Titles are compared as the runner prints them, so the rows of a table and the turns of a loop count.
Titles known only at run time, and tests in opposite branches of a condition, are not reported.
Neither are tests that another rule already reports as copies of each other.

## Fix

None: only you know what sets the tests apart.
";

const RULE: Rule = Rule::DuplicateTestName;

pub(super) fn check(report: &mut Report) {
    for namesakes in report.in_each_file(namesakes) {
        let mut copies = FxHashSet::default();
        let mut namesakes = report.outside_copies(&namesakes);
        namesakes.retain(|test| {
            !report.is_called_redundant(test) || copies.insert(test.tests()[0].identity())
        });
        for together in registered_together(namesakes) {
            let Some(tests) = report.admit(RULE, &together) else { continue };
            let title = wording::quote(tests[0].own_title());
            let skipped = wording::skipped(RULE, &tests);
            let message = format!("{} tests are titled {title}{skipped}", tests.len());
            let action = if varies(&tests, Member::declaration) {
                "say in each title what sets that test apart"
            } else {
                "put a value that differs between them into the title"
            };
            report.add(RULE, &tests, message, action);
        }
    }
}

fn namesakes(file: File<'_>) -> Vec<Vec<Member<'_>>> {
    // For each suite whose titles are all known, what the titles inside it start with.
    let mut prefixes: Vec<Option<String>> = Vec::with_capacity(file.summary.suites.len());
    fn prefix(prefixes: &[Option<String>], suite: Option<u32>) -> Option<&str> {
        suite.map_or(Some(""), |suite| prefixes[suite as usize].as_deref())
    }
    for suite in &file.summary.suites {
        let outer = prefix(&prefixes, suite.parent).filter(|_| suite.title.known);
        prefixes.push(outer.map(|outer| [outer, &suite.title.text, " > "].concat()));
    }
    let mut title = String::new();
    collisions(file.tests().filter_map(|(member, test)| {
        let is_benchmark = test.exclusion.as_ref().is_some_and(|it| it.reason == Reason::Benchmark);
        let prefix = prefix(&prefixes, test.suite).filter(|_| test.title.known && !is_benchmark)?;
        title.clear();
        title.extend([prefix, &test.title.text]);
        Some((Key::of(&title), member))
    }))
}

/// Splits tests so that no set holds both sides of a condition.
fn registered_together(tests: Vec<Member<'_>>) -> impl Iterator<Item = Vec<Member<'_>>> {
    let mut sets: Vec<(FxHashMap<Key, bool>, Vec<Member>)> = Vec::new();
    for test in tests {
        let conditions = &test.tests()[0].details().conditions;
        let fits = sets.iter().position(|(sides, _)| {
            conditions.iter().all(|(condition, side)| sides.get(condition) != Some(&!side))
        });
        let (sides, members) = match fits {
            Some(index) => &mut sets[index],
            None => sets.push_mut(Default::default()),
        };
        sides.extend(conditions.iter().copied());
        members.push(test);
    }
    sets.into_iter().map(|(_, members)| members)
}
