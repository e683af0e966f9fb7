//! Writes a table in the style of its file.

use super::columns::{self, Column};
use super::notes::Notes;
use super::{Form, Plain};
use crate::edit::text::{call_of, clean_cut, extent, indentation, merged, spliced};
use crate::finding::Splice;
use crate::location::Span;
use crate::runner::Rows;
use crate::syntax::{Flags, Kind, Node, PropertyKind, Symbol};

/// A longer row gets a line for each cell.
const LINE_WIDTH: usize = 100;

/// How much of a file is searched for an indented line.
const SAMPLE_LINES: usize = 100;

/// The habits of the code around a test.
pub(super) struct Style<'t> {
    quote: char,
    newline: &'static str,
    margin: &'t str,
    indent: &'t str,
}

pub(super) struct Table<'a, 't> {
    pub(super) tests: &'a [Plain<'t>],
    pub(super) columns: &'a [Column<'t>],
    pub(super) names: &'a [String],
    pub(super) title_name: &'a str,
    pub(super) notes: &'a Notes,
    pub(super) form: Form,
    pub(super) as_const: bool,
    pub(super) style: &'a Style<'t>,
}

impl<'t> Style<'t> {
    pub(super) fn of(test: &Plain<'t>) -> Style<'t> {
        let tree = test.statement.tree;
        let quoted = |node: Node| {
            let is_string =
                matches!(node.kind(), Kind::String | Kind::Specifier) && !node.is(Flags::JSX_TEXT);
            node.source().chars().next().filter(|&first| is_string && first != '`')
        };
        let margin = indentation(&tree.text, test.statement.span().start).unwrap_or_default();
        let spaces =
            |line: &'t str| &line[..line.len() - line.trim_start_matches([' ', '\t']).len()];
        let own =
            test.statement.source().lines().skip(1).filter_map(|line| line.strip_prefix(margin));
        let mut lines = own
            .chain(tree.text.lines().take(SAMPLE_LINES))
            .filter(|line| !line.trim_start().starts_with('*'));
        Style {
            quote: quoted(test.title)
                .or_else(|| tree.root().descendants().find_map(quoted))
                .unwrap_or('\''),
            newline: if tree.text.split('\n').next().is_some_and(|it| it.ends_with('\r')) {
                "\r\n"
            } else {
                "\n"
            },
            margin,
            indent: lines
                .find_map(|line| Some(spaces(line)).filter(|it| !it.is_empty()))
                .unwrap_or("  "),
        }
    }

    /// A line break and the spaces for `depth` levels inside the test.
    fn line(&self, depth: usize) -> String {
        [self.newline, self.margin, &self.indent.repeat(depth)].concat()
    }

    /// The value as it is written in a row.
    pub(super) fn cell(&self, value: Node) -> String {
        if !value.is(Flags::JSX_TEXT) {
            return value.source().to_owned();
        }
        let json = serde_json::Value::from(value.text()).to_string();
        match self.quote {
            '"' => json,
            _ => {
                format!("'{}'", json[1..json.len() - 1].replace("\\\"", "\"").replace('\'', "\\'"))
            }
        }
    }
}

impl Table<'_, '_> {
    /// The text that takes the place of `Notes::span`.
    pub(super) fn render(&self) -> Option<String> {
        let Plain { statement, title, callback } = self.tests[0];
        let (text, style) = (&statement.tree.text, self.style);
        let bindings = [self.title_name, &self.names.join(", ")].join(", ");
        let mut splices = self.body_splices();
        let Form::Method(method, rows) = self.form else {
            splices.push(Splice::new(title.span(), self.title_name));
            let indents: Vec<Splice> = line_starts(statement)
                .filter(|at| !splices.iter().any(|it| (it.span.start..it.span.end).contains(at)))
                .map(|at| Splice::new(Span::new(at, at), style.indent))
                .collect();
            splices.extend(indents);
            let test = spliced(text, extent(statement), splices)?;
            let (rows, inner, outer) = (self.rows(), style.line(1), style.line(0));
            return Some(format!("for (const [{bindings}] of {rows}) {{{inner}{test}{outer}}}"));
        };
        let parameters = callback.parts::<2>()[1];
        let own = parameters.source().strip_prefix('(').and_then(|it| it.strip_suffix(')'));
        let own = own.unwrap_or(parameters.source()).trim().trim_end_matches(',');
        let list = match rows {
            Rows::Whole => format!("([{bindings}], {own})"),
            Rows::Spread if own.is_empty() => format!("({bindings})"),
            Rows::Spread => format!("({bindings}, {own})"),
        };
        let callee_end = call_of(statement).first().span().end;
        splices.extend([
            Splice::new(Span::new(callee_end, callee_end), format!(".{method}({})", self.rows())),
            Splice::new(title.span(), format!("{0}%s{0}", style.quote)),
            Splice::new(parameters.span(), list),
        ]);
        spliced(text, extent(statement), splices)
    }

    fn rows(&self) -> String {
        let (style, text) = (self.style, &self.tests[0].statement.tree.text);
        let mut rows = String::from("[");
        for index in 0..self.tests.len() {
            for comment in &self.notes.rows[index] {
                // The later lines of a block comment keep their indentation.
                rows.extend([&style.line(1), text[comment.range()].trim_end()]);
            }
            rows.push_str(&self.flat_row(index).unwrap_or_else(|cells| {
                let cells: String =
                    cells.iter().flat_map(|it| [style.line(2), format!("{it},")]).collect();
                format!("{0}[{cells}{0}],", style.line(1))
            }));
        }
        rows + &style.line(0) + if self.as_const { "] as const" } else { "]" }
    }

    /// How many rows fit on one line each.
    pub(super) fn flat_rows(&self) -> usize {
        (0..self.tests.len()).filter(|&index| self.flat_row(index).is_ok()).count()
    }

    /// A row on a line of its own, or else its cells.
    fn flat_row(&self, index: usize) -> Result<String, Vec<String>> {
        let values = self.columns.iter().map(|column| column.cells()[index]);
        let cells = std::iter::once(self.tests[index].title).chain(values);
        let cells: Vec<_> = cells.map(|it| self.style.cell(it)).collect();
        let row = format!("{}[{}],", self.style.line(1), cells.join(", "));
        let fits = row.trim_start_matches(['\r', '\n']).chars().count() <= LINE_WIDTH;
        if fits { Ok(row) } else { Err(cells) }
    }

    /// Turns the first test's values into names.
    fn body_splices(&self) -> Vec<Splice> {
        let callback = self.tests[0].callback;
        let mut cuts = self.notes.lifted.clone();
        let mut splices = Vec::new();
        for (column, name) in self.columns.iter().zip(self.names) {
            for (index, value) in column.uses().enumerate() {
                match columns::constant(value, callback).filter(|_| column.replaces == Some(index))
                {
                    Some(declaration) => cuts.push(extent(declaration)),
                    None => splices.push(substitution(value, name)),
                }
            }
        }
        let text = &callback.tree.text;
        splices.extend(
            merged(text, cuts).into_iter().map(|cut| Splice::new(clean_cut(text, cut), "")),
        );
        splices
    }
}

/// Writes the expression `code` in the place of `value`.
fn substitution(value: Node, code: &str) -> Splice {
    let parent = value.parent();
    if value.is(Flags::JSX_TEXT) {
        // The line breaks around JSX text are layout.
        let source = value.source();
        let layout = |space: &str| if space.contains('\n') { space.len() as u32 } else { 0 };
        let start = layout(&source[..source.len() - source.trim_start().len()]);
        let end = layout(&source[source.trim_end().len()..]);
        return Splice::new(
            Span::new(value.span().start + start, value.span().end - end),
            format!("{{{code}}}"),
        );
    }
    let is_entry = parent.kind() == Kind::Property(PropertyKind::Value)
        && parent.parent().kind() == Kind::Object
        && !parent.parent().source().starts_with('<');
    match is_entry.then(|| parent.key_name()).flatten() {
        Some(key) if key == code && parent.span().end == value.span().end => {
            Splice::new(parent.span(), code)
        }
        Some(key) if parent.is(Flags::SHORTHAND) => {
            Splice::new(parent.span(), format!("{key}: {code}"))
        }
        _ => Splice::new(value.span(), code),
    }
}

/// Edits to the tests that write the values of constants where those are read. A row stands for
/// its values, so after these edits each test has the keys of its row.
pub(super) fn inlined_constants(tests: &[Plain], columns: &[Column], style: &Style) -> Vec<Splice> {
    let mut splices = Vec::new();
    for column in columns {
        for (index, place) in column.places.iter().enumerate() {
            for (test, &value) in tests.iter().zip(place) {
                let initializer = value.symbol().and_then(Symbol::initializer);
                let literal = initializer.filter(|it| it.kind().is_literal());
                let code = style.cell(literal.unwrap_or(value));
                // `1.toFixed()` does not parse.
                let write = |at: Node| match at.as_object() {
                    Some(_) => substitution(at, &format!("({code})")),
                    None => substitution(at, &code),
                };
                match columns::constant(value, test.callback) {
                    Some(declaration) if column.replaces == Some(index) => {
                        let name = value.parent().first().symbol();
                        splices.push(Splice::new(extent(declaration), ""));
                        splices.extend(name.into_iter().flat_map(Symbol::references).map(write));
                    }
                    _ => splices.extend(literal.map(|_| write(value))),
                }
            }
        }
    }
    splices
}

/// The starts of the statement's later lines that are not blank and not inside a literal.
fn line_starts(statement: Node<'_>) -> impl Iterator<Item = u32> {
    let is_text = |node: &Node| {
        matches!(node.kind(), Kind::String | Kind::Quasi) && !node.is(Flags::JSX_TEXT)
    };
    let literals: Vec<Span> = statement.descendants().filter(is_text).map(Node::span).collect();
    let Span { start, end } = extent(statement);
    let code = &statement.tree.text[start as usize..end as usize];
    let lines =
        code.match_indices('\n').filter(move |(at, _)| !code[at + 1..].starts_with(['\r', '\n']));
    let breaks = lines.map(move |(at, _)| start + at as u32);
    breaks
        .filter(move |at| !literals.iter().any(|it| (it.start..it.end).contains(at)))
        .map(|at| at + 1)
}
