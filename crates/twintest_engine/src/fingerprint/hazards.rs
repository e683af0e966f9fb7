//! The ten causes that leave out a test which uses a local class, or reflects on a function.
//!
//! The walk notes each class and function that has a hazard. Which hazards concern a test is
//! settled later, from where they are: in its body, its hooks, a helper that it uses, or the
//! collection code around it. What other tests do is shared state, and is left to `verify`.

use rustc_hash::{FxHashMap, FxHashSet};

use super::reflection::{Reflection, Role, Uses, matcher_of, mentions, name_of};
use super::writer::{Seen, Writer};
use super::{Digest, Fingerprints};
use crate::eval::{is_builtin, is_mutator};
use crate::reason::Reason;
use crate::runner::doubles;
use crate::syntax::{Flags, Kind, Node, PropertyKind, Symbol, SymbolFlags};

const MAX_CLASS_NESTING: usize = 16;
/// The most helpers and variables that one class may depend on.
const MAX_CAPTURES: usize = 256;
/// The most classes and functions with a hazard that one test may use.
pub(super) const MAX_SUSPECTS: usize = 256;
/// The most mentions of one captured variable.
const MAX_HISTORY: usize = 4_096;

#[derive(Default)]
pub(super) struct Suspects<'t> {
    hazards: Vec<Vec<Hazard<'t>>>,
    indices: FxHashMap<Node<'t>, Option<u32>>,
}

#[derive(Clone, Copy)]
struct Hazard<'t> {
    reason: Reason,
    at: Node<'t>,
    /// The code that must concern a test for the hazard to. `None` if using the suspect is enough.
    needs: [Option<Node<'t>>; 2],
    /// The function that `at` is a straight-line statement of, which may make it ordinary set-up.
    owner: Option<Node<'t>>,
}

/// The callbacks that a file has registered, as one test sees them.
pub(crate) struct Scene<'s, 't> {
    /// Those of all tests, suites and hooks, and whether each runs for each test.
    pub(crate) callbacks: &'s FxHashMap<Node<'t>, bool>,
    /// Those of this test, its suites, its hooks and its fixtures.
    pub(crate) own: Vec<Node<'t>>,
}

impl<'t> Hazard<'t> {
    fn certain(reason: Reason, at: Node<'t>) -> Hazard<'t> {
        Hazard { reason, at, needs: [None; 2], owner: None }
    }

    fn local(reason: Reason, at: Node<'t>) -> Hazard<'t> {
        Hazard { needs: [Some(at), None], ..Hazard::certain(reason, at) }
    }
}

impl Digest {
    /// Whether `Fingerprints::hazard` may find anything.
    pub(crate) fn has_suspects(&self) -> bool {
        !self.facts.suspects.is_empty()
    }

    /// Whether the code may change state that outlives it.
    pub(crate) fn may_write(&self) -> bool {
        self.facts.seen.contains(Seen::WRITE)
    }

    /// Takes on the hazards and the writes of code that runs with this.
    pub(crate) fn inherit(&mut self, other: &Digest) {
        self.facts.seen |= other.facts.seen & Seen::WRITE;
        other.facts.suspects.iter().for_each(|&suspect| self.facts.suspect(suspect));
    }
}

impl<'t> Scene<'_, 't> {
    fn concerns(&self, node: Node<'t>, depth: usize) -> bool {
        for function in node.ancestors().filter(|it| it.is_callable()) {
            if self.callbacks.contains_key(&function) {
                return self.own.contains(&function);
            }
            if let Some(helper) =
                name_of(function).filter(|it| it.callable().is_some() && depth > 0)
            {
                let mut uses = helper.references().filter(|&it| !function.contains(it));
                return self.own.iter().any(|&own| function.contains(own))
                    || uses.any(|it| self.concerns(it, depth - 1));
            }
        }
        true
    }

    fn is_met(&self, hazard: &Hazard<'t>) -> bool {
        let is_set_up = match (hazard.reason, hazard.owner.and_then(|it| self.callbacks.get(&it))) {
            (Reason::FactoryResult, Some(&per_test)) => per_test,
            (_, registered) => registered.is_some(),
        };
        !is_set_up && hazard.needs.iter().flatten().all(|&node| self.concerns(node, 2))
    }
}

impl<'t> Fingerprints<'_, 't> {
    /// The first cause that leaves out the test whose code came to `digest`.
    pub(crate) fn hazard(
        &self,
        digest: &Digest,
        scene: &Scene<'_, 't>,
    ) -> Option<(Reason, Node<'t>)> {
        let mut hazards =
            digest.facts.suspects.iter().flat_map(|&index| &self.suspects.hazards[index as usize]);
        if digest.facts.suspects.len() > MAX_SUSPECTS {
            return hazards.next().map(|it| (Reason::ClassLimit, it.at));
        }
        hazards
            .filter(|it| scene.is_met(it))
            .map(|it| (it.reason, it.at))
            .min_by_key(|(_, at)| at.id())
    }

    fn suspect(
        &mut self,
        out: &mut Writer<'t>,
        subject: Node<'t>,
        find: impl FnOnce(&mut Reflection<'t>) -> Vec<Hazard<'t>>,
    ) {
        let Suspects { hazards, indices } = &mut self.suspects;
        let index = *indices.entry(subject).or_insert_with(|| {
            hazards.push(Some(find(&mut self.reflection)).filter(|found| !found.is_empty())?);
            Some(hazards.len() as u32 - 1)
        });
        index.filter(|_| !out.is_aside).into_iter().for_each(|index| out.facts.suspect(index));
    }

    pub(super) fn suspect_class(&mut self, out: &mut Writer<'t>, class: Node<'t>) {
        // Its heritage stands for it here, since the class itself may be a mention of itself.
        self.suspect(out, class.first(), |reflection| {
            let mut search = Search {
                reflection,
                class,
                inside: vec![class],
                seen: FxHashSet::default(),
                hazards: Vec::new(),
            };
            search.class();
            search.hazards
        });
    }

    /// The source text or the name of `callable` is read through `at`.
    pub(super) fn suspect_reflection(
        &mut self,
        out: &mut Writer<'t>,
        uses: Uses,
        at: Node<'t>,
        callable: Node<'t>,
    ) {
        self.suspect(out, at, |reflection| match callable.kind() {
            _ if uses.contains(Uses::SOURCE) => vec![Hazard::certain(Reason::SourceText, at)],
            Kind::Class => name_override(callable)
                .map(|it| Hazard::certain(Reason::DynamicName, it))
                .into_iter()
                .collect(),
            _ => {
                let name = name_of(callable).filter(|it| it.binding().kind() != Kind::Private);
                let mut is_touched = |it: &Node<'t>| {
                    it.as_target().is_some()
                        || reflection
                            .uses(*it, Role::Function)
                            .intersects(Uses::PASSED | Uses::CHANGED)
                };
                let touches = name
                    .into_iter()
                    .flat_map(mentions)
                    .take(MAX_HISTORY)
                    .filter(|it| is_touched(it));
                touches.map(|it| Hazard::local(Reason::CallableMetadata, it)).collect()
            }
        });
    }
}

/// The member that may give a class another name, or an instance another constructor.
fn name_override(class: Node<'_>) -> Option<Node<'_>> {
    class.children().skip(2).filter(|it| matches!(it.kind(), Kind::Property(_))).find(|member| {
        let [key, value] = member.parts();
        let is_constant =
            member.kind() == Kind::Property(PropertyKind::Value) && value.kind().is_literal();
        let is_symbol = key.access_root().external_name() == Some("Symbol");
        let overridden = if member.is(Flags::STATIC) { "name" } else { "constructor" };
        match member.key_name().or((key.kind() == Kind::String).then(|| key.text())) {
            Some(name) => {
                name == overridden
                    && !is_constant
                    && member.kind() != Kind::Property(PropertyKind::Constructor)
            }
            None => member.is(Flags::COMPUTED) && !is_symbol,
        }
    })
}

/// The search for the hazards of one class.
struct Search<'r, 't> {
    reflection: &'r mut Reflection<'t>,
    class: Node<'t>,
    /// The class, and the helpers and classes that it uses.
    inside: Vec<Node<'t>>,
    seen: FxHashSet<(Symbol<'t>, Option<Node<'t>>)>,
    hazards: Vec<Hazard<'t>>,
}

impl<'t> Search<'_, 't> {
    fn class(&mut self) {
        let class = self.class;
        if class.ancestors().filter(|it| it.kind() == Kind::Class).count() >= MAX_CLASS_NESTING {
            return self.hazards.push(Hazard::certain(Reason::ClassLimit, class));
        }
        for node in class.descendants() {
            match node.kind() {
                Kind::Decorator => self.hazards.push(Hazard::certain(Reason::Decorator, node)),
                Kind::Private => self.private_member(node),
                _ => {}
            }
        }
        let mut captures = Vec::new();
        self.find_captures(class, None, &mut captures);
        match class.first().symbol().filter(|_| class.is(Flags::DECLARATION)) {
            Some(name) => self.holder(name, Role::Class, None, &mut captures),
            None => self.flow(class, Role::Class, &mut captures),
        }
        if self.seen.len() > MAX_CAPTURES {
            return self.hazards.push(Hazard::certain(Reason::ClassLimit, class));
        }
        captures.into_iter().for_each(|(variable, trigger)| self.capture(variable, trigger));
    }

    fn private_member(&mut self, name: Node<'t>) {
        let is_callable = name.symbol().is_some_and(|it| {
            it.callable().is_some()
                && matches!(
                    it.binding().parent().kind(),
                    Kind::Property(PropertyKind::Value | PropertyKind::Method)
                )
        });
        let access = name.parent();
        let is_plain = access.as_callee().is_some()
            || matches!(
                access.as_object().and_then(Node::accessed_name),
                Some("call" | "apply" | "name")
            );
        if is_callable && access.kind() == Kind::Index && !is_plain {
            self.hazards.push(Hazard::certain(Reason::PrivateCallable, access));
        }
    }

    /// Lists the variables that `code` captures, itself or through helpers.
    fn find_captures(
        &mut self,
        code: Node<'t>,
        trigger: Option<Node<'t>>,
        captures: &mut Vec<(Symbol<'t>, Option<Node<'t>>)>,
    ) {
        let references = code
            .descendants()
            .filter(|it| it.kind() == Kind::Identifier && !it.parent().kind().is_trivia());
        for variable in references
            .filter_map(Node::symbol)
            .filter(|it| !code.contains(it.binding()) && it.import().is_none())
        {
            // A construction is met again and again, so only what the class uses is counted.
            let is_new = trigger.is_some() && variable.callable().is_none()
                || self.seen.insert((variable, None));
            if !is_new || self.seen.len() > MAX_CAPTURES {
                continue;
            }
            match variable.callable() {
                Some(callable)
                    if !self.inside.contains(&callable)
                        && (trigger.is_none() || callable.kind() == Kind::Function) =>
                {
                    self.inside.push(callable);
                    if trigger.is_none() {
                        self.helper_results(callable);
                    }
                    self.find_captures(callable, trigger, captures);
                }
                Some(_) => {}
                None => captures.push((variable, trigger)),
            }
        }
    }

    fn helper_results(&mut self, helper: Node<'t>) {
        let returns =
            helper.descendants().filter(|it| it.kind() == Kind::Return && it.owner().0 == helper);
        for result in returns.map(Node::first) {
            let is_captured =
                result.access_root().symbol().is_some_and(|it| !helper.contains(it.binding()));
            if is_captured && written_as(result).is_some_and(is_object) {
                self.hazards.push(Hazard::certain(Reason::HelperReturnsCapture, result));
            }
        }
    }

    /// Follows the class, or an instance of it, from the expression `node`.
    fn flow(
        &mut self,
        node: Node<'t>,
        role: Role,
        captures: &mut Vec<(Symbol<'t>, Option<Node<'t>>)>,
    ) {
        if let Some(variable) = node.assigned_symbol() {
            return self.holder(variable, role, Some(node), captures);
        }
        if role == Role::Instance || self.class.contains(node) && node != self.class {
            return;
        }
        match node.as_callee().filter(|it| it.kind() == Kind::New) {
            Some(construction) => {
                construction
                    .arguments()
                    .for_each(|it| self.find_captures(it, Some(construction), captures));
                self.flow(construction, Role::Instance, captures);
            }
            None if self.reflection.uses(node, role).intersects(Uses::PASSED | Uses::CHANGED) => {
                self.hazards.push(Hazard::local(Reason::ClassMutated, node));
            }
            None => {}
        }
    }

    /// Looks at a variable that holds the class or an instance.
    fn holder(
        &mut self,
        variable: Symbol<'t>,
        role: Role,
        trigger: Option<Node<'t>>,
        captures: &mut Vec<(Symbol<'t>, Option<Node<'t>>)>,
    ) {
        if role == Role::Instance || variable.is(SymbolFlags::REASSIGNED) {
            mentions(variable)
                .take(MAX_HISTORY)
                .for_each(|mention| self.write(variable, mention, trigger));
        }
        if role == Role::Class
            && self.seen.insert((variable, Some(self.class)))
            && self.seen.len() <= MAX_CAPTURES
        {
            mentions(variable).for_each(|mention| self.flow(mention, role, captures));
        }
    }

    fn capture(&mut self, variable: Symbol<'t>, trigger: Option<Node<'t>>) {
        let needing = |hazard: Hazard<'t>| Hazard { needs: [hazard.needs[0], trigger], ..hazard };
        let declaration = variable.binding().declaration();
        if declaration.kind() == Kind::Declarator
            && Some(declaration.parts::<2>()[1])
                .map(|it| written_as(it).unwrap_or(it))
                .is_some_and(is_factory_call)
        {
            self.hazards.push(needing(Hazard::certain(Reason::FactoryResult, declaration)));
        }
        if let Some(mention) = mentions(variable).nth(MAX_HISTORY) {
            return self.hazards.push(needing(Hazard::certain(Reason::HistoryLimit, mention)));
        }
        let is_object = holds_object(variable);
        for mention in mentions(variable) {
            if self.inside.iter().chain(&trigger).any(|it| it.contains(mention)) {
                continue;
            }
            self.write(variable, mention, trigger);
            let (owner, is_straight) = mention.owner();
            if mention.as_target().is_some_and(|it| {
                matches!(it.kind(), Kind::Assign(_)) && is_factory_call(it.parts::<2>()[1])
            }) {
                let owner = is_straight.then_some(owner);
                self.hazards.push(Hazard {
                    owner,
                    ..needing(Hazard::local(Reason::FactoryResult, mention.parent()))
                });
            }
            if is_object && escapes(mention) {
                self.hazards.push(needing(Hazard::local(Reason::CaptureEscapes, mention)));
            }
        }
    }

    /// Notes `mention` if it writes or mutates its variable other than straight-line.
    fn write(&mut self, variable: Symbol<'t>, mention: Node<'t>, trigger: Option<Node<'t>>) {
        let outermost = mention.outermost_access();
        let mutates =
            outermost.as_callee().filter(|_| outermost.accessed_name().is_some_and(is_mutator));
        let Some(write) = outermost.as_target().or(mutates) else { return };
        let (owner, is_straight) = write.owner();
        let is_in_class = write.ancestors().any(|it| it.kind() == Kind::Class);
        if !is_in_class && (!is_straight || owner != variable.binding().owner().0) {
            let owner = is_straight.then_some(owner);
            self.hazards.push(Hazard {
                reason: Reason::DynamicWrite,
                at: write,
                needs: [Some(write), trigger],
                owner,
            });
        }
    }
}

fn is_object(node: Node<'_>) -> bool {
    matches!(node.kind(), Kind::Array | Kind::Object | Kind::New)
}

fn holds_object(variable: Symbol<'_>) -> bool {
    let assigned =
        mentions(variable).take(MAX_HISTORY).filter_map(|it| it.as_target()?.children().nth(1));
    let mut values = variable
        .initializer()
        .into_iter()
        .chain(assigned.take(if variable.is(SymbolFlags::REASSIGNED) { usize::MAX } else { 0 }));
    values.any(is_object)
}

/// The expression that a name, or a property of an object literal, was given.
fn written_as(node: Node<'_>) -> Option<Node<'_>> {
    match node.kind() {
        Kind::Identifier => node
            .symbol()?
            .initializer()
            .filter(|it| it.id() < node.id())
            .map(|it| written_as(it).unwrap_or(it)),
        Kind::Member => {
            let object = written_as(node.first()).filter(|it| it.kind() == Kind::Object)?;
            Some(object.children().find(|it| it.key_name() == Some(node.text()))?.parts::<2>()[1])
        }
        _ => None,
    }
}

/// Whether an expression is a call of something other than the language or `vi`.
fn is_factory_call(mut node: Node<'_>) -> bool {
    while matches!(node.kind(), Kind::Await | Kind::Chain) {
        node = node.first();
    }
    let root = node.chain_root();
    node.kind() == Kind::Call
        && !root.kind().is_literal()
        && !matches!(root.kind(), Kind::Array | Kind::Template)
        && !root.external_name().is_some_and(|name| is_builtin(name) || doubles::is_library(name))
}

/// Whether the object that `node` gives is passed on, aliased or stored.
fn escapes(node: Node<'_>) -> bool {
    let parent = node.parent();
    match parent.kind() {
        Kind::Call | Kind::New if parent.first() != node => {
            let callee = parent.first();
            let is_local_class = callee
                .symbol()
                .and_then(Symbol::callable)
                .is_some_and(|it| it.kind() == Kind::Class);
            let only_reads = callee.access_root().external_name().is_some_and(is_builtin)
                && !matches!(
                    callee.accessed_name(),
                    Some(
                        "assign" | "set" | "defineProperty" | "defineProperties" | "deleteProperty"
                    )
                );
            !is_local_class && !only_reads && matcher_of(parent).is_none()
        }
        Kind::Declarator | Kind::Assign(_) => {
            parent.first() != node
                && !matches!(parent.first().kind(), Kind::ObjectPattern | Kind::ArrayPattern)
        }
        Kind::Array | Kind::Object | Kind::Property(_) | Kind::Logical(_) | Kind::Conditional => {
            escapes(parent)
        }
        _ => false,
    }
}
