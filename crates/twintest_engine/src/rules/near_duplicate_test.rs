use super::report::Report;
use super::{Rule, lookalikes, wording};

pub(super) const PAGE: &str = "\
Reports tests in one file that do the same things, written differently.

They become the same once a constant that is read only once is written where it is read, or
independent statements change places. That is likely to be a copy but is not proof of one, so the
rule asks only for a review.

## Example

```js
test('hyphenates', () => {
  const result = slug('a b')
  expect(result).toBe('a-b')
})
test('joins words', () => {
  expect(slug('a b')).toBe('a-b')
})
```

A constant is never moved past a call, a write or an `await`, and two calls on one object never
change places.

## Fix

None: the order or the extra step may be what one of the tests is about.
";

const RULE: Rule = Rule::NearDuplicateTest;

pub(super) fn check(report: &mut Report) {
    for group in report.in_each_file(|file| lookalikes::find(file, |test| test.details().normal)) {
        let Some(tests) = lookalikes::admit(report, RULE, &group) else { continue };
        let message = format!(
            "{} tests differ only in a temporary constant or the order of independent steps{}",
            tests.len(),
            wording::skipped(RULE, &tests)
        );
        let action = "review them: if the difference is not what they test, keep one";
        report.add(RULE, &tests, message, action);
    }
}
