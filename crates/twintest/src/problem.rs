//! Errors that stop a run: what went wrong, where, and what to do next.

use std::fmt;
use std::ops::Range;
use std::path::Path;

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};
use twintest_engine::LineIndex;

use crate::text::{Excerpt, visible};
use crate::{output, paths};

#[derive(Debug)]
pub(crate) struct Problem {
    message: String,
    place: Option<Box<Place>>,
    notes: Vec<String>,
    help: String,
}

#[derive(Debug)]
struct Place {
    path: String,
    line: usize,
    excerpt: Excerpt,
}

impl Problem {
    pub(crate) fn new(message: impl Into<String>, help: impl Into<String>) -> Problem {
        Problem { message: message.into(), place: None, notes: Vec::new(), help: help.into() }
    }

    /// Points at `span` in the file's `text`.
    pub(crate) fn at(self, path: &Path, text: &str, span: Range<usize>) -> Problem {
        let line = LineIndex::new(text).position(text, span.start as u32).line as usize;
        let place = Place { path: paths::shown(path), line, excerpt: Excerpt::new(text, span, 1) };
        Problem { place: Some(Box::new(place)), ..self }
    }

    pub(crate) fn notes(mut self, notes: impl IntoIterator<Item = String>) -> Problem {
        self.notes.extend(notes);
        self
    }

    fn group(&self) -> Group<'_> {
        let snippet = self.place.as_deref().map(|Place { path, line, excerpt }| {
            Snippet::source(&excerpt.text)
                .path(path)
                .line_start(*line)
                .annotation(AnnotationKind::Primary.span(excerpt.span.clone()))
        });
        Group::with_title(Level::ERROR.primary_title(visible(&self.message)))
            .elements(snippet)
            .elements(self.notes.iter().map(|note| Level::NOTE.message(visible(note))))
            .element(Level::HELP.message(visible(&self.help)))
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(Place { path, line, .. }) = self.place.as_deref() {
            write!(f, "{path}:{line}: ")?;
        }
        write!(f, "{}; {}", self.message, self.help)
    }
}

impl std::error::Error for Problem {}

pub(crate) fn print(error: &anyhow::Error) {
    let message = format!("{error:#}");
    let group = match error.downcast_ref::<Problem>() {
        Some(problem) => problem.group(),
        None => Group::with_title(Level::ERROR.primary_title(visible(&message))),
    };
    output::to_stderr(&Renderer::styled().render(&[group]));
}

/// Offers the valid name that is nearest to a wrong one, and all of them when none is near.
pub(crate) fn suggest(wrong: &str, valid: &[&str]) -> String {
    let likeness = |name: &&&str| (strsim::jaro_winkler(wrong, name) * 100.0) as u32;
    match valid.iter().max_by_key(likeness) {
        Some(nearest) if likeness(&nearest) >= 70 => format!("did you mean `{nearest}`?"),
        _ => format!("write one of `{}`", valid.join("`, `")),
    }
}
