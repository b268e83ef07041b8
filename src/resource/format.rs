//! The formats of texels, and how each stores a number.

use half::f16;
use naga::{ScalarKind, StorageFormat};
use wgpu::TextureFormat;

use super::CHANNELS;

/// How one channel stores a number, in so many bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Encoding {
    Unorm(u8),
    Snorm(u8),
    Srgb,
    Uint(u8),
    Sint(u8),
    Half,
    Float,
    /// A half with no sign, and its last bits dropped.
    Ufloat(u8),
}

impl Encoding {
    fn bits(self) -> u32 {
        match self {
            Self::Unorm(bits)
            | Self::Snorm(bits)
            | Self::Uint(bits)
            | Self::Sint(bits)
            | Self::Ufloat(bits) => bits.into(),
            Self::Srgb => 8,
            Self::Half => 16,
            Self::Float => 32,
        }
    }

    /// The code with every bit set.
    fn mask(self) -> u32 {
        u32::MAX >> (32 - self.bits())
    }

    /// The nearest code. A number out of range is clamped.
    fn encode(self, number: f64) -> u32 {
        let largest = f64::from(self.mask());
        let largest_signed = f64::from(self.mask() / 2);
        let code = match self {
            Self::Unorm(_) => (number.clamp(0.0, 1.0) * largest).round_ties_even(),
            Self::Snorm(_) => (number.clamp(-1.0, 1.0) * largest_signed).round_ties_even(),
            Self::Srgb => (to_srgb(number.clamp(0.0, 1.0)) * largest).round_ties_even(),
            Self::Uint(_) => number.clamp(0.0, largest),
            Self::Sint(_) => number.clamp(-largest_signed - 1.0, largest_signed),
            Self::Half => f16::from_f64(number).to_bits().into(),
            Self::Float => (number as f32).to_bits().into(),
            Self::Ufloat(_) => {
                let half = f16::from_f64(number.max(0.0)).to_bits();
                let largest_finite = u32::from(f16::MAX.to_bits()) >> (15 - self.bits());
                let code = f64::from(half) / f64::from(1 << (15 - self.bits()));
                code.round_ties_even().min(largest_finite.into())
            }
        };
        code as i64 as u32 & self.mask()
    }

    fn decode(self, code: u32) -> f64 {
        let spare = 32 - self.bits();
        let signed = f64::from((code << spare).cast_signed() >> spare);
        let share = f64::from(code) / f64::from(self.mask());
        let single = |number: f64| f64::from(number as f32);
        match self {
            Self::Unorm(_) => single(share),
            Self::Snorm(_) => single((signed / f64::from(self.mask() / 2)).max(-1.0)),
            Self::Srgb => single(from_srgb(share)),
            Self::Uint(_) => code.into(),
            Self::Sint(_) => signed,
            Self::Half => f16::from_bits(code as u16).into(),
            Self::Float => f32::from_bits(code).into(),
            Self::Ufloat(_) => f16::from_bits((code << (15 - self.bits())) as u16).into(),
        }
    }

    /// What is read back after `number` is stored.
    pub fn stored(self, number: f64) -> f64 {
        self.decode(self.encode(number))
    }

    /// At least the distance from `number` to the next that can be stored, or zero if a shader's numbers are stored whole.
    pub fn step(self, number: f64) -> f64 {
        let of_float = |digits: u32| number.abs().max(2f64.powi(-14)) / f64::from(1 << digits);
        match self {
            Self::Unorm(_) => 1.0 / f64::from(self.mask()),
            Self::Snorm(_) => 1.0 / f64::from(self.mask() / 2),
            // The curve's steepest slope is 2.28.
            Self::Srgb => 2.3 / 255.0,
            Self::Half => of_float(10),
            Self::Ufloat(_) => of_float(self.bits() - 5),
            Self::Uint(_) | Self::Sint(_) | Self::Float => 0.0,
        }
    }
}

fn to_srgb(linear: f64) -> f64 {
    if linear <= 0.003_130_8 {
        12.92 * linear
    } else {
        1.055 * linear.powf(1.0 / 2.4) - 0.055
    }
}

fn from_srgb(encoded: f64) -> f64 {
    if encoded <= 0.040_45 {
        encoded / 12.92
    } else {
        ((encoded + 0.055) / 1.055).powf(2.4)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Format {
    /// As WebGPU spells it.
    pub name: &'static str,
    pub wgpu: TextureFormat,
    storage: Option<StorageFormat>,
    /// From the lowest bits up.
    pub channels: &'static [Encoding],
}

/// A format that a storage texture can have. naga and wgpu give it the same name.
macro_rules! storage {
    ($name:literal, $format:ident, $channels:expr) => {
        Format {
            name: $name,
            wgpu: TextureFormat::$format,
            storage: Some(StorageFormat::$format),
            channels: &$channels,
        }
    };
}

macro_rules! sampled {
    ($name:literal, $format:ident, $channels:expr) => {
        Format {
            name: $name,
            wgpu: TextureFormat::$format,
            storage: None,
            channels: &$channels,
        }
    };
}

#[rustfmt::skip]
const FORMATS: &[Format] = {
    use Encoding::*;
    &[
        storage!("r8unorm", R8Unorm, [Unorm(8)]),
        storage!("r8snorm", R8Snorm, [Snorm(8)]),
        storage!("r8uint", R8Uint, [Uint(8)]),
        storage!("r8sint", R8Sint, [Sint(8)]),
        storage!("rg8unorm", Rg8Unorm, [Unorm(8); 2]),
        storage!("rg8snorm", Rg8Snorm, [Snorm(8); 2]),
        storage!("rg8uint", Rg8Uint, [Uint(8); 2]),
        storage!("rg8sint", Rg8Sint, [Sint(8); 2]),
        storage!("rgba8unorm", Rgba8Unorm, [Unorm(8); 4]),
        storage!("rgba8snorm", Rgba8Snorm, [Snorm(8); 4]),
        storage!("rgba8uint", Rgba8Uint, [Uint(8); 4]),
        storage!("rgba8sint", Rgba8Sint, [Sint(8); 4]),
        storage!("bgra8unorm", Bgra8Unorm, [Unorm(8); 4]),
        sampled!("rgba8unorm-srgb", Rgba8UnormSrgb, [Srgb, Srgb, Srgb, Unorm(8)]),
        sampled!("bgra8unorm-srgb", Bgra8UnormSrgb, [Srgb, Srgb, Srgb, Unorm(8)]),
        storage!("r16unorm", R16Unorm, [Unorm(16)]),
        storage!("r16snorm", R16Snorm, [Snorm(16)]),
        storage!("r16uint", R16Uint, [Uint(16)]),
        storage!("r16sint", R16Sint, [Sint(16)]),
        storage!("r16float", R16Float, [Half]),
        storage!("rg16unorm", Rg16Unorm, [Unorm(16); 2]),
        storage!("rg16snorm", Rg16Snorm, [Snorm(16); 2]),
        storage!("rg16uint", Rg16Uint, [Uint(16); 2]),
        storage!("rg16sint", Rg16Sint, [Sint(16); 2]),
        storage!("rg16float", Rg16Float, [Half; 2]),
        storage!("rgba16unorm", Rgba16Unorm, [Unorm(16); 4]),
        storage!("rgba16snorm", Rgba16Snorm, [Snorm(16); 4]),
        storage!("rgba16uint", Rgba16Uint, [Uint(16); 4]),
        storage!("rgba16sint", Rgba16Sint, [Sint(16); 4]),
        storage!("rgba16float", Rgba16Float, [Half; 4]),
        storage!("r32uint", R32Uint, [Uint(32)]),
        storage!("r32sint", R32Sint, [Sint(32)]),
        storage!("r32float", R32Float, [Float]),
        storage!("rg32uint", Rg32Uint, [Uint(32); 2]),
        storage!("rg32sint", Rg32Sint, [Sint(32); 2]),
        storage!("rg32float", Rg32Float, [Float; 2]),
        storage!("rgba32uint", Rgba32Uint, [Uint(32); 4]),
        storage!("rgba32sint", Rgba32Sint, [Sint(32); 4]),
        storage!("rgba32float", Rgba32Float, [Float; 4]),
        storage!("rgb10a2uint", Rgb10a2Uint, [Uint(10), Uint(10), Uint(10), Uint(2)]),
        storage!("rgb10a2unorm", Rgb10a2Unorm, [Unorm(10), Unorm(10), Unorm(10), Unorm(2)]),
        storage!("rg11b10ufloat", Rg11b10Ufloat, [Ufloat(11), Ufloat(11), Ufloat(10)]),
        sampled!("depth16unorm", Depth16Unorm, [Unorm(16)]),
        sampled!("depth32float", Depth32Float, [Float]),
    ]
};

/// What a shader reads from a channel that the format lacks.
const ABSENT: [f64; CHANNELS] = [0.0, 0.0, 0.0, 1.0];

impl Format {
    pub fn all() -> impl Iterator<Item = Self> + Clone {
        FORMATS.iter().copied()
    }

    pub fn named(name: &str) -> Option<Self> {
        Self::all().find(|format| format.name == name)
    }

    pub fn of_storage(storage: StorageFormat) -> Option<Self> {
        Self::all().find(|format| format.storage == Some(storage))
    }

    pub fn is_depth(self) -> bool {
        self.wgpu.has_depth_aspect()
    }

    /// What a shader reads from it.
    pub fn kind(self) -> ScalarKind {
        match self.channels[0] {
            Encoding::Uint(_) => ScalarKind::Uint,
            Encoding::Sint(_) => ScalarKind::Sint,
            _ => ScalarKind::Float,
        }
    }

    pub fn texel_bytes(self) -> usize {
        let bits: u32 = self.channels.iter().map(|channel| channel.bits()).sum();
        bits as usize / 8
    }

    /// Which of red, green, blue and alpha lies at this position in a texel.
    fn component(self, position: usize) -> usize {
        let is_reversed = matches!(
            self.wgpu,
            TextureFormat::Bgra8Unorm | TextureFormat::Bgra8UnormSrgb
        );
        if is_reversed && position < 3 {
            2 - position
        } else {
            position
        }
    }

    /// What a shader reads from a component after `number` is stored in it.
    pub fn stored(self, component: usize, number: f64) -> f64 {
        match self.channels.get(component) {
            Some(encoding) => encoding.stored(number),
            None => ABSENT[component],
        }
    }

    pub fn encode(self, texels: &[f64]) -> Vec<u8> {
        let size = self.texel_bytes();
        let mut bytes = Vec::with_capacity(texels.len() / CHANNELS * size);
        for texel in texels.chunks_exact(CHANNELS) {
            let mut bits = 0u128;
            for (position, encoding) in self.channels.iter().enumerate().rev() {
                let code = encoding.encode(texel[self.component(position)]);
                bits = bits << encoding.bits() | u128::from(code);
            }
            bytes.extend(&bits.to_le_bytes()[..size]);
        }
        bytes
    }

    pub fn decode(self, bytes: &[u8]) -> Vec<f64> {
        let size = self.texel_bytes();
        let mut texels = Vec::with_capacity(bytes.len() / size * CHANNELS);
        for stored in bytes.chunks_exact(size) {
            let mut padded = [0; 16];
            padded[..size].copy_from_slice(stored);
            let mut bits = u128::from_le_bytes(padded);
            let mut texel = ABSENT;
            for (position, encoding) in self.channels.iter().enumerate() {
                texel[self.component(position)] = encoding.decode(bits as u32 & encoding.mask());
                bits >>= encoding.bits();
            }
            texels.extend(texel);
        }
        texels
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_format_is_as_large_as_wgpu_says() {
        for format in Format::all() {
            let size = format.wgpu.block_copy_size(None).unwrap();
            assert_eq!(format.texel_bytes(), size as usize, "{}", format.name);
        }
    }

    #[test]
    fn texels_have_the_bytes_that_their_format_defines() {
        let bytes = |name, texel: [f64; 4]| Format::named(name).unwrap().encode(&texel);
        assert_eq!(
            bytes("rgba8unorm", [0.2, -1.0, 2.0, 0.4]),
            [51, 0, 255, 102]
        );
        assert_eq!(bytes("bgra8unorm", [0.2, 0.0, 1.0, 0.4]), [255, 0, 51, 102]);
        assert_eq!(bytes("rg8snorm", [-1.0, 1.0, 0.0, 0.0]), [0x81, 0x7f]);
        assert_eq!(
            bytes("rgba8unorm-srgb", [0.5, 0.0, 1.0, 0.2]),
            [188, 0, 255, 51]
        );
        assert_eq!(bytes("r16float", [-2.0, 0.0, 0.0, 0.0]), [0x00, 0xc0]);
        let ones = 0x3c0u32 | 0x3c0 << 11 | 0x1e0 << 22;
        assert_eq!(bytes("rg11b10ufloat", [1.0; 4]), ones.to_le_bytes());
        let codes = 1u32 | 2 << 10 | 3 << 20 | 1 << 30;
        assert_eq!(
            bytes("rgb10a2uint", [1.0, 2.0, 3.0, 1.0]),
            codes.to_le_bytes()
        );
        let signed = Format::named("rg16sint").unwrap();
        assert_eq!(signed.decode(&[0xfe, 0xff, 7, 0]), [-2.0, 7.0, 0.0, 1.0]);
    }
}
