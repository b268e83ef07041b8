use super::ast::{Expr, ExprKind};
use super::{parse_module, parse_quote};
use crate::diagnostic::{FileId, Span};

fn whole(text: &str) -> Span {
    Span::new(FileId(0), 0..text.len())
}

/// With every operation in parentheses.
fn grouped(expr: &Expr, text: &str) -> String {
    let inner = |expr: &Expr| grouped(expr, text);
    match &expr.kind {
        ExprKind::Binary {
            operator,
            left,
            right,
            ..
        } => format!("({} {} {})", inner(left), operator.symbol(), inner(right)),
        ExprKind::Negate(operand) => format!("(-{})", inner(operand)),
        ExprKind::Complement(operand) => format!("(~{})", inner(operand)),
        ExprKind::Conditional(condition, then, otherwise) => format!(
            "({} ? {} : {})",
            inner(condition),
            inner(then),
            inner(otherwise)
        ),
        ExprKind::Where(value, condition) => {
            format!("({} where {})", inner(value), inner(condition))
        }
        ExprKind::Float(number, Some(unit)) => format!("[{number} {}]", unit.text),
        ExprKind::Integer(number) => number.to_string(),
        ExprKind::Unsigned(number) => format!("{number}u"),
        _ => text[expr.span.range()].into(),
    }
}

#[test]
fn operators_bind_as_the_manual_says() {
    for (text, wanted) in [
        ("a - b - c", "((a - b) - c)"),
        ("a ^ b ^ c", "(a ^ (b ^ c))"),
        ("-a ^ 2", "(-(a ^ 2))"),
        ("a ^ -b * c", "((a ^ (-b)) * c)"),
        ("a + b % c", "(a + (b % c))"),
        ("a << b + c", "(a << (b + c))"),
        ("a | b & c >> d", "(a | (b & (c >> d)))"),
        ("~a & 1 == 0", "(((~a) & 1) == 0)"),
        ("a || b && c < d", "(a || (b && (c < d)))"),
        ("a ? b : c ? d : e", "(a ? b : (c ? d : e))"),
        ("f(a) / f(b) where c > 0", "((f(a) / f(b)) where (c > 0))"),
        ("2 m/s", "[2 m/s]"),
        ("2 m / s", "([2 m] / s)"),
        ("0xFFu + 0x1e5 + 7u", "((255u + 485) + 7u)"),
        ("hit.table + f(in = 1)", "(hit.table + f(in = 1))"),
    ] {
        let mut errors = Vec::new();
        let parsed = parse_quote(text, whole(text), &mut errors);
        assert_eq!(errors, [], "{text}");
        assert_eq!(grouped(&parsed.unwrap(), text), wanted);
    }
}

#[test]
fn a_mistake_is_reported_at_its_place() {
    for (text, place, words) in [
        ("a < b < c", "<", "chained"),
        ("2m", "2m", "run into a name"),
        ("1. + a", "1.", "digit after"),
        ("2 m ^ 2", "^", "unclear"),
        ("a − b", "−", "no meaning"),
        ("a > > b", ">", "expected a value"),
        ("\"open", "\"open", "never closed"),
        ("1e999", "1e999", "binary64"),
    ] {
        let mut errors = Vec::new();
        parse_quote(text, whole(text), &mut errors);
        let [error] = &errors[..] else {
            panic!("{text}: {errors:?}")
        };
        assert!(error.message.contains(words), "{text}: {}", error.message);
        assert_eq!(&text[error.span.unwrap().range()], place);
    }
}

#[test]
fn reading_goes_on_after_a_mistake() {
    let text = "namespace a; float f() { let x = ; return 1; } float 3() {} auto g(table<vector<float, 3>> v) { return 2; }";
    let mut errors = Vec::new();
    let module = parse_module(text, whole(text), &mut errors);
    let names: Vec<&str> = module.items.iter().map(|item| &*item.name.text).collect();
    assert_eq!(names, ["f", "g"]);
    assert_eq!(errors.len(), 2);
    assert!(module.incomplete);
}
