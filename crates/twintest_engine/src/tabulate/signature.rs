//! Reads how the project declares a function that a test calls.

use crate::edit::imports::Imports;
use crate::syntax::{Kind, Node, PropertyKind, Symbol};

pub(super) struct Signature<'t> {
    function: Node<'t>,
    /// The signatures without a body.
    pub(super) overloads: Vec<Node<'t>>,
}

/// What a parameter's type makes of a literal.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Fit {
    /// It takes any value of the literal's kind.
    Any,
    /// It is a type parameter without a bound, so it is inferred from the value.
    Inferred,
    /// It may take only some literals.
    Some,
}

impl<'t> Signature<'t> {
    /// Knows functions, constructors, and the methods of an instance whose `new` can be seen.
    pub(super) fn of(call: Node<'t>, imports: Imports<'t>) -> Option<Signature<'t>> {
        let callee = matches!(call.kind(), Kind::Call | Kind::New).then(|| call.first())?;
        let definition = |name: Node<'t>| imports.definition(name.symbol()?);
        if callee.kind() == Kind::Member {
            let object = callee.first();
            let made = definition(object).and_then(Symbol::initializer).unwrap_or(object);
            let owner =
                if made.kind() == Kind::New { definition(made.first())?.callable()? } else { made };
            return Signature::of_member(owner, callee.text());
        }
        let symbol = definition(callee)?;
        let function = symbol.callable()?;
        if function.kind() == Kind::Class {
            return Signature::of_member(function, "constructor");
        }
        let declarations =
            symbol.mentions().filter(|it| it.kind() == Kind::Binding).map(Node::parent);
        Some(Signature {
            function,
            overloads: declarations.filter(|it| it.kind() == Kind::Type).collect(),
        })
    }

    fn of_member(owner: Node<'t>, name: &str) -> Option<Signature<'t>> {
        let is_named = |member: &Node| {
            use PropertyKind::{Constructor, Method, Value};
            matches!(member.kind(), Kind::Property(Constructor | Method | Value))
                && member.key_name() == Some(name)
        };
        let function = owner.children().find(is_named)?.parts::<2>()[1];
        let is_overload = |member: &Node| {
            let head = member.source().split(['(', '<']).next().unwrap_or_default();
            member.kind() == Kind::Type && head.split_whitespace().next_back() == Some(name)
        };
        let overloads = owner.children_with_trivia().filter(is_overload).collect();
        (function.kind() == Kind::Function).then_some(Signature { function, overloads })
    }

    /// The name of the parameter that an argument goes to.
    pub(super) fn name(&self, argument: Node<'t>) -> Option<&'t str> {
        let mut parameter = self.parameter(argument)?;
        while matches!(parameter.kind(), Kind::ParameterProperty | Kind::Default) {
            parameter = parameter.first();
        }
        Some(parameter.symbol()?.name())
    }

    pub(super) fn fit(&self, argument: Node<'t>) -> Fit {
        let Some(annotation) = self.annotation(argument).filter(|_| self.overloads.is_empty())
        else {
            return Fit::Some;
        };
        let written = annotation.source().trim_start_matches([':', ' ']).trim_end_matches("[]");
        let is_unbound = |name: Symbol| {
            let list = name.binding().parent();
            name.name() == written
                && list.source().starts_with('<')
                && !list.source().contains(&format!("{written} extends"))
                && !list.source().contains(&format!("const {written}"))
        };
        match written {
            "string" | "number" | "boolean" | "unknown" | "any" => Fit::Any,
            _ if annotation.children().filter_map(Node::symbol).any(is_unbound) => Fit::Inferred,
            _ => Fit::Some,
        }
    }

    /// Whether the type of one parameter cannot depend on the value of another.
    pub(super) fn is_plain(&self) -> bool {
        let mut own = self.function.children_with_trivia();
        self.overloads.is_empty()
            && !own.any(|it| it.kind() == Kind::Type && it.source().starts_with('<'))
    }

    fn parameter(&self, argument: Node<'t>) -> Option<Node<'t>> {
        let position = argument.parent().arguments().position(|other| other == argument)?;
        self.function.parts::<2>()[1].children().nth(position)
    }

    fn annotation(&self, argument: Node<'t>) -> Option<Node<'t>> {
        let parameter = self.parameter(argument)?;
        let after =
            parameter.parent().children_with_trivia().skip_while(|it| it.id() <= parameter.id());
        after.take_while(|it| it.kind() == Kind::Type).find(|it| it.source().starts_with(':'))
    }
}
