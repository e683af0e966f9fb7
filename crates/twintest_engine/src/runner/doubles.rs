//! The one table of what the methods of `vi`, `jest`, `mock` and of mocks leave behind, and what undoes it.

use crate::syntax::{Kind, Node};

/// The library that makes test doubles, as `Api::Library` names it.
pub(crate) const LIBRARY: &str = "vi";
/// The `mock` of Node and Bun, under a name that no global has.
pub(crate) const TRACKER: &str = "test.mock";

/// What is left of a mock that has been reset.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Resetting {
    /// It does what it did at first.
    Reverts,
    /// It does nothing, and a spy stays in place.
    Blanks,
    /// Likewise, and restoring the spies resets every other mock.
    BlanksOnRestore,
}

/// Whether a global or an import of this name is the library.
pub(crate) fn is_library(name: &str) -> bool {
    matches!(name, "vi" | "jest")
}

bitflags::bitflags! {
    /// The kinds of state that outlive a test.
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
    pub(crate) struct Residue: u8 {
        const CALLS = 1;
        const IMPLEMENTATION = 1 << 1;
        /// Values queued with `Once`.
        const QUEUE = 1 << 2;
        const SPY = 1 << 3;
        const ENV = 1 << 4;
        const GLOBAL = 1 << 5;
        const MODULE = 1 << 6;
        const CLOCK = 1 << 7;
        /// All that a mock keeps.
        const MOCK = Self::CALLS.bits() | Self::IMPLEMENTATION.bits() | Self::QUEUE.bits() | Self::SPY.bits();
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Action {
    /// Makes a mock.
    Make,
    /// Returns its argument.
    Cast,
    /// Puts something in place of what was there.
    Set(Residue),
    /// Builds on what was there.
    Add(Residue),
    /// Undoes it for its receiver, or for its first argument.
    Undo(Residue),
    UndoAll(Residue),
    /// Undoes all that spies keep.
    RestoreSpies,
    /// Replaces a module, or takes that back, before the file's imports run.
    HoistModule,
    /// Runs its callback before the file's imports.
    HoistCode,
    /// Runs its callback at once.
    Run,
    /// Forgets the modules that have been loaded.
    Unload,
    /// Changes the defaults of the tests that are declared after it.
    Configure,
    /// Loads a module.
    Load,
}

/// What `vi.NAME()` or `jest.NAME()` does.
pub(crate) fn library_action(name: &str) -> Option<Action> {
    Some(match name {
        "fn" => Action::Make,
        "mocked" => Action::Cast,
        "spyOn" | "replaceProperty" => Action::Set(Residue::SPY),
        "stubEnv" => Action::Set(Residue::ENV),
        "stubGlobal" => Action::Set(Residue::GLOBAL),
        "doMock"
        | "dontMock"
        | "setMock"
        | "unstable_mockModule"
        | "unstable_unmockModule"
        | "enableAutomock"
        | "disableAutomock"
        | "autoMockOn"
        | "autoMockOff" => Action::Set(Residue::MODULE),
        "useFakeTimers" | "setSystemTime" => Action::Set(Residue::CLOCK),
        "doUnmock" => Action::Undo(Residue::MODULE),
        "clearAllMocks" => Action::UndoAll(Residue::CALLS),
        "resetAllMocks" => Action::UndoAll(Residue::MOCK),
        "restoreAllMocks" => Action::RestoreSpies,
        "unstubAllEnvs" => Action::UndoAll(Residue::ENV),
        "unstubAllGlobals" => Action::UndoAll(Residue::GLOBAL),
        "useRealTimers" => Action::UndoAll(Residue::CLOCK),
        "mock" | "unmock" | "deepUnmock" => Action::HoistModule,
        "hoisted" => Action::HoistCode,
        "isolateModules" | "isolateModulesAsync" => Action::Run,
        "resetModules" => Action::Unload,
        "setConfig" | "resetConfig" => Action::Configure,
        "importActual"
        | "importMock"
        | "requireActual"
        | "requireMock"
        | "createMockFromModule" => Action::Load,
        _ if name.starts_with("advanceTimers")
            || name.starts_with("run") && name.contains("Timers") =>
        {
            Action::Add(Residue::CLOCK)
        }
        _ => return None,
    })
}

/// What `NAME()` of the tracker does.
pub(crate) fn tracker_action(name: &str) -> Option<Action> {
    Some(match name {
        "fn" => Action::Make,
        // A second spy wraps the first.
        "method" | "getter" | "setter" | "property" => Action::Add(Residue::SPY),
        "module" => Action::Set(Residue::MODULE),
        "clearAllMocks" => Action::UndoAll(Residue::CALLS),
        "restore" | "restoreAll" | "reset" => Action::RestoreSpies,
        _ => return None,
    })
}

/// What `NAME()` of the tracker's `timers` does.
pub(crate) fn timers_action(name: &str) -> Action {
    match name {
        "reset" => Action::UndoAll(Residue::CLOCK),
        _ => Action::Add(Residue::CLOCK),
    }
}

/// What a call does, going by how it is written.
pub(crate) fn written_action(call: Node<'_>) -> Option<Action> {
    let Some(name) = call.method_name() else {
        // Bun exports these by themselves.
        return match (call.kind() == Kind::Call).then(|| call.first().external_name())?? {
            "mock" => Some(Action::Make),
            name @ "spyOn" => library_action(name),
            _ => None,
        };
    };
    method_action(call.first(), name)
}

/// The same for a call of `callee`, which is written as `receiver.name`.
pub(crate) fn method_action(callee: Node<'_>, name: &str) -> Option<Action> {
    let is_tracker = || callee.first().source().rsplit('.').next() == Some("mock");
    library_action(name).or_else(|| tracker_action(name).filter(|_| is_tracker()))
}

/// What `NAME()` of a mock does. Each of these returns the mock.
pub(crate) fn mock_action(name: &str) -> Option<Action> {
    let name = if name == crate::eval::DISPOSE { "mockRestore" } else { name };
    if name == "resetCalls" {
        return Some(Action::Undo(Residue::CALLS));
    }
    Some(match name.strip_prefix("mock")? {
        "Clear" => Action::Undo(Residue::CALLS),
        "Reset" | "Restore" => Action::Undo(Residue::MOCK),
        "Name" => Action::Cast,
        rest => match (rest.strip_suffix("Once").unwrap_or(rest), rest.ends_with("Once")) {
            (
                "Implementation" | "ReturnValue" | "ResolvedValue" | "RejectedValue" | "ReturnThis"
                | "Throw",
                once,
            ) => {
                if once {
                    Action::Add(Residue::QUEUE)
                } else {
                    Action::Set(Residue::IMPLEMENTATION)
                }
            }
            _ => return None,
        },
    })
}

/// Whether a matcher, or a property of a mock, reads the mock's calls.
pub(crate) fn reads_calls(name: &str) -> bool {
    name == "mock"
        || ["Called", "Returned", "Resolved"].iter().any(|word| name.contains(word))
            && !name.starts_with("mock")
        || name.starts_with("toReturn")
        || name.starts_with("called")
        || name == "callCount"
}

impl Action {
    /// Whether its first argument is a module specifier.
    pub(crate) fn takes_specifier(self) -> bool {
        matches!(
            self,
            Action::HoistModule
                | Action::Load
                | Action::Set(Residue::MODULE)
                | Action::Undo(Residue::MODULE)
        )
    }

    pub(crate) fn returns_library(self) -> bool {
        !matches!(
            self,
            Action::Make
                | Action::Cast
                | Action::Set(Residue::SPY)
                | Action::HoistCode
                | Action::Load
        )
    }

    /// Whether doing it twice is the same as doing it once, and it only takes state away.
    pub(crate) fn undoes(self) -> bool {
        matches!(self, Action::Undo(_) | Action::UndoAll(_) | Action::RestoreSpies)
    }
}
