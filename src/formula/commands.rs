//! What papers and notebooks use and KaTeX lacks: labels, and some commands of amsmath, MathJax and unicode-math.

use std::sync::Arc;

use katex::define_environment::{EnvContext, EnvSpec};
use katex::define_function::{FunctionContext, FunctionDefSpec, FunctionPropSpec};
use katex::macro_expander::MacroMap;
use katex::macros::{MacroContextInterface, MacroDefinition, MacroExpansion, MacroExpansionResult};
use katex::parser::parse_node::{AlignSpec, NodeType, ParseNode, ParseNodeHtml};
use katex::types::{ArgType, Mode, Token};
use katex::{KatexContext, ParseError};

use super::tree::marker;

/// Definitions whose parameters have delimiters.
pub const PREAMBLE: &str = r"\def\buildrel#1\over#2{\stackrel{#1}{#2}}";

/// Names, without their backslash, and the body that they share.
const MACROS: &[(&str, &str)] = &[
    ("tag", r"\@ifstar\tag@bare\tag@parenthesised"),
    // Every definition is global.
    ("global long", ""),
    // KaTeX's own write to the terminal.
    ("message errmessage show require", r"\@firstoftwo{}{#1}"),
    ("hdots", r"\ldots"),
    ("qed", r"\square"),
    ("hfill", r"\quad"),
    ("upmu textmu", r"\text{µ}"),
    ("mbox", r"\text{#1}"),
    ("ensuremath", r"\TextOrMath{$#1$}{#1}"),
    ("displaylines", r"\begin{gathered}#1\end{gathered}"),
    ("cancelto", r"\cancel{#2}^{#1}"),
    ("sideset", r"\mathop{{}#1{#3}#2}"),
    ("strut", r"\rule[-0.3em]{0em}{1em}"),
    ("Space", r"\hspace{#1}\rule[-#3]{0em}{#2}"),
    ("sgn", r"\operatorname{sgn}"),
    ("reflectbox", r"\htmlClass{mirrored}{\text{#1}}"),
    ("mathreflectbox", r"\htmlClass{mirrored}{#1}"),
    // KaTeX's own have no MathML.
    ("overlinesegment", r"\overline{#1}"),
    ("underlinesegment", r"\underline{#1}"),
    ("wideparen overparen", r"\overgroup{#1}"),
    ("underparen", r"\undergroup{#1}"),
    ("idotsin idotsint", r"\int\cdots\int"),
    ("with", r"\mathbin{\&}"),
    ("symbf symbfup mathbfup", r"\mathbf{#1}"),
    ("symbfit mathbfit", r"\boldsymbol{#1}"),
    ("symrm symup mathup", r"\mathrm{#1}"),
    ("symit", r"\mathit{#1}"),
    ("symnormal", r"\mathnormal{#1}"),
    ("symcal", r"\mathcal{#1}"),
    ("symfrak", r"\mathfrak{#1}"),
    ("symtt", r"\mathtt{#1}"),
    ("symbb symbbit mathbbit mathbbm mathds", r"\mathbb{#1}"),
    ("symsf symsfup mathsfup", r"\mathsf{#1}"),
    ("symsfit", r"\mathsfit{#1}"),
    ("symbfcal mathbfcal", r"\pmb{\mathcal{#1}}"),
    ("symbffrak mathbffrak", r"\pmb{\mathfrak{#1}}"),
    ("symbfsfup mathbfsfup", r"\pmb{\mathsf{#1}}"),
    ("symbfsfit mathbfsfit", r"\pmb{\mathsfit{#1}}"),
];

/// For each class of TeX, names that are each followed by their sign. A browser knows which signs are large operators.
const SYMBOLS: &[(&str, &str)] = &[
    (
        "mathord",
        "Angstrom Å iddots ⋰ ballotx ✗ Bot ⫫ cent ¢ euro € varclubsuit ♧ vardiamondsuit ♦ varheartsuit ♥ \
         varspadesuit ♤ female ♀ male ♂ astrosun ☉ sun ☼ leftmoon ☾ rightmoon ☽ smiley ☺ Earth ⊕ standardstate ⦵ \
         permil ‰ QED ∎ lightning ↯ diameter ⌀ dprime ″ trprime ‴ qprime ⁗ backdprime ‶ backtrprime ‷",
    ),
    (
        "mathbin",
        "leftouterjoin ⟕ rightouterjoin ⟖ fullouterjoin ⟗ concavediamond ⟡ concavediamondtickleft ⟢ \
         concavediamondtickright ⟣ whitesquaretickleft ⟤ whitesquaretickright ⟥ sslash ⫽ parr ⅋ circledvert ⦶ \
         blackhourglass ⧗ hourglass ⧖ circlehbar ⦵ operp ⦹ boxast ⧆ boxbox ⧈ boxcircle ⧇ Otimes ⨷ otimeshat ⨶ \
         triangletimes ⨻ triangleminus ⨺ triangleplus ⨹ lozengeminus ⟠ obar ⌽ obslash ⦸ odiv ⨸ circledequal ⊜ \
         ogreaterthan ⧁ olessthan ⧀ circledparallel ⦷",
    ),
    (
        "mathrel",
        "mapsfrom ↤ strictif ⥽ strictfi ⥼ leftmodels ⫤ sincoh ⌣ coh ⌢ scoh ⌢ eqdef ≝ stareq ≛ measeq ≞ arceq ≘ backcong ≌ \
         multimapboth ⧟ multimapinv ⟜ Perp ⫫ questeq ≟ Dash ⊫ veeeq ≚ eqeq ⩵ wedgeq ≙ nsubset ⊄ nsupset ⊅",
    ),
    (
        "mathop",
        "bigsqcap ⨅ bigtimes ⨉ iiiint ⨌ intcap ⨙ intcup ⨚ varointclockwise ∲ intclockwise ∱ pointint ⨕ rppolint ⨒ \
         scpolint ⨓ intlarhk ⨗ sqint ⨖ intx ⨘ intbar ⨍ intBar ⨎ fint ⨏",
    ),
];

/// What stands for itself in `\text{max_speed}` and `\text{\mu m}`, as it does for MathJax, and how KaTeX spells it there.
const IN_TEXT: &str = r"_ \_ & \& ^ \textasciicircum \alpha α \beta β \gamma γ \delta δ \theta θ \lambda λ \mu µ \pi π \sigma σ \omega ω \Delta Δ \Omega Ω";

fn define_in_text(table: &mut MacroMap) {
    let words: Vec<&'static str> = IN_TEXT.split(' ').collect();
    for &[name, body] in words.as_chunks().0 {
        let expand = move |input: &mut dyn MacroContextInterface<'_>| {
            let itself = Token {
                noexpand: Some(true),
                ..Token::new(name, None)
            };
            Ok(match input.mode() {
                Mode::Text => MacroExpansionResult::String(body.to_owned()),
                Mode::Math => MacroExpansionResult::Expansion(MacroExpansion {
                    tokens: vec![itself],
                    ..MacroExpansion::default()
                }),
            })
        };
        table.insert(name.to_owned(), MacroDefinition::Function(Arc::new(expand)));
    }
}

/// Lets `x_\min`, `x^\hat{a}` and `\hat\mathbf{x}` go without braces, as MathJax does.
pub fn allow_bare_arguments(context: &mut KatexContext) {
    use NodeType::{Accent, Op, OperatorName, Overline, Sqrt};
    for function in context.functions.values_mut() {
        if matches!(
            function.node_type,
            Some(Accent | Op | OperatorName | Overline | Sqrt)
        ) && !function.allowed_in_text
        {
            let function = Arc::make_mut(function);
            function.allowed_in_argument = true;
            if function.node_type == Some(Accent) {
                function.arg_types = Some(vec![ArgType::Primitive]);
            }
        }
    }
}

pub fn define_macros(table: &mut MacroMap) {
    define_in_text(table);
    for (names, body) in MACROS {
        for name in names.split(' ') {
            table.insert(format!("\\{name}"), MacroDefinition::StaticStr(body));
        }
    }
    for (class, symbols) in SYMBOLS {
        let words: Vec<&str> = symbols.split(' ').collect();
        for [name, sign] in words.as_chunks().0 {
            let body = match *class {
                "mathop" => format!("\\mathop{{\\mathrel{{{sign}}}}}"),
                _ => format!("\\{class}{{{sign}}}"),
            };
            table.insert(format!("\\{name}"), MacroDefinition::String(body));
        }
    }
}

/// Each of these commands leaves a marker in the formula, for `numbering` and the page to act on.
pub fn define_functions(context: &mut KatexContext) {
    let by_name = [r"\label", r"\eqref", r"\ref"];
    let tags = [r"\tag@bare", r"\tag@parenthesised"];
    let text = ArgType::Mode(Mode::Text);
    for (names, argument) in [(&by_name[..], ArgType::Raw), (&tags[..], text)] {
        context.define_function(FunctionDefSpec {
            node_type: None,
            names,
            props: FunctionPropSpec {
                num_args: 1,
                arg_types: Some(vec![argument]),
                allowed_in_text: true,
                allowed_in_argument: true,
                ..FunctionPropSpec::default()
            },
            handler: Some(parse_marker),
            html_builder: None,
            mathml_builder: None,
        });
    }
}

fn parse_marker(
    call: FunctionContext<'_, '_, '_>,
    arguments: Vec<ParseNode>,
    _: Vec<Option<ParseNode>>,
) -> Result<ParseNode, ParseError> {
    let key = match call.func_name {
        r"\label" => marker::LABEL,
        r"\eqref" => marker::EQREF,
        r"\ref" => marker::REF,
        r"\tag@bare" => marker::BARE_TAG,
        _ => marker::TAG,
    };
    let (value, body) = match &arguments[..] {
        [ParseNode::Raw(name)] => (name.string.trim().replace("\\_", "_"), Vec::new()),
        _ => (String::new(), arguments),
    };
    let attributes = [(key.to_owned(), value)].into_iter().collect();
    Ok(ParseNode::Html(ParseNodeHtml {
        mode: call.parser.mode,
        loc: None,
        attributes,
        body,
    }))
}

pub fn define_environments(context: &mut KatexContext) {
    let like = |name: &str| EnvSpec::clone(&context.environments[name]);
    let added = [
        ("multline", like("gather")),
        ("flalign", like("align")),
        (
            "eqnarray",
            EnvSpec {
                handler: parse_eqnarray,
                ..like("gather")
            },
        ),
    ];
    for (name, spec) in added {
        context
            .environments
            .insert(format!("{name}*"), spec.clone().into());
        context.environments.insert(name.to_owned(), spec.into());
    }
}

/// It is `gather` with three columns.
fn parse_eqnarray(
    call: EnvContext<'_, '_>,
    arguments: Vec<ParseNode>,
    optional: Vec<Option<ParseNode>>,
) -> Result<ParseNode, ParseError> {
    let gather = call.parser.ctx.environments["gather"].handler;
    let mut parsed = gather(call, arguments, optional)?;
    if let ParseNode::Array(array) = &mut parsed {
        let column = |align: &str| AlignSpec::Align {
            align: align.to_owned(),
            pregap: None,
            postgap: None,
        };
        array.cols = Some(["r", "c", "l"].map(column).into());
    }
    Ok(parsed)
}
