//! The findings that a team has accepted, so that the gate sees only what is added.
//!
//! A baseline counts participants by file, rule and title. It holds no line and no code, so edits
//! leave it true: one more copy exceeds a count, and one fewer does not.

mod file;
mod revision;

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::{Path, PathBuf};

use twintest_engine::rules::Rule;
use twintest_engine::{Analysis, Finding, Participant, Reason, Subject};

use crate::paths;
use crate::settings::Settings;

#[derive(Debug, Default)]
pub(crate) struct Baseline {
    counts: BTreeMap<Entry, usize>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct Entry {
    /// The registering file, from the root of the repository.
    path: String,
    /// Text, so that the entries of a later release's rules survive an update.
    rule: String,
    title: String,
}

/// A baseline held against the findings of one run.
pub(crate) struct Comparison<'a> {
    settings: &'a Settings,
    recorded: Baseline,
    found: Baseline,
    /// The files that the run read in full.
    read: HashSet<String>,
    /// The files and folders in which it may have missed tests.
    unsure: HashSet<PathBuf>,
}

impl Baseline {
    fn of(analysis: &Analysis, repository: &Path) -> Baseline {
        let mut subjects: HashMap<Entry, HashSet<Subject>> = HashMap::new();
        for finding in analysis.findings.iter().filter(|finding| !finding.minor) {
            let rule = recorded_rule(analysis, finding);
            for participant in &finding.participants {
                for (entry, subject) in entries(analysis, repository, rule, participant) {
                    subjects.entry(entry).or_default().insert(subject);
                }
            }
        }
        Baseline { counts: subjects.into_iter().map(|(entry, all)| (entry, all.len())).collect() }
    }

    fn count(&self, entry: &Entry) -> usize {
        self.counts.get(entry).copied().unwrap_or(0)
    }
}

impl<'a> Comparison<'a> {
    pub(crate) fn new(recorded: Baseline, settings: &'a Settings, analysis: &Analysis) -> Self {
        let found = Baseline::of(analysis, &settings.repository);
        let read = analysis.files.iter().filter(|file| file.exclusion.is_none());
        let read = read.map(|file| paths::relative(&file.path, &settings.repository)).collect();
        let failed = analysis.files.iter().filter(|file| file.exclusion.is_some());
        let noticed = analysis.notices.iter().filter_map(|notice| match notice.exclusion.reason {
            Reason::Unclaimed | Reason::Benchmark => None,
            Reason::UnreadableConfig => notice.path.parent(),
            _ => Some(&notice.path),
        });
        let unsure = failed.map(|file| &*file.path).chain(noticed).map(Path::to_owned).collect();
        Comparison { settings, recorded, found, read, unsure }
    }

    /// The same baseline, held against another run.
    pub(crate) fn against(self, analysis: &Analysis) -> Self {
        Comparison::new(self.recorded, self.settings, analysis)
    }

    /// For each participant, whether the baseline accounts for it.
    pub(crate) fn covered(&self, analysis: &Analysis, finding: &Finding) -> Vec<bool> {
        let rule = recorded_rule(analysis, finding);
        let is_covered = |participant| {
            entries(analysis, &self.settings.repository, rule, participant)
                .all(|(entry, _)| self.found.count(&entry) <= self.recorded.count(&entry))
        };
        finding.participants.iter().map(|it| !finding.minor && is_covered(it)).collect()
    }

    /// How many entries allow more than there is to allow.
    pub(crate) fn stale_entries(&self) -> usize {
        let is_checked = self.checked_entries();
        let entries = self.recorded.counts.iter();
        entries
            .filter(|&(entry, &count)| self.found.count(entry) < count && is_checked(entry))
            .count()
    }

    /// Takes in what this run found, and keeps the entries that it could not have found.
    pub(crate) fn update(&mut self) -> &Baseline {
        let mut counts = self.recorded.counts.clone();
        counts.retain({
            let is_checked = self.checked_entries();
            move |entry, _| !is_checked(entry)
        });
        for (entry, &found) in &self.found.counts {
            let count = counts.entry(entry.clone()).or_default();
            *count = found.max(*count);
        }
        self.recorded = Baseline { counts };
        &self.recorded
    }

    /// Tells whether this run would have found an entry's participants if they were still there.
    fn checked_entries(&self) -> impl Fn(&Entry) -> bool {
        let Settings { repository, options, .. } = self.settings;
        let is_known = move |entry: &Entry| {
            let path = repository.join(&entry.path);
            // A file that is ignored now has no findings, like one that is gone.
            let has_none =
                || !path.exists() || !path.ancestors().any(|it| self.unsure.contains(it));
            self.read.contains(&entry.path)
                || has_none() && options.paths.iter().any(|named| path.starts_with(named))
        };
        // An entry does not say which other file has the twin, so all that might must be known.
        let across = Rule::CrossFileDuplicate;
        let sees_across =
            self.recorded.counts.keys().filter(|entry| entry.rule == across.id()).all(&is_known);
        move |entry| {
            Rule::from_id(&entry.rule).is_some_and(|rule| {
                options.levels.get(rule).is_some() && (rule != across || sees_across)
            }) && is_known(entry)
        }
    }
}

/// A copied suite is recorded as the copied tests that it stands for. Deleting one of them then
/// leaves findings that the baseline already knows.
fn recorded_rule(analysis: &Analysis, finding: &Finding) -> Rule {
    let mut files = finding.participants.iter().map(|it| &analysis.files[it.file].path);
    let first = files.next();
    match finding.rule {
        Rule::DuplicateSuite if files.all(|file| Some(file) == first) => Rule::DuplicateTest,
        Rule::DuplicateSuite => Rule::CrossFileDuplicate,
        rule => rule,
    }
}

fn entries<'a>(
    analysis: &'a Analysis,
    repository: &Path,
    rule: Rule,
    participant: &'a Participant,
) -> impl Iterator<Item = (Entry, Subject)> + use<'a> {
    let file = &analysis.files[participant.file];
    let path = paths::relative(&file.path, repository);
    file.members(participant).map(move |subject| {
        let title = match subject {
            Subject::Test(index) => {
                let test = &file.tests[index as usize];
                file.full_title(test.suite, &test.title)
            }
            Subject::Suite(_) | Subject::Hook(_) => participant.title.clone(),
        };
        let title = stable_title(&title);
        (Entry { path: path.clone(), rule: rule.id().to_owned(), title }, subject)
    })
}

/// A title that cannot be worked out is its source text, so line ends and indentation must go.
pub(crate) fn stable_title(title: &str) -> String {
    title.split_whitespace().collect::<Vec<_>>().join(" ")
}
