//! Work for a shader with its bindings: a compute entry point dispatched, or a function called for many cases.

use std::sync::Arc;

use naga::valid::GlobalUse;
use naga::{AddressSpace, Handle, ImageClass, StorageAccess, Type, TypeInner};

use super::{Call, Linked, Root};
use crate::deadline::Deadline;
use crate::resource::Form;

#[derive(Clone, Debug, Hash)]
pub enum Code {
    /// It has no override.
    EntryPoint(Arc<Linked>),
    Call(Arc<Call>),
}

impl Code {
    pub fn linked(&self) -> &Linked {
        match self {
            Self::EntryPoint(linked) => linked,
            Self::Call(call) => &call.linked,
        }
    }
}

/// What a buffer, a texture or a sampler is bound to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Target {
    Variable(Handle<naga::GlobalVariable>),
    /// An index into [`Linked::parameters`].
    Parameter(usize),
}

impl Target {
    /// Its type and where that lies. For a pointer, those of what it points to.
    pub fn declared(self, linked: &Linked) -> (Handle<Type>, AddressSpace) {
        match self {
            Self::Variable(handle) => {
                let variable = &linked.module.global_variables[handle];
                (variable.ty, variable.space)
            }
            Self::Parameter(index) => {
                let ty = linked.parameters[index].ty;
                match linked.module.types[ty].inner {
                    TypeInner::Pointer { base, space } => (base, space),
                    _ => (ty, AddressSpace::Handle),
                }
            }
        }
    }

    pub fn is_writable(self, linked: &Linked) -> bool {
        let (ty, space) = self.declared(linked);
        is_writable(&linked.module.types[ty].inner, space)
    }

    /// Whether a function may write it.
    pub fn is_written(self, linked: &Linked) -> bool {
        let is_only_read = match (self, linked.root) {
            (Self::Variable(variable), Root::Function(function)) => {
                !linked.info[function][variable].intersects(GlobalUse::WRITE | GlobalUse::ATOMIC)
                    && !passes_buffers(linked)
            }
            _ => false,
        };
        self.is_writable(linked) && !is_only_read
    }
}

/// naga does not follow a write through a parameter back to its variable.
fn passes_buffers(linked: &Linked) -> bool {
    let mut arguments = linked
        .module
        .functions
        .iter()
        .flat_map(|(_, function)| &function.arguments);
    arguments.any(|argument| {
        is_writable(
            &linked.module.types[argument.ty].inner,
            AddressSpace::Handle,
        )
    })
}

pub(super) fn is_writable(ty: &TypeInner, space: AddressSpace) -> bool {
    match (space, ty) {
        (AddressSpace::Storage { access }, _)
        | (
            _,
            &TypeInner::Pointer {
                space: AddressSpace::Storage { access },
                ..
            },
        )
        | (
            _,
            &TypeInner::Image {
                class: ImageClass::Storage { access, .. },
                ..
            },
        ) => access.intersects(StorageAccess::STORE | StorageAccess::ATOMIC),
        _ => false,
    }
}

#[derive(Clone, Debug)]
pub struct Bound {
    pub name: Arc<str>,
    pub target: Target,
    pub form: Form,
}

/// An executor takes this and a resource for each binding, and leaves in each writable one what the shader did.
///
/// A call has one resource more, a buffer with an item for each case: a spare number, the scalars that the call takes,
/// and room for those that it gives.
#[derive(Clone, Debug)]
pub struct Launch<'a> {
    pub code: &'a Code,
    pub bindings: &'a [Bound],
    /// Of an entry point.
    pub workgroups: [u32; 3],
    pub steps: usize,
    /// The indices of two bindings that are exchanged between steps.
    pub swap: Option<[usize; 2]>,
    pub deadline: Deadline,
}

impl Launch<'_> {
    /// Whether the two swapped bindings end with each other's memory.
    pub fn ends_swapped(&self) -> bool {
        self.steps.is_multiple_of(2)
    }
}
