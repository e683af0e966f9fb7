//! Gathers findings: applies disable comments, drops what was already said, and ranks the rest.

use std::cmp::Reverse;

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::member::{File, Member};
use super::{Findings, Rule, Severity, Verdict};
use crate::finding::Finding;
use crate::group::varies;
use crate::key::Key;
use crate::options::Options;
use crate::summary::FileSummary;

pub(super) struct Report<'a> {
    pub(super) files: &'a [FileSummary],
    pub(super) options: &'a Options,
    findings: Vec<Finding>,
    /// The groups that have been admitted.
    seen: FxHashSet<Key>,
    /// The sites of suites that were found to be copies.
    copied_suites: FxHashSet<Key>,
    /// The sites in findings with the verdict `redundant`.
    redundant: FxHashSet<Key>,
    /// The sites that comments took out of findings.
    suppressed: FxHashSet<Key>,
}

impl<'a> Report<'a> {
    pub(super) fn new(files: &'a [FileSummary], options: &'a Options) -> Report<'a> {
        Report {
            files,
            options,
            findings: Vec::new(),
            seen: FxHashSet::default(),
            copied_suites: FxHashSet::default(),
            redundant: FxHashSet::default(),
            suppressed: FxHashSet::default(),
        }
    }

    pub(super) fn wants(&self, rules: &[Rule]) -> bool {
        rules.iter().any(|&rule| self.options.levels.get(rule).is_some())
    }

    pub(super) fn run(&mut self, rule: Rule, check: fn(&mut Report)) {
        if self.wants(&[rule]) {
            check(self);
        }
    }

    /// What `find` finds in each file, searched in parallel.
    pub(super) fn in_each_file<T: Send>(&self, find: impl Fn(File<'a>) -> Vec<T> + Sync) -> Vec<T> {
        let files = self.files.par_iter().enumerate();
        files.flat_map_iter(|(index, summary)| find(File { index, summary })).collect()
    }

    /// The members that do not lie inside a copied suite.
    pub(super) fn outside_copies(&self, members: &[Member<'a>]) -> Vec<Member<'a>> {
        let is_copied = |member: &Member| {
            !self.copied_suites.is_empty()
                && member.enclosing_sites().any(|site| self.copied_suites.contains(&site))
        };
        members.iter().copied().filter(|member| !is_copied(member)).collect()
    }

    /// Keeps the contents of all but one of these suites out of later findings.
    pub(super) fn withhold_copies(&mut self, rule: Rule, suites: &[Member<'a>]) {
        let kept = Report::spokesman(rule, suites).site;
        self.copied_suites.extend(suites.iter().map(|suite| suite.site).filter(|&it| it != kept));
    }

    pub(super) fn is_called_redundant(&self, member: &Member) -> bool {
        self.redundant.contains(&member.site)
    }

    /// The member that stands for a set of equals in a finding of `rule`.
    pub(super) fn spokesman(rule: Rule, equals: &[Member<'a>]) -> Member<'a> {
        *equals.iter().find(|member| !member.is_disabled(rule)).unwrap_or(&equals[0])
    }

    /// The members to report under `rule`, unless too few are left or the group is not news.
    pub(super) fn admit(&mut self, rule: Rule, members: &[Member<'a>]) -> Option<Vec<Member<'a>>> {
        self.admit_if(rule, members, |_| true)
    }

    /// As `admit`, for a rule with a `condition` on the group that taking members out can break.
    pub(super) fn admit_if(
        &mut self,
        rule: Rule,
        members: &[Member<'a>],
        condition: impl Fn(&[Member]) -> bool,
    ) -> Option<Vec<Member<'a>>> {
        let is_group = |members: &[Member]| members.len() >= 2 && condition(members);
        if !self.wants(&[rule]) || !is_group(members) {
            return None;
        }
        let (disabled, kept): (Vec<_>, Vec<_>) =
            members.iter().partition(|member: &&Member| member.is_disabled(rule));
        self.suppressed.extend(disabled.iter().map(|member: &Member| member.site));
        (is_group(&kept) && self.seen.insert(statement(rule, &kept))).then_some(kept)
    }

    /// Adds a finding for members that were admitted.
    pub(super) fn add(
        &mut self,
        rule: Rule,
        members: &[Member<'a>],
        message: String,
        action: impl Into<String>,
    ) -> &mut Finding {
        if rule.verdict() == Verdict::Redundant {
            self.redundant.extend(members.iter().map(|member| member.site));
        }
        self.findings.push_mut(Finding {
            rule,
            severity: self.options.levels.get(rule).unwrap_or(Severity::Warning),
            message,
            action: action.into(),
            minor: false,
            participants: members.iter().map(|member| member.participant(rule)).collect(),
            table: None,
            fix: None,
        })
    }

    pub(super) fn finish(mut self) -> Findings {
        // The sort is stable, and ties were found in the order of their files.
        self.findings.sort_by_cached_key(rank);
        Findings { findings: self.findings, suppressed: self.suppressed.len() }
    }
}

/// Equal for findings that say the same thing about the same code.
fn statement(rule: Rule, members: &[Member]) -> Key {
    let (topic, code): (u64, fn(&Member) -> Key) = match rule.verdict() {
        // The turns of a loop are all written in one place.
        Verdict::Redundant => (0, |it| if it.row().is_some() { it.site } else { it.declaration() }),
        Verdict::NameCollision => (1, |member| member.site),
        Verdict::Consolidatable | Verdict::SimilarUncertain => (2, |member| member.declaration()),
    };
    let mut keys: Vec<Key> = members.iter().map(code).collect();
    keys.sort_unstable();
    keys.dedup();
    keys.into_iter().fold(Key(topic), Key::then)
}

/// Errors first, then certain findings before doubtful ones, then likely mistakes, then size.
fn rank(finding: &Finding) -> impl Ord + use<> {
    let Finding { rule, participants, .. } = finding;
    let urgency = match rule {
        Rule::DuplicateSuite => 0,
        Rule::DuplicateTest => 1,
        Rule::DuplicateEachRow => 2,
        Rule::CrossFileDuplicate => 3,
        Rule::NearDuplicateTest => 4,
        Rule::RedundantHook => 5,
        Rule::SubsumedTest => 6,
        Rule::ParameterizationCandidate => 7,
        Rule::DuplicateTestName => 8,
    };
    let hides_a_gap = rule.verdict() == Verdict::Redundant && varies(participants, |it| &it.title);
    let repeated_lines = || {
        let copies = participants[1..].iter().map(|copy| &copy.location);
        copies.map(|copy| copy.end.line - copy.start.line + 1).sum()
    };
    let lines = finding.table.as_ref().map_or_else(repeated_lines, |table| table.lines_saved);
    (finding.minor, Reverse(finding.severity), urgency, !hides_a_gap, Reverse(lines))
}
