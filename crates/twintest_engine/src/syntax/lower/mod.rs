//! Turns oxc's AST into a `Tree`.
//!
//! Every `match` here is exhaustive, so a new kind of syntax cannot be dropped unseen. Layout,
//! quote marks, grouping parentheses and the spelling of numbers end here.

mod callable;
mod expression;
mod jsx;
mod pattern;
mod statement;
mod types;

use std::path::Path;
use std::sync::{Arc, OnceLock};

use oxc_ast::ast;
use oxc_semantic::Scoping;
use oxc_syntax::symbol::SymbolFlags as OxcFlags;

use super::kind::{Flags, Kind};
use super::node::NodeId;
use super::tree::{NodeData, SymbolData, SymbolFlags, SymbolId, Text, Tree};
use crate::location::Span;

/// Later passes recurse over the tree, so its depth is bounded here once.
const MAX_DEPTH: u32 = 2_000;

/// The tree comes back without its `text`. The error is the place that nests too deep.
pub(super) fn lower<'a>(
    path: &Arc<Path>,
    program: &'a ast::Program<'a>,
    scoping: &'a Scoping,
) -> Result<Tree, Span> {
    let source = program.source_text;
    let comments: Vec<_> = program.comments.iter().map(|comment| span(comment.span)).collect();
    let is_expect_error = |comment: &&Span| {
        let text = &source[comment.range()];
        memchr::memchr(b'@', text.as_bytes())
            .is_some_and(|at| text[at..].contains("@ts-expect-error"))
    };
    let mut lowerer = Lowerer {
        source,
        scoping,
        expect_errors: comments.iter().rev().filter(is_expect_error).copied().collect(),
        tree: Tree {
            path: Arc::clone(path),
            text: String::new(),
            comments,
            nodes: Vec::with_capacity((source.len() / 6).next_power_of_two()),
            symbols: vec![SymbolData::default(); scoping.symbols_len()],
            decoded: String::new(),
            exports: Vec::new(),
            star_exports: Vec::new(),
            lines: OnceLock::new(),
        },
        parent: 0,
        depth: 0,
        scopes: Scopes { block: 0, function: 0 },
        labels: Vec::new(),
        private_names: Vec::new(),
        too_deep: None,
    };
    let whole = oxc_span::Span::new(0, source.len() as u32);
    let expect_errors = std::mem::take(&mut lowerer.expect_errors);
    lowerer.node(Kind::Program, whole, |this| {
        this.expect_errors = expect_errors;
        this.statements(&program.body);
    });
    lowerer.too_deep.map_or(Ok(lowerer.tree), Err)
}

struct Lowerer<'a> {
    source: &'a str,
    scoping: &'a Scoping,
    tree: Tree,
    /// The `@ts-expect-error` comments still ahead, last first.
    expect_errors: Vec<Span>,
    parent: u32,
    depth: u32,
    scopes: Scopes,
    labels: Vec<&'a str>,
    /// Those of the enclosing classes, innermost last.
    private_names: Vec<(&'a str, SymbolId)>,
    too_deep: Option<Span>,
}

/// The nodes that own a `let` and a `var` declared here.
#[derive(Clone, Copy)]
struct Scopes {
    block: u32,
    function: u32,
}

fn span(span: oxc_span::Span) -> Span {
    Span::new(span.start, span.end)
}

fn flag(flags: Flags, on: bool) -> Flags {
    if on { flags } else { Flags::empty() }
}

impl<'a> Lowerer<'a> {
    /// Appends a node without children, and returns its index.
    #[inline]
    fn leaf(&mut self, kind: Kind, at: oxc_span::Span, payload: [u32; 2]) -> u32 {
        if !self.expect_errors.is_empty() {
            self.expect_errors_before(at.start);
        }
        self.push(kind, span(at), payload)
    }

    #[cold]
    fn expect_errors_before(&mut self, offset: u32) {
        while let Some(comment) = self.expect_errors.pop_if(|comment| comment.end <= offset) {
            self.push(Kind::ExpectError, comment, [0; 2]);
        }
    }

    #[inline]
    fn push(&mut self, kind: Kind, span: Span, payload: [u32; 2]) -> u32 {
        let id = self.tree.nodes.len() as u32;
        let (flags, depth, parent) = (Flags::empty(), self.depth, self.parent);
        self.tree.nodes.push(NodeData { kind, flags, depth, end: id + 1, parent, payload, span });
        id
    }

    /// Appends a node with the children that `children` appends.
    #[inline]
    fn node(&mut self, kind: Kind, at: oxc_span::Span, children: impl FnOnce(&mut Self)) -> u32 {
        let id = self.leaf(kind, at, [0; 2]);
        if self.depth == MAX_DEPTH {
            self.too_deep.get_or_insert(Span::new(at.start, at.start));
            return id;
        }
        let parent = std::mem::replace(&mut self.parent, id);
        self.depth += 1;
        children(self);
        self.depth -= 1;
        self.parent = parent;
        self.tree.nodes[id as usize].end = self.tree.nodes.len() as u32;
        id
    }

    /// Appends a node that owns the block-scoped names declared in it.
    fn scope(&mut self, kind: Kind, at: oxc_span::Span, children: impl FnOnce(&mut Self)) -> u32 {
        let outer = self.scopes;
        let id = self.node(kind, at, |this| {
            this.scopes.block = this.parent;
            if matches!(kind, Kind::Function | Kind::StaticBlock | Kind::Namespace) {
                this.scopes.function = this.parent;
            }
            children(this);
        });
        self.scopes = outer;
        id
    }

    fn empty(&mut self) {
        let at = self.tree.nodes[self.parent as usize].span.end;
        self.push(Kind::Empty, Span::new(at, at), [0; 2]);
    }

    fn optional<T>(&mut self, child: Option<T>, lower: impl FnOnce(&mut Self, T)) {
        match child {
            Some(child) => lower(self, child),
            None => self.empty(),
        }
    }

    #[inline]
    fn mark(&mut self, id: u32, flags: Flags) {
        if !flags.is_empty() {
            self.tree.nodes[id as usize].flags |= flags;
        }
    }

    fn set_text(&mut self, id: u32, text: &str) {
        self.tree.nodes[id as usize].payload = self.intern(text);
    }

    fn set_bits(&mut self, id: u32, bits: u64) {
        self.tree.nodes[id as usize].payload = [bits as u32, (bits >> 32) as u32];
    }

    #[inline]
    fn text_leaf(&mut self, kind: Kind, at: oxc_span::Span, text: &str) -> u32 {
        let text = self.intern(text);
        self.leaf(kind, at, text)
    }

    fn bits_leaf(&mut self, kind: Kind, at: oxc_span::Span, bits: u64) {
        let id = self.leaf(kind, at, [0; 2]);
        self.set_bits(id, bits);
    }

    /// Nearly all text is a slice of the source, and is not copied.
    #[inline]
    fn intern(&mut self, text: &str) -> Text {
        let offset = text.as_ptr().addr().wrapping_sub(self.source.as_ptr().addr());
        let offset = if offset < self.source.len() { offset } else { self.copy(text) };
        [offset as u32, text.len() as u32]
    }

    #[cold]
    fn copy(&mut self, text: &str) -> usize {
        self.tree.decoded.push_str(text);
        self.source.len() + self.tree.decoded.len() - text.len()
    }

    fn reference(&mut self, reference: &ast::IdentifierReference<'a>) {
        let resolved = reference.reference_id.get().map(|id| self.scoping.get_reference(id));
        let symbol = resolved
            .and_then(oxc_semantic::Reference::symbol_id)
            .filter(|&symbol| !self.scoping.symbol_flags(symbol).contains(OxcFlags::EnumMember));
        match (symbol, reference.name.as_str()) {
            (Some(symbol), _) => {
                let symbol = SymbolId(symbol.index() as u32);
                self.mention(Kind::Identifier, reference.span, symbol);
                if resolved.is_some_and(oxc_semantic::Reference::is_write) {
                    self.tree.symbols[symbol.0 as usize].flags |= SymbolFlags::REASSIGNED;
                }
            }
            (None, "undefined") => self.bits_leaf(Kind::Undefined, reference.span, 0),
            (None, "NaN") => self.number(reference.span, f64::NAN),
            (None, "Infinity") => self.number(reference.span, f64::INFINITY),
            (None, name) => _ = self.text_leaf(Kind::Global, reference.span, name),
        }
    }

    fn number(&mut self, at: oxc_span::Span, value: f64) {
        self.bits_leaf(Kind::Number, at, value.to_bits());
    }

    /// Declares a name in the scope that `scopes` has for its kind.
    fn binding(&mut self, binding: &ast::BindingIdentifier<'a>, scopes: Scopes) -> SymbolId {
        let Some(oxc_symbol) = binding.symbol_id.get() else {
            return self.synthetic_binding(binding.span, &binding.name);
        };
        let flags = self.scoping.symbol_flags(oxc_symbol);
        let symbol = SymbolId(oxc_symbol.index() as u32);
        let is_var = flags.contains(OxcFlags::FunctionScopedVariable)
            && !flags.contains(OxcFlags::CatchVariable);
        let scope = if is_var { scopes.function } else { scopes.block };
        self.declare(symbol, binding.span, &binding.name, scope);
        if flags.contains(OxcFlags::Ambient) && flags.intersects(OxcFlags::Value) {
            self.tree.symbols[symbol.0 as usize].flags |= SymbolFlags::AMBIENT;
        }
        symbol
    }

    /// Declares a name that oxc has no symbol for, such as the default export.
    fn synthetic_binding(&mut self, at: oxc_span::Span, name: &str) -> SymbolId {
        let symbol = self.new_symbol();
        self.declare(symbol, at, name, self.scopes.block);
        symbol
    }

    fn new_symbol(&mut self) -> SymbolId {
        self.tree.symbols.push(SymbolData::default());
        SymbolId(self.tree.symbols.len() as u32 - 1)
    }

    fn declare(&mut self, symbol: SymbolId, at: oxc_span::Span, name: &str, scope: u32) {
        let binding = self.mention(Kind::Binding, at, symbol);
        let name = self.intern(name);
        let nodes = &mut self.tree.nodes;
        let data = &mut self.tree.symbols[symbol.0 as usize];
        if data.binding == 0 {
            data.flags
                .set(SymbolFlags::IMPORT, nodes[self.parent as usize].kind == Kind::ImportName);
            let [count, last] = nodes[scope as usize].payload;
            nodes[scope as usize].payload = [count + 1, symbol.0];
            (data.name, data.binding, data.scope) = (name, binding, scope);
            (data.index_in_scope, data.previous_in_scope) = (count, last);
            return;
        }
        data.flags |= SymbolFlags::REDECLARED;
        let is_code = |id: u32| !nodes[nodes[id as usize].parent as usize].kind.is_trivia();
        match (is_code(data.binding), is_code(binding)) {
            (false, true) => {
                data.binding = binding;
                data.flags
                    .set(SymbolFlags::IMPORT, nodes[self.parent as usize].kind == Kind::ImportName);
            }
            (true, true) => data.flags |= SymbolFlags::REASSIGNED,
            (_, false) => {}
        }
    }

    /// Appends a node that names `symbol`, and links it to the previous one that does.
    #[inline]
    fn mention(&mut self, kind: Kind, at: oxc_span::Span, symbol: SymbolId) -> u32 {
        let id = self.leaf(kind, at, [symbol.0, 0]);
        let data = &mut self.tree.symbols[symbol.0 as usize];
        match std::mem::replace(&mut data.last_mention, id) {
            0 => data.first_mention = id,
            previous => self.tree.nodes[previous as usize].payload[1] = id,
        }
        id
    }

    fn export(&mut self, name: &str, symbol: SymbolId) {
        let name = self.intern(name);
        self.tree.exports.push((name, symbol));
    }

    fn export_star(&mut self, import: u32) {
        self.tree.star_exports.push(NodeId(import));
    }
}
