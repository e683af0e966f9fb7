use super::member::Member;
use super::report::Report;
use super::{Rule, wording};
use crate::finding::Subject;
use crate::group::collisions;

pub(super) const PAGE: &str = "\
Reports rows of one table that run the same case.

A long table hides a repeated row well. When the labels differ, the row was often pasted and its
values never changed.

## Example

```js
test.each([
  ['capitals', 'Hello', 'hello'],
  ['spaces', 'a b', 'a-b'],
  ['mixed case', 'Hello', 'hello'],
])('%s', (_label, input, expected) => {
  expect(slug(input)).toBe(expected)
})
```

A cell that only the title uses makes no difference. Rows of a suite table are reported when all
their tests are the same.

## Fix

Removes the row and leaves the table. That is safe when the row that stays has the same title and no
other title changes, as one that holds the row's number would.
";

const RULE: Rule = Rule::DuplicateEachRow;

pub(super) fn check<'a>(report: &mut Report<'a>, twins: &[Member<'a>]) {
    if !report.wants(&[RULE]) {
        return;
    }
    let by_table = report.outside_copies(twins).into_iter().filter_map(|member| {
        Some(((member.file.index, member.declaration(), member.row()?.table), member))
    });
    for rows in collisions(by_table) {
        if matches!(rows[0].subject, Subject::Suite(_)) {
            report.withhold_copies(RULE, &rows);
        }
        let Some(rows) = report.admit(RULE, &rows) else { continue };
        let claim = format!("{} rows run the same case", rows.len());
        let (message, action) =
            wording::copies(RULE, &rows, &claim, "keep one row and remove the rest");
        report.add(RULE, &rows, message, action);
    }
}
