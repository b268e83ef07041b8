//! A kernel's bindings, and the code that moves values between them and its variables.

use std::collections::BTreeSet;

use super::medium::{Medium, page_name};
use super::{Kernel, Procedure};
use crate::codegen::wgsl::Code;
use crate::ir::{Access, CollectionId, ColumnId, Type};
use crate::plan::{Binding, BindingType, Role, Scalar, control, status};

/// A wider array is moved in a loop, to keep the shader small.
pub(super) const WIDEST_WRITTEN_OUT: usize = 64;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Buffer {
    State,
    /// The singletons as they were when the dispatch began.
    Before,
    Record,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Direction {
    Fetch,
    Store,
}

impl Kernel<'_> {
    /// Names each collection's field of the control buffer, and writes the functions that read columns across rows.
    pub(super) fn reach_collections(&mut self, procedures: &[Procedure]) {
        for (id, collection) in self.program.collections.iter_enumerated() {
            let field = self
                .writer
                .global_name(&format!("{}_in_buffer", collection.name));
            let sizes = ["rows", "size"].map(|part| format!("control.{field}.{part}"));
            self.writer.tables.sizes.insert(id, sizes);
            self.collections.push(field);
        }
        let loads = |procedure: &Procedure| Access::of(procedure.steps).facts.loads;
        let loaded: BTreeSet<ColumnId> = procedures.iter().flat_map(loads).collect();
        loaded
            .into_iter()
            .for_each(|column| self.accessor(column, Direction::Fetch));
        let stored: BTreeSet<ColumnId> = procedures
            .iter()
            .flat_map(|procedure| Access::of(procedure.steps).stores)
            .collect();
        stored
            .into_iter()
            .for_each(|column| self.accessor(column, Direction::Store));
    }

    /// The buffers that the code written so far needs.
    pub(super) fn bindings(&self) -> Vec<Binding> {
        let mut roles = vec![Role::Control, Role::Status];
        roles.extend((self.layout.frame.words > 0).then_some(Role::Record));
        roles.extend(self.reads_before.then_some(Role::Before));
        roles.extend(self.medium.roles());
        Binding::list(roles)
    }

    /// Whether each entry point starts by copying the control buffer. Once a lane has returned, the driver that needs
    /// quads compiles each read of it to a loop over the lanes.
    pub(super) fn copies_control(&self) -> bool {
        self.medium == Medium::Quads
    }

    /// The declarations that open the shader.
    pub(super) fn declarations(&self, bindings: &[Binding]) -> String {
        let mut text = control::declaration(&self.collections.raw) + &status::declaration();
        let mut pages = (0..).map(page_name);
        for binding in bindings {
            let variable = match binding.role {
                Role::Control if self.copies_control() => {
                    text += "var<private> control: TraitControl;\n";
                    "trait_control: TraitControl".into()
                }
                Role::Control => "control: TraitControl".into(),
                Role::Status => "status: TraitStatus".into(),
                Role::Record => "record: array<u32>".into(),
                Role::Before => "before: array<u32>".into(),
                Role::Texture => "state: texture_storage_2d<r32uint, read_write>".into(),
                Role::State if self.medium == Medium::Quads => "state: array<vec4u>".into(),
                Role::State => format!(
                    "{}: array<u32>",
                    pages.next().expect("the names have no end")
                ),
            };
            let space = match binding.ty {
                BindingType::Uniform => "<uniform>",
                BindingType::Storage => "<storage, read_write>",
                BindingType::ReadOnlyStorage => "<storage, read>",
                BindingType::StorageTexture => "",
            };
            text += &format!(
                "@group(0) @binding({}) var{space} {variable};\n",
                binding.number
            );
        }
        if self.reports_faults {
            text += &status::fault_reporter();
        }
        text + &self.medium.accessors() + "\n"
    }

    /// Writes the function that gives a column's value in any row, or the one that assigns it.
    fn accessor(&mut self, column: ColumnId, direction: Direction) {
        let verb = if direction == Direction::Fetch {
            "at"
        } else {
            "set"
        };
        let name = self
            .writer
            .global_name(&format!("{}_{verb}", self.variable_name(column)));
        let outer = self.writer.begin();
        let row = self.writer.local_name("row");
        let value = self.writer.local_name("value");
        let known = &self.program.columns[column];
        let ty = self.writer.ty(&known.ty);
        if direction == Direction::Fetch {
            self.writer.line(format!("var {value}: {ty};"));
        }
        let at = self.row_address(known.collection, Buffer::State, &row);
        let offset = self
            .layout
            .state
            .offset(column)
            .expect("a column that is loaded is stored");
        self.transfer(&value, &known.ty, Buffer::State, &at, offset, direction);
        if direction == Direction::Fetch {
            self.writer.line(format!("return {value};"));
            self.writer
                .end(outer, &format!("fn {name}({row}: i32) -> {ty}"));
            self.writer.tables.loaders.insert(column, name);
        } else {
            self.writer
                .end(outer, &format!("fn {name}({row}: i32, {value}: {ty})"));
            self.writer.tables.storers.insert(column, name);
        }
    }

    fn variable_name(&self, column: ColumnId) -> String {
        let column = &self.program.columns[column];
        match (&*column.owner, &*column.name) {
            ("", "") => "reduced".into(),
            ("", name) => name.into(),
            (owner, name) => format!("{owner}_{name}"),
        }
    }

    pub(super) fn rows(&self, collection: CollectionId) -> String {
        format!("control.{}.rows", self.collections[collection])
    }

    /// Names the first word of a row. It is empty where that word is 0.
    pub(super) fn row_address(
        &mut self,
        collection: Option<CollectionId>,
        buffer: Buffer,
        row: &str,
    ) -> String {
        let Some(id) = collection else {
            return if buffer == Buffer::Record {
                "trait_frame".into()
            } else {
                String::new()
            };
        };
        let (start, arrangement) = match buffer {
            Buffer::Record => (
                format!("trait_frame + control.{}.frame_at", self.collections[id]),
                &self.layout.frame,
            ),
            // Where lanes have parted, the driver that needs a texture reads the control buffer a lane at a time.
            _ if self.medium == Medium::Texture => (
                format!("{}u", self.layout.state.region(collection).at),
                &self.layout.state,
            ),
            _ => (
                format!("control.{}.at", self.collections[id]),
                &self.layout.state,
            ),
        };
        let name = self.writer.local_name("at");
        self.writer.line(format!(
            "let {name} = {start} + u32({row}) * {}u;",
            arrangement.region(collection).stride
        ));
        name
    }

    /// Declares a variable for each column's value.
    pub(super) fn declare(&mut self, columns: impl IntoIterator<Item = ColumnId>) {
        for column in columns {
            let name = self.writer.local_name(&self.variable_name(column));
            let ty = self.writer.ty(&self.program.columns[column].ty);
            self.writer.line(format!("var {name}: {ty};"));
            self.writer.hold_state(column, name);
        }
    }

    /// Those of the columns that belong to this collection, or to the singletons.
    pub(super) fn among<'c>(
        &self,
        columns: impl IntoIterator<Item = &'c ColumnId>,
        collection: Option<CollectionId>,
    ) -> Vec<ColumnId> {
        columns
            .into_iter()
            .copied()
            .filter(|column| self.program.columns[*column].collection == collection)
            .collect()
    }

    pub(super) fn fetch(&mut self, columns: &[ColumnId], buffer: Buffer) {
        self.reads_before |= buffer == Buffer::Before && !columns.is_empty();
        self.transfer_columns(columns, buffer, Direction::Fetch);
    }

    pub(super) fn store(&mut self, columns: &[ColumnId], buffer: Buffer) {
        self.transfer_columns(columns, buffer, Direction::Store);
    }

    /// The columns are all of one collection. Those with no place in the buffer are passed over.
    fn transfer_columns(&mut self, columns: &[ColumnId], buffer: Buffer, direction: Direction) {
        let program = self.program;
        let layout = self.layout;
        let arrangement = if buffer == Buffer::Record {
            &layout.frame
        } else {
            &layout.state
        };
        let place = |column: &ColumnId| Some((*column, arrangement.offset(*column)?));
        let placed: Vec<(ColumnId, usize)> = columns.iter().filter_map(place).collect();
        if buffer == Buffer::State && self.medium == Medium::Quads {
            return match direction {
                Direction::Fetch => self.fetch_quads(&placed),
                Direction::Store => self.store_quads(&placed),
            };
        }
        let mut address = None;
        for (column, offset) in placed {
            let known = &program.columns[column];
            let at = address
                .get_or_insert_with(|| self.row_address(known.collection, buffer, "trait_row"))
                .clone();
            self.transfer(
                &self.writer.state(column),
                &known.ty,
                buffer,
                &at,
                offset,
                direction,
            );
        }
    }

    fn transfer(
        &mut self,
        variable: &str,
        ty: &Type,
        buffer: Buffer,
        at: &str,
        offset: usize,
        direction: Direction,
    ) {
        let address = |word: usize| match (at, offset + word) {
            ("", offset) => format!("{offset}u"),
            (_, 0) => at.to_owned(),
            (_, offset) => format!("{at} + {offset}u"),
        };
        match ty {
            Type::Record(_) if ty.width() > WIDEST_WRITTEN_OUT => {
                for index in 0..ty.parts() {
                    let field = self.writer.part(variable, ty, index);
                    self.transfer(
                        &field,
                        &ty.part(index),
                        buffer,
                        at,
                        offset + ty.offset(index),
                        direction,
                    );
                }
            }
            _ if ty.width() > WIDEST_WRITTEN_OUT => {
                let index = self.writer.local_name("element");
                let element = ty.part(0);
                self.block(
                    &format!("for (var {index} = 0; {index} < {}; {index}++)", ty.parts()),
                    |kernel| {
                        let at = format!("{} + u32({index}) * {}u", address(0), element.width());
                        let at = kernel.writer.named(Code::whole(at)).text;
                        let moved = kernel.writer.local_name("moved");
                        if direction == Direction::Store {
                            let value = kernel.writer.element(variable, ty, &index).text;
                            kernel.writer.line(format!("let {moved} = {value};"));
                            kernel.transfer(&moved, &element, buffer, &at, 0, direction);
                        } else {
                            let spelled = kernel.writer.ty(&element);
                            kernel.writer.line(format!("var {moved}: {spelled};"));
                            kernel.transfer(&moved, &element, buffer, &at, 0, direction);
                            kernel.writer.assign_element(variable, ty, &index, &moved);
                        }
                    },
                );
            }
            _ if direction == Direction::Store => {
                for (word, (value, scalar)) in self
                    .writer
                    .scalars(variable, ty)
                    .into_iter()
                    .zip(ty.scalars())
                    .enumerate()
                {
                    let bits = to_bits(&value, scalar);
                    self.writer.line(match buffer {
                        Buffer::Record => format!("record[{}] = {bits};", address(word)),
                        _ => self.medium.write(&address(word), &bits),
                    });
                }
            }
            _ => {
                let read = |(word, scalar)| {
                    let bits = match buffer {
                        Buffer::Before => format!("before[{}]", address(word)),
                        _ => self.medium.read(&address(word)),
                    };
                    from_bits(bits, scalar)
                };
                let scalars: Vec<String> = ty.scalars().into_iter().enumerate().map(read).collect();
                let value = self.writer.assembled(ty, &scalars);
                self.writer.line(format!("{variable} = {value};"));
            }
        }
    }

    /// Whether moving any of the program's values takes a loop.
    pub(super) fn transfers_loop(&self) -> bool {
        self.program
            .columns
            .iter()
            .any(|column| column.ty.width() > WIDEST_WRITTEN_OUT)
    }
}

pub(super) fn to_bits(value: &str, scalar: Scalar) -> String {
    match scalar {
        Scalar::Bool => format!("u32({value})"),
        _ => format!("bitcast<u32>({value})"),
    }
}

pub(super) fn from_bits(bits: String, scalar: Scalar) -> String {
    match scalar {
        Scalar::Float => format!("bitcast<f32>({bits})"),
        Scalar::Integer => format!("bitcast<i32>({bits})"),
        Scalar::Unsigned => bits,
        Scalar::Bool => format!("{bits} != 0u"),
    }
}
