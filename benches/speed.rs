//! Times the binary on generated projects: `cargo bench`, or `cargo bench -- steps` for one part.
//! Each result is a ratio of two measurements of one run.

#[path = "speed/dispatch.rs"]
mod dispatch;
#[path = "speed/particles.rs"]
mod particles;
#[path = "speed/serve.rs"]
mod serve;

use std::fs;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

const LAW: &str = "// Keeps a bob on a rod that is stretched a little.
namespace rods;
vector<float<m>, 3> rodNUMBER(vector<float<m>, 3> bob, float<m> reach) { return bob * (reach * STRETCH / length(bob)); }
";

const SWING: &str = "```program
namespace swing;
struct bob { vector<float<m>, 3> now; vector<float<m>, 3> was; host float<m> reach; };
lattice<bob, 1> bobs(spacing = 1 m, boundary = wall);
void main()
{
  let free = bobs.now + (bobs.now - bobs.was) + vector(0, -g0, 0) * (1 ms) ^ 2;
  bobs.was = bobs.now;
  bobs.now = rods.rodNUMBER(free, bobs.reach);
}
```
```proof
let reach = linspace(0.25 m, 2 m, BOBS);
let start = reach * STRETCH * vector(sin(0.05), -cos(0.05), 0);
let path = run(swing, steps = STEPS, every = EVERY, bobs.reach = reach, bobs.now = start, bobs.was = start);
```
";

const PAGE: &str = "## Curve: the period
```proof
let measured = period(path.bobs.now.x, path.step * 1 ms);
print(reach, measured);
expect measured == 2 * pi * sqrt(reach * STRETCH / g0) within 3%;
plot(points(reach, measured), x = \"length\", y = \"period\");
```
## Invariant: the length is held
```proof
expect length(rodNUMBER(normal(vector(0 m, 0 m, 0 m), 1 m, CASES), 1 m)) == STRETCH * 1 m within 8 roundings;
```
## Limit: twice is once
```proof
let once = rodNUMBER(vector(1 m, 2 m, 2 m), 1 m);
expect rodNUMBER(once, 1 m) == once within 8 roundings;
```
";

const LONG_RUN: &str = "## Invariant: the length is held
```proof
expect length(last(path.bobs.now)) == reach within 8 roundings;
```
";

const FUSED_BY_HAND: &str = "fn swing(start: vec3f, reach: f32, steps: i32) -> vec3f {
  var now = start;
  var was = start;
  for (var step = 0; step < steps; step++) {
    let free = now + (now - was) + vec3f(0.0, -9.80665e-6, 0.0);
    was = now;
    now = free * (reach / length(free));
  }
  return now;
}
";

const FUSED_PAGE: &str = "## Invariant: the length is held
```proof
let reach = linspace(0.25, 2, BOBS);
expect length(swing(reach * vector(sin(0.05), -cos(0.05), 0), reach, STEPS)) == reach within 8 roundings;
```
";

#[derive(Clone, Copy)]
struct Cost {
    seconds: f64,
    /// Zero where the system does not say.
    mebibytes: f64,
}

struct Project(tempfile::TempDir);

impl Project {
    fn new() -> Self {
        let project = Self(tempfile::tempdir().unwrap());
        project.write("docsite.json", "{}", &[]);
        project
    }

    /// Each law has its own stretch, so that no two share a shader.
    fn of_laws(count: usize, page: &str, sizes: &[(&str, usize)]) -> Self {
        let project = Self::new();
        for number in 0..count {
            project.write_law(number, 1.0 + number as f64 / 8192.0, page, sizes);
        }
        project
    }

    fn write_law(&self, number: usize, stretch: f64, page: &str, sizes: &[(&str, usize)]) {
        let sizes = [
            sizes,
            &[
                ("NUMBER", number),
                ("BOBS", 5),
                ("STEPS", 6000),
                ("EVERY", 1),
                ("CASES", 200),
            ],
        ]
        .concat();
        for (extension, text) in [("trait", LAW.to_owned()), ("md", format!("{SWING}{page}"))] {
            let text = text.replace("STRETCH", &format!("{stretch:?}"));
            self.write(
                &format!("laws/shelf{}/rod{number}.{extension}", number / 50),
                &text,
                &sizes,
            );
        }
    }

    fn write(&self, path: &str, text: &str, sizes: &[(&str, usize)]) {
        let path = self.0.path().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(
            path,
            sizes.iter().fold(text.to_owned(), |text, (name, size)| {
                text.replace(name, &size.to_string())
            }),
        )
        .unwrap();
    }

    fn run(&self, arguments: &[&str]) -> Cost {
        let mut command = Command::new(env!("CARGO_BIN_EXE_docsite"));
        command
            .args(arguments)
            .current_dir(self.0.path())
            .env("MESA_SHADER_CACHE_DISABLE", "true")
            .stdout(Stdio::null())
            .stderr(Stdio::null());
        let (began, mut child, mut mebibytes) = (Instant::now(), command.spawn().unwrap(), 0f64);
        let status = loop {
            if let Some(status) = child.try_wait().unwrap() {
                break status;
            }
            mebibytes = mebibytes.max(peak_memory(child.id()).unwrap_or(0.0));
            // Looking takes a processor from the child, so a long run is looked at less often.
            std::thread::sleep((began.elapsed() / 200).max(Duration::from_millis(2)));
        };
        assert!(status.success(), "docsite {arguments:?} failed");
        Cost {
            seconds: began.elapsed().as_secs_f64(),
            mebibytes,
        }
    }

    fn best(&self, arguments: &[&str]) -> Cost {
        (0..3)
            .map(|_| self.run(arguments))
            .min_by(|a, b| a.seconds.total_cmp(&b.seconds))
            .unwrap()
    }

    fn page_bytes(&self) -> u64 {
        self.0
            .path()
            .join("site/shelf0/rod7/index.html")
            .metadata()
            .unwrap()
            .len()
    }
}

fn peak_memory(process: u32) -> Option<f64> {
    let status = fs::read_to_string(format!("/proc/{process}/status")).ok()?;
    let kibibytes: f64 = status
        .split_once("VmHWM:")?
        .1
        .split_whitespace()
        .next()?
        .parse()
        .ok()?;
    Some(kibibytes / 1024.0)
}

fn compare(what: &str, first: Cost, second: Cost) {
    print!(
        "{what}: {:.3} s against {:.3} s, ratio {:.2}",
        first.seconds,
        second.seconds,
        first.seconds / second.seconds
    );
    if second.mebibytes > 0.0 {
        print!(
            "; {:.0} MiB against {:.0} MiB, ratio {:.2}",
            first.mebibytes,
            second.mebibytes,
            first.mebibytes / second.mebibytes
        );
    }
    println!();
}

/// The time of 20,000 steps is that of 20,010 less that of 10, which leaves compiling out.
fn steps() {
    let stepping = |project: &dyn Fn(usize) -> Project| {
        let [long, short] =
            [20_010, 10].map(|steps| project(steps).best(&["check", "--no-cache"]).seconds);
        Cost {
            seconds: long - short,
            mebibytes: 0.0,
        }
    };
    let generated = stepping(&|steps| {
        Project::of_laws(
            1,
            LONG_RUN,
            &[("BOBS", 65_536), ("STEPS", steps), ("EVERY", steps)],
        )
    });
    let by_hand = stepping(&|steps| {
        let project = Project::new();
        project.write("laws/swing.wgsl", FUSED_BY_HAND, &[]);
        project.write(
            "laws/swing.md",
            FUSED_PAGE,
            &[("BOBS", 65_536), ("STEPS", steps)],
        );
        project
    });
    compare(
        "65,536 bobs for 20,000 steps, generated against fused by hand",
        generated,
        by_hand,
    );
}

fn edit() {
    let project = Project::of_laws(20, PAGE, &[]);
    let cold = project.run(&["build"]);
    project.write_law(0, 1.0001, PAGE, &[]);
    compare(
        "20 laws, cold against one changed",
        cold,
        project.run(&["build"]),
    );
}

fn laws() {
    let large = Project::of_laws(1000, PAGE, &[]);
    // A machine's speed drifts, so ten small builds stand around the large one and take about as long in all.
    let smalls = [100; 10].map(|count| Project::of_laws(count, PAGE, &[]));
    let mut costs: Vec<Cost> = smalls[..5]
        .iter()
        .map(|small| small.run(&["build"]))
        .collect();
    let cold = large.run(&["build"]);
    costs.extend(smalls[5..].iter().map(|small| small.run(&["build"])));
    let mean = |part: fn(&Cost) -> f64| costs.iter().map(part).sum::<f64>() / costs.len() as f64;
    let typical = Cost {
        seconds: mean(|cost| cost.seconds),
        mebibytes: mean(|cost| cost.mebibytes),
    };
    compare("cold, 1,000 laws against 100", cold, typical);
    let small = &smalls[0];
    compare(
        "unchanged, 1,000 laws against 100",
        large.best(&["build"]),
        small.best(&["build"]),
    );
    println!(
        "a page, among 1,000 laws against 100: {} bytes against {}",
        large.page_bytes(),
        small.page_bytes()
    );
}

fn cases() {
    let [many, few] = [1_000_000, 100_000]
        .map(|cases| Project::of_laws(1, PAGE, &[("CASES", cases)]).best(&["check", "--no-cache"]));
    compare("a million cases against 100,000", many, few);
}

/// Loading is the time of a proof that reads all four columns of a million rows, less that of ten rows.
fn measured_data() {
    let claim =
        "last(data.time) > 0 s && last(data.x) + last(data.y) < 9 m && last(data.count) >= 0";
    let of_rows = |rows: u32| {
        let project = Project::new();
        let row = |row: u32| {
            let time = f64::from(row) / 1000.0;
            format!(
                "{time:.3},{:.6},{:.6},{}\n",
                time.sin(),
                time.cos(),
                row % 1000
            )
        };
        let table: String = (0..rows).map(row).collect();
        project.write(
            "laws/d.csv",
            &format!("time [s],x [cm],y [cm],count\n{table}"),
            &[],
        );
        project.write(
            "laws/d.md",
            &format!("## Limit: all\n```proof\nlet data = csv(\"d.csv\");\nexpect {claim};\n```\n"),
            &[],
        );
        project
    };
    let projects = [1_000_000, 10].map(of_rows);
    let [many, few] = projects
        .each_ref()
        .map(|project| project.best(&["check", "--no-cache", "--adapter", "interpreter"]));
    let loading = Cost {
        seconds: many.seconds - few.seconds,
        ..many
    };
    let bare_loop = |cell: fn(&str) -> f64| {
        let time = |_| {
            let began = Instant::now();
            let mut reader =
                csv::Reader::from_path(projects[0].0.path().join("laws/d.csv")).unwrap();
            let mut record = csv::StringRecord::new();
            while reader.read_record(&mut record).unwrap() {
                std::hint::black_box(record.iter().map(cell).sum::<f64>());
            }
            began.elapsed().as_secs_f64()
        };
        Cost {
            seconds: (0..3).map(time).fold(f64::INFINITY, f64::min),
            mebibytes: 0.0,
        }
    };
    compare(
        "a million rows of CSV against a loop that parses each number",
        loading,
        bare_loop(|cell| cell.parse().unwrap()),
    );
    compare(
        "the same against a loop that parses none",
        loading,
        bare_loop(|cell| cell.len() as f64),
    );
    println!("peak memory: {:.0} MiB", many.mebibytes);
}

fn formulas() {
    let project = Project::new();
    for page in 0..200 {
        let formula = |number| {
            format!(
                "$$\\int_0^{{{page}}} \\frac{{\\sin^2 x}}{{\\sqrt{{x + {number}}}}} \\, dx \\neq \\sum_k a_k$$\n\n"
            )
        };
        project.write(
            &format!("laws/page{page}.md"),
            &(0..50).map(formula).collect::<String>(),
            &[],
        );
    }
    project.run(&["build"]);
    compare(
        "10,000 formulas on unchanged pages, typeset again against cached",
        project.best(&["build", "--no-cache"]),
        project.best(&["build"]),
    );
}

fn main() {
    let wanted: Vec<String> = std::env::args()
        .skip(1)
        .filter(|argument| !argument.starts_with('-'))
        .collect();
    for (name, part) in [
        ("steps", steps as fn()),
        ("edit", edit),
        ("particles", particles::run),
        ("dispatch", dispatch::dispatch),
        ("cases", cases),
        ("csv", measured_data),
        ("formulas", formulas),
        ("laws", laws),
        ("serve", serve::run),
    ] {
        if wanted.is_empty() || wanted.iter().any(|wanted| wanted == name) {
            part();
        }
    }
}
