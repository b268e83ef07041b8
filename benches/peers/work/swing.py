"""Prints how far the bobs have swung after a few steps, and the seconds that many steps take."""

import sys
import time

import jax
import jax.numpy as jnp

few, many = map(int, sys.argv[1:])
reach = jnp.linspace(0.25, 2, 65536)
# An array for each axis is quicker than one of vectors.
start = (reach * jnp.sin(0.05), reach * -jnp.cos(0.05), jnp.zeros_like(reach))
DROP = (0, -9.80665e-6, 0)


def step(state, _):
    now, was = state
    free = [here + (here - there) + drop for here, there, drop in zip(now, was, DROP)]
    scale = reach / jnp.sqrt(sum(part * part for part in free))
    return (tuple(part * scale for part in free), now), None


def swing(places, steps):
    return jax.lax.scan(step, (places, places), length=steps, unroll=8)[0][0]


print(jnp.mean(start[0] - swing(start, few)[0]))
compiled = jax.jit(swing, static_argnums=1).lower(start, many).compile()
began = time.perf_counter()
jax.block_until_ready(compiled(start))
print(time.perf_counter() - began)
