"""A Newton-Schulz inverse, a batch of small products and a complex product in CuPy."""
import cupy

identity = cupy.eye(1500)
matrix = identity + cupy.random.rand(1500, 1500) / 3000
inverse = identity
for _ in range(8):
    inverse = inverse @ (2 * identity - matrix @ inverse)
blocks = cupy.random.rand(200, 48, 48, dtype=cupy.float32)
waves = matrix[:100, :100].astype(cupy.complex64)
print(abs(matrix @ inverse - identity).max(), (blocks @ blocks).sum(), (waves @ waves).sum())
