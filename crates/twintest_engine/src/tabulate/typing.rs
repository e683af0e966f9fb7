//! Judges, without a type checker, whether a table will still type-check.
//!
//! A plain table widens `'asc'` to `string`. With `as const` a column is the union of its literals
//! instead, which suits a parameter but not a variable that takes other values later.

use super::columns::{self, Column};
use super::signature::{Fit, Signature};
use super::usage;
use crate::edit::imports::Imports;
use crate::runner::doubles::{self, Action};
use crate::syntax::{DeclarationKind, Kind, Node, Symbol};

#[derive(Clone, Copy, Default)]
pub(super) struct Typing {
    /// Some value is used where only its literal type may fit.
    pub(super) needs_const: bool,
    /// Some value sets the type of something that also meets other values.
    pub(super) needs_widening: bool,
    /// A call may accept each row, but not their union.
    pub(super) is_doubtful: bool,
}

/// How many constants and calls a value is followed through.
const MAX_HOPS: u32 = 6;

pub(super) fn judge<'t>(columns: &[Column<'t>], imports: Imports<'t>) -> Typing {
    let mut flow = Flow { imports, typing: Typing::default(), column: 0, arguments: Vec::new() };
    for (index, column) in columns.iter().enumerate() {
        flow.column = index;
        if !matches!(column.cells()[0].kind(), Kind::Regex | Kind::Identifier) {
            column.uses().for_each(|value| flow.follow(value, true, MAX_HOPS));
        }
    }
    let is_doubtful = flow.arguments.iter().any(|&(index, argument)| {
        let (column, call) = (&columns[index], argument.parent());
        let signature = Signature::of(call, imports);
        let is_plain = signature.as_ref().is_some_and(Signature::is_plain);
        // A tag such as `type: 'add'` may decide what the other values of its call can be.
        let is_tied = |&(other_index, other): &(usize, Node)| {
            other_index != index && (other == argument || (!is_plain && other.parent() == call))
        };
        let spells_a_value = |overload: &Node| {
            column
                .cells()
                .iter()
                .any(|it| overload.source().contains(it.source().trim_matches(['\'', '"'])))
        };
        let overloads = signature.map(|it| it.overloads).unwrap_or_default();
        let may_decide = !overloads.is_empty() || flow.arguments.iter().any(is_tied);
        (may_decide && may_be_tags(column)) || overloads.iter().any(spells_a_value)
    });
    Typing { is_doubtful, ..flow.typing }
}

/// Follows values to the code that takes them.
struct Flow<'t> {
    imports: Imports<'t>,
    typing: Typing,
    column: usize,
    /// The arguments that may need a column's literal type, each with that column.
    arguments: Vec<(usize, Node<'t>)>,
}

impl<'t> Flow<'t> {
    /// `is_bare` when the expression is the value itself, and not something that holds it.
    fn follow(&mut self, value: Node<'t>, is_bare: bool, hops: u32) {
        let Some(hops) = hops.checked_sub(1) else {
            self.typing.needs_widening = true;
            return;
        };
        let carrier = usage::carrier(value);
        let (taker, is_bare) = (carrier.parent(), is_bare && carrier == value);
        self.typing.needs_const |= columns::cast(carrier).is_some();
        match taker.kind() {
            Kind::Call if usage::is_assertion(taker) => {}
            Kind::Call | Kind::New | Kind::Jsx => self.pass(carrier, hops),
            Kind::Declarator if taker.children_with_trivia().count() > 2 => self.narrow(carrier),
            Kind::Declarator => {
                let is_const = taker.parent().kind() == Kind::Declaration(DeclarationKind::Const);
                match taker.first().symbol().filter(|_| is_const) {
                    Some(name) if is_bare => {
                        name.references().for_each(|it| self.follow(it, true, hops))
                    }
                    Some(name) => self.typing.needs_widening |= meets_other_values(name, |_| true),
                    None => self.typing.needs_widening = true,
                }
            }
            Kind::Return if makes_a_mock(taker.owner().0.parent()) => {
                self.follow(taker.owner().0.parent(), false, hops)
            }
            Kind::Assign(_) | Kind::Index | Kind::Return | Kind::Yield => self.narrow(carrier),
            Kind::Member | Kind::Binary(_) => self.typing.needs_widening |= !is_bare,
            Kind::Default => self.typing.needs_widening = true,
            _ => {}
        }
    }

    fn pass(&mut self, argument: Node<'t>, hops: u32) {
        let call = argument.parent();
        let fit = match Some(call.first().access_root())
            .filter(|it| it.kind() == Kind::Global)
            .map(Node::text)
        {
            Some("Set" | "Map" | "Array" | "Promise") => Fit::Inferred,
            Some("Date" | "Math" | "JSON" | "String" | "Number" | "Error" | "URL" | "RegExp") => {
                Fit::Any
            }
            _ => Signature::of(call, self.imports).map_or(Fit::Some, |it| it.fit(argument)),
        };
        match fit {
            Fit::Any => {}
            Fit::Inferred => {
                self.typing.needs_widening |= call.arguments().nth(1).is_some();
                self.follow(call, false, hops);
            }
            Fit::Some => {
                // What cannot be seen may be generic, as `ref(1)` is.
                let stores =
                    |method: &str| matches!(method, "push" | "add" | "set" | "has" | "includes");
                self.typing.needs_widening |=
                    call.assigned_symbol().is_some_and(|it| meets_other_values(it, stores));
                self.narrow(argument);
            }
        }
    }

    fn narrow(&mut self, place: Node<'t>) {
        self.typing.needs_const = true;
        self.arguments.push((self.column, place));
    }
}

fn makes_a_mock(call: Node) -> bool {
    call.method_name().and_then(doubles::library_action) == Some(Action::Make)
}

/// Whether the variable is written into, compared, or given a value through such a `method`.
fn meets_other_values(variable: Symbol, method: impl Fn(&str) -> bool) -> bool {
    let mut paths =
        variable.references().flat_map(|it| std::iter::successors(Some(it), |it| it.as_object()));
    paths.any(|path| {
        let is_given_a_value =
            path.as_callee().is_some_and(|call| call.arguments().next().is_some());
        path.as_target().is_some()
            || matches!(path.parent().kind(), Kind::Binary(operator) if operator.is_equality())
            || (is_given_a_value && path.accessed_name().is_some_and(&method))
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
