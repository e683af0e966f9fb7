//! The escape analysis: where a function, a class or an instance goes, and what is asked of it.
//!
//! It follows a value forward through variables, and says what any use of them may do. That
//! decides whether a name is part of a test, and `hazards` builds on it.

use oxc_syntax::operator::{BinaryOperator, UnaryOperator};
use rustc_hash::FxHashMap;

use super::Fingerprints;
use super::writer::{Tag, Writer};
use crate::eval::is_builtin;
use crate::runner::{self, doubles};
use crate::syntax::{Flags, Kind, Node, PropertyKind, Symbol, SymbolFlags};

/// Past this many aliases in a row, anything is taken to happen.
const MAX_ALIASES: usize = 200;

#[derive(Default)]
pub(super) struct Reflection<'t> {
    variables: FxHashMap<(Symbol<'t>, Role), Uses>,
    projected: FxHashMap<Symbol<'t>, bool>,
    depth: usize,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Role {
    Function,
    Class,
    Instance,
}

bitflags::bitflags! {
    #[derive(Clone, Copy, Default)]
    pub(super) struct Uses: u8 {
        /// Its `name`, or its `constructor`, is read.
        const NAME = 1;
        /// It is stored, returned or shown, so its name may be read anywhere.
        const EXPOSED = 1 << 1;
        /// It is an argument of code that could change it.
        const PASSED = 1 << 2;
        /// A property of it is written.
        const CHANGED = 1 << 3;
        const SOURCE = 1 << 4;
        const SHOWS_NAME = Self::NAME.bits() | Self::EXPOSED.bits() | Self::PASSED.bits();
    }
}

impl Role {
    pub(super) fn of(callable: Node<'_>) -> Role {
        if callable.kind() == Kind::Class { Role::Class } else { Role::Function }
    }
}

impl Uses {
    /// What these uses of something that a value leads to mean for the value itself.
    fn indirectly(self) -> Uses {
        (self & (Uses::NAME | Uses::SOURCE))
            | if self.intersects(Uses::EXPOSED | Uses::PASSED) {
                Uses::EXPOSED
            } else {
                Uses::empty()
            }
    }
}

impl<'t> Fingerprints<'_, 't> {
    /// Writes what a mention of a function or class shows of it besides its code.
    pub(super) fn write_mention(
        &mut self,
        out: &mut Writer<'t>,
        mention: Node<'t>,
        callable: Node<'t>,
    ) {
        let uses = self.reflection.uses(mention, Role::of(callable));
        self.write_uses(out, uses, mention, callable);
    }

    /// The same for the function or class itself, where no variable stands for it.
    pub(super) fn write_definition(&mut self, out: &mut Writer<'t>, callable: Node<'t>) {
        let mut uses = match name_of(callable).filter(|it| it.callable() == Some(callable)) {
            Some(_) => Uses::empty(),
            None => self.reflection.definition_uses(callable),
        };
        if callable.kind() == Kind::Class {
            uses |= self.reflection.own_uses(callable);
            self.suspect_class(out, callable);
        }
        self.write_uses(out, uses, callable, callable);
    }

    fn write_uses(&mut self, out: &mut Writer<'t>, uses: Uses, at: Node<'t>, callable: Node<'t>) {
        if uses.intersects(Uses::SHOWS_NAME)
            && !callable.callable_name().is_empty()
            && !names_itself(callable)
        {
            out.tagged(Tag::Name, callable.callable_name(), at);
        }
        if uses.intersects(Uses::SOURCE | Uses::NAME) {
            self.suspect_reflection(out, uses, at, callable);
        }
    }
}

/// The variable that a function or class is declared as, or is first given to.
pub(super) fn name_of(callable: Node<'_>) -> Option<Symbol<'_>> {
    if callable.is(Flags::DECLARATION) {
        callable.first().symbol()
    } else {
        callable.assigned_symbol()
    }
}

/// The property name of an access, also when a constant holds it.
fn constant_key(access: Node<'_>) -> Option<&str> {
    let constant = || {
        access
            .children()
            .nth(1)?
            .symbol()
            .filter(|it| !it.is(SymbolFlags::REASSIGNED))?
            .initializer()
    };
    access
        .accessed_name()
        .or_else(|| constant().filter(|it| it.kind() == Kind::String).map(Node::text))
}

/// Whether the source text of a method of the file may be read through `access`.
#[inline]
pub(super) fn shows_method_source(access: Node<'_>) -> bool {
    let parent = access.parent();
    let is_text = match parent.kind() {
        Kind::Member => parent.bytes() == b"toString",
        Kind::Call => parent.first().kind() == Kind::Global && parent.first().bytes() == b"String",
        _ => false,
    };
    is_text && is_method_of_file(access)
}

fn is_method_of_file(access: Node<'_>) -> bool {
    let is_method = |it: Node<'_>| {
        matches!(it.kind(), Kind::Property(PropertyKind::Method | PropertyKind::Value))
            && it.key_name() == Some(access.text())
            && it.parts::<2>()[1].kind() == Kind::Function
    };
    let holder = || {
        let root = access.access_root();
        let made = root.symbol().map_or(Some(root), Symbol::initializer)?;
        let definition =
            if made.kind() == Kind::New { made.first().symbol()?.callable()? } else { made };
        matches!(definition.kind(), Kind::Class | Kind::Object).then_some(definition)
    };
    holder().is_some_and(|it| it.descendants().any(is_method))
}

/// Whether the member `name` leads to text in which the engine spells out the code's own names: a
/// stack trace, or the message of one of its errors.
#[inline]
pub(super) fn shows_local_names(member: Node<'_>, name: &str) -> bool {
    const MESSAGES: [&str; 6] = [
        "is not a function",
        "is not a constructor",
        "is not iterable",
        "is not defined",
        "before initialization",
        "Cannot destructure",
    ];
    let quotes_engine = |it: Node<'_>| MESSAGES.iter().any(|words| it.source().contains(words));
    name == "stack"
        || name.starts_with("toThrow")
            && member.as_callee().is_some_and(|call| call.arguments().any(quotes_engine))
}

fn names_itself(class: Node<'_>) -> bool {
    class.kind() == Kind::Class
        && class.children().skip(2).any(|it| it.is(Flags::STATIC) && it.key_name() == Some("name"))
}

/// The matcher of the assertion that `call` is the `expect(...)` or the matcher of.
pub(super) fn matcher_of(call: Node<'_>) -> Option<&str> {
    let root = call.chain_root();
    let name = root.external_name().or_else(|| root.symbol().map(Symbol::name))?;
    if !runner::asserts(name) && !runner::asserts_types(name) {
        return None;
    }
    let mut last = call;
    while let Some(next) = last.as_object().or_else(|| last.as_callee()) {
        last = next;
    }
    Some(last.method_name().unwrap_or(name))
}

impl<'t> Reflection<'t> {
    /// What may be done with the value of `node`.
    pub(super) fn uses(&mut self, node: Node<'t>, role: Role) -> Uses {
        let parent = node.parent();
        let source = if role == Role::Instance { Uses::empty() } else { Uses::SOURCE };
        match parent.kind() {
            Kind::Call | Kind::Tagged if parent.first() == node => Uses::empty(),
            // What a constructor function does with `this` is not looked at.
            Kind::New if parent.first() == node && role == Role::Function => Uses::EXPOSED,
            Kind::New if parent.first() == node => self.uses(parent, Role::Instance).indirectly(),
            Kind::Call | Kind::New => self.argument_uses(parent, node, role),
            Kind::Member | Kind::Index if parent.first() == node => {
                self.property_uses(parent, constant_key(parent), role)
            }
            Kind::Conditional if parent.first() == node => Uses::empty(),
            Kind::Conditional | Kind::Logical(_) | Kind::Sequence | Kind::Await | Kind::Chain => {
                self.uses(parent, role)
            }
            Kind::Declarator | Kind::Default | Kind::Assign(_) if parent.first() == node => {
                Uses::empty()
            }
            Kind::Declarator | Kind::Default => self.target_uses(parent.first(), role),
            Kind::Assign(_) => self.target_uses(parent.first(), role) | self.uses(parent, role),
            Kind::Property(_) if parent.first().kind() == Kind::Private => {
                self.target_uses(parent.first(), role)
            }
            Kind::Property(_) if parent.parent().kind() == Kind::Class => Uses::EXPOSED,
            Kind::Property(_) => {
                Uses::EXPOSED | (self.uses(parent.parent(), Role::Instance) & Uses::PASSED)
            }
            Kind::Array => Uses::EXPOSED | (self.uses(parent, Role::Instance) & Uses::PASSED),
            Kind::Class => (self.definition_uses(parent) | self.own_uses(parent)).indirectly(),
            Kind::Template if parent.parent().kind() != Kind::Tagged => source,
            Kind::Binary(BinaryOperator::Addition) => source,
            Kind::Unary(UnaryOperator::Delete) => Uses::CHANGED,
            Kind::Statement | Kind::If | Kind::Unary(_) | Kind::Binary(_) => Uses::empty(),
            _ => Uses::EXPOSED,
        }
    }

    pub(super) fn definition_uses(&mut self, callable: Node<'t>) -> Uses {
        match callable.first().symbol().filter(|_| callable.is(Flags::DECLARATION)) {
            Some(name) => self.variable_uses(name, Role::of(callable)),
            None => self.uses(callable, Role::of(callable)),
        }
    }

    fn variable_uses(&mut self, variable: Symbol<'t>, role: Role) -> Uses {
        if let Some(&uses) = self.variables.get(&(variable, role)) {
            return uses;
        }
        if self.depth == MAX_ALIASES {
            return Uses::SHOWS_NAME;
        }
        // Whatever comes back to it in a cycle is taken to show its name.
        self.variables.insert((variable, role), Uses::EXPOSED);
        self.depth += 1;
        let uses = mentions(variable).fold(Uses::empty(), |uses, it| uses | self.uses(it, role));
        self.depth -= 1;
        self.variables.insert((variable, role), uses);
        uses
    }

    fn target_uses(&mut self, target: Node<'t>, role: Role) -> Uses {
        match (target.named_symbol(), target.kind()) {
            (Some(variable), _) => self.variable_uses(variable, role),
            (_, Kind::ObjectPattern) => target.children().fold(Uses::empty(), |uses, entry| {
                uses | match (entry.key_name(), role) {
                    (Some("name"), Role::Function | Role::Class) => Uses::NAME,
                    (Some("toString"), Role::Function | Role::Class) => Uses::SOURCE,
                    (Some("constructor" | "prototype") | None, _) => Uses::EXPOSED,
                    _ => Uses::empty(),
                }
            }),
            _ => Uses::EXPOSED,
        }
    }

    fn property_uses(&mut self, access: Node<'t>, name: Option<&str>, role: Role) -> Uses {
        let outermost = access.outermost_access();
        if outermost.as_target().is_some() && role != Role::Instance {
            return Uses::CHANGED;
        }
        match (name, role) {
            _ if access.named_symbol().is_some() => Uses::empty(),
            (Some("constructor"), Role::Instance) => Uses::NAME | self.uses(access, Role::Class),
            (Some("__proto__"), _) => Uses::EXPOSED,
            // An inherited method may return its receiver.
            (_, Role::Instance) => access
                .as_callee()
                .and_then(Node::as_object)
                .filter(|it| it.accessed_name() == Some("constructor"))
                .map_or(Uses::empty(), |_| Uses::EXPOSED),
            (Some("name"), _) => Uses::NAME,
            (Some("toString"), _) | (None, Role::Function) => Uses::SOURCE,
            (None, _) => Uses::EXPOSED,
            (Some("prototype"), _) => self.uses(access, Role::Instance),
            (Some("bind"), _) => {
                access.as_callee().map_or(Uses::EXPOSED, |call| self.uses(call, role))
                    | Uses::EXPOSED
            }
            _ => Uses::empty(),
        }
    }

    fn argument_uses(&mut self, call: Node<'t>, argument: Node<'t>, role: Role) -> Uses {
        let callee = call.first();
        if let Some(matcher) = matcher_of(call) {
            return if runner::matches_identity(matcher) { Uses::empty() } else { Uses::EXPOSED };
        }
        if call.method_name().and_then(doubles::mock_action).is_some() {
            return Uses::EXPOSED;
        }
        let root = callee.chain_root();
        let prototype =
            callee.kind() == Kind::Member && callee.first().accessed_name() == Some("toString");
        match root.external_name() {
            Some("String" | "Function")
                if role != Role::Instance && (root == callee || prototype) =>
            {
                return Uses::SOURCE;
            }
            Some(name)
                if runner::declares(name)
                    || name == doubles::LIBRARY && callee.accessed_name() != Some("spyOn") =>
            {
                return Uses::EXPOSED;
            }
            _ => {}
        }
        // A helper of the file may read the source text of what it is given.
        let helper =
            callee.symbol().and_then(Symbol::callable).filter(|it| it.kind() == Kind::Function);
        let position = || call.arguments().position(|it| it == argument);
        let parameter =
            helper.and_then(|it| it.parts::<2>()[1].children().nth(position()?)?.symbol());
        Uses::PASSED
            | parameter.map_or(Uses::empty(), |it| self.variable_uses(it, role) & Uses::SOURCE)
    }

    /// What a class does with itself and its instances.
    pub(super) fn own_uses(&mut self, class: Node<'t>) -> Uses {
        let heritage = class.parts::<2>()[1];
        let mut uses = match (heritage.kind(), heritage.symbol().and_then(Symbol::callable)) {
            (Kind::Empty, _) => Uses::empty(),
            (Kind::Global, _) if is_builtin(heritage.text()) => Uses::empty(),
            (_, Some(parent))
                if parent.kind() == Kind::Class
                    && parent.id() < class.id()
                    && !parent.contains(class)
                    && self.depth < MAX_ALIASES =>
            {
                self.depth += 1;
                let uses = self.own_uses(parent);
                self.depth -= 1;
                uses
            }
            // The parent's code is given each instance.
            _ => Uses::EXPOSED,
        };
        for member in class.children().skip(2) {
            let role = if member.is(Flags::STATIC) || member.kind() == Kind::StaticBlock {
                Role::Class
            } else {
                Role::Instance
            };
            for node in member.descendants() {
                match node.kind() {
                    Kind::This => uses |= self.uses(node, role).indirectly(),
                    Kind::NewTarget => uses |= Uses::EXPOSED,
                    _ => {}
                }
            }
        }
        uses
    }

    /// Whether all that is ever done with a variable is to read its properties by name.
    pub(super) fn is_only_projected(&mut self, variable: Symbol<'t>) -> bool {
        let is_read = |it: Node<'t>| {
            it.parent().kind() == Kind::Member
                && it.parent().as_target().is_none()
                && it.parent().as_callee().is_none()
        };
        *self.projected.entry(variable).or_insert_with(|| variable.references().all(is_read))
    }
}

/// The expressions that name a variable or a private member.
pub(super) fn mentions(variable: Symbol<'_>) -> impl Iterator<Item = Node<'_>> {
    let references = variable.references().filter(|it| {
        !matches!(it.parent().kind(), Kind::Property(_)) || it.kind() != Kind::Private
    });
    references.map(|it| {
        if it.kind() == Kind::Private && it.parent().kind() == Kind::Index {
            it.parent()
        } else {
            it
        }
    })
}
