//! The evaluator against both drivers, on seeded random shaders. `tests/passes` proves dispatches on all three.

mod elementary;
mod random;

use std::sync::Arc;
use std::time::Duration;

use super::*;
use crate::deadline::Deadline;
use crate::resource::Resource;
use crate::shader::{Call, Code, Defines, Launch, fuzz};
use random::Writer;

const CASES: usize = 64;

fn call_of(wgsl: &str) -> Code {
    let (shaders, sources) = fuzz::mounted(&[("fx/random.wgsl", wgsl)]);
    let declarations = shaders.declarations(shaders.files()[0].id, &Defines::default());
    let root = declarations
        .iter()
        .find(|item| &*item.name == "root")
        .unwrap();
    let linked = shaders.link(root, &Defines::default()).linked;
    let linked = linked.unwrap_or_else(|error| {
        panic!(
            "{}: {}\n{wgsl}",
            sources.locate(error.span.unwrap()),
            error.message
        )
    });
    Code::Call(Arc::new(Call::new(linked, Vec::new()).unwrap()))
}

fn launch_of(code: &Code) -> Launch<'_> {
    let deadline = Deadline::after(Duration::from_secs(120));
    Launch {
        code,
        bindings: &[],
        workgroups: [1; 3],
        steps: 1,
        swap: None,
        deadline,
    }
}

/// The items after the call has been made for each.
fn on_host<A: Arithmetic>(
    code: &Code,
    items: &[f64],
    arithmetic: impl FnOnce(&Program) -> A,
) -> Vec<A::Cell> {
    let program = Arc::new(compile(code).unwrap());
    let launch = launch_of(code);
    let mut machine = Machine::new(
        program.clone(),
        arithmetic(&program),
        Budget::until(launch.deadline),
    );
    let mut resources = [Resource::Buffer(
        items.iter().map(|number| Cell::of(*number)).collect(),
    )];
    machine
        .launch(&launch, &mut resources, Order::Forwards)
        .unwrap();
    resources[0].scalars().to_vec()
}

fn on_gpu(code: &Code, items: &[f64]) -> Vec<f64> {
    let gpu = crate::gpu::list()
        .first()
        .expect("this test needs a GPU adapter");
    let mut resources = [Resource::Buffer(items.to_vec())];
    gpu.launch(&launch_of(code), &mut resources).unwrap();
    resources[0].scalars().to_vec()
}

fn leaning(lean: Lean) -> impl FnOnce(&Program) -> Chosen {
    move |program| {
        Chosen::new(program, |_| Choice {
            lean,
            stand_in: None,
        })
    }
}

#[test]
fn whole_numbers_and_control_flow_agree_with_the_driver_to_the_bit() {
    for seed in 0..12 {
        let mut writer = Writer::new(seed);
        let wgsl = writer.program_on_words();
        let code = call_of(&wgsl);
        let items = writer.items(CASES, random::WORDS, Writer::word);
        let expected = on_gpu(&code, &items);
        assert!(
            on_host(&code, &items, |_| Binary32) == expected,
            "seed {seed}:\n{wgsl}"
        );
        let points: Vec<f64> = on_host(&code, &items, |_| Intervals::default())
            .iter()
            .map(|cell| cell.number().high)
            .collect();
        assert!(points == expected, "seed {seed}, in intervals:\n{wgsl}");
    }
}

#[test]
fn the_intervals_hold_the_drivers_results_and_each_chosen_one() {
    let mut checked = 0;
    let mut tight = 0;
    for seed in 0..8 {
        let mut writer = Writer::new(seed);
        let expressions: Vec<String> = (0..random::RESULTS).map(|_| writer.float(3)).collect();
        let code = call_of(&random::function_of_floats(&expressions));
        let items = writer.items(CASES, random::RESULTS, Writer::number);
        let intervals = on_host(&code, &items, |_| Intervals::default());
        let results = [
            ("the driver", on_gpu(&code, &items)),
            ("binary32", on_host(&code, &items, |_| Binary32)),
            ("leaning up", on_host(&code, &items, leaning(Lean::Up))),
            ("leaning down", on_host(&code, &items, leaning(Lean::Down))),
        ];
        let width = items.len() / CASES;
        for (index, interval) in intervals.iter().enumerate() {
            let Some(expression) = (index % width).checked_sub(1 + random::ARGUMENTS) else {
                continue;
            };
            let range = interval.number();
            checked += 1;
            tight += usize::from(range.high - range.low <= 1e-2 * range.abs().low.max(1.0));
            for (source, results) in results.iter().filter(|_| range.is_bounded()) {
                let arguments = &items[index / width * width + 1..][..random::ARGUMENTS];
                assert!(
                    range.contains(results[index]),
                    "{source} gives {} for {} at {arguments:?}, outside {range:?}",
                    results[index],
                    expressions[expression]
                );
            }
        }
    }
    assert!(
        tight * 10 > checked * 6,
        "only {tight} of {checked} intervals are tight"
    );
}

/// A process has one set of drivers, so the two tests above run again in another.
#[test]
fn the_same_on_swiftshader() {
    let browser = std::env::var_os("CHROMIUM")
        .and_then(|path| Some(std::fs::canonicalize(path).ok()?.parent()?.to_owned()));
    let manifest = browser
        .into_iter()
        .chain(["/usr/lib/chromium".into()])
        .map(|folder| folder.join("vk_swiftshader_icd.json"));
    let manifest = { manifest }
        .find(|manifest| manifest.exists())
        .expect("SwiftShader was not found: set CHROMIUM to the browser's binary");
    let mut again = std::process::Command::new(std::env::current_exe().unwrap());
    again.args([
        "emulate::tests::whole_numbers",
        "emulate::tests::the_intervals",
    ]);
    let output = again
        .env("VK_ICD_FILENAMES", &manifest)
        .env("VK_DRIVER_FILES", &manifest)
        .output()
        .unwrap();
    let report = String::from_utf8_lossy(&output.stdout);
    assert!(report.contains("ok. 2 passed"), "{report}");
}

fn interval_of(expression: &str, arguments: [f64; 2]) -> Range {
    let code = call_of(&format!(
        "fn root(a: f32, b: f32) -> f32 {{ var x = a; {expression} }}"
    ));
    on_host(&code, &[0.0, arguments[0], arguments[1], 0.0], |_| {
        Intervals::default()
    })[3]
        .number()
}

#[test]
fn each_interval_is_what_the_specification_allows() {
    let ulp = 2f64.powi(-23);
    let least = f64::from(f32::MIN_POSITIVE);
    let cases = [
        ("return a + b;", [1.0, 2.0], [3.0, 3.0]),
        ("return a + b;", [1.0, least], [1.0, 1.0 + ulp]),
        ("return a - b;", [1.0, least], [1.0 - ulp / 2.0, 1.0]),
        (
            "return a * b;",
            [1.0 + ulp, 1.0 + ulp],
            [1.0 + 2.0 * ulp, 1.0 + 3.0 * ulp],
        ),
        ("return a * b;", [least, 0.5], [0.0, least / 2.0]),
        (
            "return a / b;",
            [3.0, 2.0],
            [1.5 - 3.0 * ulp, 1.5 + 3.0 * ulp],
        ),
        (
            "return sqrt(a) + pow(a, b) + length(vec2f(a));",
            [0.0, 2.0],
            [0.0, 0.0],
        ),
        (
            "return sin(a);",
            [0.0, 0.0],
            [-2f64.powi(-11), 2f64.powi(-11)],
        ),
        (
            "if a / b < 1.5 { x = -1.0; } return x;",
            [3.0, 2.0],
            [-1.0, 3.0],
        ),
        (
            "return array(5.0, 6.0, 7.0, 8.0)[i32(a / b)];",
            [6.0, 3.0],
            [6.0, 7.0],
        ),
        (
            "return select(sqrt(a), b, a < 0.0);",
            [-1.0, 4.0],
            [4.0, 4.0],
        ),
    ];
    for (expression, arguments, [low, high]) in cases {
        assert_eq!(
            interval_of(expression, arguments),
            Range { low, high },
            "{expression} at {arguments:?}"
        );
    }
    let unbounded = [
        ("return sin(a);", [3.2, 0.0]),
        ("return pow(a, b);", [-2.0, 2.0]),
        ("return a / b;", [1.0, 0.0]),
        ("return a / b;", [1.0, 2f64.powi(127)]),
        ("return min(a * b, 1.0);", [1e30f32.into(), 1e30f32.into()]),
        ("return determinant(mat2x2f(a, b, b, a));", [1.0, 2.0]),
    ];
    for (expression, arguments) in unbounded {
        assert_eq!(
            interval_of(expression, arguments),
            Range::ANYTHING,
            "{expression} at {arguments:?}"
        );
    }
}
