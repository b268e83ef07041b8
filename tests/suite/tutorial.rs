//! Follows `docs/tutorial.md` and `docs/guide.md` from an empty folder.
//!
//! A `console` block is run, and each line of output that it shows must appear; `…` stands for any text. Another block
//! belongs to the file that ends the sentence before it: a `diff` edits that file, a block after "Add" is appended to
//! it, and any other replaces it.

use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag};

use crate::common::Scratch;

#[test]
fn every_step_does_what_the_tutorial_says() {
    let (folder, commands) = follow(include_str!("../../docs/tutorial.md"));
    assert!(commands >= 8 && folder.exists("site/force/drag/live/index.html"));
}

#[test]
fn every_step_does_what_the_guide_says() {
    let (folder, commands) = follow(include_str!("../../docs/guide.md"));
    assert!(commands >= 8 && folder.exists("site/engine/fog/index.html"));
}

/// Gives the folder as it is left, and how many commands were run.
fn follow(tutorial: &str) -> (Scratch, usize) {
    let mut folder = Scratch::empty();
    let (mut events, mut paragraph, mut commands) =
        (Parser::new(tutorial).into_offset_iter(), "", 0);
    while let Some((event, range)) = events.next() {
        match event {
            Event::Start(Tag::Paragraph) => paragraph = tutorial[range].trim(),
            Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(language))) => {
                let Some((Event::Text(block), _)) = events.next() else {
                    panic!("an empty block")
                };
                let file = paragraph
                    .strip_suffix("`:")
                    .and_then(|text| text.rsplit('`').next());
                match (&*language, file) {
                    ("console", _) => {
                        for step in format!("\n{block}").split("\n$ ").skip(1) {
                            run(&mut folder, step);
                            commands += 1;
                        }
                    }
                    // These install docsite, or never end.
                    ("sh", _) => {}
                    ("diff", Some(file)) => {
                        let side = |mark| {
                            block
                                .lines()
                                .filter_map(|line| line.strip_prefix(mark))
                                .collect::<Vec<_>>()
                        };
                        folder.edit(file, &side('-').join("\n"), &side('+').join("\n"));
                    }
                    (_, Some(file)) if paragraph.contains("Add ") => {
                        folder.write(file, folder.read(file) + "\n" + &block)
                    }
                    (_, Some(file)) => folder.write(file, &*block),
                    (_, None) => panic!("no file is named before this block:\n{block}"),
                }
            }
            _ => {}
        }
    }
    (folder, commands)
}

fn run(folder: &mut Scratch, step: &str) {
    let mut lines = step.lines();
    let mut run = match lines
        .next()
        .unwrap()
        .split(' ')
        .collect::<Vec<_>>()
        .as_slice()
    {
        ["cd", name] => return folder.root.push(name),
        ["docsite", arguments @ ..] => folder.run(arguments),
        other => panic!("cannot run {other:?}"),
    };
    assert_eq!(
        run.status != 0,
        step.contains("\nfailed: "),
        "{step}\n{}",
        run.output()
    );
    for part in lines.flat_map(|line| line.split('…')) {
        run = run.says(part.trim());
    }
}
