//! Evaluates expressions.

use oxc_syntax::operator::{
    AssignmentOperator, BinaryOperator, LogicalOperator, UnaryOperator, UpdateOperator,
};

use super::value::{Guarded, ObjectId, Op, Shape, Value, Values};
use super::{Call, Env, Evaluator, Host, fuel};
use crate::reason::Reason;
use crate::syntax::{Flags, Kind, Node, PropertyKind};

/// Where an assignment writes.
#[derive(Clone, Copy)]
pub(super) enum Place<'t> {
    Variable(Node<'t>),
    Property { object: Value<'t>, key: Value<'t> },
}

impl<'t, H: Host<'t>> Evaluator<'t, H> {
    pub(crate) fn eval(&mut self, node: Node<'t>, env: Env) -> Value<'t> {
        self.step(|ev| ev.eval_node(node, env))
    }

    fn eval_node(&mut self, node: Node<'t>, env: Env) -> Value<'t> {
        match node.kind() {
            Kind::Undefined | Kind::Empty => Value::Undefined,
            Kind::Null => Value::Null,
            Kind::Boolean => Value::Bool(node.bits() != 0),
            Kind::Number => Value::Number(f64::from_bits(node.bits())),
            Kind::BigInt => Value::BigInt(node.text()),
            Kind::String | Kind::Quasi | Kind::Key if !node.is(Flags::LONE_SURROGATES) => {
                Value::String(node.text())
            }
            Kind::Private => Value::String(node.symbol().map_or("#", |symbol| symbol.name())),
            Kind::Regex => self.allocate(Shape::Regex(node.text()), node).into(),
            Kind::Identifier => self.read_variable(node, env),
            Kind::Global => self.read_global(node, env),
            Kind::ImportMeta => self.global("import.meta", node),
            Kind::This => self.this(node, env),
            Kind::Template => {
                let parts = node.children().map(|part| self.eval(part, env)).collect();
                self.concat(parts, node)
            }
            Kind::Array => {
                let elements = self.eval_list(node.children(), env).into_vec();
                self.list(elements, node)
            }
            Kind::Object => self.eval_object(node, env),
            Kind::Function => self.allocate(Shape::Closure { env, home: None }, node).into(),
            Kind::Class => self.define_class(node, env),
            Kind::Member | Kind::Index | Kind::Call | Kind::Tagged => {
                self.eval_link(node, env).unwrap_or_default()
            }
            Kind::Chain => self.eval(node.first(), env),
            Kind::New => {
                let callee = self.eval(node.first(), env);
                let arguments = self.eval_list(node.arguments(), env);
                self.call(&Call { is_new: true, ..self.written_call(callee, arguments, node, env) })
            }
            Kind::Jsx => self.eval_jsx(node, env),
            Kind::DynamicImport => {
                let specifier = self.eval(node.first(), env);
                let module = self.require(specifier, node, env);
                self.term(Op::Promise, [module], node)
            }
            Kind::Await => {
                let promise = self.eval(node.first(), env);
                self.awaits += 1;
                self.await_value(promise, node)
            }
            Kind::Unary(UnaryOperator::Delete) => {
                let since = self.effects.len();
                if let Place::Property { object, key } = self.place(node.first(), env) {
                    self.store(object, key, None, since, node);
                }
                Value::Bool(true)
            }
            Kind::Unary(operator) => {
                let operand = self.eval(node.first(), env);
                self.unary(operator, operand, node)
            }
            Kind::Binary(operator) => {
                let [left, right] = node.parts().map(|operand| self.eval(operand, env));
                self.binary(operator, left, right, node)
            }
            Kind::Logical(operator) => {
                let [left, right] = node.parts();
                let left = self.eval(left, env);
                self.logical(operator, left, node, |ev| ev.eval(right, env))
            }
            Kind::Conditional => {
                let [test, then, otherwise] = node.parts();
                let test = self.eval(test, env);
                self.select(test, node, |ev, side| {
                    ev.eval(if side { then } else { otherwise }, env)
                })
            }
            Kind::Assign(operator) => self.eval_assignment(operator, node, env),
            Kind::Update(operator) => self.eval_update(operator, node, env),
            Kind::Sequence => node.children().fold(Value::Undefined, |_, it| self.eval(it, env)),
            Kind::Yield => {
                let value = self.eval(node.first(), env);
                self.note_yield(value, node);
                self.code(node, env)
            }
            _ => self.code(node, env),
        }
    }

    fn read_global(&mut self, node: Node<'t>, env: Env) -> Value<'t> {
        if node.text() == "arguments"
            && let Some(receiver) = self.heap.receiver(env)
        {
            return self.array(receiver.arguments.to_vec(), node);
        }
        let value = self.global(node.text(), node);
        self.observe(None, value, node);
        value
    }

    pub(super) fn global(&mut self, name: &'t str, at: Node<'t>) -> Value<'t> {
        H::global(self, name, at)
            .or_else(|| self.module_global(name, at))
            .unwrap_or_else(|| self.plain_global(name, at))
    }

    pub(super) fn this(&mut self, at: Node<'t>, env: Env) -> Value<'t> {
        let this = self.heap.receiver(env).map_or(Value::Undefined, |receiver| receiver.this);
        self.observe(None, this, at);
        this
    }

    /// One link of a chain of accesses and calls. `None` when a `?.` has cut the chain short.
    fn eval_link(&mut self, node: Node<'t>, env: Env) -> Option<Value<'t>> {
        if node.kind().is_access() {
            let (object, key) = self.eval_access(node, env)?;
            let value = self.get(object, key, node);
            let is_stored =
                matches!(node.parent().kind(), Kind::Array | Kind::Property(_) | Kind::Assign(_));
            if let Some(id) = value.object().filter(|_| is_stored && !self.heap.is_symbolic(object))
            {
                self.heap[id].is_aliased = true;
            }
            return Some(value);
        }
        let callee = node.first();
        let (callee, this) = match callee.kind() {
            Kind::Super => return Some(self.call_super(node, env)),
            Kind::Member | Kind::Index if callee.first().kind() == Kind::Super => {
                let key = self.eval_key(callee, env);
                (self.super_member(key, callee, env), self.this(callee, env))
            }
            Kind::Member | Kind::Index => {
                let (object, key) = self.eval_access(callee, env)?;
                (self.get(object, key, callee), object)
            }
            _ => (self.eval_in_chain(callee, env)?, Value::Undefined),
        };
        if node.is(Flags::OPTIONAL) && callee.is_nullish() && !self.mode.survey {
            return None;
        }
        let arguments = match node.kind() {
            Kind::Tagged => self.eval_tag_arguments(node.parts::<2>()[1], env),
            _ => self.eval_list(node.arguments(), env),
        };
        Some(self.call(&Call { this, ..self.written_call(callee, arguments, node, env) }))
    }

    fn eval_in_chain(&mut self, node: Node<'t>, env: Env) -> Option<Value<'t>> {
        match node.kind() {
            Kind::Member | Kind::Index | Kind::Call => self.step(|ev| ev.eval_link(node, env)),
            _ => Some(self.eval(node, env)),
        }
    }

    fn eval_access(&mut self, node: Node<'t>, env: Env) -> Option<(Value<'t>, Value<'t>)> {
        let object = self.eval_in_chain(node.first(), env)?;
        let cut_short = node.is(Flags::OPTIONAL) && object.is_nullish() && !self.mode.survey;
        (!cut_short).then(|| (object, self.eval_key(node, env)))
    }

    fn eval_key(&mut self, access: Node<'t>, env: Env) -> Value<'t> {
        match access.kind() {
            Kind::Member => Value::String(access.text()),
            _ => self.eval(access.parts::<2>()[1], env),
        }
    }

    /// Arguments or elements. What cannot be spread stays an `Op::Spread` among them.
    pub(super) fn eval_list(
        &mut self,
        nodes: impl Iterator<Item = Node<'t>>,
        env: Env,
    ) -> Values<'t> {
        let mut values = Values::new();
        for node in nodes {
            if node.kind() == Kind::Empty {
                values.push(self.code(node, env));
            } else if node.kind() != Kind::Spread {
                values.push(self.eval(node, env));
            } else {
                let spread = self.eval(node.first(), env);
                match self.elements(spread, node) {
                    Some(elements) if values.len() + elements.len() <= fuel::MAX_LENGTH => {
                        values.extend(elements)
                    }
                    _ => values.push(self.term(Op::Spread, [spread], node)),
                }
            }
        }
        values
    }

    /// An array of what `eval_list` gave.
    pub(super) fn list(&mut self, elements: Vec<Value<'t>>, at: Node<'t>) -> Value<'t> {
        let gap = elements
            .iter()
            .copied()
            .find(|&it| matches!(self.heap.term(it), Some((Op::Spread, _))));
        let array = self.array(elements, at);
        if let (Some(gap), Value::Object(id)) = (gap, array) {
            self.heap[id].history.push(gap);
        }
        array
    }

    fn eval_tag_arguments(&mut self, template: Node<'t>, env: Env) -> Values<'t> {
        let raw: Vec<_> =
            template.children().step_by(2).map(|it| Value::String(it.text())).collect();
        // Only the raw text is kept, which is the cooked text too unless it has escapes.
        let cooked = raw.iter().zip(template.children().step_by(2)).map(|(&text, quasi)| {
            if quasi.text().contains('\\') { self.code(quasi, env) } else { text }
        });
        let cooked = cooked.collect();
        let strings = self.allocate(Shape::Array(cooked), template);
        let raw = self.array(raw, template);
        self.heap[strings].properties.insert("raw", raw);
        let cells = template.children().skip(1).step_by(2).map(|cell| self.eval(cell, env));
        std::iter::once(strings.into()).chain(cells).collect()
    }

    fn eval_object(&mut self, node: Node<'t>, env: Env) -> Value<'t> {
        let id = self.allocate(Shape::Record { class: None }, node);
        for entry in node.children() {
            match entry.kind() {
                Kind::Property(kind) => {
                    let [key, value] = entry.parts().map(|part| self.eval(part, env));
                    self.define(id, kind, key, value, entry);
                }
                _ => {
                    let source = self.eval(entry.first(), env);
                    self.spread_into(id, source, entry);
                }
            }
        }
        id.into()
    }

    /// Gives a new object a property.
    pub(super) fn define(
        &mut self,
        object: ObjectId,
        kind: PropertyKind,
        key: Value<'t>,
        value: Value<'t>,
        at: Node<'t>,
    ) {
        match self.property_name(key).filter(|&name| name != "__proto__" || at.is(Flags::COMPUTED))
        {
            Some(name) => {
                let old = self.heap[object].properties.get(name).copied();
                let value = self.property_value(kind, old, value, at);
                self.heap[object].properties.insert(name, value);
            }
            None => {
                let entry = self.term(Op::Store, [Value::Undefined, key, value], at);
                self.heap[object].history.push(entry);
            }
        }
    }

    pub(super) fn property_value(
        &mut self,
        kind: PropertyKind,
        old: Option<Value<'t>>,
        value: Value<'t>,
        at: Node<'t>,
    ) -> Value<'t> {
        let (get, set) = match old.and_then(|old| self.heap.shape(old)) {
            Some(&Shape::Accessor([get, set])) => (get, set),
            _ => (Value::Undefined, Value::Undefined),
        };
        match kind {
            PropertyKind::Get => self.allocate(Shape::Accessor([value, set]), at).into(),
            PropertyKind::Set => self.allocate(Shape::Accessor([get, value]), at).into(),
            _ => value,
        }
    }

    fn spread_into(&mut self, object: ObjectId, source: Value<'t>, at: Node<'t>) {
        let source = self.try_force(source);
        let entries = self.entries(source, at);
        let is_known = entries.is_some();
        let partial = || self.heap.get(source).map(|it| it.properties.to_vec());
        let entries = entries.or_else(partial).unwrap_or_default();
        if !is_known {
            // The properties so far may be overwritten. Those that follow are certain.
            let gap = self.term(Op::Spread, [source], at);
            for index in 0..self.heap[object].properties.len() {
                let old = self.heap[object].properties[index];
                self.heap[object].properties[index] = self.term(Op::Choice, [gap, gap, old], at);
            }
            self.heap[object].history.push(gap);
        }
        self.fuel.spend(entries.len());
        self.heap[object].properties.extend(entries);
    }

    fn eval_jsx(&mut self, node: Node<'t>, env: Env) -> Value<'t> {
        let parts = self.eval_list(node.children().filter_map(Node::present), env);
        let code = self.code(node, env);
        self.term(Op::Tuple, parts.into_iter().chain([code]), node)
    }

    pub(crate) fn await_value(&mut self, value: Value<'t>, at: Node<'t>) -> Value<'t> {
        match self.heap.term(value) {
            Some((Op::Promise, &[inner])) => self.await_value(inner, at),
            _ if matches!(self.heap.shape(value), Some(Shape::Import { name: "*", .. })) => value,
            _ if self.heap.is_symbolic(value) => self.term(Op::Await, [value], at),
            _ => value,
        }
    }

    /// The value of the side that `condition` picks, or a choice between both.
    pub(super) fn select(
        &mut self,
        condition: Value<'t>,
        at: Node<'t>,
        mut side: impl FnMut(&mut Self, bool) -> Value<'t>,
    ) -> Value<'t> {
        if let Some(known) = self.truth(condition) {
            return side(self, known);
        }
        let [then, otherwise] = [true, false]
            .map(|it| self.guarded(Guarded::Branch(it), condition, at, |ev| side(ev, it)));
        self.choice(condition, then, otherwise, at)
    }

    fn logical(
        &mut self,
        operator: LogicalOperator,
        left: Value<'t>,
        at: Node<'t>,
        mut right: impl FnMut(&mut Self) -> Value<'t>,
    ) -> Value<'t> {
        let (condition, takes_right) = match operator {
            LogicalOperator::And => (left, true),
            LogicalOperator::Or => (left, false),
            LogicalOperator::Coalesce => {
                (self.binary(BinaryOperator::Equality, left, Value::Null, at), true)
            }
        };
        self.select(condition, at, |ev, side| if side == takes_right { right(ev) } else { left })
    }

    pub(super) fn place(&mut self, target: Node<'t>, env: Env) -> Place<'t> {
        match target.kind() {
            Kind::Identifier => Place::Variable(target),
            Kind::Chain => self.place(target.first(), env),
            Kind::Member | Kind::Index => {
                let (object, key) = self.eval_access(target, env).unwrap_or_default();
                Place::Property { object, key }
            }
            _ => {
                let object = self.plain_global("globalThis", target);
                Place::Property { object, key: Value::String(target.source()) }
            }
        }
    }

    fn read_place(&mut self, place: Place<'t>, env: Env, at: Node<'t>) -> Value<'t> {
        match place {
            Place::Variable(reference) => self.read_variable(reference, env),
            Place::Property { object, key } => {
                self.observe(None, object, at);
                self.get(object, key, at)
            }
        }
    }

    pub(super) fn write_place(
        &mut self,
        place: Place<'t>,
        value: Value<'t>,
        since: usize,
        env: Env,
        at: Node<'t>,
    ) {
        // Work that ran out of fuel gave no value, and the place may outlive that work.
        let value =
            if self.fuel.is_empty() { self.unknown(Reason::EvaluationLimit, at) } else { value };
        match place {
            Place::Property { object, key } => self.store(object, key, Some(value), since, at),
            Place::Variable(reference) => {
                if let Some(slot) = reference.symbol().and_then(|it| self.heap.lookup(it, env)) {
                    self.assign_variable(slot, value, since, at);
                }
            }
        }
    }

    fn eval_assignment(
        &mut self,
        operator: AssignmentOperator,
        node: Node<'t>,
        env: Env,
    ) -> Value<'t> {
        let [target, source] = node.parts();
        if matches!(target.kind(), Kind::ArrayPattern | Kind::ObjectPattern) {
            let value = self.eval(source, env);
            self.bind(target, value, env, None);
            return value;
        }
        let place = self.place(target, env);
        let since = self.effects.len();
        let old =
            if operator.is_assign() { Value::Undefined } else { self.read_place(place, env, node) };
        let assign = |ev: &mut Self| {
            let mut value = ev.eval(source, env);
            if let Some(operator) = operator.to_binary_operator() {
                value = ev.binary(operator, old, value, node);
            }
            ev.write_place(place, value, since, env, node);
            value
        };
        match operator.to_logical_operator() {
            Some(operator) => self.logical(operator, old, node, assign),
            None => assign(self),
        }
    }

    fn eval_update(&mut self, operator: UpdateOperator, node: Node<'t>, env: Env) -> Value<'t> {
        let place = self.place(node.first(), env);
        let since = self.effects.len();
        let old = self.read_place(place, env, node);
        let step = if operator == UpdateOperator::Increment { -1.0 } else { 1.0 };
        let new = self.binary(BinaryOperator::Subtraction, old, Value::Number(step), node);
        self.write_place(place, new, since, env, node);
        if node.is(Flags::PREFIX) { new } else { old }
    }
}
