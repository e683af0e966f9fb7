//! One finding with its code.

use std::collections::HashMap;
use std::path::Path;

use annotate_snippets::{AnnotationKind, Element, Group, Level, Origin, Renderer, Snippet};
use twintest_engine::rules::{Severity, Verdict};
use twintest_engine::{Applicability, Finding, Participant, TablePreview};

use super::{split, spot};
use crate::paths;
use crate::report::{Report, Reported};
use crate::text::{Excerpt, counted, shorten, visible};

/// How many participants are quoted, and how many lines of each.
const PARTICIPANTS: usize = 3;
const LINES: usize = 8;
const TABLE_ROWS: usize = 5;
const CELL_WIDTH: usize = 36;
const TITLE_WIDTH: usize = 100;

/// Reads each quoted file once, and no other.
pub(super) struct Quoter<'a> {
    report: &'a Report<'a>,
    texts: HashMap<&'a Path, String>,
}

impl<'a> Quoter<'a> {
    pub(super) fn new(report: &'a Report<'a>) -> Quoter<'a> {
        Quoter { report, texts: HashMap::new() }
    }

    pub(super) fn render(&mut self, &Reported { finding, focus, .. }: &Reported<'a>) -> String {
        let level = match finding.severity {
            Severity::Error => Level::ERROR,
            Severity::Warning => Level::WARNING,
        };
        let title = level.primary_title(visible(&finding.message)).id(finding.rule.id());
        let mut group = Group::with_title(title);

        let first = finding.table.as_ref().map_or(0, |table| table.first);
        let count = finding.participants.len();
        let mut order: Vec<_> = (first..count).chain(0..first).collect();
        let limit = self.report.list_limit(PARTICIPANTS);
        if finding.table.is_none() && focus >= limit {
            order[limit - 1..=focus].rotate_right(1);
        }
        // The turns of a loop are all at one place.
        order.dedup_by_key(|index| spot(self.report, finding, *index));
        let (quoted, unquoted) = split(&order, limit);
        for &index in quoted {
            // Copies have the same code, so it is shown once.
            let repeats = index != first && finding.rule.verdict() != Verdict::SimilarUncertain;
            let is_brief = repeats || finding.rule.verdict() == Verdict::NameCollision;
            group = group.element(self.quote(finding, index, if is_brief { 1 } else { LINES }));
        }

        let mut notes = Vec::new();
        if let Some(&next) = unquoted.first() {
            let place = paths::place(spot(self.report, finding, next));
            notes.push(format!("and {} more, from {place}", unquoted.len()));
        }
        notes.extend(finding.table.iter().map(|it| table(it, self.report.list_limit(TABLE_ROWS))));
        let fix = finding.fix.as_ref().map(|fix| match fix.applicability {
            Applicability::Safe => " (`--fix` does it)",
            Applicability::Unsafe => " (`--fix --unsafe-fixes` does it)",
        });
        let help = format!("{}{}", visible(&finding.action), fix.unwrap_or_default());
        let notes = notes.into_iter().map(|note| Level::NOTE.message(note));
        Renderer::styled().render(&[group.elements(notes).element(Level::HELP.message(help))])
    }

    fn quote(&mut self, finding: &'a Finding, index: usize, lines: usize) -> Element<'static> {
        let participant = &finding.participants[index];
        let location = spot(self.report, finding, index);
        let (line, column) = (location.start.line as usize, location.start.column as usize);
        let path = paths::shown(&location.path);
        let read = || self.report.source.text(&location.path).unwrap_or_default();
        let text = self.texts.entry(&location.path).or_insert_with(read);
        // Minified code, or a file that has changed since the analysis, leaves only the place.
        if column > Excerpt::WIDTH || text.get(location.span.range()).is_none() {
            return Origin::path(path).line(line).char_column(column).into();
        }
        let excerpt = Excerpt::new(text, location.span.range(), lines);
        let kind = if index == 0 { AnnotationKind::Context } else { AnnotationKind::Primary };
        let label = self.label(finding, participant, &excerpt.text);
        let snippet = Snippet::source(excerpt.text).path(path).line_start(line).fold(false);
        snippet.annotation(kind.span(excerpt.span).label(label)).into()
    }

    /// What the quoted code does not show of a participant.
    fn label(&self, finding: &Finding, participant: &Participant, code: &str) -> Option<String> {
        let mut facts = Vec::new();
        let (suite, own) = split_title(participant);
        let mut others = finding.participants.iter().take(PARTICIPANTS);
        if !code.contains(&*visible(own)) {
            facts.push(format!("\"{}\"", visible(&shorten(own, TITLE_WIDTH))));
        }
        if !suite.is_empty() && others.any(|other| split_title(other).0 != suite) {
            facts.push(format!("in \"{}\"", visible(&shorten(suite, TITLE_WIDTH))));
        }
        let registrar = &self.report.analysis.files[participant.file].path;
        if *registrar != participant.location.path {
            facts.push(format!("registered by {}", paths::shown(registrar)));
        }
        if participant.inert {
            facts.push("(skipped)".to_owned());
        }
        (!facts.is_empty()).then(|| facts.join(" "))
    }
}

/// The titles of a participant's suites, and its own.
fn split_title(participant: &Participant) -> (&str, &str) {
    participant.title.rsplit_once(" > ").unwrap_or(("", &participant.title))
}

fn table(table: &TablePreview, limit: usize) -> String {
    let (rows, more) = split(&table.rows, limit);
    let cell = |text: &String| shorten(&visible(text), CELL_WIDTH).into_owned();
    let rows = std::iter::once(&table.columns).chain(rows);
    let rows: Vec<Vec<_>> = rows.map(|row| row.iter().map(cell).collect()).collect();
    let width = |column| {
        rows.iter().filter_map(|row| row.get(column)).map(|it: &String| it.chars().count()).max()
    };
    let widths: Vec<_> = (0..).map_while(width).collect();

    let mut text = "as a table:".to_owned();
    for row in &rows {
        text += "\n|";
        for (cell, &width) in row.iter().zip(&widths) {
            text += &format!(" {cell:width$} |");
        }
    }
    if !more.is_empty() {
        text += &format!("\n… and {}", counted(more.len(), "more row"));
    }
    text
}
