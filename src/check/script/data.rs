//! `csv("swings.csv")`.

use std::collections::HashMap;
use std::sync::Arc;

use super::SlotInfo;
use crate::check::{Checked, Checker, listed};
use crate::data::{self, Table};
use crate::diagnostic::{self, Diagnostic, FileId, Span};
use crate::ir::{Axes, Expr, ExprKind, Numbers, Record, RecordField, Source, Type};
use crate::syntax::ast::{self, Argument, Name};

/// How many names a hint gives.
const MOST_LISTED: usize = 24;

/// The files that a page's cells name, each by its path as it is written.
#[derive(Default)]
pub struct DataFiles {
    /// The text, or why there is none.
    pub texts: HashMap<String, Result<(FileId, Arc<diagnostic::Source>), Diagnostic>>,
    /// By the name of the record that each gives.
    tables: HashMap<String, Checked<Arc<Table>>>,
}

impl Checker<'_> {
    /// A record of the columns that can be read, each over cases.
    pub(super) fn csv(&mut self, arguments: &[Argument], span: Span) -> Checked<Expr> {
        let [
            Argument {
                name: None,
                value:
                    ast::Expr {
                        kind: ast::ExprKind::Text(path),
                        span: place,
                    },
            },
        ] = arguments
        else {
            return self.error(
                span,
                "`csv` takes a file's path in double quotes, as in `csv(\"swings.csv\")`",
            );
        };
        let name = format!("csv({path:?})");
        let table = match self.data.tables.get(&name) {
            Some(table) => table.clone(),
            None => self.read_table(path, *place),
        };
        self.data.tables.insert(name.clone(), table.clone());

        let mut fields = Vec::new();
        let mut parts = Vec::new();
        let info = SlotInfo {
            axes: Axes::CASES,
            ..self.info(&[])
        };
        for column in &table?.columns {
            let Ok(values) = &column.values else {
                // Later slots keep their numbers, and the proof its cache key, whatever an unread column holds.
                self.new_slot(info);
                continue;
            };
            let ty = Type::Float(values.unit.clone());
            fields.push(RecordField {
                name: column.name.as_str().into(),
                ty: ty.clone(),
                host: false,
            });

            parts.push(self.bind(
                Source::Data(Numbers(values.numbers.clone())),
                ty,
                info,
                span,
            ));
        }
        // No value may be empty. What is wrong with each column is told where it is read.
        if fields.is_empty() {
            fields.push(RecordField {
                name: "columns_of_numbers".into(),
                ty: Type::Integer,
                host: false,
            });
            parts.push(Expr::integer(0));
        }
        let default = Numbers(vec![0.0; fields.len()].into());
        let record = Record {
            name: Some(name.into()),
            fields,
            default,
        };
        Ok(Expr::new(
            ExprKind::Compose(parts),
            Type::Record(Arc::new(record)),
            span,
        ))
    }

    fn read_table(&mut self, path: &str, place: Span) -> Checked<Arc<Table>> {
        let Some(text) = self.data.texts.get(path) else {
            return self.error(
                place,
                "write the path with nothing around it, as in `csv(\"swings.csv\")`",
            );
        };
        let read = text
            .clone()
            .and_then(|(file, source)| data::read(&source.text, file));
        match read {
            Ok(table) => Ok(Arc::new(table)),
            Err(error) if error.span.is_none() => self.fail(Diagnostic {
                span: Some(place),
                ..error
            }),
            Err(error) => self.fail(error.related(place, "read here")),
        }
    }

    /// If `record` comes from `csv`, fails unless `name` is a column that can be read.
    pub(in crate::check) fn require_column(&mut self, record: &Record, name: &Name) -> Checked<()> {
        let Some(Ok(table)) = record
            .name
            .as_deref()
            .and_then(|name| self.data.tables.get(name))
            .cloned()
        else {
            return Ok(());
        };
        let names = || table.columns.iter().map(|column| column.name.as_str());
        match table
            .columns
            .iter()
            .find(|column| column.name == *name.text)
            .map(|column| &column.values)
        {
            Some(Ok(_)) => Ok(()),
            // It does not name the place that reads it, so that it is told once however many do.
            Some(Err(mistake)) => self.fail(
                mistake
                    .clone()
                    .hint(format!("a proof reads this column, as `{}`", name.text)),
            ),
            None => {
                let error = Diagnostic::error(
                    name.span,
                    format!("this table has no column `{}`", name.text),
                );
                let error = error
                    .related(table.header, "its header")
                    .suggest(&name.text, names());
                let error = error.hint(format!("it has {}", listed(names().take(MOST_LISTED))));
                self.fail(error.maybe_hint(table.is_garbled.then(|| {
                    "some letters of the header are not UTF-8: save the file as that".into()
                })))
            }
        }
    }
}
