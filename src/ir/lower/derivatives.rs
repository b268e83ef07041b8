//! Forward-mode differentiation.
//!
//! A function is rewritten to take a change beside each argument that varies, and to give its value with the change in
//! its value. The result is an ordinary function, so it can be differentiated again with no confusion between the two.

use std::collections::HashMap;

use std::sync::Arc;

use super::slopes::change_of;
use crate::fingerprint::Fingerprint;
use crate::ir::{Derivative, Expr, ExprKind, Function, LocalId, Locals, Op, Stmt, Type, Variable};

#[derive(Default)]
pub struct Derivatives {
    made: HashMap<(Fingerprint, Vec<bool>), Arc<Function>>,
}

impl Derivatives {
    /// Replaces a derivative, of a function that has been lowered, with calls of its dual.
    pub fn expand(&mut self, expr: &mut Expr, locals: &mut Locals) {
        let ExprKind::Derivative(derivative) = &expr.kind else {
            return;
        };
        let mut statements = Vec::new();
        let value = self.slopes(derivative, &expr.ty, locals, &mut statements);
        *expr = Expr::block(statements, value.typed(expr.ty.clone())).at(expr.span);
    }

    fn slopes(
        &mut self,
        derivative: &Derivative,
        result: &Type,
        locals: &mut Locals,
        statements: &mut Vec<Stmt>,
    ) -> Expr {
        let Derivative {
            function,
            parameter,
            arguments,
        } = derivative;
        let varying = (0..arguments.len()).map(|index| index == *parameter);
        let directional = self.directional(function, varying.collect());
        let arguments: Vec<Expr> = arguments
            .iter()
            .map(|argument| locals.share(argument.clone(), statements))
            .collect();
        let along = |direction: Expr| {
            let arguments = arguments.iter().cloned().chain([direction]).collect();
            Expr::call(directional.clone(), arguments, Default::default()).part(1)
        };
        let input = &arguments[*parameter].ty;
        if input.is_scalar() {
            return along(Expr::float(1.0));
        }

        // One call for each component of the input gives the transpose of the Jacobian, a row at a time.
        let count = derivative.inputs();
        let stacked = match &function.result {
            Type::Vector(element, outputs) => Type::Matrix(element.clone(), count, *outputs),
            scalar => Type::vector(scalar.clone(), count),
        };
        let direction = |is_one: &dyn Fn(usize) -> Expr| {
            let component = |index| is_one(index).choose(Expr::float(1.0), Expr::float(0.0));
            Expr::compose(input.clone(), (0..count).map(component).collect())
        };
        let rows = if derivative.loops() {
            let rows = locals.named("slopes".into(), stacked.clone());
            let which = locals.named("input".into(), Type::Integer);
            let row = along(direction(&|index| {
                which.read().compared(Op::Equal, Expr::integer(index))
            }));
            let store = Stmt::Assign(rows.read().index(which.read()), row);
            statements.push(Stmt::Var(rows.clone(), Expr::zero(&stacked)));
            statements.push(Stmt::For(
                which,
                Box::new([Expr::integer(0), Expr::integer(count)]),
                vec![store],
            ));
            rows.read()
        } else {
            let row = |which| along(direction(&|index| Expr::bool(index == which)));
            Expr::compose(stacked.clone(), (0..count).map(row).collect())
        };
        match stacked {
            Type::Matrix(..) => Expr::apply(Op::Transpose, vec![rows], result.clone()),
            _ => rows,
        }
    }

    /// Takes the parameters, then a change for each that is `varying`. Gives the value and its change.
    fn directional(&mut self, function: &Arc<Function>, varying: Vec<bool>) -> Arc<Function> {
        let key = (function.fingerprint, varying);
        if let Some(made) = self.made.get(&key) {
            return made.clone();
        }
        let mut pass = Pass {
            derivatives: self,
            locals: Locals::default(),
            known: HashMap::new(),
            out: Vec::new(),
        };
        let mut parameters = Vec::new();
        let mut changes = Vec::new();
        for (parameter, &varies) in function.parameters.iter().zip(&key.1) {
            let (value, change) = pass.declare(parameter, varies);
            parameters.push(value);
            changes.extend(change);
        }
        parameters.extend(changes);
        let body = pass.nested(|pass| pass.statements(&function.body));
        let result = Type::tuple([function.result.clone(), function.result.clone()]);
        let known = function.facts.declared();
        let made = Function::new(
            format!("{}_dual", function.name).into(),
            parameters,
            result,
            body,
            known,
        );
        self.made.insert(key, made.clone());
        made
    }
}

/// A value and its change, both cheap to use twice. A change that is `None` is known to be zero.
#[derive(Clone)]
pub struct Dual {
    pub value: Expr,
    pub change: Option<Expr>,
}

impl Dual {
    fn change_or_zero(&self) -> Expr {
        self.change
            .clone()
            .unwrap_or_else(|| Expr::zero(&self.value.ty))
    }

    fn map(self, part: impl Fn(Expr) -> Expr) -> Self {
        let value = part(self.value);
        Self {
            change: self.change.filter(|_| value.ty.holds_floats()).map(part),
            value,
        }
    }
}

struct Pass<'a> {
    derivatives: &'a mut Derivatives,
    locals: Locals,
    known: HashMap<LocalId, Dual>,
    out: Vec<Stmt>,
}

impl Pass<'_> {
    fn nested(&mut self, fill: impl FnOnce(&mut Self)) -> Vec<Stmt> {
        let outer = std::mem::take(&mut self.out);
        fill(self);
        std::mem::replace(&mut self.out, outer)
    }

    fn share(&mut self, value: Expr) -> Expr {
        self.locals.share(value, &mut self.out)
    }

    fn declare(&mut self, original: &Variable, varies: bool) -> (Variable, Option<Variable>) {
        let value = self
            .locals
            .named(original.name.clone(), original.ty.clone());
        let name = if original.name.is_empty() {
            Arc::default()
        } else {
            format!("d_{}", original.name).into()
        };
        let change = (varies && original.ty.holds_floats())
            .then(|| self.locals.named(name, original.ty.clone()));
        self.known.insert(
            original.id,
            Dual {
                value: value.read(),
                change: change.as_ref().map(Variable::read),
            },
        );
        (value, change)
    }

    fn statements(&mut self, statements: &[Stmt]) {
        statements
            .iter()
            .for_each(|statement| self.statement(statement));
    }

    fn statement(&mut self, statement: &Stmt) {
        match statement {
            Stmt::Let(variable, value) | Stmt::Var(variable, value) => {
                let mutable = matches!(statement, Stmt::Var(..));
                let declaration = if mutable { Stmt::Var } else { Stmt::Let };
                let dual = self.dual(value);
                // A `var` may be given a value that varies later on.
                let (value, change) = self.declare(variable, mutable || dual.change.is_some());
                self.out
                    .extend(change.map(|change| declaration(change, dual.change_or_zero())));
                self.out.push(declaration(value, dual.value));
            }
            Stmt::Assign(place, value) => {
                let value = self.dual(value);
                let place = self.dual(place);
                self.assign(place, value);
            }
            Stmt::If(condition, then, otherwise) => {
                let condition = self.dual(condition).value;
                let then = self.nested(|pass| pass.statements(then));
                let otherwise = self.nested(|pass| pass.statements(otherwise));
                self.out.push(Stmt::If(condition, then, otherwise));
            }
            Stmt::For(counter, bounds, body) => {
                let bounds = bounds.each_ref().map(|bound| self.dual(bound).value);
                let (counter, _) = self.declare(counter, false);
                let body = self.nested(|pass| pass.statements(body));
                self.out.push(Stmt::For(counter, Box::new(bounds), body));
            }
            Stmt::Return(value) => {
                let dual = self.dual(value);
                self.out.push(Stmt::Return(Expr::tuple(vec![
                    dual.value.clone(),
                    dual.change_or_zero(),
                ])));
            }
            Stmt::Break | Stmt::Continue => self.out.push(statement.clone()),
        }
    }

    fn assign(&mut self, place: Dual, value: Dual) {
        // The change goes first, because an index in the place may read the variable that is being assigned.
        self.out.extend(
            place
                .change
                .map(|target| Stmt::Assign(target, value.change_or_zero())),
        );
        self.out.push(Stmt::Assign(place.value, value.value));
    }

    fn dual(&mut self, expr: &Expr) -> Dual {
        let fixed = |value| Dual {
            value,
            change: None,
        };
        let rebuilt = |kind| Expr::new(kind, expr.ty.clone(), expr.span);
        match &expr.kind {
            ExprKind::Local(id) => self.known[id].clone(),
            ExprKind::Part(whole, index) => self.dual(whole).map(|whole| whole.part(*index)),
            ExprKind::Index(whole, index) => {
                let whole = self.dual(whole);
                let index = self.dual(index).value;
                whole.map(|whole| whole.index(index.clone()))
            }
            ExprKind::Load(column, row) => {
                let row = Box::new(self.dual(row).value);
                fixed(self.share(rebuilt(ExprKind::Load(*column, row))))
            }
            ExprKind::Block(statements, value) => {
                self.statements(statements);
                self.dual(value)
            }
            ExprKind::Compose(parts) => {
                let parts = self.duals(parts);
                let changes =
                    varies(&parts).then(|| parts.iter().map(Dual::change_or_zero).collect());
                let change =
                    changes.map(|changes| self.share(Expr::compose(expr.ty.clone(), changes)));
                Dual {
                    value: self.share(rebuilt(ExprKind::Compose(values(&parts)))),
                    change,
                }
            }
            ExprKind::Apply(op, operands) => {
                let operands = self.duals(operands);
                let value = self.share(rebuilt(ExprKind::Apply(*op, values(&operands))));
                let change = if expr.ty.holds_floats() {
                    change_of(*op, &operands, &value)
                } else {
                    None
                };
                Dual {
                    value,
                    change: change.map(|change| self.share(change)),
                }
            }
            ExprKind::Choose(parts) => self.choice(parts, &expr.ty),
            ExprKind::Shader(..) => unreachable!("the checker refuses a derivative of a shader"),
            ExprKind::Call(callee, arguments) => {
                let arguments = self.duals(arguments);
                if !varies(&arguments) || !expr.ty.holds_floats() {
                    return fixed(
                        self.share(rebuilt(ExprKind::Call(callee.clone(), values(&arguments)))),
                    );
                }
                let varying = arguments
                    .iter()
                    .map(|argument| argument.change.is_some())
                    .collect();
                let callee = self.derivatives.directional(callee, varying);
                let changes = arguments
                    .iter()
                    .filter_map(|argument| argument.change.clone());
                let both = self.share(Expr::call(
                    callee,
                    values(&arguments).into_iter().chain(changes).collect(),
                    expr.span,
                ));
                Dual {
                    value: both.clone().part(0),
                    change: Some(both.part(1)),
                }
            }
            ExprKind::Constant(_) | ExprKind::Rows(_) | ExprKind::Extent(_) => fixed(expr.clone()),
            ExprKind::State(_)
            | ExprKind::Row(_)
            | ExprKind::Input(_)
            | ExprKind::Near(_)
            | ExprKind::Reduce(_)
            | ExprKind::Derivative(_) => {
                unreachable!("only a lowered function is differentiated")
            }
        }
    }

    fn duals(&mut self, exprs: &[Expr]) -> Vec<Dual> {
        exprs.iter().map(|expr| self.dual(expr)).collect()
    }

    fn choice(&mut self, [condition, then, otherwise]: &[Expr; 3], ty: &Type) -> Dual {
        let condition = self.dual(condition).value;
        let mut arm = |expr| {
            let outer = std::mem::take(&mut self.out);
            let dual = self.dual(expr);
            (std::mem::replace(&mut self.out, outer), dual)
        };
        let arms = [arm(then), arm(otherwise)];
        let varying = arms.iter().any(|(_, dual)| dual.change.is_some());
        let [then, otherwise] = arms.map(|(statements, dual)| {
            let both = || Expr::tuple(vec![dual.value.clone(), dual.change_or_zero()]);
            Expr::block(
                statements,
                if varying { both() } else { dual.value.clone() },
            )
        });
        let chosen = self.share(condition.choose(then, otherwise));
        if varying {
            Dual {
                value: chosen.clone().part(0).typed(ty.clone()),
                change: Some(chosen.part(1)),
            }
        } else {
            Dual {
                value: chosen,
                change: None,
            }
        }
    }
}

fn varies(duals: &[Dual]) -> bool {
    duals.iter().any(|dual| dual.change.is_some())
}

fn values(duals: &[Dual]) -> Vec<Expr> {
    duals.iter().map(|dual| dual.value.clone()).collect()
}
