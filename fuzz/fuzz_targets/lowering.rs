//! Any code as the body of two tests, in each dialect: it is lowered, hashed and verified.

#![no_main]

libfuzzer_sys::fuzz_target!(|body: &str| {
    let name = ["a.test.ts", "a.test.tsx", "a.test.js"][body.len() % 3];
    let test = |title| format!("test('{title}', async () => {{\n{body}\n}})\n");
    twintest_fuzz::analyze([(name, &*(test("one") + &test("two")))]);
});
