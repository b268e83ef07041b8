//! The LaTeX converter's MathML as a tree, mended where browsers would set it badly.

use super::raw_html;
use crate::html::put;

/// Stands first in a group that is to have a box around it.
pub const BOX_MARK: &str = "\u{e000}";
const UNSPACED: &str = " lspace=\"0\" rspace=\"0\"";
const DEEPEST: usize = 200;
const ACCENTS: [&str; 11] = ["´", "‾", "˘", "ˇ", "˙", "¨", "`", "^", "~", "→", "˚"];

#[derive(Default)]
pub struct Element {
    name: String,
    /// Each with a space before it.
    attributes: String,
    /// Escaped. Only an element with no children has any.
    text: String,
    children: Vec<Element>,
}

impl Element {
    /// `None` if it nests too deeply.
    pub fn parse(math: &str) -> Option<Self> {
        // The converter writes the signs `<` and `&` as they are, and runs two attributes together.
        let math = math
            .replace("<</", "&lt;</")
            .replace("<\u{338}", "≮")
            .replace(">&</", ">&amp;</");
        let math = math
            .replace("\"minsize", "\" minsize")
            .replace(" symmetric=\"false\"", "");
        let mut open = vec![Self::default()];
        for (tag, text) in math.split('<').filter_map(|piece| piece.split_once('>')) {
            if !tag.starts_with('/') {
                let (name, attributes) = tag.split_at(tag.find(' ').unwrap_or(tag.len()));
                let attributes = attributes.trim_end_matches([' ', '/']).to_owned();
                open.push(Self {
                    name: name.to_owned(),
                    attributes,
                    text: text.to_owned(),
                    children: Vec::new(),
                });
            }
            if (tag.starts_with('/') || tag.ends_with('/')) && open.len() > 1 {
                let closed = open.pop()?.mended();
                open.last_mut()?.children.push(closed);
            }
            if open.len() > DEEPEST {
                return None;
            }
        }
        open.into_iter().rev().reduce(Self::inside)?.children.pop()
    }

    fn new(name: &str, children: Vec<Self>) -> Self {
        Self {
            name: name.to_owned(),
            children,
            ..Self::default()
        }
    }

    fn inside(self, mut parent: Self) -> Self {
        parent.children.push(self);
        parent
    }

    /// How many children it must have, if that is fixed.
    fn arity(&self) -> Option<usize> {
        match &*self.name {
            "mfrac" | "mroot" | "msub" | "msup" | "munder" | "mover" => Some(2),
            "msubsup" | "munderover" => Some(3),
            _ => None,
        }
    }

    fn mended(mut self) -> Self {
        match (&*self.name, &*self.text, self.arity()) {
            ("mo", "/", _) if self.attributes.is_empty() => self.attributes += UNSPACED,
            ("mi", "∇", _) if self.attributes.is_empty() => {
                self.attributes += " mathvariant=\"normal\""
            }
            // The space before a function, as in `k \sin^2 x`, would be taken for the base.
            (_, _, Some(arity)) if self.children.len() > arity => {
                let is_space =
                    |child: &mut Self| child.name == "mspace" || child.text == "\u{2061}";
                let mut row: Vec<Self> = self.children.extract_if(.., is_space).collect();
                row.truncate(1);
                row.push(self);
                return Self::new("mrow", row);
            }
            // Braces take a sign's spaces away, as in `1{,}000`.
            ("mrow", ..)
                if let [sign] = &mut self.children[..]
                    && sign.name == "mo"
                    && sign.attributes.is_empty() =>
            {
                sign.attributes += UNSPACED;
            }
            ("mover", ..) => self.mend_accent(),
            ("mrow", ..)
                if self
                    .children
                    .first()
                    .is_some_and(|first| first.text == BOX_MARK) =>
            {
                self.children.remove(0);
                self.attributes += " class=\"boxed\"";
            }
            _ => {}
        }
        match &self.children[..] {
            // A row of one hides its child's slant from the scripts and accents on it.
            [only] if self.name == "mrow" && self.attributes.is_empty() && only.name != "mo" => {
                self.children.remove(0)
            }
            _ => self,
        }
    }

    /// An accent that is an identifier is set small and far from its base.
    fn mend_accent(&mut self) {
        if let [base, mark] = &mut self.children[..]
            && ACCENTS.contains(&&*mark.text)
        {
            self.attributes += " accent=\"true\"";
            if mark.text == "‾" && !base.children.is_empty() {
                *self = Self {
                    attributes: " class=\"overline\"".into(),
                    ..Self::new("mrow", vec![std::mem::take(base)])
                };
            } else if mark.name == "mi" {
                mark.name = "mo".into();
                mark.attributes = format!(
                    " stretchy=\"false\"{}",
                    if mark.text == "→" {
                        " class=\"small\""
                    } else {
                        ""
                    }
                );
                mark.text = mark
                    .text
                    .replace('^', "ˆ")
                    .replace('~', "˜")
                    .replace('‾', "¯");
            }
        }
    }

    /// Groups the equations that stand side by side, so that a narrow page can put one under another.
    pub fn part_at_wide_spaces(&mut self) {
        let is_wide =
            |child: &Self| matches!(&*child.attributes, " width=\"1em\"" | " width=\"2em\"");
        if !self.children.iter().any(is_wide) {
            return;
        }
        let mut parts = vec![Self::new("mrow", Vec::new())];
        for child in std::mem::take(&mut self.children) {
            match parts.last_mut() {
                Some(part) if !is_wide(&child) => part.children.push(child),
                _ => parts.push(Self::new("mrow", Vec::new())),
            }
        }
        self.attributes += " class=\"parts\"";
        self.children = parts;
    }

    pub fn write(&self, html: &mut String) {
        put!(html, "<{}{}>{}", self.name, self.attributes, self.text);
        self.children.iter().for_each(|child| child.write(html));
        put!(html, "</{}>", self.name);
    }

    /// The formula on one line of plain text.
    pub fn words(&self) -> String {
        let part = |part: &Self| match part.words() {
            words if words.contains(['+', '−', '/', ' ']) => format!("({words})"),
            words => words,
        };
        match (&*self.name, &self.children[..]) {
            ("mfrac", [above, below]) => format!("{}/{}", part(above), part(below)),
            ("msqrt", [radicand]) => format!("√{}", part(radicand)),
            ("msup", [base, power]) => format!("{}^{}", base.words(), part(power)),
            ("mo", _) if self.text == "\u{2061}" => " ".into(),
            (_, children) => {
                raw_html::unescape(&self.text)
                    + &children.iter().map(Self::words).collect::<String>()
            }
        }
    }

    /// About how many signs wide it is.
    pub fn width(&self) -> usize {
        let widths = self.children.iter().map(Self::width);
        let stacked = matches!(
            &*self.name,
            "mfrac" | "mtable" | "mover" | "munder" | "munderover"
        );
        self.text.chars().count()
            + if stacked {
                widths.max().unwrap_or(0)
            } else {
                widths.sum()
            }
    }
}
