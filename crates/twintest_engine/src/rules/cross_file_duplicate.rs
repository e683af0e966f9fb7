use rustc_hash::FxHashSet;

use super::member::Member;
use super::report::Report;
use super::{Rule, wording};
use crate::group::partition;

pub(super) const PAGE: &str = "\
Reports a test that does exactly what a test in another file does.

Such copies are left behind when a file is split or a module moves. They run twice, and they drift
apart when only one is updated.

## Example

```js
// slug.test.js
test('lowercases', () => expect(slug('Hello')).toBe('hello'))

// url.test.js
test('makes a path', () => expect(slug('Hello')).toBe('hello'))
```

Both files must import and mock the same modules and run under the same settings. Imports agree when
they reach the same file, however the path is spelled. A shared helper that two files call is not a
copy of itself. One test stands for each file; copies inside a file belong to `duplicate-test`.

## Fix

Removes the copy. That is always unsafe, because a run of its file alone then checks less.
";

const RULE: Rule = Rule::CrossFileDuplicate;

pub(super) fn check<'a>(report: &mut Report<'a>, twins: &[Member<'a>]) {
    let mut declarations = FxHashSet::default();
    let mut one_for_each_file = Vec::new();
    for in_file in partition(report.outside_copies(twins), Member::path) {
        // A file that shares a helper's test with an earlier one is already linked to the group.
        if !in_file.iter().any(|test| declarations.contains(&test.declaration())) {
            one_for_each_file.push(Report::spokesman(RULE, &in_file));
        }
        declarations.extend(in_file.iter().map(Member::declaration));
    }
    let Some(tests) = report.admit(RULE, &one_for_each_file) else { return };
    let claim = format!("tests in {} files run the same code", tests.len());
    let remedy = "keep the test in the file where it belongs and remove the rest";
    let (message, action) = wording::copies(RULE, &tests, &claim, remedy);
    report.add(RULE, &tests, message, action);
}
