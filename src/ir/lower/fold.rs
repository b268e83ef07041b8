//! The running result of a reduction.

use super::sums::CompensatedSum;
use crate::ir::{Code, Expr, Op, Reduction, Type, Variable};

pub struct Fold {
    reduction: Reduction,
    total: Variable,
    compensated: Option<CompensatedSum>,
    taken: Expr,
}

/// What a fold leaves behind.
pub struct Folded {
    pub total: Expr,
    /// How many rows it took.
    pub count: Expr,
}

impl Fold {
    pub fn declare(code: &mut Code, reduction: Reduction, ty: &Type) -> Self {
        let total = code.locals.named("total".into(), ty.clone());
        let start = match reduction {
            Reduction::All => Expr::bool(true),
            _ => Expr::zero(ty),
        };
        code.statements
            .push(crate::ir::Stmt::Var(total.clone(), start));
        let taken = code.var("taken", Expr::integer(0));
        let adds_floats =
            matches!(reduction, Reduction::Sum | Reduction::Mean) && !ty.is_integral();
        let compensated =
            adds_floats.then(|| CompensatedSum::declare(&total, code.locals, &mut code.statements));
        Self {
            reduction,
            total,
            compensated,
            taken,
        }
    }

    pub fn add(&self, code: &mut Code, value: Expr) {
        let total = self.total.read();
        let mut extreme = |op: Op, value: Expr| {
            let value = code.bind("", value);
            self.taken
                .equals(0)
                .choose(value.clone(), total.clone().with(op, value))
        };
        let next = match (self.reduction, &self.compensated) {
            (_, Some(sum)) => {
                sum.add(value, code.locals, &mut code.statements);
                None
            }
            (Reduction::Count, _) => None,
            (Reduction::Sum | Reduction::Mean, _) => Some(&total + value),
            (Reduction::All, _) => Some(value.and(total.clone())),
            (Reduction::Any, _) => Some(value.or(total.clone())),
            (Reduction::Min, _) => Some(extreme(Op::Min, value)),
            (Reduction::Max, _) => Some(extreme(Op::Max, value)),
        };
        if let Some(next) = next {
            code.assign(&total, next);
        }
        code.assign(&self.taken, &self.taken + 1);
    }

    pub fn folded(self) -> Folded {
        Folded {
            total: self
                .compensated
                .map_or(self.total.read(), |sum| sum.result()),
            count: self.taken,
        }
    }
}

impl Folded {
    pub fn result(self, reduction: Reduction) -> Expr {
        match reduction {
            Reduction::Count => self.count,
            Reduction::Mean => self.total / self.count.max(1).into_floats(),
            _ => self.total,
        }
    }
}
