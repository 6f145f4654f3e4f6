"""The built-in engine: training on one host's devices from NumPy batches, with no TensorFlow."""
