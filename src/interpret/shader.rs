//! A call of a shader's function, from the interpreter.

use std::sync::Arc;

use super::{Budget, Mode};
use crate::emulate::{self, Binary32, Binary64, Halt, Machine, Unsupported};
use crate::ir::Stop;
use crate::shader::Call;

pub enum Callee {
    Single(Box<Machine<Binary32>>),
    Double(Box<Machine<Binary64>>),
    /// It stops a run only if it is reached.
    Unsupported(Unsupported),
}

impl Callee {
    pub fn new(call: &Call, mode: Mode, budget: Budget) -> Self {
        let Budget::Until(deadline) = budget else {
            unreachable!("no constant calls a shader");
        };
        let budget = emulate::Budget::until(deadline);
        match (emulate::compile_call(call).map(Arc::new), mode) {
            (Ok(program), Mode::Binary32) => {
                Self::Single(Box::new(Machine::new(program, Binary32, budget)))
            }
            (Ok(program), _) => Self::Double(Box::new(Machine::new(program, Binary64, budget))),
            (Err(unsupported), _) => Self::Unsupported(unsupported),
        }
    }

    pub fn call(&mut self, arguments: &[f64]) -> Result<&[f64], Stop> {
        let arguments = arguments.iter().copied();
        let results = match self {
            Self::Single(machine) => machine.call(arguments),
            Self::Double(machine) => machine.call(arguments),
            Self::Unsupported(unsupported) => Err(Halt::Unsupported(*unsupported)),
        };
        Ok(results?)
    }
}

impl From<Halt> for Stop {
    fn from(halt: Halt) -> Self {
        match halt {
            Halt::Unsupported(Unsupported(feature)) => {
                Self::Machine(format!("the interpreter does not have {feature}"))
            }
            Halt::Timeout | Halt::Spent | Halt::Undecided => Self::Timeout,
        }
    }
}
