//! The writes to shared state that nothing has reset, and which of them the running test reads.

use rustc_hash::{FxHashMap, FxHashSet};

use super::doubles::{Blanks, Calls};
use super::place::{ANY, Path, Place};
use super::{Alone, Verdict};
use crate::collect::{Collector, SuiteId};
use crate::eval::{Heap, ObjectId, ObjectSet, Shape, SlotId, Value};
use crate::key::Key;
use crate::runner::Runner;
use crate::runner::doubles::Residue;
use crate::syntax::{Flags, Modules, Node};

/// Past this many writes to one root, they count as one that only a new value resets.
const MAX_WRITES: usize = 1_024;
/// The nodes that surveys, and the objects that reads, may visit in a file.
const MAX_VISITS: usize = 20_000_000;

pub(super) struct Ledger<'t> {
    /// Makes the identities of this file's writes unlike those of any other.
    salt: Key,
    pub(super) runner: &'static Runner,
    pub(super) modules: &'t Modules,
    pub(super) blanks: Blanks,
    pub(super) mocked: FxHashSet<Key>,
    /// The modules that are mocked without a factory.
    pub(super) automatic_mocks: Vec<Key>,
    /// What nothing undoes and doing again does not add to. Every later test reads it.
    pub(super) lasting: Vec<(Key, Node<'t>)>,
    pub(super) clock: u64,
    writes: FxHashMap<Root, Vec<Write<'t>>>,
    pub(super) calls: Calls,
    pub(super) run: Running<'t>,
    /// The suites around the current run, outermost first.
    suites: Vec<Running<'t>>,
    /// What concurrent tests write.
    overlapped: FxHashMap<Root, Node<'t>>,
    /// What the current run has read as a mere receiver, and what it has read in full.
    visited: [ObjectSet; 2],
    visits_left: usize,
    pub(super) gave_up: Option<Node<'t>>,
}

/// What a test must name to read a write.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Root {
    Slot(SlotId),
    Object(ObjectId),
    Module(Key),
    /// Every test reads it.
    Ambient,
}

#[derive(Clone)]
pub(super) struct Write<'t> {
    pub(super) kind: WriteKind,
    /// The import, global or mock that an ambient write is to.
    pub(super) object: Option<ObjectId>,
    pub(super) path: Path,
    pub(super) at: Node<'t>,
    id: Key,
    owner: Owner,
    /// It stands for a write of a suite's set-up that has been undone.
    is_undone: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum WriteKind {
    /// An assignment, or a known mutator.
    Certain,
    /// A call whose result is discarded.
    Presumed,
    Double(Residue),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Owner {
    Suite(SuiteId),
    Test(usize),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Phase {
    Collection,
    Before,
    Body,
    After,
}

/// One test with its hooks, or the once-only hooks of one suite.
pub(super) struct Running<'t> {
    pub(super) owner: Owner,
    pub(super) phase: Phase,
    pub(super) verdict: Verdict<'t>,
    pub(super) context: Value<'t>,
    pub(super) is_background: bool,
    /// Its hooks have run code that the ambient state may bear on.
    pub(super) has_run_code: bool,
    /// It may not run when the candidates do, so its writes count and its resets do not.
    pub(super) may_skip: bool,
    /// Its own set-up counts among what it reads.
    pub(super) counts_own: bool,
    /// Its ambient writes, in order.
    written: Vec<Write<'t>>,
    /// What it has reset of others' writes, if it may be skipped.
    removed: Vec<(Root, Write<'t>)>,
    is_concurrent: bool,
    /// What was made from these on is its own.
    first: (ObjectId, SlotId),
    read: FxHashSet<Root>,
    seen: FxHashSet<Key>,
}

impl<'t> Running<'t> {
    fn new(owner: Owner, is_concurrent: bool) -> Running<'t> {
        Running {
            owner,
            phase: Phase::Collection,
            verdict: Verdict::default(),
            context: Value::Undefined,
            is_background: false,
            has_run_code: false,
            may_skip: false,
            counts_own: false,
            written: Vec::new(),
            removed: Vec::new(),
            is_concurrent,
            first: (ObjectId(u32::MAX), SlotId(u32::MAX)),
            read: FxHashSet::default(),
            seen: FxHashSet::default(),
        }
    }

    pub(super) fn is_test(&self) -> bool {
        matches!(self.owner, Owner::Test(_))
    }
}

impl Write<'_> {
    pub(super) fn is_live(&self) -> bool {
        !self.is_undone
    }

    /// Whether setting `path` anew replaces what this wrote.
    pub(super) fn is_under(&self, path: &[Key]) -> bool {
        self.path.starts_with(path) && !path.contains(&ANY)
    }
}

impl<'t> Ledger<'t> {
    pub(super) fn new(collector: &Collector<'t>, modules: &'t Modules) -> Ledger<'t> {
        Ledger {
            salt: collector.file_key(),
            runner: collector.runner,
            modules,
            blanks: Blanks::new(collector),
            mocked: collector.header.mocked.clone(),
            automatic_mocks: collector
                .header
                .mocks
                .iter()
                .filter(|(_, call)| {
                    call.method_name() == Some("mock") && call.arguments().count() == 1
                })
                .map(|&(module, _)| module)
                .collect(),
            lasting: Vec::new(),
            clock: 0,
            writes: FxHashMap::default(),
            calls: Calls::default(),
            run: Running::new(Owner::Suite(0), false),
            suites: Vec::new(),
            overlapped: FxHashMap::default(),
            visited: Default::default(),
            visits_left: MAX_VISITS,
            gave_up: None,
        }
    }

    /// Starts a suite or a test. It has read whatever the hooks of its suites have.
    pub(super) fn begin(&mut self, owner: Owner, heap: &Heap<'t>, is_concurrent: bool) {
        let mut run = Running::new(owner, is_concurrent);
        run.verdict.writes.clone_from(&self.run.verdict.writes);
        self.suites.push(std::mem::replace(&mut self.run, run));
        self.resume(heap);
    }

    /// Goes on with a suite after some of its tests have run.
    pub(super) fn resume(&mut self, heap: &Heap<'t>) {
        self.run.first = (heap.next_object(), heap.next_slot());
        self.visited.iter_mut().for_each(ObjectSet::clear);
    }

    pub(super) fn end(&mut self) -> (Verdict<'t>, FxHashSet<Root>) {
        let outer = self.suites.pop().expect("each end has its begin");
        let Running { owner, mut verdict, read, removed, .. } =
            std::mem::replace(&mut self.run, outer);
        for (root, write) in removed {
            self.writes.entry(root).or_default().insert(0, write);
        }
        if let Owner::Suite(_) = owner {
            self.reset(Root::Ambient, |write| write.is_undone && write.owner == owner);
        }
        verdict.alone = verdict.alone.or(self.gave_up.map(|at| (Alone::Limit, at)));
        (verdict, read)
    }

    /// Notes that the current run depends on which file it is in.
    pub(super) fn mark_file(&mut self, at: Node<'t>) {
        self.run.verdict.writes.push((self.salt, at));
    }

    pub(super) fn write_for_good(&mut self, id: Key, at: Node<'t>) {
        if self.lasting.iter().all(|&(known, _)| known != id) {
            self.lasting.push((id, at));
        }
    }

    /// Whether the current run made an object for itself.
    pub(super) fn owns(&self, heap: &Heap<'t>, id: ObjectId) -> bool {
        let object = &heap[id];
        // These are made when they are first needed, but were always there.
        let is_lazy = matches!(object.shape, Shape::Import { .. } | Shape::Global(_))
            || object.origin.is(Flags::DECLARATION);
        id >= self.run.first.0 && !object.foreign && !is_lazy && self.run.is_test()
    }

    pub(super) fn owns_slot(&self, heap: &Heap<'t>, slot: SlotId) -> bool {
        slot >= self.run.first.1 && !heap[heap[slot].frame].foreign
    }

    fn is_active(&self, owner: Owner) -> bool {
        owner == self.run.owner || self.suites.iter().any(|suite| suite.owner == owner)
    }

    /// The identity of a place in this file.
    pub(super) fn place_id(&self, place: &Place) -> Key {
        place.path.iter().fold(self.salt.then(u64::from(place.object.0)), |id, &key| id.then(key))
    }

    /// An identity that nothing else has.
    pub(super) fn new_id(&mut self) -> Key {
        self.clock += 1;
        self.salt.then(self.clock)
    }

    /// Records a write. A `repeatable` one has the same effect each time that its code runs.
    pub(super) fn write(
        &mut self,
        root: Root,
        kind: WriteKind,
        target: (Option<ObjectId>, &[Key]),
        at: Node<'t>,
        repeatable: bool,
    ) {
        if repeatable && self.run.may_skip {
            return;
        }
        let id = if repeatable {
            self.salt.then(u64::from(at.id().0)).then(at.source())
        } else {
            self.new_id()
        };
        let mut new = Write {
            kind,
            object: target.0,
            path: target.1.into(),
            at,
            id,
            owner: self.run.owner,
            is_undone: false,
        };
        if self.run.is_concurrent {
            self.overlapped.entry(root).or_insert(at);
        }
        let mut writes = self.writes.remove(&root).unwrap_or_default();
        if writes.len() >= MAX_WRITES {
            writes.clear();
            (new.kind, new.object, new.path, new.owner) =
                (WriteKind::Certain, None, Path::new(), Owner::Test(usize::MAX));
        }
        // Of the finished writes to one place, the last tells the state apart from all others.
        let is_same =
            |it: &Write| (it.kind, it.object) == (new.kind, new.object) && it.path == new.path;
        let last_finished = writes.iter().rposition(|it| is_same(it) && !self.is_active(it.owner));
        let mut index = 0..;
        writes.retain(|it| {
            index.next() == last_finished
                || !is_same(it)
                || it.owner != new.owner && self.is_active(it.owner)
        });
        self.run.written.extend((root == Root::Ambient).then(|| new.clone()));
        writes.push(new);
        self.writes.insert(root, writes);
    }

    /// Drops the writes that are set anew.
    pub(super) fn reset(&mut self, root: Root, is_reset: impl Fn(&Write<'t>) -> bool) {
        for write in self
            .writes
            .get_mut(&root)
            .into_iter()
            .flat_map(|it| it.extract_if(.., |it| is_reset(it)))
        {
            if self.run.may_skip && write.owner != self.run.owner {
                self.run.removed.push((root, write));
            }
        }
    }

    /// Takes back ambient writes. Taking back the set-up of a suite is itself a change, which the
    /// suite's later tests see and its earlier ones did not.
    pub(super) fn undo(
        &mut self,
        at: Option<Node<'t>>,
        is_undone: impl Fn(&Write<'t>) -> bool,
    ) -> bool {
        let Some(mut writes) = self.writes.remove(&Root::Ambient) else { return false };
        let mut found = false;
        writes.retain_mut(|write| {
            let is_beyond_it =
                self.run.may_skip && write.owner != self.run.owner && !self.is_active(write.owner);
            if write.is_undone || is_beyond_it || !is_undone(write) {
                return true;
            }
            found = true;
            // The same in any file, because equal set-up is part of an equal context.
            (write.is_undone, write.id, write.at) =
                (true, write.path.iter().copied().collect(), at.unwrap_or(write.at));
            matches!(write.owner, Owner::Suite(_)) && self.is_active(write.owner)
        });
        self.writes.insert(Root::Ambient, writes);
        found
    }

    /// Where the current run has made such a write.
    pub(super) fn own_ambient_write(
        &self,
        is_wanted: impl Fn(&Write<'t>) -> bool,
    ) -> Option<Node<'t>> {
        let mut own = self.run.written.iter().filter(|it| is_wanted(it));
        own.next().map(|write| write.at)
    }

    pub(super) fn ambient(&self) -> impl Iterator<Item = &Write<'t>> {
        self.writes.get(&Root::Ambient).into_iter().flatten()
    }

    pub(super) fn read(&mut self, root: Root, is_read: impl Fn(&Write<'t>) -> bool) {
        if self.run.is_concurrent {
            self.run.read.insert(root);
        }
        let Some(writes) = self.writes.get(&root) else { return };
        for write in writes {
            let is_own = self.is_active(write.owner) && !write.is_undone && !self.run.counts_own;
            if !is_own && is_read(write) && self.run.seen.insert(write.id) {
                self.run.verdict.writes.push((write.id, write.at));
            }
        }
    }

    /// The objects that `from` holds and that the current run has not read yet.
    pub(super) fn newly_reached(
        &mut self,
        heap: &Heap<'t>,
        from: ObjectId,
        in_full: bool,
        at: Node<'t>,
    ) -> Vec<ObjectId> {
        let mut visited = std::mem::take(&mut self.visited);
        let reached = self.reach(heap, from, at, |id| {
            !visited[1].contains(id) && visited[usize::from(in_full)].insert(id)
        });
        self.visited = visited;
        reached
    }

    pub(super) fn reach(
        &mut self,
        heap: &Heap<'t>,
        from: ObjectId,
        at: Node<'t>,
        mut is_new: impl FnMut(ObjectId) -> bool,
    ) -> Vec<ObjectId> {
        let (mut pending, mut reached) = (vec![from], Vec::new());
        while let Some(id) = pending.pop() {
            if !is_new(id) {
                continue;
            }
            if !self.spend(1 + heap[id].size(), at) {
                break;
            }
            reached.push(id);
            pending.extend(heap.held_by(id));
        }
        reached
    }

    /// Whether the file's budget allows this many more visits.
    pub(super) fn spend(&mut self, visits: usize, at: Node<'t>) -> bool {
        self.visits_left = self.visits_left.saturating_sub(visits);
        if self.visits_left == 0 {
            self.gave_up.get_or_insert(at);
        }
        self.visits_left > 0
    }

    /// A write that the files after this one would meet, once it has run.
    pub(super) fn left_for_other_files(&self, heap: &Heap<'t>) -> Option<Node<'t>> {
        let is_shared = |root: &Root| {
            self.runner.shares_process
                && match *root {
                    Root::Ambient | Root::Module(_) => true,
                    Root::Slot(slot) => heap[heap[slot].frame].foreign,
                    Root::Object(id) => {
                        heap[id].foreign
                            || matches!(heap[id].shape, Shape::Import { .. } | Shape::Global(_))
                    }
                }
        };
        let writes =
            self.writes.iter().filter(|(root, _)| is_shared(root)).flat_map(|(_, writes)| writes);
        // What a file does as it loads is part of its context.
        writes
            .filter(|it| it.owner != Owner::Suite(0) && it.is_live())
            .map(|it| it.at)
            .min_by_key(|at| at.id())
    }

    /// Where a concurrent test writes one of `read`.
    pub(super) fn overlap(&self, read: &FxHashSet<Root>) -> Option<Node<'t>> {
        read.iter().filter_map(|root| self.overlapped.get(root)).copied().min_by_key(|at| at.id())
    }

    pub(super) fn set_apart(&mut self, why: Alone, at: Node<'t>) {
        self.run.verdict.alone.get_or_insert((why, at));
    }

    pub(super) fn is_concurrent(&self) -> bool {
        self.run.is_concurrent
    }
}
