use super::*;
use crate::shader::{Stage, namespace};

#[test]
fn an_item_has_its_comment_signature_and_callees() {
    let library = one(
        "m/a.wgsl",
        "// Not this.\n\n/// Doubles.\n///\n///     indented\n#ifndef NEVER\n@must_use\n\
         fn twice(\n  x: f32,\n) -> f32 { return 2.0 * x; } // Nor this.\n#endif\n\
         /**\n * Paints.\n */\n@fragment fn paint(@location(0) x: f32) -> @location(0) f32 { return twice(x); }",
    );
    let twice = library.item("twice");
    assert_eq!(twice.comment, "Doubles.\n\n    indented");
    assert_eq!(twice.signature, "fn twice(x: f32) -> f32");
    let paint = library.item("paint");
    assert_eq!(paint.comment, "Paints.");
    assert_eq!(paint.signature, "fn paint(x: f32) -> f32");
    assert_eq!(paint.stage, Some(Stage::Fragment));
    assert_eq!(paint.callees, [twice.declaration.name_span]);
}

#[test]
fn an_example_gives_the_fields_that_are_read() {
    let library = Library::of(&[
        (
            "m/a.wgsl",
            "#include \"ray.inc\"\nstruct View { unused: f32, size: vec2u }\nstruct Hit { t: f32, spare: f32 }\n\
             @group(0) @binding(0) var<uniform> view: View;\n\
             fn f(hit: Hit, ray: Ray) -> f32 { return hit.t * ray.reach * f32(view.size.x); }",
        ),
        ("m/ray.inc", "struct Ray { reach: f32 }"),
    ]);
    assert_eq!(
        library.item("f").call.unwrap().unwrap().call("f"),
        "f(m.a.Hit(t = 0.5), ray.reach = 0.25, view.size = vector(1u, 1u))"
    );
}

#[test]
fn any_path_has_a_namespace() {
    assert_eq!(
        namespace("post-fx/2d/film.grain.wgsl"),
        "post_fx._2d.film_grain"
    );
}
