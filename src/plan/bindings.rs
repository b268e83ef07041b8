//! The buffers that a plan's shader binds.

use serde::Serialize;

/// The most that WebGPU lets one binding hold by default: 128 MiB.
pub const PAGE_WORDS: usize = 1 << 25;

/// How many words each row of a [`Role::Texture`] holds. A page fits in the rows that WebGPU allows by default.
pub const TEXTURE_WIDTH: usize = 1 << 12;

/// What an executor does with a buffer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Role {
    /// It fills it from [`super::Plan::control`], with the submission's own words set.
    Control,
    /// It clears it before a submission and reads it after: see [`super::status`].
    Status,
    /// It reads [`super::Plan::frame_words`] words from it for each recorded step of the submission.
    Record,
    /// It copies the state's first [`super::Plan::before_words`] words to it before each routine.
    Before,
    /// The state, [`PAGE_WORDS`] to a binding, in order. A live page has one.
    State,
    /// The state, in place of those: a storage texture of one word to a texel. Its plan's steps are dispatched, and a
    /// live page never has one.
    Texture,
}

/// As WebGPU names them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum BindingType {
    Uniform,
    Storage,
    ReadOnlyStorage,
    StorageTexture,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct Binding {
    /// Its `@binding` in group 0.
    pub number: u32,
    pub role: Role,
    #[serde(rename = "type")]
    pub ty: BindingType,
}

impl Binding {
    /// Numbers the bindings in order.
    pub fn list(roles: impl IntoIterator<Item = Role>) -> Vec<Self> {
        let binding = |(role, number)| {
            let ty = match role {
                Role::Control => BindingType::Uniform,
                Role::Before => BindingType::ReadOnlyStorage,
                Role::Texture => BindingType::StorageTexture,
                Role::Status | Role::Record | Role::State => BindingType::Storage,
            };
            Self { number, role, ty }
        };
        roles.into_iter().zip(0..).map(binding).collect()
    }
}
