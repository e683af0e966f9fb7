//! What drafting a table and fixing a file both ask about its text and its imports.

pub(crate) mod imports;
pub(crate) mod text;
