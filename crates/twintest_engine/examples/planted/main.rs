//! Plants copies of random tests in any suite, in memory, and checks what twintest says of them.
//!
//! A copy with renamed locals must be found, unless the rules of comparison say why not. A copy
//! with one token changed must never be called redundant. `docs/accuracy.md` has the method.

mod copy;

use std::collections::BTreeMap;
use std::error::Error;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::Arc;

use twintest_engine::explain::{Difference, Place, explain};
use twintest_engine::rules::Verdict;
use twintest_engine::source::{Disk, Overlay, Source};
use twintest_engine::{Analysis, Analyzer, Finding, Location, Options, Subject, Test};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::copy::{Copies, copies};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const USAGE: &str = "usage: planted DIRECTORY [SAMPLES] [SEED]";
const SEPARATOR: &str = ";\n";
const REQUIRED_SHARE: f64 = 0.98;

/// The words by which `explain` names a cause that the rules give, and what it is counted as.
const EXCUSES: [(&str, &str); 4] = [
    ("snapshot", "snapshot"),
    ("own title", "title"),
    ("left behind", "shared state"),
    ("same time", "shared state"),
];

struct Sample {
    location: Location,
    /// Which of the tests that the call registers is meant.
    nth: usize,
    text: String,
    copies: Copies,
}

/// What the analysis says of a test and its planted copy.
#[derive(Default)]
struct Trial {
    /// No rule calls two tests redundant unless they are twins.
    are_twins: bool,
    is_reported: bool,
    is_compared: bool,
    has_same_body: bool,
    /// What `explain` says when it is not the code that sets the two apart.
    difference: Option<Difference>,
}

fn main() -> Result<ExitCode> {
    let mut arguments = std::env::args().skip(1);
    let root = std::fs::canonicalize(arguments.next().ok_or(USAGE)?)?;
    let count = arguments.next().map_or(Ok(300), |it| it.parse()).map_err(|_| USAGE)?;
    let seed = arguments.next().map_or(Ok(1), |it| it.parse()).map_err(|_| USAGE)?;

    let samples = draw(&root, count, seed)?;
    let shown = |at: &Location| {
        format!("{}:{}", at.path.strip_prefix(&root).unwrap_or(&at.path).display(), at.start.line)
    };
    let mut tally = BTreeMap::<&str, usize>::new();
    let mut note = |outcome, sample: &Sample, trial: &Trial| {
        *tally.entry(outcome).or_default() += 1;
        if !matches!(outcome, "found" | "changed: told apart") {
            let sides = trial.difference.iter().flat_map(|it| it.sides.iter().flatten());
            let causes: String = sides.map(|at| format!(", see {}", shown(at))).collect();
            println!("{outcome}: {}{causes}", shown(&sample.location));
        }
    };

    let mut other_body = Vec::new();
    for (sample, trial) in plant(&root, &samples, |it| Some(&it.renamed))? {
        if trial.is_reported {
            note("found", sample, &trial);
        } else if !trial.has_same_body {
            other_body.push(sample);
        } else {
            let is_said =
                |words| trial.difference.as_ref().is_some_and(|it| it.message.contains(words));
            let excuse = EXCUSES.into_iter().find(|&(words, _)| is_said(words));
            note(excuse.map_or("MISSED", |(_, cause)| cause), sample, &trial);
        }
    }
    // Only the name of a function or a class can be observed.
    for (sample, trial) in plant(&root, other_body, |it| Some(&it.data_renamed))? {
        note(if trial.has_same_body { "observed name" } else { "MISSED" }, sample, &trial);
    }
    for (sample, trial) in plant(&root, &samples, |it| it.changed.as_ref())? {
        let outcome = match trial {
            Trial { are_twins: true, .. } => "changed: CALLED REDUNDANT",
            Trial { is_compared: false, .. } => "changed: not compared",
            Trial { has_same_body: true, .. } => "changed: same body key",
            Trial { .. } => "changed: told apart",
        };
        note(outcome, sample, &trial);
    }

    println!("\n{} samples: {tally:?}", samples.len());
    let [found, missed, wrong] = ["found", "MISSED", "changed: CALLED REDUNDANT"]
        .map(|outcome| tally.get(outcome).copied().unwrap_or(0));
    let passed = wrong == 0 && found as f64 / (found + missed) as f64 >= REQUIRED_SHARE;
    Ok(if passed { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn analyze(
    root: &Path,
    paths: Vec<PathBuf>,
    source: impl Source + 'static,
) -> Result<(Analyzer, Analysis)> {
    let options = Options { paths, base: root.to_owned(), all: true, ..Options::default() };
    let analyzer = Analyzer::new(Arc::new(source), options)?;
    let analysis = analyzer.run(&|| {});
    Ok((analyzer, analysis))
}

/// Draws evenly from the comparable tests that are written as a statement of their own file.
fn draw(root: &Path, count: usize, seed: u64) -> Result<Vec<Sample>> {
    let (_, analysis) = analyze(root, vec![root.to_owned()], Disk)?;
    let mut tests = Vec::new();
    for projects in analysis.files.chunk_by(|a, b| a.path == b.path) {
        let (file, mut seen) = (&projects[0], BTreeMap::<_, usize>::new());
        let name = file.path.strip_prefix(root)?.display().to_string();
        for (index, test) in
            file.tests.iter().enumerate().filter(|(_, it)| it.location.path == file.path)
        {
            let nth = *seen.entry(test.location.span).and_modify(|nth| *nth += 1).or_default();
            let lot = xxh3_64_with_seed(format!("{name}:{index}").as_bytes(), seed);
            tests.extend(test.identity().map(|_| (lot, test.location.clone(), nth)));
        }
    }
    tests.sort();
    let sample = |(lot, location, nth): (u64, Location, usize)| {
        let text = Disk.text(&location.path).ok()?;
        let span = oxc_span::Span::new(location.span.start, location.span.end);
        let copies = copies(&location.path, &text, span, lot as usize)?;
        Some(Sample { location, nth, text, copies })
    };
    Ok(tests.into_iter().filter_map(sample).take(count).collect())
}

/// Puts a copy right after each sample. One analysis takes at most one copy for each file.
fn plant<'s>(
    root: &Path,
    samples: impl IntoIterator<Item = &'s Sample>,
    copy: fn(&Copies) -> Option<&String>,
) -> Result<Vec<(&'s Sample, Trial)>> {
    let mut by_file = BTreeMap::<&Path, Vec<_>>::new();
    for sample in samples {
        let entry = copy(&sample.copies).map(|copy| (sample, copy));
        by_file.entry(&sample.location.path).or_default().extend(entry);
    }
    let mut trials = Vec::new();
    loop {
        let round: Vec<_> = by_file.values_mut().filter_map(Vec::pop).collect();
        if round.is_empty() {
            return Ok(trials);
        }
        let files = round.iter().map(|(sample, copy)| {
            let (before, after) = sample.text.split_at(sample.copies.end);
            (sample.location.path.to_path_buf(), format!("{before}{SEPARATOR}{copy}{after}"))
        });
        let paths = round.iter().map(|(sample, _)| sample.location.path.to_path_buf()).collect();
        let (analyzer, analysis) = analyze(root, paths, Overlay::new(Arc::new(Disk), files))?;
        trials
            .extend(round.iter().map(|&(sample, _)| (sample, judge(&analyzer, &analysis, sample))));
    }
}

fn judge(analyzer: &Analyzer, analysis: &Analysis, sample: &Sample) -> Trial {
    let path = &sample.location.path;
    let tests =
        analysis.files.iter().find(|file| file.path == *path).map_or(&[][..], |it| &it.tests);
    let starts = [sample.location.span.start, (sample.copies.end + SEPARATOR.len()) as u32];
    let [Some(original), Some(copy)] = starts.map(|start| {
        let is_there =
            |test: &Test| test.location.path == *path && test.location.span.start == start;
        (0..tests.len()).filter(|&index| is_there(&tests[index])).nth(sample.nth)
    }) else {
        return Trial::default();
    };

    let [original, copy] = [&tests[original], &tests[copy]];
    // A finding names one row for each declaration, which need not be the row that was drawn.
    let is_in = |test: &Test, finding: &Finding| {
        finding.participants.iter().any(|it| {
            let Subject::Test(index) = it.subject else { return false };
            analysis.files[it.file].tests[index as usize].location == test.location
        })
    };
    let mut redundant =
        analysis.findings.iter().filter(|it| it.rule.verdict() == Verdict::Redundant);
    let are_twins = original.identity().is_some() && original.identity() == copy.identity();
    let has_same_body = original.keys.alpha == copy.keys.alpha;
    let is_puzzling = !are_twins && has_same_body || !copy.comparable();
    Trial {
        are_twins,
        is_reported: are_twins && redundant.any(|it| is_in(original, it) && is_in(copy, it)),
        is_compared: copy.comparable(),
        has_same_body,
        difference: is_puzzling.then(|| last_difference(analyzer, [original, copy])).flatten(),
    }
}

fn last_difference(analyzer: &Analyzer, tests: [&Test; 2]) -> Option<Difference> {
    let places = tests.map(|test| Place {
        path: test.location.path.to_path_buf(),
        line: test.location.start.line,
    });
    explain(analyzer, &places).ok()?.differences.pop()
}
