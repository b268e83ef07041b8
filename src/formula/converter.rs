//! Runs KaTeX on the formulas of one page.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::LazyLock;

use katex::dom_tree::HtmlDomNode;
use katex::types::ParseErrorKind;
use katex::{KatexContext, OutputFormat, ParseError, Settings, TrustSetting};

use super::macros::Macros;
use super::tree::{DEEPEST, Element, TOO_DEEP};
use super::{Mode, builders, commands};

const LONGEST: usize = 16 << 10;
/// KaTeX counts its own macros too, several for one `\quad`. The author's have a tighter limit in `macros`.
const MOST_EXPANSIONS: usize = 100_000;

static CONTEXT: LazyLock<KatexContext> = LazyLock::new(|| {
    let mut context = KatexContext::default();
    commands::define_functions(&mut context);
    commands::define_environments(&mut context);
    commands::allow_bare_arguments(&mut context);
    builders::replace(&mut context);
    context
});

pub struct Converter {
    settings: Settings,
    macros: Macros,
}

impl Converter {
    pub fn new(project_macros: &[(String, String)]) -> Self {
        let mut settings = Settings::builder()
            .output(OutputFormat::Mathml)
            .global_group(true)
            .max_expand(MOST_EXPANSIONS)
            // KaTeX would print a command that it does not trust as it is written. `tree` checks addresses.
            .trust(TrustSetting::Bool(true))
            .build();
        let macros = Macros::default();
        macros.install(settings.macros.get_mut());
        commands::define_macros(settings.macros.get_mut());
        let mut converter = Self { settings, macros };
        converter
            .convert(commands::PREAMBLE, Mode::Inline)
            .expect("the preamble is well formed");
        for (name, body) in project_macros {
            converter.define(name, body);
        }
        converter
    }

    /// A macro with a mistake is an error wherever it is used.
    fn define(&mut self, name: &str, body: &str) {
        let last = (1..=9).rfind(|number| body.contains(&format!("#{number}")));
        let parameters: String = (1..=last.unwrap_or(0))
            .map(|number| format!("#{number}"))
            .collect();
        if let Err(cause) =
            self.convert(&format!("\\def{name}{parameters}{{{body}}}"), Mode::Inline)
        {
            let broken = self
                .macros
                .broken(format!("`{name}` in docsite.json has a mistake: {cause}"));
            self.settings
                .macros
                .get_mut()
                .insert(name.to_owned(), broken);
        }
    }

    /// The formula's `math` element, in MathML 3.
    pub fn convert(&mut self, latex: &str, mode: Mode) -> Result<Element, String> {
        if latex.len() > LONGEST {
            return Err(format!(
                "it is longer than the limit of {} KiB",
                LONGEST >> 10
            ));
        }
        if depth_of_braces(latex) > DEEPEST {
            return Err(TOO_DEEP.into());
        }
        let built = catch_unwind(AssertUnwindSafe(|| self.build(latex, mode)));
        self.macros.finish_formula()?;
        let built = built.map_err(|_| "it is malformed")?;
        match built.map_err(|error| explain(&error))? {
            Some(HtmlDomNode::MathML(math)) => Element::of_formula(math),
            _ => unreachable!("KaTeX was asked for MathML alone"),
        }
    }

    fn build(&mut self, latex: &str, mode: Mode) -> Result<Option<HtmlDomNode>, ParseError> {
        // Notebooks hold `align` and `\tag` between single dollars, which KaTeX parses only in a display.
        self.settings.display_mode = true;
        let parsed = katex::parse(&CONTEXT, latex, &self.settings)?;
        self.settings.display_mode = mode == Mode::Display;
        let mut span = katex::build_tree::build_tree(&CONTEXT, &parsed, "", &self.settings)?;
        Ok(span.children.pop())
    }
}

fn depth_of_braces(latex: &str) -> usize {
    let depths = latex.bytes().scan(0usize, |depth, byte| {
        match byte {
            b'{' => *depth += 1,
            b'}' => *depth = depth.saturating_sub(1),
            _ => {}
        }
        Some(*depth)
    });
    depths.max().unwrap_or(0)
}

fn explain(error: &ParseError) -> String {
    match &*error.kind {
        ParseErrorKind::UndefinedControlSequence { name } => {
            format!("`{name}` is not a known command")
        }
        ParseErrorKind::MacroTooManyExpansions => "its macros expand without end".into(),
        kind => {
            let message = kind.to_string().replace("'EOF'", "the formula's end");
            let mut letters = message.chars();
            letters
                .next()
                .into_iter()
                .flat_map(char::to_lowercase)
                .chain(letters)
                .collect()
        }
    }
}
