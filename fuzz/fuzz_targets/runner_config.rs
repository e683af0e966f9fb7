//! Any code as the config of a small monorepo.

#![no_main]

const TEST: &str = "import { a } from '@/a'\ntest.each([a])('%s', () => { expect(a).toBe(1) })";

libfuzzer_sys::fuzz_target!(|config: &str| {
    twintest_fuzz::analyze([
        (
            if config.contains("module.exports") { "jest.config.js" } else { "vitest.config.ts" },
            config,
        ),
        ("setup.ts", "beforeEach(() => { globalThis.ready = true })"),
        ("src/a.ts", "export const a = 1"),
        ("src/a.test.ts", TEST),
        ("packages/b/package.json", r#"{ "name": "b" }"#),
        ("packages/b/vitest.config.ts", "export { default } from '../../vitest.config'"),
        ("packages/b/b.test.ts", TEST),
    ]);
});
