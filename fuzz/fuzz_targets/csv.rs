#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| docsite::fuzzing::csv(text));
