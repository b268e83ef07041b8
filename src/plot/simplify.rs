//! Ways to keep a line's shape with fewer points. Each takes one pass.

use super::scale::Frame;

/// The size in pixels at which a plot is judged.
const PIXELS: [f32; 2] = [800.0, 500.0];

/// A point of a mark, where it is seen.
#[derive(Clone, Copy, Debug)]
pub struct Point {
    pub x: f32,
    pub y: f32,
    /// Its place among the mark's points.
    pub index: usize,
}

/// An unbroken stretch of a line.
pub type Stroke = Vec<Point>;

/// Where those of a mark's points that can be drawn are seen.
pub fn seen(points: &[[f64; 2]], frame: Frame) -> Vec<Point> {
    let seen = |(index, &point): (usize, &[f64; 2])| {
        let [x, y] = frame.shares(point)?;
        Some(Point {
            x: x as f32 * PIXELS[0],
            y: y as f32 * PIXELS[1],
            index,
        })
    };
    points.iter().enumerate().filter_map(seen).collect()
}

/// Drops the points that lie within about `tolerance` of the segment that replaces them.
///
/// From each kept point it narrows the cone of directions that pass near all the points since, and keeps the farthest
/// point once the next falls outside the cone or turns back.
pub fn straighten(stroke: &[Point], tolerance: f32) -> Stroke {
    let mut kept: Stroke = stroke.first().copied().into_iter().collect();
    let mut from = 0;
    while from + 1 < stroke.len() {
        let (mut direction, mut slopes) = (None, (f32::NEG_INFINITY, f32::INFINITY));
        let (mut farthest, mut reach) = (stroke.len() - 1, 0.0);
        for (at, point) in stroke.iter().enumerate().skip(from + 1) {
            let (dx, dy) = (point.x - stroke[from].x, point.y - stroke[from].y);
            let distance = (dx * dx + dy * dy).sqrt();
            if direction.is_none() && distance <= tolerance {
                continue;
            }
            let (ux, uy) = *direction.get_or_insert((dx / distance, dy / distance));
            let (along, across) = (dx * ux + dy * uy, dy * ux - dx * uy);
            if along <= (reach - tolerance).max(0.0)
                || !(slopes.0..=slopes.1).contains(&(across / along))
            {
                break;
            }
            slopes = (
                slopes.0.max((across - tolerance) / along),
                slopes.1.min((across + tolerance) / along),
            );
            if along >= reach {
                (farthest, reach) = (at, along);
            }
        }
        kept.push(stroke[farthest]);
        from = farthest;
    }
    kept
}

/// Keeps the ends, and the lowest and highest point in each column of `width`, of a stroke that never turns back in x.
pub fn envelope(stroke: &[Point], width: f32) -> Stroke {
    let mut kept: Stroke = stroke.first().copied().into_iter().collect();
    for column in stroke.chunk_by(|a, b| (a.x / width) as i32 == (b.x / width) as i32) {
        let height = |a: &&Point, b: &&Point| a.y.total_cmp(&b.y);
        if let (Some(&low), Some(&high)) =
            (column.iter().min_by(height), column.iter().max_by(height))
        {
            kept.extend(if low.index < high.index {
                [low, high]
            } else {
                [high, low]
            });
        }
    }
    kept.extend(stroke.last());
    kept.dedup_by_key(|point| point.index);
    kept
}

/// Which squares of the plot a mark has already coloured.
pub struct Ink {
    square: f32,
    columns: usize,
    inked: Vec<bool>,
}

impl Ink {
    pub fn new(square: f32) -> Self {
        let [columns, rows] = PIXELS.map(|pixels| (pixels / square) as usize + 2);
        Self {
            square,
            columns,
            inked: vec![false; columns * rows],
        }
    }

    fn index(&self, [x, y]: [f32; 2]) -> usize {
        (y / self.square) as usize * self.columns + (x / self.square) as usize
    }

    /// Colours a place, and says whether that shows.
    pub fn dot(&mut self, place: [f32; 2]) -> bool {
        let index = self.index(place);
        self.inked
            .get_mut(index)
            .is_some_and(|inked| !std::mem::replace(inked, true))
    }

    pub fn segment(&mut self, from: Point, to: Point) -> bool {
        along(from, to, self.square)
            .filter(|&place| self.dot(place))
            .count()
            > 0
    }

    /// How much of a stroke would go over ink.
    pub fn share_covered(&self, stroke: &[Point]) -> f32 {
        let places = stroke
            .windows(2)
            .flat_map(|pair| along(pair[0], pair[1], self.square));
        let inked = places.map(|place| self.inked.get(self.index(place)) == Some(&true));
        let (covered, all) = inked.fold((0, 0), |(covered, all), inked| {
            (covered + u32::from(inked), all + 1)
        });
        covered as f32 / all.max(1) as f32
    }

    /// Drops the segments that only go over what is drawn, such as the later turns of an orbit.
    /// Gives `None` as soon as more than `most` points are left.
    pub fn first_coat(mut self, strokes: &[Stroke], most: usize) -> Option<Vec<Stroke>> {
        let (mut kept, mut count) = (Vec::<Stroke>::new(), 0);
        for stroke in strokes {
            let mut pen: Option<Point> = None;
            for (at, &to) in stroke.iter().enumerate() {
                let from = stroke[at.saturating_sub(1)];
                let near = pen.is_some_and(|pen| {
                    (pen.x - from.x).abs().max((pen.y - from.y).abs()) <= 2.0 * self.square
                });
                // The last segment closes a loop, though it ends on ink.
                let closes = near && at + 1 == stroke.len();
                if !self.segment(from, to) && !closes {
                    continue;
                }
                if !near {
                    kept.push(Vec::new());
                }
                let current = kept.last_mut()?;
                for point in [from, to] {
                    if current.last().is_none_or(|last| last.index != point.index) {
                        current.push(point);
                        count += 1;
                    }
                }
                pen = Some(to);
                if count > most {
                    return None;
                }
            }
        }
        Some(kept)
    }
}

/// Places on a segment, at most `apart` along either axis, up to its end.
fn along(from: Point, to: Point, apart: f32) -> impl Iterator<Item = [f32; 2]> {
    let (dx, dy) = (to.x - from.x, to.y - from.y);
    let steps = (dx.abs().max(dy.abs()) / apart) as usize + 1;
    (1..=steps)
        .map(move |step| step as f32 / steps as f32)
        .map(move |share| [from.x + dx * share, from.y + dy * share])
}
