//! Why something was left out of the comparison.

/// What kind of gap a reason is, for `--fail-on-incomplete`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Gap {
    /// Something could not be read or resolved.
    Read,
    /// A budget was hit.
    Limit,
    /// Left out on purpose, or because it lives in a package. The run is still complete.
    Expected,
}

macro_rules! reasons {
    ($($name:ident: $code:literal, $gap:ident, $why:literal, $help:literal;)*) => {
        /// The cause of a gap. Its code is stable.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum Reason { $($name),* }

        impl Reason {
            pub const ALL: &[Reason] = &[$(Reason::$name),*];

            pub fn code(self) -> &'static str {
                match self { $(Reason::$name => $code),* }
            }

            pub fn gap(self) -> Gap {
                match self { $(Reason::$name => Gap::$gap),* }
            }

            /// A clause that can follow "because".
            pub fn why(self) -> &'static str {
                match self { $(Reason::$name => $why),* }
            }

            /// What the user can do about it.
            pub fn help(self) -> &'static str {
                match self { $(Reason::$name => $help),* }
            }
        }
    };
}

reasons! {
    UnreadableFile: "unreadable-file", Read,
        "the file cannot be read",
        "check that it exists and that you may read it";
    SyntaxError: "syntax-error", Read,
        "the file does not parse",
        "fix the syntax error, or list the file in `.twintestignore`";
    Flow: "flow", Read,
        "the file is written in Flow",
        "list the file in `.twintestignore`; only JavaScript and TypeScript are read";
    InternalError: "internal-error", Read,
        "twintest failed on the file",
        "report this as a bug, with the file if you can share it";
    UnresolvedImport: "unresolved-import", Read,
        "an import leads to no file that can be read, so what it gives is not known",
        "check the path, or set `alias` in `.twintest.json`";
    UnreadableConfig: "unreadable-config", Read,
        "a runner setting cannot be worked out, so its default is used",
        "write the setting as plain data, or set `include` in `.twintest.json`";
    Unclaimed: "unclaimed", Expected,
        "no runner config includes the file, so it probably never runs",
        "add it to the runner's `include`, or to `include` in `.twintest.json`";
    NoTests: "no-tests", Expected,
        "the file registers no test that twintest can see",
        "if its test functions are globals, pass `--globals`";
    Benchmark: "benchmark", Expected,
        "a benchmark is counted but not compared",
        "nothing needs to change";
    UnreadableTable: "unreadable-table", Read,
        "the rows of a table are known only at run time",
        "write the rows inline or in a constant";
    UnreadableLoop: "unreadable-loop", Read,
        "the turns of a loop are known only at run time",
        "loop over data that is written inline or in a constant";
    UnreadableCallback: "unreadable-callback", Read,
        "a callback is known only at run time",
        "write the callback in place";
    UnknownWrapper: "unknown-wrapper", Expected,
        "a function that twintest cannot look into was given a title and a callback",
        "call the runner's own `test`, or keep the wrapper in a project file";
    DynamicWrite: "dynamic-write", Read,
        "a variable that a local class depends on is written under a branch, a loop or a callback",
        "write it in a plain statement, or assign it in `beforeEach`";
    CaptureEscapes: "capture-escapes", Read,
        "an object that a local class captures is also handed to other code",
        "build the object in place, and give it only to the class";
    ClassMutated: "class-mutated", Read,
        "a local class is handed to other code or changed from outside",
        "move the class to a module of its own and import it";
    DynamicName: "dynamic-name", Read,
        "the name or constructor of a local class is read while it may be overridden",
        "override it with a literal";
    SourceText: "source-text", Read,
        "the source text of a local function or class is read",
        "move the function to a module of its own and import it";
    Decorator: "decorator", Read,
        "a local class has a decorator",
        "move the class to a module of its own and import it";
    FactoryResult: "factory-result", Read,
        "a local class depends on the result of a call",
        "assign the value to a `let` in `beforeEach`";
    PrivateCallable: "private-callable", Read,
        "a private function of a local class is replaced or handed out",
        "call it directly, or wrap it in an arrow function";
    CallableMetadata: "callable-metadata", Read,
        "the name of a local function is read, and the function is also changed or handed on",
        "compare with the name written as a literal";
    HelperReturnsCapture: "helper-returns-capture", Read,
        "a local class reaches a shared object through a helper's result",
        "name the object directly in the class";
    FileTooLarge: "file-too-large", Limit,
        "the file is larger than the limit",
        "move its data to a file of its own, or list it in `.twintestignore`";
    TooDeep: "too-deep", Limit,
        "the code nests deeper than the limit",
        "move the nested data to a file of its own, or list the file in `.twintestignore`";
    EvaluationLimit: "evaluation-limit", Limit,
        "working out the tests took more steps or space than the budget allows",
        "make the loop, recursion or table smaller";
    ClassLimit: "class-limit", Limit,
        "the local classes of a test are nested or linked beyond the budget",
        "move the classes to a module of their own and import them";
    HistoryLimit: "history-limit", Limit,
        "a captured value is changed more often than the budget allows",
        "build the value in one expression";
}
