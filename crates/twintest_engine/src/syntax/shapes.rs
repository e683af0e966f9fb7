//! Questions about the shape of code that several passes ask.

use oxc_syntax::operator::{AssignmentOperator, UnaryOperator};

use super::kind::{Flags, Kind, PropertyKind};
use super::node::Node;
use super::tree::{Symbol, SymbolFlags};

impl<'t> Node<'t> {
    /// The arguments of a call or `new`.
    pub(crate) fn arguments(self) -> impl Iterator<Item = Node<'t>> + Clone {
        self.children().skip(1)
    }

    /// The call or `new` that this expression is the callee of.
    pub(crate) fn as_callee(self) -> Option<Node<'t>> {
        let parent = self.parent();
        (matches!(parent.kind(), Kind::Call | Kind::New | Kind::Tagged) && parent.first() == self)
            .then_some(parent)
    }

    /// The access that this expression is the object of.
    pub(crate) fn as_object(self) -> Option<Node<'t>> {
        let parent = self.parent();
        (parent.kind().is_access() && parent.first() == self).then_some(parent)
    }

    /// The whole chain of accesses that starts from this expression: `a.b[0]` for its `a`.
    pub(crate) fn outermost_access(self) -> Node<'t> {
        std::iter::successors(Some(self), |node| node.as_object()).last().unwrap_or(self)
    }

    /// The property name in `a.name` or `a['name']`.
    pub(crate) fn accessed_name(self) -> Option<&'t str> {
        match self.kind() {
            Kind::Member => Some(self.text()),
            Kind::Index => {
                Some(self.parts::<2>()[1]).filter(|key| key.kind() == Kind::String).map(Node::text)
            }
            _ => None,
        }
    }

    /// The name of a property whose key is not computed.
    pub(crate) fn key_name(self) -> Option<&'t str> {
        Some(self.first()).filter(|key| key.kind() == Kind::Key).map(Node::text)
    }

    /// The method name in `a.name()`.
    pub(crate) fn method_name(self) -> Option<&'t str> {
        if self.kind() == Kind::Call { self.first().accessed_name() } else { None }
    }

    /// What a chain of accesses starts from: `a` in `a.b[0].c`.
    pub(crate) fn access_root(self) -> Node<'t> {
        let mut node = self;
        while node.kind().is_access() || node.kind() == Kind::Chain {
            node = node.first();
        }
        node
    }

    /// What a chain of accesses and calls starts from: `a` in `await a.b().c()`.
    pub(crate) fn chain_root(self) -> Node<'t> {
        let mut node = self.access_root();
        while matches!(node.kind(), Kind::Call | Kind::Tagged | Kind::Await) {
            node = node.first().access_root();
        }
        node
    }

    /// The name of a global, or the name under which an identifier is imported.
    pub(crate) fn external_name(self) -> Option<&'t str> {
        match self.kind() {
            Kind::Global => Some(self.text()),
            Kind::Identifier => {
                let symbol = self.symbol().filter(|it| it.is(SymbolFlags::IMPORT))?;
                let name = symbol.binding().parent().text();
                Some(if matches!(name, "default" | "*") { symbol.name() } else { name })
            }
            _ => None,
        }
    }

    /// Whether nothing uses the value of this expression.
    pub(crate) fn is_discarded(self) -> bool {
        let parent = self.parent();
        match parent.kind() {
            Kind::Statement | Kind::Unary(UnaryOperator::Void) => true,
            Kind::Await | Kind::Chain => parent.is_discarded(),
            Kind::Logical(_) | Kind::Conditional => parent.first() != self && parent.is_discarded(),
            Kind::Sequence => parent.children().last() != Some(self) || parent.is_discarded(),
            Kind::For => parent.parts::<2>()[1] != self,
            _ => self.gathering().is_some_and(Node::is_discarded),
        }
    }

    /// The `Promise.all` or its kin that is given this expression, alone or in a list.
    pub(crate) fn gathering(self) -> Option<Node<'t>> {
        let argument = Some(self.parent()).filter(|it| it.kind() == Kind::Array).unwrap_or(self);
        let call = Some(argument.parent()).filter(|it| it.kind() == Kind::Call)?;
        let callee =
            Some(call.first()).filter(|it| *it != argument && it.kind() == Kind::Member)?;
        let is_promise =
            callee.first().kind() == Kind::Global && callee.first().bytes() == b"Promise";
        (is_promise && !matches!(callee.text(), "resolve" | "reject")).then_some(call)
    }

    /// Whether a function returns the value of this expression, awaited or not.
    pub(crate) fn is_returned(self) -> bool {
        let mut users = self.ancestors().map(Node::kind);
        users.find(|kind| !matches!(kind, Kind::Await | Kind::Chain)) == Some(Kind::Return)
    }

    /// Whether this expression is all that a function returns, in its only statement.
    pub(crate) fn is_only_result(self) -> bool {
        let parent = self.parent();
        match parent.kind() {
            Kind::Await | Kind::Chain => parent.is_only_result(),
            Kind::Return => {
                parent.parent().parent().kind() == Kind::Function
                    && parent.parent().first() == parent
            }
            _ => false,
        }
    }

    /// The assignment, update, `delete` or loop that this expression is the target of.
    pub(crate) fn as_target(self) -> Option<Node<'t>> {
        let parent = self.parent();
        match parent.kind() {
            Kind::ForIn | Kind::ForOf => (parent.first() == self).then_some(parent),
            kind if kind.is_write() => (parent.first() == self).then_some(parent),
            Kind::Default if parent.first() == self => parent.as_target(),
            Kind::ArrayPattern | Kind::ObjectPattern | Kind::Rest | Kind::Chain => {
                parent.as_target()
            }
            Kind::Property(_) if parent.parent().kind() == Kind::ObjectPattern => {
                (parent.first() != self).then(|| parent.parent().as_target())?
            }
            _ => None,
        }
    }

    /// The function, class or program that this node runs as a part of, and whether it runs
    /// there exactly once: under no branch, loop or `try`.
    pub(crate) fn owner(self) -> (Node<'t>, bool) {
        let (mut child, mut straight) = (self, true);
        for node in self.ancestors() {
            match node.kind() {
                Kind::Function | Kind::Class | Kind::Program => return (node, straight),
                Kind::If | Kind::Conditional | Kind::Logical(_) | Kind::Switch | Kind::Default => {
                    straight &= node.first() == child;
                }
                kind => straight &= !kind.is_loop() && kind != Kind::Try,
            }
            child = node;
        }
        (self, straight)
    }

    /// Whether it is made of literals, arrays and objects alone.
    pub(crate) fn is_literal_data(self) -> bool {
        match self.kind() {
            Kind::Array | Kind::Object => self.children().all(Node::is_literal_data),
            Kind::Property(PropertyKind::Value) => {
                !self.is(Flags::COMPUTED) && self.parts::<2>()[1].is_literal_data()
            }
            kind => kind.is_literal(),
        }
    }

    pub(crate) fn is_callable(self) -> bool {
        matches!(self.kind(), Kind::Function | Kind::Class)
    }

    /// The `name` of a function or class: its own, or the one it takes from where it is written.
    pub(crate) fn callable_name(self) -> &'t str {
        let named = self.first().present().or_else(|| {
            let parent = self.parent();
            let names = matches!(
                parent.kind(),
                Kind::Declarator | Kind::Default | Kind::Property(_) | Kind::Assign(_)
            );
            names.then(|| parent.first())
        });
        match named {
            Some(key) if key.kind() == Kind::Key => key.text(),
            Some(name) => name.symbol().map_or("", Symbol::name),
            None => "",
        }
    }

    /// The variable that this expression initializes or is assigned to with `=`.
    pub(crate) fn assigned_symbol(self) -> Option<Symbol<'t>> {
        let parent = self.parent();
        let assigns = matches!(
            parent.kind(),
            Kind::Declarator | Kind::Assign(AssignmentOperator::Assign) | Kind::Property(_)
        );
        let target = Some(parent).filter(|_| assigns)?.first();
        if target == self || parent.is(Flags::COMPUTED) {
            return None;
        }
        target.named_symbol()
    }

    /// The symbol of a name, or of the private name in `a.#name`.
    pub(crate) fn named_symbol(self) -> Option<Symbol<'t>> {
        match self.kind() {
            Kind::Index => {
                Some(self.parts::<2>()[1]).filter(|key| key.kind() == Kind::Private)?.symbol()
            }
            _ => self.symbol(),
        }
    }

    /// The declaration that a binding belongs to, above any pattern.
    pub(crate) fn declaration(self) -> Node<'t> {
        let in_pattern = |node: &Node| match node.kind() {
            Kind::Property(_) => node.parent().kind() == Kind::ObjectPattern,
            kind => matches!(
                kind,
                Kind::ObjectPattern
                    | Kind::ArrayPattern
                    | Kind::Default
                    | Kind::Rest
                    | Kind::ParameterProperty
            ),
        };
        self.ancestors().find(|node| !in_pattern(node)).unwrap_or(self)
    }
}

impl<'t> Symbol<'t> {
    /// The specifier and the imported name.
    #[inline]
    pub(crate) fn import(self) -> Option<(&'t str, &'t str)> {
        let name = self.is(SymbolFlags::IMPORT).then(|| self.binding().parent())?;
        Some((name.parent().first().text(), name.text()))
    }

    /// What it is declared as: a function, a class, or its initializer when it has no pattern.
    pub(crate) fn initializer(self) -> Option<Node<'t>> {
        let declaration = self.binding().parent();
        match declaration.kind() {
            Kind::Function | Kind::Class => Some(declaration),
            Kind::Declarator => declaration.parts::<2>()[1].present(),
            Kind::Property(_) if self.binding().kind() == Kind::Private => {
                declaration.parts::<2>()[1].present()
            }
            _ => None,
        }
    }

    /// The function or class that it always holds.
    pub(crate) fn callable(self) -> Option<Node<'t>> {
        self.initializer().filter(|node| node.is_callable() && !self.is(SymbolFlags::REASSIGNED))
    }
}
