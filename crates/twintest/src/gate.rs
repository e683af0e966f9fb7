//! Decides whether a run passes.

use std::collections::HashSet;

use twintest_engine::rules::Severity;
use twintest_engine::{FileSummary, Finding};

use crate::text::counted;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Limits {
    /// The percentage of tests that may be in new errors.
    pub threshold: f64,
    /// How many findings of any severity may be new.
    pub new_findings: Option<usize>,
    /// Without one, every finding is new.
    pub has_baseline: bool,
}

#[derive(Debug)]
pub(crate) struct Gate {
    limits: Limits,
    tests: usize,
    /// A repeated hook counts as one test, so that every error weighs something.
    pub tests_in_errors: usize,
    pub new_findings: usize,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Reported<'a> {
    pub finding: &'a Finding,
    pub baselined: bool,
    /// The index of the participant to point at, where a report can point at only one.
    pub focus: usize,
}

impl Reported<'_> {
    /// Whether the gate counts it.
    pub(crate) fn is_new(&self) -> bool {
        !self.baselined && !self.finding.minor
    }
}

impl Gate {
    pub(crate) fn new(limits: Limits, files: &[FileSummary], findings: &[Reported]) -> Gate {
        let new = || findings.iter().filter(|reported| reported.is_new());
        let in_errors: HashSet<_> = new()
            .filter(|reported| reported.finding.severity == Severity::Error)
            .flat_map(|reported| &reported.finding.participants)
            .flat_map(|it| files[it.file].members(it).map(|member| (it.file, member)))
            .collect();
        let tests = files.iter().map(|file| file.tests.len()).sum();
        Gate { limits, tests, tests_in_errors: in_errors.len(), new_findings: new().count() }
    }

    pub(crate) fn passed(&self) -> bool {
        !self.over_threshold() && self.exceeded_allowance().is_none()
    }

    /// Why the gate passed or failed, as a clause.
    pub(crate) fn reason(&self) -> String {
        let threshold = self.limits.threshold;
        let errors = if self.limits.has_baseline { "new errors" } else { "errors" };
        let share = format!("{} in {errors}", counted(self.tests_in_errors, "test"));
        let percent = self.percent();
        match self.exceeded_allowance() {
            _ if self.over_threshold() && threshold == 0.0 => share,
            _ if self.over_threshold() => {
                format!("{share} ({percent:.2}%), over the threshold of {threshold}%")
            }
            Some(allowed) => format!(
                "{}, and `--fail-on-new` allows {allowed}",
                counted(self.new_findings, "new finding")
            ),
            None if self.tests_in_errors == 0 => format!("no {errors}"),
            None => format!("{share} ({percent:.2}%), within the threshold of {threshold}%"),
        }
    }

    fn percent(&self) -> f64 {
        (100.0 * self.tests_in_errors as f64 / self.tests.max(1) as f64).min(100.0)
    }

    fn over_threshold(&self) -> bool {
        self.percent() > self.limits.threshold
    }

    fn exceeded_allowance(&self) -> Option<usize> {
        self.limits.new_findings.filter(|&allowed| self.new_findings > allowed)
    }
}
