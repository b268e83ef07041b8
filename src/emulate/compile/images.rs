//! Reads and writes of textures. A texture has one level of detail, and one sample in each texel.

use naga::{Expression, Handle, ImageClass, ImageDimension, ImageQuery, TypeInner};

use super::{Compiled, Compiler, Place, Scalars, Unsupported};
use crate::emulate::operation::{IntegerOp, Op};
use crate::emulate::program::{Access, Instruction, PointerRegister, Register, Sample};
use crate::resource::{CHANNELS, Format};

type Operand = Handle<Expression>;

impl Compiler<'_> {
    fn image(&self, image: Operand) -> (ImageDimension, ImageClass) {
        match *self.ty(image) {
            TypeInner::Image { dim, class, .. } => (dim, class),
            _ => unreachable!("a validated texture function takes a texture"),
        }
    }

    fn handle(&mut self, expression: Operand) -> Compiled<PointerRegister> {
        self.place(expression).map(|place| self.held(place))
    }

    fn maybe_scalar(&mut self, expression: Option<Operand>) -> Compiled<Option<Register>> {
        expression
            .map(|expression| self.scalar(expression))
            .transpose()
    }

    pub(super) fn texel(
        &mut self,
        image: Operand,
        coordinate: Operand,
        layer: Option<Operand>,
        level: Option<Operand>,
    ) -> Compiled<Place> {
        let texture = self.handle(image)?;
        let mut place = self.scalars(coordinate)?;
        place.extend(self.maybe_scalar(layer)?);
        let mut at = [self.constant(0.0); 4];
        at[..place.len()].copy_from_slice(&place);
        at[3] = self.maybe_scalar(level)?.unwrap_or(at[3]);
        let to = self.pointer_register();
        let site = self.site();
        self.emit(Instruction::Texel {
            to,
            texture,
            at,
            site,
        });
        Ok(Place::Held(to))
    }

    pub(super) fn store_texel(
        &mut self,
        image: Operand,
        coordinate: Operand,
        layer: Option<Operand>,
        value: Operand,
    ) -> Compiled<()> {
        let format = match self.image(image).1 {
            ImageClass::Storage { format, .. } => Format::of_storage(format),
            _ => None,
        };
        let format = format.ok_or(Unsupported("64-bit texels"))?;
        let place = self.texel(image, coordinate, layer, None)?;
        let given = self.scalars(value)?;
        let channels = format.channels.iter().zip(given);
        let stored: Scalars = channels
            .map(|(encoding, number)| self.apply(Op::Encode(*encoding), number, number))
            .collect();
        self.store(place, &stored, Access::Write)
    }

    pub(super) fn read_image(&mut self, expression: Operand) -> Compiled<Scalars> {
        let width = self.width_of(self.ty(expression))?;
        let expressions = self.scope.expressions;
        match expressions[expression] {
            Expression::ImageLoad {
                image,
                coordinate,
                array_index,
                level,
                ..
            } => {
                let place = self.texel(image, coordinate, array_index, level)?;
                self.load(place, width, Access::Read)
            }
            Expression::ImageSample {
                image,
                sampler,
                gather,
                coordinate,
                array_index,
                offset,
                depth_ref,
                clamp_to_edge,
                ..
            } => {
                let mut found = self.fresh(CHANNELS as u32)?;
                let sample = Sample {
                    to: found[0],
                    texture: self.handle(image)?,
                    sampler: self.handle(sampler)?,
                    coordinates: self.scalars(coordinate)?,
                    layer: self.maybe_scalar(array_index)?,
                    offset: offset.map_or(Ok(Vec::new()), |offset| self.scalars(offset))?,
                    depth: self.maybe_scalar(depth_ref)?,
                    gather: gather.map(|component| component as usize),
                    stays_inside: clamp_to_edge,
                    site: self.site(),
                };
                self.emit(Instruction::Sample(Box::new(sample)));
                found.truncate(width as usize);
                Ok(found)
            }
            Expression::ImageQuery { image, query } => self.query(image, query, width as usize),
            _ => unreachable!("no other expression reads a texture"),
        }
    }

    fn query(&mut self, image: Operand, query: ImageQuery, width: usize) -> Compiled<Scalars> {
        let size = self.fresh(3)?;
        let texture = self.handle(image)?;
        self.emit(Instruction::TextureSize {
            to: size[0],
            texture,
        });
        Ok(match query {
            ImageQuery::Size { .. } => size[..width].to_vec(),
            ImageQuery::NumLevels | ImageQuery::NumSamples => vec![self.constant(1.0)],
            ImageQuery::NumLayers if self.image(image).0 == ImageDimension::Cube => {
                let faces = self.constant(6.0);
                vec![self.unsigned(IntegerOp::Divide, size[2], faces)]
            }
            ImageQuery::NumLayers => vec![size[2]],
        })
    }
}
