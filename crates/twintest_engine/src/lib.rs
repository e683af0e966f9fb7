//! The analysis behind twintest. It never prints, never exits and never runs project code.
//!
//! `ARCHITECTURE.md` has the map.

mod analysis;
mod collect;
mod eval;
pub mod explain;
mod file;
mod finding;
mod fingerprint;
pub mod fix;
mod glob;
mod key;
mod location;
mod memo;
mod memory;
mod options;
mod panics;
mod project;
mod reason;
mod resolve;
pub mod rules;
mod runner;
mod scan;
mod session;
pub mod source;
mod summarize;
mod summary;
mod syntax;
mod verify;

pub use analysis::{Analysis, Analyzer, Notice};
pub use finding::{Applicability, Edit, Finding, Fix, Participant, Subject, TablePreview};
pub use key::Key;
pub use location::{LineIndex, Location, Position, Span};
pub use memory::retained_bytes;
pub use options::{Options, RunnerKind};
pub use reason::{Gap, Reason};
pub use session::Session;
pub use summary::{
    BodyKeys, Details, Exclusion, FileSummary, Hook, HookKind, HookOrder, Row, Step, Suite,
    Tabulation, Test, Title,
};
