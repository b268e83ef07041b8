//! Every definition of the project by its place, with its anchor and its callers.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use index_vec::{IndexVec, index_vec};

use crate::diagnostic::Span;
use crate::project::{LawId, PageId, Project};
use crate::proof::Outcome;
use crate::workspace::{Definition, DefinitionKind, LawFacts};

/// In characters.
const LONGEST_SUMMARY: usize = 120;

pub struct Known<'a> {
    pub definition: &'a Definition,
    pub law: LawId,
    pub anchor: String,
    /// The names of the functions that call it.
    pub callers: Vec<Span>,
}

pub struct Index<'a> {
    by_name: BTreeMap<Span, Known<'a>>,
    /// The functions of files with no page that each page's proofs reach.
    reached_helpers: IndexVec<PageId, Vec<Span>>,
}

impl<'a> Index<'a> {
    pub fn new(project: &Project, outcome: &'a Outcome) -> Self {
        let mut by_name = BTreeMap::new();
        let mut reached_helpers = index_vec![Vec::new(); project.pages.len()];
        for (law, facts) in outcome.laws.iter_enumerated() {
            let is_helper = project.laws[law].page.is_none();
            let anchors = match is_helper {
                // Helpers from several files stand on one page.
                true => numbered(facts, |definition| &definition.full_name),
                false => anchors(facts),
            };
            for (definition, anchor) in anchors {
                for proof in definition.proofs.iter().filter(|_| is_helper) {
                    reached_helpers[proof.page].push(definition.name_span);
                }
                let known = Known {
                    definition,
                    law,
                    anchor,
                    callers: Vec::new(),
                };
                by_name.insert(definition.name_span, known);
            }
        }
        for caller in outcome.laws.iter().flat_map(LawFacts::functions) {
            for call in &caller.calls {
                if let Some(callee) = by_name.get_mut(&call.callee)
                    && callee.callers.last() != Some(&caller.name_span)
                {
                    callee.callers.push(caller.name_span);
                }
            }
        }
        Self {
            by_name,
            reached_helpers,
        }
    }

    /// `None` for a function of an excluded module.
    pub fn get(&self, name: Span) -> Option<&Known<'a>> {
        self.by_name.get(&name)
    }

    /// The functions of files with no page that a page's law calls or its proofs reach, in the order of their files.
    pub fn helpers_of(&self, project: &Project, outcome: &Outcome, page: PageId) -> Vec<Span> {
        let own = project.pages[page].own_law().map(|law| &outcome.laws[law]);
        let calls = own.into_iter().flat_map(LawFacts::functions);
        let calls = calls.flat_map(|function| &function.calls);
        let mut waiting: Vec<Span> = calls.map(|call| call.callee).collect();
        waiting.extend(&self.reached_helpers[page]);

        let mut helpers = BTreeSet::new();
        while let Some(name) = waiting.pop() {
            if let Some(known) = self.get(name)
                && project.laws[known.law].page.is_none()
                && helpers.insert(name)
            {
                waiting.extend(known.definition.calls.iter().map(|call| call.callee));
            }
        }
        helpers.into_iter().collect()
    }
}

/// Each definition with its id on its law's page: `fn.soften`, `struct.Band`, and `fn.wrap-2` for a second overload.
pub fn anchors(facts: &LawFacts) -> Vec<(&Definition, String)> {
    numbered(facts, |definition| &definition.name)
}

fn numbered<'f>(
    facts: &'f LawFacts,
    name: fn(&Definition) -> &str,
) -> Vec<(&'f Definition, String)> {
    let mut counts: HashMap<String, usize> = HashMap::new();
    let anchor = |definition: &'f Definition| {
        let anchor = format!("{}{}", prefix(definition.kind), name(definition));
        let count = counts.entry(anchor.clone()).or_default();
        *count += 1;
        match *count {
            1 => (definition, anchor),
            count => (definition, format!("{anchor}-{count}")),
        }
    };
    facts.definitions.iter().flatten().map(anchor).collect()
}

/// No heading's id holds a dot, so these take none of theirs.
fn prefix(kind: DefinitionKind) -> &'static str {
    match kind {
        DefinitionKind::Function => "fn.",
        DefinitionKind::Struct => "struct.",
        DefinitionKind::Constant => "const.",
    }
}

/// A link into a shader that the filters left out gets the benefit of the doubt.
pub fn may_have_anchor(facts: &LawFacts, anchor: &str) -> bool {
    anchor.contains('.')
        && (facts.definitions.is_none() || anchors(facts).iter().any(|(_, id)| id == anchor))
}

/// The first sentence of its comment, or else its signature.
pub fn summary(definition: &Definition) -> String {
    let paragraph = definition.comment.split("\n\n").next().unwrap_or_default();
    let words = paragraph.split_whitespace().collect::<Vec<_>>().join(" ");
    let sentence = words.split_inclusive(". ").next();
    let line = sentence.unwrap_or(&definition.signature).trim_end();
    line.chars().take(LONGEST_SUMMARY).collect()
}
