//! The baseline of `--baseline-from-ref`: what today's settings find in an old revision.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};
use std::path::Path;
use std::sync::Arc;

use anyhow::Result;
use twintest_engine::{Analysis, Analyzer, FileSummary, Options};

use super::{Baseline, Entry};
use crate::git::Revision;
use crate::paths;
use crate::settings::Settings;

impl Baseline {
    /// Files that have been renamed since are recorded under the names they have in `today`.
    pub(crate) fn at(
        revision: Revision,
        settings: &Settings,
        today: &Analysis,
    ) -> Result<Baseline> {
        // A path that the revision lacks may have had another name, so look around its place.
        let old_place =
            |path: &Path| Some(path.ancestors().find(|at| revision.has(at))?.to_owned());
        let paths = settings.options.paths.iter().filter_map(|path| old_place(path)).collect();
        let options = Options { paths, behavior_keys: false, ..settings.options.clone() };
        let revision = Arc::new(revision);
        let old = Analyzer::new(revision.clone(), options)?.run(&|| {});
        revision.check_reads()?;

        let name = |path| paths::relative(path, &settings.repository);
        let renames: HashMap<_, _> =
            renames(&old, today).into_iter().map(|(from, to)| (name(from), name(to))).collect();
        let counts = Baseline::of(&old, &settings.repository).counts.into_iter();
        let counts = counts.map(|(entry, count)| match renames.get(&entry.path) {
            Some(path) => (Entry { path: path.clone(), ..entry }, count),
            None => (entry, count),
        });
        Ok(Baseline { counts: counts.collect() })
    }
}

/// Pairs each file that is gone with the new file that has the most of its titles.
///
/// git would see only the renames that were staged, and only in files that changed little.
fn renames<'a>(old: &'a Analysis, today: &'a Analysis) -> Vec<(&'a Path, &'a Path)> {
    /// A title that more new files have says little about which one is the heir.
    const COMMON: usize = 64;

    let old_paths: HashSet<_> = old.files.iter().map(|file| &file.path).collect();
    let mut holders: HashMap<String, Vec<&Path>> = HashMap::new();
    for file in today.files.iter().filter(|file| !old_paths.contains(&file.path)) {
        titles(file)
            .into_iter()
            .for_each(|title| holders.entry(title).or_default().push(&file.path));
    }
    let mut pairs: HashMap<(&Path, &Path), usize> = HashMap::new();
    for file in old.files.iter().filter(|file| !holders.is_empty() && !file.path.exists()) {
        let heirs = titles(file).into_iter().filter_map(|title| holders.get(&title));
        for &heir in heirs.filter(|heirs| heirs.len() <= COMMON).flatten() {
            *pairs.entry((&file.path, heir)).or_default() += 1;
        }
    }
    let mut pairs: Vec<_> = pairs.into_iter().collect();
    pairs.sort_by_key(|&((from, to), shared)| {
        (Reverse(shared), from.file_name() != to.file_name(), from, to)
    });
    let mut taken = HashSet::new();
    let mut renames = Vec::new();
    for ((from, to), _) in pairs {
        if !taken.contains(from) && !taken.contains(to) {
            taken.extend([from, to]);
            renames.push((from, to));
        }
    }
    renames
}

fn titles(file: &FileSummary) -> HashSet<String> {
    file.tests.iter().map(|test| file.full_title(test.suite, &test.title)).collect()
}
