//! Writes code as tokens: the one normal form that every rule rests on.
//!
//! Lowering has already erased layout, comments, quotes and the spelling of numbers. This erases:
//!
//! - the names of locals, which become their order of first mention, unless a name is observed;
//! - the names of imports and outer bindings, which become what they resolve to;
//! - types, because they do not run, unless the walk is `typed` or they are generic arguments;
//! - literal entries that a `const` pattern does not take from the object written beside it,
//!   because nothing can reach them.

use rustc_hash::FxHashMap;

use super::Fingerprints;
use super::reflection::{Uses, shows_method_source};
use super::statements::{is_assertion, may_change_state, returns_a_call, selects_from_literal};
use super::writer::{Seen, Tag, Writer, key_of};
use crate::eval::{Env, Origin, SlotId};
use crate::key::Key;
use crate::runner::{self, doubles};
use crate::syntax::{Flags, Kind, Node, Symbol, SymbolFlags};

/// The numbers of the locals of the current walk, by symbol.
#[derive(Default)]
pub(super) struct Locals {
    /// The walk that numbered each symbol, and its number there.
    numbers: Vec<(u32, u32)>,
    walk: u32,
    count: u32,
}

/// The constants to write where they are read, each with its initializer.
pub(super) type Inlined<'t> = FxHashMap<Symbol<'t>, Node<'t>>;

pub(super) struct Walk<'w, 'h, 't> {
    pub(super) prints: &'w mut Fingerprints<'h, 't>,
    pub(super) out: &'w mut Writer<'t>,
    /// What is declared in here is local.
    root: Node<'t>,
    env: Env,
    typed: bool,
    /// The last parameter of `root` that holds a cell of a row, and so is not local.
    pub(super) last_cell: Option<Node<'t>>,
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
        locals.numbers.resize(locals.numbers.len().max(root.tree.symbols().len()), (0, 0));
        (locals.walk, locals.count) = (locals.walk + 1, 0);
        Walk {
            prints,
            out,
            root,
            env,
            typed,
            last_cell: None,
            inlined: None,
            is_callback: false,
            reads_receiver: false,
        }
    }

    pub(super) fn node(&mut self, node: Node<'t>) {
        let kind = node.kind();
        let head = key_of((kind, node.flags() - Flags::SPELLING));
        match kind {
            Kind::Identifier | Kind::Binding | Kind::Private => return self.name(node),
            Kind::Global => return self.global(node),
            Kind::Undefined | Kind::Null | Kind::Boolean | Kind::Number => {
                return self.out.literal(head, Key(node.bits()), node);
            }
            Kind::String | Kind::BigInt | Kind::Regex => {
                return self.out.literal(head, Key::of(node.text()), node);
            }
            Kind::Key | Kind::Quasi | Kind::Directive => {
                return self.out.token(head.then(node.text()), node);
            }
            Kind::Break | Kind::Continue => return self.out.token(head.then(node.bits()), node),
            Kind::Specifier => return self.specifier(node),
            Kind::ImportMeta => return self.import_meta(node),
            Kind::This | Kind::Super | Kind::NewTarget => self.receiver(node),
            Kind::Type if !self.typed => return,
            Kind::Type | Kind::TypeArguments => return self.types(node),
            Kind::ExpectError => self.out.facts.seen |= Seen::TYPE_ASSERTION,
            Kind::Member if self.resolved_member(node) => return,
            Kind::Member | Kind::ParameterProperty => {
                if shows_method_source(node) {
                    self.prints.suspect_reflection(self.out, Uses::SOURCE, node, node);
                }
                if !self.out.facts.seen.contains(Seen::WRITE) && may_change_state(node.text()) {
                    self.out.facts.seen |= Seen::WRITE;
                }
                self.note_assertion(node.text());
                self.out.token(head.then(node.text()), node);
                return self.children(node);
            }
            Kind::Declaration(_) => return self.declaration(head, node),
            Kind::Declarator => return self.declarator(node),
            Kind::Function | Kind::Class => self.prints.write_definition(self.out, node),
            Kind::Yield => self.out.facts.seen |= Seen::WRITE,
            Kind::Call | Kind::DynamicImport if self.call_with_path(head, node) => return,
            _ => {}
        }
        if kind.is_invocation()
            || kind.is_write()
            || kind.is_loop()
            || matches!(kind, Kind::Await | Kind::If | Kind::Try | Kind::Return | Kind::Throw)
        {
            self.out.facts.seen |= Seen::EVENT;
            if !self.out.facts.seen.contains(Seen::WRITE) && self.may_write(node) {
                self.out.facts.seen |= Seen::WRITE;
            }
        }
        self.out.token(head, node);
        self.children(node);
    }

    /// Errs towards yes: a no spares `verify` the survey of a test.
    fn may_write(&self, node: Node<'t>) -> bool {
        match node.kind() {
            Kind::ForIn | Kind::ForOf => !matches!(node.first().kind(), Kind::Declaration(_)),
            Kind::Call if self.may_be_for_effect(node) => {
                !is_assertion(node)
                    && !matches!(node.chain_root().external_name(), Some("Error" | "console"))
                    && node.first().symbol().and_then(Symbol::callable).is_none_or(returns_a_call)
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

    fn children(&mut self, node: Node<'t>) {
        node.children_with_trivia().for_each(|child| self.node(child));
        self.out.end(node);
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

    fn is_local(&self, symbol: Symbol<'t>) -> bool {
        let binding = symbol.binding();
        self.root.contains(binding)
            && self.last_cell.is_none_or(|cell| binding.id > cell.id && !cell.contains(binding))
    }

    fn is_numbered(&self, symbol: Symbol<'t>) -> bool {
        let locals = &self.prints.locals;
        locals.numbers[symbol.id.0 as usize].0 == locals.walk
    }

    pub(super) fn local(&mut self, symbol: Symbol<'t>, at: Node<'t>) {
        let locals = &mut self.prints.locals;
        let (walk, number) = &mut locals.numbers[symbol.id.0 as usize];
        if *walk != locals.walk {
            (*walk, *number) = (locals.walk, locals.count);
            locals.count += 1;
        }
        self.out.scaffold(Tag::Local.key().then(u64::from(*number)), at);
    }

    fn name(&mut self, node: Node<'t>) {
        let Some(symbol) = node.symbol() else { return };
        if let Some(&initializer) = self.inlined.and_then(|inlined| inlined.get(&symbol)) {
            return self.node(initializer);
        }
        if let Some((specifier, name)) = symbol.import() {
            self.note_assertion(if matches!(name, "default" | "*") {
                specifier.trim_start_matches("node:")
            } else {
                name
            });
            let key = self.prints.imports.get(&symbol.binding()).copied().unwrap_or_else(|| {
                let key = self.prints.import_key(specifier, name, node);
                self.prints.imports.insert(symbol.binding(), key);
                key
            });
            return self.out.token(key, node);
        }
        self.note_assertion(symbol.name());
        if symbol.is(SymbolFlags::AMBIENT) {
            self.out.tagged(Tag::Name, symbol.name(), node);
        }
        let mut callable = symbol.callable();
        if self.is_local(symbol) {
            self.local(symbol, node);
        } else if let Some(slot) = self.prints.heap.lookup(symbol, self.env) {
            // Another test may have put a function in it.
            if symbol.is(SymbolFlags::REASSIGNED)
                && self.prints.heap[slot].value.is_none_or(|it| it.as_str().is_none())
            {
                self.out.facts.seen |= Seen::WRITE;
            }
            self.prints.write_slot(self.out, slot, self.typed, node);
            callable =
                callable.or_else(|| self.prints.heap.function(self.prints.heap[slot].value?));
        } else {
            self.out.tagged(
                Tag::Unique,
                self.prints.path_key(node).then(u64::from(symbol.id.0)),
                node,
            );
        }
        if let Some(callable) = callable.filter(|_| {
            node != symbol.binding() && node.kind() != Kind::Binding && !self.out.is_aside
        }) {
            self.prints.write_mention(
                self.out,
                if node.kind() == Kind::Private && node.parent().kind() == Kind::Index {
                    node.parent()
                } else {
                    node
                },
                callable,
            );
        }
    }

    #[inline]
    fn note_assertion(&mut self, name: &str) {
        if runner::asserts(name) {
            self.out.facts.seen |= Seen::ASSERTION;
        } else if runner::asserts_types(name) {
            self.out.facts.seen |= Seen::TYPE_ASSERTION;
        }
    }

    fn global(&mut self, node: Node<'t>) {
        let name = node.text();
        self.note_assertion(name);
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
        if binder.is_some_and(|it| !self.root.contains(it))
            && let Some(receiver) = self.prints.heap.receiver(self.env)
        {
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
    fn resolved_member(&mut self, node: Node<'t>) -> bool {
        let Some(symbol) = node.first().symbol().filter(|&it| !self.is_local(it)) else {
            return false;
        };
        if let Some((specifier, name)) = symbol.import() {
            if name == "*" {
                self.note_assertion(node.text());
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
    fn call_with_path(&mut self, head: Key, call: Node<'t>) -> bool {
        let is_import = call.kind() == Kind::DynamicImport;
        // Most calls are matchers, and only one of those takes a path.
        let method = call.method_name();
        if method.is_some_and(|it| it.starts_with("to") && !runner::takes_file_path(it)) {
            return false;
        }
        let is_module = is_import
            || call.first().kind() == Kind::Global && call.first().text() == "require"
            || doubles::written_action(call).is_some_and(doubles::Action::takes_specifier);
        let path = call.children().nth(usize::from(!is_import));
        let Some(path) = path.filter(|_| is_module || method.is_some_and(runner::takes_file_path))
        else {
            return false;
        };
        self.out.facts.seen |= Seen::EVENT;
        if doubles::written_action(call).is_some_and(|it| it != doubles::Action::Load) {
            self.out.facts.seen |= Seen::WRITE;
        }
        self.out.token(head, call);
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
        true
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

/// Whether an object has no name but that of a parameter or loop variable.
fn is_anonymous(heap: &crate::eval::Heap<'_>, binding: Option<SlotId>) -> bool {
    binding.is_none_or(|slot| matches!(heap[slot].origin, Origin::Received))
}

pub(super) fn global_key(name: &str) -> Key {
    key_of(Kind::Global).then(name)
}

impl<'t> Fingerprints<'_, 't> {
    fn import_key(&self, specifier: &str, name: &str, at: Node<'t>) -> Key {
        if self.api_modules.contains(&specifier) {
            return global_key(name);
        }
        Tag::Import.key().then(self.resolver.resolve(&at.tree.path, specifier).key).then(name)
    }
}
