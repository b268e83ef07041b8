//! Gives each labelled or tagged equation its number.

use super::Label;
use super::tree::{Element, Kind, marker};

/// The labelled equations of a page so far.
#[derive(Default)]
pub struct Counter(usize);

#[derive(Default)]
pub struct Numbers {
    pub labels: Vec<Label>,
    /// The number of the whole formula. Those of its rows are written into it.
    pub beside: Option<Number>,
}

pub struct Number {
    pub anchors: Vec<String>,
    /// A `math` element.
    pub shown: Element,
}

/// The `\label` and `\tag` commands of one equation.
#[derive(Default)]
struct Markers {
    labels: Vec<String>,
    tags: Vec<Element>,
}

impl Counter {
    /// Takes the markers out of `math`. `outer_label` names the whole formula.
    pub fn number(
        &mut self,
        math: &mut Element,
        outer_label: Option<&str>,
    ) -> Result<Numbers, String> {
        let mut numbers = Numbers::default();
        if let Some(table) = table_of_equations(math) {
            self.number_rows(table, &mut numbers.labels)?;
            if table
                .get("class")
                .is_some_and(|class| class.contains("numbered"))
            {
                math.set("class", "numbered");
            }
        }
        let mut markers = Markers::default();
        markers.labels.extend(outer_label.map(str::to_owned));
        markers.take_from(math);
        numbers.beside = self.next(markers, &mut numbers.labels)?;
        Ok(numbers)
    }

    fn number_rows(&mut self, table: &mut Element, labels: &mut Vec<Label>) -> Result<(), String> {
        let mut numbers = Vec::new();
        for row in &mut table.children {
            let mut markers = Markers::default();
            markers.take_from(row);
            numbers.push(self.next(markers, labels)?);
        }
        if numbers.iter().all(Option::is_none) {
            return Ok(());
        }
        // Two cells of glue centre the equations, and push the numbers to the margin.
        let cell = |children| Element::new(Kind::Mtd, children);
        let glue = || cell(Vec::new()).with("class", "glue");
        let width = table
            .children
            .iter()
            .map(|row| row.children.len())
            .fold(0, usize::max);
        for (row, number) in table.children.iter_mut().zip(numbers) {
            row.children.resize(width, cell(Vec::new()));
            row.children.insert(0, glue());
            row.children.push(glue());
            if let Some(Number { anchors, shown }) = number {
                let anchors = anchors
                    .into_iter()
                    .map(|anchor| Element::row(Vec::new()).with("id", anchor));
                row.children
                    .push(cell(anchors.chain(shown.children).collect()).with("class", "number"));
            }
        }
        let class = table
            .take("class")
            .expect("every table is built with a class");
        table.set("class", class + " numbered");
        Ok(())
    }

    fn next(
        &mut self,
        mut markers: Markers,
        labels: &mut Vec<Label>,
    ) -> Result<Option<Number>, String> {
        if markers.tags.len() > 1 {
            return Err(r"an equation can have only one `\tag`".into());
        }
        let mut tag = match markers.tags.pop() {
            Some(tag) => tag,
            None if markers.labels.is_empty() => return Ok(None),
            None => {
                self.0 += 1;
                Element::token(Kind::Mtext, self.0.to_string())
            }
        };
        // `$$ … \label{eq-a} $$ {#eq-a}` serves both LaTeX and Quarto.
        markers.labels.dedup();
        markers.labels.retain(|name| !name.is_empty());
        labels.extend(markers.labels.iter().map(|name| Label {
            name: name.clone(),
            number: tag.words(),
        }));
        tag.take(marker::TAG);
        let shown = match tag.take(marker::BARE_TAG) {
            Some(_) => vec![tag],
            None => vec![
                Element::token(Kind::Mtext, "("),
                tag,
                Element::token(Kind::Mtext, ")"),
            ],
        };
        Ok(Some(Number {
            anchors: markers.labels,
            shown: Element::new(Kind::Math, shown),
        }))
    }
}

/// The table that is all of the formula, if its rows are numbered each by itself: those of `align` and `gather`, and of
/// any other with markers on several rows.
fn table_of_equations(math: &mut Element) -> Option<&mut Element> {
    let [table] = &mut math.children[..] else {
        return None;
    };
    if table.kind != Kind::Mtable || table.children.len() < 2 {
        return None;
    }
    let marked_rows = table.children.iter().filter(|row| has_marker(row)).count();
    (table.get(marker::EQUATIONS).is_some() || marked_rows > 1).then_some(table)
}

fn is_tag(element: &Element) -> bool {
    element
        .get(marker::TAG)
        .or(element.get(marker::BARE_TAG))
        .is_some()
}

fn has_marker(element: &Element) -> bool {
    is_tag(element)
        || element.get(marker::LABEL).is_some()
        || element.children.iter().any(has_marker)
}

impl Markers {
    fn take_from(&mut self, parent: &mut Element) {
        parent.take(marker::EQUATIONS);
        let is_row = parent.is_row();
        for mut child in std::mem::take(&mut parent.children) {
            self.take_from(&mut child);
            if let Some(label) = child.take(marker::LABEL) {
                self.labels.push(label);
            } else if is_tag(&child) {
                self.tags.push(child);
            } else {
                parent.children.push(child);
                continue;
            }
            if !is_row {
                parent.children.push(Element::row(Vec::new()));
            }
        }
    }
}
