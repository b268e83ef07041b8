//! Unicode's mathematical alphabets, which MathML Core has in place of `mathvariant`.

/// The order of each Greek alphabet in the block.
const GREEK: &str = "ΑΒΓΔΕΖΗΘΙΚΛΜΝΞΟΠΡϴΣΤΥΦΧΨΩ∇αβγδεζηθικλμνξοπρςστυφχψω∂ϵϑϰϕϱϖ";

/// Where a variant's Latin letters, Greek letters and digits start.
fn starts(variant: &str) -> Option<(u32, Option<u32>, Option<u32>)> {
    Some(match variant {
        "bold" => (0x1D400, Some(0x1D6A8), Some(0x1D7CE)),
        "italic" => (0x1D434, Some(0x1D6E2), None),
        "bold-italic" => (0x1D468, Some(0x1D71C), Some(0x1D7CE)),
        "script" => (0x1D49C, None, None),
        "fraktur" => (0x1D504, None, None),
        "double-struck" => (0x1D538, None, Some(0x1D7D8)),
        "sans-serif" => (0x1D5A0, None, Some(0x1D7E2)),
        "sans-serif-italic" => (0x1D608, None, Some(0x1D7E2)),
        "monospace" => (0x1D670, None, Some(0x1D7F6)),
        _ => return None,
    })
}

/// The letters that Unicode had before the block, and left holes for: each plain, then styled.
fn older(variant: &str) -> &'static str {
    match variant {
        "italic" => "hℎ",
        "script" => "BℬEℰFℱHℋIℐLℒMℳRℛeℯgℊoℴ",
        "fraktur" => "CℭHℌIℑRℜZℨ",
        "double-struck" => "CℂHℍNℕPℙQℚRℝZℤ",
        _ => "",
    }
}

/// `None` if the variant has no such sign.
pub fn styled(sign: char, variant: &str) -> Option<char> {
    let (latin, greek, digits) = starts(variant)?;
    if sign.is_ascii()
        && let Some((_, after)) = older(variant).split_once(sign)
    {
        return after.chars().next();
    }
    let from = |first: char| sign as u32 - first as u32;
    char::from_u32(match sign {
        'A'..='Z' => latin + from('A'),
        'a'..='z' => latin + 26 + from('a'),
        '0'..='9' => digits? + from('0'),
        _ => greek? + GREEK.chars().position(|letter| letter == sign)? as u32,
    })
}
