use super::member::Member;
use super::report::Report;
use super::{Rule, wording};
use crate::group::{collisions, partition, unique};

pub(super) const PAGE: &str = "\
Reports a suite whose tests are all copies of those in another suite.

A pasted `describe` block is one mistake, so it is one finding, in place of a finding for each test.
The finding is as severe as those it replaces: a copy within one file is an error whenever
`duplicate-test` is.

## Example

```js
describe('slug', () => {
  test('hyphenates', () => expect(slug('a b')).toBe('a-b'))
  test('trims', () => expect(slug(' a ')).toBe('a'))
})
describe('permalink', () => {
  test('hyphenates', () => expect(slug('a b')).toBe('a-b')) // meant permalink()
  test('trims', () => expect(slug(' a ')).toBe('a'))
})
```

The suites need at least two tests, nested ones included, that pair off with none left over. Only
the outermost copy is reported. Suites that merely overlap are reported test by test.

## Fix

Removes the copy. That is safe when the suite that stays is in the same file and has the same
titles, and no comment is lost.
";

const RULE: Rule = Rule::DuplicateSuite;

pub(super) fn check<'a>(report: &mut Report<'a>, twins: &[Member<'a>]) {
    if !report.wants(&[RULE]) || twins[0].tests().len() < 2 {
        return;
    }
    // Twins with the same tests are wrapped around each other, and the outermost comes first.
    let outermost = unique(report.outside_copies(twins), |suite| suite.tests().as_ptr());
    let written: Vec<_> = partition(outermost, Member::declaration)
        .map(|rows| Report::spokesman(RULE, &rows))
        .collect();
    if written.len() < 2 {
        return;
    }
    report.withhold_copies(RULE, &written);
    let Some(suites) = report.admit(RULE, &written) else { return };
    let claim = format!("{} suites run the same {} tests", suites.len(), suites[0].tests().len());
    let (message, action) =
        wording::copies(RULE, &suites, &claim, "keep one suite and remove the rest");
    let levels = report.options.levels;
    let replaced = replaced_rules(&suites).filter_map(|rule| levels.get(rule));
    let finding = report.add(RULE, &suites, message, action);
    finding.severity = replaced.fold(finding.severity, Ord::max);
}

/// The rules that would report the tests of these suites one by one.
fn replaced_rules(suites: &[Member]) -> impl Iterator<Item = Rule> {
    [Rule::DuplicateTest, Rule::CrossFileDuplicate].into_iter().filter(move |&rule| {
        let tests = suites.iter().flat_map(|suite| {
            let tests = suite.tests().iter().filter(move |test| !test.disabled.contains(rule));
            tests.map(move |test| (test.identity(), (suite.path(), test.declaration)))
        });
        collisions(tests).into_iter().any(|twins| {
            let written = unique(twins, |(_, declaration)| *declaration);
            let files = unique(&written, |(path, _)| *path).len();
            if rule == Rule::DuplicateTest { files < written.len() } else { files > 1 }
        })
    })
}
