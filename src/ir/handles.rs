//! Handles into the IR's lists. Each has a type of its own, so that one cannot stand for another.

index_vec::define_index_type! {
    /// Tells the variables of one function, step or proof apart.
    pub struct LocalId = u32;
}

index_vec::define_index_type! {
    /// One of [`super::Program::columns`].
    pub struct ColumnId = u32;
}

index_vec::define_index_type! {
    /// One of [`super::Program::collections`].
    pub struct CollectionId = u32;
}

index_vec::define_index_type! {
    /// A value that an instruction of a proof has made.
    pub struct Slot = u32;
}

/// Something for each column of a program.
pub type ByColumn<T> = index_vec::IndexVec<ColumnId, T>;

/// Something for each collection of a program.
pub type ByCollection<T> = index_vec::IndexVec<CollectionId, T>;
