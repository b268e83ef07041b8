//! `buffer`, `texture` and `sampler`. Each gives a struct that no one can name, which a shader's binding takes apart.

use std::sync::Arc;

use wgpu::{AddressMode, CompareFunction, FilterMode};

use crate::check::{Checked, Checker, listed};
use crate::diagnostic::{Diagnostic, Span};
use crate::ir::{Axes, Expr, ExprKind, Numbers, Record, RecordField, Type};
use crate::resource::{Format, Sampler};
use crate::syntax::ast::{self, Argument};

const BUFFER: &str = "buffer(…)";
const TEXTURE: &str = "texture(…)";
const SAMPLER: &str = "sampler(…)";

const FILTERS: [(&str, FilterMode); 2] = [
    ("nearest", FilterMode::Nearest),
    ("linear", FilterMode::Linear),
];
const ADDRESSES: [(&str, AddressMode); 3] = [
    ("clamp-to-edge", AddressMode::ClampToEdge),
    ("repeat", AddressMode::Repeat),
    ("mirror-repeat", AddressMode::MirrorRepeat),
];
const COMPARISONS: [(&str, CompareFunction); 8] = [
    ("never", CompareFunction::Never),
    ("less", CompareFunction::Less),
    ("equal", CompareFunction::Equal),
    ("less-equal", CompareFunction::LessEqual),
    ("greater", CompareFunction::Greater),
    ("not-equal", CompareFunction::NotEqual),
    ("greater-equal", CompareFunction::GreaterEqual),
    ("always", CompareFunction::Always),
];

/// What one of the three forms says.
pub enum Described {
    /// So many zeros.
    Buffer(Expr),
    Texture(Box<DescribedTexture>),
    Sampler(Sampler),
}

pub struct DescribedTexture {
    pub width: Expr,
    pub height: Expr,
    pub depth: Option<Expr>,
    pub texels: Option<Expr>,
    pub format: Option<Format>,
}

impl Described {
    /// `None` for any other value, and for one that has been computed from these, as by `?:`.
    pub fn of(value: &Expr) -> Option<Self> {
        let Type::Record(record) = &value.ty else {
            return None;
        };
        let field = |name: &str| {
            let index = record
                .fields
                .iter()
                .position(|field| &*field.name == name)?;
            Some(value.clone().part(index))
        };
        let choice = |name| Some(field(name)?.as_number()? as usize);
        match record.name.as_deref().filter(|_| value.is_bundle())? {
            BUFFER => Some(Self::Buffer(field("length")?)),
            TEXTURE => Some(Self::Texture(Box::new(DescribedTexture {
                width: field("width")?,
                height: field("height")?,
                depth: field("depth"),
                texels: field("texels"),
                format: choice("format").and_then(|index| Format::all().nth(index)),
            }))),
            SAMPLER => Some(Self::Sampler(Sampler {
                filter: FILTERS[choice("filter")?].1,
                address: ADDRESSES[choice("address")?].1,
                compare: choice("compare").map(|index| COMPARISONS[index].1),
            })),
            _ => None,
        }
    }
}

/// A struct that only groups its parts, each of which keeps its own cases.
pub fn bundle(name: Arc<str>, parts: Vec<(Arc<str>, Expr)>, span: Span) -> Expr {
    let field = |(name, part): &(Arc<str>, Expr)| RecordField {
        name: name.clone(),
        ty: part.ty.clone(),
        host: false,
    };
    let record = Record {
        name: Some(name),
        fields: parts.iter().map(field).collect(),
        default: Numbers(
            parts
                .iter()
                .flat_map(|(_, part)| part.ty.default())
                .collect(),
        ),
    };
    let parts = parts.into_iter().map(|(_, part)| part).collect();
    Expr::new(
        ExprKind::Compose(parts),
        Type::Record(Arc::new(record)),
        span,
    )
}

impl Checker<'_> {
    fn single_count(&mut self, size: &ast::Expr, what: &str) -> Checked<Expr> {
        let size = self.count(size, what)?;
        self.require_axes(&size, Axes::NONE, what)?;
        Ok(self.computed(size))
    }

    /// The index of the text among the names.
    fn one_of<'n>(
        &mut self,
        given: &ast::Expr,
        what: &str,
        names: impl Iterator<Item = &'n str> + Clone,
    ) -> Checked<Expr> {
        let text = self.text(given, &format!("`{what}`"))?;
        if let Some(index) = names.clone().position(|name| name == text) {
            return Ok(Expr::integer(index));
        }
        let error = Diagnostic::error(given.span, format!("`{what}` cannot be \"{text}\""));
        self.fail(
            error
                .suggest(&text, names.clone())
                .hint(format!("it is one of {}", listed(names))),
        )
    }

    pub(super) fn buffer(&mut self, arguments: &[Argument], span: Span) -> Checked<Expr> {
        let length = self.matched("buffer", &["length"], arguments, span)?[0];
        let length = self.single_count(length, "a buffer's length")?;
        Ok(bundle(BUFFER.into(), vec![("length".into(), length)], span))
    }

    pub(super) fn texture(&mut self, arguments: &[Argument], span: Span) -> Checked<Expr> {
        let is_layered = arguments
            .iter()
            .filter(|argument| argument.name.is_none())
            .count()
            > 3;
        let names = match is_layered {
            true => ["width", "height", "depth", "texels", "format"],
            false => ["width", "height", "texels", "depth", "format"],
        };
        let given = self.partly_matched("texture", &names, arguments)?;
        if given[..2].iter().any(Option::is_none) {
            return self.error(span, "`texture` is written `texture(width, height, texels)` or `texture(width, height, depth, texels)`");
        }
        let present = names
            .into_iter()
            .zip(given)
            .filter_map(|(name, given)| Some((name, given?)));
        let parts = self.each(present, |checker, (name, given)| {
            let part = match name {
                "format" => checker.one_of(given, name, Format::all().map(|format| format.name))?,
                "texels" => checker
                    .expr(given)
                    .map(|texels| checker.computed(texels).at(given.span))?,
                _ => checker.single_count(given, &format!("a texture's {name}"))?,
            };
            Ok((name.into(), part))
        })?;
        Ok(bundle(TEXTURE.into(), parts, span))
    }

    pub(super) fn sampler(&mut self, arguments: &[Argument], span: Span) -> Checked<Expr> {
        let given = self.partly_matched("sampler", &["filter", "address", "compare"], arguments)?;
        let choices = [
            (
                "filter",
                FILTERS.map(|(name, _)| name).to_vec(),
                Some(Expr::integer(0)),
            ),
            (
                "address",
                ADDRESSES.map(|(name, _)| name).to_vec(),
                Some(Expr::integer(0)),
            ),
            ("compare", COMPARISONS.map(|(name, _)| name).to_vec(), None),
        ];
        let parts = self.each(
            choices.into_iter().zip(given),
            |checker, ((what, names, default), given)| {
                let chosen = given
                    .map(|given| checker.one_of(given, what, names.iter().copied()))
                    .transpose()?;
                Ok(chosen.or(default).map(|chosen| (what.into(), chosen)))
            },
        )?;
        Ok(bundle(
            SAMPLER.into(),
            parts.into_iter().flatten().collect(),
            span,
        ))
    }
}
