use super::member::Member;
use super::report::Report;
use super::{Rule, Severity, lookalikes, wording};
use crate::finding::{Subject, TablePreview};
use crate::key::Key;
use crate::options::Options;
use crate::summary::{FileSummary, Tabulation, Test};

pub(super) const PAGE: &str = "\
Reports tests in one file that differ only in literal values.

None of them is redundant. As a table, the steps are written once, the cases can be read side by
side, and a new case is one more row.

## Example

```js
test('lowercases', () => expect(slug('Hello')).toBe('hello'))
test('trims', () => expect(slug(' a ')).toBe('a'))
test('hyphenates', () => expect(slug('a b')).toBe('a-b'))
test('keeps digits', () => expect(slug('v2')).toBe('v2'))
```

Use instead:

```js
test.each([
  ['lowercases', 'Hello', 'hello'],
  ['trims', ' a ', 'a'],
  ['hyphenates', 'a b', 'a-b'],
  ['keeps digits', 'v2', 'v2'],
])('%s', (_title, input, expected) => expect(slug(input)).toBe(expected))
```

## Minor findings

Most groups are not worth a table. A group is worth one when three or more of its tests stand next
to each other, and these

- are at least four whose rows mostly fit on a line, or would be 15 lines shorter as a table,
- need at most three columns, and
- differ in no snapshot, multi-line literal or type.

Every other group is minor: it is listed, but it is not gated on, annotated or fixed. With `--all`,
or with this rule set to `error`, nothing is minor.

## Fix

Rewrites neighbouring tests as one table and keeps every title. That is safe when no comment is lost
and the values keep their types.
";

const RULE: Rule = Rule::ParameterizationCandidate;

pub(crate) const FEWEST_NEIGHBOURS: usize = 3;
pub(crate) const MOST_COLUMNS: usize = 3;

/// Rows that take several lines each cannot be read side by side, so only lines saved speak for them.
pub(crate) fn is_worth_it(tests: usize, flat_rows: usize, lines_saved: usize) -> bool {
    tests >= 4 && 2 * flat_rows > tests || lines_saved >= 15
}

pub(crate) fn may_be_minor(options: &Options) -> bool {
    !options.all && options.levels.get(RULE) != Some(Severity::Error)
}

/// Equal for tests that differ only in literals.
pub(crate) fn shape(test: &Test) -> Option<Key> {
    test.has_events.then_some(test.keys.structural)
}

pub(super) fn check(report: &mut Report) {
    let may_be_minor = may_be_minor(report.options);
    for group in report.in_each_file(|file| lookalikes::find(file, shape)) {
        let Some(tests) = lookalikes::admit(report, RULE, &group) else { continue };
        let table = best_table(&tests);
        let (count, skipped) = (tests.len(), wording::skipped(RULE, &tests));
        let gain = table.as_ref().map(|table| gain(table, count)).unwrap_or_default();
        let message = format!("{count} tests differ only in literal values{gain}{skipped}");
        let action = match table {
            Some(_) => "write them as one table, and keep every case",
            None => "keep every case; a table would hold them, if it reads better",
        };
        let finding = report.add(RULE, &tests, message, action);
        finding.minor = may_be_minor && table.is_none();
        finding.table = table;
    }
}

/// The tables that hold only these tests of `file`, each with the position of its first row.
pub(crate) fn tables<'a>(file: &'a FileSummary, tests: &[Subject]) -> Vec<(usize, &'a Tabulation)> {
    let tables = tests.iter().enumerate().filter_map(|(first, test)| {
        let Subject::Test(index) = test else { return None };
        let table =
            &file.tables[file.tables.binary_search_by_key(index, |it| it.tests.start).ok()?];
        let rows = tests[first..].iter().copied().take(table.tests.len());
        rows.eq(table.tests.clone().map(Subject::Test)).then_some((first, table))
    });
    tables.collect()
}

fn best_table(tests: &[Member]) -> Option<TablePreview> {
    let subjects: Vec<Subject> = tests.iter().map(|test| test.subject).collect();
    let tables = tables(tests[0].file.summary, &subjects).into_iter();
    let (first, table) = tables.rev().max_by_key(|(_, table)| table.preview.lines_saved)?;
    Some(TablePreview { first, ..table.preview.clone() })
}

fn gain(table: &TablePreview, tests: usize) -> String {
    let rows = table.rows.len();
    let table_of =
        if rows < tests { format!("a table of {rows} of them") } else { "a table".into() };
    match table.lines_saved {
        0 => String::new(),
        1 => format!("; {table_of} saves 1 line"),
        lines => format!("; {table_of} saves {lines} lines"),
    }
}
