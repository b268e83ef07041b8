// What GLSL means where WGSL means something else, or has no such thing.

struct Pair { float a; vec2 b; };

bool counted(inout int calls, bool answer) { calls++; return answer; }

ivec4 short_circuits(bool yes) {
    ivec4 calls = ivec4(0);
    bool a = !yes && counted(calls.x, true);
    bool b = yes || counted(calls.y, true);
    if (yes && counted(calls.z, false) && counted(calls.z, true) || counted(calls.w, true) || calls.w++ > 0) calls.w += 10;
    return calls;
}

vec2 one_arm(bool yes) {
    vec2 v = vec2(0.0);
    float unused = yes ? v.x++ : v.y++;
    return v;
}

void swap(inout vec2 v) { v = v.yx; }
void add_into(float x, inout float sum) { sum += x; sum += x; x = 0.0; }
void two(out float first, out float second) { first = 1.0; second = 2.0; }
void both(inout float a, inout float b) { a += 1.0; b += a; }

vec4 through_parts(vec4 v) {
    swap(v.xz);
    add_into(v.w, v.w);
    two(v[1], v.x);
    return v;
}

float shared_total;
void raise(inout float x) { x += 1.0; x += shared_total; }
float copied_in(float start) { shared_total = start; raise(shared_total); return shared_total; }

float fresh_locals(int turns) {
    float total = 0.0;
    for (int i = 0; i < turns; i++) {
        float own = 1.0;
        own += float(i);
        if (i == 1) continue;
        total += own;
    }
    return total;
}

int at_least_once(int n) {
    int turns = 0;
    do { turns++; if (turns == 2) continue; } while (turns < n);
    return turns;
}

int switched(int n) {
    int r = 0;
    switch (n) { case 0: case 1: r = 10; break; default: r = 30; break; case 2: r = 20; }
    return r;
}

int falls_through(int n) {
    int r = 0;
    switch (n) { case 0: r += 1; case 1: r += 10; break; case 2: r += 100; default: r += 1000; }
    return r;
}

int leaves_early(int n) {
    for (int i = 0; i < 3; i++) {
        switch (n + i) {
            case 0: { if (i == 0) break; return -1; }
            case 1: continue;
            case 2: switch (i) { case 2: return 22; default: return 20; }
        }
        n += 10 * i;
    }
    return n;
}

vec4 remainders(float x) { return vec4(mod(x, 3.0), mod(vec2(x, -x), -3.0), fract(x)); }
ivec3 wholes(int n) { return ivec3(n / 2, n % 4, int(-2.75)); }
vec2 row_times(vec2 v) { v *= mat2(1.0, 2.0, 3.0, 4.0); return v; }
mat2 matrices(mat3 m) { return -(mat2(m) + 1.0) / 2.0 + mat2(3.0); }
mat3 widened(mat2 m) { return mat3(m); }
mat2 inverted(mat2 m) { return inverse(m); }
mat3 inverted(mat3 m) { return inverse(m); }
mat4 inverted(mat4 m) { return inverse(m); }
mat2x3 outer(vec3 c, vec2 r) { return outerProduct(c, r); }
mat2 each_times(mat2 m) { return matrixCompMult(m, m); }
bvec4 compared(vec2 a, vec2 b) { return bvec4(a == b, a != b, any(equal(a, b)), (a.x == b.x) ^^ (a.y == b.y)); }
bvec2 matrices_compared(mat2 a, mat2 b) { return bvec2(a == b, a != b); }
mat2 from_scalars(mat2 m) { m++; return 12.0 / m + (1.0 - m); }
ivec4 of_bits(int n) { return ivec4(n >> 1u, findMSB(n), 010 + 0x10, sign(n) * abs(n) & ~1); }
vec2 converted(bool b) { return vec2(b ? 1 : 0.5, int(b) + int(bool(0.25))); }
bvec2 not_finite(float x) { return bvec2(isnan(sqrt(x)), isinf(1.0 / (x + 1.0))); }
vec3 chosen(vec3 a, vec3 b) { return mix(a, b, lessThan(a, b)); }
vec4 spread(vec2 v) { return vec4(step(0.5, v), clamp(v, 0.25, 0.5)); }
float falling_edge(float x) { return smoothstep(1.0, 0.0, x); }
float crossed_clamp(float x) { return min(max(x, 1.0), 0.0) + atan(x, -1.0); }
vec3 from_wholes(int n) { return vec3(pow(2, n), max(n, 0.5), sqrt(n)); }
vec4 swizzles(vec4 v) { v.wzyx.st = v.xy; v.xy += v.yx; return v; }
float length_of_array() { float a[TAPS]; a[TAPS - 1] = 2.0; return float(a.length()) * a[2]; }
vec2 steps(float x) { int i = 0; float a[2]; a[i++] = x; a[i++] = ++x; return vec2(a[0], a[1]); }

vec2 split(float x) { float whole; float part = modf(x, whole); return vec2(whole, part); }
float chained(float x) { float a, b = 2.0; a = b = x + b; return a * b; }
vec2 constant_ends(float x) { const float big = 1.0 / 3.0; return vec2(big * x, float(x > 1.0)); }

float kind(float x) { return 1.0; }
float kind(int x) { return 2.0; }
float kind(uint x) { return 3.0; }
float kind(vec2 x) { return 4.0; }
float kind(Pair x) { return 5.0; }
vec4 kinds() { return vec4(kind(1.0), kind(1), kind(1u), kind(ivec2(1))); }

float round(float x) { return floor(x) + 100.0; }
float own_round(float x) { return round(x); }

uniform float u_time;
const mat2 UNDO = inverse(mat2(2.0, 0.0, 0.0, 4.0));
const float ODD[] = float[](1.0, 3.0, 5.0);
float elapsed = u_time * UNDO[1][1], later = elapsed + ODD[2];
float since_start(float elapsed) { later += elapsed; return later; }

struct Tap { float sample; };
float centroid(Tap flat) { float sample = flat.sample; for (;;) { if (sample > 3.0) return sample; sample *= 2.0; } }
