//! The names by which a search reports the inputs that it finds.

use std::sync::Arc;

use crate::check::Checker;
use crate::ir::{Expr, ExprKind, Slot, Type};
use crate::syntax::ast::Pattern;

/// A slot's value, or a part of it.
#[derive(Clone, Debug, Hash)]
pub struct Named {
    pub name: Arc<str>,
    /// A `let` gives the name. Otherwise it is the text of a generator.
    pub is_bound: bool,
    /// In numbers, from the start of the slot's element.
    pub offset: usize,
    pub ty: Type,
}

impl Checker<'_> {
    /// Until a `let` names it, a generator goes by its text.
    pub(super) fn name_by_text(&mut self, value: &Expr) {
        if let ExprKind::Input(slot) = value.kind {
            let named = Named {
                name: self.text_of(value.span).into(),
                is_bound: false,
                offset: 0,
                ty: value.ty.clone(),
            };
            self.script.names.insert(slot, vec![named]);
        }
    }

    /// The first `let` that binds a slot names it.
    pub(super) fn name_by_pattern(&mut self, pattern: &Pattern, value: &Expr) {
        let parts: Vec<Expr> = match pattern {
            Pattern::Name(_) => vec![value.clone()],
            Pattern::Tuple(names)
                if matches!(value.ty, Type::Record(_)) && value.ty.parts() == names.len() =>
            {
                (0..names.len())
                    .map(|part| value.clone().part(part))
                    .collect()
            }
            Pattern::Tuple(_) => return,
        };
        let is_free = |slot: &Slot| {
            self.script
                .names
                .get(slot)
                .is_none_or(|known| !known[0].is_bound)
        };
        let places = pattern.names().iter().zip(&parts);
        let places = places.filter_map(|(name, part)| Some((name, part, place(part)?)));
        let places: Vec<_> = places.filter(|(.., (slot, _))| is_free(slot)).collect();
        for (name, part, (slot, offset)) in places {
            let known = self.script.names.entry(slot).or_default();
            known.retain(|known| known.is_bound);
            known.push(Named {
                name: name.text.clone(),
                is_bound: true,
                offset,
                ty: part.ty.clone(),
            });
        }
    }
}

/// Where a value lies, if it is a slot's or a field of that.
fn place(value: &Expr) -> Option<(Slot, usize)> {
    match &value.kind {
        ExprKind::Input(slot) => Some((*slot, 0)),
        ExprKind::Part(whole, index) if matches!(whole.ty, Type::Record(_)) => {
            let (slot, offset) = place(whole)?;
            Some((slot, offset + whole.ty.offset(*index)))
        }
        _ => None,
    }
}
