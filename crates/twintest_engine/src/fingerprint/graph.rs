//! Hashes the graph of outer bindings and objects: each vertex once, and each cycle as a unit.
//!
//! A binding is known by its content and its rank among the equal bindings in scope. The rank
//! counts bindings whose own tokens are equal, whatever their edges lead to, so that it never
//! depends on the hash that it is part of.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Fingerprints;
use super::writer::{Digest, Edge, Token, Writer};
use crate::eval::{Env, ObjectId, SlotId};
use crate::key::Key;
use crate::syntax::{Symbol, SymbolFlags};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Vertex {
    pub(super) subject: Subject,
    /// Whether its types are kept.
    pub(super) typed: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Subject {
    Slot(SlotId),
    Object(ObjectId),
}

#[derive(Default)]
pub(super) struct Graph {
    indices: FxHashMap<Vertex, usize>,
    entries: Vec<Entry>,
    /// How many bindings of each content a frame has.
    contents: FxHashMap<(Env, bool), FxHashMap<Key, u32>>,
    /// Tarjan's stack.
    stack: Vec<usize>,
}

struct Entry {
    vertex: Vertex,
    /// Of its own tokens until it is `Done`, and then of all that it leads to.
    digest: Digest,
    content: Key,
    edges: SmallVec<[Edge; 4]>,
    rank_in_frame: u32,
    state: State,
}

#[derive(Clone, Copy, PartialEq)]
enum State {
    Written,
    OnStack(usize),
    Done,
}

impl<'t> Fingerprints<'_, 't> {
    /// The keys of what `writer` was given and of all that it leads to.
    pub(super) fn finish(&mut self, writer: &Writer<'t>) -> Digest {
        let mut digest = writer.own_digest();
        for &edge in &writer.edges {
            digest.follow(edge, self.digest(edge.to));
        }
        digest
    }

    pub(crate) fn digest(&mut self, vertex: Vertex) -> &Digest {
        let index = self.entry(vertex);
        self.visit(index);
        &self.graph.entries[index].digest
    }

    /// The tokens of a vertex, as they were hashed.
    pub(crate) fn trace_vertex(&mut self, vertex: Vertex) -> Vec<Token<'t>> {
        let mut writer = Writer::tracing();
        self.write_vertex(&mut writer, vertex);
        writer.trace.unwrap_or_default()
    }

    fn entry(&mut self, vertex: Vertex) -> usize {
        if let Some(&index) = self.graph.indices.get(&vertex) {
            return index;
        }
        let mut writer = Writer::default();
        self.write_vertex(&mut writer, vertex);
        let (digest, index) = (writer.own_digest(), self.graph.entries.len());
        let content = digest.alpha;
        self.graph.entries.push(Entry {
            vertex,
            digest,
            content,
            edges: writer.edges,
            rank_in_frame: 0,
            state: State::Written,
        });
        self.graph.indices.insert(vertex, index);
        index
    }

    /// Returns the lowest place on the stack that the entry leads back to.
    fn visit(&mut self, index: usize) -> usize {
        match self.graph.entries[index].state {
            State::Done => return usize::MAX,
            State::OnStack(place) => return place,
            State::Written => {}
        }
        let place = self.graph.stack.len();
        self.graph.stack.push(index);
        self.graph.entries[index].state = State::OnStack(place);
        let mut lowest = place;
        for edge in 0..self.graph.entries[index].edges.len() {
            let target = self.entry(self.graph.entries[index].edges[edge].to);
            lowest = lowest.min(self.visit(target));
        }
        if lowest < place {
            return lowest;
        }
        let members: SmallVec<[usize; 4]> = self.graph.stack.drain(place..).collect();
        self.hash_component(members);
        usize::MAX
    }

    fn hash_component(&mut self, mut members: SmallVec<[usize; 4]>) {
        members.sort_unstable_by_key(|&member| self.graph.entries[member].vertex);
        for (position, &member) in members.iter().enumerate() {
            self.graph.entries[member].state = State::OnStack(position);
        }
        let is_cycle = members.len() > 1;
        let mut unit = Digest::default();
        let mut digests: SmallVec<[Digest; 1]> = SmallVec::new();
        for &member in &members {
            let rank = u64::from(self.rank(member));
            let entry = &self.graph.entries[member];
            let mut digest = entry.digest.clone();
            (digest.alpha, digest.structural) =
                (digest.alpha.then(rank), digest.structural.then(rank));
            for &edge in &entry.edges {
                let target = &self.graph.entries[self.graph.indices[&edge.to]];
                match target.state {
                    State::OnStack(position) => {
                        let position = Key(position as u64);
                        digest.follow(
                            edge,
                            &Digest { alpha: position, structural: position, ..Digest::default() },
                        );
                    }
                    _ => digest.follow(edge, &target.digest),
                }
            }
            if is_cycle {
                unit.follow(Edge { to: entry.vertex, is_detail: false, is_aside: false }, &digest);
            }
            digests.push(digest);
        }
        for (position, (&member, mut digest)) in members.iter().zip(digests).enumerate() {
            let entry = &mut self.graph.entries[member];
            if is_cycle {
                let is_aside = entry.edges.iter().all(|edge| edge.is_aside);
                digest.alpha = digest.alpha.then(position as u64);
                digest.follow(Edge { to: entry.vertex, is_detail: false, is_aside }, &unit);
            }
            (entry.digest, entry.state) = (digest, State::Done);
        }
    }

    fn rank(&mut self, index: usize) -> u32 {
        let Entry { vertex: Vertex { subject: Subject::Slot(slot), typed }, content, .. } =
            self.graph.entries[index]
        else {
            return 0;
        };
        let heap = self.heap;
        let mut rank = 0;
        for frame in heap
            .frames(heap[slot].frame)
            .filter(|&frame| !self.is_imported_module(frame))
            .collect::<SmallVec<[_; 8]>>()
        {
            self.rank_frame(frame, typed);
            rank += if frame == heap[slot].frame {
                self.graph.entries[index].rank_in_frame
            } else {
                self.graph.contents[&(frame, typed)].get(&content).copied().unwrap_or(0)
            };
        }
        rank
    }

    fn rank_frame(&mut self, frame: Env, typed: bool) {
        if self.graph.contents.contains_key(&(frame, typed)) {
            return;
        }
        let (heap, mut contents) = (self.heap, FxHashMap::default());
        for slot in heap.slots_of(frame).filter(|&slot| is_ranked(heap[slot].symbol)) {
            let index = self.entry(Vertex { subject: Subject::Slot(slot), typed });
            let count = contents.entry(self.graph.entries[index].content).or_insert(0);
            self.graph.entries[index].rank_in_frame = *count;
            *count += 1;
        }
        self.graph.contents.insert((frame, typed), contents);
    }
}

/// No edge leads to an import, nor to a name that never leaves its type. A type may declare
/// thousands of parameters, and each would be hashed by the whole of it.
fn is_ranked(symbol: Symbol<'_>) -> bool {
    let declaration = symbol.binding().parent();
    let stays_in_type =
        declaration.kind().is_trivia() && symbol.mentions().all(|it| declaration.contains(it));
    !symbol.is(SymbolFlags::IMPORT) && !stays_in_type
}
