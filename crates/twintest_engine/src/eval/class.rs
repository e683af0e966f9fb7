//! Defines classes and makes their instances.

use super::scope::Receiver;
use super::value::{ObjectId, Op, Properties, Shape, Value, Values};
use super::{Call, Env, Evaluator, Host, Origin};
use crate::syntax::{Flags, Kind, Node, PropertyKind};

impl<'t, H: Host<'t>> Evaluator<'t, H> {
    pub(super) fn define_class(&mut self, node: Node<'t>, outer: Env) -> Value<'t> {
        let [name, heritage] = node.parts();
        let parent = self.eval(heritage, outer);
        let env = self.enter(node, outer);
        let class =
            self.allocate(Shape::Class { env, parent, methods: Properties::default() }, node);
        self.bind(name, class.into(), env, Some(Origin::Declared(env)));
        let statics = self.receiver_frame(class, class.into(), node, env);
        let mut methods = Properties::default();
        for member in node.children().skip(2) {
            match member.kind() {
                Kind::StaticBlock => {
                    let env = self.enter(member, statics);
                    self.run_statements(member.children(), env, false);
                }
                Kind::Property(PropertyKind::Value | PropertyKind::Accessor)
                    if member.is(Flags::STATIC) =>
                {
                    self.define_field(class, member, statics)
                }
                Kind::Property(PropertyKind::Value | PropertyKind::Accessor) => {}
                Kind::Property(kind) => {
                    let [key, function] = member.parts();
                    let key = self.eval(key, env);
                    let method =
                        self.allocate(Shape::Closure { env, home: Some(class) }, function).into();
                    match self.property_name(key).filter(|_| !member.is(Flags::STATIC)) {
                        Some(name) => {
                            let old = methods.get(name).copied();
                            methods.insert(name, self.property_value(kind, old, method, member));
                        }
                        None if member.is(Flags::STATIC) => {
                            self.define(class, kind, key, method, member)
                        }
                        None => _ = methods.insert(member.first().source(), method),
                    }
                }
                _ => {}
            }
        }
        self.heap[class].shape = Shape::Class { env, parent, methods };
        let members =
            node.children().skip(2).flat_map(|it| std::iter::once(it).chain(it.children()));
        for decorator in members.filter(|it| it.kind() == Kind::Decorator) {
            let decorate = self.eval(decorator.first(), env);
            self.call(&Call::implicit(decorate, [class.into()].into_iter().collect(), decorator));
        }
        class.into()
    }

    /// A frame in which `this` is bound for field initializers.
    fn receiver_frame(
        &mut self,
        class: ObjectId,
        this: Value<'t>,
        node: Node<'t>,
        env: Env,
    ) -> Env {
        // The heritage declares nothing, so it can stand as the frame's scope.
        let frame = self.new_frame(node.parts::<2>()[1], Some(env));
        self.heap[frame].receiver =
            Some(Box::new(Receiver { this, arguments: Values::new(), home: Some(class) }));
        frame
    }

    fn define_field(&mut self, object: ObjectId, field: Node<'t>, env: Env) {
        if !field.is(Flags::AMBIENT) {
            let [key, value] = field.parts().map(|part| self.eval(part, env));
            self.define(object, PropertyKind::Value, key, value, field);
        }
    }

    pub(super) fn instantiate(&mut self, call: &Call<'t>) -> Option<Value<'t>> {
        let class = call.callee.object().filter(|_| call.is_new)?;
        let this = self.allocate(Shape::Record { class: Some(class) }, call.at);
        let result = self.construct(call.callee, this, call.arguments.clone(), call.at);
        Some(if result.is_primitive() { this.into() } else { result })
    }

    /// Runs the constructor of `class` on `this`, and returns what it returns.
    fn construct(
        &mut self,
        class: Value<'t>,
        this: ObjectId,
        arguments: Values<'t>,
        at: Node<'t>,
    ) -> Value<'t> {
        let (Value::Object(id), Some(Shape::Class { parent, methods, .. })) =
            (class, self.heap.shape(class))
        else {
            let made = self.call(&Call { is_new: true, ..Call::implicit(class, arguments, at) });
            self.heap[this].history.push(made);
            return Value::Undefined;
        };
        let (parent, constructor) = (*parent, methods.get("constructor").copied());
        if parent != Value::Undefined && constructor.is_none() {
            self.step(|ev| ev.construct(parent, this, arguments.clone(), at));
        }
        if parent == Value::Undefined || constructor.is_none() {
            self.define_fields(id, this);
        }
        constructor
            .map_or(Value::Undefined, |it| self.invoke_method(it, this.into(), arguments, at))
    }

    fn define_fields(&mut self, class: ObjectId, this: ObjectId) {
        let (Shape::Class { env, .. }, node) = (&self.heap[class].shape, self.heap[class].origin)
        else {
            return;
        };
        let env = self.receiver_frame(class, this.into(), node, *env);
        for member in node.children().skip(2).filter(|it| !it.is(Flags::STATIC)) {
            if matches!(member.kind(), Kind::Property(PropertyKind::Value | PropertyKind::Accessor))
            {
                self.define_field(this, member, env);
            }
        }
    }

    /// The class whose method is running in `env`, its parent, and `this`.
    fn home(&self, env: Env) -> Option<(ObjectId, Value<'t>, Value<'t>)> {
        let receiver = self.heap.receiver(env)?;
        match self.heap[receiver.home?].shape {
            Shape::Class { parent, .. } => Some((receiver.home?, parent, receiver.this)),
            _ => None,
        }
    }

    pub(super) fn call_super(&mut self, node: Node<'t>, env: Env) -> Value<'t> {
        let arguments = self.eval_list(node.arguments(), env);
        let Some((class, parent, Value::Object(this))) = self.home(env) else {
            return self.code(node, env);
        };
        self.construct(parent, this, arguments, node);
        self.define_fields(class, this);
        this.into()
    }

    pub(super) fn super_member(&mut self, key: Value<'t>, at: Node<'t>, env: Env) -> Value<'t> {
        let (_, parent, this) = match self.home(env) {
            Some(home) => home,
            None => return self.code(at, env),
        };
        let inherited = parent
            .object()
            .zip(key.as_str())
            .and_then(|(parent, name)| self.inherited(parent, name, false));
        inherited.unwrap_or_else(|| match key.as_str() {
            Some(name) => self.term(Op::Member(name), [this], at),
            None => self.term(Op::Index, [this, key], at),
        })
    }

    /// A method of `class` or of its ancestors. With `settled`, one that none has is undefined.
    pub(super) fn inherited(
        &self,
        mut class: ObjectId,
        name: &str,
        settled: bool,
    ) -> Option<Value<'t>> {
        if name == "constructor" {
            return Some(class.into());
        }
        loop {
            let object =
                self.heap.settled(class.into()).or(self.mode.survey.then(|| &self.heap[class]))?;
            let Shape::Class { parent, methods, .. } = &object.shape else { return None };
            match (methods.get(name), parent) {
                (Some(method), _) => return Some(*method),
                (None, Value::Object(parent)) => class = *parent,
                (None, _) => {
                    let is_missing =
                        settled && !self.mode.survey && !super::access::is_inherited(name);
                    return is_missing.then_some(Value::Undefined);
                }
            }
        }
    }
}
