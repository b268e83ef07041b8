//! Makes up a call of a Trait function, from which a proof can start.

use super::Definition;
use crate::check::{Checker, ProofCell, ProofCode};
use crate::diagnostic::{Diagnostic, Span};
use crate::syntax::ast::{Expr, ExprKind, Function, Type, TypeKind, Unit};
use crate::syntax::parse_proof_cell;

/// Stands for a length that is a template's parameter, or has a name.
const SOME_LENGTH: usize = 3;
const LONGEST_WRITTEN: usize = 64;

/// A call that compiles on any page, or the reason why none could be made. A law's examples share a checker, so that what
/// they reach is checked once.
pub(super) fn example(
    checker: &mut Checker,
    function: &Function,
    definition: &Definition,
    namespace: &str,
) -> Result<String, String> {
    let mut writer = Writer {
        function,
        namespace,
        floats: 0,
    };
    let mut arguments = Vec::new();
    for parameter in &function.parameters {
        let name = &parameter.name.text;
        let reason = || format!("only a proof can choose what to pass for `{name}`");
        arguments.push(writer.value(&parameter.ty).ok_or_else(reason)?);
    }
    let call = format!("{}({})", definition.full_name, arguments.join(", "));
    match first_error(checker, &format!("print({call});"), definition.span) {
        Some(error) => Err(format!("`{call}` does not compile: {error}")),
        None => Ok(call),
    }
}

/// Of a cell that stands in no file. `near` is a place in any.
fn first_error(checker: &mut Checker, code: &str, near: Span) -> Option<String> {
    let span = Span::new(near.file, 0..code.len());
    let mut diagnostics = Vec::new();
    let cell = ProofCell {
        code: ProofCode::Statements(parse_proof_cell(code, span, &mut diagnostics)),
        text: code,
        span,
        proof: None,
    };
    let notes = checker.proofs(&[cell], &[], None).notes;
    diagnostics.append(&mut checker.diagnostics);
    let error = diagnostics.into_iter().find(Diagnostic::is_error);
    // A checker reports each mistake once.
    let prints = notes.is_ok_and(|notes| !notes.instructions.is_empty());
    let earlier = (!prints).then(|| "it reaches code that has an error".into());
    error.map(|error| error.message).or(earlier)
}

struct Writer<'a> {
    function: &'a Function,
    namespace: &'a str,
    /// How many have been written. Each differs from the last, so that no two points coincide.
    floats: usize,
}

impl Writer<'_> {
    fn value(&mut self, ty: &Type) -> Option<String> {
        Some(match &ty.kind {
            TypeKind::Bool => "true".into(),
            TypeKind::Integer => "1".into(),
            TypeKind::Named(path) if path.text() == "unsigned" => "1".into(),
            TypeKind::Auto | TypeKind::Float(None) => self.float(),
            TypeKind::Float(Some(unit)) => self.float() + &self.unit(unit),
            TypeKind::Vector(item, count) => {
                format!("vector({})", self.values(item, length(count))?)
            }
            TypeKind::Array(item, count) => format!("array({})", self.values(item, length(count))?),
            TypeKind::Matrix(item, rows, columns) => {
                let row = |_| Some(format!("vector({})", self.values(item, length(columns))?));
                let rows: Option<Vec<String>> = (0..length(rows)).map(row).collect();
                format!("matrix({})", rows?.join(", "))
            }
            TypeKind::Tuple(parts) => {
                let parts: Option<Vec<String>> =
                    parts.iter().map(|part| self.value(part)).collect();
                format!("({})", parts?.join(", "))
            }
            TypeKind::Table(row) => format!("[{}]", self.values(row, SOME_LENGTH)?),
            TypeKind::Named(path) if path.single().is_some() => {
                format!("{}.{}()", self.namespace, path.text())
            }
            TypeKind::Named(path) => format!("{}()", path.text()),
            TypeKind::Lattice(..) | TypeKind::Function => return None,
        })
    }

    fn values(&mut self, ty: &Type, count: usize) -> Option<String> {
        if count > LONGEST_WRITTEN || self.floats > LONGEST_WRITTEN {
            return None;
        }
        let values: Option<Vec<String>> = (0..count).map(|_| self.value(ty)).collect();
        Some(values?.join(", "))
    }

    fn float(&mut self) -> String {
        self.floats += 1;
        format!("{:?}", 0.25 * (self.floats + 1) as f64)
    }

    /// As it follows a number. A template's unit is taken to be none.
    fn unit(&self, unit: &Unit) -> String {
        let template = &self.function.template;
        let is_fixed = |name: &str| template.iter().all(|(_, open)| *open.text != *name);
        if unit.text.starts_with(char::is_alphabetic)
            && unit.factors.iter().all(|(name, _)| is_fixed(&name.text))
        {
            return format!(" {}", unit.text);
        }
        let fixed = unit.factors.iter().filter(|(name, _)| is_fixed(&name.text));
        let factors: Vec<String> = fixed
            .map(|(name, power)| match power.to_string().as_str() {
                "1" => name.text.to_string(),
                whole if power.is_integer() => format!("{}^{whole}", name.text),
                fraction => format!("{}^({fraction})", name.text),
            })
            .collect();
        format!(" {}", factors.join("*")).trim_end().to_owned()
    }
}

fn length(count: &Expr) -> usize {
    match count.kind {
        ExprKind::Integer(count) => count as usize,
        _ => SOME_LENGTH,
    }
}
