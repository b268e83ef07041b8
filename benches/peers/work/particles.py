"""What the numba scripts share."""

import sys
import time

import numba
import numpy as np

compiled = numba.njit(parallel=True, fastmath=True, error_model="numpy", cache=True)


def report(advance):
    """Prints the mean speed after a few steps, and the seconds that many more take."""
    few, many = map(int, sys.argv[1:])
    place = np.loadtxt("laws/places.csv", np.float32, delimiter=",", skiprows=1)
    velocity = np.zeros_like(place)
    advance(place, velocity, few)
    print(np.linalg.norm(velocity, axis=1).mean(dtype=float))
    began = time.perf_counter()
    advance(place, velocity, many)
    print(time.perf_counter() - began)
