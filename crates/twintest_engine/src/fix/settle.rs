//! Applies fixes in rounds until none is left, because one fix can make room for another.

use std::collections::BTreeMap;
use std::io;
use std::path::Path;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::removal::{Removals, Scene};
use super::{BYTE_ORDER_MARK, Patch, content, rewrites, trees_with_copies, verify};
use crate::analysis::{Analysis, Analyzer};
use crate::edit::text::spliced;
use crate::finding::Splice;
use crate::finding::{Applicability, Finding};
use crate::key::Key;
use crate::location::{Location, Span};
use crate::refusal::Refusal;
use crate::rules::{Rule, Verdict};
use crate::source::Overlay;

/// What `apply` did, and what it left.
#[derive(Clone, Debug, Default)]
pub struct Outcome {
    /// Sorted by path.
    pub files: Vec<FixedFile>,
    /// How many findings were fixed.
    pub fixed: usize,
    /// How many findings are left that an unsafe fix would fix.
    pub needs_unsafe: usize,
    /// The findings that are left although their rule has a fix.
    pub refused: Vec<Refused>,
    /// The analysis of the fixed files. `None` when nothing changed.
    pub analysis: Option<Analysis>,
}

/// The whole content of a file, with its byte order mark if it has one.
#[derive(Clone, Debug)]
pub struct FixedFile {
    pub path: Arc<Path>,
    /// What was read. A file that no longer holds this must not be written.
    pub before: String,
    pub after: String,
}

#[derive(Clone, Debug)]
pub struct Refused {
    pub rule: Rule,
    pub location: Location,
    /// A clause that can follow "because".
    pub why: &'static str,
}

/// Fixes the `wanted` findings that are not minor, with fixes up to `limit`, until none is left.
///
/// `wanted` is also asked about the findings of the partly fixed files, whose lines have moved.
pub fn apply(
    analyzer: &Analyzer,
    analysis: &Analysis,
    limit: Applicability,
    wanted: &dyn Fn(&Analysis, &Finding) -> bool,
) -> io::Result<Outcome> {
    let mut files = BTreeMap::<Arc<Path>, FixedFile>::new();
    let mut latest: Option<(Analyzer, Analysis)> = None;
    let mut caution = Caution::default();
    let (first, mut fixed) = (analyzer, 0);
    loop {
        let (analyzer, analysis) =
            latest.as_ref().map_or((analyzer, analysis), |it| (&it.0, &it.1));
        let findings: Vec<_> =
            analysis.findings.iter().filter(|it| !it.minor && wanted(analysis, it)).collect();
        let round =
            analyzer.install(|| Round::choose(analyzer, analysis, &findings, limit, &caution));
        if round.patches.is_empty() {
            let Round { needs_unsafe, refused, .. } = round;
            let (files, analysis) = (files.into_values().collect(), latest.map(|it| it.1));
            return Ok(Outcome { files, fixed, needs_unsafe, refused, analysis });
        }

        let changed = round.changed_files(analyzer, |patch| &patch.splices);
        let equivalents = round.changed_files(analyzer, |patch| &patch.equivalent);
        let analyze = |files: &[FixedFile]| {
            let texts = files.iter().map(|file| (&*file.path, file.after.as_str()));
            let source = Arc::new(Overlay::new(Arc::clone(analyzer.source()), texts));
            Analyzer::rerun(first, analysis, source, &files.iter().map(|it| &*it.path).collect())
        };
        let expected = (!equivalents.is_empty()).then(|| analyze(&equivalents)).transpose()?;
        let expected = expected.as_ref().map_or(analysis, |it| &it.1);
        let next = analyze(&changed)?;
        let mut all_hold = true;
        for (path, patch) in &round.patches {
            let holds = changed.iter().any(|file| file.path == *path)
                && verify::holds(path, patch, expected, &next.1);
            caution.learn(path, &round.findings[path], holds);
            all_hold &= holds;
        }
        if all_hold {
            for file in changed {
                let after = file.after.clone();
                files.entry(Arc::clone(&file.path)).or_insert(file).after = after;
            }
            fixed += round.fixed;
            latest = Some(next);
        }
    }
}

/// Narrows a failed check down to the finding whose fix caused it, so the others can be made.
#[derive(Default)]
struct Caution {
    /// How many findings a round may fix in a file that has failed.
    quotas: FxHashMap<Arc<Path>, usize>,
    rejected: FxHashSet<Key>,
}

impl Caution {
    fn learn(&mut self, path: &Arc<Path>, findings: &[Key], holds: bool) {
        match findings {
            _ if holds => {}
            [culprit] => {
                self.rejected.insert(*culprit);
                self.quotas.remove(path);
            }
            _ => _ = self.quotas.insert(Arc::clone(path), findings.len() / 2),
        }
    }
}

/// A finding's name from round to round.
fn identify(finding: &Finding) -> Key {
    let participants = finding.participants.iter().map(|participant| {
        Key::of(participant.location.path.as_os_str().as_encoded_bytes())
            .then(participant.title.as_str())
    });
    participants.collect::<Key>().then(finding.rule.id())
}

/// Fixes that can be made together.
#[derive(Default)]
struct Round {
    patches: BTreeMap<Arc<Path>, Patch>,
    /// The findings that each patch fixes.
    findings: FxHashMap<Arc<Path>, Vec<Key>>,
    fixed: usize,
    /// These two are complete only in a round without patches.
    needs_unsafe: usize,
    refused: Vec<Refused>,
}

impl Round {
    fn choose(
        analyzer: &Analyzer,
        analysis: &Analysis,
        findings: &[&Finding],
        limit: Applicability,
        caution: &Caution,
    ) -> Round {
        let mut round = Round::default();
        let with =
            |verdict| findings.iter().filter(move |finding| finding.rule.verdict() == verdict);

        let trees = trees_with_copies(analyzer, &analysis.files, findings.iter().copied());
        let scene = Scene::new(analyzer, &analysis.files, &trees);
        let mut removals = Removals::new(&scene);
        for finding in with(Verdict::Redundant) {
            round.attempt(finding, caution, |round| {
                removals.remove_copies(finding, limit, &|path| round.has_room(path, caution))
            });
        }
        let removed: BTreeMap<_, _> =
            removals.into_patches().map(|(tree, patch)| (Arc::clone(&tree.path), patch)).collect();

        for finding in with(Verdict::Consolidatable) {
            round.attempt(finding, caution, |round| {
                let rewrites = rewrites(&analysis.files, finding, limit)?;
                let path = &analysis.files[finding.participants[0].file].path;
                // Tables wait until the copies are gone from their file.
                if rewrites.is_empty()
                    || removed.contains_key(path)
                    || !round.has_room(path, caution)
                {
                    return Ok(Vec::new());
                }
                if !round.patches.contains_key(path) {
                    content(analyzer, path)?;
                }
                let patch = round.patches.entry(Arc::clone(path)).or_default();
                for rewrite in rewrites {
                    patch
                        .splices
                        .push(Splice::new(rewrite.edit.location.span, &rewrite.edit.replacement));
                    patch.equivalent.extend_from_slice(&rewrite.equivalent);
                    if !rewrite.keeps_keys {
                        patch.rekeyed.extend(verify::tests_at(analysis, &rewrite.edit.location));
                    }
                }
                Ok(vec![Arc::clone(path)])
            });
        }
        round.patches.extend(removed);
        round
    }

    /// Tries a finding's `fix`, which returns the files that it changed.
    fn attempt(
        &mut self,
        finding: &Finding,
        caution: &Caution,
        fix: impl FnOnce(&mut Round) -> Result<Vec<Arc<Path>>, Refusal>,
    ) {
        let key = identify(finding);
        match if caution.rejected.contains(&key) { Err(Refusal::Unverified) } else { fix(self) } {
            Ok(paths) if paths.is_empty() => self.needs_unsafe += 1,
            Ok(paths) => {
                self.fixed += 1;
                for path in paths.into_iter().collect::<FxHashSet<_>>() {
                    self.findings.entry(path).or_default().push(key);
                }
            }
            Err(refusal) => {
                let location = finding.participants[1].location.clone();
                self.refused.push(Refused { rule: finding.rule, location, why: refusal.why() });
            }
        }
    }

    fn has_room(&self, path: &Path, caution: &Caution) -> bool {
        caution
            .quotas
            .get(path)
            .is_none_or(|&quota| self.findings.get(path).map_or(0, Vec::len) < quota)
    }

    /// The files that have `splices`, with those made. One that they do not fit is left out.
    fn changed_files(
        &self,
        analyzer: &Analyzer,
        splices: fn(&Patch) -> &Vec<Splice>,
    ) -> Vec<FixedFile> {
        let patches = self.patches.iter().filter(|(_, patch)| !splices(patch).is_empty());
        let files = patches.filter_map(|(path, patch)| {
            let before = content(analyzer, path).ok()?;
            let text = before.strip_prefix(BYTE_ORDER_MARK).unwrap_or(&before);
            let mut after = spliced(text, Span::new(0, text.len() as u32), splices(patch).clone())?;
            after.insert_str(0, &before[..before.len() - text.len()]);
            Some(FixedFile { path: Arc::clone(path), before, after })
        });
        files.collect()
    }
}
