//! `behavior`: the calls, assertions, writes and markers of a body, in source order.

use super::reflection::matcher_of;
use super::rewrite::inlined;
use super::statements::{is_assertion, statements};
use super::walk::Walk;
use super::writer::{Writer, key_of};
use super::{BodyPrint, Fingerprints};
use crate::key::Key;
use crate::syntax::{Flags, Kind, Node, PropertyKind};

impl<'t> Fingerprints<'_, 't> {
    pub(crate) fn behavior(&mut self, print: &BodyPrint<'t>) -> Key {
        let Some((function, _)) = print.body.code else { return print.digest.alpha };
        let (inlined, mut writer) = (inlined(function), Writer::default());
        self.walk_body(&mut writer, print.body, |walk| {
            *walk.out = Writer::default();
            walk.inlined = Some(&inlined);
            let mut events = Events { walk, function, is_deferred: false };
            statements(function).for_each(|statement| events.visit(statement));
        });
        self.finish(&writer).alpha
    }
}

struct Events<'e, 'w, 'h, 't> {
    walk: &'e mut Walk<'w, 'h, 't>,
    function: Node<'t>,
    is_deferred: bool,
}

impl<'t> Events<'_, '_, '_, 't> {
    fn visit(&mut self, node: Node<'t>) {
        let moved = |it: Node<'t>| self.walk.inlined?.get(&it.symbol()?).copied();
        match node.kind() {
            Kind::Identifier => return moved(node).into_iter().for_each(|it| self.visit(it)),
            Kind::Declarator if moved(node.first()).is_some() => return,
            Kind::Function => return self.deferred(node.parts::<3>()[2]),
            Kind::Class => return self.class(node),
            Kind::Call if is_assertion(node) => return self.assertion(node),
            Kind::New => {
                self.event(node, [node]);
                self.local_class(node.first());
            }
            kind if kind.is_invocation() || kind.is_write() => self.event(node, [node]),
            Kind::For => {
                self.visit(node.first());
                self.marker(Kind::For, node);
                return node.children().skip(1).for_each(|it| self.visit(it));
            }
            kind if kind.is_loop() => self.marker(Kind::For, node),
            kind @ (Kind::Await | Kind::If | Kind::Try | Kind::Return | Kind::Throw) => {
                self.marker(kind, node)
            }
            _ => {}
        }
        node.children().for_each(|child| self.visit(child));
    }

    fn deferred(&mut self, node: Node<'t>) {
        let outer = std::mem::replace(&mut self.is_deferred, true);
        self.visit(node);
        self.is_deferred = outer;
    }

    fn marker(&mut self, kind: Kind, at: Node<'t>) {
        self.walk.out.token(key_of((kind, at.flags() & Flags::ASYNC, self.is_deferred)), at);
    }

    fn event(&mut self, node: Node<'t>, parts: impl IntoIterator<Item = Node<'t>>) {
        self.marker(node.kind(), node);
        parts.into_iter().for_each(|part| self.walk.node(part));
    }

    /// One event for the whole chain. The literals of its subject are reduced to their kinds.
    fn assertion(&mut self, outermost: Node<'t>) {
        let links: Vec<_> = std::iter::successors(Some(outermost), |it| {
            (it.kind() == Kind::Call || it.kind().is_access()).then(|| it.first())
        })
        .collect();
        let calls: Vec<_> = links.iter().rev().filter(|it| it.kind() == Kind::Call).collect();
        self.marker(Kind::Call, outermost);
        for link in links.iter().rev() {
            match link.kind() {
                Kind::Call => {
                    let is_subject =
                        calls.len() > 1 && link == calls[0] && matcher_of(*link).is_some();
                    let literals = self.walk.out.literals;
                    link.children_with_trivia().skip(1).for_each(|it| self.walk.node(it));
                    if is_subject {
                        self.walk.out.literals = literals;
                    }
                    self.walk.out.end(*link);
                }
                Kind::Member | Kind::Index => {
                    self.walk.out.token(Key::of(link.accessed_name().unwrap_or_default()), *link)
                }
                _ => self.walk.node(*link),
            }
        }
        calls.into_iter().flat_map(|call| call.arguments()).for_each(|it| self.visit(it));
    }

    /// Defining a class runs its heritage, its computed keys and its static parts.
    fn class(&mut self, class: Node<'t>) {
        let is_field = |it: Node<'t>| it.kind() == Kind::Property(PropertyKind::Value);
        let runs_now =
            |it: &Node<'t>| it.kind() == Kind::StaticBlock || is_field(*it) && it.is(Flags::STATIC);
        let members = class.children().skip(2);
        let keys =
            members.clone().filter(|it| it.is(Flags::COMPUTED) && !runs_now(it)).map(Node::first);
        let parts: Vec<_> = class.parts::<2>()[1]
            .present()
            .into_iter()
            .chain(keys)
            .chain(members.clone().filter(runs_now))
            .collect();
        if !parts.is_empty() {
            self.event(class, parts.iter().copied());
        }
        parts.into_iter().for_each(|part| self.visit(part));
        members
            .filter(|it| matches!(it.kind(), Kind::Property(_)) && !runs_now(it))
            .for_each(|it| self.deferred(it.parts::<2>()[1]));
    }

    /// A class of the body has no edge to say which it is, so its code and its captures do.
    fn local_class(&mut self, callee: Node<'t>) {
        let function = self.function;
        let initializer =
            |it: Node<'t>| it.symbol()?.initializer().filter(|&it| function.contains(it));
        let Some(class) = std::iter::successors(initializer(callee), |&it| initializer(it))
            .take(16)
            .find(|it| it.kind() == Kind::Class)
        else {
            return;
        };
        self.walk.node(class);
        let captures =
            class.descendants().filter(|it| it.kind() == Kind::Identifier).filter_map(initializer);
        captures.filter(|&it| !class.contains(it)).for_each(|it| self.walk.node(it));
    }
}
