//! End-to-end tests: the real executable, on real folders and git repositories.

mod arguments;
mod baseline;
mod config;
mod editor;
mod explain;
mod fix;
mod git;
mod lsp;
mod records;
mod reports;
mod support;
mod terminal;
