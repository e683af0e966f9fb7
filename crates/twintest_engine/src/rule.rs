//! Which rules there are, and how much each counts. `rules` has their checks and pages.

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
