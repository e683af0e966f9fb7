//! Lowers the patterns that declare names and those that assign to them, to the same kinds.

use oxc_ast::ast;
use oxc_ast::{match_member_expression, match_simple_assignment_target};
use oxc_span::Span;

use super::{Lowerer, flag};
use crate::syntax::{Flags, Kind, PropertyKind};

impl<'a> Lowerer<'a> {
    pub(super) fn pattern(&mut self, pattern: &'a ast::BindingPattern<'a>) {
        match pattern {
            ast::BindingPattern::BindingIdentifier(it) => _ = self.binding(it, self.scopes),
            ast::BindingPattern::AssignmentPattern(it) => {
                self.with_default(it.span, Some(&it.right), |this| this.pattern(&it.left));
            }
            ast::BindingPattern::ObjectPattern(it) => {
                self.node(Kind::ObjectPattern, it.span, |this| {
                    for it in &it.properties {
                        let id = this.property(
                            PropertyKind::Value,
                            it.span,
                            &it.key,
                            it.computed,
                            |this| {
                                this.pattern(&it.value);
                            },
                        );
                        this.mark(id, flag(Flags::SHORTHAND, it.shorthand));
                    }
                    it.rest.iter().for_each(|rest| this.rest(rest));
                });
            }
            ast::BindingPattern::ArrayPattern(it) => {
                self.node(Kind::ArrayPattern, it.span, |this| {
                    it.elements.iter().for_each(|it| this.optional(it.as_ref(), Self::pattern));
                    it.rest.iter().for_each(|rest| this.rest(rest));
                });
            }
        }
    }

    pub(super) fn rest(&mut self, rest: &'a ast::BindingRestElement<'a>) {
        self.node(Kind::Rest, rest.span, |this| this.pattern(&rest.argument));
    }

    pub(super) fn with_default(
        &mut self,
        at: Span,
        default: Option<&'a ast::Expression<'a>>,
        pattern: impl FnOnce(&mut Self),
    ) {
        let Some(default) = default else { return pattern(self) };
        self.node(Kind::Default, at, |this| {
            pattern(this);
            this.expression(default);
        });
    }

    pub(super) fn target(&mut self, target: &'a ast::AssignmentTarget<'a>) {
        use ast::AssignmentTarget as T;
        match target {
            match_simple_assignment_target!(T) => {
                self.simple_target(target.to_simple_assignment_target())
            }
            T::ArrayAssignmentTarget(it) => {
                self.node(Kind::ArrayPattern, it.span, |this| {
                    it.elements
                        .iter()
                        .for_each(|it| this.optional(it.as_ref(), Self::inner_target));
                    it.rest.iter().for_each(|rest| this.rest_target(rest));
                });
            }
            T::ObjectAssignmentTarget(it) => {
                self.node(Kind::ObjectPattern, it.span, |this| {
                    it.properties.iter().for_each(|it| this.property_target(it));
                    it.rest.iter().for_each(|rest| this.rest_target(rest));
                });
            }
        }
    }

    pub(super) fn simple_target(&mut self, target: &'a ast::SimpleAssignmentTarget<'a>) {
        use ast::SimpleAssignmentTarget as T;
        match target {
            T::AssignmentTargetIdentifier(it) => self.reference(it),
            T::TSAsExpression(it) => self.cast("as", &it.expression, &it.type_annotation),
            T::TSTypeAssertion(it) => self.cast("as", &it.expression, &it.type_annotation),
            T::TSSatisfiesExpression(it) => {
                self.cast("satisfies", &it.expression, &it.type_annotation)
            }
            T::TSNonNullExpression(it) => self.non_null(it),
            match_member_expression!(T) => self.member(target.to_member_expression()),
        }
    }

    fn inner_target(&mut self, target: &'a ast::AssignmentTargetMaybeDefault<'a>) {
        match target {
            ast::AssignmentTargetMaybeDefault::AssignmentTargetWithDefault(it) => {
                self.with_default(it.span, Some(&it.init), |this| this.target(&it.binding));
            }
            target => self.target(target.to_assignment_target()),
        }
    }

    fn property_target(&mut self, property: &'a ast::AssignmentTargetProperty<'a>) {
        match property {
            ast::AssignmentTargetProperty::AssignmentTargetPropertyIdentifier(it) => {
                let id = self.node(Kind::Property(PropertyKind::Value), it.span, |this| {
                    this.text_leaf(Kind::Key, it.binding.span, &it.binding.name);
                    this.with_default(it.span, it.init.as_ref(), |this| {
                        this.reference(&it.binding)
                    });
                });
                self.mark(id, Flags::SHORTHAND);
            }
            ast::AssignmentTargetProperty::AssignmentTargetPropertyProperty(it) => {
                self.property(PropertyKind::Value, it.span, &it.name, it.computed, |this| {
                    this.inner_target(&it.binding);
                });
            }
        }
    }

    fn rest_target(&mut self, rest: &'a ast::AssignmentTargetRest<'a>) {
        self.node(Kind::Rest, rest.span, |this| this.target(&rest.target));
    }
}
