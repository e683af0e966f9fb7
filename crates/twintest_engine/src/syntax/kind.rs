//! The kinds of node, each with its children in order.
//!
//! A child marked `?` is `Empty` when absent, so that positions never shift.

use std::hash::{Hash, Hasher};
use std::mem::discriminant;

use oxc_syntax::operator::{
    AssignmentOperator, BinaryOperator, LogicalOperator, UnaryOperator, UpdateOperator,
};

#[derive(Clone, Copy, Debug, Eq)]
pub(crate) enum Kind {
    // Trivia may stand among any children, and `Node::children` passes over it.
    /// Type-level syntax, as a hash and the names it mentions. A cast follows its operand.
    Type,
    /// Like `Type`, for the generic arguments of a call, `new` or JSX tag.
    TypeArguments,
    /// A `@ts-expect-error` comment.
    ExpectError,

    Empty,
    Program,
    /// `Specifier`, then an `ImportName` for each binding. Re-exports are imports too.
    Import,
    /// The imported name, `default` or `*`. Holds its `Binding`.
    ImportName,
    Specifier,

    Block,
    /// An expression as a statement.
    Statement,
    Directive,
    Debugger,
    /// Holds `Declarator`s.
    Declaration(DeclarationKind),
    /// Pattern, initializer?
    Declarator,
    /// Test, consequent, alternate?
    If,
    /// Initializer?, test?, update?, body. `while` has only a test and a body.
    For,
    /// Body, test.
    DoWhile,
    /// Target, object, body.
    ForIn,
    /// Target, iterable, body.
    ForOf,
    /// Discriminant, then `Case`s.
    Switch,
    /// Test?, then statements.
    Case,
    /// Block, `Catch`?, block?
    Try,
    /// Pattern?, block.
    Catch,
    /// Object, body.
    With,
    Labeled,
    /// Its number counts the labels out to its target, and is zero when it names none.
    Break,
    Continue,
    /// Value?
    Return,
    Throw,
    /// `Binding`, then `Property`s.
    Enum,
    /// `Binding`, then statements.
    Namespace,

    /// `Binding`?, `Parameters`, `Block`. An arrow's expression is a block that returns it.
    Function,
    Parameters,
    /// A parameter that is also the field of its name.
    ParameterProperty,
    /// `Binding`?, heritage?, then `Decorator`s, `Property`s and `StaticBlock`s.
    Class,
    Decorator,
    StaticBlock,
    /// Key, value?, then `Decorator`s. Also an entry of a pattern or a JSX attribute.
    Property(PropertyKind),
    /// A key that is not computed, or the name of an intrinsic JSX element.
    Key,
    /// A `#name`, bound like a variable.
    Private,

    Binding,
    ObjectPattern,
    ArrayPattern,
    /// Pattern, default value.
    Default,
    Rest,

    /// A reference to a symbol of the file.
    Identifier,
    /// A name that the file does not declare.
    Global,
    Undefined,
    Null,
    Boolean,
    /// A leading minus, `NaN` and `Infinity` are folded in.
    Number,
    BigInt,
    /// Also a template without substitutions, and JSX text.
    String,
    Regex,
    /// `Quasi`s with expressions between them.
    Template,
    /// Cooked text, or raw text under a tag.
    Quasi,
    /// Tag, `Template`.
    Tagged,
    Array,
    Object,
    Spread,
    /// Object. Its text is the property name.
    Member,
    /// Object, then a key or `Private`.
    Index,
    /// Callee, then arguments.
    Call,
    New,
    /// The extent of an optional chain.
    Chain,
    Unary(UnaryOperator),
    Update(UpdateOperator),
    Binary(BinaryOperator),
    Logical(LogicalOperator),
    /// Target, value.
    Assign(AssignmentOperator),
    Conditional,
    Sequence,
    Await,
    /// Value?
    Yield,
    This,
    Super,
    ImportMeta,
    NewTarget,
    /// Specifier, options?
    DynamicImport,
    /// Tag?, an `Object` of attributes, then children.
    Jsx,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum DeclarationKind {
    Var,
    Let,
    Const,
    Using,
    AwaitUsing,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum PropertyKind {
    /// `key: value`, or a class field.
    Value,
    Method,
    Constructor,
    Get,
    Set,
    Accessor,
}

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub(crate) struct Flags: u16 {
        /// Also `for await`.
        const ASYNC = 1;
        /// Also `yield*`.
        const GENERATOR = 1 << 1;
        const ARROW = 1 << 2;
        /// A function or class that stands as a statement.
        const DECLARATION = 1 << 3;
        const STATIC = 1 << 4;
        const COMPUTED = 1 << 5;
        /// `?.`
        const OPTIONAL = 1 << 6;
        const PREFIX = 1 << 7;
        /// Emits no code: `declare`, `abstract` or `import type`.
        const AMBIENT = 1 << 8;
        /// The text spells a lone surrogate as U+FFFD and four hex digits.
        const LONE_SURROGATES = 1 << 9;
        /// A member of a namespace.
        const EXPORTED = 1 << 10;

        /// `{ id }`.
        const SHORTHAND = 1 << 11;
        /// A string written as JSX text or as an attribute, without braces.
        const JSX_TEXT = 1 << 12;
        /// An import whose bindings are never used as values.
        const UNUSED = 1 << 13;
        /// The flags that say how something is written, not what it does.
        const SPELLING = Self::SHORTHAND.bits() | Self::JSX_TEXT.bits() | Self::UNUSED.bits();
    }
}

// The derived comparison is too large to be inlined, and nearly every use has a constant on one side.
impl PartialEq for Kind {
    #[inline(always)]
    fn eq(&self, other: &Kind) -> bool {
        discriminant(self) == discriminant(other) && self.detail() == other.detail()
    }
}

// Not all of oxc's operators are `Hash`.
impl Hash for Kind {
    #[inline]
    fn hash<H: Hasher>(&self, state: &mut H) {
        (discriminant(self), self.detail()).hash(state);
    }
}

impl Kind {
    #[inline(always)]
    fn detail(self) -> u8 {
        match self {
            Kind::Declaration(it) => it as u8,
            Kind::Property(it) => it as u8,
            Kind::Unary(it) => it as u8,
            Kind::Update(it) => it as u8,
            Kind::Binary(it) => it as u8,
            Kind::Logical(it) => it as u8,
            Kind::Assign(it) => it as u8,
            _ => 0,
        }
    }

    pub(crate) fn is_trivia(self) -> bool {
        matches!(self, Kind::Type | Kind::TypeArguments | Kind::ExpectError)
    }

    pub(crate) fn is_literal(self) -> bool {
        matches!(
            self,
            Kind::Undefined
                | Kind::Null
                | Kind::Boolean
                | Kind::Number
                | Kind::BigInt
                | Kind::String
                | Kind::Regex
        )
    }

    pub(crate) fn is_loop(self) -> bool {
        matches!(self, Kind::For | Kind::DoWhile | Kind::ForIn | Kind::ForOf)
    }

    pub(super) fn is_scope(self) -> bool {
        self.is_loop()
            || matches!(
                self,
                Kind::Program
                    | Kind::Block
                    | Kind::Switch
                    | Kind::Catch
                    | Kind::Namespace
                    | Kind::Function
                    | Kind::Class
                    | Kind::StaticBlock
            )
    }

    pub(crate) fn is_access(self) -> bool {
        matches!(self, Kind::Member | Kind::Index)
    }

    /// Whether it hands control to other code.
    pub(crate) fn is_invocation(self) -> bool {
        matches!(self, Kind::Call | Kind::New | Kind::Tagged | Kind::DynamicImport | Kind::Jsx)
    }

    pub(crate) fn is_write(self) -> bool {
        matches!(self, Kind::Assign(_) | Kind::Update(_) | Kind::Unary(UnaryOperator::Delete))
    }
}
