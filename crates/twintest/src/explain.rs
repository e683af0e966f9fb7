//! `twintest explain`: what a test is compared by, and why two tests do or do not match.

use std::fmt::Write;
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Result, bail};
use twintest_engine::explain::{self, Difference, Error, Explained, Explanation, Place};
use twintest_engine::source::{Disk, Source};
use twintest_engine::{Analyzer, Key, Location, Options};
use unicode_width::UnicodeWidthStr;

use crate::args::ProjectArgs;
use crate::coverage::{self, Case};
use crate::problem::Problem;
use crate::style::{BOLD, GOOD, WARNING, paint};
use crate::text::{Excerpt, counted, shorten, visible};
use crate::{output, paths, settings};

/// How much of the code on each side of a difference is shown.
const LINES: usize = 6;
const COLUMN_WIDTH: usize = 56;
/// How many characters stay in view before the difference when its line must be cut.
const LEAD: usize = 24;

pub(crate) fn run(mut places: Vec<Place>, project: &ProjectArgs) -> Result<()> {
    for place in &mut places {
        place.path = settings::existing(&place.path)?;
    }
    let analyzer = analyzer(places.iter().map(|place| place.path.clone()).collect(), project)?;
    match explain::explain(&analyzer, &places) {
        Ok(explanation) => output::print_styled(&render(&explanation)?),
        Err(error) => bail!(problem(&error)),
    }
}

/// Looks at the named files alone, unless one is a helper whose tests any other may register.
fn analyzer(mut files: Vec<PathBuf>, project: &ProjectArgs) -> Result<Analyzer> {
    files.dedup();
    let (_, options) = settings::configure(project, files.clone())?;
    let options = Options { behavior_keys: true, ..options };
    let named = Analyzer::new(Arc::new(Disk), options.clone())?;
    if files.iter().all(|file| named.test_files().any(|test_file| **test_file == **file)) {
        return Ok(named);
    }
    let paths = vec![paths::repository_root(paths::common_folder(&files)).to_owned()];
    Ok(Analyzer::new(Arc::new(Disk), Options { paths, ..options })?)
}

fn problem(error: &Error) -> Problem {
    let shown = |place: &Place| format!("{}:{}", paths::shown(&place.path), place.line);
    match error {
        Error::NoTest(place) => Problem::new(
            format!("there is no test at {}", shown(place)),
            "name a line of a test, in a file that the runner includes and that is not ignored",
        ),
        Error::SameTest(place) => Problem::new(
            format!("both places are in the test at {}", shown(place)),
            "name two tests, or give one place to see that test alone",
        ),
        Error::Unreadable(place, exclusion) => {
            Problem::new(Case { path: &place.path, exclusion }.to_string(), exclusion.reason.help())
        }
    }
}

fn render(Explanation { tests, differences }: &Explanation) -> Result<String> {
    let mut out = String::new();
    let [first, second] = &tests[..] else {
        for test in tests {
            heading(&mut out, "Test", test)?;
            details(&mut out, test)?;
        }
        return Ok(out);
    };
    heading(&mut out, "First ", first)?;
    heading(&mut out, "Second", second)?;
    writeln!(out)?;
    for ((name, one), (_, other)) in keys(first).into_iter().zip(keys(second)) {
        let verdict = if one == other { paint(GOOD, "same") } else { paint(WARNING, "differs") };
        writeln!(out, "  {name:11}  {one}  {other}  {verdict}")?;
    }
    if first.test.identity().is_some() && first.test.identity() == second.test.identity() {
        let verdict = paint(BOLD, "These tests match");
        writeln!(out, "\n{verdict}: they run the same code in the same context.")?;
    } else {
        writeln!(out, "\n{}.", paint(BOLD, "These tests do not match"))?;
    }
    for Difference { message, sides } in differences {
        writeln!(out, "\n{} {}", paint(WARNING, "difference:"), visible(message))?;
        side_by_side(&mut out, sides)?;
    }
    for exclusion in tests.iter().filter_map(|it| it.test.exclusion.as_ref()) {
        writeln!(out, "\n{} {}", paint(BOLD, "help:"), exclusion.reason.help())?;
    }
    Ok(out)
}

fn heading(
    out: &mut String,
    name: &str,
    Explained { title, test, others, .. }: &Explained,
) -> Result<()> {
    write!(out, "{} {} \"{}\"", paint(BOLD, name), paths::place(&test.location), visible(title))?;
    if test.inert {
        write!(out, " (skipped)")?;
    }
    if *others > 0 {
        write!(out, " (one of {} at that line)", counted(others + 1, "test"))?;
    }
    Ok(writeln!(out)?)
}

fn keys(Explained { test, .. }: &Explained) -> [(&'static str, Key); 5] {
    [
        ("alpha", test.keys.alpha),
        ("structural", test.keys.structural),
        ("behavior", test.details().behavior),
        ("contextKey", test.context_key()),
        ("modifierKey", test.modifier_key()),
    ]
}

fn details(out: &mut String, explained: &Explained) -> Result<()> {
    let Explained { test, surroundings, .. } = explained;
    writeln!(out)?;
    for (name, key) in keys(explained) {
        writeln!(out, "  {name:11}  {key}")?;
    }
    if !surroundings.is_empty() {
        writeln!(out, "\n{}", paint(BOLD, "It runs with:"))?;
    }
    for part in surroundings {
        let place = part.location.as_ref().map(|it| format!(" at {}", paths::place(it)));
        writeln!(out, "  the {}{}", visible(&part.name()), place.unwrap_or_default())?;
    }
    writeln!(out)?;
    if let Some(exclusion) = &test.exclusion {
        let why = coverage::describe(exclusion);
        writeln!(out, "{}, because {}.", paint(WARNING, "It is left out"), visible(&why))?;
        side_by_side(out, &[exclusion.location.clone(), None])?;
        writeln!(out, "\n{} {}", paint(BOLD, "help:"), exclusion.reason.help())?;
    } else if test.trivial {
        writeln!(out, "It is empty or a stub, so it is never called a copy.")?;
    } else if explained.is_type_test {
        writeln!(out, "It is compared with its types, because they may be what it tests.")?;
    } else {
        writeln!(out, "It is compared.")?;
    }
    Ok(())
}

fn side_by_side(out: &mut String, sides: &[Option<Location>; 2]) -> Result<()> {
    let width = if sides.iter().all(Option::is_some) { COLUMN_WIDTH } else { 2 * COLUMN_WIDTH };
    let mut columns = sides.iter().flatten().map(|location| column(location, width));
    let (left, right) = (columns.next().unwrap_or_default(), columns.next().unwrap_or_default());
    let left_width = left.iter().map(|line| line.width()).max().unwrap_or(0);
    for row in 0..left.len().max(right.len()) {
        let [left, right] = [&left, &right].map(|side| side.get(row).map_or("", String::as_str));
        let padding = " ".repeat(left_width - left.width());
        writeln!(out, "{}", format!("  {left}{padding}    {right}").trim_end())?;
    }
    Ok(())
}

/// A place, and its code with the span marked.
fn column(location: &Location, width: usize) -> Vec<String> {
    let mut rows = vec![format!("--> {}", paths::place(location))];
    let text = Disk.text(&location.path).unwrap_or_default();
    let excerpt = Excerpt::new(&text, location.span.range(), LINES);
    let indent = excerpt.text.len() - excerpt.text.trim_start_matches([' ', '\t']).len();
    let indent = &excerpt.text[..indent.min(excerpt.span.start)];
    let plain = |code: &str| code.strip_prefix(indent).unwrap_or(code).replace('\t', "  ");

    for (index, line) in excerpt.text.lines().enumerate() {
        let number = location.start.line as usize + index;
        if index > 0 {
            rows.push(format!("{number:>4} | {}", shorten(&plain(line), width)));
            continue;
        }
        let (mut before, rest) = (plain(&line[..excerpt.span.start]), &line[excerpt.span.start..]);
        if let Some((from, _)) = before.char_indices().nth_back(LEAD)
            && plain(line).width() > width
        {
            before = format!("…{}", &before[from..]);
        }
        let room = width.saturating_sub(before.width()).max(1);
        let marks = "^".repeat(excerpt.text[excerpt.span.clone()].width().clamp(1, room));
        rows.push(format!("{number:>4} | {before}{}", shorten(rest, room)));
        rows.push(format!("     | {}{marks}", " ".repeat(before.width())));
    }
    rows
}
