//! The whole analysis of a project that is written as a `.case` file.

#![no_main]

use twintest_fuzz::{analyze, case_files};

libfuzzer_sys::fuzz_target!(|case: &str| {
    analyze(case_files(case));
});
