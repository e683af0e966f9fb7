//! Which mock a value stands for.

use smallvec::{SmallVec, smallvec};

use super::ledger::Ledger;
use super::place::{Path, Place, places};
use crate::collect::{doubles_action, mock_behind};
use crate::eval::{Heap, ObjectId, Op, Shape, Value};
use crate::runner::doubles::{Action, Residue};
use crate::syntax::Node;

type Places = SmallVec<[Place; 1]>;

pub(super) fn is_mock<'t>(heap: &Heap<'t>, value: Value<'t>) -> bool {
    matches!(maker(heap, value), Some(Action::Make | Action::Set(Residue::SPY)))
}

fn maker<'t>(heap: &Heap<'t>, value: Value<'t>) -> Option<Action> {
    doubles_action(heap, *heap.term(mock_behind(heap, value))?.1.first()?)
}

impl<'t> Ledger<'t> {
    /// Whether `callee` is a mock, a spy, or an export of a module that is mocked automatically.
    pub(super) fn calls_mock(&self, heap: &Heap<'t>, callee: Value<'t>, at: Node<'t>) -> bool {
        let is_mocked = |place: &Place| self.calls.is_spy(place) || self.is_automatic(heap, place);
        is_mock(heap, callee) || places(heap, callee, at).iter().any(is_mocked)
    }

    /// Whether `place` holds a mock that no spy has put there.
    pub(super) fn holds_mock(&self, heap: &Heap<'t>, place: &Place) -> bool {
        self.is_automatic(heap, place)
            || place.path.is_empty() && maker(heap, place.object.into()) == Some(Action::Make)
    }

    fn is_automatic(&self, heap: &Heap<'t>, place: &Place) -> bool {
        matches!(&heap[place.object].shape, Shape::Import { target, .. } if self.automatic_mocks.contains(&target.key))
    }

    /// Where the mock `value` may live. The result of a call is new, but what it holds may not be.
    pub(super) fn mock_places(&self, heap: &Heap<'t>, value: Value<'t>, at: Node<'t>) -> Places {
        // Node keeps the methods of a mock on its `mock`.
        let mock = heap.method(value).filter(|(_, name)| *name == "mock").map_or(value, |it| it.0);
        let places = places(heap, mock, at).into_iter();
        places.flat_map(|place| self.sources(heap, place, at)).collect()
    }

    fn sources(&self, heap: &Heap<'t>, place: Place, at: Node<'t>) -> Places {
        let made = Value::from(place.object);
        let callee = match heap.term(made) {
            Some((Op::Call | Op::New, &[callee, ..])) if !is_mock(heap, made) => callee,
            _ => return smallvec![place],
        };
        let is_own_spy = self.calls.is_spy(&place);
        let was_there = if is_own_spy {
            hands_out(heap, callee)
        } else {
            self.is_from_mocked_module(heap, callee)
        };
        if was_there {
            let mut sources = places(heap, callee, at);
            sources.iter_mut().for_each(|it| it.path.extend_from_slice(&place.path));
            return sources;
        }
        let is_shared = |&id: &ObjectId| is_mock(heap, id.into()) && !self.owns(heap, id);
        let given = heap.made_from(made).filter(is_shared).filter(|_| !is_own_spy);
        given.map(|object| Place { object, path: Path::new() }).chain([place]).collect()
    }

    fn is_from_mocked_module(&self, heap: &Heap<'t>, callee: Value<'t>) -> bool {
        matches!(heap.shape(heap.chain_root(callee)), Some(Shape::Import { target, .. }) if self.mocked.contains(&target.key))
    }
}

/// Whether the name of a function says that it gives something which was there already.
fn hands_out<'t>(heap: &Heap<'t>, callee: Value<'t>) -> bool {
    let name = match (heap.method(callee), heap.get(callee)) {
        (Some((_, name)), _) => name,
        (_, Some(object)) => match object.shape {
            Shape::Import { name, .. } => name,
            _ => object.binding.map_or("", |slot| heap[slot].symbol.name()),
        },
        _ => "",
    };
    ["get", "require", "import"].iter().any(|start| name.starts_with(start))
}
