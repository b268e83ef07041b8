//! What a sampler reads from a texture, with exact weights.

use wgpu::{AddressMode, CompareFunction, FilterMode, TextureViewDimension};

use super::arithmetic::Cell;
use crate::resource::{CHANNELS, Sampler, Texture};

type Texel = [f64; CHANNELS];

/// For each face of a cube: its normal, and the directions in which its x and y grow.
const FACES: [[[f64; 3]; 3]; 6] = [
    [[1.0, 0.0, 0.0], [0.0, 0.0, -1.0], [0.0, -1.0, 0.0]],
    [[-1.0, 0.0, 0.0], [0.0, 0.0, 1.0], [0.0, -1.0, 0.0]],
    [[0.0, 1.0, 0.0], [1.0, 0.0, 0.0], [0.0, 0.0, 1.0]],
    [[0.0, -1.0, 0.0], [1.0, 0.0, 0.0], [0.0, 0.0, -1.0]],
    [[0.0, 0.0, 1.0], [1.0, 0.0, 0.0], [0.0, -1.0, 0.0]],
    [[0.0, 0.0, -1.0], [-1.0, 0.0, 0.0], [0.0, -1.0, 0.0]],
];

/// The face that a direction meets, and where on it, from 0 to 1. On an edge, z wins over y and y over x.
fn on_cube(direction: [f64; 3]) -> (usize, [f64; 2]) {
    let along = |axis: [f64; 3]| {
        (0..3)
            .map(|index| axis[index] * direction[index])
            .sum::<f64>()
    };
    let face = (1..FACES.len()).fold(0, |best, face| {
        if along(FACES[face][0]) >= along(FACES[best][0]) {
            face
        } else {
            best
        }
    });
    let [normal, across, down] = FACES[face].map(along);
    (face, [across, down].map(|side| 0.5 + 0.5 * side / normal))
}

pub struct Lookup<'a> {
    pub texture: &'a Texture,
    pub sampler: &'a Sampler,
    pub coordinates: [f64; 3],
    /// In texels.
    pub offset: [f64; 3],
    pub layer: f64,
    /// What a comparison sampler compares each texel with.
    pub depth: Option<f64>,
    pub stays_inside: bool,
}

impl Lookup<'_> {
    fn is_cube(&self) -> bool {
        matches!(
            self.texture.view,
            TextureViewDimension::Cube | TextureViewDimension::CubeArray
        )
    }

    /// How many axes are filtered.
    fn axes(&self) -> usize {
        match self.texture.view {
            TextureViewDimension::D1 => 1,
            TextureViewDimension::D3 => 3,
            _ => 2,
        }
    }

    /// The point in texels. Along an axis that is not filtered, it is the middle of a layer.
    fn position(&self) -> [f64; 3] {
        let size = self.texture.size.map(f64::from);
        if self.is_cube() {
            let (face, [x, y]) = on_cube(self.coordinates);
            let cube = self.layer.clamp(0.0, size[2] / 6.0 - 1.0);
            return [x * size[0], y * size[1], 6.0 * cube + face as f64 + 0.5];
        }
        let mut position = [0.5, 0.5, self.layer.clamp(0.0, size[2] - 1.0) + 0.5];
        for axis in 0..self.axes() {
            position[axis] = self.coordinates[axis] * size[axis] + self.offset[axis];
            if self.stays_inside {
                position[axis] = position[axis].clamp(0.5, size[axis] - 0.5);
            }
        }
        position
    }

    fn stored<C: Cell>(&self, texels: &[C], [x, y, z]: [i64; 3]) -> Texel {
        let [width, height, _] = self.texture.size.map(i64::from);
        let first = (x + width * (y + height * z)) as usize * CHANNELS;
        let mut texel: Texel = std::array::from_fn(|channel| texels[first + channel].sample());
        if let Some((depth, compare)) = self.depth.zip(self.sampler.compare) {
            texel[0] = passes(compare, depth, texel[0]).into();
        }
        texel
    }

    /// The texel at a place that may lie outside the texture.
    fn texel<C: Cell>(&self, texels: &[C], mut place: [i64; 3]) -> Texel {
        if self.is_cube() && self.sampler.filter == FilterMode::Linear {
            return self.texel_of_cube(texels, place);
        }
        let address = if self.is_cube() {
            AddressMode::ClampToEdge
        } else {
            self.sampler.address
        };
        for (along, side) in place.iter_mut().zip(self.texture.size.map(i64::from)) {
            *along = match address {
                AddressMode::Repeat => along.rem_euclid(side),
                AddressMode::MirrorRepeat => {
                    let folded = along.rem_euclid(2 * side);
                    folded.min(2 * side - 1 - folded)
                }
                _ => (*along).clamp(0, side - 1),
            };
        }
        self.stored(texels, place)
    }

    /// Past an edge lies the next face, and past a corner the mean of the three texels that meet there.
    fn texel_of_cube<C: Cell>(&self, texels: &[C], [x, y, layer]: [i64; 3]) -> Texel {
        let side = i64::from(self.texture.size[0]);
        let [inner_x, inner_y] = [x, y].map(|along| along.clamp(0, side - 1));
        if x != inner_x && y != inner_y {
            let meeting = [[inner_x, inner_y], [x, inner_y], [inner_x, y]];
            let meeting = meeting.map(|[x, y]| self.texel_of_cube(texels, [x, y, layer]));
            return std::array::from_fn(|channel| {
                meeting.iter().map(|texel| texel[channel] / 3.0).sum()
            });
        }
        let [normal, across, down] = FACES[layer as usize % 6];
        let [s, t] = [x, y]
            .map(|along| ((2 * along + 1) as f64 / side as f64 - 1.0).clamp(-1.000_001, 1.000_001));
        let (face, place) = on_cube(std::array::from_fn(|axis| {
            normal[axis] + s * across[axis] + t * down[axis]
        }));
        let [x, y] = place.map(|along| ((along * side as f64) as i64).clamp(0, side - 1));
        self.stored(texels, [x, y, layer - layer % 6 + face as i64])
    }

    /// The first of the texels around the point, and how far on from it the point lies.
    fn surroundings(&self) -> ([i64; 3], [f64; 3]) {
        let position = self.position().map(|along| {
            if along.is_nan() {
                0.0
            } else {
                along.clamp(-1e15, 1e15) - 0.5
            }
        });
        (
            position.map(|along| along.floor() as i64),
            position.map(|along| along - along.floor()),
        )
    }

    pub fn filter<C: Cell>(&self, texels: &[C]) -> Texel {
        let (first, shares) = self.surroundings();
        if self.sampler.filter == FilterMode::Nearest {
            return self.texel(
                texels,
                [0, 1, 2].map(|axis| first[axis] + i64::from(shares[axis] >= 0.5)),
            );
        }
        let mut sum = [0.0; CHANNELS];
        for corner in 0..1 << self.axes() {
            let steps = [0, 1, 2].map(|axis| (corner >> axis) & 1);
            let share = |axis: usize| {
                if steps[axis] == 1 {
                    shares[axis]
                } else {
                    1.0 - shares[axis]
                }
            };
            let weight = share(0) * share(1) * share(2);
            if weight > 0.0 {
                let texel = self.texel(texels, [0, 1, 2].map(|axis| first[axis] + steps[axis]));
                sum.iter_mut()
                    .zip(texel)
                    .for_each(|(sum, channel)| *sum += weight * channel);
            }
        }
        sum
    }

    /// One component of each of the four texels that linear filtering would blend.
    pub fn gather<C: Cell>(&self, texels: &[C], component: usize) -> Texel {
        let sampler = Sampler {
            filter: FilterMode::Linear,
            ..*self.sampler
        };
        let linear = Lookup {
            sampler: &sampler,
            ..*self
        };
        let ([x, y, layer], _) = self.surroundings();
        [[0, 1], [1, 1], [1, 0], [0, 0]]
            .map(|[right, down]| linear.texel(texels, [x + right, y + down, layer])[component])
    }
}

fn passes(compare: CompareFunction, depth: f64, stored: f64) -> bool {
    match compare {
        CompareFunction::Never => false,
        CompareFunction::Less => depth < stored,
        CompareFunction::Equal => depth == stored,
        CompareFunction::LessEqual => depth <= stored,
        CompareFunction::Greater => depth > stored,
        CompareFunction::NotEqual => depth != stored,
        CompareFunction::GreaterEqual => depth >= stored,
        CompareFunction::Always => true,
    }
}
