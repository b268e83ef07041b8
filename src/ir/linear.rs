//! Gaussian elimination with partial pivoting, as functions of the IR, so that it is differentiated like any other.

use std::sync::Arc;

use super::{Code, Expr, Facts, Function, Locals, Op, Stmt, Type, Variable};

/// The loops over a matrix of up to this side are written out.
const WRITTEN_OUT: usize = 4;

/// Takes a square matrix and a right side, a vector or a matrix. Gives the solution, and whether no pivot was zero.
pub fn solver(matrix: &Type, right: &Type) -> Arc<Function> {
    function(
        "solve",
        &[("matrix", matrix), ("right", right)],
        |code, given| {
            let system = System::declare(code, &given[0], Some(&given[1]));
            let is_regular = code.var("is_regular", Expr::bool(true));
            system.each(code, [0.into(), system.side()], &|code, k| {
                system.raise_pivot(code, k);
                code.when(system.entry(k, k).equals(0.0), |code| {
                    code.assign(&is_regular, Expr::bool(false))
                });
                system.eliminate_below(code, k);
            });
            let solution = system.substitute_back(code);
            let parts = (0..system.side).map(|row| solution.clone().part(row));
            Expr::tuple(vec![
                Expr::compose(given[1].ty.clone(), parts.collect()),
                is_regular,
            ])
        },
    )
}

pub fn determinant(matrix: &Type) -> Arc<Function> {
    function("determinant", &[("matrix", matrix)], |code, given| {
        let system = System::declare(code, &given[0], None);
        system.each(code, [0.into(), moved(&system.side(), -1)], &|code, k| {
            system.raise_pivot(code, k);
            // The determinant is then zero, but its derivative is right only if that pivot is the last.
            code.when(system.entry(k, k).equals(0.0), |code| {
                system.move_column_last(code, k);
                system.raise_pivot(code, k);
            });
            system.eliminate_below(code, k);
        });
        let diagonal = (0..system.side).map(|k| system.rows.clone().part(k).part(k));
        diagonal.fold(system.sign.clone(), |product, pivot| product * pivot)
    })
}

/// Units are left to the caller, so one function serves them all.
fn function(
    name: &str,
    parameters: &[(&str, &Type)],
    body: impl FnOnce(&mut Code, &[Expr]) -> Expr,
) -> Arc<Function> {
    let mut locals = Locals::default();
    let declare =
        |(name, ty): &(&str, &Type)| locals.named((*name).into(), ty.with_element(Type::plain()));
    let parameters: Vec<Variable> = parameters.iter().map(declare).collect();
    let given: Vec<Expr> = parameters.iter().map(Variable::read).collect();
    let mut code = Code::new(&mut locals);
    let result = body(&mut code, &given);
    let ty = result.ty.clone();
    code.statements.push(Stmt::Return(result));
    Function::new(
        format!("matrix.{name}").into(),
        parameters,
        ty,
        code.statements,
        Facts::default(),
    )
}

/// The variables that are eliminated in place.
struct System {
    side: usize,
    rows: Expr,
    right: Option<Expr>,
    /// -1 after an odd number of exchanges.
    sign: Expr,
}

impl System {
    fn declare(code: &mut Code, matrix: &Expr, right: Option<&Expr>) -> Self {
        let side = matrix.ty.parts();
        let as_array = |whole: &Expr| {
            let rows = (0..side).map(|row| whole.clone().part(row));
            Expr::compose(
                Type::Array(Arc::new(whole.ty.part(0)), side),
                rows.collect(),
            )
        };
        Self {
            side,
            rows: code.var("rows", as_array(matrix)),
            right: right.map(|right| code.var("sides", as_array(right))),
            sign: code.var("parity", Expr::float(1.0)),
        }
    }

    fn side(&self) -> Expr {
        Expr::integer(self.side)
    }

    fn entry(&self, row: &Expr, column: &Expr) -> Expr {
        element(&element(&self.rows, row), column)
    }

    fn both_sides(&self) -> impl Iterator<Item = &Expr> {
        [&self.rows].into_iter().chain(&self.right)
    }

    fn each(&self, code: &mut Code, bounds: [Expr; 2], fill: &dyn Fn(&mut Code, &Expr)) {
        match bounds.each_ref().map(Expr::as_number) {
            [Some(from), Some(to)] if self.side <= WRITTEN_OUT => {
                (from as i32..to as i32).for_each(|index| fill(code, &index.into()))
            }
            _ => code.repeat("k", bounds, |code, index| fill(code, &index)),
        }
    }

    fn each_after(&self, code: &mut Code, k: &Expr, fill: &dyn Fn(&mut Code, &Expr)) {
        self.each(code, [moved(k, 1), self.side()], fill);
    }

    fn raise_pivot(&self, code: &mut Code, k: &Expr) {
        self.each_after(code, k, &|code, row| {
            code.when(
                self.entry(row, k).abs().above(self.entry(k, k).abs()),
                |code| {
                    for rows in self.both_sides() {
                        exchange(code, &element(rows, row), &element(rows, k));
                    }
                    self.flip_sign(code);
                },
            );
        });
    }

    fn move_column_last(&self, code: &mut Code, k: &Expr) {
        let last = Expr::integer(self.side - 1);
        self.each(code, [k.clone(), self.side()], &|code, row| {
            exchange(code, &self.entry(row, k), &self.entry(row, &last))
        });
        self.flip_sign(code);
    }

    fn flip_sign(&self, code: &mut Code) {
        code.assign(&self.sign, self.sign.clone().unary(Op::Negate));
    }

    /// A zero has only zeros below it, so any other divisor serves in its place.
    fn divisor(&self, code: &mut Code, k: &Expr) -> Expr {
        let pivot = code.bind("pivot", self.entry(k, k));
        code.bind("divisor", pivot.equals(0.0).choose(Expr::float(1.0), pivot))
    }

    fn eliminate_below(&self, code: &mut Code, k: &Expr) {
        let divisor = self.divisor(code, k);
        self.each_after(code, k, &|code, row| {
            let factor = code.bind("factor", self.entry(row, k) / &divisor);
            for rows in self.both_sides() {
                code.assign(
                    &element(rows, row),
                    element(rows, row) - element(rows, k) * &factor,
                );
            }
        });
    }

    /// Turns the right side into the solution.
    fn substitute_back(&self, code: &mut Code) -> &Expr {
        let right = self
            .right
            .as_ref()
            .expect("a system that is solved has a right side");
        self.each(code, [0.into(), self.side()], &|code, done| {
            let k = match done.as_number() {
                Some(done) => Expr::integer(self.side - 1 - done as usize),
                None => code.bind("row", Expr::integer(self.side - 1) - done),
            };
            let unknown = element(right, &k);
            self.each_after(code, &k, &|code, known| {
                code.assign(
                    &unknown,
                    &unknown - element(right, known) * self.entry(&k, known),
                )
            });
            let divisor = self.divisor(code, &k);
            code.assign(&unknown, &unknown / divisor);
        });
        right
    }
}

fn element(whole: &Expr, index: &Expr) -> Expr {
    match index.as_number() {
        Some(index) => whole.clone().part(index as usize),
        None => whole.clone().index(index.clone()),
    }
}

/// A constant stays one.
fn moved(index: &Expr, by: i32) -> Expr {
    index
        .as_number()
        .map_or_else(|| index + by, |index| (index as i32 + by).into())
}

fn exchange(code: &mut Code, first: &Expr, second: &Expr) {
    let held = code.bind("held", first.clone());
    code.assign(first, second.clone());
    code.assign(second, held);
}
