//! A kernel's bindings, and the code that moves values between them and its variables.

use std::collections::BTreeSet;

use super::{Kernel, Procedure};
use crate::codegen::wgsl::Code;
use crate::ir::{Access, CollectionId, ColumnId, Type};
use crate::plan::{PAGE_WORDS, Scalar};

/// A wider array is moved in a loop, to keep the shader small.
const WIDEST_WRITTEN_OUT: usize = 64;

const BINDINGS: &str = "\
struct TraitCollection { at: u32, frame_at: u32, rows: i32, size: vec3i }
struct TraitStatus { steps: u32, cut: u32, faulted: u32, spare: u32, sites: array<atomic<u32>> }

@group(0) @binding(0) var<uniform> control: TraitControl;
@group(0) @binding(1) var<storage, read_write> status: TraitStatus;
@group(0) @binding(2) var<storage, read_write> record: array<u32>;
@group(0) @binding(3) var<storage, read> before: array<u32>;
@group(0) @binding(4) var<storage, read_write> state: array<u32>;
";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Buffer {
    State,
    /// The singletons as they were when the dispatch began.
    Before,
    Record,
}

impl Kernel<'_> {
    /// Gives the declarations that open the shader, and writes the functions that read columns across rows.
    pub(super) fn bindings(&mut self, procedures: &[Procedure]) -> String {
        let mut head = String::from("struct TraitControl {\n");
        head += "  steps: u32, every: u32, since: u32, two: u32, zero: u32, frame_words: u32, spare: vec2u,\n";
        for (id, collection) in self.program.collections.iter().enumerate() {
            let field = self
                .writer
                .global_name(&format!("{}_in_buffer", collection.name));
            head += &format!("  {field}: TraitCollection,\n");
            self.writer.tables.sizes.insert(
                id,
                ["rows", "size"].map(|part| format!("control.{field}.{part}")),
            );
            self.collections.push(format!("control.{field}"));
        }
        head = head + "}\n" + BINDINGS + &self.further_pages() + "\n";
        let loaded: BTreeSet<ColumnId> = procedures
            .iter()
            .flat_map(|procedure| Access::of(procedure.steps).facts.loads)
            .collect();
        loaded.into_iter().for_each(|column| self.loader(column));
        head
    }

    fn pages(&self) -> usize {
        self.layout.state.words.div_ceil(PAGE_WORDS)
    }

    /// Bindings and accessors for a state that is larger than one binding may be.
    fn further_pages(&self) -> String {
        let (mut text, mut reads, mut writes) = (String::new(), String::new(), String::new());
        let word = format!("[at % {PAGE_WORDS}u]");
        for page in 1..self.pages() {
            text += &format!(
                "@group(0) @binding({}) var<storage, read_write> trait_page{page}: array<u32>;\n",
                4 + page
            );
            reads += &format!("    case {page}u {{ return trait_page{page}{word}; }}\n");
            writes += &format!("    case {page}u {{ trait_page{page}{word} = word; }}\n");
        }
        if !text.is_empty() {
            let switch = format!("  switch at / {PAGE_WORDS}u {{");
            text += &format!(
                "fn trait_read(at: u32) -> u32 {{\n{switch}\n{reads}    default {{ return state[at]; }}\n  }}\n}}\n"
            );
            text += &format!(
                "fn trait_write(at: u32, word: u32) {{\n{switch}\n{writes}    default {{ state[at] = word; }}\n  }}\n}}\n"
            );
        }
        text
    }

    fn loader(&mut self, column: ColumnId) {
        let name = self
            .writer
            .global_name(&format!("{}_at", self.variable_name(column)));
        let outer = self.writer.begin();
        let (row, value) = (
            self.writer.local_name("row"),
            self.writer.local_name("value"),
        );
        let known = &self.program.columns[column];
        let ty = self.writer.ty(&known.ty);
        self.writer.line(format!("var {value}: {ty};"));
        let at = self.row_address(known.collection, Buffer::State, &row);
        self.transfer(
            &value,
            &known.ty,
            Buffer::State,
            &at,
            self.layout.state.offset(column).unwrap_or_default(),
            false,
        );
        self.writer.line(format!("return {value};"));
        self.writer
            .end(outer, &format!("fn {name}({row}: i32) -> {ty}"));
        self.writer.tables.loaders.insert(column, name);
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
        format!("{}.rows", self.collections[collection])
    }

    /// Names the first word of a row. It is empty where that word is 0.
    fn row_address(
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
                format!("trait_frame + {}.frame_at", self.collections[id]),
                &self.layout.frame,
            ),
            _ => (format!("{}.at", self.collections[id]), &self.layout.state),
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
            let (name, ty) = (
                self.writer.local_name(&self.variable_name(column)),
                self.writer.ty(&self.program.columns[column].ty),
            );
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
        self.transfer_columns(columns, buffer, false);
    }

    pub(super) fn store(&mut self, columns: &[ColumnId], buffer: Buffer) {
        self.transfer_columns(columns, buffer, true);
    }

    /// The columns are all of one collection. Those with no place in the buffer are passed over.
    fn transfer_columns(&mut self, columns: &[ColumnId], buffer: Buffer, stores: bool) {
        let (program, layout) = (self.program, self.layout);
        let arrangement = if buffer == Buffer::Record {
            &layout.frame
        } else {
            &layout.state
        };
        let mut address = None;
        for (column, offset) in columns
            .iter()
            .filter_map(|column| Some((*column, arrangement.offset(*column)?)))
        {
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
                stores,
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
        stores: bool,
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
                        stores,
                    );
                }
            }
            _ if ty.width() > WIDEST_WRITTEN_OUT => {
                let (index, element) = (self.writer.local_name("element"), ty.part(0));
                self.block(
                    &format!("for (var {index} = 0; {index} < {}; {index}++)", ty.parts()),
                    |kernel| {
                        let at = format!("{} + u32({index}) * {}u", address(0), element.width());
                        let (at, moved) = (
                            kernel.writer.named(Code::whole(at)).text,
                            kernel.writer.local_name("moved"),
                        );
                        if stores {
                            let value = kernel.writer.element(variable, ty, &index).text;
                            kernel.writer.line(format!("let {moved} = {value};"));
                            kernel.transfer(&moved, &element, buffer, &at, 0, true);
                        } else {
                            let spelled = kernel.writer.ty(&element);
                            kernel.writer.line(format!("var {moved}: {spelled};"));
                            kernel.transfer(&moved, &element, buffer, &at, 0, false);
                            kernel.writer.assign_element(variable, ty, &index, &moved);
                        }
                    },
                );
            }
            _ if stores => {
                for (word, (value, scalar)) in self
                    .writer
                    .scalars(variable, ty)
                    .into_iter()
                    .zip(ty.scalars())
                    .enumerate()
                {
                    let bits = if scalar == Scalar::Bool {
                        format!("u32({value})")
                    } else {
                        format!("bitcast<u32>({value})")
                    };
                    self.writer.line(match buffer {
                        Buffer::Record => format!("record[{}] = {bits};", address(word)),
                        _ if self.pages() > 1 => format!("trait_write({}, {bits});", address(word)),
                        _ => format!("state[{}] = {bits};", address(word)),
                    });
                }
            }
            _ => {
                let read = |(word, scalar)| {
                    let bits = match buffer {
                        Buffer::Before => format!("before[{}]", address(word)),
                        _ if self.pages() > 1 => format!("trait_read({})", address(word)),
                        _ => format!("state[{}]", address(word)),
                    };
                    match scalar {
                        Scalar::Float => format!("bitcast<f32>({bits})"),
                        Scalar::Integer => format!("bitcast<i32>({bits})"),
                        Scalar::Bool => format!("{bits} != 0u"),
                    }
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
