"""Each knot sums the pulls of its threads, whose far ends are listed once."""

import numpy as np
from numba import float32, prange

from particles import compiled, report

SIDE = 256
STEP = float32(0.002)

grid = np.arange(SIDE * SIDE, dtype=np.uint32).reshape(SIDE, SIDE)
one_end = np.concatenate([grid[:, :-1].ravel(), grid[:-1].ravel()])
other_end = np.concatenate([grid[:, 1:].ravel(), grid[1:].ravel()])
near_ends = np.concatenate([one_end, other_end])
FAR_ENDS = np.concatenate([other_end, one_end])[near_ends.argsort(kind="stable")]
STARTS = np.concatenate([[0], np.bincount(near_ends).cumsum()]).astype(np.uint32)


@compiled
def advance(place, velocity, steps, starts, far_ends):
    for _ in range(steps):
        for knot in prange(len(place)):
            along_x = along_y = along_z = float32(0)
            for thread in range(starts[knot], starts[knot + 1]):
                far = far_ends[thread]
                dx, dy, dz = place[far, 0] - place[knot, 0], place[far, 1] - place[knot, 1], place[far, 2] - place[knot, 2]
                strain = float32(1) - float32(0.015) / np.sqrt(dx * dx + dy * dy + dz * dz)
                along_x += strain * dx
                along_y += strain * dy
                along_z += strain * dz
            velocity[knot, 0] += float32(1000) * STEP * along_x
            velocity[knot, 1] += float32(1000) * STEP * along_y
            velocity[knot, 2] += float32(1000) * STEP * along_z
        for knot in prange(len(place)):
            for axis in range(3):
                place[knot, axis] += velocity[knot, axis] * STEP


report(lambda place, velocity, steps: advance(place, velocity, steps, STARTS, FAR_ENDS))
