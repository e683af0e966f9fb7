//! Lowers expressions.

use oxc_ast::ast::{self, Argument, ChainElement, Expression as E};
use oxc_ast::{match_expression, match_member_expression};
use oxc_span::{GetSpan, Span};
use oxc_syntax::number::ToJsString;
use oxc_syntax::operator::{BinaryOperator, UnaryOperator};

use super::{Lowerer, flag};
use crate::syntax::{Flags, Kind, PropertyKind};

impl<'a> Lowerer<'a> {
    pub(super) fn expression(&mut self, expression: &'a E<'a>) {
        let at = expression.span();
        match expression {
            E::Identifier(it) => self.reference(it),
            E::StringLiteral(it) => self.string(Kind::String, at, &it.value, it.lone_surrogates),
            E::NumericLiteral(it) => self.number(at, it.value),
            E::BooleanLiteral(it) => self.bits_leaf(Kind::Boolean, at, it.value.into()),
            E::NullLiteral(_) => self.bits_leaf(Kind::Null, at, 0),
            E::BigIntLiteral(it) => self.string(Kind::BigInt, at, &it.value, false),
            E::RegExpLiteral(it) => self.string(Kind::Regex, at, &it.regex.to_string(), false),
            E::ThisExpression(_) => self.bits_leaf(Kind::This, at, 0),
            E::Super(_) => self.bits_leaf(Kind::Super, at, 0),
            E::ImportMeta(_) => self.bits_leaf(Kind::ImportMeta, at, 0),
            E::NewTarget(_) => self.bits_leaf(Kind::NewTarget, at, 0),
            E::TemplateLiteral(it) => match it.quasis.as_slice() {
                [only] => self.quasi(Kind::String, at, only),
                _ => self.template(it, |this, part| this.quasi(Kind::Quasi, part.span, part)),
            },
            E::TaggedTemplateExpression(it) => {
                self.node(Kind::Tagged, at, |this| {
                    this.expression(&it.tag);
                    this.type_arguments(it.type_arguments.as_deref());
                    this.template(&it.quasi, |this, part| {
                        this.string(Kind::Quasi, part.span, &part.value.raw, false);
                    });
                });
            }
            E::ArrayExpression(it) => self.array(it),
            E::ObjectExpression(it) => self.object(it),
            E::ArrowFunctionExpression(it) => self.arrow(it),
            E::FunctionExpression(it) => self.function(it),
            E::ClassExpression(it) => self.class(it),
            match_member_expression!(E) => self.member(expression.to_member_expression()),
            E::CallExpression(it) => self.call(it),
            E::NewExpression(it) => {
                self.node(Kind::New, at, |this| {
                    this.expression(&it.callee);
                    this.type_arguments(it.type_arguments.as_deref());
                    this.arguments(&it.arguments);
                });
            }
            E::V8IntrinsicExpression(it) => {
                self.node(Kind::Call, at, |this| {
                    this.string(Kind::Global, it.name.span, &format!("%{}", it.name.name), false);
                    this.arguments(&it.arguments);
                });
            }
            E::ImportExpression(it) => {
                self.node(Kind::DynamicImport, at, |this| {
                    this.expression(&it.source);
                    this.optional(it.options.as_ref(), Self::expression);
                });
            }
            E::ChainExpression(it) => {
                self.node(Kind::Chain, at, |this| match &it.expression {
                    ChainElement::CallExpression(it) => this.call(it),
                    ChainElement::TSNonNullExpression(it) => this.non_null(it),
                    member @ match_member_expression!(ChainElement) => {
                        this.member(member.to_member_expression());
                    }
                });
            }
            E::UnaryExpression(it) => match (it.operator, it.argument.get_inner_expression()) {
                (UnaryOperator::UnaryNegation, E::NumericLiteral(number)) => {
                    self.number(at, -number.value);
                    self.wrappers(&it.argument);
                }
                _ => self.unary(Kind::Unary(it.operator), at, &it.argument),
            },
            E::UpdateExpression(it) => {
                let id = self.node(Kind::Update(it.operator), at, |this| {
                    this.simple_target(&it.argument);
                });
                self.mark(id, flag(Flags::PREFIX, it.prefix));
            }
            E::BinaryExpression(it) => {
                self.list(Kind::Binary(it.operator), at, [&it.left, &it.right])
            }
            E::LogicalExpression(it) => {
                self.list(Kind::Logical(it.operator), at, [&it.left, &it.right])
            }
            E::PrivateInExpression(it) => {
                self.node(Kind::Binary(BinaryOperator::In), at, |this| {
                    this.private_name(&it.left);
                    this.expression(&it.right);
                });
            }
            E::AssignmentExpression(it) => {
                self.node(Kind::Assign(it.operator), at, |this| {
                    this.target(&it.left);
                    this.expression(&it.right);
                });
            }
            E::ConditionalExpression(it) => {
                self.list(Kind::Conditional, at, [&it.test, &it.consequent, &it.alternate]);
            }
            E::SequenceExpression(it) => self.list(Kind::Sequence, at, &it.expressions),
            E::AwaitExpression(it) => self.unary(Kind::Await, at, &it.argument),
            E::YieldExpression(it) => {
                let id = self.node(Kind::Yield, at, |this| {
                    this.optional(it.argument.as_ref(), Self::expression);
                });
                self.mark(id, flag(Flags::GENERATOR, it.delegate));
            }
            E::ParenthesizedExpression(it) => self.expression(&it.expression),
            E::JSXElement(it) => self.jsx_element(it),
            E::JSXFragment(it) => self.jsx_fragment(it),
            E::TSAsExpression(it) => self.cast("as", &it.expression, &it.type_annotation),
            E::TSTypeAssertion(it) => self.cast("as", &it.expression, &it.type_annotation),
            E::TSSatisfiesExpression(it) => {
                self.cast("satisfies", &it.expression, &it.type_annotation)
            }
            E::TSNonNullExpression(it) => self.non_null(it),
            E::TSInstantiationExpression(it) => {
                self.expression(&it.expression);
                self.type_arguments(Some(&it.type_arguments));
            }
        }
    }

    pub(super) fn unary(&mut self, kind: Kind, at: Span, operand: &'a E<'a>) {
        self.list(kind, at, [operand]);
    }

    fn list(&mut self, kind: Kind, at: Span, operands: impl IntoIterator<Item = &'a E<'a>>) {
        self.node(kind, at, |this| operands.into_iter().for_each(|it| this.expression(it)));
    }

    fn string(&mut self, kind: Kind, at: Span, text: &str, lone_surrogates: bool) {
        let id = self.text_leaf(kind, at, text);
        self.mark(id, flag(Flags::LONE_SURROGATES, lone_surrogates));
    }

    fn quasi(&mut self, kind: Kind, at: Span, part: &ast::TemplateElement<'a>) {
        self.string(kind, at, &part.value.cooked.unwrap_or(part.value.raw), part.lone_surrogates);
    }

    fn template(
        &mut self,
        template: &'a ast::TemplateLiteral<'a>,
        quasi: impl Fn(&mut Self, &ast::TemplateElement<'a>),
    ) {
        self.node(Kind::Template, template.span, |this| {
            for (index, part) in template.quasis.iter().enumerate() {
                quasi(this, part);
                template.expressions.get(index).into_iter().for_each(|it| this.expression(it));
            }
        });
    }

    fn array(&mut self, array: &'a ast::ArrayExpression<'a>) {
        use ast::ArrayExpressionElement as A;
        self.node(Kind::Array, array.span, |this| {
            for element in &array.elements {
                match element {
                    A::SpreadElement(it) => this.unary(Kind::Spread, it.span, &it.argument),
                    A::Elision(_) => this.empty(),
                    match_expression!(A) => this.expression(element.to_expression()),
                }
            }
        });
    }

    fn object(&mut self, object: &'a ast::ObjectExpression<'a>) {
        self.node(Kind::Object, object.span, |this| {
            for entry in &object.properties {
                match entry {
                    ast::ObjectPropertyKind::ObjectProperty(it) => this.object_property(it),
                    ast::ObjectPropertyKind::SpreadProperty(it) => {
                        this.unary(Kind::Spread, it.span, &it.argument);
                    }
                }
            }
        });
    }

    fn object_property(&mut self, property: &'a ast::ObjectProperty<'a>) {
        let kind = match property.kind {
            ast::PropertyKind::Init if property.method => PropertyKind::Method,
            ast::PropertyKind::Init => PropertyKind::Value,
            ast::PropertyKind::Get => PropertyKind::Get,
            ast::PropertyKind::Set => PropertyKind::Set,
        };
        let id = self.property(kind, property.span, &property.key, property.computed, |this| {
            this.expression(&property.value);
        });
        // Only the long form of `__proto__` sets the prototype, so the short one is a computed key.
        let plain_proto = property.shorthand && property.key.is_specific_id("__proto__");
        self.mark(
            id,
            flag(Flags::SHORTHAND, property.shorthand) | flag(Flags::COMPUTED, plain_proto),
        );
    }

    pub(super) fn property(
        &mut self,
        kind: PropertyKind,
        at: Span,
        key: &'a ast::PropertyKey<'a>,
        computed: bool,
        value: impl FnOnce(&mut Self),
    ) -> u32 {
        let id = self.node(Kind::Property(kind), at, |this| {
            this.key(key, computed);
            value(this);
        });
        self.mark(id, flag(Flags::COMPUTED, computed));
        id
    }

    fn key(&mut self, key: &'a ast::PropertyKey<'a>, computed: bool) {
        use ast::PropertyKey as K;
        let at = key.span();
        match key {
            K::StaticIdentifier(it) => self.string(Kind::Key, at, &it.name, false),
            K::PrivateIdentifier(it) => self.private_name(it),
            K::StringLiteral(it) if !computed => {
                self.string(Kind::Key, at, &it.value, it.lone_surrogates)
            }
            K::NumericLiteral(it) if !computed => {
                self.string(Kind::Key, at, &it.value.to_js_string(), false)
            }
            match_expression!(K) => self.expression(key.to_expression()),
        }
    }

    pub(super) fn member(&mut self, member: &'a ast::MemberExpression<'a>) {
        use ast::MemberExpression as M;
        let at = member.span();
        let id = match member {
            M::StaticMemberExpression(it) => {
                let id = self.node(Kind::Member, at, |this| this.expression(&it.object));
                self.set_text(id, &it.property.name);
                id
            }
            M::ComputedMemberExpression(it) => self.node(Kind::Index, at, |this| {
                this.expression(&it.object);
                this.expression(&it.expression);
            }),
            M::PrivateFieldExpression(it) => self.node(Kind::Index, at, |this| {
                this.expression(&it.object);
                this.private_name(&it.field);
            }),
        };
        self.mark(id, flag(Flags::OPTIONAL, member.optional()));
    }

    fn call(&mut self, call: &'a ast::CallExpression<'a>) {
        let id = self.node(Kind::Call, call.span, |this| {
            this.expression(&call.callee);
            this.type_arguments(call.type_arguments.as_deref());
            this.arguments(&call.arguments);
        });
        self.mark(id, flag(Flags::OPTIONAL, call.optional));
    }

    fn arguments(&mut self, arguments: &'a [Argument<'a>]) {
        for argument in arguments {
            match argument {
                Argument::SpreadElement(it) => self.unary(Kind::Spread, it.span, &it.argument),
                match_expression!(Argument) => self.expression(argument.to_expression()),
            }
        }
    }
}
