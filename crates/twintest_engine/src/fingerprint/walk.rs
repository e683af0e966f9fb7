//! Writes code as tokens: the one normal form that every rule rests on.
//!
//! Lowering has already erased layout, comments, quotes and the spelling of numbers. This erases:
//!
//! - the names of locals, which become their order of first mention, unless a name is observed;
//! - the names of imports and outer bindings, which become what they resolve to;
//! - types, because they do not run, unless the walk is `typed` or they are generic arguments;
//! - literal entries that a `const` pattern does not take from the object written beside it,
//!   because nothing can reach them.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::Fingerprints;
use super::reflection::{Uses, shows_local_names, shows_method_source};
use super::statements::{is_assertion, may_change_state, returns_a_call, selects_from_literal};
use super::writer::{Seen, Tag, Writer, key_of};
use crate::eval::{Env, Origin, SlotId};
use crate::key::Key;
use crate::runner::{self, doubles};
use crate::syntax::{Flags, Kind, Node, NodeId, Symbol, SymbolFlags};

/// The locals of the current walk, by symbol.
#[derive(Default)]
pub(super) struct Locals {
    known: Vec<Local>,
    walk: u32,
    count: u32,
}

#[derive(Clone, Copy, Default)]
struct Local {
    /// The last walk that met it. What follows holds for that walk alone.
    walk: u32,
    number: u32,
    is_callable: bool,
}

/// The constants to write where they are read, each with its initializer.
pub(super) type Inlined<'t> = FxHashMap<Symbol<'t>, Node<'t>>;

pub(super) struct Walk<'w, 'h, 't> {
    pub(super) prints: &'w mut Fingerprints<'h, 't>,
    pub(super) out: &'w mut Writer<'t>,
    root: Node<'t>,
    /// What is declared in here is local: all of `root`, after any parameters that hold cells.
    pub(super) local_ids: Range<NodeId>,
    env: Env,
    typed: bool,
    pub(super) inlined: Option<&'w Inlined<'t>>,
    /// `root` is a test or hook, so nothing uses what it returns.
    pub(super) is_callback: bool,
    /// Whether `this` or `arguments` of `root` itself has been read.
    pub(super) reads_receiver: bool,
}

impl<'w, 'h, 't> Walk<'w, 'h, 't> {
    pub(super) fn new(
        prints: &'w mut Fingerprints<'h, 't>,
        out: &'w mut Writer<'t>,
        root: Node<'t>,
        env: Env,
        typed: bool,
    ) -> Self {
        let locals = &mut prints.locals;
        locals.known.resize(locals.known.len().max(root.tree.symbols().len()), Local::default());
        (locals.walk, locals.count) = (locals.walk + 1, 0);
        Walk {
            prints,
            out,
            root,
            env,
            typed,
            local_ids: root.ids(),
            inlined: None,
            is_callback: false,
            reads_receiver: false,
        }
    }

    /// Most nodes are leaves, so this only picks a function, and is part of each loop over children.
    #[inline(always)]
    pub(super) fn node(&mut self, node: Node<'t>) {
        match node.kind() {
            Kind::Identifier | Kind::Binding | Kind::Private => self.name(node),
            Kind::String
            | Kind::BigInt
            | Kind::Regex
            | Kind::Key
            | Kind::Quasi
            | Kind::Directive => self.text(node),
            Kind::Member => self.member(node),
            Kind::Call | Kind::DynamicImport => self.call(node),
            Kind::Statement
            | Kind::Block
            | Kind::Array
            | Kind::Object
            | Kind::Property(_)
            | Kind::Parameters
            | Kind::Empty => self.branch(head(node), node),
            _ => self.other(node),
        }
    }

    fn other(&mut self, node: Node<'t>) {
        let (kind, head) = (node.kind(), head(node));
        match kind {
            Kind::Global => return self.global(node),
            Kind::Undefined | Kind::Null | Kind::Boolean | Kind::Number => {
                return self.out.literal(head, Key(node.bits()), node);
            }
            Kind::Break | Kind::Continue => return self.out.token(head.then(node.bits()), node),
            Kind::Specifier => return self.specifier(node),
            Kind::ImportMeta => return self.import_meta(node),
            Kind::This | Kind::Super | Kind::NewTarget => self.receiver(node),
            Kind::Type if !self.typed => return,
            Kind::Type | Kind::TypeArguments => return self.types(node),
            Kind::ExpectError => self.out.facts.seen |= Seen::TYPE_ASSERTION,
            Kind::ParameterProperty => return self.branch(head.then(node.text()), node),
            Kind::Declaration(_) => return self.declaration(head, node),
            Kind::Declarator => return self.declarator(node),
            Kind::Function => self.prints.write_definition(self.out, node),
            Kind::Class => {
                self.prints.write_definition(self.out, node);
                return self.compiled(head, node);
            }
            Kind::Jsx => {
                self.note_event(node);
                return self.compiled(head, node);
            }
            Kind::Yield => self.out.facts.seen |= Seen::WRITE,
            Kind::Await | Kind::If | Kind::Try | Kind::Return | Kind::Throw => {
                self.out.facts.seen |= Seen::EVENT
            }
            _ if kind.is_invocation() || kind.is_write() || kind.is_loop() => self.note_event(node),
            _ => {}
        }
        self.branch(head, node);
    }

    fn branch(&mut self, head: Key, node: Node<'t>) {
        self.out.token(head, node);
        for child in node.children_with_trivia() {
            self.node(child);
        }
        self.out.end(node);
    }

    fn compiled(&mut self, head: Key, node: Node<'t>) {
        let compiler = self.prints.compiler_key(node);
        self.branch(head.then(compiler), node);
    }

    fn text(&mut self, node: Node<'t>) {
        let (head, text) = (head(node), Key::of(node.bytes()));
        if node.kind().is_literal() {
            self.out.literal(head, text, node);
        } else {
            self.out.token(head.then(text), node);
        }
    }

    fn member(&mut self, node: Node<'t>) {
        if self.resolved_member(node) {
            return;
        }
        let name = node.text();
        if shows_method_source(node) {
            self.prints.suspect_reflection(self.out, Uses::SOURCE, node, node);
        }
        if shows_local_names(node, name) {
            self.out.tagged(Tag::Name, self.root.source(), node);
        }
        if self.looks_for_writes() && may_change_state(name) {
            self.out.facts.seen |= Seen::WRITE;
        }
        self.out.facts.seen |= Seen::of_name(name);
        self.branch(head(node).then(name), node);
    }

    fn call(&mut self, node: Node<'t>) {
        match path_argument(node) {
            Some(path) => self.call_with_path(node, path),
            None => {
                self.note_event(node);
                self.branch(head(node), node);
            }
        }
    }

    #[inline]
    fn note_event(&mut self, node: Node<'t>) {
        self.out.facts.seen |= Seen::EVENT;
        if self.looks_for_writes() && self.may_write(node) {
            self.out.facts.seen |= Seen::WRITE;
        }
    }

    fn looks_for_writes(&self) -> bool {
        !self.out.facts.seen.contains(Seen::WRITE)
    }

    /// Errs towards yes: a no spares `verify` the survey of a test.
    fn may_write(&mut self, node: Node<'t>) -> bool {
        match node.kind() {
            Kind::ForIn | Kind::ForOf => !matches!(node.first().kind(), Kind::Declaration(_)),
            Kind::Call if self.may_be_for_effect(node) => {
                !is_assertion(node)
                    && !matches!(node.chain_root().external_name(), Some("Error" | "console"))
                    && node.first().symbol().and_then(Symbol::callable).is_none_or(|helper| {
                        *self
                            .prints
                            .returns_a_call
                            .entry(helper)
                            .or_insert_with(|| returns_a_call(helper))
                    })
            }
            Kind::Call => {
                doubles::written_action(node).is_some_and(|it| it != doubles::Action::Make)
            }
            kind => kind.is_write() && node.first().symbol().is_none_or(|it| !self.is_local(it)),
        }
    }

    /// Whether the result of a call may go unused: discarded, left to the runner, or only awaited.
    fn may_be_for_effect(&self, call: Node<'t>) -> bool {
        let list = call.parent();
        call.is_discarded()
            || self.is_callback && call.is_returned() && call.owner().0 == self.root
            || list.kind() == Kind::Array
                && list.parent().chain_root().external_name() == Some("Promise")
    }

    /// The names in a type lead to declarations whose own types count.
    fn types(&mut self, node: Node<'t>) {
        let outer = (
            std::mem::replace(&mut self.typed, true),
            std::mem::replace(&mut self.out.is_aside, true),
        );
        self.out.token(key_of(node.kind()).then(node.bits()), node);
        for child in node.children_with_trivia() {
            // A local type that was erased where it is declared counts where it is first used.
            let declaration = child
                .symbol()
                .filter(|&it| self.is_local(it) && !self.is_numbered(it))
                .map(|it| it.binding().parent());
            self.node(child);
            if let Some(declaration) =
                declaration.filter(|it| it.kind() == Kind::Type && *it != node)
            {
                self.types(declaration);
            }
        }
        self.out.end(node);
        (self.typed, self.out.is_aside) = outer;
    }

    #[inline]
    fn is_local(&self, symbol: Symbol<'t>) -> bool {
        self.local_ids.contains(&symbol.binding_id())
    }

    fn is_numbered(&self, symbol: Symbol<'t>) -> bool {
        let locals = &self.prints.locals;
        locals.known[symbol.id.0 as usize].walk == locals.walk
    }

    /// Returns whether it always holds one function or class.
    #[inline]
    pub(super) fn local(&mut self, symbol: Symbol<'t>, at: Node<'t>) -> bool {
        if !self.is_numbered(symbol) {
            self.number(symbol);
        }
        let Local { number, is_callable, .. } = self.prints.locals.known[symbol.id.0 as usize];
        self.out.scaffold(Tag::Local.key().then(u64::from(number)), at);
        is_callable
    }

    fn number(&mut self, symbol: Symbol<'t>) {
        let Locals { known, walk, count } = &mut self.prints.locals;
        let is_callable = symbol.callable().is_some();
        known[symbol.id.0 as usize] = Local { walk: *walk, number: *count, is_callable };
        *count += 1;
        self.out.facts.seen |= Seen::of_name(symbol.name());
    }

    fn name(&mut self, node: Node<'t>) {
        let Some(symbol) = node.symbol() else { return };
        if let Some(&initializer) = self.inlined.and_then(|inlined| inlined.get(&symbol)) {
            return self.node(initializer);
        }
        if symbol.is(SymbolFlags::IMPORT) {
            return self.import(symbol, node);
        }
        if symbol.is(SymbolFlags::AMBIENT) {
            self.out.tagged(Tag::Name, symbol.name(), node);
        }
        let callable = if self.is_local(symbol) {
            self.local(symbol, node).then(|| symbol.callable()).flatten()
        } else {
            self.outer(symbol, node)
        };
        if let Some(callable) = callable
            && node != symbol.binding()
            && node.kind() != Kind::Binding
            && !self.out.is_aside
        {
            let is_member = node.kind() == Kind::Private && node.parent().kind() == Kind::Index;
            let mention = if is_member { node.parent() } else { node };
            self.prints.write_mention(self.out, mention, callable);
        }
    }

    fn import(&mut self, symbol: Symbol<'t>, at: Node<'t>) {
        let (key, seen) = match self.prints.imports.get(&symbol) {
            Some(&known) => known,
            None => self.prints.learn_import(symbol),
        };
        self.out.facts.seen |= seen;
        self.out.token(key, at);
    }

    /// Returns the function or class that it holds.
    fn outer(&mut self, symbol: Symbol<'t>, at: Node<'t>) -> Option<Node<'t>> {
        let heap = self.prints.heap;
        self.out.facts.seen |= Seen::of_name(symbol.name());
        let Some(slot) = heap.lookup(symbol, self.env) else {
            self.out.tagged(Tag::Unique, self.prints.path_key(at).then(u64::from(symbol.id.0)), at);
            return symbol.callable();
        };
        // Another test may have put a function in it.
        if symbol.is(SymbolFlags::REASSIGNED)
            && heap[slot].value.is_none_or(|it| it.as_str().is_none())
        {
            self.out.facts.seen |= Seen::WRITE;
        }
        self.prints.write_slot(self.out, slot, self.typed, at);
        symbol.callable().or_else(|| heap.function(heap[slot].value?))
    }

    fn global(&mut self, node: Node<'t>) {
        let name = node.text();
        self.out.facts.seen |= Seen::of_name(name);
        self.out.token(global_key(name), node);
        match name {
            "arguments" => self.receiver(node),
            "__dirname" | "__filename" | "module" | "exports" => self.location(node),
            "require" if node.as_callee().is_none() => self.location(node),
            // It can name any variable, so nothing about the code can be erased.
            "eval" => self.out.tagged(
                Tag::Unique,
                self.prints.path_key(node).then(self.root.source()),
                node,
            ),
            // Whatever it finds, it is not what an import of that name gives.
            _ if !self.prints.has_globals && runner::asserts(name) => {
                self.out.tagged(Tag::Name, name, node)
            }
            _ => {}
        }
    }

    fn location(&mut self, node: Node<'t>) {
        self.out.tagged(Tag::Location, self.prints.path_key(node), node);
    }

    fn import_meta(&mut self, node: Node<'t>) {
        self.out.token(global_key("import.meta"), node);
        if !matches!(node.as_object().and_then(Node::accessed_name), Some("env" | "vitest")) {
            self.location(node);
        }
    }

    /// `this` and `arguments` are captures when the function that binds them is outside.
    fn receiver(&mut self, node: Node<'t>) {
        let binds = |it: &Node| {
            it.kind() == Kind::Class || it.kind() == Kind::Function && !it.is(Flags::ARROW)
        };
        let binder = node.ancestors().find(binds);
        self.reads_receiver |= binder.is_none_or(|it| it.contains(self.root));
        let Some(binder) = binder.filter(|&it| !self.root.contains(it)) else { return };
        if matches!(node.kind(), Kind::Super | Kind::NewTarget) {
            let place = self.prints.path_key(binder).then(u64::from(binder.id().0));
            self.out.tagged(Tag::Unique, place, node);
        }
        if let Some(receiver) = self.prints.heap.receiver(self.env) {
            let values = if node.kind() == Kind::Global {
                &receiver.arguments[..]
            } else {
                std::slice::from_ref(&receiver.this)
            };
            values
                .iter()
                .for_each(|&value| self.prints.write_value(self.out, value, self.typed, node));
        }
    }

    fn specifier(&mut self, node: Node<'t>) {
        let target = self.prints.resolver.resolve(&node.tree.path, node.text());
        self.out.tagged(Tag::Import, target.key, node);
    }

    /// Writes `namespace.name` as the import that it is, and `row.name` as the cell that it is.
    #[inline]
    fn resolved_member(&mut self, node: Node<'t>) -> bool {
        let symbol = node.first().symbol().filter(|&it| !self.is_local(it));
        symbol.is_some_and(|symbol| self.outer_member(symbol, node))
    }

    fn outer_member(&mut self, symbol: Symbol<'t>, node: Node<'t>) -> bool {
        if let Some((specifier, name)) = symbol.import() {
            if name == "*" {
                self.out.facts.seen |= Seen::of_name(node.text());
                self.out.token(self.prints.import_key(specifier, node.text(), node), node);
            }
            return name == "*";
        }
        let heap = self.prints.heap;
        let cell = heap.lookup(symbol, self.env).and_then(|slot| {
            let row = heap[slot].value.filter(|_| matches!(heap[slot].origin, Origin::Received))?;
            let row = heap.record(row).filter(|row| is_anonymous(heap, row.binding))?;
            row.properties
                .get(node.text())
                .copied()
                .filter(|_| self.prints.reflection.is_only_projected(symbol))
        });
        cell.filter(|cell| cell.is_primitive())
            .map(|cell| self.prints.write_value(self.out, cell, self.typed, node))
            .is_some()
    }

    /// A path means the file that it leads to.
    fn call_with_path(&mut self, call: Node<'t>, path: Node<'t>) {
        let is_module = !call.method_name().is_some_and(runner::takes_file_path);
        self.out.facts.seen |= Seen::EVENT;
        if doubles::written_action(call).is_some_and(|it| it != doubles::Action::Load) {
            self.out.facts.seen |= Seen::WRITE;
        }
        self.out.token(head(call), call);
        let folder = call.tree.path.parent().unwrap_or(&call.tree.path);
        for child in call.children_with_trivia() {
            match child.kind() {
                Kind::String if child == path && is_module => self.specifier(child),
                Kind::String if child == path => {
                    let file = crate::source::join(folder, child.text());
                    self.out.tagged(Tag::Location, self.prints.resolver.tree().key(&file), child);
                }
                kind => {
                    self.node(child);
                    if child == path && kind != Kind::DynamicImport {
                        self.out.tagged(
                            Tag::Location,
                            self.prints.resolver.tree().key(folder),
                            child,
                        );
                    }
                }
            }
        }
        self.out.end(call);
    }

    fn declaration(&mut self, head: Key, node: Node<'t>) {
        let inlined = self.inlined;
        let stays = |it: &Node<'t>| {
            inlined.is_none_or(|inlined| {
                it.kind() != Kind::Declarator
                    || it.first().symbol().is_none_or(|it| !inlined.contains_key(&it))
            })
        };
        let mut declarators = node.children_with_trivia().filter(stays).peekable();
        if declarators.peek().is_some() {
            self.out.scaffold(head, node);
            declarators.for_each(|declarator| self.node(declarator));
            self.out.end(node);
        }
    }

    fn declarator(&mut self, node: Node<'t>) {
        let [pattern, initializer] = node.parts();
        self.out.scaffold(key_of(Kind::Declarator), node);
        for child in node.children_with_trivia() {
            if child != initializer || self.typed || !selects_from_literal(node) {
                self.node(child);
                continue;
            }
            self.out.token(key_of((Kind::Object, Flags::empty())), child);
            let is_taken = |entry: &Node| {
                entry.kind().is_trivia()
                    || pattern.children().any(|it| it.key_name() == entry.key_name())
            };
            child.children_with_trivia().filter(is_taken).for_each(|entry| self.node(entry));
            self.out.end(child);
        }
        self.out.end(node);
    }
}

#[inline]
fn head(node: Node<'_>) -> Key {
    key_of((node.kind(), node.flags() - Flags::SPELLING))
}

/// The argument of a call that names a module or a file.
#[inline]
fn path_argument(call: Node<'_>) -> Option<Node<'_>> {
    let callee = call.first();
    let takes_path = match (call.kind(), callee.accessed_name()) {
        (Kind::DynamicImport, _) => return Some(callee),
        (_, None) => callee.kind() == Kind::Global && callee.text() == "require",
        // Most calls are matchers.
        (_, Some(name)) if name.starts_with("to") => runner::takes_file_path(name),
        (_, Some(name)) => {
            doubles::method_action(callee, name).is_some_and(doubles::Action::takes_specifier)
        }
    };
    takes_path.then(|| call.arguments().next())?
}

/// Whether an object has no name but that of a parameter or loop variable.
fn is_anonymous(heap: &crate::eval::Heap<'_>, binding: Option<SlotId>) -> bool {
    binding.is_none_or(|slot| matches!(heap[slot].origin, Origin::Received))
}

pub(super) fn global_key(name: &str) -> Key {
    key_of(Kind::Global).then(name)
}

impl<'t> Fingerprints<'_, 't> {
    fn learn_import(&mut self, symbol: Symbol<'t>) -> (Key, Seen) {
        let (specifier, name) = symbol.import().unwrap_or_default();
        let module = specifier.strip_prefix("node:").unwrap_or(specifier);
        let seen = Seen::of_name(if matches!(name, "default" | "*") { module } else { name });
        let known = (self.import_key(specifier, name, symbol.binding()), seen);
        self.imports.insert(symbol, known);
        known
    }

    fn import_key(&self, specifier: &str, name: &str, at: Node<'t>) -> Key {
        if self.runner.modules.contains(&specifier) {
            return global_key(name);
        }
        Tag::Import.key().then(self.resolver.resolve(&at.tree.path, specifier).key).then(name)
    }
}
