//! Adds to a program a watch on its state, which faults at the first number that has gone bad.

use super::{Access, ColumnId, Expr, Locals, Op, Program, Step, Stmt, Type};
use crate::plan::{Fault, FaultKind, Spoilt};

impl Program {
    /// Ends `start` and `main` with a look at each float field that they assign.
    pub fn watch(&mut self, spoilt: Spoilt) {
        let [start, main] = [&self.start, &self.main].map(|steps| self.watchers(steps, spoilt));
        self.start.extend(start);
        self.main.extend(main);
    }

    fn watchers(&self, steps: &[Step], spoilt: Spoilt) -> Vec<Step> {
        let watcher = |id: ColumnId| {
            let column = &self.columns[id];
            let is_watched = !column.owner.is_empty() && column.ty.holds_floats();
            is_watched.then(|| {
                let watch = Op::Watch {
                    spoilt,
                    field: id.raw(),
                };
                let verdict = Expr::apply(watch, vec![self.state(id)], Type::Bool).at(column.span);
                let unused = Locals::default().temporary(Type::Bool);
                Step::Rows(column.collection, vec![Stmt::Let(unused, verdict)])
            })
        };
        Access::of(steps)
            .changes()
            .into_iter()
            .filter_map(watcher)
            .collect()
    }

    /// "`bobs.speed` holds a NaN", if the fault is a watch's.
    pub fn spoilt_field(&self, kind: FaultKind) -> Option<String> {
        let FaultKind::State { spoilt, field } = kind else {
            return None;
        };
        let column = &self.columns[ColumnId::from_raw(field)];
        let what = match spoilt {
            Spoilt::Nan => "a NaN",
            Spoilt::NanOrInfinity => "a NaN or an infinity",
        };
        Some(format!("`{}.{}` holds {what}", column.owner, column.name))
    }

    /// "`bobs.speed` holds a NaN after step 7, in row 2", if the fault is a watch's.
    pub fn describe_spoilt(&self, fault: &Fault) -> Option<String> {
        let FaultKind::State { field, .. } = fault.site.kind else {
            return None;
        };
        let when = match fault.step {
            0 => "`start`".to_owned(),
            step => format!("step {step}"),
        };
        let collection = self.columns[ColumnId::from_raw(field)].collection;
        let row = collection.map_or(String::new(), |_| format!(", in row {}", fault.row));
        Some(format!(
            "{} after {when}{row}",
            self.spoilt_field(fault.site.kind)?
        ))
    }
}
