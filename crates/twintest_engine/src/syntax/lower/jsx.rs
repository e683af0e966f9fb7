//! Lowers JSX, with its text trimmed and decoded as its compiler does.

use oxc_allocator::Allocator;
use oxc_ast::ast::{self, JSXExpression};
use oxc_ast::match_expression;
use oxc_span::{GetSpan, Span};
use oxc_syntax::xml_entities::decode_entities;

use super::Lowerer;
use crate::syntax::{Flags, Kind, PropertyKind};

impl<'a> Lowerer<'a> {
    pub(super) fn jsx_element(&mut self, element: &'a ast::JSXElement<'a>) {
        let opening = &element.opening_element;
        self.node(Kind::Jsx, element.span, |this| {
            this.jsx_tag(&opening.name);
            this.type_arguments(opening.type_arguments.as_deref());
            this.node(Kind::Object, opening.span, |this| {
                opening.attributes.iter().for_each(|it| this.jsx_attribute(it));
            });
            element.children.iter().for_each(|it| this.jsx_child(it));
        });
    }

    pub(super) fn jsx_fragment(&mut self, fragment: &'a ast::JSXFragment<'a>) {
        self.node(Kind::Jsx, fragment.span, |this| {
            this.empty();
            this.bits_leaf(Kind::Object, fragment.opening_fragment.span, 0);
            fragment.children.iter().for_each(|it| this.jsx_child(it));
        });
    }

    fn jsx_tag(&mut self, tag: &'a ast::JSXElementName<'a>) {
        use ast::JSXElementName as N;
        match tag {
            N::Identifier(_) | N::NamespacedName(_) => self.jsx_key(tag.span()),
            N::IdentifierReference(it) => self.reference(it),
            N::MemberExpression(it) => self.jsx_member(it),
            N::ThisExpression(it) => self.bits_leaf(Kind::This, it.span, 0),
        }
    }

    fn jsx_key(&mut self, at: Span) {
        self.text_leaf(Kind::Key, at, at.source_text(self.source));
    }

    fn jsx_member(&mut self, member: &'a ast::JSXMemberExpression<'a>) {
        use ast::JSXMemberExpressionObject as O;
        let id = self.node(Kind::Member, member.span, |this| match &member.object {
            O::IdentifierReference(it) => this.reference(it),
            O::MemberExpression(it) => this.jsx_member(it),
            O::ThisExpression(it) => this.bits_leaf(Kind::This, it.span, 0),
        });
        self.set_text(id, &member.property.name);
    }

    fn jsx_attribute(&mut self, attribute: &'a ast::JSXAttributeItem<'a>) {
        use ast::JSXAttributeValue as V;
        let attribute = match attribute {
            ast::JSXAttributeItem::Attribute(it) => it,
            ast::JSXAttributeItem::SpreadAttribute(it) => {
                return self.unary(Kind::Spread, it.span, &it.argument);
            }
        };
        self.node(Kind::Property(PropertyKind::Value), attribute.span, |this| {
            this.jsx_key(attribute.name.span());
            this.optional(attribute.value.as_ref(), |this, value| match value {
                V::StringLiteral(it) => this.jsx_text(it.span, &it.value.replace("\r\n", "\n")),
                V::ExpressionContainer(it) => {
                    this.optional(it.expression.as_expression(), Self::expression);
                }
                V::Element(it) => this.jsx_element(it),
                V::Fragment(it) => this.jsx_fragment(it),
            });
        });
    }

    fn jsx_child(&mut self, child: &'a ast::JSXChild<'a>) {
        match child {
            ast::JSXChild::Text(it) => {
                let text = trim_lines(&it.value);
                if !text.is_empty() {
                    self.jsx_text(it.span, &text);
                }
            }
            ast::JSXChild::Element(it) => self.jsx_element(it),
            ast::JSXChild::Fragment(it) => self.jsx_fragment(it),
            ast::JSXChild::ExpressionContainer(it) => match &it.expression {
                JSXExpression::EmptyExpression(_) => {}
                value @ match_expression!(JSXExpression) => self.expression(value.to_expression()),
            },
            ast::JSXChild::Spread(it) => self.unary(Kind::Spread, it.span, &it.expression),
        }
    }

    fn jsx_text(&mut self, at: Span, text: &str) {
        let (allocator, mut decoded) = (Allocator::new(), None);
        decode_entities(text, &mut decoded, text.len(), &allocator);
        let id = self.text_leaf(Kind::String, at, decoded.as_ref().map_or(text, |it| it.as_str()));
        self.mark(id, Flags::JSX_TEXT);
    }
}

/// Spaces that touch a line break go, and the lines that are left are joined with one space.
fn trim_lines(text: &str) -> String {
    let last = text.matches(['\n', '\r']).count();
    let lines = text.split(['\n', '\r']).enumerate().map(|(index, line)| {
        let line = if index > 0 { line.trim_start_matches([' ', '\t']) } else { line };
        if index < last { line.trim_end_matches([' ', '\t']) } else { line }
    });
    lines.filter(|line| !line.is_empty()).collect::<Vec<_>>().join(" ")
}
