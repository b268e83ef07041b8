use super::*;

fn page(formulas: &[&str]) -> Vec<Outcome> {
    let formulas: Vec<Formula> = formulas
        .iter()
        .map(|latex| Formula {
            latex,
            mode: Mode::Display,
            label: None,
        })
        .collect();
    let macros = [(r"\half", r"\frac{#1}{2}"), (r"\broken", "{")]
        .map(|(name, body)| (name.into(), body.into()));
    typeset(&formulas, &macros)
}

fn one(latex: &str) -> Outcome {
    page(&[latex]).remove(0)
}

fn html(latex: &str) -> String {
    one(latex).unwrap().html
}

fn words(formulas: &[&str]) -> Vec<String> {
    page(formulas)
        .into_iter()
        .map(|outcome| outcome.unwrap().words)
        .collect()
}

#[track_caller]
fn assert_holds(latex: &str, part: &str) {
    let html = html(latex);
    assert!(html.contains(part), "`{part}` is not in {html}");
}

#[test]
fn signs_and_names_do_not_become_markup() {
    let html = html(r#"a < b \& \operatorname{<i>} \text{<b>} \htmlStyle{top:0}{c} \label{"><u>}"#);
    assert!(
        !["<i>", "<b>", "<u>", "top:0"]
            .iter()
            .any(|markup| html.contains(markup)),
        "{html}"
    );
    assert!(one(r"\href{javascript:a}{b}").is_err());
}

#[test]
fn alphabets_are_unicodes_own() {
    let written = r"\mathbb{RA1} \mathcal{HA} \mathfrak{Zg} \mathbf{v\Gamma} \boldsymbol{\omega\partial} \mathtt{z} \operatorname{\mathbb{E}}";
    let signs: String = html(written)
        .chars()
        .filter(|sign| *sign > '\u{2100}')
        .collect();
    assert_eq!(signs, "ℝ𝔸𝟙ℋ𝒜ℨ𝔤𝐯𝚪𝝎𝛛𝚣𝔼");
}

#[test]
fn spacing_follows_tex() {
    assert_holds(
        r"k \sin x",
        r#"<mi>k</mi><mspace width="0.1667em"></mspace>"#,
    );
    assert_holds(r"a = -b", r#"<mo form="prefix">−</mo>"#);
    assert_holds(r"x_{i+1}", r#"<mo lspace="0" rspace="0">+</mo>"#);
    assert_holds(r"a\!b", "margin-left:-0.1667em");
    assert!(!html(r"\sin(x) - b").contains("mspace") && !html(r"(a) - b").contains("prefix"));
}

#[test]
fn nothing_outside_mathml_core_is_published() {
    let html = html(
        r"\cancel{a} \boxed{b} \mathsf{\Gamma} \textbf{c} \begin{array}{|r:l|} 1 & 2 \\ \hline 3 \end{array} \mathllap{d}
          \colorbox{red}{e} \xrightarrow{f} \\ \overset{g}{=} \begin{gather} h \end{gather}",
    );
    let outside = [
        "menclose",
        "columnalign",
        "linebreak",
        "mathvariant=\"b",
        "width\"",
        "=\"+",
        "<mo><",
        "<mi><",
        "equations",
    ];
    assert_eq!(
        outside.iter().find(|part| html.contains(**part)),
        None,
        "{html}"
    );
}

#[test]
fn every_added_command_is_typeset() {
    let mut table = katex::macro_expander::MacroMap::default();
    commands::define_macros(&mut table);
    let uses: Vec<String> = table
        .keys()
        .filter(|name| name.starts_with('\\'))
        .map(|name| format!("{name}{{1em}}{{1em}}{{1em}}"))
        .collect();
    let uses: Vec<&str> = uses.iter().map(String::as_str).collect();
    for (latex, outcome) in uses.iter().zip(page(&uses)) {
        assert!(
            outcome.is_ok_and(|typeset| !typeset.html.contains('\\')),
            "{latex}"
        );
    }
    for name in ["multline", "flalign*", "eqnarray"] {
        assert_eq!(
            html(&format!(r"\begin{{{name}}} a \\ b \end{{{name}}}"))
                .matches("<mtr")
                .count(),
            2
        );
    }
}

#[test]
fn what_mathjax_lets_pass_is_typeset() {
    let formulas = [
        r"\text{a_b & m^2 \mu m $c^d$} e^f \mu",
        r"x_\min + y^\sqrt2",
        r"\hat\mathbf{x} \hat y^2 \dot{ab}",
    ];
    assert_eq!(
        words(&formulas),
        ["a_b & m^2 µm c^de^fμ", "xmin +y^√2", "x^y^^2ab˙"]
    );
    assert_eq!(
        one(r"\text{by \eqref{a_b}}").unwrap().references[0].label,
        "a_b"
    );
}

#[test]
fn a_macro_lasts_until_it_is_defined_again() {
    let formulas = [
        r"{\newcommand{\R}{r}} \def\pair(#1,#2){#2#1} \newcommand\pow[2][2]{#2^#1} \DeclareMathOperator*{\rot}{curl}",
        r"\R \pair(a,b) \pow{x} \pow[n]{y} \half{z}",
        r"\providecommand{\R}{t} \edef\old{\R} \newcommand{\R}{s} \R \old \rot B",
    ];
    assert_eq!(words(&formulas), ["", "rbax^2y^nz/2", "srcurl B"]);
    assert_eq!(html(formulas[0]), "");
    assert_eq!(words(&[r"\let\a=\alpha", r"\a \text{\a}"]), ["", "αα"]);
    assert!(one(r"\broken").unwrap_err().contains("docsite.json"));
}

#[test]
fn labelled_equations_count_from_one_and_a_tag_takes_no_number() {
    let formulas = [
        r"a \label{a}",
        "b",
        r"\begin{align} c \label{c} \\ d \\ e \tag{E} \label{e} \\ f \label{f} \end{align}",
    ];
    let typeset: Vec<Typeset> = page(&formulas).into_iter().map(Result::unwrap).collect();
    let labels = typeset.iter().flat_map(|typeset| &typeset.labels);
    let labels: Vec<String> = labels
        .map(|label| format!("{}{}", label.name, label.number))
        .collect();
    assert_eq!(labels, ["a1", "c2", "eE", "f3"]);
    assert_eq!(typeset[2].html.matches("class=\"number\"").count(), 3);
    assert!(one(r"a \tag{1} \tag{2}").is_err());
}

#[test]
fn a_formula_reads_on_one_line() {
    let formulas = [
        r"\frac{1}{2} = h^2",
        r"T < 2\pi\sqrt{\frac{L}{g}} + x^{n-1}",
        r"f'(x)",
    ];
    assert_eq!(words(&formulas), ["1/2=h^2", "T<2π√(L/g)+x^(n−1)", "f′(x)"]);
}

#[test]
fn a_formula_without_bounds_is_an_error() {
    let deep = format!("{}x{}", "{".repeat(5000), "}".repeat(5000));
    let endless = [
        r"\def\a{\a}\a",
        r"\def\a{\a\a}\a",
        r"\def\a#1{\a{#1#1}}\a x",
        r"\def\a{{\a}}\a",
        r"\def\a{\bf\bf\bf\bf\bf\bf\bf\bf\bf\a}\a",
    ];
    for latex in endless {
        assert!(one(latex).unwrap_err().contains("without end"), "{latex}");
    }
    for latex in [
        &deep,
        &"x".repeat(20_000),
        r"\frac{a%",
        &r"\left(".repeat(2000),
        &r"\tiny".repeat(300),
    ] {
        assert!(one(latex).is_err());
    }
}

#[test]
fn any_run_of_tokens_is_typeset_or_refused() {
    let tokens: Vec<&str> = r"{ } { } x ^ _ & \\ ' # 1 [ ] \frac \left( \right) \begin{align} \end{align} \label{a} \tag{b} \eqref{c} \def\a \a
        \newcommand \sin \overset \hat \text \mathrel \operatorname \quad \color{red} \not \bf \mathop \underline \over"
        .split_whitespace()
        .collect();
    let formula = |seed: u64| {
        let picks = xxhash_rust::xxh3::xxh3_64(&seed.to_le_bytes()).to_le_bytes();
        picks[..1 + seed as usize % 6]
            .iter()
            .map(|pick| tokens[usize::from(*pick) % tokens.len()])
            .collect::<Vec<_>>()
            .join(" ")
    };
    let formulas: Vec<String> = (0..4000).map(formula).collect();
    let outcomes = page(&formulas.iter().map(String::as_str).collect::<Vec<_>>());
    assert!(outcomes.iter().flatten().count() > 400);
    for (latex, outcome) in formulas.iter().zip(outcomes) {
        assert!(
            !outcome.is_ok_and(|typeset| typeset.html.contains('\\')),
            "{latex}"
        );
    }
}
