//! Why a finding gets no fix.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Refusal {
    Unreadable,
    NotUtf8,
    InHelperFile,
    Subtest,
    NotAStatement,
    RowNotListed,
    StillNeeded,
    HoldsDisabled,
    EmptiesBlock,
    EmptiesFile,
    NotNeighbours,
    Wrapped,
    TitleChanges,
    InlineSnapshot,
    TypeTest,
    MustStayLiteral,
    StatefulRegex,
    NotConstant,
    ReadsItsCaller,
    Unverified,
}

impl Refusal {
    /// A clause that can follow "because".
    pub(crate) fn why(self) -> &'static str {
        match self {
            Refusal::Unreadable => "the file can no longer be read and parsed",
            Refusal::NotUtf8 => "the file is not valid UTF-8",
            Refusal::InHelperFile => "it is written in a helper that other files may use",
            Refusal::Subtest => "it is a subtest, which its parent may count or build on",
            Refusal::NotAStatement => "it is not written as a statement of its own",
            Refusal::RowNotListed => "the row is computed, or its table is used elsewhere too",
            Refusal::StillNeeded => "the same code also registers tests that no other copy runs",
            Refusal::HoldsDisabled => "it holds a test that a comment takes out of findings",
            Refusal::EmptiesBlock => "it is all that a loop, branch or helper holds",
            Refusal::EmptiesFile => "the file would have no test left, so delete the file instead",
            Refusal::NotNeighbours => "the tests are not neighbours that are declared alike",
            Refusal::Wrapped => "the tests are declared through a wrapper that takes no table",
            Refusal::TitleChanges => "a table would not keep every title",
            Refusal::InlineSnapshot => "the rows of a table cannot share an inline snapshot",
            Refusal::TypeTest => "the tests check or differ in types, which a table would merge",
            Refusal::MustStayLiteral => "a value that differs has to stay where it is written",
            Refusal::StatefulRegex => "a regex with the `g` or `y` flag must not move into a row",
            Refusal::NotConstant => "the tests differ in a helper or variable, not in a constant",
            Refusal::ReadsItsCaller => "a table does not pass on what the callback reads",
            Refusal::Unverified => "the fixed file would not register the expected tests",
        }
    }
}
