//! The layout of the status buffer, in which a submission says what it did.
//!
//! Invocations that fault cannot agree on which was first in one atomic word. So each site has a word that holds its
//! earliest *mark*, and an invocation that betters that word also writes the details to a ring of records.

use serde::Serialize;

use super::Site;

/// The places of the buffer's parts, in words.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Layout {
    /// How many steps were finished. It is written last, so it is also the mark of completion.
    pub steps: usize,
    /// Not zero if the adapter ended a loop early. The state is then worthless.
    pub cut: usize,
    /// How many records were written.
    pub faults: usize,
    /// From here, each site's mark: the complement of 16 bits of step and 16 of row, or zero if it did not fault.
    pub sites: usize,
}

const RECORDS_AT: usize = 4;
const RECORDS: usize = 64;
/// The site from 1 above 16 bits of step, the row, and two numbers that describe the fault. They are one vector, since
/// on lavapipe each store costs time whether or not it is made.
const RECORD_WORDS: usize = 4;

pub const LAYOUT: Layout = Layout {
    steps: 0,
    cut: 1,
    faults: 2,
    sites: RECORDS_AT + RECORDS * RECORD_WORDS,
};

pub fn declaration() -> String {
    format!(
        "struct TraitStatus {{\n  steps: u32, cut: u32, faults: atomic<u32>, \
         records: array<vec4u, {RECORDS}>, sites: array<atomic<u32>>,\n}}\n"
    )
}

/// Reports the private variables `trait_fault` and `trait_fault_numbers`.
pub fn fault_reporter() -> String {
    format!(
        "fn trait_report_fault(step: u32) {{
  if (trait_fault.x == 0u) {{ return; }}
  let mark = ~((step << 16u) | min(trait_fault.y, 0xffffu));
  if (atomicMax(&status.sites[trait_fault.x - 1u], mark) < mark) {{
    let numbers = bitcast<vec2u>(trait_fault_numbers);
    status.records[atomicAdd(&status.faults, 1u) % {RECORDS}u] = vec4u((trait_fault.x << 16u) | step, trait_fault.y, numbers);
  }}
}}
"
    )
}

/// Where and when code faulted.
#[derive(Clone, Copy, Debug)]
pub struct Fault {
    pub site: Site,
    /// Step 0 is `start`.
    pub step: usize,
    pub row: usize,
    /// Of an index out of range: the index and the length.
    pub numbers: Option<[i32; 2]>,
}

/// The earliest fault of a submission whose first step has the given number.
pub fn first_fault(words: &[u32], sites: &[Site], first_step: usize) -> Option<Fault> {
    let marks = words[LAYOUT.sites..].iter().zip(sites).zip(1u32..);
    let faulted = marks.filter(|((mark, _), _)| **mark != 0);
    let ((&mark, &site), number) = faulted.min_by_key(|((mark, _), _)| !**mark >> 16)?;
    let mut records = words[RECORDS_AT..LAYOUT.sites].chunks_exact(RECORD_WORDS);
    let [step, short_row] = [!mark >> 16, !mark & 0xffff];
    let is_it =
        |record: &&[u32]| record[0] == (number << 16) | step && record[1].min(0xffff) == short_row;
    let record = records.find(is_it);
    Some(Fault {
        site,
        step: first_step + step as usize,
        row: record.map_or(short_row, |record| record[1]) as usize,
        numbers: record.map(|record| [record[2], record[3]].map(u32::cast_signed)),
    })
}

impl Fault {
    pub fn message(&self) -> String {
        use super::FaultKind::{Index, UnsignedIndex};
        let (index, length) = match (self.site.kind, self.numbers) {
            (Index, Some([index, length])) => (i64::from(index), length),
            (UnsignedIndex, Some([index, length])) => (i64::from(index.cast_unsigned()), length),
            (kind, _) => return kind.message().into(),
        };
        format!("an index is out of range: it is {index}, and the length is {length}")
    }
}
