//! The few styles that terminal output uses. They match those of the quoted code.

use annotate_snippets::renderer::{AnsiColor, Style};
use twintest_engine::rules::Severity;

pub(crate) const BOLD: Style = Style::new().bold();
pub(crate) const DIM: Style = Style::new().dimmed();
pub(crate) const GOOD: Style = AnsiColor::BrightGreen.on_default().bold();
pub(crate) const WARNING: Style = annotate_snippets::renderer::DEFAULT_WARNING_STYLE;
pub(crate) const ERROR: Style = annotate_snippets::renderer::DEFAULT_ERROR_STYLE;

pub(crate) fn of(severity: Severity) -> Style {
    match severity {
        Severity::Warning => WARNING,
        Severity::Error => ERROR,
    }
}

pub(crate) fn paint(style: Style, text: impl std::fmt::Display) -> String {
    format!("{style}{text}{style:#}")
}
