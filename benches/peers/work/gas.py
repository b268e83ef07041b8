"""A list of cells, each a metre wide, that is sorted anew at every step."""

import numpy as np
from numba import float32, prange, uint32

from particles import compiled, report

WALL = float32(10)
STEP = float32(0.02)
# Two cells beyond each wall hold what has gone through it, and one more is always empty.
SIDE = 26
CELLS = SIDE**3


@compiled
def sort_into_cells(place):
    """Gives the particles in the order of their cells, and where each cell starts among them."""
    cell = np.zeros(len(place), np.uint32)
    for particle in prange(len(place)):
        for axis in range(3):
            along = min(max(int(place[particle, axis] + float32(SIDE / 2)), 1), SIDE - 2)
            cell[particle] = cell[particle] * SIDE + along
    starts = np.zeros(CELLS + 2, np.uint32)
    for own in cell:
        starts[own + 2] += 1
    for own in range(CELLS):
        starts[own + 2] += starts[own + 1]
    order = np.empty(len(place), np.uint32)
    for particle, own in enumerate(cell):
        order[starts[own + 1]] = particle
        starts[own + 1] += 1
    return order, starts


@compiled
def push(place, velocity, order, starts):
    axes = np.empty((3, len(place)), np.float32)
    for rank in prange(len(place)):
        for axis in range(3):
            axes[axis, rank] = place[order[rank], axis]
    for slab in prange(1, SIDE - 1):
        # The particles around a cell are laid side by side, where a loop over them is vectorised.
        room = starts[(slab + 2) * SIDE**2] - starts[(slab - 1) * SIDE**2]
        xs, ys, zs = np.empty(room, np.float32), np.empty(room, np.float32), np.empty(room, np.float32)
        for cell in range(slab * SIDE**2, (slab + 1) * SIDE**2):
            if starts[cell] == starts[cell + 1]:
                continue
            count = uint32(0)
            for column in range(9):
                middle = cell + (column // 3 - 1) * SIDE**2 + (column % 3 - 1) * SIDE
                for rank in range(starts[middle - 1], starts[middle + 2]):
                    xs[count], ys[count], zs[count] = axes[0, rank], axes[1, rank], axes[2, rank]
                    count += uint32(1)
            for rank in range(starts[cell], starts[cell + 1]):
                x, y, z = axes[0, rank], axes[1, rank], axes[2, rank]
                along_x = along_y = along_z = float32(0)
                for other in range(count):
                    dx, dy, dz = x - xs[other], y - ys[other], z - zs[other]
                    overlap = max(float32(1) - np.sqrt(dx * dx + dy * dy + dz * dz), float32(0))
                    along_x += overlap * overlap * dx
                    along_y += overlap * overlap * dy
                    along_z += overlap * overlap * dz
                velocity[order[rank], 0] += float32(10) * STEP * along_x
                velocity[order[rank], 1] += float32(10) * STEP * along_y
                velocity[order[rank], 2] += float32(10) * STEP * along_z


@compiled
def move(place, velocity):
    for part in prange(len(place)):
        velocity[part] += float32(400) * STEP * (min(max(place[part], -WALL), WALL) - place[part])
        place[part] += velocity[part] * STEP


def advance(place, velocity, steps):
    for _ in range(steps):
        push(place, velocity, *sort_into_cells(place))
        move(place.ravel(), velocity.ravel())


report(advance)
