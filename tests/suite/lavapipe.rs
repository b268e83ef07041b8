//! Brief work skips lavapipe's optimiser, and that changes no result.

use crate::common::Scratch;

/// Its arithmetic rounds, and its pendulum is chaotic, so one bit of difference would show.
const LAW: &str = "namespace demo;
float mixed(float x, float y)
{
  return (x * y + 0.3) / sqrt(x * x + 0.1) + sin(7 * x) * exp(y) - abs(x) ^ y + atan2(y, x) * x * y;
}";

const PAGE: &str = "## Limit: each bit
```program
namespace kicked;
struct rotor { float angle; float spin; };
table<rotor> rotors;
void main()
{
  rotors.spin = 0.9 * rotors.spin + 3 * sin(rotors.angle) + 0.1 * demo.mixed(sin(rotors.spin), 1.5);
  rotors.angle += rotors.spin;
}
```
```proof
let x = uniform(-3, 3, 64);
let brief = mixed(x, uniform(0.5, 2, 64));
let long = last(run(kicked, steps = 20000, every = 20000, rotors.angle = x).rotors.angle);
print(brief, long);
expect is_finite(brief) && is_finite(long);
```";

#[test]
fn results_are_the_same_to_the_bit_with_the_optimiser_without_it_and_with_no_folder_for_its_copy() {
    let project = Scratch::new(&[("laws/mixed.trait", LAW), ("laws/mixed.md", PAGE)]);
    let results = |environment: &[(&str, &str)]| {
        let run = project.run_with(&["check", "--no-cache", "--format", "json"], environment);
        let run = run.exits(0);
        [run.printed("brief"), run.printed("long")]
    };
    let optimised = results(&[("GALLIVM_PERF", "")]);
    assert_eq!(optimised.each_ref().map(Vec::len), [64, 64]);
    assert_eq!(results(&[("GALLIVM_PERF", "nopt")]), optimised);
    assert_eq!(results(&[]), optimised);
    let missing = project.path("missing");
    assert_eq!(results(&[("TMPDIR", missing.to_str().unwrap())]), optimised);
}
