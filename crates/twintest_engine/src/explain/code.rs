//! Finds the first place where two bodies differ, going into the outer bindings that they use.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Difference;
use super::subject::Subject;
use crate::fingerprint::{Body, Fingerprints, Token, Vertex};
use crate::key::Key;
use crate::location::Location;
use crate::syntax::{Kind, Node};

/// The tokens of a body, and of each vertex that it leads to. The body's come first.
#[derive(Default)]
pub(super) struct Code {
    streams: Vec<Vec<Step>>,
}

struct Step {
    shape: Key,
    literal: Option<Key>,
    /// The key of what it leads to, and the index of that stream.
    edge: Option<(Key, usize)>,
    location: Location,
    /// The name that it is, if it is one.
    name: Option<Box<str>>,
}

impl Code {
    pub(super) fn trace<'t>(prints: &mut Fingerprints<'_, 't>, body: Body<'t>) -> Code {
        let (mut streams, mut vertices) = (Vec::new(), Vec::new());
        let mut indices = FxHashMap::<Vertex, usize>::default();
        let mut next = Some(prints.trace(body));
        while let Some(tokens) = next {
            let step = |Token { at, shape, literal, edge }: Token<'t>| {
                let edge = edge.map(|vertex| {
                    let index = *indices.entry(vertex).or_insert_with(|| {
                        vertices.push(vertex);
                        vertices.len()
                    });
                    (prints.digest(vertex).alpha, index)
                });
                let is_name = matches!(at.kind(), Kind::Identifier | Kind::Binding);
                Step {
                    shape,
                    literal,
                    edge,
                    location: shown(at).location(),
                    name: is_name.then(|| at.source().into()),
                }
            };
            streams.push(tokens.into_iter().map(step).collect());
            next = vertices.get(streams.len() - 1).map(|&vertex| prints.trace_vertex(vertex));
        }
        Code { streams }
    }
}

/// An absent child has no text of its own.
fn shown(node: Node<'_>) -> Node<'_> {
    node.present().unwrap_or_else(|| node.parent())
}

pub(super) fn first_difference(tests: [&Subject; 2]) -> Difference {
    let [a, b] = tests.map(|it| &it.code.streams);
    let (mut streams, mut seen) = ([0, 0], FxHashSet::default());
    // The names that lead from the bodies to the streams being compared.
    let mut route: Option<[&Step; 2]> = None;
    let mut outermost = None;
    let found = loop {
        seen.insert(streams);
        let (a, b) = (&a[streams[0]], &b[streams[1]]);
        let own = |step: Option<&Step>| step.map(|it| (it.shape, it.literal));
        if let Some(index) =
            (0..a.len().max(b.len())).find(|&index| own(a.get(index)) != own(b.get(index)))
        {
            break Some([a, b].map(|steps| steps.get(index).or(steps.last())));
        }
        let leads_apart = |(a, b): (&'_ Step, &'_ Step)| {
            Some((a.edge?, b.edge?)).filter(|(a, b)| a.0 != b.0 && !seen.contains(&[a.1, b.1]))
        };
        let Some((steps, (left, right))) =
            a.iter().zip(b).find_map(|pair| Some((pair, leads_apart(pair)?)))
        else {
            break None;
        };
        streams = [left.1, right.1];
        route = Some([steps.0, steps.1]).filter(|it| it[0].name.is_some()).or(route);
        outermost = outermost.or(route);
    };
    let names = |steps: [&Step; 2]| match steps.map(|it| it.name.as_deref().unwrap_or_default()) {
        [a, b] if a == b => format!("`{a}`"),
        [a, b] => format!("`{a}` and `{b}`"),
    };
    let Some(steps) = found else {
        let sides = route.map_or(tests.map(|it| Some(it.test.location.clone())), |steps| {
            steps.map(|it| Some(it.location.clone()))
        });
        let what = route.map_or_else(|| "these".to_owned(), names);
        return Difference {
            message: format!(
                "they use {what}: variables that start out equal, but are not the same one"
            ),
            sides,
        };
    };
    let both = |is: fn(&Step) -> bool| steps.iter().all(|it| it.is_some_and(is));
    let same_text =
        steps[0].zip(steps[1]).is_some_and(|(a, b)| a.name.is_some() && a.name == b.name);
    let what = match outermost {
        _ if tests[0].is_type_test != tests[1].is_type_test => {
            "only one is a type test, whose types count, and their code differs here".to_owned()
        }
        Some(steps) => format!("they use {}, and what that stands for differs here", names(steps)),
        None if same_text => "the same name stands for different things here".to_owned(),
        None if both(|it| it.literal.is_some()) => "they differ in this value".to_owned(),
        None => "their code differs here".to_owned(),
    };
    Difference { message: what, sides: steps.map(|it| it.map(|step| step.location.clone())) }
}
