//! A shader with its bindings, as an instruction of a proof: a `dispatch`, or a call that reaches a buffer or a texture.

use std::hash::{Hash, Hasher};
use std::ops::Range;
use std::sync::Arc;

use super::{Executor, Expr, Facts, Slot};
use crate::diagnostic::Span;
use crate::resource::{Format, Sampler};
use crate::shader::{Code, Target};

#[derive(Clone, Debug)]
pub struct Pass {
    /// With its namespace.
    pub name: Arc<str>,
    pub code: Code,
    pub facts: Facts,
    pub executor: Executor,
    pub extent: PassExtent,
    pub bindings: Vec<PassBinding>,
    /// Each fills one of `slots`, in order. A call's result takes the last.
    pub readings: Vec<Reading>,
    pub slots: Range<Slot>,
    pub span: Span,
}

// The facts follow from the code.
impl Hash for Pass {
    fn hash<H: Hasher>(&self, state: &mut H) {
        let Self {
            name,
            code,
            facts: _,
            executor,
            extent,
            bindings,
            readings,
            slots,
            span: _,
        } = self;
        (name, code, executor, extent, bindings, readings, slots).hash(state);
    }
}

/// How much is run.
#[derive(Clone, Debug, Hash)]
pub enum PassExtent {
    Dispatch {
        /// An integer, or a vector of them.
        workgroups: Expr,
        steps: Expr,
        /// Two indices into [`Pass::bindings`].
        swap: Option<([usize; 2], Span)>,
    },
    /// One call for each element.
    Elements {
        arguments: Vec<(Arc<str>, Expr)>,
        /// Only the elements for which this holds are needed.
        guard: Option<Expr>,
    },
}

#[derive(Clone, Debug, Hash)]
pub struct PassBinding {
    pub name: Arc<str>,
    pub target: Target,
    pub contents: Contents,
}

#[derive(Clone, Debug, Hash)]
#[expect(
    clippy::large_enum_variant,
    reason = "a dispatch has only a few bindings"
)]
pub enum Contents {
    /// What no field gives is zero.
    Buffer(Vec<Field>),
    Texture {
        view: wgpu::TextureViewDimension,
        format: Format,
        size: [Expr; 3],
        texels: Option<Filling>,
    },
    Sampler(Sampler),
}

#[derive(Clone, Debug, Hash)]
pub struct Field {
    /// As it is written.
    pub name: String,
    /// The index of each member on the way to it.
    pub path: Vec<u32>,
    pub filling: Filling,
}

#[derive(Clone, Debug, Hash)]
pub enum Filling {
    Whole(Expr),
    /// An element or a texel for each case. With no cases, the same for all.
    Elements(Expr),
    /// So many.
    Zeros(Expr),
}

impl Filling {
    pub fn expression(&self) -> &Expr {
        let (Self::Whole(value) | Self::Elements(value) | Self::Zeros(value)) = self;
        value
    }
}

/// A part of a binding that a proof gets back.
#[derive(Clone, Debug, Hash)]
pub struct Reading {
    /// An index into [`Pass::bindings`].
    pub binding: usize,
    pub path: Vec<u32>,
    /// Its elements or texels are cases.
    pub has_cases: bool,
}

impl PassExtent {
    /// The expressions that say how much is run.
    pub fn controls(&self) -> Vec<&Expr> {
        match self {
            Self::Dispatch {
                workgroups, steps, ..
            } => vec![workgroups, steps],
            Self::Elements { guard, .. } => guard.iter().collect(),
        }
    }
}

impl Pass {
    pub fn expressions(&self) -> Vec<&Expr> {
        let mut all = self.extent.controls();
        if let PassExtent::Elements { arguments, .. } = &self.extent {
            all.extend(arguments.iter().map(|(_, value)| value));
        }
        for binding in &self.bindings {
            match &binding.contents {
                Contents::Buffer(fields) => {
                    all.extend(fields.iter().map(|field| field.filling.expression()))
                }
                Contents::Texture { size, texels, .. } => {
                    all.extend(size.iter().chain(texels.iter().map(Filling::expression)))
                }
                Contents::Sampler(_) => {}
            }
        }
        all
    }
}
