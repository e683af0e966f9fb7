//! The stream of tokens, and the hashes that it comes to.

use std::hash::{BuildHasher, Hash};
use std::ops::Range;

use rustc_hash::FxBuildHasher;
use smallvec::SmallVec;

use super::graph::Vertex;
use super::hazards::MAX_SUSPECTS;
use crate::key::Key;
use crate::runner;
use crate::syntax::Node;

/// What the end of a node adds to a hash. It is odd, so no two counts add the same.
const END: u64 = 0x9e37_79b9_7f4a_7c15;

/// One step of the walk.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Token<'t> {
    /// The code that it stands for.
    pub(crate) at: Node<'t>,
    /// What `structural` sees of it.
    pub(crate) shape: Key,
    /// The value of a literal, or of a name that stands for one.
    pub(crate) literal: Option<Key>,
    /// The outer binding or the object that it leads to.
    pub(crate) edge: Option<Vertex>,
}

/// The tokens that are not nodes of the tree.
#[derive(Clone, Copy, Hash)]
pub(super) enum Tag {
    End,
    Local,
    Edge,
    Import,
    Location,
    Name,
    Unique,
    Value,
}

#[derive(Clone, Default)]
pub(super) struct Writer<'t> {
    pub(super) shape: Key,
    pub(super) literals: Key,
    /// A sum over the tokens that inlining and swapping leave alone.
    pub(super) bag: u64,
    pub(super) edges: SmallVec<[Edge; 4]>,
    pub(super) facts: Facts,
    /// What is written now is hidden from `structural`.
    pub(super) is_detail: bool,
    /// What is written now is not code that the test uses.
    pub(super) is_aside: bool,
    pub(super) trace: Option<Vec<Token<'t>>>,
}

#[derive(Clone, Copy)]
pub(super) struct Edge {
    pub(super) to: Vertex,
    pub(super) is_detail: bool,
    pub(super) is_aside: bool,
}

/// The keys of some code and of all that it leads to.
#[derive(Clone, Default)]
pub(crate) struct Digest {
    pub(crate) alpha: Key,
    pub(crate) structural: Key,
    pub(super) facts: Facts,
}

/// What the walk has met on its way.
#[derive(Clone, Default)]
pub(super) struct Facts {
    pub(super) seen: Seen,
    /// The classes and functions that may leave a test out, as indices into `Suspects`.
    pub(super) suspects: SmallVec<[u32; 2]>,
}

bitflags::bitflags! {
    #[derive(Clone, Copy, Default)]
    pub(super) struct Seen: u8 {
        const ASSERTION = 1;
        const TYPE_ASSERTION = 1 << 1;
        /// Anything that `behavior` would list.
        const EVENT = 1 << 2;
        /// Anything that could change state which outlives the code.
        const WRITE = 1 << 3;
    }
}

impl Seen {
    /// What it tells of a test that it mentions this name.
    #[inline]
    pub(super) fn of_name(name: &str) -> Seen {
        if runner::asserts(name) {
            Seen::ASSERTION
        } else if runner::asserts_types(name) {
            Seen::TYPE_ASSERTION
        } else {
            Seen::empty()
        }
    }
}

#[inline]
pub(super) fn key_of(value: impl Hash) -> Key {
    Key(FxBuildHasher.hash_one(value))
}

impl Facts {
    pub(super) fn absorb(&mut self, other: &Facts) {
        self.seen |= other.seen - Seen::EVENT;
        other.suspects.iter().for_each(|&suspect| self.suspect(suspect));
    }

    pub(super) fn suspect(&mut self, suspect: u32) {
        if self.suspects.len() <= MAX_SUSPECTS
            && let Err(index) = self.suspects.binary_search(&suspect)
        {
            self.suspects.insert(index, suspect);
        }
    }
}

impl<'t> Writer<'t> {
    pub(super) fn tracing() -> Writer<'t> {
        Writer { trace: Some(Vec::new()), ..Writer::default() }
    }

    #[inline]
    fn write(&mut self, token: Token<'t>) {
        let stream = if self.is_detail { &mut self.literals } else { &mut self.shape };
        *stream = stream.then(token.shape);
        if let Some(literal) = token.literal {
            self.literals = self.literals.then(literal);
            self.bag = self.bag.wrapping_add(literal.0);
        }
        if let Some(trace) = &mut self.trace {
            trace.push(token);
        }
    }

    /// A token that inlining may remove or renumber.
    #[inline]
    pub(super) fn scaffold(&mut self, shape: Key, at: Node<'t>) {
        self.write(Token { at, shape, literal: None, edge: None });
    }

    #[inline]
    pub(super) fn token(&mut self, shape: Key, at: Node<'t>) {
        self.bag = self.bag.wrapping_add(shape.0);
        self.scaffold(shape, at);
    }

    pub(super) fn tagged(&mut self, tag: Tag, key: impl Into<Key>, at: Node<'t>) {
        self.token(tag.key().then(key), at);
    }

    #[inline]
    pub(super) fn end(&mut self, at: Node<'t>) {
        self.end_levels(at, at.depth()..at.depth() + 1);
    }

    /// Ends those of `inner` and its ancestors that are at `depths`.
    #[inline]
    pub(super) fn end_levels(&mut self, inner: Node<'t>, depths: Range<u32>) {
        // Ends are added, not mixed in, so that any number of them is one step.
        let stream = if self.is_detail { &mut self.literals } else { &mut self.shape };
        stream.0 = stream.0.wrapping_add(END.wrapping_mul(u64::from(depths.end - depths.start)));
        if let Some(trace) = &mut self.trace {
            trace_ends(trace, inner, depths);
        }
    }

    #[inline]
    pub(super) fn literal(&mut self, shape: Key, value: Key, at: Node<'t>) {
        self.write(Token { at, shape, literal: Some(value), edge: None });
    }

    pub(super) fn edge(&mut self, to: Vertex, at: Node<'t>) {
        self.edges.push(Edge { to, is_detail: self.is_detail, is_aside: self.is_aside });
        self.write(Token { at, shape: Tag::Edge.key(), literal: None, edge: Some(to) });
    }

    /// The keys of the tokens alone.
    pub(super) fn own_digest(&self) -> Digest {
        Digest {
            alpha: self.shape.then(self.literals),
            structural: self.shape,
            facts: self.facts.clone(),
        }
    }
}

#[cold]
fn trace_ends<'t>(trace: &mut Vec<Token<'t>>, inner: Node<'t>, depths: Range<u32>) {
    let nodes = std::iter::once(inner).chain(inner.ancestors());
    let ended = nodes.skip_while(|it| it.depth() >= depths.end).take(depths.len());
    trace.extend(ended.map(|at| Token { at, shape: Tag::End.key(), literal: None, edge: None }));
}

impl Digest {
    pub(super) fn follow(&mut self, edge: Edge, target: &Digest) {
        self.alpha = self.alpha.then(target.alpha);
        if !edge.is_detail {
            self.structural = self.structural.then(target.structural);
        }
        self.facts.seen |= target.facts.seen & Seen::WRITE;
        if !edge.is_aside {
            self.facts.absorb(&target.facts);
        }
    }
}

impl Tag {
    #[inline]
    pub(super) fn key(self) -> Key {
        Key(self as u64 + 1)
    }
}
