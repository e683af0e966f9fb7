//! A cursor into a tree.

use std::fmt;
use std::ops::Range;

use super::kind::{Flags, Kind};
use super::tree::{NodeData, Symbol, SymbolId, Tree};
use crate::location::{Location, Span};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct NodeId(pub(crate) u32);

#[derive(Clone, Copy)]
pub(crate) struct Node<'t> {
    pub(crate) tree: &'t Tree,
    pub(super) data: &'t NodeData,
}

impl<'t> Node<'t> {
    #[inline]
    pub(crate) fn id(self) -> NodeId {
        let offset = std::ptr::from_ref(self.data).addr() - self.tree.nodes.as_ptr().addr();
        NodeId((offset / size_of::<NodeData>()) as u32)
    }

    /// The ids of the node and of everything inside it.
    #[inline]
    pub(crate) fn ids(self) -> Range<NodeId> {
        self.id()..NodeId(self.data.end)
    }

    #[inline]
    fn at(self, id: u32) -> Node<'t> {
        self.tree.node(NodeId(id))
    }

    #[inline]
    pub(crate) fn kind(self) -> Kind {
        self.data.kind
    }

    pub(crate) fn flags(self) -> Flags {
        self.data.flags
    }

    pub(crate) fn is(self, flags: Flags) -> bool {
        self.flags().intersects(flags)
    }

    pub(crate) fn span(self) -> Span {
        self.data.span
    }

    pub(crate) fn location(self) -> Location {
        self.tree.locate(self.span())
    }

    /// The code as it is written.
    pub(crate) fn source(self) -> &'t str {
        &self.tree.text[self.span().range()]
    }

    /// The name or decoded text that the node holds.
    #[inline]
    pub(crate) fn text(self) -> &'t str {
        self.tree.text_of(self.data.payload)
    }

    /// The same text, for hashing, which need not check that it ends between characters.
    #[inline]
    pub(crate) fn bytes(self) -> &'t [u8] {
        self.tree.bytes_of(self.data.payload)
    }

    /// The payload of a `Number`, `Boolean`, `Break`, `Continue` or type.
    pub(crate) fn bits(self) -> u64 {
        let [low, high] = self.data.payload;
        u64::from(high) << 32 | u64::from(low)
    }

    /// The symbol of an `Identifier`, `Binding` or `Private`.
    pub(crate) fn symbol(self) -> Option<Symbol<'t>> {
        matches!(self.kind(), Kind::Identifier | Kind::Binding | Kind::Private)
            .then(|| Symbol { tree: self.tree, id: SymbolId(self.data.payload[0]) })
    }

    /// The symbols that a scope declares, last first.
    pub(crate) fn scope_symbols(self) -> impl Iterator<Item = Symbol<'t>> {
        let last = Symbol { tree: self.tree, id: SymbolId(self.data.payload[1]) };
        (0..self.scope_len())
            .scan(last, |next, _| Some(std::mem::replace(next, next.previous_in_scope())))
    }

    pub(crate) fn scope_len(self) -> u32 {
        if self.kind().is_scope() { self.data.payload[0] } else { 0 }
    }

    /// How many ancestors it has.
    #[inline]
    pub(crate) fn depth(self) -> u32 {
        self.data.depth
    }

    /// The program is its own parent.
    pub(crate) fn parent(self) -> Node<'t> {
        self.at(self.data.parent)
    }

    /// Innermost first, ending with the program.
    pub(crate) fn ancestors(self) -> impl Iterator<Item = Node<'t>> {
        let up = |node: &Node<'t>| (node.id().0 != 0).then(|| node.parent());
        std::iter::successors(up(&self), up)
    }

    #[inline]
    pub(crate) fn children_with_trivia(self) -> impl Iterator<Item = Node<'t>> + Clone {
        let (mut next, end) = (self.id().0 + 1, self.data.end);
        std::iter::from_fn(move || {
            let child = (next < end).then(|| self.at(next))?;
            next = child.data.end;
            Some(child)
        })
    }

    #[inline]
    pub(crate) fn children(self) -> impl Iterator<Item = Node<'t>> + Clone {
        self.children_with_trivia().filter(|child| !child.kind().is_trivia())
    }

    /// The first `N` children, which its kind guarantees.
    #[inline]
    pub(crate) fn parts<const N: usize>(self) -> [Node<'t>; N] {
        let mut children = self.children();
        std::array::from_fn(|_| children.next().expect("the kind has this many children"))
    }

    #[inline]
    pub(crate) fn first(self) -> Node<'t> {
        self.children().next().expect("the kind has a child")
    }

    /// `None` for the placeholder of an absent child.
    pub(crate) fn present(self) -> Option<Node<'t>> {
        (self.kind() != Kind::Empty).then_some(self)
    }

    /// The node and everything inside it, in source order.
    pub(crate) fn descendants(self) -> impl ExactSizeIterator<Item = Node<'t>> + Clone {
        let nodes = &self.tree.nodes[self.id().0 as usize..self.data.end as usize];
        nodes.iter().map(move |data| Node { tree: self.tree, data })
    }

    /// Whether `other` is this node or inside it.
    #[inline]
    pub(crate) fn contains(self, other: Node<'_>) -> bool {
        self.ids().contains(&other.id()) && std::ptr::eq(self.tree, other.tree)
    }
}

impl PartialEq for Node<'_> {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.data, other.data)
    }
}

impl Eq for Node<'_> {}

impl std::hash::Hash for Node<'_> {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        self.id().hash(state);
    }
}

impl fmt::Debug for Node<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?} `{}`", self.kind(), self.source().lines().next().unwrap_or_default())
    }
}
