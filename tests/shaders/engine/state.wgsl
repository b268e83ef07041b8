#define_import_path fx::state

struct Fog { colour: vec3f, density: f32 }
struct View { eye: vec3f, turn: mat2x3f, fog: Fog, weights: array<vec4f, 2000> }
struct Ray { start: vec2f, bounces: u32, inside: bool }

const WEIGHTS = array(1.0, 2.0, 4.0);

@group(0) @binding(0) var<uniform> view: View;
var<immediate> push: vec2u;
var<private> draws: u32 = 5u;
override GAIN = 2.0;
override TWICE: f32 = 2.0 * GAIN;
override FLIP: bool;

fn draw() -> u32 { draws += 1u; return draws; }
fn fogged(depth: f32) -> vec3f { return view.fog.colour * view.fog.density * depth + view.eye + view.weights[7].xyz; }
fn turned(v: vec2f) -> vec3f { return view.turn * v; }
fn pushed(push: u32) -> u32 { return push + fx::state::push.y; }
fn gained(x: f32) -> f32 { return select(x, -x, FLIP) * TWICE; }
fn bump(count: ptr<private, u32>) { *count += 2u; }
fn bounce(ray: ptr<function, Ray>) -> bool { (*ray).bounces -= 1u; (*ray).start *= -1.0; return (*ray).inside; }
fn parts(x: f32) -> vec2f { let both = modf(x); return vec2f(both.whole, both.fract); }
fn above(v: vec3f) -> vec3<bool> { return v > vec3f(1.0); }

const SQUARES = array(0, 1, 4, 9, 16, 25, 36, 49, 64, 81, 100, 121, 144, 169, 196, 225);

fn from_tables(i: i32) -> vec4i {
    let primes = array(2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37, 41, 43, 47, 53);
    var filled: array<vec2i, 20>;
    filled[3] = vec2i(7, 8);
    var changed = SQUARES;
    changed[i] = -1;
    return vec4i(SQUARES[SQUARES[i]], primes[i], filled[i].y, changed[i] + changed[i + 1]);
}
