//! The keys of a test or hook body.

use super::Fingerprints;
use super::statements::{
    self, is_asserting_member, is_assertion, is_passive_assertion, is_trivial,
};
use super::value::bare_call;
use super::walk::Walk;
use super::writer::{Digest, Seen, Tag, Token, Writer, key_of};
use crate::collect;
use crate::eval::{Env, Heap, Shape, Value};
use crate::key::Key;
use crate::summary::{BodyKeys, Step};
use crate::syntax::{Flags, Kind, Node};

/// A callback as the runner will call it.
#[derive(Clone, Copy)]
pub(crate) struct Body<'t> {
    callback: Value<'t>,
    /// The callback's function and the frame that its names are looked up in, if it is a closure.
    pub(crate) code: Option<(Node<'t>, Env)>,
    /// How many parameters hold the cells of a row.
    cells: usize,
    /// The row, and whether the parameters alone cannot show what is read of it.
    row: Option<(Value<'t>, bool)>,
    /// Whether types are kept. `Fingerprints::body` settles it.
    pub(super) typed: bool,
    is_test: bool,
}

pub(crate) struct BodyPrint<'t> {
    pub(crate) body: Body<'t>,
    pub(crate) digest: Digest,
    /// Equal for bodies that inlining and swapping may make equal.
    pub(crate) bag: u64,
    pub(crate) trivial: bool,
    pub(crate) has_events: bool,
}

impl BodyPrint<'_> {
    pub(crate) fn keys(&self) -> BodyKeys {
        BodyKeys { alpha: self.digest.alpha, structural: self.digest.structural }
    }
}

impl<'t> Body<'t> {
    pub(crate) fn of_hook(heap: &Heap<'t>, callback: Value<'t>) -> Body<'t> {
        let code = heap.get(callback).and_then(|it| match it.shape {
            Shape::Closure { env, .. } => Some((it.origin, env)),
            _ => None,
        });
        Body { callback, code, cells: 0, row: None, typed: false, is_test: false }
    }

    pub(crate) fn keeps_types(self) -> bool {
        self.typed
    }

    /// With `typed`, the test is a type test whatever it asserts.
    pub(crate) fn of_test(heap: &Heap<'t>, test: &collect::Test<'t>, typed: bool) -> Body<'t> {
        let body = Body::of_hook(heap, test.entry.callback);
        Body {
            code: body
                .code
                .map(|(function, env)| (function, test.cells.map_or(env, |(frame, _)| frame))),
            cells: test.cells.map_or(0, |(_, count)| count),
            row: test
                .entry
                .row
                .as_ref()
                .map(|row| (row.value, row.is_guess || test.cells.is_none())),
            typed,
            is_test: true,
            ..body
        }
    }
}

impl<'h, 't> Fingerprints<'h, 't> {
    pub(crate) fn body(&mut self, mut body: Body<'t>) -> BodyPrint<'t> {
        let mut writer = self.write_body(Writer::default(), body);
        let mut digest = self.finish(&writer);
        let seen = digest.facts.seen;
        let asserts_types =
            seen.contains(Seen::TYPE_ASSERTION) || body.is_test && !seen.contains(Seen::ASSERTION);
        if asserts_types && !body.typed {
            body.typed = true;
            writer = self.write_body(Writer::default(), body);
            digest = self.finish(&writer);
        }
        let bag = writer
            .edges
            .iter()
            .fold(writer.bag, |bag, edge| bag.wrapping_add(self.digest(edge.to).alpha.0));
        let trivial =
            body.code.map_or(body.callback.is_primitive(), |(function, _)| is_trivial(function));
        let has_events = writer.facts.seen.contains(Seen::EVENT) || body.code.is_none();
        BodyPrint { body, digest, bag, trivial, has_events }
    }

    /// The tokens of a body that `body` has settled, as they were hashed.
    pub(crate) fn trace(&mut self, body: Body<'t>) -> Vec<Token<'t>> {
        self.write_body(Writer::tracing(), body).trace.unwrap_or_default()
    }

    fn write_body(&mut self, mut writer: Writer<'t>, body: Body<'t>) -> Writer<'t> {
        let mut reads_receiver = false;
        match (body.code, self.heap.get(body.callback)) {
            (Some((function, _)), _) => self.walk_body(&mut writer, body, |walk| {
                function.parts::<3>()[2].children_with_trivia().for_each(|it| walk.node(it));
                reads_receiver = walk.reads_receiver;
            }),
            (None, Some(object)) => {
                self.write_value(&mut writer, body.callback, body.typed, object.origin)
            }
            (None, None) => {}
        }
        if let Some(at) = self.heap.get(body.callback).map(|it| it.origin) {
            if let Some(call) = body.row.and_then(|(row, _)| bare_call(self.heap, row)) {
                writer.tagged(Tag::Unique, self.path_key(at).then(u64::from(call.0)), at);
            }
            if reads_receiver {
                writer.tagged(Tag::Value, key_of(at.flags() & Flags::ARROW), at);
            }
            if let Some((row, _)) = body.row.filter(|&(_, is_hidden)| is_hidden || reads_receiver) {
                self.write_value(&mut writer, row, body.typed, at);
            }
        }
        writer
    }

    /// Writes all of a body but its statements, and hands the walk to `write`.
    pub(super) fn walk_body<'w>(
        &'w mut self,
        writer: &'w mut Writer<'t>,
        body: Body<'t>,
        write: impl FnOnce(&mut Walk<'w, 'h, 't>),
    ) {
        let Some((function, env)) = body.code else { return };
        let parameters = function.parts::<2>()[1];
        let mut walk = Walk::new(self, writer, function, env, body.typed);
        walk.is_callback = true;
        if let Some(cell) = parameters.children().take(body.cells).last() {
            walk.local_ids.start = cell.ids().end;
        }
        walk.out.token(key_of(function.flags() & (Flags::ASYNC | Flags::GENERATOR)), function);
        let first_free = parameters.children().nth(body.cells);
        parameters
            .children_with_trivia()
            .filter(|it| first_free.is_some_and(|first| it.id() >= first.id()))
            .for_each(|it| walk.node(it));
        walk.out.end(parameters);
        function
            .children_with_trivia()
            .filter(|it| it.kind().is_trivia())
            .for_each(|it| walk.node(it));
        write(&mut walk);
    }

    /// The statements of a body, each keyed as it is after those before it.
    pub(crate) fn steps(&mut self, body: Body<'t>) -> Vec<Step> {
        let Some((function, _)) = body.code else { return Vec::new() };
        let mut writers = Vec::new();
        self.walk_body(&mut Writer::default(), body, |walk| {
            // Whether the body is `async` shows in the statements that await.
            *walk.out = Writer::default();
            for statement in statements::statements(function) {
                walk.node(statement);
                writers.push((statement, std::mem::take(walk.out)));
            }
        });
        let context = function.parts::<2>()[1]
            .children()
            .nth(body.cells)
            .filter(|it| it.kind() == Kind::ObjectPattern);
        let fixtures: Key = context
            .into_iter()
            .flat_map(Node::children)
            .filter_map(Node::key_name)
            .map(Key::of)
            .collect();
        let step = |(statement, writer): (Node<'t>, Writer<'t>)| {
            let digest = self.finish(&writer);
            Step {
                alpha: digest.alpha.then(fixtures),
                asserts: digest.facts.seen.contains(Seen::ASSERTION)
                    && statement
                        .descendants()
                        .any(|it| it.kind() == Kind::Call || is_asserting_member(it))
                    || statement.descendants().any(is_assertion),
                passive: is_passive_assertion(statement),
            }
        };
        writers.into_iter().map(step).collect()
    }
}
