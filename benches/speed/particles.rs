//! Times gather, scatter and `near`.

use super::{Cost, Project, compare};

/// Eight particles to a cubic metre, each pushed by the thirty or so within a metre.
const GAS: &str = "struct row { vector<float<m>, 3> x; vector<float<m/s>, 3> v; };
table<row> rows(capacity = ROWS);
const float<m> edge = cbrt(ROWS) / 4 * 1 m;
vector<float<m/s2>, 3> push(vector<float<m>, 3> here, table<vector<float<m>, 3>> places)
{
  let offset = here - places;
  return sum(10 s^-2 * (1 - length(offset) / 1 m) ^ 2 * offset) where CLOSE;
}
void start()
{
  let i = index(rows);
  rows.x = (2 * vector(random(1, i), random(2, i), random(3, i)) - vector(1, 1, 1)) * edge;
}
void main()
{
  rows.v += (push(rows.x, rows.x) + 400 s^-2 * (clamp(rows.x, -edge, edge) - rows.x)) * 20 ms;
  rows.x += rows.v * 20 ms;
}";

/// A sheet 256 knots wide, whose ends are joined, with two threads to a knot.
const CLOTH: &str = "struct row { vector<float<m>, 3> x; vector<float<m/s>, 3> v; };
struct thread { integer a; integer b; };
table<row> rows(capacity = ROWS);
table<thread> threads(capacity = 2 * ROWS);
void start()
{
  rows.x = vector(index(rows) % 256, div(index(rows), 256), random(1, index(rows))) * 1 cm;
  threads.a = div(index(threads), 2);
  threads.b = (threads.a + (index(threads) % 2 == 0 ? 1 : 256)) % ROWS;
}
void main()
{
  let span = rows[threads.b].x - rows[threads.a].x;
  let pull = 1000 s^-2 * (1 - 1 cm / length(span)) * span;
  rows.v += (sum(pull) by rows[threads.a] - sum(pull) by rows[threads.b]) * 2 ms;
  rows.x += rows.v * 2 ms;
}";

const PAGE: &str = "## Limit: it moves

```program
namespace bench;
PROGRAM
```

```proof
expect max(length(last(run(bench, steps = STEPS, every = STEPS).rows.v))) > 0;
```
";

/// The time of `steps` more steps than two, for each million rows and steps, which leaves compiling out.
fn stepping(program: &str, rows: usize, steps: usize) -> Cost {
    let [long, short] = [steps + 2, 2].map(|steps| {
        let project = Project::new();
        project.write(
            "laws/page.md",
            &PAGE.replace("PROGRAM", program),
            &[("ROWS", rows), ("STEPS", steps)],
        );
        project.best(&["check", "--no-cache"])
    });
    Cost {
        seconds: (long.seconds - short.seconds) * 1e6 / (rows * steps) as f64,
        ..long
    }
}

pub fn run() {
    let gas = GAS.replace("CLOSE", "near(places, here, 1 m)");
    let all_pairs = GAS.replace("CLOSE", "length(offset) < 1 m");
    let small = stepping(&gas, 26_214, 200);
    println!("the time of a step, for a million rows");
    compare(
        "a gas of 262,144 against 26,214",
        stepping(&gas, 262_144, 20),
        small,
    );
    compare(
        "a gas of 26,214, all pairs against `near`",
        stepping(&all_pairs, 26_214, 2),
        small,
    );
    compare(
        "a cloth of 262,144 against 26,214",
        stepping(CLOTH, 262_144, 200),
        stepping(CLOTH, 26_214, 2000),
    );
}
