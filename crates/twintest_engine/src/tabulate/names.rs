//! Names each column after what its values are used for.

use oxc_syntax::identifier::is_identifier_name;
use oxc_syntax::keyword::is_reserved_keyword_or_global_object;
use rustc_hash::FxHashSet;

use super::columns::Column;
use super::signature::Signature;
use super::usage::{self, last_name};
use crate::edit::imports::Imports;
use crate::syntax::{Flags, Kind, Node, Symbol};

/// A name, and a longer one for when the first is taken or says too little.
struct Suggestion {
    short: String,
    long: String,
    /// It comes from the code, and is not a stock word.
    specific: bool,
}

/// Hands out names that hide nothing from the callback or around it.
pub(super) struct Namer {
    taken: FxHashSet<String>,
}

impl Namer {
    pub(super) fn new(callback: Node) -> Namer {
        let is_scope = |node: &Node| {
            matches!(node.kind(), Kind::Program | Kind::Function | Kind::Block)
                || node.kind().is_loop()
        };
        let around = callback.ancestors().filter(is_scope).flat_map(Node::scope_symbols);
        let inside = callback.descendants().filter_map(|node| match node.kind() {
            Kind::Global => Some(node.text()),
            _ => Some(node.symbol()?.name()),
        });
        let taken = around.map(|symbol| symbol.name()).chain(inside).map(str::to_owned).collect();
        Namer { taken }
    }

    pub(super) fn name_columns<'t>(
        &mut self,
        columns: &[Column<'t>],
        imports: Imports<'t>,
    ) -> Vec<String> {
        let suggestions: Vec<Suggestion> = columns
            .iter()
            .map(|column| {
                let all = column.uses().map(|node| suggest(node, imports));
                all.min_by_key(|suggestion| !suggestion.specific).expect("a column has a place")
            })
            .collect();
        let sharing = |name: &str, of: fn(&Suggestion) -> &str| {
            suggestions.iter().filter(|it| of(it) == name).count()
        };
        let names =
            columns.iter().zip(&suggestions).map(|(column, Suggestion { short, long, .. })| {
                if let Some(constant) = replaced(column) {
                    return constant.name().to_owned();
                }
                let plain = (sharing(short, |it| &it.short) == 1).then_some(short);
                let longer = (sharing(long, |it| &it.long) == 1).then_some(long);
                self.take(plain.into_iter().chain(longer).cloned(), short)
            });
        names.collect()
    }

    /// The first free name among `wanted`, or else `stem` with a number.
    pub(super) fn take(&mut self, wanted: impl IntoIterator<Item = String>, stem: &str) -> String {
        let mut names = wanted.into_iter().chain((1..).map(|number| format!("{stem}{number}")));
        let is_free = |name: &String| {
            !is_reserved_keyword_or_global_object(name) && self.taken.insert(name.clone())
        };
        names.find(is_free).expect("numbers do not run out")
    }
}

/// A column replaces a constant only if it can take its name.
pub(super) fn keep_clashing_constants<'t>(columns: &mut [Column<'t>], callback: Node<'t>) {
    let is_unique = |constant: Symbol| {
        let mut names = callback.descendants().filter_map(Node::symbol);
        names.all(|other| other == constant || other.name() != constant.name())
    };
    for column in columns.iter_mut().filter(|column| !replaced(column).is_some_and(is_unique)) {
        column.replaces = None;
    }
}

fn replaced<'t>(column: &Column<'t>) -> Option<Symbol<'t>> {
    column.places[column.replaces?][0].parent().first().symbol()
}

fn suggest<'t>(value: Node<'t>, imports: Imports<'t>) -> Suggestion {
    let is_expected =
        value.ancestors().find(|outer| outer.kind().is_invocation()).is_some_and(is_matcher);
    let Some(word) = own_name(value, imports).and_then(identifier) else {
        let call = value.ancestors().find(|outer| is_matcher(*outer)).filter(|_| is_expected);
        let (short, long) = match call.and_then(subject_name).and_then(identifier) {
            Some(subject) => ("expected", joined("expected", &subject)),
            None if is_expected => ("expected", "expectedValue".to_owned()),
            None => ("input", "value".to_owned()),
        };
        return Suggestion { short: short.to_owned(), long, specific: false };
    };
    let long = joined(if is_expected { "expected" } else { "given" }, &word);
    Suggestion { short: word, long, specific: true }
}

/// The word that the code has for a value: a key, a variable or a parameter.
fn own_name<'t>(value: Node<'t>, imports: Imports<'t>) -> Option<&'t str> {
    let parent = value.parent();
    match parent.kind() {
        Kind::Property(_) if parent.first() == value => Some("key"),
        Kind::Property(_) => parent.key_name(),
        Kind::Declarator | Kind::Assign(_) | Kind::Default => last_name(parent.first()),
        Kind::Index if parent.first() != value => Some("key"),
        Kind::Jsx => Some(if value.is(Flags::JSX_TEXT) { "text" } else { "content" }),
        Kind::Call | Kind::New => {
            let position = parent.arguments().position(|argument| argument == value)?;
            parameter_name(value, imports).or_else(|| argument_name(parent, position))
        }
        _ => None,
    }
}

fn parameter_name<'t>(argument: Node<'t>, imports: Imports<'t>) -> Option<&'t str> {
    Signature::of(argument.parent(), imports)?.name(argument)
}

/// What the name of a call says about an argument: `setLocale`, `getByRole`, `toHaveLength`.
fn argument_name(call: Node<'_>, position: usize) -> Option<&str> {
    let name = last_name(call.first())?;
    let is_keyed = matches!(name, "get" | "has" | "set" | "header" | "getAttribute" | "stubEnv");
    match name {
        _ if is_keyed => ["key", "value"].get(position).copied(),
        "Date" | "UTC" if call.arguments().nth(1).is_some() => {
            ["year", "month", "day", "hours", "minutes", "seconds", "milliseconds"]
                .get(position)
                .copied()
        }
        _ if position > 0 => None,
        "toThrow" | "toThrowError" | "Error" => Some("message"),
        "toHaveBeenCalledTimes" | "toBeCalledTimes" => Some("times"),
        "toHaveLength" => Some("length"),
        "Date" => Some("date"),
        "URL" | "Request" | "fetch" => Some("url"),
        "request" => Some("path"),
        _ => {
            let after = |prefix| name.strip_prefix(prefix);
            let noun = name
                .rsplit_once("By")
                .map(|it| it.1)
                .or_else(|| after("set"))
                .or_else(|| after("with"));
            noun.filter(|noun| noun.starts_with(char::is_uppercase))
        }
    }
}

fn is_matcher(call: Node) -> bool {
    usage::is_assertion(call) && call.method_name().is_some()
}

/// What a matcher checks: `status` in `expect(response.status)` or `expect(response.get('status'))`.
fn subject_name(matcher: Node<'_>) -> Option<&str> {
    let expect = Some(matcher.first().access_root()).filter(|it| it.kind() == Kind::Call)?;
    let mut subject = expect.arguments().next()?;
    while matches!(subject.kind(), Kind::Chain | Kind::Await) {
        subject = subject.first();
    }
    if subject.kind() != Kind::Call {
        return last_name(subject);
    }
    match subject.arguments().next() {
        None => subject.method_name(),
        Some(key) if key.kind() == Kind::String => {
            subject.method_name().filter(|it| it.starts_with("get")).map(|_| key.text())
        }
        Some(_) => None,
    }
}

/// `word` in camel case, if that makes it a name.
fn identifier(word: &str) -> Option<String> {
    let mut parts = word.split(['-', '_', ' ', '.']).filter(|part| !part.is_empty()).map(|part| {
        if part.contains(char::is_lowercase) { part.to_owned() } else { part.to_lowercase() }
    });
    let first = with_initial(&parts.next()?, char::to_ascii_lowercase);
    Some(parts.fold(first, |name, part| joined(&name, &part)))
        .filter(|name| is_identifier_name(name))
}

fn joined(first: &str, second: &str) -> String {
    first.to_owned() + &with_initial(second, char::to_ascii_uppercase)
}

fn with_initial(word: &str, change: fn(&char) -> char) -> String {
    let mut characters = word.chars();
    characters.next().as_ref().map(change).into_iter().chain(characters).collect()
}
