//! Every fix on a project that is written as a `.case` file. What parsed before must parse after.

#![no_main]

use twintest_engine::{Applicability, Reason, fix};
use twintest_fuzz::{analyze, case_files, count};

libfuzzer_sys::fuzz_target!(|case: &str| {
    let (analyzer, mut before) = analyze(case_files(case));
    fix::plan(&analyzer, &mut before);
    let outcome = fix::apply(&analyzer, &before, Applicability::Unsafe, &|_, _| true).unwrap();
    if let Some(after) = outcome.analysis {
        for reason in [Reason::SyntaxError, Reason::InternalError] {
            assert!(count(&after, reason) <= count(&before, reason), "{:#?}", outcome.files);
        }
    }
});
