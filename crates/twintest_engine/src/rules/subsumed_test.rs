use std::cmp::Reverse;

use rustc_hash::FxHashMap;

use super::member::{File, Member};
use super::report::Report;
use super::{Rule, lookalikes, wording};
use crate::group::{partition, unique};
use crate::key::Key;
use crate::summary::{Step, Test};

pub(super) const PAGE: &str = "\
Reports a test whose steps are the opening steps of a longer test.

Whenever the shorter test fails, so does the longer one. The rule is off by default, because a short
test that pins down one step often earns its place: it says sooner and more plainly what broke.

## Example

```js
test('adds', () => {
  cart.add('tea')
  expect(cart.items).toEqual(['tea'])
})
test('adds and clears', () => {
  cart.add('tea')
  expect(cart.items).toEqual(['tea'])
  cart.clear()
  expect(cart.items).toEqual([])
})
```

The shorter test must assert something. The longer one may put assertions that call nothing among
the shared steps, but no other step, and it must not be skipped while the shorter one runs.

## Fix

None. Remove the shorter test, or drop the repeated assertions from the longer one.
";

const RULE: Rule = Rule::SubsumedTest;

/// How many tests that share a test's rarest step are tried, which keeps the search linear.
const MOST_CANDIDATES: usize = 64;

pub(super) fn check(report: &mut Report) {
    for group in report.in_each_file(groups) {
        let longest = group[0];
        let has_longest = |tests: &[Member]| tests[0].site == longest.site;
        let group = unique(report.outside_copies(&group), Member::declaration);
        let Some(tests) = report.admit_if(RULE, &group, has_longest) else { continue };
        let shorter = match &tests[1..] {
            [one] => format!("{} does", wording::quote(one.own_title())),
            many => format!("{} shorter tests do", many.len()),
        };
        let (longer, skipped) =
            (wording::quote(longest.own_title()), wording::skipped(RULE, &tests));
        let message = format!("{longer} already does everything that {shorter}{skipped}");
        let action = "review them: a shorter test may go, unless it explains a failure better";
        report.add(RULE, &tests, message, action);
    }
}

/// Each group is a test and then the tests that it subsumes.
fn groups(file: File<'_>) -> Vec<Vec<Member<'_>>> {
    let mut tests = unique(file.tests(), |(_, test)| test.identity());
    tests.sort_by_key(|(_, test)| Reverse(test.details().steps.len()));

    // Longer tests are indexed first, and a subsumed test never is, so a chain is one group.
    let mut index = FxHashMap::<Key, Vec<(Member, &Test)>>::default();
    let mut pairs = Vec::new();
    for (member, test) in tests {
        let Some(surroundings) = lookalikes::surroundings(test) else { continue };
        let holders = |step| index.get(&step).map_or(&[][..], Vec::as_slice);
        let rarest = placed_steps(surroundings, test).map(holders).min_by_key(|it| it.len());
        let mut candidates = rarest.unwrap_or_default().iter().take(MOST_CANDIDATES);
        match candidates.find(|(_, longer)| subsumes(longer, test)) {
            Some((longer, _)) => pairs.push((*longer, member)),
            None => placed_steps(surroundings, test)
                .for_each(|step| index.entry(step).or_default().push((member, test))),
        }
    }
    partition(pairs, |(longer, _)| longer.subject)
        .map(|pairs| std::iter::once(pairs[0].0).chain(pairs.iter().map(|pair| pair.1)).collect())
        .collect()
}

/// Each step together with everything before it that can change what it sees.
fn placed_steps(surroundings: Key, test: &Test) -> impl Iterator<Item = Key> {
    test.details().steps.iter().scan(surroundings, |before, step| {
        let placed = before.then(step.alpha);
        if !step.passive {
            *before = placed;
        }
        Some(placed)
    })
}

fn subsumes(longer: &Test, shorter: &Test) -> bool {
    let mut steps = longer.details().steps.iter();
    let comes_next = |wanted: &Step| {
        let next = steps.find(|step| step.alpha == wanted.alpha || !step.passive);
        next.is_some_and(|step| step.alpha == wanted.alpha)
    };
    longer.details().steps.len() > shorter.details().steps.len()
        && longer.declaration != shorter.declaration
        && (shorter.inert || !longer.inert)
        && shorter.details().steps.iter().any(|step| step.asserts)
        && shorter.details().steps.iter().all(comes_next)
}
