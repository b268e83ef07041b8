//! A formula's MathML as a tree.

use std::collections::BTreeMap;

pub use katex::mathml_tree::MathNodeType as Kind;
use katex::mathml_tree::{MathDomNode, MathNode};

use super::{Reference, ReferenceForm};
use crate::html::{Text, push_text, put};

/// The invisible operator that follows a function's name.
pub const APPLY: &str = "\u{2061}";
pub const DEEPEST: usize = 200;
pub const TOO_DEEP: &str = "it is nested more deeply than the limit of 200 levels";

/// Attributes that carry what KaTeX has no element for. None of them is published.
pub mod marker {
    pub const LABEL: &str = "label";
    pub const TAG: &str = "tag";
    pub const BARE_TAG: &str = "bare-tag";
    pub const EQREF: &str = "eqref";
    pub const REF: &str = "ref";
    /// On a table whose rows are equations of their own.
    pub const EQUATIONS: &str = "equations";
    pub const ALL: [&str; 5] = [LABEL, TAG, BARE_TAG, EQREF, REF];
}

#[derive(Clone, Debug)]
pub struct Element {
    pub kind: Kind,
    pub attributes: BTreeMap<String, String>,
    /// Only an element with no children has any.
    pub text: String,
    pub children: Vec<Element>,
}

/// Written MathML, with the places of the links that it still lacks.
#[derive(Default)]
pub struct Html {
    pub text: String,
    pub references: Vec<Reference>,
}

impl Element {
    pub fn new(kind: Kind, children: Vec<Self>) -> Self {
        Self {
            kind,
            attributes: BTreeMap::new(),
            text: String::new(),
            children,
        }
    }

    pub fn row(children: Vec<Self>) -> Self {
        Self::new(Kind::Mrow, children)
    }

    pub fn token(kind: Kind, text: impl Into<String>) -> Self {
        Self {
            text: text.into(),
            ..Self::new(kind, Vec::new())
        }
    }

    /// `width` is in em, and may be negative, which an `mspace` itself may not.
    pub fn space(width: f64) -> Self {
        let space = Self::new(Kind::Mspace, Vec::new());
        let written = format!("{}em", (width * 1e4).round() / 1e4);
        if width < 0.0 {
            space.with("style", format!("margin-left:{written}"))
        } else {
            space.with("width", written)
        }
    }

    /// The formula in KaTeX's `math` element, without its annotation.
    pub fn of_formula(math: MathNode) -> Result<Self, String> {
        let mut semantics = Self::of_node(math.into(), 0)?.children.remove(0);
        let content = semantics.children.remove(0);
        let is_plain_row =
            content.kind == Kind::Mrow && content.attributes.is_empty() && !content.is_function();
        let is_fenced = content
            .children
            .iter()
            .any(|child| child.get("fence").is_some());
        Ok(Self::new(
            Kind::Math,
            if is_plain_row && !is_fenced {
                content.children
            } else {
                vec![content]
            },
        ))
    }

    fn of_node(node: MathDomNode, depth: usize) -> Result<Self, String> {
        if depth > DEEPEST {
            return Err(TOO_DEEP.into());
        }
        let (mut element, children) = match node {
            MathDomNode::Text(text) => return Ok(Self::token(Kind::Mtext, text.text)),
            MathDomNode::Space(space) => return Ok(Self::space(space.width)),
            MathDomNode::Fragment(fragment) => (Self::row(Vec::new()), fragment.children),
            MathDomNode::Math(node) => {
                let attributes = node.attributes.into_iter().collect();
                (
                    Self {
                        attributes,
                        ..Self::new(node.node_type, Vec::new())
                    },
                    node.children,
                )
            }
        };
        if element.kind == Kind::Mglyph {
            return Err("a picture cannot stand in a formula".into());
        }
        if let Some(address) = element.get("href")
            && !["https://", "http://", "mailto:"]
                .iter()
                .any(|scheme| address.starts_with(scheme))
        {
            return Err(format!(
                "a link in a formula must be a full web address, and `{address}` is not"
            ));
        }
        if children
            .iter()
            .all(|child| matches!(child, MathDomNode::Text(_)))
        {
            element.text = children.iter().map(MathDomNode::to_text).collect();
            return Ok(element);
        }
        for child in children {
            element.children.push(Self::of_node(child, depth + 1)?);
        }
        Ok(element)
    }

    pub fn get(&self, attribute: &str) -> Option<&str> {
        self.attributes.get(attribute).map(String::as_str)
    }

    pub fn set(&mut self, attribute: &str, value: impl Into<String>) {
        self.attributes.insert(attribute.to_owned(), value.into());
    }

    pub fn with(mut self, attribute: &str, value: impl Into<String>) -> Self {
        self.set(attribute, value);
        self
    }

    pub fn take(&mut self, attribute: &str) -> Option<String> {
        self.attributes.remove(attribute)
    }

    /// Whether its first child is a base, and the rest are scripts or limits.
    pub fn is_scripted(&self) -> bool {
        use Kind::*;
        matches!(
            self.kind,
            Msub | Msup | Msubsup | Munder | Mover | Munderover
        )
    }

    /// Whether it sets any number of children side by side.
    pub fn is_row(&self) -> bool {
        use Kind::*;
        matches!(
            self.kind,
            Math | Mrow | Mstyle | Mtd | Msqrt | Mpadded | Mphantom
        )
    }

    /// Itself, without its scripts.
    pub fn base(&self) -> &Self {
        match self.children.first() {
            Some(base) if self.is_scripted() => base.base(),
            _ => self,
        }
    }

    /// Whether it is a name such as `\sin`, with or without scripts.
    pub fn is_function(&self) -> bool {
        self.base()
            .children
            .last()
            .is_some_and(|last| last.text == APPLY)
    }

    pub fn is_blank(&self) -> bool {
        matches!(
            self.kind,
            Kind::Math | Kind::Mrow | Kind::Mstyle | Kind::Mtr | Kind::Mtd
        ) && self.reference().is_none()
            && self.children.iter().all(Self::is_blank)
    }

    fn reference(&self) -> Option<(&str, ReferenceForm)> {
        let parenthesised = self
            .get(marker::EQREF)
            .map(|label| (label, ReferenceForm::Parenthesised));
        parenthesised.or_else(|| Some((self.get(marker::REF)?, ReferenceForm::Bare)))
    }

    pub fn write(&self, html: &mut Html) {
        if let Some((label, form)) = self.reference() {
            html.text.push_str("<mtext>");
            html.references.push(Reference {
                offset: html.text.len(),
                label: label.to_owned(),
                form,
            });
            html.text.push_str("</mtext>");
            return;
        }
        // MathML Core has no links, but its text may hold HTML's.
        if let Some(address) = self.get("href") {
            put!(html.text, "<mtext><a href=\"{}\">", Text(address));
            let mut content = self.clone();
            content.take("href");
            Self::new(Kind::Math, vec![content]).write(html);
            html.text.push_str("</a></mtext>");
            return;
        }
        put!(html.text, "<{}", self.kind.as_ref());
        for (name, value) in &self.attributes {
            put!(html.text, " {name}=\"{}\"", Text(value));
        }
        html.text.push('>');
        push_text(&mut html.text, &self.text);
        self.children.iter().for_each(|child| child.write(html));
        put!(html.text, "</{}>", self.kind.as_ref());
    }

    /// The formula on one line of plain text.
    pub fn words(&self) -> String {
        let part = |part: &Self| match part.words() {
            words if words.contains(['+', '−', '/', ' ']) => format!("({words})"),
            words => words,
        };
        match (self.kind, &self.children[..]) {
            (Kind::Mfrac, [above, below]) => format!("{}/{}", part(above), part(below)),
            (Kind::Msqrt, [radicand]) => format!("√{}", part(radicand)),
            (Kind::Msup, [base, primes]) if primes.words().starts_with('′') => {
                base.words() + &primes.words()
            }
            (Kind::Msup, [base, power]) => format!("{}^{}", base.words().trim_end(), part(power)),
            (Kind::Mphantom, _) => String::new(),
            (_, []) => self.text.replace(APPLY, " ").replace('\u{a0}', " "),
            (_, children) => children.iter().map(Self::words).collect(),
        }
    }

    /// About how many signs wide it is.
    pub fn width(&self) -> usize {
        use Kind::*;
        let widths = self.children.iter().map(Self::width);
        match self.kind {
            Mfrac | Mtable | Mover | Munder | Munderover => widths.max().unwrap_or(0),
            _ => self.text.chars().count() + widths.sum::<usize>(),
        }
    }
}
