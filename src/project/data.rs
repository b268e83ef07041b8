//! Settings as `docsite.json` and front matter give them: a tree in which everything has its place.

use serde::Serialize;

use crate::diagnostic::Span;

#[derive(Clone, Debug, Serialize)]
pub struct Data {
    pub value: Value,
    pub span: Span,
}

#[derive(Clone, Debug, Serialize)]
pub enum Value {
    Null,
    Bool(bool),
    Integer(i64),
    Float(f64),
    Text(String),
    List(Vec<Data>),
    /// In the order in which they are written. A key may stand twice.
    Map(Vec<Entry>),
}

#[derive(Clone, Debug, Serialize)]
pub struct Entry {
    pub key: String,
    pub key_span: Span,
    pub data: Data,
}

impl Data {
    pub fn as_bool(&self) -> Option<bool> {
        match self.value {
            Value::Bool(value) => Some(value),
            _ => None,
        }
    }

    pub fn as_number(&self) -> Option<f64> {
        match self.value {
            Value::Integer(value) => Some(value as f64),
            Value::Float(value) => Some(value),
            _ => None,
        }
    }

    pub fn as_text(&self) -> Option<&str> {
        match &self.value {
            Value::Text(text) => Some(text),
            _ => None,
        }
    }

    pub fn as_list(&self) -> Option<&[Data]> {
        match &self.value {
            Value::List(items) => Some(items),
            _ => None,
        }
    }

    pub fn as_map(&self) -> Option<&[Entry]> {
        match &self.value {
            Value::Map(entries) => Some(entries),
            _ => None,
        }
    }
}
