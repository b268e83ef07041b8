//! Matches a call's arguments to the parameters.

use super::coerce::Operand;
use super::{Checked, Checker, counted, listed};
use crate::diagnostic::{Diagnostic, Span, nearest};
use crate::syntax::ast::{self, Argument, ExprKind};

impl Checker<'_> {
    /// For callees whose parameters have no names.
    pub(super) fn positional<'e>(
        &mut self,
        callee: &str,
        arguments: &'e [Argument],
    ) -> Checked<Vec<Operand<'e>>> {
        self.each(arguments, |checker, argument| match &argument.name {
            Some(name) => checker.error(
                name.span,
                format!("{callee} takes its arguments in order, without names"),
            ),
            None => checker.operand(&argument.value),
        })
    }

    /// The argument for each parameter: named ones first, and then the others in order.
    pub(super) fn matched<'e>(
        &mut self,
        callee: &str,
        parameters: &[&str],
        arguments: &'e [Argument],
        span: Span,
    ) -> Checked<Vec<&'e ast::Expr>> {
        let matched = self.partly_matched(callee, parameters, arguments)?;
        let missing: Vec<&str> = parameters
            .iter()
            .zip(&matched)
            .filter(|(_, given)| given.is_none())
            .map(|(name, _)| *name)
            .collect();
        if !missing.is_empty() {
            let error = Diagnostic::error(
                span,
                format!(
                    "this call of `{callee}` gives nothing for {}",
                    listed(missing)
                ),
            );
            return self
                .fail(error.hint(format!("it takes {}", listed(parameters.iter().copied()))));
        }
        Ok(matched.into_iter().flatten().collect())
    }

    /// As [`Self::matched`], where a parameter may be left out.
    pub(super) fn partly_matched<'e>(
        &mut self,
        callee: &str,
        parameters: &[&str],
        arguments: &'e [Argument],
    ) -> Checked<Vec<Option<&'e ast::Expr>>> {
        let mut matched = vec![None; parameters.len()];
        let named = arguments
            .iter()
            .filter_map(|argument| Some((argument.name.as_ref()?, &argument.value)));
        self.each(named, |checker, (name, value)| {
            let written = name.text();
            let Some(position) = parameters.iter().position(|known| *known == written) else {
                let hint = match nearest(&written, parameters.iter().copied()) {
                    Some(near) => Some(format!("did you mean `{near}`?")),
                    None => (!parameters.is_empty())
                        .then(|| format!("it takes {}", listed(parameters.iter().copied()))),
                };
                let error = Diagnostic::error(
                    name.span,
                    format!("`{callee}` takes nothing named `{written}`"),
                );
                return checker.fail(error.maybe_hint(hint));
            };
            match matched[position].replace(value) {
                Some(_) => checker.error(name.span, format!("`{written}` is given twice")),
                None => Ok(()),
            }
        })?;
        for argument in arguments.iter().filter(|argument| argument.name.is_none()) {
            let Some(free) = matched.iter_mut().find(|given| given.is_none()) else {
                let takes = counted(parameters.len(), "argument");
                return self.error(
                    argument.value.span,
                    format!(
                        "`{callee}` takes {takes}, but this gives {}",
                        arguments.len()
                    ),
                );
            };
            *free = Some(&argument.value);
        }
        Ok(matched)
    }

    pub(super) fn text(&mut self, expr: &ast::Expr, what: &str) -> Checked<String> {
        match &expr.kind {
            ExprKind::Text(text) => Ok(text.clone()),
            _ => self.error(expr.span, format!("{what} is a string in double quotes")),
        }
    }
}
