use super::member::Member;
use super::report::Report;
use super::{Rule, wording};
use crate::group::partition;

pub(super) const PAGE: &str = "\
Reports a test that does exactly what another test in its file does.

The copy costs time on every run and can catch nothing new. When the titles differ, it is often a
test that was pasted and never edited, so the case that its title promises is not tested at all.

## Example

```js
test('trims spaces', () => {
  expect(slug(' a ')).toBe('a')
})
test('trims tabs', () => {
  expect(slug(' a ')).toBe('a') // meant '\\ta\\t'
})
```

Titles, layout, comments and the names of variables make no difference. Hooks, fixtures, mocks,
timeouts and captured values do, and so does state that changes between the two tests. A row of a
table can be the copy of a plain test. Empty tests and stubs are never reported.

## Fix

Removes the copy. That is safe when the test that stays has the same full title and no comment is
lost. With another title it is unsafe: first see whether the test should be repaired.
";

const RULE: Rule = Rule::DuplicateTest;

pub(super) fn check<'a>(report: &mut Report<'a>, twins: &[Member<'a>]) {
    for in_file in partition(report.outside_copies(twins), Member::path) {
        let declarations: Vec<_> = partition(in_file, Member::declaration)
            .map(|rows| Report::spokesman(RULE, &rows))
            .collect();
        let Some(tests) = report.admit(RULE, &declarations) else { continue };
        let claim = format!("{} tests run the same code", tests.len());
        let remedy = if tests.iter().any(|test| test.row().is_some()) {
            "keep one test or row and remove the rest"
        } else {
            "keep one and remove the rest"
        };
        let (message, action) = wording::copies(RULE, &tests, &claim, remedy);
        report.add(RULE, &tests, message, action);
    }
}
