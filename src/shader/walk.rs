//! Visits the statements of a function of naga's.

use naga::{Block, Statement};

/// Each statement, before those inside it.
pub fn statements<'b>(block: &'b Block, visit: &mut impl FnMut(&'b Statement)) {
    for statement in block.iter() {
        visit(statement);
        let inner: Vec<&Block> = match statement {
            Statement::Block(block) => vec![block],
            Statement::If { accept, reject, .. } => vec![accept, reject],
            Statement::Switch { cases, .. } => cases.iter().map(|case| &case.body).collect(),
            Statement::Loop {
                body, continuing, ..
            } => vec![body, continuing],
            _ => continue,
        };
        for block in inner {
            statements(block, visit);
        }
    }
}
