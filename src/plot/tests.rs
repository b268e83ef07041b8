use std::f64::consts::TAU;

use proptest::prelude::*;

use super::{Axis, Field, Figure, Mark, Snapshot};

/// Five plots of this size leave a third of a 150 KB page for the rest.
const MOST_BYTES: usize = 24_000;

fn line(label: &str, points: impl IntoIterator<Item = [f64; 2]>) -> Mark {
    Mark::Line {
        label: label.into(),
        points: points.into_iter().collect(),
    }
}

fn figure(marks: impl IntoIterator<Item = Mark>) -> Figure {
    Figure {
        marks: marks.into_iter().collect(),
        ..Figure::default()
    }
}

fn heatmap(unit: &str, cells: &[[f64; 3]]) -> Mark {
    let snapshot = Snapshot {
        step: 0,
        numbers: cells.iter().map(|cell| cell[2]).collect(),
    };
    let places = cells.iter().map(|&[x, y, _]| [x, y]).collect();
    Mark::Heatmap {
        unit: unit.into(),
        field: Field {
            places,
            snapshots: vec![snapshot],
        },
    }
}

fn shares(count: usize) -> impl Iterator<Item = f64> + Clone {
    (0..count).map(move |index| index as f64 / (count - 1) as f64)
}

/// Evenly spread in [0, 1), with no pattern that a plot would show.
fn noise(seed: usize) -> f64 {
    (xxhash_rust::xxh3::xxh3_64(&seed.to_le_bytes()) >> 11) as f64 / (1u64 << 53) as f64
}

fn thinned(figure: Figure) -> Figure {
    let figure = figure.thinned();
    let bytes = figure.to_html(None).len();
    assert!(bytes < MOST_BYTES, "{bytes} bytes");
    figure
}

#[test]
fn a_line_runs_from_margin_to_margin_and_breaks_at_a_gap() {
    let html = figure([line(
        "",
        [[0.0, 0.0], [1.0, 1.0], [f64::NAN, 0.0], [2.0, 2.0]],
    )])
    .to_html(None);
    // With 4% more at each end, the data span 1/27 to 26/27 of the box's 1600 by 1000 steps, and y points down.
    assert!(html.contains("d=\"m59 963 741-463m741-463h0\""), "{html}");
}

#[test]
fn labels_units_and_captions_stay_text() {
    let axis = |label: &str, unit: &str| Axis {
        label: label.into(),
        unit: unit.into(),
        log: false,
    };
    let marks = vec![line("<b>", [[0.0, 1.0], [1.0, 2.0]])];
    let html = Figure {
        marks,
        x: axis("\"t\"", "s"),
        y: axis("a & b", "m/s"),
        equal: false,
        caption: "<i>".into(),
        id: None,
    }
    .to_html(None);
    assert!(
        html.contains("aria-label=\"Plot of a &amp; b (m/s) against &quot;t&quot; (s)\""),
        "{html}"
    );
    assert!(
        html.contains(">&lt;b&gt;</li>") && html.contains("<figcaption>&lt;i&gt;</figcaption>")
    );
}

#[test]
fn equal_axes_take_the_shape_of_the_data() {
    let ellipse = line(
        "",
        shares(101).map(|t| [3.0 * (TAU * t).cos(), 2.0 * (TAU * t).sin()]),
    );
    assert!(
        Figure {
            equal: true,
            ..figure([ellipse])
        }
        .to_html(None)
        .contains("--aspect:1.5000")
    );
}

#[test]
fn a_line_that_would_hide_another_is_dashed() {
    let wave = |label, shift: f64| line(label, shares(90).map(|t| [t, (TAU * t).sin() + shift]));
    let html = figure([wave("a", 0.0), wave("b", 0.5), wave("c", 1e-5)]).to_html(None);
    let classes: Vec<_> = html
        .split("<path class=\"line")
        .skip(1)
        .filter_map(|rest| rest.split('"').next())
        .collect();
    assert_eq!(classes, [" s1", " s2", " dashed s3"]);
}

#[test]
fn a_plot_with_nothing_drawable_says_so() {
    let mut figure = figure([line("", [[1.0, -1.0], [f64::INFINITY, 1.0]])]);
    figure.y.log = true;
    assert!(figure.to_html(None).contains("Nothing to draw") && figure.to_sketch().is_none());
}

#[test]
fn a_dense_oscillation_keeps_its_envelope_and_a_spike() {
    let mut points: Vec<[f64; 2]> = shares(400_000)
        .map(|t| [t, (-t).exp() * (TAU * 5000.0 * t).sin()])
        .collect();
    points[300_001][1] = 1.5;
    let figure = thinned(figure([line("", points)]));
    let points = figure.marks[0].points();
    assert!(points.iter().any(|point| point[1] == 1.5));
    for start in shares(51).take(50) {
        let near = || {
            points
                .iter()
                .filter(|[x, y]| (start..start + 0.02).contains(x) && *y < 1.5)
                .map(|point| point[1])
        };
        let reach = [near().fold(0.0, f64::max), -near().fold(0.0, f64::min)];
        assert!(
            reach
                .iter()
                .all(|reach| (reach - (-start).exp()).abs() < 0.02),
            "{reach:?} at {start}"
        );
    }
}

#[test]
fn an_orbit_of_many_turns_stays_a_whole_circle() {
    let figure = thinned(figure([line(
        "",
        shares(300_000).map(|t| [(TAU * 997.0 * t).cos(), (TAU * 997.0 * t).sin()]),
    )]));
    let mut covered = [false; 360];
    for pair in figure.marks[0]
        .points()
        .windows(2)
        .filter(|pair| !(pair[0][0] + pair[1][0]).is_nan())
    {
        for share in shares(20) {
            let [x, y] = [0, 1].map(|axis| pair[0][axis] + share * (pair[1][axis] - pair[0][axis]));
            assert!(x.hypot(y) > 0.995);
            covered[y.atan2(x).to_degrees().rem_euclid(360.0) as usize % 360] = true;
        }
    }
    assert!(covered.iter().all(|&degree| degree));
}

#[test]
fn a_cloud_keeps_its_outlier() {
    let points = (0..200_000)
        .map(|index| [noise(2 * index), noise(2 * index + 1)])
        .chain([[1.2, 0.5]])
        .collect();
    let figure = thinned(figure([Mark::Points {
        label: String::new(),
        points,
        bars: Vec::new(),
    }]));
    assert!(
        figure.marks[0].points().contains(&[1.2, 0.5]) && figure.marks[0].points().len() > 1000
    );
}

#[test]
fn scribbles_and_lines_full_of_gaps_fit_too() {
    thinned(figure([line(
        "",
        (0..50_000).map(|index| [noise(2 * index), noise(2 * index + 1)]),
    )]));
    let gappy = |index: usize| {
        [
            index as f64,
            if index.is_multiple_of(3) {
                f64::NAN
            } else {
                noise(index)
            },
        ]
    };
    thinned(figure([line("", (0..50_000).map(gappy))]));
}

#[test]
fn of_too_many_lines_the_outermost_stay_and_the_caption_counts_them() {
    let wave = |case: usize| {
        let height = if case == 333 {
            9.0
        } else {
            1.0 + case as f64 / 600.0
        };
        line(
            &format!("{case} m"),
            shares(400).map(move |t| [t, height * (TAU * 3.0 * t).sin()]),
        )
    };
    let figure = thinned(figure((0..600).map(wave)));
    let has = |name: &str| {
        figure
            .marks
            .iter()
            .any(|mark| matches!(mark, Mark::Line { label, .. } if label == name))
    };
    assert!(has("0 m") && has("333 m") && has("599 m"));
    assert_eq!(
        figure.caption,
        format!("({} of 600 series are drawn.)", figure.marks.len())
    );
    assert_eq!(figure.to_html(None).matches("<li ").count(), 7);
}

#[test]
fn a_large_heat_map_keeps_its_peak() {
    let mut cells: Vec<[f64; 3]> = shares(500)
        .flat_map(|y| shares(500).map(move |x| [x, y, x * y]))
        .collect();
    cells[100 * 500 + 400][2] = 7.0;
    let figure = thinned(figure([heatmap("K", &cells)]));
    let Mark::Heatmap { field, .. } = &figure.marks[0] else {
        panic!("it is still a heat map")
    };
    let values = &field.snapshots[0].numbers;
    for (&[x, y], &value) in field.places.iter().zip(values) {
        assert!((value - x * y).abs() < 0.01 || (value == 7.0 && (x - 0.8).hypot(y - 0.2) < 0.01));
    }
    assert!(values.contains(&7.0) && figure.to_html(None).contains("</div>K</div>"));
}

/// The points of the first path of a class, in the box's units.
fn traced(html: &str, class: &str) -> Vec<[i32; 2]> {
    let path = html
        .split_once(&format!("<path class=\"{class}"))
        .unwrap()
        .1;
    let data = path
        .split_once(" d=\"")
        .unwrap()
        .1
        .split('"')
        .next()
        .unwrap();
    let data = data.replace("h0", "").replace('m', " ").replace('-', " -");
    let steps: Vec<i32> = data
        .split_whitespace()
        .map(|step| step.parse().unwrap())
        .collect();
    let walk = |pen: &mut [i32; 2], [dx, dy]: &[i32; 2]| {
        *pen = [pen[0] + dx, pen[1] + dy];
        Some(*pen)
    };
    steps.as_chunks().0.iter().scan([0, 0], walk).collect()
}

/// The colours of each picture's pixels, row by row from the top.
fn pictures(html: &str) -> Vec<Vec<[u8; 4]>> {
    use base64::Engine;
    let decode = |rest: &str| {
        let bytes = base64::engine::general_purpose::STANDARD
            .decode(rest.split('"').next().unwrap())
            .unwrap();
        let mut decoder = png::Decoder::new(std::io::Cursor::new(bytes));
        decoder.set_transformations(png::Transformations::ALPHA);
        let mut reader = decoder.read_info().unwrap();
        let mut pixels = vec![0; reader.output_buffer_size().unwrap()];
        reader.next_frame(&mut pixels).unwrap();
        pixels.as_chunks().0.to_vec()
    };
    html.split("base64,").skip(1).map(decode).collect()
}

fn along_x<const N: usize>(count: usize, frames: &[&[f64]]) -> Field<N> {
    let snapshot = |(numbers, step): (&&[f64], u64)| Snapshot {
        step,
        numbers: numbers.to_vec(),
    };
    Field {
        places: (0..count).map(|x| [x as f64, 0.0]).collect(),
        snapshots: frames.iter().zip(0..).map(snapshot).collect(),
    }
}

#[test]
fn a_histogram_is_a_density_of_the_finite_samples() {
    let samples = [0.0, 0.5, 1.0, 4.0, f64::NAN];
    let Mark::Histogram { bins, .. } =
        Mark::histogram(String::new(), &samples, 2, &Axis::default(), 1.0)
    else {
        panic!("a histogram")
    };
    assert_eq!(bins, [[0.0, 2.0, 0.375], [2.0, 4.0, 0.125]]);
}

#[test]
fn bars_and_bands_reach_their_ends_and_lie_under_lines() {
    let points = Mark::Points {
        label: "p".into(),
        points: vec![[0.0, 1.0]],
        bars: vec![[0.0, 0.0, 2.0]],
    };
    let band = Mark::Band {
        label: "b".into(),
        ranges: vec![[0.0, 1.0, 2.0], [1.0, 0.0, 1.0]],
    };
    let html = figure([points, band]).to_html(None);
    assert_eq!(
        traced(&html, "shade"),
        [[59, 37], [1541, 500], [1541, 963], [59, 500]]
    );
    let bar = traced(&html, "error-bars");
    assert!(
        bar.contains(&[59, 37]) && bar.contains(&[59, 963]),
        "{bar:?}"
    );
    assert!(html.find("class=\"shade") < html.find("class=\"error-bars"));
}

#[test]
fn a_long_band_keeps_its_widest_range_and_many_bars_are_counted() {
    let mut ranges: Vec<[f64; 3]> = (0..50_000)
        .map(|x| [x as f64, -noise(x), noise(x)])
        .collect();
    ranges[31_234][2] = 9.0;
    let band = thinned(figure([Mark::Band {
        label: String::new(),
        ranges: ranges.clone(),
    }]));
    assert!(
        matches!(&band.marks[0], Mark::Band { ranges, .. } if ranges.iter().any(|range| range[2] == 9.0))
    );
    let bars = thinned(figure([Mark::Points {
        label: String::new(),
        points: vec![[0.0; 2]],
        bars: ranges,
    }]));
    assert!(bars.caption.ends_with("of 50000 error bars are drawn.)"));
}

#[test]
fn arrows_are_in_proportion_to_each_other_and_to_their_key() {
    let arrows = vec![[[0.0, 0.0], [4.0, 0.0]], [[1.0, 1.0], [0.0, -2.0]]];
    let html = figure([Mark::Arrows {
        label: String::new(),
        unit: "m/s".into(),
        arrows,
    }])
    .to_html(None);
    let points = traced(&html, "arrows");
    let shaft = |tail: usize| [0, 1].map(|axis| points[tail + 1][axis] - points[tail][axis]);
    // The longest is 14% of the height. The box has the plot's own proportions, and y points down.
    assert_eq!([shaft(0), shaft(5)], [[140, 0], [0, 70]]);
    assert!(
        html.contains(">2 m/s <svg") && html.contains("width=\"4.38%\""),
        "{html}"
    );
}

#[test]
fn values_of_both_signs_put_zero_in_the_pale_middle_of_one_scale_for_all_frames() {
    let field = along_x(2, &[&[0.0, -1.0], &[100.0, 0.0]]);
    let html = figure([Mark::Heatmap {
        unit: String::new(),
        field,
    }])
    .to_html(None);
    let (pale, red) = ([244, 242, 236, 255], [160, 34, 40, 255]);
    assert_eq!(pictures(&html), [[pale, pale], [red, pale]]);
    assert_eq!(html.matches("visibility=\"hidden\"").count(), 1);
}

#[test]
fn an_image_keeps_its_colours_and_one_row_is_a_strip() {
    let field = along_x(
        3,
        &[&[
            1.0,
            0.2,
            0.0,
            1.0,
            2.0,
            -1.0,
            0.6,
            0.4,
            f64::NAN,
            0.0,
            0.0,
            1.0,
        ]],
    );
    let html = figure([Mark::Image { field }]).to_html(None);
    assert_eq!(
        pictures(&html),
        [[[255, 51, 0, 255], [255, 0, 153, 102], [0; 4]]]
    );
    assert!(html.contains("chart strip") && html.contains("<g class=\"y-ticks\"></g>"));
}

#[test]
fn three_lines_in_one_place_take_turns_and_a_missing_one_is_named() {
    let rising = |label, sign: f64| line(label, shares(9).map(|t| [t, sign * (1.0 + t)]));
    let mut figure = figure([
        rising("a", 1.0),
        rising("b", 1.0),
        rising("c", 1.0),
        rising("d", -1.0),
    ]);
    figure.y.log = true;
    let html = figure.to_html(None);
    assert!(
        html.contains("--dashes:6 12;--first-dash:18")
            && html.contains("--dashes:6 12;--first-dash:12")
    );
    assert!(html.contains("Nothing of “d” is drawn"));
}

fn awkward() -> impl Strategy<Value = f64> {
    let special = [
        0.0,
        1.0,
        1.0 + f64::EPSILON,
        1.0 + 1e-13,
        5e-324,
        1e-289,
        1e300,
        -1e300,
        f64::MAX,
        f64::NAN,
    ];
    prop_oneof![
        proptest::sample::select(special.to_vec()),
        any::<f64>(),
        -2.0..2.0
    ]
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), cases: 2000, ..Default::default() })]

    #[test]
    fn any_numbers_give_a_plot_with_finite_coordinates(
        cells in proptest::collection::vec([awkward(), awkward(), awkward()], 0..5),
        [x_log, y_log, equal, heat] in any::<[bool; 4]>(),
        repeat in prop_oneof![Just(1), Just(500)],
    ) {
        let points = cells.iter().map(|&[x, y, _]| [x, y]).collect::<Vec<_>>().repeat(repeat);
        let mut figure = match heat {
            true => figure([heatmap("", &cells)]),
            false => figure([line("a", points.clone()), Mark::Points { label: "b".into(), points, bars: cells.clone() }, Mark::Band { label: "c".into(), ranges: cells.repeat(repeat) }, Mark::histogram("d".into(), cells.as_flattened(), 3, &Axis { log: x_log, ..Axis::default() }, 1.0), Mark::Arrows { label: "e".into(), unit: String::new(), arrows: cells.iter().map(|&[x, y, v]| [[x, y], [v, y]]).collect() }]),
        };
        (figure.x.log, figure.y.log, figure.equal) = (x_log, y_log, equal);
        let html = figure.thinned().to_html(None);
        let outside_pictures = html.split('"').filter(|part| !part.starts_with("data:")).collect::<String>();
        prop_assert!(!outside_pictures.replace("finite", "").contains("inf") && !outside_pictures.contains("NaN"), "{html}");
    }
}
