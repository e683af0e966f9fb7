//! Lays lookalike callbacks side by side and finds the places where they differ.

use crate::group::{partition, varies};
use crate::refusal::Refusal;
use crate::runner::{
    self,
    doubles::{self, Action},
};
use crate::syntax::{DeclarationKind, Flags, Kind, Node};

/// The places that hold the same value as each other in every test.
pub(super) struct Column<'t> {
    /// For each place, its node in each test.
    pub(super) places: Vec<Vec<Node<'t>>>,
    /// The place that is the whole value of a `const`. The column takes that constant's place.
    pub(super) replaces: Option<usize>,
}

/// Calls whose callback runs where the test's variables do not exist.
const RUNS_ELSEWHERE: &[&str] = &[
    "evaluate",
    "evaluateAll",
    "evaluateHandle",
    "$eval",
    "$$eval",
    "waitForFunction",
    "addInitScript",
    "execute",
    "executeScript",
];

/// `None` when the callbacks are not the same code around their values.
pub(super) fn columns<'t>(callbacks: &[Node<'t>]) -> Option<Vec<Column<'t>>> {
    let code: Vec<Vec<Node>> = callbacks.iter().map(|callback| code(*callback).collect()).collect();
    if varies(&code, Vec::len) {
        return None;
    }
    let mut places = Vec::new();
    for index in 0..code[0].len() {
        let nodes = || code.iter().map(|nodes| nodes[index]);
        if nodes().any(|node| node.kind() != code[0][index].kind()) {
            return None;
        }
        let mut values = nodes().zip(callbacks).map(|(node, callback)| value(node, *callback));
        let first = values.next()?;
        if values.any(|value| value != first) {
            places.push(nodes().collect::<Vec<_>>());
        }
    }
    let cells = |place: &Vec<Node<'t>>| -> Vec<_> {
        place.iter().zip(callbacks).map(|(node, it)| (node.kind(), value(*node, *it))).collect()
    };
    let columns = partition(places, cells).map(|places| {
        let replaces = places.iter().position(|place| constant(place[0], callbacks[0]).is_some());
        Column { places, replaces }
    });
    Some(columns.collect())
}

/// The nodes of a callback that run.
fn code(callback: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    callback.descendants().filter(|node| !is_type_level(*node))
}

fn is_type_level(node: Node) -> bool {
    node.kind().is_trivia() || node.parent().kind().is_trivia()
}

/// What a literal or a name from outside the callback stands for.
fn value<'t>(node: Node<'t>, callback: Node<'t>) -> Option<(&'t str, u64)> {
    match node.kind() {
        Kind::String | Kind::BigInt | Kind::Regex => Some((node.text(), 0)),
        Kind::Number | Kind::Boolean => Some(("", node.bits())),
        Kind::Identifier => {
            let symbol = node.symbol().filter(|symbol| !callback.contains(symbol.binding()))?;
            Some(("", symbol.id.0.into()))
        }
        _ => None,
    }
}

/// The statement `const name = value` at the top level of the callback.
pub(super) fn constant<'t>(value: Node<'t>, callback: Node<'t>) -> Option<Node<'t>> {
    let (declarator, declaration) = (value.parent(), value.parent().parent());
    let is_plain = declaration.kind() == Kind::Declaration(DeclarationKind::Const)
        && declaration.parent().parent() == callback
        && declaration.children().count() == 1
        && declarator.children_with_trivia().count() == 2
        && declarator.first().kind() == Kind::Binding
        && value.kind() != Kind::Regex;
    is_plain.then_some(declaration)
}

impl<'t> Column<'t> {
    /// One for each test.
    pub(super) fn cells(&self) -> &[Node<'t>] {
        &self.places[0]
    }

    /// Its places in the first test, whose code the table keeps.
    pub(super) fn uses(&self) -> impl Iterator<Item = Node<'t>> {
        self.places.iter().map(|place| place[0])
    }

    pub(super) fn is_multi_line(&self) -> bool {
        self.cells().iter().any(|cell| !cell.is(Flags::JSX_TEXT) && cell.source().contains('\n'))
    }

    pub(super) fn is_snapshot(&self) -> bool {
        self.uses().any(|node| node.parent().method_name().is_some_and(is_snapshot_matcher))
    }

    /// Why its values cannot move to a table that is written at `start`.
    pub(super) fn obstacle(&self, callback: Node<'t>, start: Node<'t>) -> Option<Refusal> {
        let is_stateful = |cell: &Node| {
            let flags = cell.text().rsplit('/').next().unwrap_or_default();
            flags.contains(['g', 'y'])
        };
        let cells = self.cells();
        match cells[0].kind() {
            Kind::Regex if cells.iter().any(is_stateful) => Some(Refusal::StatefulRegex),
            Kind::Identifier if !cells.iter().all(|cell| is_constant_before(*cell, start)) => {
                Some(Refusal::NotConstant)
            }
            _ => self.uses().any(|it| must_stay(it, callback)).then_some(Refusal::MustStayLiteral),
        }
    }
}

fn is_snapshot_matcher(name: &str) -> bool {
    name.starts_with("to") && name.ends_with("Snapshot")
}

/// A row is read when the tests are registered, so it can name only what is settled by then.
fn is_constant_before(name: Node, start: Node) -> bool {
    let Some(symbol) = name.symbol() else { return false };
    let declaration = symbol.binding().declaration().parent();
    declaration.kind() == Kind::Declaration(DeclarationKind::Const)
        && declaration.id() < start.id()
        && symbol.callable().is_none()
}

fn must_stay(node: Node, callback: Node) -> bool {
    let action = |call: Node| {
        let is_on_library =
            |_: &&str| call.chain_root().external_name().is_some_and(doubles::is_library);
        doubles::library_action(call.method_name().filter(is_on_library)?)
    };
    let runs_elsewhere = |call: Node| {
        matches!(action(call), Some(Action::HoistModule | Action::HoistCode))
            || call.method_name().is_some_and(|name| RUNS_ELSEWHERE.contains(&name))
    };
    let parent = node.parent();
    let mut around = node.ancestors().take_while(|outer| *outer != callback);
    parent.kind() == Kind::DynamicImport
        || (parent.kind() == Kind::Call && parent.first().external_name() == Some("require"))
        || action(parent).is_some_and(Action::takes_specifier)
        || parent.method_name().is_some_and(runner::takes_file_path)
        || cast(node).is_some_and(|cast| cast.source() == "const")
        || around.any(|outer| match outer.kind() {
            Kind::Function => runs_elsewhere(outer.parent()),
            kind => kind == Kind::Enum,
        })
}

/// The type that an expression is cast to.
pub(super) fn cast(node: Node<'_>) -> Option<Node<'_>> {
    let mut after = node.parent().children_with_trivia().skip_while(|sibling| *sibling != node);
    after.nth(1).filter(|next| next.kind() == Kind::Type)
}

/// Whether the callbacks are written with different types.
pub(super) fn differ_in_types(callbacks: &[Node]) -> bool {
    varies(callbacks, |callback| {
        let nodes = callback.descendants().filter(|node| is_type_level(*node));
        let meaning = |node: Node<'_>| match node.kind() {
            Kind::Type | Kind::TypeArguments => (node.bits(), String::new()),
            _ => (0, node.source().to_owned()),
        };
        nodes.map(meaning).collect::<Vec<_>>()
    })
}

/// Why this callback cannot be shared by the rows of a table, whatever its columns.
pub(super) fn obstacle(callback: Node) -> Option<Refusal> {
    let owns = |node: Node| {
        let mut owners = node.ancestors().filter(|outer| outer.is_callable());
        owners.find(|owner| !owner.is(Flags::ARROW)) == Some(callback)
    };
    callback.descendants().find_map(|node| match node.kind() {
        Kind::ExpectError => Some(Refusal::TypeTest),
        Kind::Member if node.text().ends_with("InlineSnapshot") => Some(Refusal::InlineSnapshot),
        Kind::This if owns(node) => Some(Refusal::ReadsItsCaller),
        _ => match node.external_name()? {
            name if runner::asserts_types(name) => Some(Refusal::TypeTest),
            "arguments" if owns(node) => Some(Refusal::ReadsItsCaller),
            _ => None,
        },
    })
}
