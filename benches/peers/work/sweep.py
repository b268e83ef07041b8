"""Prints the worst relative error of the guessed inverse square root, from 2^-16 to 2^16.

Each piece fits the processor's cache, and no array is made in the loop.
"""

import numpy as np

PIECE = 32_768
first, last = np.float32([2**-16, 2**16]).view(np.uint32).tolist()
bits = np.arange(first, first + PIECE, dtype=np.uint32)
square = bits.view(np.float32)
guess_bits = np.empty_like(bits)
guess = guess_bits.view(np.float32)
refined = np.empty_like(square)
product = np.empty(PIECE)

least = most = 1.0
for done in range(first, last + 1, PIECE):
    np.right_shift(bits, 1, out=guess_bits)
    np.subtract(0x5F3759DF, guess_bits, out=guess_bits)
    np.multiply(square, -0.5, out=refined)
    refined *= guess
    refined *= guess
    refined += 1.5
    refined *= guess
    np.sqrt(square, out=product, dtype=float)
    product *= refined
    in_range = product[: last + 1 - done]
    least = min(least, in_range.min())
    most = max(most, in_range.max())
    bits += PIECE
print(max(1 - least, most - 1))
