//! Lowers statements, declarations, imports and exports.

use oxc_ast::ast::{self, ForStatementInit, Statement as S};
use oxc_ast::{match_declaration, match_expression, match_module_declaration};
use oxc_ast_visit::Visit;
use oxc_ecmascript::BoundNames;
use oxc_span::{GetSpan, Span};

use super::{Lowerer, flag};
use crate::syntax::{DeclarationKind, Flags, Kind, PropertyKind, SymbolId};

impl<'a> Lowerer<'a> {
    pub(super) fn statements(&mut self, statements: &'a [S<'a>]) {
        for statement in statements.iter().filter(|it| !matches!(it, S::EmptyStatement(_))) {
            self.statement(statement);
        }
    }

    fn statement(&mut self, statement: &'a S<'a>) {
        let at = statement.span();
        match statement {
            S::BlockStatement(it) => self.block(it),
            S::BreakStatement(it) => self.jump(Kind::Break, at, it.label.as_ref()),
            S::ContinueStatement(it) => self.jump(Kind::Continue, at, it.label.as_ref()),
            S::DebuggerStatement(_) => self.bits_leaf(Kind::Debugger, at, 0),
            S::EmptyStatement(_) => self.bits_leaf(Kind::Block, at, 0),
            S::ExpressionStatement(it) => self.unary(Kind::Statement, at, &it.expression),
            S::ThrowStatement(it) => self.unary(Kind::Throw, at, &it.argument),
            S::ReturnStatement(it) => {
                self.node(Kind::Return, at, |this| {
                    this.optional(it.argument.as_ref(), Self::expression);
                });
            }
            S::IfStatement(it) => {
                self.node(Kind::If, at, |this| {
                    this.expression(&it.test);
                    this.statement(&it.consequent);
                    this.optional(it.alternate.as_ref(), Self::statement);
                });
            }
            S::DoWhileStatement(it) => {
                self.scope(Kind::DoWhile, at, |this| {
                    this.statement(&it.body);
                    this.expression(&it.test);
                });
            }
            S::WhileStatement(it) => self.for_loop(at, None, Some(&it.test), None, &it.body),
            S::ForStatement(it) => {
                self.for_loop(at, it.init.as_ref(), it.test.as_ref(), it.update.as_ref(), &it.body);
            }
            S::ForInStatement(it) => {
                _ = self.for_each(Kind::ForIn, at, &it.left, &it.right, &it.body)
            }
            S::ForOfStatement(it) => {
                let id = self.for_each(Kind::ForOf, at, &it.left, &it.right, &it.body);
                self.mark(id, flag(Flags::ASYNC, it.r#await));
            }
            S::LabeledStatement(it) => {
                self.labels.push(it.label.name.as_str());
                self.node(Kind::Labeled, at, |this| this.statement(&it.body));
                self.labels.pop();
            }
            S::SwitchStatement(it) => self.switch(it),
            S::TryStatement(it) => self.try_statement(it),
            S::WithStatement(it) => {
                self.node(Kind::With, at, |this| {
                    this.expression(&it.object);
                    this.statement(&it.body);
                });
            }
            match_declaration!(S) => self.declaration(statement.to_declaration()),
            match_module_declaration!(S) => self.module_item(statement.to_module_declaration()),
        }
    }

    fn block(&mut self, block: &'a ast::BlockStatement<'a>) {
        self.scope(Kind::Block, block.span, |this| this.statements(&block.body));
    }

    fn jump(&mut self, kind: Kind, at: Span, label: Option<&ast::LabelIdentifier<'a>>) {
        let distance = label.and_then(|label| {
            self.labels.iter().rev().position(|name| *name == label.name.as_str())
        });
        self.bits_leaf(kind, at, distance.map_or(0, |distance| distance as u64 + 1));
    }

    fn for_loop(
        &mut self,
        at: Span,
        init: Option<&'a ForStatementInit<'a>>,
        test: Option<&'a ast::Expression<'a>>,
        update: Option<&'a ast::Expression<'a>>,
        body: &'a S<'a>,
    ) {
        self.scope(Kind::For, at, |this| {
            this.optional(init, |this, init| match init {
                ForStatementInit::VariableDeclaration(it) => this.variables(it),
                match_expression!(ForStatementInit) => this.expression(init.to_expression()),
            });
            this.optional(test, Self::expression);
            this.optional(update, Self::expression);
            this.statement(body);
        });
    }

    fn for_each(
        &mut self,
        kind: Kind,
        at: Span,
        left: &'a ast::ForStatementLeft<'a>,
        right: &'a ast::Expression<'a>,
        body: &'a S<'a>,
    ) -> u32 {
        self.scope(kind, at, |this| {
            match left {
                ast::ForStatementLeft::VariableDeclaration(it) => this.variables(it),
                target => this.target(target.to_assignment_target()),
            }
            this.expression(right);
            this.statement(body);
        })
    }

    fn switch(&mut self, switch: &'a ast::SwitchStatement<'a>) {
        self.scope(Kind::Switch, switch.span, |this| {
            this.expression(&switch.discriminant);
            for case in &switch.cases {
                this.node(Kind::Case, case.span, |this| {
                    this.optional(case.test.as_ref(), Self::expression);
                    this.statements(&case.consequent);
                });
            }
        });
    }

    fn try_statement(&mut self, statement: &'a ast::TryStatement<'a>) {
        self.node(Kind::Try, statement.span, |this| {
            this.block(&statement.block);
            this.optional(statement.handler.as_deref(), |this, handler| {
                this.scope(Kind::Catch, handler.span, |this| {
                    this.optional(handler.param.as_ref(), |this, parameter| {
                        this.pattern(&parameter.pattern);
                        this.annotation(parameter.type_annotation.as_deref());
                    });
                    this.block(&handler.body);
                });
            });
            this.optional(statement.finalizer.as_deref(), Self::block);
        });
    }

    fn declaration(&mut self, declaration: &'a ast::Declaration<'a>) {
        use ast::Declaration as D;
        match declaration {
            D::VariableDeclaration(it) if !it.declare => self.variables(it),
            D::FunctionDeclaration(it) if it.body.is_some() => self.function(it),
            D::ClassDeclaration(it) if !it.declare => self.class(it),
            D::TSEnumDeclaration(it) if !it.declare => self.enumeration(it),
            D::TSNamespaceDeclaration(it) if !it.declare => self.namespace(it),
            D::TSImportEqualsDeclaration(it) => self.import_equals(it),
            D::VariableDeclaration(_)
            | D::FunctionDeclaration(_)
            | D::ClassDeclaration(_)
            | D::TSEnumDeclaration(_)
            | D::TSNamespaceDeclaration(_)
            | D::TSTypeAliasDeclaration(_)
            | D::TSInterfaceDeclaration(_)
            | D::TSExternalModuleDeclaration(_)
            | D::TSGlobalDeclaration(_) => {
                self.types(Kind::Type, declaration.span(), |it| it.visit_declaration(declaration));
            }
        }
    }

    fn variables(&mut self, declaration: &'a ast::VariableDeclaration<'a>) {
        let kind = match declaration.kind {
            ast::VariableDeclarationKind::Var => DeclarationKind::Var,
            ast::VariableDeclarationKind::Let => DeclarationKind::Let,
            ast::VariableDeclarationKind::Const => DeclarationKind::Const,
            ast::VariableDeclarationKind::Using => DeclarationKind::Using,
            ast::VariableDeclarationKind::AwaitUsing => DeclarationKind::AwaitUsing,
        };
        self.node(Kind::Declaration(kind), declaration.span, |this| {
            for declarator in &declaration.declarations {
                this.node(Kind::Declarator, declarator.span, |this| {
                    this.pattern(&declarator.id);
                    this.annotation(declarator.type_annotation.as_deref());
                    this.optional(declarator.init.as_ref(), Self::expression);
                });
            }
        });
    }

    /// Lowers what is not written as a `const` but acts as one.
    fn constant(&mut self, at: Span, binding_and_value: impl FnOnce(&mut Self)) {
        self.node(Kind::Declaration(DeclarationKind::Const), at, |this| {
            this.node(Kind::Declarator, at, binding_and_value);
        });
    }

    fn enumeration(&mut self, declaration: &'a ast::TSEnumDeclaration<'a>) {
        self.node(Kind::Enum, declaration.span, |this| {
            this.binding(&declaration.id, this.scopes);
            for member in &declaration.body.members {
                this.node(Kind::Property(PropertyKind::Value), member.span, |this| {
                    this.text_leaf(Kind::Key, member.id.span(), &member.id.static_name());
                    this.optional(member.initializer.as_ref(), Self::expression);
                });
            }
        });
    }

    fn namespace(&mut self, namespace: &'a ast::TSNamespaceDeclaration<'a>) {
        let outer = self.scopes;
        self.scope(Kind::Namespace, namespace.span, |this| {
            this.binding(&namespace.id, outer);
            match &namespace.body {
                ast::TSNamespaceDeclarationBody::TSNamespaceDeclaration(it) => {
                    this.namespace_member(|this| this.namespace(it));
                }
                ast::TSNamespaceDeclarationBody::TSModuleBlock(it) => this.statements(&it.body),
            }
        });
    }

    fn namespace_member(&mut self, lower: impl FnOnce(&mut Self)) {
        let first = self.tree.nodes.len();
        lower(self);
        if let Some(node) = self.tree.nodes[first..].iter_mut().find(|it| !it.kind.is_trivia()) {
            node.flags |= Flags::EXPORTED;
        }
    }

    fn import_equals(&mut self, import: &'a ast::TSImportEqualsDeclaration<'a>) {
        let (at, scopes) = (import.span, self.scopes);
        match &import.module_reference {
            ast::TSModuleReference::ExternalModuleReference(it) => {
                let id = self.import(at, &it.expression, |this| {
                    this.import_name(at, "*", |this| this.binding(&import.id, scopes));
                });
                self.mark(id, flag(Flags::AMBIENT, import.import_kind.is_type()));
            }
            ast::TSModuleReference::IdentifierReference(it) => self.constant(at, |this| {
                this.binding(&import.id, scopes);
                this.reference(it);
            }),
            ast::TSModuleReference::QualifiedName(it) => self.constant(at, |this| {
                this.binding(&import.id, scopes);
                this.qualified_name(it);
            }),
        }
    }

    fn qualified_name(&mut self, name: &'a ast::TSQualifiedName<'a>) {
        let id = self.node(Kind::Member, name.span, |this| match &name.left {
            ast::TSTypeName::IdentifierReference(it) => this.reference(it),
            ast::TSTypeName::QualifiedName(it) => this.qualified_name(it),
            ast::TSTypeName::ThisExpression(it) => this.bits_leaf(Kind::This, it.span, 0),
        });
        self.set_text(id, &name.right.name);
    }

    fn module_item(&mut self, item: &'a ast::ModuleDeclaration<'a>) {
        use ast::ModuleDeclaration as M;
        let at = item.span();
        match item {
            M::ImportDeclaration(it) => self.import_declaration(it),
            M::ExportAllDeclaration(it) => {
                let id = self.import(at, &it.source, |this| match &it.exported {
                    Some(name) => this.reexport(at, "*", &name.name()),
                    None => this.export_star(this.parent),
                });
                self.mark(id, flag(Flags::AMBIENT, it.export_kind.is_type()));
            }
            M::ExportFromDeclaration(it) => {
                let id = self.import(at, &it.source, |this| {
                    for name in &it.specifiers {
                        this.reexport(name.span, &name.local.name(), &name.exported.name());
                    }
                });
                self.mark(id, flag(Flags::AMBIENT, it.export_kind.is_type()));
            }
            M::ExportNamedDeclaration(it) => {
                for name in &it.specifiers {
                    if let ast::ModuleExportName::IdentifierReference(local) = &name.local
                        && let Some(reference) = local.reference_id.get()
                        && let Some(symbol) = self.scoping.get_reference(reference).symbol_id()
                    {
                        self.export(&name.exported.name(), SymbolId(symbol.index() as u32));
                    }
                }
            }
            M::ExportDeclaration(it) if self.scopes.function != 0 => {
                self.namespace_member(|this| this.declaration(&it.declaration));
            }
            M::ExportDeclaration(it) => {
                self.declaration(&it.declaration);
                match &it.declaration {
                    ast::Declaration::VariableDeclaration(it) => {
                        it.bound_names(&mut |name| self.export_binding(&name.name, name));
                    }
                    other => {
                        other.id().into_iter().for_each(|id| self.export_binding(&id.name, id))
                    }
                }
            }
            M::ExportDefaultDeclaration(it) => self.export_default(it),
            M::TSExportAssignment(it) => {
                self.default_value(at, |this| this.expression(&it.expression))
            }
            M::TSNamespaceExportDeclaration(_) => self.types(Kind::Type, at, |_| {}),
        }
    }

    fn import_declaration(&mut self, import: &'a ast::ImportDeclaration<'a>) {
        use ast::ImportDeclarationSpecifier as I;
        let specifiers = || import.specifiers.iter().flatten();
        let id = self.import(import.span, &import.source, |this| {
            for specifier in specifiers() {
                let name = match specifier {
                    I::ImportSpecifier(it) => it.imported.name().as_str(),
                    I::ImportDefaultSpecifier(_) => "default",
                    I::ImportNamespaceSpecifier(_) => "*",
                };
                this.import_name(specifier.span(), name, |this| {
                    this.binding(specifier.local(), this.scopes)
                });
            }
        });
        let mut references = specifiers()
            .filter_map(|specifier| specifier.local().symbol_id.get())
            .flat_map(|symbol| self.scoping.get_resolved_references(symbol));
        let unused = import.specifiers.is_some() && !references.any(|it| it.is_value());
        self.mark(
            id,
            flag(Flags::UNUSED, unused) | flag(Flags::AMBIENT, import.import_kind.is_type()),
        );
    }

    fn import(
        &mut self,
        at: Span,
        source: &ast::StringLiteral,
        names: impl FnOnce(&mut Self),
    ) -> u32 {
        self.node(Kind::Import, at, |this| {
            this.text_leaf(Kind::Specifier, source.span, &source.value);
            names(this);
        })
    }

    fn import_name(&mut self, at: Span, name: &str, binding: impl FnOnce(&mut Self) -> SymbolId) {
        let id = self.node(Kind::ImportName, at, |this| _ = binding(this));
        self.set_text(id, name);
    }

    fn reexport(&mut self, at: Span, imported: &str, exported: &str) {
        self.import_name(at, imported, |this| {
            let symbol = this.synthetic_binding(at, exported);
            this.export(exported, symbol);
            symbol
        });
    }

    fn export_binding(&mut self, name: &str, binding: &ast::BindingIdentifier<'a>) {
        if let Some(symbol) = binding.symbol_id.get() {
            self.export(name, SymbolId(symbol.index() as u32));
        }
    }

    fn export_default(&mut self, export: &'a ast::ExportDefaultDeclaration<'a>) {
        use ast::ExportDefaultDeclarationKind as K;
        let at = export.span;
        match &export.declaration {
            K::FunctionDeclaration(it) if it.body.is_none() => self.types(Kind::Type, at, |_| {}),
            K::FunctionDeclaration(it) => match &it.id {
                Some(name) => {
                    self.function(it);
                    self.export_binding("default", name);
                }
                None => self.default_value(at, |this| this.function(it)),
            },
            K::ClassDeclaration(it) => match &it.id {
                Some(name) => {
                    self.class(it);
                    self.export_binding("default", name);
                }
                None => self.default_value(at, |this| this.class(it)),
            },
            K::TSInterfaceDeclaration(it) => {
                self.types(Kind::Type, at, |types| types.visit_ts_interface_declaration(it));
            }
            value @ match_expression!(K) => {
                self.default_value(at, |this| this.expression(value.to_expression()));
            }
        }
    }

    fn default_value(&mut self, at: Span, value: impl FnOnce(&mut Self)) {
        self.constant(at, |this| {
            let symbol = this.synthetic_binding(at, "default");
            this.export("default", symbol);
            value(this);
        });
    }
}
