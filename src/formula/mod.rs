//! LaTeX in, MathML out.
//!
//! KaTeX parses a formula and builds MathML 3. Browsers implement only MathML Core, so `lower` translates the rest.

mod alphabets;
mod builders;
mod commands;
mod converter;
mod lower;
mod macros;
mod numbering;
mod spacing;
#[cfg(test)]
mod tests;
mod tree;

use std::sync::LazyLock;

use rayon::{ThreadPool, ThreadPoolBuilder};
use serde::{Deserialize, Serialize};

use self::converter::Converter;
use self::numbering::Counter;
use self::tree::Html;
use crate::html::{Text, put};

/// KaTeX's parser recurses for each level of a formula, and has no limit of its own. These threads have stack for a formula
/// and its macros' expansions at their limits, with every token opening a level. Only what is used takes memory, but
/// all takes addresses, so they are few.
static THREADS: LazyLock<ThreadPool> = LazyLock::new(|| {
    let threads = ThreadPoolBuilder::new()
        .num_threads(2)
        .stack_size(512 << 20);
    threads.build().expect("the system starts two threads")
});
/// An inline formula of more signs may be wider than a phone, and is given room to scroll.
const LONG_INLINE: usize = 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Mode {
    Inline,
    Display,
}

/// A formula as its page writes it.
#[derive(Debug, Hash)]
pub struct Formula<'a> {
    pub latex: &'a str,
    pub mode: Mode,
    /// From the `{#eq-energy}` after it.
    pub label: Option<String>,
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Typeset {
    /// Empty for a formula that only defines macros.
    pub html: String,
    /// The formula on one line of plain text, for titles and search.
    pub words: String,
    pub labels: Vec<Label>,
    /// In the order of their places.
    pub references: Vec<Reference>,
}

/// The name of an equation, which is also its anchor.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Label {
    pub name: String,
    /// Its count on the page, or its `\tag`.
    pub number: String,
}

/// An `\eqref` or a `\ref` inside a formula.
#[derive(Debug, Serialize, Deserialize)]
pub struct Reference {
    /// Where in the HTML its link belongs.
    pub offset: usize,
    pub label: String,
    pub form: ReferenceForm,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum ReferenceForm {
    /// `@eq-energy` gives "Equation 2".
    Named,
    /// `\eqref` gives "(2)".
    Parenthesised,
    /// `\ref` gives "2".
    Bare,
}

/// A typeset formula, or why it cannot be.
pub type Outcome = Result<Typeset, String>;

/// Typesets the formulas of one page, which share their macros and their count of equations. `macros` are the project's
/// own, each a name with its backslash and a body.
pub fn typeset(formulas: &[Formula<'_>], macros: &[(String, String)]) -> Vec<Outcome> {
    THREADS.install(|| {
        let mut converter = Converter::new(macros);
        let mut counter = Counter::default();
        let each = |formula| typeset_one(formula, &mut converter, &mut counter);
        formulas.iter().map(each).collect()
    })
}

fn typeset_one(formula: &Formula<'_>, converter: &mut Converter, counter: &mut Counter) -> Outcome {
    let mut math = converter.convert(formula.latex, formula.mode)?;
    let numbers = counter.number(&mut math, formula.label.as_deref())?;
    if math.is_blank() && numbers.beside.is_none() {
        return Ok(Typeset::default());
    }
    let words = math.words().trim().to_owned();
    let is_long = math.width() > LONG_INLINE;
    let math = lower::to_core(math, formula.mode);

    let mut html = Html::default();
    if let Some(beside) = &numbers.beside {
        html.text.push_str("<span class=\"equation\">");
        for anchor in &beside.anchors {
            put!(html.text, "<span id=\"{}\"></span>", Text(anchor));
        }
    }
    let wrapper = match formula.mode {
        Mode::Display => Some("<span class=\"formula\" tabindex=\"0\">"),
        Mode::Inline => is_long.then_some("<span class=\"long-formula\">"),
    };
    html.text.extend(wrapper);
    math.write(&mut html);
    html.text.extend(wrapper.map(|_| "</span>"));
    if let Some(beside) = numbers.beside {
        html.text.push_str("<span class=\"number\">");
        lower::to_core(beside.shown, Mode::Inline).write(&mut html);
        html.text.push_str("</span></span>");
    }
    Ok(Typeset {
        html: html.text,
        words,
        labels: numbers.labels,
        references: html.references,
    })
}
