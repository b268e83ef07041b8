//! Gathers a heat map's cells into a grid, and paints it as a small picture.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;

use super::scale::{Frame, Scale, spaced, unspaced};

/// The most columns or rows in a grid.
pub const MOST_BINS: usize = 128;
/// The pixels along an axis whose bins differ in width.
const UNEVEN_PIXELS: usize = 384;
const SHADES: usize = 64;

type Ramp = &'static [[u8; 3]];
/// Dark to light, so that it reads in grey and to the colour-blind.
const RISING: Ramp = &[
    [38, 24, 84],
    [52, 72, 140],
    [36, 126, 148],
    [52, 174, 128],
    [150, 212, 84],
    [250, 236, 112],
];
/// For values on both sides of zero, which is its pale middle.
const TWO_SIDED: Ramp = &[
    [28, 70, 148],
    [110, 162, 214],
    [244, 242, 236],
    [234, 144, 98],
    [160, 34, 40],
];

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
    /// With x varying fastest. NaN where no cell fell.
    values: Vec<f64>,
    /// From the least value to the greatest.
    range: Scale,
}

impl Grid {
    /// `None` if no cell can be drawn. Only the frame's kinds of axis matter.
    pub fn new(cells: &[[f64; 3]], frame: Frame) -> Option<Self> {
        let drawable =
            |&[x, y, value]: &[f64; 3]| Some((frame.spaced([x, y])?, spaced(value, false)?));
        let cells: Vec<([f64; 2], f64)> = cells.iter().filter_map(drawable).collect();
        let least = cells.iter().min_by(|a, b| a.1.total_cmp(&b.1))?;
        let greatest = cells.iter().max_by(|a, b| a.1.total_cmp(&b.1))?;
        let [xs, ys] = [0, 1].map(|axis| {
            let mut distinct: Vec<f64> = cells.iter().map(|(place, _)| place[axis]).collect();
            distinct.sort_unstable_by(f64::total_cmp);
            distinct.dedup();
            distinct
        });
        // Scattered cells get bins large enough that most hold some.
        let scattered = xs.len().saturating_mul(ys.len()) > 4 * cells.len().max(64);
        let most = if scattered {
            (cells.len() / 3).isqrt().clamp(2, MOST_BINS)
        } else {
            MOST_BINS
        };
        let (x, y) = (
            Bins::new(xs, most, frame.x.log),
            Bins::new(ys, most, frame.y.log),
        );

        let bin = |[at_x, at_y]: [f64; 2]| y.find(at_y) * x.centres.len() + x.find(at_x);
        let mut means = vec![(0.0, 0.0); x.centres.len() * y.centres.len()];
        for &(place, value) in &cells {
            let (mean, count) = &mut means[bin(place)];
            *count += 1.0;
            *mean += (value - *mean) / *count;
        }
        let mut values: Vec<f64> = means
            .iter()
            .map(|&(mean, count)| if count > 0.0 { mean } else { f64::NAN })
            .collect();
        // A mean would hide a spike, which is often what the map is drawn to find.
        for &(place, value) in [least, greatest] {
            values[bin(place)] = value;
        }
        Some(Self {
            x,
            y,
            values,
            range: Scale {
                log: false,
                low: least.1,
                high: greatest.1,
            },
        })
    }

    /// One cell for each bin that holds any.
    pub fn cells(&self, frame: Frame) -> Vec<[f64; 3]> {
        let places = self
            .y
            .centres
            .iter()
            .flat_map(|&y| self.x.centres.iter().map(move |&x| (x, y)));
        let cell = |((x, y), &value)| [unspaced(x, frame.x.log), unspaced(y, frame.y.log), value];
        places
            .zip(&self.values)
            .filter(|(_, value)| !value.is_nan())
            .map(cell)
            .collect()
    }

    /// The lower left and upper right corners, in spaced values.
    pub fn corners(&self) -> [[f64; 2]; 2] {
        let (x, y) = (self.x.ends(), self.y.ends());
        [[x.0, y.0], [x.1, y.1]]
    }

    /// The values that the colours span, and those colours.
    pub fn colours(&self) -> (Scale, Ramp) {
        let Scale { low, high, .. } = self.range;
        let reach = high.max(-low);
        match high.min(-low) > 0.2 * reach {
            true => (
                Scale {
                    log: false,
                    low: -reach,
                    high: reach,
                }
                .opened(),
                TWO_SIDED,
            ),
            false => (self.range.opened(), RISING),
        }
    }

    /// A `data:` address of the grid as a PNG. As shapes it would take ten times the bytes.
    pub fn picture(&self) -> Result<String, png::EncodingError> {
        let (scale, ramp) = self.colours();
        let (columns, rows) = (self.x.pixels(), self.y.pixels());
        // Shade 0 is transparent.
        let shade = |value: f64| {
            if value.is_nan() {
                0
            } else {
                1 + (scale.share(value) * (SHADES - 1) as f64).round() as u8
            }
        };
        let row = |row: &usize| {
            let values = &self.values[row * self.x.centres.len()..];
            columns.iter().map(move |&column| shade(values[column]))
        };
        let pixels: Vec<u8> = rows.iter().rev().flat_map(row).collect();

        let mut bytes = Vec::new();
        let mut encoder = png::Encoder::new(&mut bytes, columns.len() as u32, rows.len() as u32);
        encoder.set_color(png::ColorType::Indexed);
        encoder.set_palette(
            (0..=SHADES)
                .flat_map(|shade| blend(ramp, shade.saturating_sub(1)))
                .collect::<Vec<u8>>(),
        );
        encoder.set_trns(vec![0]);
        let mut writer = encoder.write_header()?;
        writer.write_image_data(&pixels)?;
        writer.finish()?;
        Ok(format!("data:image/png;base64,{}", STANDARD.encode(bytes)))
    }
}

fn blend(ramp: Ramp, shade: usize) -> [u8; 3] {
    let along = (shade * (ramp.len() - 1)) as f64 / (SHADES - 1) as f64;
    let stop = (along as usize).min(ramp.len() - 2);
    let part = along - stop as f64;
    [0, 1, 2].map(|channel| {
        (f64::from(ramp[stop][channel]) * (1.0 - part) + f64::from(ramp[stop + 1][channel]) * part)
            .round() as u8
    })
}
