//! Takes statements and rows out of a file, together with what only they used.

use std::collections::BTreeMap;

use crate::edit::imports::{Imports, is_inert};
use crate::edit::text::{
    clean_cut, comments_in, extent, merged, whole_lines, with_comment_beside, with_comments_above,
};
use crate::finding::Splice;
use crate::location::Span;
use crate::syntax::{Kind, Node, Symbol, Tree};

/// A variable that is written this often is taken to be read too, which keeps the search short.
const MOST_WRITES: usize = 64;

/// The code that has been taken out of one file.
#[derive(Default)]
pub(super) struct Cuts {
    /// From start to end. None lies inside another.
    spans: BTreeMap<u32, u32>,
    /// Imports that lost all their names, and now only load their module.
    bare_imports: Vec<Splice>,
    pub(super) drops_an_import: bool,
}

/// One removal with all that follows from it, not yet added to the others.
pub(super) struct Cut<'a, 't> {
    earlier: &'a Cuts,
    tree: &'t Tree,
    imports: Imports<'t>,
    own: Cuts,
    /// A declaration is left that nothing reads, which a type checker or linter may reject.
    pub(super) leaves_unused: bool,
}

impl Cuts {
    pub(super) fn covers(&self, span: Span) -> bool {
        self.spans.range(..=span.start).next_back().is_some_and(|(_, &end)| span.end <= end)
    }

    fn insert(&mut self, span: Span) {
        if !self.covers(span) {
            self.spans.extract_if(span.start..span.end, |_, _| true).for_each(drop);
            self.spans.insert(span.start, span.end);
        }
    }

    fn spans(&self) -> impl Iterator<Item = Span> {
        self.spans.iter().map(|(&start, &end)| Span::new(start, end))
    }

    pub(super) fn extend(&mut self, other: Cuts) {
        other.spans().for_each(|span| self.insert(span));
        self.bare_imports.extend(other.bare_imports);
        self.drops_an_import |= other.drops_an_import;
    }

    pub(super) fn splices(&self, text: &str) -> Vec<Splice> {
        let is_rewritten = |span: &Span| self.bare_imports.iter().any(|it| it.span.contains(*span));
        let spans = merged(text, self.spans().filter(|span| !is_rewritten(span)).collect());
        let deletions = spans.into_iter().map(|span| Splice::new(with_punctuation(text, span), ""));
        let mut splices: Vec<_> = deletions.chain(self.bare_imports.iter().cloned()).collect();
        splices.sort_by_key(|splice| splice.span);
        splices
    }
}

/// What to delete for `span`, with the comma that goes with an item of a list.
fn with_punctuation(text: &str, span: Span) -> Span {
    let (before, after) = (text[..span.start as usize].trim_end(), &text[span.end as usize..]);
    if let Some(rest) = after.trim_start().strip_prefix(',') {
        clean_cut(text, Span::new(span.start, (text.len() - rest.len()) as u32))
    } else if before.ends_with(',') && whole_lines(text, span).is_none() {
        Span::new(before.len() as u32 - 1, span.end)
    } else {
        clean_cut(text, span)
    }
}

impl<'a, 't> Cut<'a, 't> {
    pub(super) fn new(earlier: &'a Cuts, tree: &'t Tree, imports: Imports<'t>) -> Cut<'a, 't> {
        Cut { earlier, tree, imports, own: Cuts::default(), leaves_unused: false }
    }

    pub(super) fn into_cuts(self) -> Cuts {
        self.own
    }

    pub(super) fn covers(&self, span: Span) -> bool {
        self.own.covers(span) || self.earlier.covers(span)
    }

    /// The comments that go with the code.
    pub(super) fn comments(&self) -> impl Iterator<Item = Span> {
        self.own.spans().flat_map(|span| comments_in(self.tree, span)).copied()
    }

    /// Takes out the code at `span`, which `nodes` make up, and then what nothing else uses.
    pub(super) fn take(&mut self, span: Span, nodes: &[Node<'t>]) {
        self.take_with_comments(span);
        let mentioned = |node: Node<'t>| node.descendants().filter_map(Node::symbol);
        let mut suspects: Vec<Symbol> = nodes.iter().flat_map(|node| mentioned(*node)).collect();
        let mut unread = Vec::new();
        while let Some(symbol) = suspects.pop() {
            let declaration = declaration_of(symbol);
            let is_left = |node: &Node| {
                !self.covers(node.span()) && !declaration.is_some_and(|it| it.contains(*node))
            };
            let is_read = |node: Node| node.kind() != Kind::Binding && node.as_target().is_none();
            let mut left = symbol.mentions().filter(is_left).enumerate();
            if self.covers(symbol.binding().span())
                || left.any(|(seen, node)| is_read(node) || seen == MOST_WRITES)
                || is_exported(symbol)
            {
                continue;
            }
            match declaration.filter(|_| !symbol.mentions().any(|node| is_left(&node))) {
                Some(name) if name.kind() == Kind::ImportName => self.take_import(name),
                Some(declaration) => {
                    self.take_with_comments(extent(declaration));
                    suspects.extend(mentioned(declaration));
                }
                None => unread.push(symbol),
            }
        }
        self.leaves_unused |= unread.iter().any(|symbol| !self.covers(symbol.binding().span()));
    }

    fn take_with_comments(&mut self, span: Span) {
        let start = with_comments_above(self.tree, span.start);
        // What opens the file speaks of the file.
        let start = if start == 0 { span.start } else { start };
        self.own.insert(Span::new(start, with_comment_beside(self.tree, span.end)));
    }

    fn take_import(&mut self, name: Node<'t>) {
        self.own.insert(name.span());
        let import = name.parent();
        if !import.children().skip(1).all(|name| self.covers(name.span())) {
            return;
        }
        let span = extent(import);
        if self.imports.loading_matters(import) {
            let source = Span::new(import.first().span().start, span.end);
            self.own
                .bare_imports
                .push(Splice::new(span, format!("import {}", &self.tree.text[source.range()])));
        } else {
            self.own.drops_an_import = true;
        }
        self.own.insert(span);
    }
}

/// The code that declares only this symbol and does nothing else.
fn declaration_of(symbol: Symbol<'_>) -> Option<Node<'_>> {
    let parent = symbol.binding().parent();
    let declaration = match parent.kind() {
        Kind::ImportName => return Some(parent).filter(|name| name.span() != name.parent().span()),
        Kind::Declarator if parent.parent().children().count() == 1 => parent.parent(),
        Kind::Type | Kind::Function | Kind::Class | Kind::Enum => parent,
        _ => return None,
    };
    let is_listed = matches!(declaration.parent().kind(), Kind::Program | Kind::Block);
    (is_listed && is_inert(declaration)).then_some(declaration)
}

pub(super) fn is_exported(symbol: Symbol) -> bool {
    symbol.tree.exports().any(|(_, exported)| exported == symbol)
}
