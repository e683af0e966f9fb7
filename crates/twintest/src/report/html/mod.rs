//! The `html` report: one offline file that holds the run as JSON, and the script that draws it.
//!
//! The script highlights and compares code only when a finding is opened, so a large report is
//! quick both to write and to load. It never parses text as markup, and the page's content
//! security policy holds it to that.

mod data;

use std::io::{self, Write};

use super::Report;

const PAGE: &str = include_str!("page/index.html");
const STYLE: &str = include_str!("page/style.css");
/// Each comes after those that it imports.
const MODULES: [&str; 8] = [
    include_str!("page/dom.js"),
    include_str!("page/tokens.js"),
    include_str!("page/code.js"),
    include_str!("page/filter.js"),
    include_str!("page/finding.js"),
    include_str!("page/charts.js"),
    include_str!("page/left-out.js"),
    include_str!("page/main.js"),
];

pub(super) fn write(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    let (head, tail) = PAGE.split_once("<!-- assets -->").expect("the page has the marker");
    // Without `<`, no text can close the element or open a comment in it.
    let data = serde_json::to_string(&data::Page::new(report))?.replace('<', "\\u003c");
    writeln!(out, "{head}<style>\n{STYLE}</style>")?;
    writeln!(out, r#"<script type="application/json" id="data">{data}</script>"#)?;
    writeln!(out, r#"<script type="module">"#)?;
    // Joined into one module, they need no imports.
    for line in MODULES.iter().flat_map(|module| module.lines()) {
        if !line.starts_with("import ") {
            writeln!(out, "{line}")?;
        }
    }
    write!(out, "</script>{tail}")
}
