"""Gradient steps of two dense layers in JAX."""
import jax
import jax.numpy as jnp


def loss(weights, inputs):
    return jnp.mean((jax.nn.relu(inputs @ weights[0]) @ weights[1]) ** 2)


key = jax.random.key(0)
weights = [jax.random.normal(key, shape) / 32 for shape in [(1024, 4096), (4096, 1024)]]
inputs = jax.random.normal(key, (2048, 1024))
gradient = jax.jit(jax.grad(loss))
for _ in range(10):
    weights = [weight - step / 100 for weight, step in zip(weights, gradient(weights, inputs))]
print(loss(weights, inputs))
