//! Writes copies of a test. It uses oxc directly, so it shares no code with what it checks.

use std::path::Path;

use oxc_allocator::Allocator;
use oxc_ast::ast::*;
use oxc_ast_visit::{Visit, walk};
use oxc_parser::{ParseOptions, Parser};
use oxc_semantic::{Scoping, SemanticBuilder, SymbolId};
use oxc_span::{GetSpan, SourceType, Span};
use oxc_syntax::scope::ScopeFlags;
use rustc_hash::FxHashSet;

/// Three copies of one statement, each under a new title if the title is a plain string.
pub(crate) struct Copies {
    /// Where the statement ends.
    pub(crate) end: usize,
    /// Every local has a new name.
    pub(crate) renamed: String,
    /// Every local has a new name, apart from functions and classes.
    pub(crate) data_renamed: String,
    /// One token of the callback is changed. `None` if it has no token to change.
    pub(crate) changed: Option<String>,
}

/// Copies the statement that consists of the call at `span`. `choice` picks the token to change.
pub(crate) fn copies(path: &Path, text: &str, span: Span, choice: usize) -> Option<Copies> {
    let allocator = Allocator::new();
    let source_type = SourceType::from_path(path).ok()?;
    let source_type =
        if source_type.is_typescript() { source_type } else { source_type.with_jsx(true) };
    let options = ParseOptions { preserve_parens: false, ..ParseOptions::default() };
    let program = Parser::new(&allocator, text, source_type).with_options(options).parse().program;
    let semantic = SemanticBuilder::new().build(&program).semantic;

    let mut finder = Finder { span, found: None, tokens: Tokens::new(semantic.scoping()) };
    finder.visit_program(&program);
    let Finder { found, tokens, .. } = finder;
    let (statement, title) = found?;
    let copy = |edits: Vec<Edit>| edited(text, statement, edits.into_iter().chain(title.clone()));
    let change = tokens.changes.get(choice % tokens.changes.len().max(1));
    Some(Copies {
        end: statement.end as usize,
        renamed: copy(tokens.renames(&FxHashSet::default())),
        data_renamed: copy(tokens.renames(&tokens.callables)),
        changed: change.map(|change| copy(vec![change.clone()])),
    })
}

type Edit = (Span, String);

fn edited(text: &str, within: Span, edits: impl Iterator<Item = Edit>) -> String {
    let mut edits: Vec<_> = edits.collect();
    edits.sort_by_key(|(span, _)| std::cmp::Reverse(span.start));
    let mut copy = within.source_text(text).to_owned();
    for (span, new) in edits {
        let range = (span.start - within.start) as usize..(span.end - within.start) as usize;
        copy.replace_range(range, &new);
    }
    copy
}

fn lengthened(string: &StringLiteral, suffix: &str) -> Edit {
    (Span::empty(string.span.end - 1), suffix.to_owned())
}

struct Finder<'s> {
    span: Span,
    /// The statement, and the edit that gives it a new title.
    found: Option<(Span, Option<Edit>)>,
    tokens: Tokens<'s>,
}

impl<'a> Visit<'a> for Finder<'_> {
    fn visit_statements(&mut self, statements: &oxc_allocator::Vec<'a, Statement<'a>>) {
        let span = self.span;
        for statement in statements.iter().filter(|it| it.span().contains_inclusive(span)) {
            if let Statement::ExpressionStatement(statement) = statement
                && let Expression::CallExpression(call) = &statement.expression
                && call.span == self.span
            {
                let title = match call.arguments.first() {
                    Some(Argument::StringLiteral(title)) => Some(lengthened(title, " again")),
                    _ => None,
                };
                self.found = Some((statement.span, title));
                let arguments = call.arguments.iter().filter_map(Argument::as_expression);
                arguments
                    .filter(|it| it.is_function())
                    .for_each(|it| self.tokens.visit_expression(it));
            } else {
                self.visit_statement(statement);
            }
        }
    }
}

/// What can be renamed and changed in a callback.
struct Tokens<'s> {
    scoping: &'s Scoping,
    locals: FxHashSet<SymbolId>,
    callables: FxHashSet<SymbolId>,
    /// Parameter properties, whose names are keys.
    fields: FxHashSet<SymbolId>,
    mentions: Vec<(Span, SymbolId)>,
    /// Where a name also serves as a key.
    shorthands: FxHashSet<u32>,
    changes: Vec<Edit>,
}

impl<'s> Tokens<'s> {
    fn new(scoping: &'s Scoping) -> Self {
        let (locals, callables, fields, mentions, shorthands, changes) = Default::default();
        Tokens { scoping, locals, callables, fields, mentions, shorthands, changes }
    }

    fn renames(&self, spared: &FxHashSet<SymbolId>) -> Vec<Edit> {
        let is_renamed =
            |id| self.locals.contains(id) && !self.fields.contains(id) && !spared.contains(id);
        let rename = |&(span, id): &(Span, SymbolId)| {
            let name = self.scoping.symbol_name(id);
            let is_key = self.shorthands.contains(&span.start);
            (span, if is_key { format!("{name}: {name}_copy") } else { format!("{name}_copy") })
        };
        self.mentions.iter().filter(|(_, id)| is_renamed(id)).map(rename).collect()
    }

    fn change_operator(&mut self, left: Span, right: Span, old: &str, new: [&str; 2]) {
        // A parenthesis or a comment between the operands would be lost.
        if right.start - left.end == old.len() as u32 + 2 {
            let new = if old == new[0] { new[1] } else { new[0] };
            self.changes.push((Span::new(left.end + 1, right.start - 1), new.to_owned()));
        }
    }
}

impl<'a> Visit<'a> for Tokens<'_> {
    fn visit_binding_identifier(&mut self, it: &BindingIdentifier<'a>) {
        let Some(id) = it.symbol_id.get() else { return };
        self.locals.insert(id);
        self.mentions.push((it.span, id));
    }

    fn visit_identifier_reference(&mut self, it: &IdentifierReference<'a>) {
        let id = it.reference_id.get().and_then(|id| self.scoping.get_reference(id).symbol_id());
        self.mentions.extend(id.map(|id| (it.span, id)));
    }

    fn visit_function(&mut self, it: &Function<'a>, flags: ScopeFlags) {
        self.callables.extend(it.id.as_ref().map(BindingIdentifier::symbol_id));
        walk::walk_function(self, it, flags);
    }

    fn visit_class(&mut self, it: &Class<'a>) {
        self.callables.extend(it.id.as_ref().map(BindingIdentifier::symbol_id));
        walk::walk_class(self, it);
    }

    fn visit_variable_declarator(&mut self, it: &VariableDeclarator<'a>) {
        let init = it.init.as_ref().map(Expression::get_inner_expression);
        if init.is_some_and(Expression::is_anonymous_function_definition) {
            self.callables.extend(it.id.get_binding_identifier().map(|id| id.symbol_id()));
        }
        walk::walk_variable_declarator(self, it);
    }

    fn visit_formal_parameter(&mut self, it: &FormalParameter<'a>) {
        let field = it.pattern.get_binding_identifier().filter(|_| it.has_modifier());
        self.fields.extend(field.map(|id| id.symbol_id()));
        walk::walk_formal_parameter(self, it);
    }

    fn visit_object_property(&mut self, it: &ObjectProperty<'a>) {
        self.shorthands.extend(it.shorthand.then_some(it.span.start));
        walk::walk_object_property(self, it);
    }

    fn visit_binding_property(&mut self, it: &BindingProperty<'a>) {
        self.shorthands.extend(it.shorthand.then_some(it.span.start));
        walk::walk_binding_property(self, it);
    }

    fn visit_assignment_target_property_identifier(
        &mut self,
        it: &AssignmentTargetPropertyIdentifier<'a>,
    ) {
        self.shorthands.insert(it.span.start);
        walk::walk_assignment_target_property_identifier(self, it);
    }

    /// Types are erased in most tests, so only expressions are changed.
    fn visit_expression(&mut self, it: &Expression<'a>) {
        match it {
            Expression::StringLiteral(it) => self.changes.push(lengthened(it, "x")),
            Expression::NumericLiteral(it) => {
                self.changes.push((it.span, if it.value == 7.0 { "8" } else { "7" }.to_owned()));
            }
            Expression::BooleanLiteral(it) => self.changes.push((it.span, (!it.value).to_string())),
            Expression::StaticMemberExpression(it) => {
                self.changes.push((Span::empty(it.property.span.end), "X".to_owned()));
            }
            Expression::BinaryExpression(it) => {
                self.change_operator(
                    it.left.span(),
                    it.right.span(),
                    it.operator.as_str(),
                    ["+", "-"],
                );
            }
            _ => {}
        }
        walk::walk_expression(self, it);
    }
}
