import package::state::draw;

struct Varyings { @builtin(position) clip: vec4f, @location(0) instance: u32 }

@vertex
fn place(@builtin(instance_index) instance: u32, @location(0) at: vec2f) -> Varyings {
    return Varyings(vec4f(at, 0.0, 1.0), instance + draw());
}

@fragment
fn paint(in: Varyings) -> @location(0) vec4f {
    @if(DIM) return in.clip / 2.0;
    @else return in.clip * f32(constants::TAPS);
}
