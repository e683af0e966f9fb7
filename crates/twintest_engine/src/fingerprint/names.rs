//! Writes a name as what it stands for: a local, an import, an outer binding or a global.

use super::Fingerprints;
use super::walk::Walk;
use super::writer::{Seen, Tag, key_of};
use crate::eval::{Origin, SlotId};
use crate::key::Key;
use crate::runner;
use crate::syntax::{Flags, Kind, Node, Symbol, SymbolFlags, Tree};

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

impl Locals {
    pub(super) fn begin_walk(&mut self, tree: &Tree) {
        self.known.resize(self.known.len().max(tree.symbols().len()), Local::default());
        (self.walk, self.count) = (self.walk + 1, 0);
    }
}

impl<'t> Walk<'_, '_, 't> {
    #[inline]
    pub(super) fn is_local(&self, symbol: Symbol<'t>) -> bool {
        self.local_ids.contains(&symbol.binding_id())
    }

    pub(super) fn is_numbered(&self, symbol: Symbol<'t>) -> bool {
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

    #[inline(never)]
    fn number(&mut self, symbol: Symbol<'t>) {
        let Locals { known, walk, count } = &mut self.prints.locals;
        let is_callable = symbol.callable().is_some();
        known[symbol.id.0 as usize] = Local { walk: *walk, number: *count, is_callable };
        *count += 1;
        self.out.facts.seen |= Seen::of_name(symbol.name());
    }

    #[inline]
    pub(super) fn name(&mut self, node: Node<'t>) {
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
    #[inline(never)]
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

    pub(super) fn global(&mut self, node: Node<'t>) {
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

    pub(super) fn import_meta(&mut self, node: Node<'t>) {
        self.out.token(global_key("import.meta"), node);
        if !matches!(node.as_object().and_then(Node::accessed_name), Some("env" | "vitest")) {
            self.location(node);
        }
    }

    /// `this` and `arguments` are captures when the function that binds them is outside.
    pub(super) fn receiver(&mut self, node: Node<'t>) {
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

    pub(super) fn specifier(&mut self, node: Node<'t>) {
        let target = self.prints.resolver.resolve(&node.tree.path, node.text());
        self.out.tagged(Tag::Import, target.key, node);
    }

    /// Writes `namespace.name` as the import that it is, and `row.name` as the cell that it is.
    #[inline]
    pub(super) fn resolved_member(&mut self, node: Node<'t>) -> bool {
        let symbol = node.first().symbol().filter(|&it| !self.is_local(it));
        symbol.is_some_and(|symbol| self.outer_member(symbol, node))
    }

    #[inline(never)]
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
        let Some(cell) = cell else { return false };
        // Two objects that are written alike in one row are still two.
        if !cell.is_primitive() {
            self.out.tagged(Tag::Name, node.text(), node);
        }
        self.prints.write_value(self.out, cell, self.typed, node);
        true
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
