//! Drafts a table for each run of neighbouring tests that differ only in their values.
//!
//! This runs while a file's tree is at hand, because whether a finding is minor depends on the
//! draft. A draft keeps every title byte for byte, in order, and loses no comment.

mod columns;
mod names;
mod notes;
mod render;
mod signature;
mod typing;
mod usage;

use std::sync::Arc;

use rustc_hash::FxHashSet;

use self::names::Namer;
use self::render::{Style, Table};
use crate::edit::imports::Imports;
use crate::edit::text::{CallStatements, call_of, extent, line_breaks};
use crate::eval::Data;
use crate::file::File;
use crate::finding::{Applicability, Edit, Rewrite, TablePreview};
use crate::project::Project;
use crate::refusal::Refusal;
use crate::rules::parameterization_candidate::{self as rule, shape};
use crate::rules::{Rule, lookalikes};
use crate::runner::{Link, Rows, Runner, title};
use crate::summarize::Setting;
use crate::summary::{Tabulation, Test, Title};
use crate::syntax::{Kind, Node};

/// How a table is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Form {
    /// Through a method of the test function.
    Method(&'static str, Rows),
    /// As a `for` statement, where the runner has no tables.
    Loop,
}

impl Form {
    fn of(project: &Project, test: &Plain) -> Form {
        let method = |rows| {
            let mut links = Runner::of(project.runner).links.iter();
            links.find(|(_, link)| *link == Link::Table(rows)).map(|it| Form::Method(it.0, rows))
        };
        // Spread rows leave no room for a test context, though `done` can follow them.
        let with_context = method(Rows::Whole).filter(|_| test.has_parameter());
        with_context.or_else(|| method(Rows::Spread)).unwrap_or(Form::Loop)
    }

    fn spreads(self) -> bool {
        matches!(self, Form::Method(_, Rows::Spread))
    }
}

/// A test that is written as a statement, with its callback in place.
#[derive(Clone, Copy)]
struct Plain<'t> {
    statement: Node<'t>,
    title: Node<'t>,
    callback: Node<'t>,
}

/// The tables of one file: those that are worth it, or all when no finding is minor.
pub(crate) fn draft_all(file: &File, setting: Setting) -> Vec<Tabulation> {
    let Setting { options, project, modules, .. } = setting;
    let (collector, tests) = (&file.collection.host, &file.summary.tests);
    let (tree, imports) = (collector.tree, Imports { project, modules });
    let is_wrapped = |test: u32| {
        collector.tests[file.origins.tests[test as usize].index].entry.wrapper.is_some()
    };
    let only_worthwhile = rule::may_be_minor(options);
    let fewest = if only_worthwhile { rule::FEWEST_NEIGHBOURS } else { 2 };
    let has_run = || tests.chunk_by(are_alike).any(|run| run.len() >= fewest);
    if options.levels.get(Rule::ParameterizationCandidate).is_none() || !has_run() {
        return Vec::new();
    }
    let statements = CallStatements::new(tree);
    let (mut identities, mut written) = (FxHashSet::default(), FxHashSet::default());
    // A copy of an earlier test belongs to another rule, and a suite table repeats its statements.
    let candidates: Vec<(u32, &Test, Plain)> = (0..)
        .zip(tests)
        .filter(|(_, test)| identities.insert(test.identity()) && test.location.path == tree.path)
        .filter_map(|(index, test)| {
            Some((index, test, Plain::at(statements.find(test.location.span)?)?))
        })
        .filter(|(_, _, plain)| written.insert(plain.statement.id()))
        .collect();
    let runs =
        candidates.chunk_by(|a, b| a.0 + 1 == b.0 && are_alike(a.1, b.1) && a.2.leads_to(&b.2));
    let drafts = runs.filter(|run| run.len() >= fewest).filter_map(|run| {
        let indices = run[0].0..run[0].0 + run.len() as u32;
        let plain: Vec<Plain> = run.iter().map(|(_, _, plain)| *plain).collect();
        let form = Form::of(imports.project, &plain[0]);
        let (preview, mut rewrite) = draft(&plain, form, only_worthwhile, imports)?;
        if form != Form::Loop && indices.clone().any(is_wrapped) {
            rewrite = Err(Refusal::Wrapped);
        } else if file.summary.is_subtest(run[0].1) {
            rewrite = Err(Refusal::Subtest);
        } else if !run.iter().all(|(_, test, _)| keeps_title(imports.project, form, &test.title)) {
            rewrite = Err(Refusal::TitleChanges);
        }
        Some(Tabulation { tests: indices, preview, rewrite })
    });
    drafts.collect()
}

fn keeps_title(project: &Project, form: Form, title: &Title) -> bool {
    let row = Data::Array(vec![Data::String(Arc::from(&*title.text)), Data::Unknown]);
    let printed = || title::format(project.title_style, "%s", &row, 0);
    title.known && (form == Form::Loop || printed().as_deref() == Some(&title.text))
}

fn are_alike(a: &Test, b: &Test) -> bool {
    let is_candidate = |test: &Test| {
        test.row.is_none() && !test.disabled.contains(Rule::ParameterizationCandidate)
    };
    shape(a).is_some_and(|it| shape(b) == Some(it))
        && lookalikes::surroundings(a).is_some_and(|it| lookalikes::surroundings(b) == Some(it))
        && a.suite == b.suite
        && is_candidate(a)
        && is_candidate(b)
}

impl<'t> Plain<'t> {
    fn at(statement: Node<'t>) -> Option<Plain<'t>> {
        let mut arguments = call_of(statement).arguments();
        let title = arguments.next().filter(|title| title.kind() != Kind::Spread)?;
        let callback = arguments.find(|argument| argument.kind() == Kind::Function)?;
        Some(Plain { statement, title, callback })
    }

    fn has_parameter(&self) -> bool {
        self.callback.parts::<2>()[1].children().next().is_some()
    }

    /// Whether `next` is the next statement, and has the same modifiers and options.
    fn leads_to(&self, next: &Plain<'t>) -> bool {
        let after = self.statement.id().0 + self.statement.descendants().len() as u32;
        after == next.statement.id().0
            && self.statement.parent() == next.statement.parent()
            && self.settings().eq(next.settings())
    }

    fn settings(&self) -> impl Iterator<Item = &'t str> {
        let call = call_of(self.statement);
        // `it` is `test`.
        let callee = call.first().source();
        let chain =
            ["it", "test"].iter().find_map(|name| callee.strip_prefix(name)).unwrap_or(callee);
        let options = call.arguments().filter(|it| *it != self.title && *it != self.callback);
        std::iter::once(chain).chain(options.map(Node::source))
    }
}

fn draft<'t>(
    tests: &[Plain<'t>],
    form: Form,
    only_worthwhile: bool,
    imports: Imports<'t>,
) -> Option<(TablePreview, Result<Rewrite, Refusal>)> {
    let Plain { statement, callback, .. } = tests[0];
    let tree = statement.tree;
    let callbacks: Vec<Node> = tests.iter().map(|test| test.callback).collect();
    let mut columns = columns::columns(&callbacks).filter(|columns| !columns.is_empty())?;
    let differ_in_types = columns::differ_in_types(&callbacks);
    let reads_badly = differ_in_types
        || columns.len() > rule::MOST_COLUMNS
        || columns.iter().any(|column| column.is_multi_line() || column.is_snapshot());
    if only_worthwhile && reads_badly {
        return None;
    }

    names::keep_clashing_constants(&mut columns, callback);
    let dropped: Vec<_> = (columns.iter())
        .filter_map(|column| {
            columns::constant(column.places[column.replaces?][0], callback).map(extent)
        })
        .collect();
    let notes =
        notes::place(&tests.iter().map(|test| test.statement).collect::<Vec<_>>(), &dropped);
    let style = Style::of(&tests[0]);
    // Names and types add no lines, and finding them opens the modules under test.
    let sketch = Table {
        tests,
        columns: &columns,
        names: &vec![String::new(); columns.len()],
        title_name: "",
        notes: &notes,
        form,
        as_const: false,
        style: &style,
    };
    let lines = line_breaks(&tree.text[notes.span.range()]);
    let saved_by = |table: &str| lines.saturating_sub(line_breaks(table));
    if only_worthwhile
        && !rule::is_worth_it(tests.len(), sketch.flat_rows(), saved_by(&sketch.render()?))
    {
        return None;
    }

    let mut namer = Namer::new(callback);
    let names = namer.name_columns(&columns, imports);
    let title_name = if form == Form::Loop { "title" } else { "_title" };
    let title_name = namer.take([title_name.to_owned()], title_name);
    let is_typed = tree
        .path
        .extension()
        .is_some_and(|it| ["ts", "tsx", "mts", "cts"].iter().any(|typed| it == *typed));
    let typing = typing::judge(&columns, imports);
    // Only `each` infers a tuple from a plain row.
    let as_const = is_typed && (typing.needs_const || !form.spreads());
    let replacement =
        Table { names: &names, title_name: &title_name, as_const, ..sketch }.render()?;
    let row =
        |index: usize| columns.iter().map(|column| style.cell(column.cells()[index])).collect();
    let rows = (0..tests.len()).map(row).collect();
    let lines_saved = saved_by(&replacement) as u32;
    let preview = TablePreview { first: 0, columns: names, rows, lines_saved };

    let obstacle = columns::obstacle(callback)
        .or(differ_in_types.then_some(Refusal::TypeTest))
        .or_else(|| columns.iter().find_map(|column| column.obstacle(callback, statement)));
    // The types of `each` know nothing of a parameter after the cells.
    let may_not_check = typing.is_doubtful
        || (as_const && typing.needs_widening)
        || (form.spreads() && tests[0].has_parameter());
    let is_safe = !(notes.loses_meaning || (is_typed && may_not_check));
    let rewrite = Rewrite {
        applicability: if is_safe { Applicability::Safe } else { Applicability::Unsafe },
        edit: Edit { location: tree.locate(notes.span), replacement },
        equivalent: render::inlined_constants(tests, &columns, &style),
        keeps_keys: columns.iter().all(|column| column.cells()[0].kind() != Kind::Regex),
    };
    Some((preview, obstacle.map_or(Ok(rewrite), Err)))
}
