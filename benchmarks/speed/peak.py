"""The fastest large matrix product that a library reaches here, in operations a second for each type."""

import argparse
import json
import time
from collections.abc import Callable

_SIZE, _TRIES = 2048, 15


def product(library: str, dtype: str) -> Callable[[], object]:
    if library == "torch":
        import torch

        matrix = torch.randn(_SIZE, _SIZE).to(getattr(torch, dtype))
        return lambda: matrix @ matrix.T
    import jax

    array = jax.random.normal(jax.random.key(0), (_SIZE, _SIZE), dtype)
    multiply = jax.jit(lambda left, right: jax.numpy.matmul(left, right, preferred_element_type="float32"))
    return lambda: multiply(array, array).block_until_ready()


def best_rate(run: Callable[[], object]) -> float:
    times = []
    for _ in range(_TRIES):
        started = time.perf_counter()
        run()
        times.append(time.perf_counter() - started)
    return 2 * _SIZE**3 / min(times)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("library", choices=("jax", "torch"))
    name = parser.parse_args().library
    print(json.dumps({dtype: best_rate(product(name, dtype)) for dtype in ("float32", "bfloat16")}))
