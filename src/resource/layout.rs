//! Where each scalar of a buffer lies in its bytes. Every offset and stride is naga's.

use half::f16;
use naga::proc::Alignment;
use naga::{ArraySize, Handle, Module, Scalar, ScalarKind, Type, TypeInner};

/// The place of one scalar.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Place {
    pub offset: u32,
    pub scalar: Scalar,
}

impl Place {
    fn write(self, number: f64, bytes: &mut [u8]) {
        let bytes = &mut bytes[self.offset as usize..];
        let word = match (self.scalar.kind, self.scalar.width) {
            (ScalarKind::Float, 2) => {
                return bytes[..2].copy_from_slice(&f16::from_f64(number).to_le_bytes());
            }
            (ScalarKind::Float, _) => (number as f32).to_bits(),
            _ => number as i64 as u32,
        };
        bytes[..4].copy_from_slice(&word.to_le_bytes());
    }

    fn read(self, bytes: &[u8]) -> f64 {
        let bytes = &bytes[self.offset as usize..];
        let word = || [bytes[0], bytes[1], bytes[2], bytes[3]];
        match (self.scalar.kind, self.scalar.width) {
            (ScalarKind::Float, 2) => f16::from_le_bytes([bytes[0], bytes[1]]).into(),
            (ScalarKind::Float, _) => f32::from_le_bytes(word()).into(),
            (ScalarKind::Sint, _) => i32::from_le_bytes(word()).into(),
            _ => u32::from_le_bytes(word()).into(),
        }
    }
}

/// A buffer's type: a part of fixed size, and then perhaps an array that is as long as the buffer allows.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Layout {
    /// In the order of a [`super::Resource::Buffer`].
    pub head: Vec<Place>,
    /// The scalars of one element of the runtime-sized array, from that element's start. Empty if there is none.
    pub element: Vec<Place>,
    /// Where that array starts.
    start: u32,
    stride: u32,
    /// The least that WebGPU lets one bind.
    least_bytes: u32,
}

impl Layout {
    /// It takes memory in proportion to the type's size, so check that size first.
    pub fn of(module: &Module, ty: Handle<Type>) -> Self {
        let mut layout = Self {
            least_bytes: module.types[ty].inner.size(module.to_ctx()),
            ..Self::default()
        };
        layout.add(module, ty, 0);
        layout
    }

    fn add(&mut self, module: &Module, ty: Handle<Type>, offset: u32) {
        let mut add_vector = |start: u32, length: u32, scalar: Scalar| {
            let offsets = (0..length).map(|index| start + index * u32::from(scalar.width));
            self.head
                .extend(offsets.map(|offset| Place { offset, scalar }));
        };
        match module.types[ty].inner {
            TypeInner::Scalar(scalar) | TypeInner::Atomic(scalar) => add_vector(offset, 1, scalar),
            TypeInner::Vector { size, scalar } => add_vector(offset, size.into(), scalar),
            TypeInner::Matrix {
                columns,
                rows,
                scalar,
            } => {
                let stride = Alignment::from(rows) * u32::from(scalar.width);
                for column in 0..u32::from(columns) {
                    add_vector(offset + column * stride, rows.into(), scalar);
                }
            }
            TypeInner::Array {
                base,
                size: ArraySize::Constant(length),
                stride,
            } => {
                for index in 0..length.get() {
                    self.add(module, base, offset + index * stride);
                }
            }
            TypeInner::Array { base, stride, .. } => {
                self.element = Self::of(module, base).head;
                self.start = offset;
                self.stride = stride;
            }
            TypeInner::Struct { ref members, .. } => {
                for member in members {
                    self.add(module, member.ty, offset + member.offset);
                }
            }
            // A validated buffer holds nothing else.
            _ => {}
        }
    }

    /// The size of a buffer whose runtime-sized array has this many elements.
    pub fn bytes(&self, elements: usize) -> u64 {
        let exact = u64::from(self.start) + elements as u64 * u64::from(self.stride);
        exact.max(self.least_bytes.into()).next_multiple_of(4)
    }

    /// Whether such a buffer's padding has room for another element, which a shader would then count.
    pub fn is_overlong(&self, elements: usize) -> bool {
        self.stride > 0
            && (self.bytes(elements) - u64::from(self.start)) / u64::from(self.stride)
                > elements as u64
    }

    /// How many elements of the runtime-sized array there are among this many scalars.
    pub fn elements(&self, scalars: usize) -> usize {
        (scalars - self.head.len())
            .checked_div(self.element.len())
            .unwrap_or(0)
    }

    /// The place of each scalar of a buffer whose runtime-sized array has this many elements.
    pub fn places(&self, elements: usize) -> impl Iterator<Item = Place> {
        let tail = (0..elements as u32).flat_map(move |index| {
            self.element.iter().map(move |place| Place {
                offset: self.start + index * self.stride + place.offset,
                ..*place
            })
        });
        self.head.iter().copied().chain(tail)
    }

    pub fn encode(&self, scalars: &[f64]) -> Vec<u8> {
        let elements = self.elements(scalars.len());
        let mut bytes = vec![0; self.bytes(elements) as usize];
        self.places(elements)
            .enumerate()
            .for_each(|(index, place)| place.write(scalars[index], &mut bytes));
        bytes
    }

    /// Reads as many scalars as there is room for.
    pub fn decode(&self, bytes: &[u8], scalars: &mut [f64]) {
        let places = self.places(self.elements(scalars.len()));
        places
            .enumerate()
            .for_each(|(index, place)| scalars[index] = place.read(bytes));
    }
}
