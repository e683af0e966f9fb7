//! Lowers functions and classes.

use oxc_ast::ast::{self, ArrowFunctionBody};
use oxc_ast::match_expression;
use oxc_ast_visit::Visit;
use oxc_span::GetSpan;

use super::{Lowerer, flag};
use crate::syntax::{Flags, Kind, PropertyKind};

impl<'a> Lowerer<'a> {
    pub(super) fn function(&mut self, function: &'a ast::Function<'a>) {
        let (outer, declared) = (self.scopes, function.is_declaration() && function.id.is_some());
        let id = self.scope(Kind::Function, function.span, |this| {
            this.optional(function.id.as_ref(), |this, name| {
                this.binding(name, if declared { outer } else { this.scopes });
            });
            this.type_parameters(function.type_parameters.as_deref());
            if let Some(it) = &function.this_param {
                this.types(Kind::Type, it.span, |types| types.visit_ts_this_parameter(it));
            }
            this.parameters(&function.params);
            this.annotation(function.return_type.as_deref());
            this.optional(function.body.as_deref(), Self::function_body);
        });
        self.mark(
            id,
            flag(Flags::ASYNC, function.r#async) | flag(Flags::GENERATOR, function.generator),
        );
        self.mark(id, flag(Flags::DECLARATION, declared));
    }

    pub(super) fn arrow(&mut self, arrow: &'a ast::ArrowFunctionExpression<'a>) {
        let id = self.scope(Kind::Function, arrow.span, |this| {
            this.empty();
            this.type_parameters(arrow.type_parameters.as_deref());
            this.parameters(&arrow.params);
            this.annotation(arrow.return_type.as_deref());
            match &arrow.body {
                ArrowFunctionBody::FunctionBody(it) => this.function_body(it),
                body @ match_expression!(ArrowFunctionBody) => {
                    let (at, value) = (body.span(), body.to_expression());
                    this.node(Kind::Block, at, |this| this.unary(Kind::Return, at, value));
                }
            }
        });
        self.mark(id, Flags::ARROW | flag(Flags::ASYNC, arrow.r#async));
    }

    /// The function, not this block, owns the names that are declared in it.
    fn function_body(&mut self, body: &'a ast::FunctionBody<'a>) {
        self.node(Kind::Block, body.span, |this| {
            for directive in &body.directives {
                this.text_leaf(Kind::Directive, directive.span, &directive.directive);
            }
            this.statements(&body.statements);
        });
    }

    fn parameters(&mut self, parameters: &'a ast::FormalParameters<'a>) {
        self.node(Kind::Parameters, parameters.span, |this| {
            for it in &parameters.items {
                let pattern = |this: &mut Self| {
                    this.with_default(it.span, it.initializer.as_deref(), |this| {
                        this.pattern(&it.pattern)
                    });
                };
                match it.pattern.get_identifier_name().filter(|_| it.has_modifier()) {
                    Some(name) => {
                        let id = this.node(Kind::ParameterProperty, it.span, pattern);
                        this.set_text(id, &name);
                    }
                    None => pattern(this),
                }
                this.modifier(it.optional.then_some("?"), it.span);
                this.modifier(it.readonly.then_some("readonly"), it.span);
                this.modifier(it.accessibility.map(|it| it.as_str()), it.span);
                this.annotation(it.type_annotation.as_deref());
            }
            if let Some(it) = &parameters.rest {
                this.rest(&it.rest);
                this.annotation(it.type_annotation.as_deref());
            }
        });
    }

    pub(super) fn class(&mut self, class: &'a ast::Class<'a>) {
        let enclosing_names = self.private_names.len();
        for key in class.body.body.iter().filter_map(ast::ClassElement::property_key) {
            if let ast::PropertyKey::PrivateIdentifier(it) = key {
                let symbol = self.new_symbol();
                self.private_names.push((it.name.as_str(), symbol));
            }
        }
        let (outer, declared) = (self.scopes, class.is_declaration() && class.id.is_some());
        let id = self.scope(Kind::Class, class.span, |this| {
            this.optional(class.id.as_ref(), |this, name| {
                this.binding(name, if declared { outer } else { this.scopes });
            });
            this.modifier(class.r#abstract.then_some("abstract"), class.span);
            this.type_parameters(class.type_parameters.as_deref());
            this.optional(class.heritage.as_ref(), |this, heritage| {
                this.expression(&heritage.expression);
                if let Some(it) = &heritage.type_arguments {
                    this.types(Kind::Type, it.span, |types| {
                        types.visit_ts_type_parameter_instantiation(it)
                    });
                }
            });
            for it in &class.implements {
                this.types(Kind::Type, it.span, |types| types.visit_ts_class_implements(it));
            }
            this.decorators(&class.decorators);
            class.body.body.iter().for_each(|it| this.class_element(it));
        });
        self.mark(id, flag(Flags::DECLARATION, declared));
        self.private_names.truncate(enclosing_names);
    }

    fn class_element(&mut self, element: &'a ast::ClassElement<'a>) {
        use ast::ClassElement as C;
        let at = element.span();
        let id = match element {
            C::StaticBlock(it) => {
                self.scope(Kind::StaticBlock, at, |this| this.statements(&it.body))
            }
            C::MethodDefinition(it) if it.value.body.is_some() => self.method(it),
            C::MethodDefinition(_) | C::TSIndexSignature(_) => {
                return self.types(Kind::Type, at, |types| types.visit_class_element(element));
            }
            C::PropertyDefinition(it) => {
                let id = self.property(PropertyKind::Value, at, &it.key, it.computed, |this| {
                    this.modifier(it.optional.then_some("?"), at);
                    this.modifier(it.readonly.then_some("readonly"), at);
                    this.annotation(it.type_annotation.as_deref());
                    this.optional(it.value.as_ref(), Self::expression);
                    this.decorators(&it.decorators);
                });
                self.mark(id, flag(Flags::AMBIENT, it.declare || element.is_abstract()));
                id
            }
            C::AccessorProperty(it) => {
                self.property(PropertyKind::Accessor, at, &it.key, it.computed, |this| {
                    this.annotation(it.type_annotation.as_deref());
                    this.optional(it.value.as_ref(), Self::expression);
                    this.decorators(&it.decorators);
                })
            }
        };
        self.mark(id, flag(Flags::STATIC, element.r#static()));
        self.modifier(element.accessibility().map(|it| it.as_str()), at);
    }

    fn method(&mut self, method: &'a ast::MethodDefinition<'a>) -> u32 {
        let kind = match method.kind {
            ast::MethodDefinitionKind::Constructor => PropertyKind::Constructor,
            ast::MethodDefinitionKind::Method => PropertyKind::Method,
            ast::MethodDefinitionKind::Get => PropertyKind::Get,
            ast::MethodDefinitionKind::Set => PropertyKind::Set,
        };
        self.property(kind, method.span, &method.key, method.computed, |this| {
            this.function(&method.value);
            this.decorators(&method.decorators);
            let parameters = &method.value.params;
            parameters.items.iter().for_each(|it| this.decorators(&it.decorators));
            parameters.rest.iter().for_each(|it| this.decorators(&it.decorators));
        })
    }

    fn decorators(&mut self, decorators: &'a [ast::Decorator<'a>]) {
        decorators.iter().for_each(|it| self.unary(Kind::Decorator, it.span, &it.expression));
    }

    pub(super) fn private_name(&mut self, name: &ast::PrivateIdentifier<'a>) {
        let spelled = &self.source[name.span.start as usize..name.span.end as usize];
        let declared = self.private_names.iter().rev().find(|(it, _)| *it == name.name.as_str());
        let Some(&(_, symbol)) = declared else {
            self.text_leaf(Kind::Key, name.span, spelled);
            return;
        };
        let id = self.mention(Kind::Private, name.span, symbol);
        let is_key = matches!(self.tree.nodes[self.parent as usize].kind, Kind::Property(_));
        let text = self.intern(spelled);
        let data = &mut self.tree.symbols[symbol.0 as usize];
        if is_key && data.binding == 0 {
            (data.name, data.binding) = (text, id);
        }
    }
}
