//! The analysis behind twintest. It never prints, never exits and never runs project code.
//!
//! `ARCHITECTURE.md` has the map.

mod analysis;
mod collect;
mod disable;
mod edit;
mod eval;
pub mod explain;
mod file;
mod finding;
mod fingerprint;
pub mod fix;
mod glob;
mod group;
mod js_regex;
mod key;
mod location;
mod memo;
mod memory;
mod options;
mod panics;
mod project;
mod reason;
mod refusal;
mod resolve;
mod rule;
pub mod rules;
mod runner;
mod scan;
mod session;
pub mod source;
mod summarize;
mod summary;
mod syntax;
mod tabulate;
mod verify;

pub use analysis::{Analysis, Analyzer};
pub use disable::DISABLE_NEXT_LINE;
pub use finding::{Applicability, Edit, Finding, Fix, Participant, Subject, TablePreview};
pub use key::Key;
pub use location::{LineIndex, Location, Position, Span};
pub use memory::retained_bytes;
pub use options::{Options, RunnerKind};
pub use reason::{Gap, Reason};
pub use session::Session;
pub use summary::{
    BodyKeys, Details, Exclusion, FileSummary, Hook, HookKind, HookOrder, Notice, Row, Step, Suite,
    Tabulation, Test, Title,
};
