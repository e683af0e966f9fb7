//! Parses and binds with oxc, then lowers to a small owned tree.
//!
//! This is the only module that knows oxc's AST. A `Tree` is `Send + Sync`, so an imported
//! module is lowered once and shared, and no oxc node outlives its file.

mod glance;
mod kind;
mod lower;
mod modules;
mod node;
mod parse;
mod shapes;
mod space;
mod stack;
mod tree;

pub(crate) use glance::Vocabulary;
pub(crate) use kind::{DeclarationKind, Flags, Kind, PropertyKind};
pub(crate) use modules::Modules;
pub(crate) use node::{Node, NodeId};
pub(crate) use parse::parse;
pub(crate) use space::workers;
pub(crate) use tree::{Symbol, SymbolFlags, SymbolId, Tree};
