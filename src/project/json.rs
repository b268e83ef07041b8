//! Plain JSON as [`Data`].

use jsonc_parser::common::{Range, Ranged};
use jsonc_parser::errors::{ParseError, ParseErrorKind};
use jsonc_parser::{CollectOptions, ParseOptions, ast};

use super::data::{Data, Entry, Value};
use crate::diagnostic::{Diagnostic, FileId, Span};

const PLAIN_JSON: ParseOptions = ParseOptions {
    allow_comments: false,
    allow_loose_object_property_names: false,
    allow_trailing_commas: false,
    allow_missing_commas: false,
    allow_single_quoted_strings: false,
    allow_hexadecimal_numbers: false,
    allow_unary_plus_numbers: false,
    allow_bare_decimal_point_numbers: false,
    allow_non_finite_numbers: false,
    allow_extended_string_escapes: false,
};

/// `None` if the file is blank.
pub fn parse(text: &str, file: FileId) -> Result<Option<Data>, Diagnostic> {
    match jsonc_parser::parse_to_ast(text, &CollectOptions::default(), &PLAIN_JSON) {
        Ok(parsed) => Ok(parsed.value.map(|value| data(value, file))),
        Err(error) => Err(explain(&error, text, file)),
    }
}

fn span(range: Range, file: FileId) -> Span {
    Span::new(file, range.start..range.end)
}

fn data(node: ast::Value<'_>, file: FileId) -> Data {
    let place = span(node.range(), file);
    let entry = |property: ast::ObjectProp<'_>| Entry {
        key_span: span(property.name.range(), file),
        key: property.name.into_string(),
        data: data(property.value, file),
    };
    let value = match node {
        ast::Value::NullKeyword(_) => Value::Null,
        ast::Value::BooleanLit(literal) => Value::Bool(literal.value),
        ast::Value::NumberLit(literal) => number(literal.value),
        ast::Value::StringLit(literal) => Value::Text(literal.value.into_owned()),
        ast::Value::Array(array) => {
            let items = array.elements.into_iter();
            Value::List(items.map(|item| data(item, file)).collect())
        }
        ast::Value::Object(object) => {
            Value::Map(object.properties.into_iter().map(entry).collect())
        }
    };
    Data { value, span: place }
}

fn number(written: &str) -> Value {
    match written.parse() {
        Ok(whole) => Value::Integer(whole),
        Err(_) => Value::Float(written.parse().expect("Rust reads every number of JSON")),
    }
}

fn explain(error: &ParseError, text: &str, file: FileId) -> Diagnostic {
    let start = text.floor_char_boundary(error.range().start);
    let hint = match text[start..].chars().next() {
        _ if *error.kind() == ParseErrorKind::TrailingCommasNotAllowed => Some("remove this comma"),
        Some('/' | '#') => Some("JSON has no comments"),
        Some('\'' | '“' | '”' | '‘' | '’') => {
            Some("JSON's strings stand between plain double quotes")
        }
        _ => None,
    };
    let place = Span::new(file, start..text.ceil_char_boundary(start + 1));
    let mut cause = error.kind().to_string();
    if let Some(first) = cause.get_mut(..1) {
        first.make_ascii_lowercase();
    }
    Diagnostic::error(place, format!("this is not valid JSON: {cause}"))
        .maybe_hint(hint.map(str::to_owned))
}
