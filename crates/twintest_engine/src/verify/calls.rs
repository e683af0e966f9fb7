//! What a call that is not followed reads, writes and resets.

use super::Alone;
use super::intent::{
    is_in_statement, is_statement, is_watched, is_written_as_assertion, leaves_receiver, only_asks,
    waits,
};
use super::ledger::{Ledger, Phase, Root, WriteKind};
use super::mocks::is_mock;
use super::place::{ANY, Path, Place, key_of, places};
use crate::collect::doubles_action;
use crate::eval::{Effect, EffectKind, Heap, ObjectId, Op, Shape, Value, is_builtin, is_mutator};
use crate::key::Key;
use crate::runner::{self, doubles};
use crate::syntax::{Kind, Node};

/// How the names of methods that reset their receiver begin.
const RESETS: [&str; 11] = [
    "reset", "clear", "restore", "init", "set", "remove", "delete", "truncate", "destroy",
    "dispose", "close",
];

pub(super) struct Invocation<'a, 't> {
    pub(super) term: Value<'t>,
    pub(super) callee: Value<'t>,
    pub(super) arguments: &'a [Value<'t>],
    pub(super) is_discarded: bool,
    pub(super) is_certain: bool,
    pub(super) at: Node<'t>,
}

impl<'t> Ledger<'t> {
    pub(super) fn on_call(&mut self, heap: &Heap<'t>, call: &Invocation<'_, 't>) {
        let &Invocation { callee, at, .. } = call;
        if let Some(action) = doubles_action(heap, callee) {
            return self.on_double(heap, action, call);
        }
        self.note_activity(heap, callee);
        let (name, method) = (library_of(heap, callee), heap.method(callee));
        let is_assertion =
            runner::asserts(name) || runner::asserts_types(name) || is_written_as_assertion(at);
        self.check_title(heap, call, is_assertion);
        if is_assertion {
            return method
                .into_iter()
                .for_each(|(_, matcher)| self.on_assertion(heap, matcher, call));
        }
        // A call of the language, or of a mock, changes neither its receiver nor its arguments.
        let is_language =
            |name| is_builtin(name) || matches!(name, doubles::LIBRARY | doubles::TRACKER);
        if heap.global_name(heap.access_root(callee)).is_some_and(is_language)
            || self.calls_mock(heap, callee, at)
        {
            return;
        }
        match (method, heap.shape(callee)) {
            (Some((receiver, method)), _) => self.on_method(heap, receiver, method, call),
            (_, Some(Shape::Import { target, name, .. })) => {
                self.on_imported_call(target.key, setting(name, call.arguments), call);
                callee
                    .object()
                    .into_iter()
                    .for_each(|it| self.read(Root::Object(it), |_| !is_in_statement(at)));
            }
            // A signal, or another function that a call has made, is its own receiver.
            (_, Some(Shape::Term { op: Op::Call, .. })) if !call.arguments.is_empty() => {
                self.on_method(heap, callee, "", call)
            }
            _ => {}
        }
        let resets = method.is_some_and(|(_, name)| self.is_reset(name));
        if call.is_discarded && !resets && !heap.is_builtin_callee(callee) {
            call.arguments
                .iter()
                .filter_map(|it| it.object())
                .for_each(|id| self.write_argument(heap, id, at));
        }
    }

    fn check_title(&mut self, heap: &Heap<'t>, call: &Invocation<'_, 't>, is_assertion: bool) {
        let name = match (heap.method(call.callee), heap.shape(call.callee)) {
            (Some((_, name)), _) | (_, Some(&Shape::Import { name, .. })) => name,
            _ => "",
        };
        let owner = heap.method(call.callee).and_then(|(receiver, _)| heap.method(receiver));
        if runner::stores_snapshot(
            owner.map_or(library_of(heap, call.callee), |(_, owner)| owner),
            name,
        ) {
            self.set_apart(Alone::Snapshot, call.at);
        }
        if name == "getState" && is_assertion
            || name == "getCurrentTest"
            || call.arguments.iter().any(|&it| self.holds_context(heap, it))
        {
            self.run.verdict.reads_title.get_or_insert(call.at);
        }
    }

    /// Whether `value` is the test context, a copy of it, or a literal that holds it.
    pub(super) fn holds_context(&self, heap: &Heap<'t>, value: Value<'t>) -> bool {
        let context = self.run.context;
        let is_context = |it: Value<'t>| {
            it == context
                || heap.term(it).is_some_and(|(op, from)| {
                    matches!(op, Op::Spread | Op::Without) && from[0] == context
                })
        };
        let literal =
            value.object().filter(|&it| Some(it) > context.object() && !heap.is_symbolic(value));
        !context.is_primitive()
            && (is_context(value)
                || literal.is_some_and(|it| heap.held_by(it).any(|it| is_context(it.into()))))
    }

    fn on_assertion(&mut self, heap: &Heap<'t>, matcher: &str, call: &Invocation<'_, 't>) {
        if runner::changes_matchers(matcher) {
            return self.write_for_good(Key::of(call.at.source()), call.at);
        }
        let subject = subject_of(heap, call.callee);
        let mocks = call.arguments.iter().copied().filter(|&it| is_mock(heap, it));
        let mocks: Vec<_> = match subject {
            Some(subject) if doubles::reads_calls(matcher) => mocks
                .filter(|_| matcher.ends_with("Before") || matcher.ends_with("After"))
                .chain([subject])
                .collect(),
            Some(subject) if matcher.contains("Snapshot") && is_mock(heap, subject) => {
                vec![subject]
            }
            _ => return,
        };
        mocks.into_iter().for_each(|mock| self.read_calls(heap, mock, call.at));
    }

    /// An argument that is written in the call counts for the objects that it holds.
    fn write_argument(&mut self, heap: &Heap<'t>, argument: ObjectId, call: Node<'t>) {
        let object = &heap[argument];
        if object.is_data() && call.contains(object.origin) && !object.shape.is_symbolic() {
            let is_inside =
                |inner: Node<'t>| inner != object.origin && object.origin.contains(inner);
            let held = heap
                .held_by(argument)
                .filter(|&it| !call.contains(heap[it].origin) || is_inside(heap[it].origin));
            held.for_each(|it| self.write_argument(heap, it, call));
        } else if object.is_data()
            || is_element(heap, argument)
            || self.is_imported_container(&object.shape)
        {
            self.write_place(
                heap,
                &Place { object: argument, path: Path::new() },
                WriteKind::Presumed,
                call,
                false,
            );
        }
    }

    /// A module exports an empty array, object or collection for others to fill.
    fn is_imported_container(&self, shape: &Shape<'t>) -> bool {
        let Shape::Import { target, name, .. } = shape else { return false };
        let module = target.file.as_ref().and_then(|file| self.modules.get(file).ok());
        let export = module.and_then(|it| it.exports().find(|(exported, _)| exported == name));
        export.and_then(|(_, symbol)| symbol.initializer()).is_some_and(|it| match it.kind() {
            Kind::Array | Kind::Object => it.children().next().is_none(),
            Kind::New => it.first().kind() == Kind::Global && it.arguments().next().is_none(),
            _ => false,
        })
    }

    /// Whether a call of this method, made for its effect, resets its receiver.
    pub(super) fn is_reset(&self, method: &str) -> bool {
        method == "clear"
            || self.is_in_hook()
                && !is_mutator(method)
                && RESETS.iter().any(|it| method.starts_with(it))
    }

    fn is_in_hook(&self) -> bool {
        self.run.is_test() && self.run.phase != Phase::Body
    }

    fn on_method(
        &mut self,
        heap: &Heap<'t>,
        receiver: Value<'t>,
        method: &str,
        call: &Invocation<'_, 't>,
    ) {
        // In `expect(api.list().sort())`, what the import returns is new.
        let is_imported =
            matches!(heap.shape(heap.chain_root(receiver)), Some(Shape::Import { .. }));
        let is_new = is_imported && !call.is_discarded && !is_statement(call.at);
        let places = places(heap, receiver, if is_new { call.at.chain_root() } else { call.at });
        // What a mock has recorded is accounted for as its calls.
        let is_state = |it: &Place| {
            !heap.global_name(it.object.into()).is_some_and(is_builtin)
                && !it.path.contains(&Key::of("mock"))
        };
        let resets =
            self.is_reset(method) && is_statement(call.at) && call.is_certain && places.len() == 1;
        // `removeItem('a')` leaves what `setItem('b', ..)` did.
        let is_keyed = method.ends_with("Item") || method.ends_with("Attribute");
        let key = call.arguments.first().filter(|it| is_keyed && it.as_str().is_some());
        for mut place in places.into_iter().filter(is_state) {
            let has_key = key.is_some() && matches!(heap[place.object].shape, Shape::Global(_));
            place.path.extend(key.filter(|_| has_key).map(|&it| key_of(it)));
            let (object, root) = (&heap[place.object], Root::Object(place.object));
            if resets {
                let known = place.path.split(|&it| it == ANY && method != "clear").next();
                self.reset(root, |it| it.is_under(known.unwrap_or_default()));
                if let Shape::Import { target, .. } = &object.shape {
                    self.reset(Root::Module(target.key), |_| true);
                }
                // Emptying a collection changes it from how it began. A reset is taken not to.
                if method == "clear" && object.is_data() {
                    self.write_place(
                        heap,
                        &place,
                        WriteKind::Certain,
                        call.at,
                        self.run.phase == Phase::After,
                    );
                }
            } else if is_mutator(method)
                || method == "next"
                || matches!(method, "test" | "exec") && keeps_position(heap, receiver)
            {
                self.read(root, |it| object.foreign && it.kind == WriteKind::Certain);
                // Any code may read `process.argv`.
                if heap.global_name(place.object.into()) == Some("process") {
                    let target = (Some(place.object), &place.path[..]);
                    self.write(Root::Ambient, WriteKind::Certain, target, call.at, false);
                }
                self.write_place(heap, &place, WriteKind::Certain, call.at, false);
            } else if call.is_discarded
                && !heap.is_builtin_callee(call.callee)
                && !leaves_receiver(method, call.at)
                && !only_asks(&object.shape, method, call.at)
            {
                self.write_place(heap, &place, WriteKind::Presumed, call.at, false);
            }
        }
    }

    /// A run of calls such as `setLocale('de'); setZone('UTC')` sets both before either reads.
    pub(super) fn reset_modules_ahead(&mut self, heap: &Heap<'t>, effects: &[Effect<'t>]) {
        for effect in effects {
            let EffectKind::Call { term, discarded } = effect.kind else { continue };
            let Some((_, [callee, arguments @ ..])) = heap.term(term) else { continue };
            match heap.shape(*callee) {
                Some(Shape::Import { target, name, .. }) if discarded && effect.guard.is_none() => {
                    self.reset(Root::Module(target.key), |it| {
                        it.path[..] == [setting(name, arguments)]
                    });
                }
                Some(Shape::Import { .. }) => break,
                _ => {}
            }
        }
    }

    /// `setLocale('de')` is taken to change its module.
    fn on_imported_call(&mut self, module: Key, function: Key, call: &Invocation<'_, 't>) {
        let (root, resets_all) = (Root::Module(module), self.is_in_hook() && is_statement(call.at));
        self.reset(root, |it| call.is_certain && (resets_all || it.path[..] == [function]));
        self.read(root, |_| true);
        let takes_literals =
            !call.arguments.is_empty() && call.arguments.iter().all(|it| it.is_primitive());
        if call.is_discarded && takes_literals && !is_watched(call.at) && !waits(call.at) {
            self.write(
                root,
                WriteKind::Presumed,
                (None, &[function]),
                call.at,
                self.run.phase == Phase::After,
            );
        }
    }
}

/// What a call of an imported function sets. In `setFlag('a', true)`, the name counts too.
fn setting(function: &str, arguments: &[Value<'_>]) -> Key {
    match arguments {
        [Value::String(name), _, ..] => Key::of(function).then(*name),
        _ => Key::of(function),
    }
}

/// The global or the module that a chain of accesses and calls starts from.
pub(super) fn library_of<'t>(heap: &Heap<'t>, value: Value<'t>) -> &'t str {
    match heap.shape(heap.chain_root(value)) {
        Some(Shape::Global(name)) => name,
        Some(Shape::Import { specifier, .. }) => {
            specifier.trim_start_matches("node:").trim_end_matches("/strict")
        }
        _ => "",
    }
}

/// The `x` of `expect(x).not.matcher`.
pub(super) fn subject_of<'t>(heap: &Heap<'t>, matcher: Value<'t>) -> Option<Value<'t>> {
    heap.term(heap.access_root(matcher))?.1.get(1).copied()
}

fn is_element(heap: &Heap<'_>, value: ObjectId) -> bool {
    matches!(heap.term(value.into()), Some((Op::Call, &[callee, ..])) if heap.method(callee).is_some_and(|it| it.1 == "createElement"))
}

/// Whether `value` is a regular expression that may have the `g` or `y` flag.
fn keeps_position<'t>(heap: &Heap<'t>, value: Value<'t>) -> bool {
    match (heap.shape(value), heap.term(value)) {
        (Some(Shape::Regex(text)), _) => {
            text.rsplit('/').next().is_some_and(|flags| flags.contains(['g', 'y']))
        }
        (_, Some((Op::New | Op::Call, &[callee, pattern, ref flags @ ..])))
            if heap.global_name(callee) == Some("RegExp") =>
        {
            match flags {
                [] => keeps_position(heap, pattern),
                [flags, ..] => flags.as_str().is_none_or(|flags| flags.contains(['g', 'y'])),
            }
        }
        _ => false,
    }
}
