//! Turns OpenGL's GLSL into the Vulkan kind that naga reads.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use super::flow;
use super::split::length_of_qualifiers;
use crate::shader::Kind;
use crate::shader::text::token::{Token, TokenKind, after_group, comma_separated, is_at, made_up};
use crate::shader::unit::Definition;

/// Vulkan keeps textures and samplers apart, so every `sampler2D` is a texture that is read through this.
pub const LINEAR_SAMPLER: &str = "docsite_linear";

/// The combined type, such as `sampler2D`, of each name that has one.
pub type Samplers = HashMap<Arc<str>, Arc<str>>;

pub fn samplers(tokens: &[Token]) -> impl Iterator<Item = (Arc<str>, Arc<str>)> {
    let declared = tokens.windows(2);
    let declared = declared.filter(|pair| texture_type(&pair[0]).is_some() && pair[1].is_word());
    declared.map(|pair| (pair[1].text.clone(), pair[0].text.clone()))
}

/// `texture2D` for `sampler2D`, and so on.
fn texture_type(word: &Token) -> Option<String> {
    let (kind, shape) = word.text.split_once("sampler")?;
    let is_combined = ["", "i", "u"].contains(&kind)
        && ["1D", "2D", "3D", "Cube", "2DArray", "CubeArray"].contains(&shape);
    is_combined.then(|| format!("{kind}texture{shape}"))
}

/// Today's name of a function that reads a texture.
fn texture_function(word: &Token) -> Option<String> {
    if word.text.starts_with("texelFetch") {
        return Some(word.text.to_string());
    }
    let rest = word.text.strip_prefix("texture")?;
    let shapes = ["1D", "2D", "3D", "Cube", ""];
    let rest = shapes.iter().find_map(|shape| rest.strip_prefix(shape))?;
    Some(format!("texture{}", rest.trim_end_matches("EXT")))
}

/// `position` tells the definition's binding from all others.
pub fn for_naga(
    definition: &mut Definition,
    position: usize,
    globals: &Samplers,
    functions: &HashSet<Arc<str>>,
) {
    let Some((kind, name)) = &mut definition.declares else {
        return;
    };
    let tokens = &mut definition.tokens;
    if *kind == Kind::Variable {
        declare_variable(tokens, name, position);
    }
    if *kind == Kind::Function {
        let body = after_group(tokens, *name + 1);
        let mut at = 0;
        tokens.retain(|token| {
            at += 1;
            !((*name + 1..body).contains(&(at - 1)) && token.is("const"))
        });
        separate_samplers(tokens, globals, functions);
        flow::refuse_repeated_effects(tokens);
        flow::short_circuit(tokens, functions);
        flow::test_after_continue(tokens);
        flow::unfold_switches(tokens);
        flow::end_with_return(tokens, *name);
    }
    for at in 0..tokens.len() {
        if let Some(texture) = texture_type(&tokens[at]).filter(|_| !is_at(tokens, at + 1, "(")) {
            tokens[at] = tokens[at].renamed(texture);
        }
    }
}

/// A resource gets a binding of its own. Any other variable becomes a private one.
fn declare_variable(tokens: &mut Vec<Token>, name: &mut usize, position: usize) {
    let length = length_of_qualifiers(tokens).min(*name);
    let has = |word| tokens[..length].iter().any(|token| token.is(word));
    let place = tokens[*name].span;
    let ty = &tokens[length].text;
    let is_opaque = has("uniform") && ["sampler", "texture"].iter().any(|word| ty.contains(word));
    let binding = format!("set = 0, binding = {position}");
    let qualifiers = match () {
        _ if has("buffer") && has("readonly") => {
            format!("layout(std430, {binding}) readonly buffer")
        }
        _ if has("buffer") => format!("layout(std430, {binding}) buffer"),
        _ if has("shared") => "shared".into(),
        _ if is_opaque => format!("layout({binding}) uniform"),
        _ if ty.contains("image") && has("uniform") => return,
        _ => String::new(),
    };
    let mut head = made_up(&qualifiers, place);
    if has("buffer") && !is_at(tokens, length + 1, "{") {
        // One field of a block that has no instance.
        head.extend(made_up(&format!("docsite_block{position} {{"), place));
        tokens.extend(made_up("};", place));
    }
    *name = *name - length + head.len();
    tokens.splice(..length, head);
}

fn separate_samplers(tokens: &mut Vec<Token>, globals: &Samplers, functions: &HashSet<Arc<str>>) {
    let own: Samplers = samplers(tokens).collect();
    for at in (0..tokens.len()).rev() {
        let function = texture_function(&tokens[at]);
        let is_built_in = is_at(tokens, at + 1, "(") && !functions.contains(&tokens[at].text);
        let Some(function) = function.filter(|_| is_built_in) else {
            continue;
        };
        let first = (at + 2..tokens.len()).find(|&first| !tokens[first].is("("));
        let Some(first) = first else {
            continue;
        };
        let texture = &tokens[first];
        if let Some(ty) = own.get(&texture.text).or(globals.get(&texture.text)) {
            let combined = format!("{ty}({}, {LINEAR_SAMPLER})", texture.text);
            let combined = made_up(&combined, texture.span);
            tokens.splice(first..=first, combined);
            tokens[at] = tokens[at].renamed(function);
        }
    }
}

/// Fills in each `[]` whose length follows from a list of elements, which naga does not count.
pub fn with_array_lengths(tokens: &[Token]) -> Vec<Token> {
    let mut filled = Vec::with_capacity(tokens.len());
    for (at, token) in tokens.iter().enumerate() {
        filled.push(token.clone());
        if !token.is("[") || !is_at(tokens, at + 1, "]") {
            continue;
        }
        // Past `name = type[]`, or any end of that.
        let leads_on = |next: &Token| {
            next.is_word() || next.kind == TokenKind::Number || next.is_any(&["=", "[", "]"])
        };
        let open = at
            + 2
            + tokens[at + 2..]
                .iter()
                .take(6)
                .take_while(|next| leads_on(next))
                .count();
        let is_list = (is_at(tokens, open, "(") && tokens[open - 1].is("]"))
            || (is_at(tokens, open, "{") && tokens[open - 1].is("="));
        if is_list && let Some(list) = tokens.get(open + 1..after_group(tokens, open) - 1) {
            let length = comma_separated(list)
                .filter(|element| !element.is_empty())
                .count();
            filled.extend(made_up(&length.to_string(), token.span));
        }
    }
    filled
}

/// A function with no more than its signature, so that calls still pick it among its overloads.
pub fn stub(tokens: &[Token], name: usize) -> Vec<Token> {
    let place = tokens[name].span;
    let mut stub = tokens[..after_group(tokens, name + 1)].to_vec();
    stub.extend(made_up("{", place));
    if !tokens[0].is("void") {
        stub.extend_from_slice(&tokens[..name]);
        stub.extend(made_up(flow::RETURN_OF_NOTHING, place));
    }
    stub.extend(made_up("}", place));
    stub
}
