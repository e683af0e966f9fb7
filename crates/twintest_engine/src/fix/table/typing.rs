//! Judges, without a type checker, whether a table will still type-check.
//!
//! A plain table widens `'asc'` to `string`. With `as const` a column is the union of its literals
//! instead, which suits a parameter but not a variable that is written later.

use super::columns::{self, Column};
use super::usage;
use crate::fix::Imports;
use crate::syntax::{DeclarationKind, Kind, Node, Symbol, SymbolFlags};

#[derive(Clone, Copy, Default)]
pub(super) struct Typing {
    /// Some value is used where only its literal type may fit.
    pub(super) needs_const: bool,
    /// Some value sets the type of something that later takes other values.
    pub(super) needs_widening: bool,
    /// A call may accept each row, but not their union.
    pub(super) is_doubtful: bool,
}

/// How many constants a value is followed through.
const MAX_HOPS: u32 = 4;

pub(super) fn judge<'t>(columns: &[Column<'t>], imports: Imports<'t>) -> Typing {
    let mut typing = Typing::default();
    // For each column, the arguments that its values end up in.
    let mut arguments: Vec<Vec<Node>> = Vec::new();
    for column in columns {
        let found = arguments.push_mut(Vec::new());
        if !matches!(column.cells()[0].kind(), Kind::Regex | Kind::Identifier) {
            column.uses().for_each(|value| typing.follow(value, MAX_HOPS, imports, found));
        }
    }
    for (index, column) in columns.iter().enumerate() {
        for &argument in &arguments[index] {
            let callee = usage::callee(argument.parent(), imports);
            let is_plain =
                callee.is_some_and(|it| !it.is(SymbolFlags::REDECLARED) && it.callable().is_some());
            // A tag such as `type: 'add'` may decide what the other values of its call can be.
            let is_tied = |other: &Node| {
                *other == argument || (!is_plain && other.parent() == argument.parent())
            };
            let others = arguments.iter().enumerate().filter(|(other, _)| *other != index);
            let is_correlated = others.flat_map(|(_, found)| found).any(is_tied);
            typing.is_doubtful |= (is_correlated && may_be_tags(column))
                || callee.is_some_and(|callee| picks_an_overload(callee, column));
        }
    }
    typing
}

impl Typing {
    fn follow<'t>(
        &mut self,
        value: Node<'t>,
        hops: u32,
        imports: Imports<'t>,
        arguments: &mut Vec<Node<'t>>,
    ) {
        let carrier = usage::carrier(value);
        let taker = carrier.parent();
        self.needs_const |= columns::cast(carrier).is_some();
        match taker.kind() {
            Kind::Call if usage::is_assertion(taker) || takes_any_value(carrier, imports) => {}
            Kind::Call | Kind::New | Kind::Jsx => {
                self.needs_const = true;
                // `ref(1)` and `new Set([1])` take their type from the value.
                self.needs_widening |= taker.assigned_symbol().is_some_and(is_changed);
                arguments.push(carrier);
            }
            Kind::Declarator if taker.children_with_trivia().count() > 2 => self.needs_const = true,
            Kind::Declarator => {
                let is_const = taker.parent().kind() == Kind::Declaration(DeclarationKind::Const);
                match taker.first().symbol().filter(|_| is_const && hops > 0) {
                    Some(name) if carrier == value => {
                        name.references()
                            .for_each(|it| self.follow(it, hops - 1, imports, arguments));
                    }
                    Some(name) => self.needs_widening |= is_changed(name),
                    None => self.needs_widening = true,
                }
            }
            Kind::Default => self.needs_widening = true,
            Kind::Member => self.needs_widening |= carrier != value,
            Kind::Assign(_) | Kind::Index | Kind::Return | Kind::Yield => self.needs_const = true,
            _ => {}
        }
    }
}

/// Whether an argument goes to a parameter that is declared as a plain `string` or the like.
fn takes_any_value<'t>(argument: Node<'t>, imports: Imports<'t>) -> bool {
    let is_overloaded =
        usage::callee(argument.parent(), imports).is_some_and(|it| it.is(SymbolFlags::REDECLARED));
    let Some(parameter) = usage::parameter(argument, imports).filter(|_| !is_overloaded) else {
        return false;
    };
    let after =
        parameter.parent().children_with_trivia().skip_while(|node| node.id <= parameter.id);
    let mut types = after.take_while(|node| node.kind() == Kind::Type);
    types.any(|annotation| {
        let written = annotation.source().trim_start_matches([':', ' ']);
        matches!(
            written,
            "string" | "number" | "boolean" | "unknown" | "any" | "string[]" | "number[]"
        )
    })
}

/// Whether other values are put into the variable, or looked for in it.
fn is_changed(variable: Symbol) -> bool {
    const TAKES_AN_ITEM: &[&str] = &[
        "push", "unshift", "splice", "fill", "concat", "includes", "indexOf", "add", "set", "has",
    ];
    variable.references().any(|reference| {
        let mut path = std::iter::successors(reference.as_object(), |access| access.as_object());
        path.any(|access| {
            let takes_an_item =
                access.accessed_name().is_some_and(|it| TAKES_AN_ITEM.contains(&it));
            access.as_target().is_some() || (takes_an_item && access.as_callee().is_some())
        })
    })
}

fn may_be_tags(column: &Column) -> bool {
    let is_word = |text: &str| {
        text.starts_with(char::is_alphabetic)
            && text.chars().all(|it| it.is_alphanumeric() || "_-.:/".contains(it))
    };
    column.cells().iter().all(|cell| match cell.kind() {
        Kind::String => is_word(cell.text()),
        kind => kind == Kind::Boolean,
    })
}

/// Whether one of the function's overloads may be chosen by a value of the column.
fn picks_an_overload(function: Symbol, column: &Column) -> bool {
    let signatures = function.mentions().filter(|it| it.kind() == Kind::Binding).map(Node::parent);
    let mut signatures = signatures.filter(|declaration| declaration.kind() == Kind::Type);
    signatures.any(|signature| {
        let spells =
            |cell: &Node| signature.source().contains(cell.source().trim_matches(['\'', '"']));
        may_be_tags(column) || column.cells().iter().any(spells)
    })
}
