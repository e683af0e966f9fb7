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
use super::statements::{
    is_assertion, is_expected_type, is_type_assertion, may_change_state, returns_a_call,
    selects_from_literal,
};
use super::writer::{Seen, Tag, Writer, key_of};
use crate::eval::Env;
use crate::key::Key;
use crate::runner::{self, doubles};
use crate::syntax::{Flags, Kind, Node, NodeId, Symbol};

/// The constants to write where they are read, each with its initializer.
pub(super) type Inlined<'t> = FxHashMap<Symbol<'t>, Node<'t>>;

pub(super) struct Walk<'w, 'h, 't> {
    pub(super) prints: &'w mut Fingerprints<'h, 't>,
    pub(super) out: &'w mut Writer<'t>,
    pub(super) root: Node<'t>,
    /// What is declared in here is local: all of `root`, after any parameters that hold cells.
    pub(super) local_ids: Range<NodeId>,
    pub(super) env: Env,
    pub(super) typed: bool,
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
        prints.locals.begin_walk(root.tree);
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

    /// Writes a node and all that is in it.
    pub(super) fn node(&mut self, top: Node<'t>) {
        // Nodes lie in the order that they are written in, and depths tell how many end between
        // two. So there is no call for each node, and no branch on the shape of the tree.
        let (mut node, end) = (top, top.ids().end);
        loop {
            let (next, depth) = match self.open(node) {
                Some(head) => {
                    self.out.token(head, node);
                    (NodeId(node.id().0 + 1), node.depth() + 1)
                }
                None => (node.ids().end, node.depth()),
            };
            let following = if next == end { top } else { top.tree.node(next) };
            self.out.end_levels(node, following.depth()..depth);
            if next == end {
                return;
            }
            node = following;
        }
    }

    /// Writes a node whole, or returns the token that its children follow.
    #[inline(always)]
    fn open(&mut self, node: Node<'t>) -> Option<Key> {
        match node.kind() {
            Kind::Identifier | Kind::Binding | Kind::Private => self.name(node),
            Kind::Global => self.global(node),
            Kind::String | Kind::BigInt | Kind::Regex => {
                self.out.literal(head(node), Key::of(node.bytes()), node)
            }
            Kind::Undefined | Kind::Null | Kind::Boolean | Kind::Number => {
                self.out.literal(head(node), Key(node.bits()), node)
            }
            Kind::Key | Kind::Quasi | Kind::Directive => {
                self.out.token(head(node).then(Key::of(node.bytes())), node)
            }
            Kind::Member => return (!self.resolved_member(node)).then(|| self.member(node)),
            Kind::Call | Kind::DynamicImport => match path_argument(node) {
                Some(path) => self.call_with_path(node, path),
                None => {
                    self.note_event(node);
                    return Some(head(node));
                }
            },
            Kind::Statement
            | Kind::Block
            | Kind::Array
            | Kind::Object
            | Kind::Property(_)
            | Kind::Parameters
            | Kind::Empty => return Some(head(node)),
            _ => return self.open_rarer(node),
        }
        None
    }

    fn open_rarer(&mut self, node: Node<'t>) -> Option<Key> {
        let (kind, head) = (node.kind(), head(node));
        match kind {
            Kind::Break | Kind::Continue => self.out.token(head.then(node.bits()), node),
            Kind::Specifier => self.specifier(node),
            Kind::ImportMeta => self.import_meta(node),
            Kind::Type if !self.typed => {
                if is_type_assertion(node) {
                    self.out.facts.seen |= Seen::TYPE_ASSERTION;
                }
            }
            Kind::Type | Kind::TypeArguments => {
                if kind == Kind::TypeArguments && is_expected_type(node) {
                    self.out.facts.seen |= Seen::TYPE_ASSERTION;
                }
                self.types(node)
            }
            Kind::Declaration(_) => self.declaration(head, node),
            Kind::Declarator => self.declarator(node),
            Kind::ParameterProperty => return Some(head.then(node.text())),
            _ => {
                self.note(node);
                let is_compiled = matches!(kind, Kind::Class | Kind::Jsx);
                return Some(if is_compiled {
                    head.then(self.prints.compiler_key(node))
                } else {
                    head
                });
            }
        }
        None
    }

    /// What a node tells besides its own token.
    #[inline]
    fn note(&mut self, node: Node<'t>) {
        match node.kind() {
            Kind::This | Kind::Super | Kind::NewTarget => self.receiver(node),
            Kind::Function | Kind::Class => self.prints.write_definition(self.out, node),
            Kind::ExpectError => self.out.facts.seen |= Seen::TYPE_ASSERTION,
            Kind::Yield => self.out.facts.seen |= Seen::WRITE,
            Kind::Await | Kind::If | Kind::Try | Kind::Return | Kind::Throw => {
                self.out.facts.seen |= Seen::EVENT
            }
            kind if kind.is_invocation() || kind.is_write() || kind.is_loop() => {
                self.note_event(node)
            }
            _ => {}
        }
    }

    #[inline]
    fn member(&mut self, node: Node<'t>) -> Key {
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
        head(node).then(name)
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
            Kind::ForIn | Kind::ForOf => {
                node.is(Flags::ASYNC) || !matches!(node.first().kind(), Kind::Declaration(_))
            }
            Kind::Call | Kind::Tagged if self.may_be_for_effect(node) => {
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
        call.is_discarded()
            || self.is_callback && call.is_returned() && call.owner().0 == self.root
            || call.gathering().is_some()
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
