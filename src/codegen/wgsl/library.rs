//! Picks the items of `library.wgsl` that a shader uses.

use std::sync::LazyLock;

const PREFIX: &str = "trait_";

struct Item {
    name: &'static str,
    text: &'static str,
}

static ITEMS: LazyLock<Vec<Item>> = LazyLock::new(|| {
    // A checkout on Windows may have turned the line ends.
    let library: &'static str = include_str!("library.wgsl").replace('\r', "").leak();
    library
        .split("\n\n")
        .filter_map(|text| {
            Some(Item {
                name: mentions(text).next()?,
                text: text.trim_end(),
            })
        })
        .collect()
});

fn mentions(code: &str) -> impl Iterator<Item = &str> {
    code.match_indices(PREFIX).map(|(at, _)| {
        let rest = &code[at..];
        &rest[..rest
            .find(|c: char| c != '_' && !c.is_ascii_alphanumeric())
            .unwrap_or(rest.len())]
    })
}

fn needed(code: &[&str]) -> Vec<&'static Item> {
    let mut is_needed = vec![false; ITEMS.len()];
    let mut pending = code.to_vec();
    while let Some(text) = pending.pop() {
        for index in
            mentions(text).filter_map(|name| ITEMS.iter().position(|item| item.name == name))
        {
            if !std::mem::replace(&mut is_needed[index], true) {
                pending.push(ITEMS[index].text);
            }
        }
    }
    ITEMS
        .iter()
        .zip(is_needed)
        .filter_map(|(item, is_needed)| is_needed.then_some(item))
        .collect()
}

pub fn used_by(code: &[&str]) -> String {
    needed(code)
        .iter()
        .flat_map(|item| [item.text, "\n\n"])
        .collect()
}

pub fn reaches(code: &[&str], name: &str) -> bool {
    needed(code).iter().any(|item| item.name == name)
}

#[cfg(test)]
mod tests {
    #[test]
    fn each_item_is_valid_with_only_what_it_uses() {
        // The last item reads a kernel's bindings.
        for item in &super::ITEMS[..super::ITEMS.len() - 1] {
            assert_eq!(
                crate::codegen::validate(&super::used_by(&[item.name])),
                Ok(()),
                "{}",
                item.name
            );
        }
    }
}
