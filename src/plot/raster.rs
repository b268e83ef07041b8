//! Gathers the cells of a heat map or an image into a grid, and paints it as small pictures. As shapes, it would take
//! ten times the bytes.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;

use super::canvas::{HEIGHT, WIDTH};
use super::colours::ColourScale;
use super::scale::{Frame, Scale, spaced, unspaced};
use super::{Field, Mark, Snapshot};
use crate::html::put;

/// The most columns or rows in a still picture, and in an animated one.
const MOST_BINS: usize = 128;
const MOST_ANIMATED_BINS: usize = 64;
/// The pixels along an axis whose bins differ in width.
const UNEVEN_PIXELS: usize = 384;

/// How one axis is divided, in spaced values.
struct Bins {
    centres: Vec<f64>,
    /// One more than the centres.
    edges: Vec<f64>,
}

impl Bins {
    /// A bin for each of the sorted `distinct` values, or `most` equal ones if there are more.
    fn new(distinct: Vec<f64>, most: usize, log: bool) -> Self {
        let whole = Scale {
            log,
            low: distinct[0],
            high: distinct[distinct.len() - 1],
        };
        if whole.opened() != whole {
            return Self {
                centres: vec![whole.low],
                edges: vec![whole.opened().low, whole.opened().high],
            };
        }
        let centres = match distinct.len() <= most {
            true => distinct,
            false => (0..most)
                .map(|bin| whole.low + whole.span() * (bin as f64 + 0.5) / most as f64)
                .collect(),
        };
        let mut edges: Vec<f64> = centres
            .windows(2)
            .map(|pair| pair[0].midpoint(pair[1]))
            .collect();
        edges.push(2.0 * centres[centres.len() - 1] - edges[edges.len() - 1]);
        edges.insert(0, 2.0 * centres[0] - edges[0]);
        Self { centres, edges }
    }

    fn find(&self, spaced: f64) -> usize {
        self.edges[1..self.centres.len()].partition_point(|&edge| edge <= spaced)
    }

    fn ends(&self) -> (f64, f64) {
        (self.edges[0], self.edges[self.centres.len()])
    }

    /// The bin under each pixel.
    fn pixels(&self) -> Vec<usize> {
        let ((low, high), count) = (self.ends(), self.centres.len());
        let width = (high - low) / count as f64;
        let even = self
            .edges
            .windows(2)
            .all(|pair| (pair[1] - pair[0] - width).abs() < 0.01 * width);
        let pixels = if even { count } else { UNEVEN_PIXELS };
        (0..pixels)
            .map(|pixel| self.find(low + (high - low) * (pixel as f64 + 0.5) / pixels as f64))
            .collect()
    }
}

pub struct Grid {
    x: Bins,
    y: Bins,
    /// How many numbers a bin has.
    width: usize,
    /// Each has x varying fastest, and NaN where no cell fell.
    snapshots: Vec<Snapshot>,
}

impl<const N: usize> Field<N> {
    fn most_bins(&self) -> usize {
        if self.snapshots.len() > 1 {
            MOST_ANIMATED_BINS
        } else {
            MOST_BINS
        }
    }

    /// Leaves a large field one place for each bin of its grid.
    pub(super) fn thin(&mut self, frame: Frame) {
        if self.places.len() <= self.most_bins().pow(2) {
            return;
        }
        *self = Grid::new(self, frame).map_or_else(Self::default, |grid| {
            let row = |&y: &f64| {
                grid.x
                    .centres
                    .iter()
                    .map(move |&x| [unspaced(x, frame.x.log), unspaced(y, frame.y.log)])
            };
            Self {
                places: grid.y.centres.iter().flat_map(row).collect(),
                snapshots: grid.snapshots,
            }
        });
    }
}

impl Grid {
    /// `None` if no cell can be drawn. Only the frame's kinds of axis matter.
    fn new<const N: usize>(field: &Field<N>, frame: Frame) -> Option<Self> {
        let places: Vec<Option<[f64; 2]>> = field
            .places
            .iter()
            .map(|&place| frame.spaced(place))
            .collect();
        let [xs, ys] = [0, 1].map(|axis| {
            let mut distinct: Vec<f64> = places.iter().flatten().map(|place| place[axis]).collect();
            distinct.sort_unstable_by(f64::total_cmp);
            distinct.dedup();
            distinct
        });
        xs.first()?;
        // Scattered cells get bins large enough that most hold some.
        let is_scattered = xs.len().saturating_mul(ys.len()) > 4 * places.len().max(64);
        let most = if is_scattered {
            (places.len() / 3).isqrt().clamp(2, field.most_bins())
        } else {
            field.most_bins()
        };
        let x = Bins::new(xs, most, frame.x.log);
        let y = Bins::new(ys, most, frame.y.log);

        let bin = |[at_x, at_y]: [f64; 2]| y.find(at_y) * x.centres.len() + x.find(at_x);
        let bins: Vec<Option<usize>> = places.iter().map(|place| place.map(bin)).collect();
        let gather = |snapshot: &Snapshot| Snapshot {
            step: snapshot.step,
            numbers: means::<N>(&snapshot.numbers, &bins, x.centres.len() * y.centres.len()),
        };
        let snapshots: Vec<Snapshot> = field.snapshots.iter().map(gather).collect();
        let grid = Self {
            x,
            y,
            width: N,
            snapshots,
        };
        let has_values = grid.numbers().next().is_some();
        has_values.then_some(grid)
    }

    fn numbers(&self) -> impl Iterator<Item = f64> {
        self.snapshots
            .iter()
            .flat_map(|snapshot| &snapshot.numbers)
            .copied()
            .filter(|number| !number.is_nan())
    }

    /// The numbers of each pixel, row by row from the top, and the picture's size.
    fn pixels<'a>(&self, snapshot: &'a Snapshot) -> (Vec<&'a [f64]>, [u32; 2]) {
        let columns = self.x.pixels();
        let rows = self.y.pixels();
        let bins = rows.iter().rev().flat_map(|row| {
            columns
                .iter()
                .map(move |column| row * self.x.centres.len() + column)
        });
        let pixels = bins
            .map(|bin| &snapshot.numbers[bin * self.width..][..self.width])
            .collect();
        (pixels, [columns.len() as u32, rows.len() as u32])
    }
}

/// The mean of the finite values in each of `count` bins.
fn means<const N: usize>(numbers: &[f64], bins: &[Option<usize>], count: usize) -> Vec<f64> {
    let is_finite = |value: &[f64; N]| value.iter().all(|&number| spaced(number, false).is_some());
    let cells = || {
        bins.iter()
            .zip(numbers.as_chunks::<N>().0)
            .filter_map(|(bin, value)| Some((bin.filter(|_| is_finite(value))?, value)))
    };
    let mut means = vec![[f64::NAN; N]; count];
    let mut counts = vec![0.0; count];
    for (bin, value) in cells() {
        counts[bin] += 1.0;
        for (mean, number) in means[bin].iter_mut().zip(value) {
            *mean = if mean.is_nan() {
                *number
            } else {
                *mean + (number - *mean) / counts[bin]
            };
        }
    }
    // A mean would hide a spike, which is often what a heat map is drawn to find.
    if N == 1 {
        let by_value = |a: &(usize, &[f64; N]), b: &(usize, &[f64; N])| a.1[0].total_cmp(&b.1[0]);
        for (bin, value) in cells()
            .min_by(by_value)
            .into_iter()
            .chain(cells().max_by(by_value))
        {
            means[bin] = *value;
        }
    }
    means.into_flattened()
}

/// A heat map or an image, ready to be painted.
pub struct Raster<'a> {
    grid: Grid,
    /// A heat map's colours, which are the same in all its frames, and its unit.
    pub key: Option<(ColourScale, &'a str)>,
}

impl<'a> Raster<'a> {
    pub fn new(mark: &'a Mark, frame: Frame) -> Option<Self> {
        match mark {
            Mark::Heatmap { unit, field } => {
                let grid = Grid::new(field, frame)?;
                let key = Some((ColourScale::spanning(grid.numbers()), unit.as_str()));
                Some(Self { grid, key })
            }
            Mark::Image { field } => Some(Self {
                grid: Grid::new(field, frame)?,
                key: None,
            }),
            _ => None,
        }
    }

    /// The lower left and upper right corners, in spaced values.
    pub fn corners(&self) -> [[f64; 2]; 2] {
        let (left, right) = self.grid.x.ends();
        let (bottom, top) = self.grid.y.ends();
        [[left, bottom], [right, top]]
    }

    pub fn is_swatches(&self) -> bool {
        self.key.is_none() && self.grid.y.centres.len() == 1
    }

    /// The step of its last frame, if it has several.
    pub fn last_step(&self) -> Option<u64> {
        self.grid.snapshots[1..].last().map(|last| last.step)
    }

    /// Only the last frame is visible, until a script shows another.
    pub fn write(&self, html: &mut String, frame: Frame) {
        let [[left, bottom], [right, top]] = self.corners().map(|[x, y]| {
            [
                frame.x.share(x) * f64::from(WIDTH),
                (1.0 - frame.y.share(y)) * f64::from(HEIGHT),
            ]
        });
        let count = self.grid.snapshots.len();
        html.push_str(if count > 1 {
            "<g class=\"frames\">"
        } else {
            "<g>"
        });
        for (index, snapshot) in self.grid.snapshots.iter().enumerate() {
            put!(
                html,
                "<image x=\"{left:.0}\" y=\"{top:.0}\" width=\"{:.0}\" height=\"{:.0}\"",
                right - left,
                bottom - top
            );
            if count > 1 {
                put!(html, " data-step=\"{}\"", snapshot.step);
            }
            if index + 1 < count {
                html.push_str(" visibility=\"hidden\"");
            }
            let png = self
                .png(snapshot)
                .expect("a picture of some pixels can be written to memory");
            put!(
                html,
                " preserveAspectRatio=\"none\" href=\"data:image/png;base64,{}\"/>",
                STANDARD.encode(png)
            );
        }
        html.push_str("</g>");
    }

    fn png(&self, snapshot: &Snapshot) -> Result<Vec<u8>, png::EncodingError> {
        let (pixels, [width, height]) = self.grid.pixels(snapshot);
        let mut bytes = Vec::new();
        let mut encoder = png::Encoder::new(&mut bytes, width, height);
        let numbers = pixels.into_iter().flatten();
        let data: Vec<u8> = match &self.key {
            Some((colours, _)) => {
                encoder.set_color(png::ColorType::Indexed);
                encoder.set_palette(colours.palette());
                encoder.set_trns(vec![0]);
                numbers.map(|&value| colours.shade(value)).collect()
            }
            None => {
                encoder.set_color(png::ColorType::Rgba);
                // The cast clamps, and makes NaN zero, which is transparent.
                numbers
                    .map(|channel| (channel * 255.0).round() as u8)
                    .collect()
            }
        };
        let mut writer = encoder.write_header()?;
        writer.write_image_data(&data)?;
        writer.finish()?;
        Ok(bytes)
    }
}
