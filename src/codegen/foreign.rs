//! WGSL laws: reads a file's functions with naga, and wraps one in a kernel that calls it for each case.

use std::sync::Arc;

use naga::valid::{Capabilities, ValidationFlags, Validator};
use naga::{AddressSpace, ArraySize, Handle, Module, ScalarKind, TypeInner};

use super::kernel::{Compiled, WORKGROUP_SIZE, dispatch, invocation};
use super::layout::Layout;
use crate::diagnostic::{Diagnostic, FileId, Span};
use crate::ir::{
    Extents, Foreign, Locals, Numbers, Program, Record, RecordField, Type, short_name,
};
use crate::plan::{Plan, Routine, status};

/// Each function's name, with its signature or the reason why a proof cannot call it.
pub type Functions = Vec<(Arc<str>, Result<Arc<Foreign>, String>)>;

const WIDEST_VALUE: usize = 4096;

pub fn read(source: &str, file: FileId, namespace: &str) -> Result<Functions, Diagnostic> {
    let place = |span: Option<naga::Span>| {
        Span::new(file, span.and_then(|span| span.to_range()).unwrap_or(0..0))
    };
    let module = naga::front::wgsl::parse_str(source).map_err(|error| {
        let mut diagnostic = Diagnostic::error(
            place(error.labels().next().map(|(span, _)| span)),
            error.message(),
        );
        diagnostic.related.extend(
            error
                .labels()
                .skip(1)
                .map(|(span, label)| (place(Some(span)), label.to_owned())),
        );
        diagnostic
    })?;
    let info = Validator::new(ValidationFlags::all(), Capabilities::all())
        .validate(&module)
        .map_err(|error| {
            // Both the spans and the causes run from the whole function down to the mistake itself.
            let causes =
                std::iter::successors(Some(error.as_inner() as &dyn std::error::Error), |cause| {
                    cause.source()
                });
            let message = causes.last().map(ToString::to_string).unwrap_or_default();
            Diagnostic::error(place(error.spans().last().map(|(span, _)| *span)), message)
        })?;
    let source: Arc<str> = source.into();
    let functions = module.functions.iter().map(|(handle, function)| {
        let name = function.name.as_deref().unwrap_or_default();
        let is_reached =
            |(global, variable): &(Handle<naga::GlobalVariable>, &naga::GlobalVariable)| {
                variable.space != AddressSpace::Private && !info[handle][*global].is_empty()
            };
        let foreign = match module.global_variables.iter().find(is_reached) {
            Some((_, variable)) => Err(format!(
                "it reaches the binding `{}`",
                variable.name.as_deref().unwrap_or_default()
            )),
            None if !info[handle]
                .available_stages
                .contains(naga::valid::ShaderStages::COMPUTE) =>
            {
                Err("it cannot run in a compute shader".into())
            }
            None => signature(&module, function, namespace, &source),
        };
        (name.into(), foreign)
    });
    let entry_points = module.entry_points.iter().map(|entry| {
        (
            entry.name.as_str().into(),
            Err("it is an entry point".into()),
        )
    });
    Ok(functions.chain(entry_points).collect())
}

/// Whether the file has no entry point and no binding.
pub fn is_plain(source: &str) -> bool {
    let has_no_binding = |module: &Module| {
        module
            .global_variables
            .iter()
            .all(|(_, variable)| variable.binding.is_none())
    };
    naga::front::wgsl::parse_str(source)
        .is_ok_and(|module| module.entry_points.is_empty() && has_no_binding(&module))
}

fn signature(
    module: &Module,
    function: &naga::Function,
    namespace: &str,
    source: &Arc<str>,
) -> Result<Arc<Foreign>, String> {
    let by_value = "is not a scalar, vector, matrix, array or struct passed by value";
    let mut locals = Locals::default();
    let parameters = function.arguments.iter().map(|argument| {
        let name = argument.name.as_deref().unwrap_or_default();
        let ty = trait_type(module, argument.ty, namespace)
            .ok_or_else(|| format!("its parameter `{name}` {by_value}"))?;
        Ok(locals.named(name.into(), ty))
    });
    let parameters = parameters.collect::<Result<_, String>>()?;
    let result = function.result.as_ref().ok_or("it returns nothing")?;
    let result =
        trait_type(module, result.ty, namespace).ok_or_else(|| format!("its result {by_value}"))?;
    let name = format!(
        "{namespace}.{}",
        function.name.as_deref().unwrap_or_default()
    );
    Ok(Arc::new(Foreign {
        name: name.trim_start_matches('.').into(),
        source: source.clone(),
        parameters,
        result,
    }))
}

fn trait_type(module: &Module, ty: Handle<naga::Type>, namespace: &str) -> Option<Type> {
    let scalar = |scalar: naga::Scalar| match scalar.kind {
        _ if scalar.width > 4 => None,
        ScalarKind::Float => Some(Type::plain()),
        ScalarKind::Sint => Some(Type::Integer),
        ScalarKind::Uint => Some(Type::Unsigned),
        ScalarKind::Bool => Some(Type::Bool),
        _ => None,
    };
    let converted = match &module.types[ty].inner {
        TypeInner::Scalar(own) => scalar(*own)?,
        TypeInner::Vector { size, scalar: own } if own.kind == ScalarKind::Bool => {
            Type::Array(Arc::new(Type::Bool), *size as usize)
        }
        TypeInner::Vector { size, scalar: own } => Type::vector(scalar(*own)?, *size as usize),
        TypeInner::Matrix {
            columns,
            rows,
            scalar: own,
        } => Type::Matrix(Arc::new(scalar(*own)?), *rows as usize, *columns as usize),
        TypeInner::Array {
            base,
            size: ArraySize::Constant(length),
            ..
        } => Type::Array(
            Arc::new(trait_type(module, *base, namespace)?),
            length.get() as usize,
        ),
        TypeInner::Struct { members, .. } => {
            let field = |member: &naga::StructMember| {
                Some(RecordField {
                    name: member.name.as_deref()?.into(),
                    ty: trait_type(module, member.ty, namespace)?,
                    host: false,
                })
            };
            let fields: Vec<RecordField> = members.iter().map(field).collect::<Option<_>>()?;
            let default = Numbers(fields.iter().flat_map(|field| field.ty.default()).collect());
            let name = format!("{namespace}.{}", module.types[ty].name.as_deref()?);
            Type::Record(Arc::new(Record {
                name: Some(name.trim_start_matches('.').into()),
                fields,
                default,
            }))
        }
        _ => return None,
    };
    (converted.width() <= WIDEST_VALUE).then_some(converted)
}

/// The file as it stands, followed by an entry point. `program` lays out the arguments and the result.
pub fn compile(
    function: &Foreign,
    program: &Program,
    extents: &Extents,
) -> Result<Compiled, String> {
    let module =
        naga::front::wgsl::parse_str(&function.source).map_err(|error| error.to_string())?;
    let name = short_name(&function.name);
    let found = module
        .functions
        .iter()
        .find(|(_, known)| known.name.as_deref() == Some(name));
    let Some((
        _,
        naga::Function {
            arguments,
            result: Some(result),
            ..
        },
    )) = found
    else {
        return Err(format!("there is no `{name}`"));
    };
    let layout = Layout::new(program, extents, &Default::default(), &[]);
    let mut cursor = Cursor {
        module: &module,
        word: 0,
    };
    let arguments: Vec<String> = arguments
        .iter()
        .map(|argument| cursor.read(argument.ty))
        .collect();
    let mut stores = String::new();
    cursor.write("docsite_result", result.ty, &mut stores);
    let wgsl = format!(
        "{source}

struct DocsiteControl {{ steps: vec4u, spare: vec4u, items: vec4u, size: vec4u }}
@group(0) @binding(0) var<uniform> docsite_control: DocsiteControl;
@group(0) @binding(1) var<storage, read_write> docsite_status: array<u32>;
@group(0) @binding(2) var<storage, read_write> docsite_state: array<u32>;

@compute @workgroup_size({WORKGROUP_SIZE})
fn docsite_call(@builtin(global_invocation_id) docsite_id: vec3u) {{
  let docsite_row = u32({row});
  if (docsite_row >= docsite_control.items.z) {{ return; }}
  let docsite_at = docsite_control.items.x + docsite_row * {stride}u;
  let docsite_result = {name}({arguments});
{stores}  // If the driver has been ending loops early, this one ends after one turn.
  var docsite_turns = 0u;
  for (var turn = 0u; turn < docsite_control.steps.w; turn++) {{ docsite_turns += turn + 1u; }}
  if (docsite_turns != 3u) {{ docsite_status[{cut}] = 1u; }}
  if (docsite_row == 0u) {{ docsite_status[{steps}] = 1u; }}
}}
",
        source = function.source.trim_end(),
        row = invocation().replace("id.", "docsite_id."),
        stride = cursor.word,
        arguments = arguments.join(", "),
        cut = status::LAYOUT.cut,
        steps = status::LAYOUT.steps,
    );
    let plan = Plan {
        wgsl: wgsl.into(),
        bindings: crate::plan::Binding::list([
            crate::plan::Role::Control,
            crate::plan::Role::Status,
            crate::plan::Role::State,
        ]),
        steps_word: crate::plan::control::Word::Steps as usize,
        start: Routine::default(),
        step: Routine {
            dispatches: vec![dispatch(
                "docsite_call",
                extents.rows(Some(program.collections.last_idx())),
            )],
            repeats: false,
            cost: 1.0,
        },
        show: Routine::default(),
        control: layout.control(extents),
        state_words: layout.state.words,
        before_words: 1,
        status_words: status::LAYOUT.sites,
        status: status::LAYOUT,
        frame_words: 0,
        sites: Vec::new(),
    };
    Ok(Compiled { plan, layout })
}

/// Walks the words of an item, in which a matrix lies by rows.
struct Cursor<'m> {
    module: &'m Module,
    word: usize,
}

fn scalar_name(scalar: naga::Scalar) -> &'static str {
    match (scalar.kind, scalar.width) {
        (ScalarKind::Bool, _) => "bool",
        (ScalarKind::Sint, _) => "i32",
        (ScalarKind::Uint, _) => "u32",
        (_, 2) => "f16",
        _ => "f32",
    }
}

impl Cursor<'_> {
    fn next(&mut self) -> String {
        self.word += 1;
        format!("docsite_state[docsite_at + {}u]", self.word - 1)
    }

    fn read_scalar(&mut self, scalar: naga::Scalar) -> String {
        match scalar_name(scalar) {
            "bool" => format!("({} != 0u)", self.next()),
            "f16" => format!("f16(bitcast<f32>({}))", self.next()),
            name => format!("bitcast<{name}>({})", self.next()),
        }
    }

    fn read(&mut self, ty: Handle<naga::Type>) -> String {
        let known = &self.module.types[ty];
        let (name, parts): (String, Vec<String>) = match &known.inner {
            TypeInner::Scalar(scalar) => return self.read_scalar(*scalar),
            TypeInner::Vector { size, scalar } => (
                format!("vec{}", *size as u8),
                (0..*size as u8)
                    .map(|_| self.read_scalar(*scalar))
                    .collect(),
            ),
            TypeInner::Matrix {
                columns,
                rows,
                scalar,
            } => {
                let rows = *rows as usize;
                let columns = *columns as usize;
                let by_rows: Vec<String> = (0..rows * columns)
                    .map(|_| self.read_scalar(*scalar))
                    .collect();
                (
                    format!("mat{columns}x{rows}"),
                    (0..rows * columns)
                        .map(|at| by_rows[at % rows * columns + at / rows].clone())
                        .collect(),
                )
            }
            TypeInner::Array {
                base,
                size: ArraySize::Constant(length),
                ..
            } => (
                "array".into(),
                (0..length.get()).map(|_| self.read(*base)).collect(),
            ),
            TypeInner::Struct { members, .. } => (
                known.name.clone().unwrap_or_default(),
                members.iter().map(|member| self.read(member.ty)).collect(),
            ),
            _ => Default::default(),
        };
        format!("{name}({})", parts.join(", "))
    }

    fn write(&mut self, value: &str, ty: Handle<naga::Type>, out: &mut String) {
        let (scalar, scalars): (naga::Scalar, Vec<String>) = match &self.module.types[ty].inner {
            TypeInner::Scalar(scalar) => (*scalar, vec![value.into()]),
            TypeInner::Vector { size, scalar } => (
                *scalar,
                (0..*size as u8)
                    .map(|index| format!("{value}[{index}]"))
                    .collect(),
            ),
            TypeInner::Matrix {
                columns,
                rows,
                scalar,
            } => {
                let rows = *rows as usize;
                let columns = *columns as usize;
                (
                    *scalar,
                    (0..rows * columns)
                        .map(|at| format!("{value}[{}][{}]", at % columns, at / columns))
                        .collect(),
                )
            }
            TypeInner::Array {
                base,
                size: ArraySize::Constant(length),
                ..
            } => {
                return (0..length.get())
                    .for_each(|index| self.write(&format!("{value}[{index}]"), *base, out));
            }
            TypeInner::Struct { members, .. } => {
                return members.iter().for_each(|member| {
                    self.write(
                        &format!("{value}.{}", member.name.as_deref().unwrap_or_default()),
                        member.ty,
                        out,
                    )
                });
            }
            _ => return,
        };
        for value in scalars {
            let bits = match scalar_name(scalar) {
                "bool" => format!("u32({value})"),
                "f16" => format!("bitcast<u32>(f32({value}))"),
                _ => format!("bitcast<u32>({value})"),
            };
            *out += &format!("  {} = {bits};\n", self.next());
        }
    }
}
