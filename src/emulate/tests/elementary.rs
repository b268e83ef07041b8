//! The bounds that stand for Trait's elementary functions, where an argument is an interval.

use std::collections::BTreeMap;

use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{Rng, SeedableRng};

use super::{call_of, leaning, on_host};
use crate::emulate::allowance::{Allowance, Side};
use crate::emulate::operation::Precision;
use crate::emulate::{Cell, FloatOp, Interval, Intervals, Lean, Range};

const LIBRARY: &str = include_str!("../../codegen/wgsl/library.wgsl");
const CASES: usize = 6000;

#[test]
fn each_bound_holds_every_result_of_the_emitted_code() {
    use FloatOp::*;
    let allowance = Allowance {
        precision: Precision::Single,
        side: Side::Outer,
    };
    let mut breaches = BTreeMap::new();
    let mut random = ChaCha8Rng::seed_from_u64(0);
    for op in [
        Sin, Cos, Tan, Asin, Acos, Atan, Atan2, Sinh, Cosh, Tanh, Exp, Log, Log2, Log10, Pow, Cbrt,
    ] {
        let name = format!("{op:?}").to_lowercase();
        let arguments = if matches!(op, Atan2 | Pow) {
            "a, b"
        } else {
            "a"
        };
        let code = call_of(&format!(
            "{LIBRARY}\nfn root(a: f32, b: f32) -> f32 {{ return trait_{name}({arguments}); }}"
        ));
        let mut argument = || {
            let share = 2.0 * random.next_u32() as f32 / u32::MAX as f32 - 1.0;
            let far = 2f32.powi((random.next_u32() % 240) as i32 - 120);
            f64::from(
                [
                    share,
                    4.0 * share,
                    80.0 * share,
                    1.0 + share / 256.0,
                    far * share,
                    (8.0 * share).round(),
                ][random.next_u32() as usize % 6],
            )
        };
        let items: Vec<f64> = (0..CASES)
            .flat_map(|_| [0.0, argument(), argument(), 0.0])
            .collect();
        let intervals = on_host(&code, &items, |_| Intervals::default());
        let chosen = [Lean::Up, Lean::Down].map(|lean| on_host(&code, &items, leaning(lean)));
        let mut bounded = 0;
        for (case, item) in items.chunks(4).enumerate() {
            let [a, b] = [item[1], if arguments == "a" { item[1] } else { item[2] }]
                .map(|number| Interval::of(number).number());
            let bound = allowance.elementary(op, a, b);
            if !bound.is_bounded() {
                continue;
            }
            bounded += 1;
            let mut results = chosen
                .iter()
                .map(|results| Range::point(results[4 * case + 3]))
                .collect::<Vec<_>>();
            // Where a rounding picks between two exponents, the code's own interval is far wider than its results.
            let own = intervals[4 * case + 3].number();
            results.extend(
                Some(own).filter(|own| own.high - own.low < 100.0 * (bound.high - bound.low)),
            );
            for result in results
                .into_iter()
                .filter(|result| bound.hull(*result) != bound)
            {
                let of_this: &mut Vec<String> = breaches.entry(name.clone()).or_default();
                of_this.push(format!(
                    "{}, {} gives {result:?}, outside {bound:?}",
                    a.low, b.low
                ));
                of_this.truncate(8);
            }
        }
        assert!(
            bounded > CASES / 4,
            "{name} has a bound in only {bounded} cases"
        );
    }
    assert!(breaches.is_empty(), "{breaches:#?}");
}
