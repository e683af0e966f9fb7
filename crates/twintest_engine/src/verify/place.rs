//! Where in the shared state a value lives.

use smallvec::SmallVec;

use crate::collect::{doubles_action, mock_behind};
use crate::eval::{Heap, ObjectId, Op, Shape, Value};
use crate::key::Key;
use crate::runner::doubles::{Action, Residue};
use crate::syntax::Node;

/// The most alternatives of one value that are told apart.
const MAX_STEPS: usize = 256;

/// A key that is not known.
pub(super) const ANY: Key = Key(0);

pub(super) type Path = SmallVec<[Key; 2]>;

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Place {
    pub(super) object: ObjectId,
    /// The keys from `object` down to the value.
    pub(super) path: Path,
}

pub(super) fn key_of(key: Value<'_>) -> Key {
    key.to_text().map_or(ANY, |text| Key::of(&*text))
}

/// Whether a method gives its receiver, a part of it, or one of the values that it holds.
fn picks<'t>(heap: &Heap<'t>, receiver: Value<'t>, method: &str, arguments: &[Value<'t>]) -> bool {
    let root = heap.get(heap.access_root(receiver));
    let is_known = root.is_some_and(|it| !it.is_external());
    match method {
        "subarray" | "at" | "pop" | "shift" | "sort" | "reverse" => is_known,
        "get" => {
            is_known
                || matches!(heap.shape(receiver), Some(Shape::Import { target, .. }) if target.file.is_some())
        }
        "find" | "findLast" => {
            is_known || arguments.first().is_some_and(|&it| heap.function(it).is_some())
        }
        _ => false,
    }
}

/// Whether a method gives the same part of its receiver whenever it gets the same argument.
fn gives_handle(method: &str) -> bool {
    matches!(method, "getState" | "getInstance" | "getRepository" | "collection" | "table")
}

fn finds_element(method: &str) -> bool {
    method.starts_with("querySelector") || method.starts_with("getElement")
}

/// Whether a method gives a new collection of values that its receiver or argument holds.
fn copies(method: &str) -> bool {
    matches!(
        method,
        "slice"
            | "filter"
            | "concat"
            | "flat"
            | "flatMap"
            | "map"
            | "split"
            | "toSorted"
            | "toReversed"
            | "values"
            | "entries"
            | "from"
            | "create"
    )
}

/// Whether `new class(source)` writes through to `source`.
fn is_view<'t>(heap: &Heap<'t>, class: Value<'t>, source: Value<'t>) -> bool {
    let is_buffer = || match heap.term(source) {
        Some((Op::Member(name), _)) => name == "buffer",
        Some((Op::New, &[class, ..])) => {
            heap.global_name(class).is_some_and(|it| it.ends_with("ArrayBuffer"))
        }
        _ => false,
    };
    heap.global_name(class).is_some_and(|it| {
        matches!(it, "Proxy" | "DataView") || it.ends_with("Array") && is_buffer()
    })
}

/// The `x` of `vi.fn().mockReturnValue(x)`, which every call of that mock gives.
fn preset_result<'t>(heap: &Heap<'t>, mock: Value<'t>) -> Option<Value<'t>> {
    let (Op::Call, &[callee, result]) = heap.term(mock)? else { return None };
    matches!(heap.method(callee)?.1, "mockReturnValue" | "mockResolvedValue").then_some(result)
}

/// Each place that `value` may be. `at` is the code that uses it: a call written in there is a
/// link of a chain, while the result of any other call is a value of its own.
pub(super) fn places<'t>(heap: &Heap<'t>, value: Value<'t>, at: Node<'t>) -> SmallVec<[Place; 1]> {
    let mut found = SmallVec::new();
    // Each path is in reverse until it is done.
    let mut pending: SmallVec<[(Value<'t>, Path); 2]> = smallvec::smallvec![(value, Path::new())];
    for _ in 0..MAX_STEPS {
        let Some((value, mut path)) = pending.pop() else { break };
        let value = mock_behind(heap, value);
        let Value::Object(object) = value else { continue };
        let step = match heap.term(value) {
            Some((Op::Member(name), &[inner]))
                if heap.is_global_object(inner) && heap.global(name).is_some() =>
            {
                Some((heap.global(name).into(), None))
            }
            Some((Op::Member(name), &[inner])) => Some((inner, Some(Key::of(name)))),
            Some((Op::Index | Op::Element | Op::Spread | Op::Without, &[inner, ..])) => {
                Some((inner, Some(ANY)))
            }
            Some((Op::Await | Op::Promise, &[inner]) | (Op::Maybe, &[_, inner])) => {
                Some((inner, None))
            }
            Some((Op::Choice, &[_, then, otherwise])) => {
                pending.push((otherwise, path.clone()));
                Some((then, None))
            }
            Some((Op::New, &[class, source, ..])) if is_view(heap, class, source) => {
                Some((source, None))
            }
            Some((Op::Call, &[callee, ..])) if let Some(result) = preset_result(heap, callee) => {
                Some((result, None))
            }
            Some((Op::Call, &[callee, ref arguments @ ..])) => {
                match (heap.method(callee), arguments) {
                    (_, &[target, key, ..])
                        if matches!(
                            doubles_action(heap, callee),
                            Some(Action::Set(Residue::SPY) | Action::Add(Residue::SPY))
                        ) =>
                    {
                        let method = heap
                            .get(target)
                            .and_then(|it| it.properties.get(key.as_str()?))
                            .filter(|it| !it.is_primitive());
                        Some(method.map_or((target, Some(key_of(key))), |&method| (method, None)))
                    }
                    _ if doubles_action(heap, callee).is_some() => None,
                    (Some((receiver, name)), &[source, ..])
                        if copies(name) && heap.global_name(receiver).is_some() =>
                    {
                        (!path.is_empty()).then_some((source, None))
                    }
                    (Some((receiver, name)), _) if copies(name) => {
                        (!path.is_empty()).then_some((receiver, None))
                    }
                    (Some((receiver, name)), _) if gives_handle(name) => {
                        let key = arguments.first().map_or(Key::of(name), |&it| key_of(it));
                        Some((receiver, Some(key)))
                    }
                    // `db('users').insert(..)`
                    (None, &[table @ Value::String(_)])
                        if at.contains(heap[object].origin) && !heap.is_builtin_callee(callee) =>
                    {
                        Some((callee, Some(key_of(table))))
                    }
                    (Some((receiver, name)), _) if picks(heap, receiver, name, arguments) => {
                        Some((receiver, Some(ANY)))
                    }
                    (Some((receiver, _)), _)
                        if at.contains(heap[object].origin) && !heap.is_builtin_callee(callee) =>
                    {
                        Some((receiver, Some(ANY)))
                    }
                    (Some((receiver, name)), _)
                        if finds_element(name)
                            && heap.global_name(heap.chain_root(receiver)) == Some("document") =>
                    {
                        Some((receiver, Some(ANY)))
                    }
                    _ => None,
                }
            }
            _ => None,
        };
        match step {
            Some((inner, key)) => {
                path.extend(key);
                pending.push((inner, path));
            }
            None => {
                // A copy of an unknown object shares all that is below its first level.
                let gaps = heap[object].history.iter().take(4).filter_map(|&it| heap.term(it));
                let sources = gaps.filter(|(op, _)| *op == Op::Spread && !path.is_empty());
                pending.extend(sources.map(|(_, operands)| (operands[0], path.clone())));
                path.reverse();
                found.push(Place { object, path });
            }
        }
    }
    found
}
