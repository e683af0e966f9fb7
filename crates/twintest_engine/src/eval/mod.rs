//! The partial evaluator.

mod data;

pub(crate) use data::Data;
