//! The rules. Each reads summaries and never sees syntax.
//!
//! A rule is one file that holds its manual page, its check and its wording. `twins` finds the
//! groups that the `redundant` rules share, and `report` keeps findings from restating each other.

mod cross_file_duplicate;
mod duplicate_each_row;
mod duplicate_suite;
mod duplicate_test;
mod duplicate_test_name;
pub(crate) mod lookalikes;
mod member;
mod near_duplicate_test;
pub(crate) mod parameterization_candidate;
mod redundant_hook;
mod report;
mod subsumed_test;
mod twins;
mod wording;

use self::report::Report;
use crate::finding::Finding;
use crate::options::Options;
pub use crate::rule::{Levels, Rule, RuleSet, Severity, Verdict};
use crate::summary::FileSummary;

/// What the rules found.
#[derive(Clone, Debug, Default)]
pub struct Findings {
    /// Ranked: what matters most comes first.
    pub findings: Vec<Finding>,
    /// How many participants disable comments took out of findings.
    pub suppressed: usize,
}

/// Runs every rule that is on.
pub fn check(files: &[FileSummary], options: &Options) -> Findings {
    let mut report = Report::new(files, options);
    let wants_suites = report.wants(&[Rule::DuplicateSuite, Rule::DuplicateEachRow]);
    let wants_tests =
        report.wants(&[Rule::DuplicateTest, Rule::CrossFileDuplicate, Rule::DuplicateEachRow]);
    let (suites, tests) = rayon::join(
        || wants_suites.then(|| twins::suites(files)),
        || wants_tests.then(|| twins::tests(files)),
    );
    // Larger copies go first, because what lies inside a reported copy is not reported again.
    for suites in suites.unwrap_or_default() {
        duplicate_each_row::check(&mut report, &suites);
        duplicate_suite::check(&mut report, &suites);
    }
    for tests in tests.unwrap_or_default() {
        duplicate_each_row::check(&mut report, &tests);
        duplicate_test::check(&mut report, &tests);
        cross_file_duplicate::check(&mut report, &tests);
    }
    report.run(Rule::RedundantHook, redundant_hook::check);
    report.run(Rule::DuplicateTestName, duplicate_test_name::check);
    report.run(Rule::NearDuplicateTest, near_duplicate_test::check);
    report.run(Rule::ParameterizationCandidate, parameterization_candidate::check);
    report.run(Rule::SubsumedTest, subsumed_test::check);
    report.finish()
}

impl Rule {
    /// One sentence.
    pub fn summary(self) -> &'static str {
        self.page().lines().next().unwrap_or_default()
    }

    /// The rule's manual page in Markdown, without a heading. It opens with the summary.
    pub fn page(self) -> &'static str {
        match self {
            Rule::DuplicateTest => duplicate_test::PAGE,
            Rule::CrossFileDuplicate => cross_file_duplicate::PAGE,
            Rule::DuplicateSuite => duplicate_suite::PAGE,
            Rule::DuplicateEachRow => duplicate_each_row::PAGE,
            Rule::RedundantHook => redundant_hook::PAGE,
            Rule::DuplicateTestName => duplicate_test_name::PAGE,
            Rule::ParameterizationCandidate => parameterization_candidate::PAGE,
            Rule::NearDuplicateTest => near_duplicate_test::PAGE,
            Rule::SubsumedTest => subsumed_test::PAGE,
        }
    }
}
