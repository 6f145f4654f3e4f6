"""What `tatagen doctor --run` does with the engine. It needs only JAX, Flax, Optax, Orbax and NumPy."""
