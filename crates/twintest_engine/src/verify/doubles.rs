//! What mocks, spies, stubs and the fake clock leave behind.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Alone;
use super::calls::Invocation;
use super::ledger::{Ledger, Phase, Root, Write, WriteKind};
use super::mocks::is_mock;
use super::place::{Path, Place, key_of, places};
use crate::collect::{Collector, mock_behind};
use crate::eval::{Heap, ObjectId, Value};
use crate::key::Key;
use crate::project::AutoResets;
use crate::runner::doubles::{Action, Resetting, Residue, written_action};
use crate::syntax::{Kind, Node};

/// When mocks may last have been called, and when they were cleared, by the ledger's clock.
#[derive(Default)]
pub(super) struct Calls {
    /// The last time that the running test, and any earlier test, ran code.
    now: u64,
    earlier: u64,
    /// The last time that collection or a suite's hook ran code.
    set_up: u64,
    /// The objects that the running test has named, and when earlier tests that named each ran.
    named: Vec<ObjectId>,
    pending: Vec<ObjectId>,
    named_earlier: FxHashMap<ObjectId, u64>,
    cleared: FxHashMap<Place, u64>,
    all_cleared: u64,
    spies: FxHashSet<Place>,
    spies_restored: u64,
}

/// What a reset leaves of mocks that were made with an implementation.
pub(super) struct Blanks {
    resetting: Resetting,
    /// The file may have such a mock.
    has_any: bool,
}

impl Blanks {
    pub(super) fn new(collector: &Collector<'_>) -> Blanks {
        let resetting = collector.project.resetting;
        let makes_one = |call: Node| {
            matches!(
                written_action(call),
                Some(Action::Make | Action::HoistModule | Action::Set(Residue::MODULE))
            ) && call.arguments().next().is_some()
        };
        let calls = || collector.tree.root().descendants().filter(|it| it.kind() == Kind::Call);
        let has_any = resetting != Resetting::Reverts
            && (!collector.project.setup_files.is_empty() || calls().any(makes_one));
        Blanks { resetting, has_any }
    }
}

impl Calls {
    pub(super) fn is_spy(&self, place: &Place) -> bool {
        self.spies.contains(place)
    }

    pub(super) fn note_use(&mut self, object: ObjectId) {
        self.named.push(object);
    }
}

/// Whether a mock is an import, or is made by hoisted code.
fn is_shared_with_imports(heap: &Heap<'_>, mock: ObjectId) -> bool {
    let is_hoisted =
        |it: Node<'_>| matches!(written_action(it), Some(Action::HoistCode | Action::HoistModule));
    heap[mock].is_external()
        || heap[mock].origin.ancestors().filter(|it| it.kind() == Kind::Call).any(is_hoisted)
}

/// Whether only tests that name a mock can call it. One of the whole file may have been handed out.
fn is_private(heap: &Heap<'_>, mock: ObjectId) -> bool {
    heap[mock].origin.owner().0.kind() != Kind::Program && !is_shared_with_imports(heap, mock)
}

fn is_double(write: &Write<'_>, residue: Residue) -> bool {
    matches!(write.kind, WriteKind::Double(it) if residue.contains(it))
}

fn is_at(write: &Write<'_>, place: &Place) -> bool {
    write.object == Some(place.object) && write.path == place.path
}

impl<'t> Ledger<'t> {
    /// Any call may reach a mock. After the body, only a call of one is taken to.
    pub(super) fn note_activity(&mut self, heap: &Heap<'t>, callee: Value<'t>) {
        self.clock += 1;
        if !self.run.is_test() && self.run.phase != Phase::After {
            self.calls.set_up = self.clock;
        } else if self.run.phase != Phase::After || is_mock(heap, callee) {
            self.calls.now = self.clock;
        }
    }

    /// A new mock has been put in `place`.
    pub(super) fn note_new_mock(&mut self, heap: &Heap<'t>, place: Place, value: Value<'t>) {
        if is_mock(heap, value)
            && mock_behind(heap, value).object().is_some_and(|it| self.owns(heap, it))
        {
            self.clock += 1;
            self.calls.cleared.insert(place, self.clock);
        }
    }

    /// A mock whose values were queued outside the tests has used some up if this test used it.
    pub(super) fn end_body(&mut self, heap: &Heap<'t>) {
        let named = std::mem::take(&mut self.calls.named);
        let is_used = |it: &&Write<'t>| {
            it.kind == WriteKind::Double(Residue::QUEUE)
                && (!it.path.is_empty()
                    || it
                        .object
                        .is_some_and(|it| named.contains(&it) || is_shared_with_imports(heap, it)))
        };
        for queue in self.ambient().filter(is_used).cloned().collect::<Vec<_>>() {
            self.write(Root::Ambient, queue.kind, (queue.object, &queue.path), queue.at, false);
        }
        self.calls.pending = named;
    }

    /// From now on, the calls that the test made are those of an earlier test.
    pub(super) fn end_test(&mut self) {
        let calls = &mut self.calls;
        calls.earlier = calls.now;
        calls.named.clear();
        calls.named_earlier.extend(calls.pending.drain(..).map(|object| (object, calls.now)));
    }

    /// Stands for a test that writes nothing, but may still have called a mock.
    pub(super) fn pass_by(&mut self) {
        self.clock += 1;
        (self.calls.now, self.calls.earlier) = (self.clock, self.clock);
    }

    pub(super) fn read_calls(&mut self, heap: &Heap<'t>, mock: Value<'t>, at: Node<'t>) {
        // `expect.poll(() => mock)` may give any mock.
        let is_any = heap.function(mock).is_some_and(|it| at.contains(it));
        for place in self.mock_places(heap, mock, at) {
            if self.owns(heap, place.object) && !is_any {
                continue;
            }
            let is_spy = self.calls.spies.contains(&place);
            let called = if is_private(heap, place.object) && !is_spy && !is_any {
                self.calls.named_earlier.get(&place.object).copied().unwrap_or(0)
            } else {
                self.calls.earlier
            };
            let restored = if is_spy { self.calls.spies_restored } else { 0 };
            let cleared = self
                .calls
                .cleared
                .get(&place)
                .copied()
                .unwrap_or(0)
                .max(self.calls.all_cleared)
                .max(restored);
            if self.is_concurrent() {
                self.set_apart(Alone::Concurrent, at);
            } else if called > cleared {
                let id = self.new_id();
                self.run.verdict.writes.push((id, at));
            } else if self.calls.set_up > cleared {
                self.run.verdict.writes.push((Key::of("calls made by set-up"), at));
            } else if cleared == 0 && self.runner.shares_process {
                // Another file may have called it.
                self.mark_file(at);
            }
        }
    }

    pub(super) fn on_double(&mut self, heap: &Heap<'t>, action: Action, call: &Invocation<'_, 't>) {
        let Some((receiver, method)) = heap.method(call.callee) else { return };
        let first = call.arguments.first().copied().unwrap_or_default();
        let is_skippable_undo =
            action.undoes() && self.run.may_skip && self.run.phase == Phase::Body;
        let (at, is_certain) = (call.at, call.is_certain && !is_skippable_undo);
        self.clock += 1;
        // What is not hoisted replaces the module from here on.
        let action =
            if action == Action::HoistModule { Action::Set(Residue::MODULE) } else { action };
        self.blank(action, at);
        if let (Action::Set(Residue::GLOBAL), &[Value::String(name), value], true) =
            (action, call.arguments, is_certain)
            && let Some(object) = heap.global(name)
        {
            self.note_new_mock(heap, Place { object, path: Path::new() }, value);
        }
        match action {
            // Whatever loads a module next does so under the state of that moment.
            Action::Unload => {
                let (kind, path) = (WriteKind::Double(Residue::MODULE), [Key::of("all modules")]);
                self.reset(Root::Ambient, |it| is_certain && it.path[..] == path);
                if self.run.phase != Phase::After {
                    self.write(Root::Ambient, kind, (None, &path), at, false);
                }
            }
            Action::UndoAll(residue) if is_certain => self.undo_all(residue, Some(at)),
            Action::RestoreSpies if is_certain => self.restore_spies(Some(at)),
            Action::Set(residue) | Action::Add(residue) | Action::Undo(residue)
                if !Residue::MOCK.contains(residue) =>
            {
                let path: Path =
                    (residue != Residue::CLOCK).then(|| key_of(first)).into_iter().collect();
                let is_same = |it: &Write<'t>| is_double(it, residue) && it.is_under(&path);
                let is_undone = action.undoes() && is_certain && self.undo(Some(at), is_same);
                if matches!(action, Action::Set(_))
                    && is_certain
                    && (method != "setSystemTime" || self.run.phase != Phase::After)
                {
                    self.reset(Root::Ambient, is_same);
                }
                if !is_undone {
                    self.write(
                        Root::Ambient,
                        WriteKind::Double(residue),
                        (None, &path),
                        at,
                        action.undoes(),
                    );
                }
            }
            Action::Set(residue) | Action::Add(residue) | Action::Undo(residue) => {
                let mock = if residue == Residue::SPY { call.term } else { receiver };
                if residue == Residue::SPY {
                    let own =
                        places(heap, mock, at).into_iter().filter(|it| self.owns(heap, it.object));
                    self.calls.spies.extend(own.collect::<Vec<_>>());
                }
                let places = self.mock_places(heap, mock, at);
                let is_certain = is_certain && places.len() == 1;
                for place in places {
                    // Spying on a mock gives that mock.
                    let is_idle =
                        action == Action::Set(Residue::SPY) && self.holds_mock(heap, &place);
                    if self.owns(heap, place.object) || is_idle {
                        continue;
                    }
                    let mut residue = residue;
                    if action == Action::Undo(Residue::MOCK)
                        && self.blanks.resetting != Resetting::Reverts
                    {
                        let is_spy = self.calls.spies.contains(&place);
                        let restores = method == "mockRestore";
                        if if is_spy { !restores } else { self.blanks.has_any } {
                            self.write_for_good(self.place_id(&place), at);
                        }
                        residue.set(Residue::SPY, restores);
                    }
                    self.on_mock(action, residue, place, is_certain, at);
                }
            }
            _ => {}
        }
    }

    fn on_mock(
        &mut self,
        action: Action,
        residue: Residue,
        place: Place,
        is_certain: bool,
        at: Node<'t>,
    ) {
        let is_same = |it: &Write<'t>| is_double(it, residue) && is_at(it, &place);
        match action {
            // `spy?.mockRestore()` is skipped only when there is no spy.
            Action::Undo(_) => {
                self.undo(Some(at), |it| is_certain && is_same(it));
                self.calls.cleared.extend(is_certain.then_some((place, self.clock)));
                return;
            }
            // A value that a test queues is used up by that test.
            Action::Add(Residue::QUEUE) if self.run.phase == Phase::Body => return,
            Action::Set(_) if is_certain => self.reset(Root::Ambient, is_same),
            _ => {}
        }
        self.write(
            Root::Ambient,
            WriteKind::Double(residue),
            (Some(place.object), &place.path),
            at,
            false,
        );
        if residue == Residue::SPY && self.calls.spies.insert(place.clone()) {
            self.calls.cleared.insert(place, self.clock);
        }
    }

    /// Notes the mocks that `action` leaves doing nothing, where they did something at first.
    fn blank(&mut self, action: Action, at: Node<'t>) {
        let resets =
            action == Action::UndoAll(Residue::MOCK) && self.blanks.resetting != Resetting::Reverts;
        let restores =
            action == Action::RestoreSpies && self.blanks.resetting == Resetting::BlanksOnRestore;
        if (resets || restores) && self.blanks.has_any {
            self.write_for_good(Key::of("mocks"), at);
        }
        if resets {
            let spies = self.ambient().filter(|it| is_double(it, Residue::SPY) && it.is_live());
            let spies =
                spies.filter_map(|it| Some(Place { object: it.object?, path: it.path.clone() }));
            for place in spies.collect::<Vec<_>>() {
                self.write_for_good(self.place_id(&place), at);
            }
        }
    }

    fn undo_all(&mut self, mut residue: Residue, at: Option<Node<'t>>) {
        if self.blanks.resetting != Resetting::Reverts {
            residue -= Residue::SPY;
        }
        self.undo(at, |it| is_double(it, residue));
        if residue.contains(Residue::CALLS) {
            self.calls.all_cleared = self.clock;
        }
    }

    fn restore_spies(&mut self, at: Option<Node<'t>>) {
        let spies = std::mem::take(&mut self.calls.spies);
        let is_spy = |it: &Write<'t>| {
            it.object.is_some_and(|object| spies.contains(&Place { object, path: it.path.clone() }))
        };
        self.undo(at, |it| is_double(it, Residue::MOCK) && is_spy(it));
        (self.calls.spies, self.calls.spies_restored) = (spies, self.clock);
    }

    /// What the config resets before each test.
    pub(super) fn auto_reset(&mut self, resets: AutoResets, at: Node<'t>) {
        self.clock += 1;
        if resets.restore_mocks {
            self.blank(Action::RestoreSpies, at);
            self.restore_spies(None);
        }
        if resets.reset_mocks {
            self.blank(Action::UndoAll(Residue::MOCK), at);
        }
        let residues = [
            (resets.clear_mocks, Residue::CALLS),
            (resets.reset_mocks, Residue::MOCK),
            (resets.unstub_envs, Residue::ENV),
            (resets.unstub_globals, Residue::GLOBAL),
        ];
        residues
            .into_iter()
            .filter(|(is_on, _)| *is_on)
            .for_each(|(_, residue)| self.undo_all(residue, None));
    }
}
