//! A shader as instructions on scalars. Shaders do not recurse, so each value of each function has fixed registers.

use index_vec::IndexVec;

use super::operation::{Blend, FloatOp, Op, Precision};
use crate::diagnostic::Span;

index_vec::define_index_type! {
    /// Holds one scalar of an invocation. A value's scalars lie end to end, a matrix's by columns.
    pub struct Register = u32;
    DISABLE_MAX_INDEX_CHECK = true;
}
index_vec::define_index_type! {
    /// Holds a pointer, a texture or a sampler.
    pub struct PointerRegister = u32;
}
index_vec::define_index_type! {
    /// Memory that invocations share. A module's global variables come first, each at the index of its handle.
    pub struct Region = u32;
}
index_vec::define_index_type! {
    pub struct SiteId = u32;
}
index_vec::define_index_type! {
    /// The position of an instruction.
    pub struct Label = u32;
    DISABLE_MAX_INDEX_CHECK = true;
}

/// An operation that can err or fault.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Site {
    /// `None` in code that no one wrote.
    pub span: Option<Span>,
    /// Tells the steps of one expression apart.
    pub step: u32,
    /// It is inside one of Trait's elementary functions, and has the span of the call.
    pub is_inner: bool,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Pointer {
    /// `None` for the invocation's own registers.
    pub region: Option<Region>,
    pub offset: u32,
    /// Where it was taken out of range. It has been brought back in.
    pub strayed: Option<SiteId>,
}

/// How an access meets those of other invocations.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    Read,
    Write,
    AtomicRead,
    /// An atomic update whose old value is not used, so that any order of such updates gives the same.
    Accumulate(Op),
    /// Any other atomic write.
    AtomicWrite,
}

#[derive(Clone, Copy, Debug)]
pub enum Update {
    Apply(Op),
    Exchange,
    /// Only if the old value is the one in this register.
    ExchangeIf(Register),
}

/// A run of registers, and the memory that it is read from or written to.
#[derive(Clone, Copy, Debug)]
pub struct Transfer {
    pub registers: Register,
    pub count: u32,
    pub pointer: PointerRegister,
    pub access: Access,
    pub site: SiteId,
}

/// A filtered read of a texture.
#[derive(Clone, Debug)]
pub struct Sample {
    /// The first of four.
    pub to: Register,
    pub texture: PointerRegister,
    pub sampler: PointerRegister,
    pub coordinates: Vec<Register>,
    pub layer: Option<Register>,
    pub offset: Vec<Register>,
    pub depth: Option<Register>,
    /// Gives this component of four texels instead.
    pub gather: Option<usize>,
    /// Keeps half a texel inside the edges.
    pub stays_inside: bool,
    pub site: SiteId,
}

#[derive(Clone, Debug)]
#[rustfmt::skip]
pub enum Instruction {
    Move { to: Register, from: Register },
    Copy { to: Register, from: Register, count: u32 },
    Clear { to: Register, count: u32 },
    Apply { op: Op, to: Register, a: Register, b: Register, site: SiteId },
    Blend { blend: Blend, precision: Precision, to: Register, operands: [Register; 4], site: SiteId },
    Select { to: Register, condition: Register, accept: Register, reject: Register },
    /// Follows a call of one of Trait's elementary functions.
    Elementary { op: FloatOp, result: Register, operands: [Register; 2], site: SiteId },

    Offset { to: PointerRegister, from: PointerRegister, by: u32 },
    /// With no length, the array runs to the end of its region.
    Index { to: PointerRegister, from: PointerRegister, index: Register, stride: u32, length: Option<u32>, site: SiteId },
    /// x, y, z or the layer, and the level.
    Texel { to: PointerRegister, texture: PointerRegister, at: [Register; 4], site: SiteId },
    ArrayLength { to: Register, array: PointerRegister, stride: u32 },
    /// Fills three registers.
    TextureSize { to: Register, texture: PointerRegister },
    Load(Transfer),
    Store(Transfer),
    /// Leaves the old value in the transfer's register.
    Atomic { update: Update, operand: Register, transfer: Transfer },
    Sample(Box<Sample>),

    Jump(Label),
    JumpUnless { condition: Register, to: Label },
    /// Goes back to the start of a loop.
    Repeat(Label),
    Call(Label),
    Return,
    Barrier(naga::Barrier),
}

#[derive(Debug, Default)]
pub struct Program {
    pub(super) code: IndexVec<Label, Instruction>,
    pub(super) start: Option<Label>,
    /// As an invocation starts: the constants, and zeros.
    pub(super) registers: IndexVec<Register, f64>,
    pub(super) pointers: IndexVec<PointerRegister, Pointer>,
    pub(super) regions: IndexVec<Region, Space>,
    /// How many of the regions are global variables. A call then has one for each parameter, and two of its own.
    pub(super) globals: usize,
    /// Where an entry point takes each built-in value.
    pub(super) built_ins: Vec<(naga::BuiltIn, Register)>,
    pub(super) workgroup_size: [u32; 3],
    pub sites: IndexVec<SiteId, Site>,
}

/// What a region is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Space {
    /// The executor binds it, and no invocation writes it.
    Constant,
    Storage,
    StorageTexture,
    /// With how many scalars it holds.
    Workgroup(u32),
    /// The arguments, or the results, of a call.
    Call(u32),
}
