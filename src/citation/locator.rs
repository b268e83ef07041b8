//! The place in a work that a citation names, as in `[@verlet1967, pp. 98-99 and passim]`.

use hayagriva::citationberg::taxonomy::Locator;

const TERMS: [(Locator, &str); 14] = [
    (Locator::Page, "p. pp. p pp page pages"),
    (Locator::Chapter, "ch. chap. chaps. chapter chapters"),
    (Locator::Section, "sec. secs. section sections § §§"),
    (Locator::Equation, "eq. eqs. equation equations"),
    (Locator::Figure, "fig. figs. figure figures"),
    (Locator::Table, "tbl. tab. table tables"),
    (Locator::Appendix, "app. appendix"),
    (Locator::Volume, "vol. vols. volume volumes"),
    (Locator::Book, "bk. bks. book books"),
    (Locator::Part, "pt. pts. part parts"),
    (Locator::Paragraph, "para. paras. paragraph paragraphs ¶"),
    (Locator::Line, "l. ll. line lines"),
    (Locator::Note, "n. nn. note notes"),
    (Locator::Column, "col. cols. column columns"),
];

/// The locator that starts `suffix`, and the rest. A number alone is a page.
pub fn split(suffix: &str) -> (Option<(Locator, &str)>, &str) {
    let text = suffix.trim_start_matches([',', ' ']);
    let term_end = text
        .find(|sign: char| sign.is_whitespace() || sign.is_ascii_digit())
        .unwrap_or(text.len());
    let term = text[..term_end].to_lowercase();
    let kind = TERMS
        .iter()
        .find(|(_, terms)| term.is_empty() || terms.split(' ').any(|known| known == term));
    let Some((kind, _)) = kind else {
        return (None, suffix);
    };

    let rest = text[term_end..].trim_start();
    let is_number = |word: &&str| {
        let is_roman = word
            .trim_end_matches([',', ' '])
            .chars()
            .all(|sign| "ivxlcIVXLC-–".contains(sign));
        is_roman || word.contains(|sign: char| sign.is_ascii_digit())
    };
    let length: usize = rest
        .split_inclusive(' ')
        .take_while(is_number)
        .map(str::len)
        .sum();
    match rest[..length].trim_end_matches([',', ' ']) {
        "" => (None, suffix),
        value => (Some((*kind, value)), &rest[value.len()..]),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_locator_is_a_term_and_its_numbers() {
        assert_eq!(split(", p. 12"), (Some((Locator::Page, "12")), ""));
        assert_eq!(split(", 12"), (Some((Locator::Page, "12")), ""));
        assert_eq!(split(" Chap.3"), (Some((Locator::Chapter, "3")), ""));
        assert_eq!(
            split(", pp. iv, 33-35 and passim"),
            (Some((Locator::Page, "iv, 33-35")), " and passim")
        );
        assert_eq!(
            split(", part of which errs"),
            (None, ", part of which errs")
        );
    }
}
