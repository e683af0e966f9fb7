//! Lowers type-level syntax to one node: a hash, with the names that it mentions as children.
//!
//! The hash takes in the nesting of oxc's nodes and all the text between the names, less layout
//! and separators. So no modifier or operator can be overlooked, whatever syntax is added.

use oxc_ast::{AstKind, ast};
use oxc_ast_visit::Visit;
use oxc_span::{GetSpan, Span};

use super::Lowerer;
use crate::key::Key;
use crate::syntax::Kind;

impl<'a> Lowerer<'a> {
    pub(super) fn types(&mut self, kind: Kind, at: Span, visit: impl FnOnce(&mut Types<'_, 'a>)) {
        let mut hash = Key::default();
        let id = self.node(kind, at, |lowerer| {
            let mut types = Types { lowerer, hash, cursor: at.start };
            visit(&mut types);
            types.text_until(at.end);
            hash = types.hash;
        });
        self.set_bits(id, hash.0);
    }

    pub(super) fn annotation(&mut self, annotation: Option<&'a ast::TSTypeAnnotation<'a>>) {
        if let Some(it) = annotation {
            self.types(Kind::Type, it.span, |types| types.visit_ts_type_annotation(it));
        }
    }

    pub(super) fn type_parameters(
        &mut self,
        list: Option<&'a ast::TSTypeParameterDeclaration<'a>>,
    ) {
        if let Some(it) = list {
            self.types(Kind::Type, it.span, |types| types.visit_ts_type_parameter_declaration(it));
        }
    }

    pub(super) fn type_arguments(
        &mut self,
        list: Option<&'a ast::TSTypeParameterInstantiation<'a>>,
    ) {
        if let Some(it) = list {
            self.types(Kind::TypeArguments, it.span, |types| {
                types.visit_ts_type_parameter_instantiation(it);
            });
        }
    }

    pub(super) fn cast(
        &mut self,
        operator: &str,
        operand: &'a ast::Expression<'a>,
        ty: &'a ast::TSType<'a>,
    ) {
        self.expression(operand);
        self.types(Kind::Type, ty.span(), |types| {
            types.add(operator);
            types.visit_ts_type(ty);
        });
    }

    pub(super) fn non_null(&mut self, assertion: &'a ast::TSNonNullExpression<'a>) {
        self.expression(&assertion.expression);
        self.modifier(Some("!"), Span::sized(assertion.span.end - 1, 1));
    }

    /// The casts around a literal that was lowered as part of something else, as in `-(1 as T)`.
    pub(super) fn wrappers(&mut self, literal: &'a ast::Expression<'a>) {
        if !literal.is_literal() {
            self.types(Kind::Type, literal.span(), |types| types.visit_expression(literal));
        }
    }

    /// A word that only the type checker reads.
    pub(super) fn modifier(&mut self, word: Option<&str>, at: Span) {
        if let Some(word) = word {
            self.bits_leaf(Kind::Type, at, Key::of(word).0);
        }
    }
}

pub(super) struct Types<'l, 'a> {
    lowerer: &'l mut Lowerer<'a>,
    hash: Key,
    /// The text before this offset has been hashed.
    cursor: u32,
}

impl Types<'_, '_> {
    fn add(&mut self, key: impl Into<Key>) {
        self.hash = self.hash.then(key);
    }

    fn text_until(&mut self, end: u32) {
        let source = self.lowerer.source.as_bytes();
        while self.cursor < end {
            match source[self.cursor as usize] {
                b' ' | b'\t' | b'\r' | b'\n' | b',' | b';' | b'|' | b'&' | b'(' | b')' => {}
                b'/' => self.cursor = self.comment_end().unwrap_or(self.cursor + 1) - 1,
                byte => self.add(u64::from(byte)),
            }
            self.cursor += 1;
        }
    }

    fn comment_end(&self) -> Option<u32> {
        let comments = &self.lowerer.tree.comments;
        let index = comments.binary_search_by_key(&self.cursor, |comment| comment.start).ok()?;
        Some(comments[index].end)
    }

    /// Hashes `meaning` in place of the text at `span`.
    fn replace(&mut self, span: Span, meaning: impl Into<Key>) {
        self.text_until(span.start);
        self.cursor = self.cursor.max(span.end);
        self.add(meaning);
    }
}

impl<'a> Visit<'a> for Types<'_, 'a> {
    fn enter_node(&mut self, kind: AstKind<'a>) {
        self.text_until(kind.span().start);
        self.add(kind.ty() as u64 + 256);
    }

    fn leave_node(&mut self, _: AstKind<'a>) {
        self.add(0);
    }

    fn visit_identifier_reference(&mut self, it: &ast::IdentifierReference<'a>) {
        self.replace(it.span, 1);
        self.lowerer.reference(it);
    }

    fn visit_binding_identifier(&mut self, it: &ast::BindingIdentifier<'a>) {
        self.replace(it.span, 2);
        self.lowerer.binding(it, self.lowerer.scopes);
    }

    fn visit_string_literal(&mut self, it: &ast::StringLiteral<'a>) {
        self.replace(it.span, it.value.as_str());
    }

    fn visit_template_element(&mut self, it: &ast::TemplateElement<'a>) {
        self.add(it.value.raw.as_str());
    }

    fn visit_ts_import_type(&mut self, it: &ast::TSImportType<'a>) {
        self.replace(it.source.span, 3);
        self.lowerer.text_leaf(Kind::Specifier, it.source.span, &it.source.value);
        if let Some(arguments) = &it.type_arguments {
            self.visit_ts_type_parameter_instantiation(arguments);
        }
    }
}
