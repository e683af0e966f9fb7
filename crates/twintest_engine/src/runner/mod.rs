//! What each runner's API means.

pub(crate) mod title;
