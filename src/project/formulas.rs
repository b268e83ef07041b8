//! Finds the formulas that Markdown's own rules would cut in two, or not see at all.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use pulldown_cmark::{Event, LinkType, Tag, TagEnd};

use super::fence;
use super::markdown::Events;

/// The environments that are a formula where they start a line. Each may have a star.
const ENVIRONMENTS: &str = "equation align alignat flalign gather multline eqnarray split aligned alignedat gathered \
                            cases array matrix pmatrix bmatrix Bmatrix vmatrix Vmatrix CD";

pub struct Formula {
    /// With its delimiters.
    pub whole: Range<usize>,
    pub latex: String,
    /// `$` or `$$`, which says how it is set.
    pub dollars: &'static str,
}

/// The name of the environment of mathematics that `text` begins.
pub fn environment(text: &str) -> Option<&str> {
    let rest = text.strip_prefix("\\begin{")?;
    let name = &rest[..rest.bytes().take(16).position(|byte| byte == b'}')?];
    ENVIRONMENTS
        .split(' ')
        .any(|known| known == name.trim_end_matches('*'))
        .then_some(name)
}

/// Whether `text` holds a command such as `\alpha`.
pub fn has_command(text: &str) -> bool {
    text.split('\\')
        .skip(1)
        .any(|after| after.starts_with(|letter: char| letter.is_ascii_alphabetic()))
}

/// Whether only the marks of lists and quotes stand before `at` on its line.
pub fn starts_line(text: &str, at: usize) -> bool {
    let before = text[..at]
        .trim_end_matches(|mark: char| " \t>-+*.)".contains(mark) || mark.is_ascii_digit());
    before.is_empty() || before.ends_with('\n')
}

/// `events` are those of `text`. The search ends early at a formula that has misled them about what follows it.
pub fn find(text: &str, events: &Events<'_>) -> Vec<Formula> {
    if !text.contains('$') && !text.contains("\\begin{") {
        return Vec::new();
    }
    let mut finder = Finder::new(text, events);
    let mut found = Vec::new();
    let mut next = 0;
    while let Some(at) = text[next..].find(['$', '\\']).map(|offset| next + offset) {
        if let Some(verbatim) = finder.verbatim_at(at) {
            next = verbatim.end;
        } else if let Some(formula) = finder.formula_at(at) {
            next = formula.whole.end;
            let rest_of_line = text[next..]
                .find('\n')
                .map_or(text.len(), |end| next + end + 1);
            found.push(formula);
            if finder
                .verbatim_at(next - 1)
                .is_some_and(|begun| begun.end > rest_of_line)
            {
                break;
            }
        } else if let Some(&end) = finder.seen.get(&at) {
            next = end;
        } else {
            let is_pair = ["$$", "\\$", "\\\\"]
                .iter()
                .any(|pair| text[at..].starts_with(pair));
            next = at + 1 + usize::from(is_pair);
        }
    }
    found
}

struct Finder<'a> {
    text: &'a str,
    /// Code, raw HTML and addresses, in order.
    verbatim: Vec<Range<usize>>,
    /// The end of each formula that Markdown has seen, by its start.
    seen: HashMap<usize, usize>,
    /// The rows of tables that have more cells than their table has columns, each with how many more.
    long_rows: Vec<(Range<usize>, usize)>,
    /// So that a page full of them is not searched to its end for each.
    unclosed: HashSet<&'a str>,
}

impl<'a> Finder<'a> {
    fn new(text: &'a str, events: &Events<'_>) -> Self {
        let mut verbatim: Vec<Range<usize>> = Vec::new();
        let mut seen = HashMap::new();
        let mut last_end = 0;
        for (event, range) in events {
            let place = match event {
                Event::Code(_)
                | Event::InlineHtml(_)
                | Event::Start(Tag::CodeBlock(_) | Tag::HtmlBlock | Tag::MetadataBlock(_))
                | Event::Start(Tag::Link {
                    link_type: LinkType::Autolink | LinkType::Email,
                    ..
                }) => Some(range.clone()),
                Event::End(TagEnd::Link | TagEnd::Image) => Some(last_end..range.end),
                Event::InlineMath(_) | Event::DisplayMath(_) => {
                    seen.insert(range.start, range.end);
                    None
                }
                _ => None,
            };
            verbatim.extend(
                place.filter(|place| verbatim.last().is_none_or(|last| last.end <= place.start)),
            );
            last_end = if matches!(event, Event::Start(_)) {
                range.start
            } else {
                range.end
            };
        }
        Self {
            text,
            verbatim,
            seen,
            long_rows: long_rows(text),
            unclosed: HashSet::new(),
        }
    }

    fn verbatim_at(&self, at: usize) -> Option<&Range<usize>> {
        let index = self.verbatim.partition_point(|range| range.end <= at);
        self.verbatim.get(index).filter(|range| range.start <= at)
    }

    fn formula_at(&mut self, at: usize) -> Option<Formula> {
        let rest = &self.text[at..];
        if rest.starts_with('\\') {
            return self.lone_environment(at);
        }
        if let Some(formula) = self.in_backticks(at) {
            return Some(formula);
        }

        let dollars = if rest.starts_with("$$") { "$$" } else { "$" };
        let start = at + dollars.len();
        let inside = start..find_unescaped(self.text, start, dollars)?;
        let whole = at..inside.end + dollars.len();
        if self.spans_cells(&whole, &inside) {
            return Some(Formula {
                latex: self.text[inside].replace("\\|", "|"),
                whole,
                dollars,
            });
        }
        let is_formula = !self.seen.contains_key(&at)
            && match dollars {
                "$$" => self.is_display(&whole, &inside),
                _ => self.is_loose(&whole, &inside),
            };
        is_formula.then(|| Formula {
            latex: self.without_quote_marks(at, inside),
            whole,
            dollars,
        })
    }

    /// GitHub's `` $`…`$ ``.
    fn in_backticks(&self, at: usize) -> Option<Formula> {
        let (latex, after) = self.text[at..].strip_prefix("$`")?.split_once('`')?;
        if !after.starts_with('$') || latex.is_empty() || has_blank_line(latex) {
            return None;
        }
        let inside = at + 2..at + 2 + latex.len();
        let mut latex = self.without_quote_marks(at, inside.clone());
        if latex.contains("\\|")
            && line_before(self.text, at)
                .trim_start_matches([' ', '>'])
                .starts_with('|')
        {
            latex = latex.replace("\\|", "|");
        }
        Some(Formula {
            whole: at..inside.end + 2,
            latex,
            dollars: "$",
        })
    }

    fn lone_environment(&mut self, at: usize) -> Option<Formula> {
        let text = self.text;
        let name = environment(&text[at..])
            .filter(|name| starts_line(text, at) && !self.unclosed.contains(name))?;
        let braced = format!("{{{name}}}");
        let mut depth = 0;
        let closes = |(offset, _): &(usize, &str)| {
            let before = &text[..at + offset];
            depth += i32::from(before.ends_with("\\begin")) - i32::from(before.ends_with("\\end"));
            depth == 0
        };
        let end = text[at..]
            .match_indices(&braced)
            .find(closes)
            .map(|(offset, _)| at + offset + braced.len());
        let Some(end) = end.filter(|&end| !has_fence(&text[at..end])) else {
            self.unclosed.insert(name);
            return None;
        };
        Some(Formula {
            whole: at..end,
            latex: self.without_quote_marks(at, at..end),
            dollars: "$$",
        })
    }

    /// Whether it holds bars that a table has taken for the ends of cells, and cannot be short of.
    fn spans_cells(&mut self, whole: &Range<usize>, inside: &Range<usize>) -> bool {
        let index = self
            .long_rows
            .partition_point(|(row, _)| row.end <= whole.start);
        let is_around = |(row, _): &&mut (Range<usize>, usize)| {
            row.start <= whole.start && whole.end <= row.end
        };
        let Some((_, surplus)) = self.long_rows.get_mut(index).filter(is_around) else {
            return false;
        };
        let latex = &self.text[inside.clone()];
        let is_tight = whole.len() - inside.len() > 2 || latex.trim() == latex;
        let is_price = self.text[whole.end..].starts_with(|sign: char| sign.is_ascii_digit());
        let spans = is_tight && !is_price && (1..=*surplus).contains(&bars(latex));
        if spans {
            *surplus -= bars(latex);
        }
        spans
    }

    fn is_display(&self, whole: &Range<usize>, inside: &Range<usize>) -> bool {
        let latex = &self.text[inside.clone()];
        let first_line = latex.lines().next().unwrap_or(latex).trim();
        let opens_block = starts_line(self.text, whole.start) || first_line.is_empty();
        if latex.trim().is_empty() || has_fence(latex) {
            return false;
        }
        if !has_blank_line(latex) {
            return opens_block || (is_latex(latex) && self.verbatim_at(inside.end).is_none());
        }
        // Across paragraphs, `$$` may as well be a shell's variable or a restaurant's price.
        let after = self.text[whole.end..].lines().next().map_or("", str::trim);
        let closes_block = starts_line(self.text, inside.end)
            || after.trim_matches(['.', ',', ';']).is_empty()
            || after.starts_with("{#");
        let starts_formula =
            (is_latex(first_line) || first_line.contains('=')) && !first_line.contains('$');
        opens_block && closes_block && (first_line.is_empty() || starts_formula)
    }

    /// A formula with a space inside its dollars, as Jupyter allows, or whose braces do not match.
    fn is_loose(&self, whole: &Range<usize>, inside: &Range<usize>) -> bool {
        let latex = &self.text[inside.clone()];
        let is_word = |sign: char| sign.is_ascii_alphanumeric() || sign == '$' || sign == '{';
        let is_price = latex.starts_with(|sign: char| sign.is_ascii_digit());
        let is_variable = latex.starts_with(['{', '('])
            || latex.bytes().take_while(u8::is_ascii_uppercase).count() > 1;
        let is_prose = latex.trim() != latex && (is_price || is_variable);
        let touches_word = self.text[..whole.start].ends_with(is_word)
            || self.text[whole.end..].starts_with(is_word);
        let is_end_taken =
            self.verbatim_at(inside.end).is_some() || self.seen.contains_key(&inside.end);
        is_latex(latex)
            && !(latex.contains(['\n', '`']) || is_prose || touches_word || is_end_taken)
    }

    /// The text at `inside`, less the `>` of the block quotes in which the formula at `at` stands.
    fn without_quote_marks(&self, at: usize, inside: Range<usize>) -> String {
        let mut lines = self.text[inside].split_inclusive('\n');
        let mut latex: String = lines.next().into_iter().collect();
        if !latex.ends_with('\n') {
            return latex;
        }
        let marks = line_before(self.text, at)
            .bytes()
            .take_while(|mark| b" \t>".contains(mark));
        let depth = marks.filter(|mark| *mark == b'>').count();
        for mut line in lines {
            for _ in 0..depth {
                line = line
                    .trim_start_matches([' ', '\t'])
                    .strip_prefix('>')
                    .unwrap_or(line);
            }
            latex += line;
        }
        latex
    }
}

fn line_before(text: &str, at: usize) -> &str {
    &text[text[..at].rfind('\n').map_or(0, |end| end + 1)..at]
}

fn find_unescaped(text: &str, from: usize, wanted: &str) -> Option<usize> {
    let mut places = text[from..]
        .match_indices(wanted)
        .map(|(offset, _)| from + offset);
    places.find(|&at| {
        text[from..at]
            .bytes()
            .rev()
            .take_while(|byte| *byte == b'\\')
            .count()
            % 2
            == 0
    })
}

fn is_latex(text: &str) -> bool {
    has_command(text) || text.contains('^') || text.contains("_{")
}

fn is_blank(line: &str) -> bool {
    line.trim_matches([' ', '\t', '>', '\n']).is_empty()
}

fn has_blank_line(text: &str) -> bool {
    text.split_inclusive('\n')
        .skip(1)
        .any(|line| line.ends_with('\n') && is_blank(line))
}

/// No formula may hide a cell. Three tildes may be LaTeX's spaces, but three backticks mean nothing in it.
fn has_fence(text: &str) -> bool {
    let may_open_cell = |line: &str| {
        line.split_once("~~~").is_some_and(|(_, info)| {
            fence::words(info.trim_start_matches('~'))
                .next()
                .and_then(fence::intended)
                .is_some()
        })
    };
    text.contains("```") || text.lines().any(may_open_cell)
}

/// How many bars of `text` are not escaped.
fn bars(text: &str) -> usize {
    text.matches('|').count() - text.matches("\\|").count()
}

fn long_rows(text: &str) -> Vec<(Range<usize>, usize)> {
    let cells = |line: &str| {
        let line = line.trim_start_matches([' ', '\t', '>']).trim_end();
        let line = line.strip_prefix('|').unwrap_or(line);
        1 + bars(line) - usize::from(line.ends_with('|') && !line.ends_with("\\|"))
    };
    let is_rule = |line: &str| {
        line.bytes().all(|mark| b" \t>|:-\n".contains(&mark))
            && line.contains('|')
            && line.contains('-')
    };
    let mut rows = Vec::new();
    let mut columns = None;
    let mut previous = 0..0;
    for line in text.split_inclusive('\n') {
        let place = previous.end..previous.end + line.len();
        let mut row = place.clone();
        if is_blank(line) {
            columns = None;
        } else if columns.is_none() && is_rule(line) {
            columns = Some(cells(line));
            row = previous;
        }
        let surplus = columns.map_or(0, |columns| {
            cells(&text[row.clone()]).saturating_sub(columns)
        });
        if surplus > 0 {
            rows.push((row, surplus));
        }
        previous = place;
    }
    rows
}
