//! Builds the MathML of the few constructs for which KaTeX's own leaves out something that the author wrote.

use katex::build_mathml::{build_expression, build_group};
use katex::mathml_tree::{MathDomNode, MathNode, MathNodeType as Kind, TextNode};
use katex::options::Options;
use katex::parser::parse_node::{
    AlignSpec, ColSeparationType, NodeType, ParseNode, ParseNodeArray,
};
use katex::{KatexContext, ParseError};

use super::tree::{APPLY, marker};
use crate::html::put;

type Built = Result<MathDomNode, ParseError>;

pub fn replace(context: &mut KatexContext) {
    let builders = &mut context.mathml_group_builders;
    builders.insert(NodeType::Array, table);
    builders.insert(NodeType::Html, marked);
    builders.insert(NodeType::OperatorName, operator_name);
}

/// Of the attributes that `\htmlClass` and its like can set, a formula keeps only docsite's own.
fn marked(node: &ParseNode, options: &Options, context: &KatexContext) -> Built {
    let ParseNode::Html(html) = node else {
        unreachable!("KaTeX calls a builder for its own type of node")
    };
    let mut row = MathNode::with_children(
        Kind::Mrow,
        build_expression(context, &html.body, options, None)?,
    );
    for (key, value) in &html.attributes {
        if marker::ALL.contains(&key.as_str()) || (key == "class" && value == "mirrored") {
            row.set_attribute(key, value);
        }
    }
    Ok(row.into())
}

/// Keeps the font of a name such as `\operatorname{\mathbb{E}}`.
fn operator_name(node: &ParseNode, options: &Options, context: &KatexContext) -> Built {
    let ParseNode::OperatorName(name) = node else {
        unreachable!("KaTeX calls a builder for its own type of node")
    };
    let token = |kind, text: &str| {
        MathNode::with_children(kind, vec![TextNode { text: text.into() }.into()]).into()
    };
    let mut parts = build_expression(
        context,
        &name.body,
        &options.with_font("mathrm".into()),
        None,
    )?;
    for part in &mut parts {
        if part.to_text() == "−" {
            *part = token(Kind::Mtext, "-");
        }
    }
    parts.push(token(Kind::Mo, APPLY));
    Ok(MathNode::with_children(Kind::Mrow, parts).into())
}

#[derive(Clone, Default)]
struct Column {
    class: Option<&'static str>,
    /// Its rules, in CSS.
    style: String,
}

/// MathML Core lays a table out by CSS, so alignment and rules go on each cell.
fn table(node: &ParseNode, options: &Options, context: &KatexContext) -> Built {
    let ParseNode::Array(array) = node else {
        unreachable!("KaTeX calls a builder for its own type of node")
    };
    let columns = columns(array);
    let mut table = MathNode::with_children(Kind::Mtable, Vec::new());
    for (index, cells) in array.body.iter().enumerate() {
        let row_style = row_style(array, index, options, context)?;
        let mut row = MathNode::with_children(Kind::Mtr, Vec::new());
        // A short row is filled, so that rules run through it.
        let ruled =
            columns.iter().any(|column| !column.style.is_empty()) || row_style.contains("border");
        let width = if ruled {
            array.body.iter().map(Vec::len).fold(0, usize::max)
        } else {
            cells.len()
        };
        for place in 0..width {
            let content = cells
                .get(place)
                .map(|cell| build_group(context, cell, options))
                .transpose()?;
            let mut cell = MathNode::with_children(Kind::Mtd, content.into_iter().collect());
            let column = columns.get(place).cloned().unwrap_or_default();
            if let Some(class) = column.class {
                cell.set_attribute("class", class);
            }
            let style = column.style + &row_style;
            if !style.is_empty() {
                cell.set_attribute("style", style);
            }
            row.add_child(cell.into());
        }
        table.add_child(row.into());
    }
    table.set_attribute("class", class(array));
    if array.arraystretch > 1.0 {
        table.set_attribute("style", format!("--stretch:{}", array.arraystretch));
    }
    if array.tags.is_some() {
        table.set_attribute(marker::EQUATIONS, "");
    }
    Ok(table.into())
}

fn class(array: &ParseNodeArray) -> &'static str {
    match array.col_separation_type {
        Some(ColSeparationType::Align) => "lines pairs",
        Some(ColSeparationType::Alignat | ColSeparationType::Gather) => "lines",
        _ if array.arraystretch < 1.0 => "tight",
        _ if array.tags.is_some() => "lines",
        _ if array.hskip_before_and_after == Some(true) => "array",
        _ => "matrix",
    }
}

fn columns(array: &ParseNodeArray) -> Vec<Column> {
    let mut columns: Vec<Column> = Vec::new();
    let mut rule = None;
    for spec in array.cols.iter().flatten() {
        match spec {
            AlignSpec::Separator { .. } if rule.is_some() => rule = Some(DOUBLE),
            AlignSpec::Separator { separator } => {
                rule = Some(if separator == "|" { SOLID } else { DASHED })
            }
            AlignSpec::Align { align, .. } => {
                let class = match align.trim() {
                    "l" => Some("left"),
                    "r" => Some("right"),
                    _ => None,
                };
                let style = rule
                    .take()
                    .map_or_else(String::new, |rule| format!("border-left:{rule};"));
                columns.push(Column { class, style });
            }
        }
    }
    if let (Some(rule), Some(last)) = (rule, columns.last_mut()) {
        put!(last.style, "border-right:{rule};");
    }
    columns
}

const SOLID: &str = ".06em solid";
const DASHED: &str = ".06em dashed";
const DOUBLE: &str = ".2em double";

fn row_style(
    array: &ParseNodeArray,
    row: usize,
    options: &Options,
    context: &KatexContext,
) -> Result<String, ParseError> {
    let rule_above = |row: usize| match array.h_lines_before_row.get(row)?[..] {
        [] => None,
        [false] => Some(SOLID),
        [true] => Some(DASHED),
        _ => Some(DOUBLE),
    };
    let mut style = String::new();
    if let Some(rule) = rule_above(row) {
        put!(style, "border-top:{rule};");
    }
    if let Some(rule) = rule_above(row + 1).filter(|_| row + 1 == array.body.len()) {
        put!(style, "border-bottom:{rule};");
    }
    if let Some(Some(gap)) = array.row_gaps.get(row) {
        put!(
            style,
            "--gap:{:.3}em;",
            context.calculate_size(gap, options)?
        );
    }
    Ok(style)
}
