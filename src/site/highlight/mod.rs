//! Code as HTML, with a class on each token that has a colour.

mod kernel;
mod other;

pub use kernel::{Dialect, Link, highlight as kernel};

use crate::html::push_text;

/// What a token is. The names of the classes are one letter, because listings are much of a page.
#[derive(Clone, Copy, PartialEq)]
enum Class {
    Comment,
    Function,
    Keyword,
    Number,
    String,
    Type,
}

fn push_token(html: &mut String, class: Option<Class>, text: &str) {
    let Some(class) = class else {
        return push_text(html, text);
    };
    html.push_str(match class {
        Class::Comment => "<span class=c>",
        Class::Function => "<span class=f>",
        Class::Keyword => "<span class=k>",
        Class::Number => "<span class=n>",
        Class::String => "<span class=s>",
        Class::Type => "<span class=t>",
    });
    push_text(html, text);
    html.push_str("</span>");
}

/// Appends `code` in the language that a fence names. An unknown one stays plain.
pub fn fenced(html: &mut String, language: &str, code: &str) {
    match language.to_ascii_lowercase().as_str() {
        "trait" | "program" => kernel(html, code, Dialect::Trait, &[]),
        "proof" => kernel(html, code, Dialect::Proof, &[]),
        "wgsl" | "wesl" => kernel(html, code, Dialect::Wgsl, &[]),
        "glsl" => kernel(html, code, Dialect::Glsl, &[]),
        "" | "text" | "txt" | "plain" => push_text(html, code),
        language => match other::highlight(language, code) {
            Some(highlighted) => html.push_str(&highlighted),
            None => push_text(html, code),
        },
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The code with each token that has a class as `[class:text]`.
    fn marked(language: &str, code: &str) -> String {
        let mut html = String::new();
        fenced(&mut html, language, code);
        let html = html
            .replace("<span class=", "[")
            .replace("</span>", "]")
            .replace('>', ":");
        html.replace("&lt;", "<").replace("&gt;", ">")
    }

    #[test]
    fn a_unit_belongs_to_its_number_or_type() {
        assert_eq!(
            marked(
                "trait",
                "float<W/(m*K)> θ = f(9.8 m/s2) * 1e-3 / t; for (i in 0..n) // 2 m"
            ),
            "[t:float]<[n:W/(m*K)]> θ = [f:f]([n:9.8 m/s2]) * [n:1e-3] / t; [k:for] (i [k:in] [n:0]..n) [c:// 2 m]"
        );
        assert_eq!(
            marked(
                "Proof",
                "expect a == 2 within 4 roundings of b; print(\"a \\\" //\"); /* open"
            ),
            "[k:expect] a == [n:2] [k:within] [n:4] [k:roundings] [k:of] b; [f:print]([s:\"a \\\" //\"]); [c:/* open]"
        );
    }

    #[test]
    fn whole_numbers_keep_their_prefix_and_suffix() {
        assert_eq!(
            marked("trait", "unsigned a = 0xff | 7u;"),
            "[t:unsigned] a = [n:0xff] | [n:7u];"
        );
    }

    #[test]
    fn wgsl_and_other_languages_share_the_classes() {
        assert_eq!(
            marked(
                "wgsl",
                "@compute fn go(v: vec3f) { /* a /* b */ c */ 0xffu }"
            ),
            "[k:@compute] [k:fn] [f:go](v: [t:vec3f]) { [c:/* a /* b */ c */] [n:0xffu] }"
        );
        assert_eq!(
            marked("python", "return \"<a>\" # b\n"),
            "[k:return] [s:\"<a>\"] [c:# b\n]"
        );
        assert_eq!(marked("nonesuch", "if <a>"), "if <a>");
    }
}
