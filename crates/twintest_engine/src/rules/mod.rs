//! The rules. Each reads summaries and never sees syntax.
//!
//! A rule is one file that holds its manual page, its check and its wording. `twins` finds the
//! groups that the `redundant` rules share, and `report` keeps findings from restating each other.

mod cross_file_duplicate;
pub(crate) mod disable;
mod duplicate_each_row;
mod duplicate_suite;
mod duplicate_test;
mod duplicate_test_name;
pub(crate) mod group;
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
use crate::summary::FileSummary;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Rule {
    DuplicateTest,
    CrossFileDuplicate,
    DuplicateSuite,
    DuplicateEachRow,
    RedundantHook,
    DuplicateTestName,
    ParameterizationCandidate,
    NearDuplicateTest,
    SubsumedTest,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Severity {
    Warning,
    Error,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    Redundant,
    NameCollision,
    Consolidatable,
    SimilarUncertain,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct RuleSet(u16);

/// The severity of each rule. `None` is off.
#[derive(Clone, Copy, Debug)]
pub struct Levels([Option<Severity>; Rule::ALL.len()]);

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
    pub const ALL: [Rule; 9] = [
        Rule::DuplicateTest,
        Rule::CrossFileDuplicate,
        Rule::DuplicateSuite,
        Rule::DuplicateEachRow,
        Rule::RedundantHook,
        Rule::DuplicateTestName,
        Rule::ParameterizationCandidate,
        Rule::NearDuplicateTest,
        Rule::SubsumedTest,
    ];

    pub fn id(self) -> &'static str {
        [
            "duplicate-test",
            "cross-file-duplicate",
            "duplicate-suite",
            "duplicate-each-row",
            "redundant-hook",
            "duplicate-test-name",
            "parameterization-candidate",
            "near-duplicate-test",
            "subsumed-test",
        ][self as usize]
    }

    pub fn from_id(id: &str) -> Option<Rule> {
        Rule::ALL.into_iter().find(|rule| rule.id() == id)
    }

    pub fn verdict(self) -> Verdict {
        match self {
            Rule::DuplicateTestName => Verdict::NameCollision,
            Rule::ParameterizationCandidate => Verdict::Consolidatable,
            Rule::NearDuplicateTest | Rule::SubsumedTest => Verdict::SimilarUncertain,
            _ => Verdict::Redundant,
        }
    }

    pub fn default_severity(self) -> Option<Severity> {
        match self {
            Rule::DuplicateTest => Some(Severity::Error),
            Rule::SubsumedTest => None,
            _ => Some(Severity::Warning),
        }
    }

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

impl Severity {
    pub fn name(self) -> &'static str {
        match self {
            Severity::Warning => "warning",
            Severity::Error => "error",
        }
    }
}

impl Verdict {
    pub fn name(self) -> &'static str {
        match self {
            Verdict::Redundant => "redundant",
            Verdict::NameCollision => "name-collision",
            Verdict::Consolidatable => "consolidatable",
            Verdict::SimilarUncertain => "similar-uncertain",
        }
    }
}

impl RuleSet {
    pub const ALL: RuleSet = RuleSet(u16::MAX);

    pub fn contains(self, rule: Rule) -> bool {
        self.0 & (1 << rule as u16) != 0
    }
}

impl std::ops::BitOr for RuleSet {
    type Output = RuleSet;

    fn bitor(self, other: RuleSet) -> RuleSet {
        RuleSet(self.0 | other.0)
    }
}

impl FromIterator<Rule> for RuleSet {
    fn from_iter<I: IntoIterator<Item = Rule>>(rules: I) -> RuleSet {
        RuleSet(rules.into_iter().fold(0, |set, rule| set | 1 << rule as u16))
    }
}

impl Levels {
    pub fn get(&self, rule: Rule) -> Option<Severity> {
        self.0[rule as usize]
    }

    pub fn set(&mut self, rule: Rule, severity: Option<Severity>) {
        self.0[rule as usize] = severity;
    }
}

impl Default for Levels {
    fn default() -> Levels {
        Levels(Rule::ALL.map(Rule::default_severity))
    }
}
