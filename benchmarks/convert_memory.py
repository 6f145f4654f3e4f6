"""The peak memory of `tatagen convert`, from and to each format, on random weights of T5-Large's shape.

    python benchmarks/convert_memory.py

It needs 7 GB of temporary disk space, and FLAN-T5-Small's vocabulary from the hub.
"""

import itertools
import multiprocessing
import os
import shutil
import sys
import tempfile
from pathlib import Path

from tatagen.model.architecture import Architecture

LARGE = Architecture(
    vocab_size=32128, emb_dim=1024, num_heads=16, num_encoder_layers=24, num_decoder_layers=24, mlp_dim=2816
)
ROUTE = ("huggingface", "t5x", "t5x-legacy", "run", "huggingface")


def write_random_model(folder: Path) -> None:
    import numpy as np
    from flax import traverse_util

    from tatagen.model.huggingface import export_model
    from tatagen.model.pretrained import Model
    from tatagen.model.vocabulary import load_vocabulary

    random = np.random.default_rng(0)
    flat = {path: random.random(shape, np.float32) for path, shape in LARGE.parameter_shapes().items()}
    params, vocabulary = traverse_util.unflatten_dict(flat, sep="/"), load_vocabulary("google/flan-t5-small")
    export_model(Model(name="random", architecture=LARGE, vocabulary=vocabulary, params=params), folder)


def peak_gigabytes(*arguments: str) -> float:
    quiet = [(os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0)]
    command = [sys.executable, "-m", "tatagen", *arguments]
    _, status, usage = os.wait4(os.posix_spawn(sys.executable, command, os.environ, file_actions=quiet), 0)
    if status:
        raise SystemExit(f"tatagen {' '.join(arguments)} failed.")
    return usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e9


def main() -> None:
    print(f"The weights take {4 * LARGE.num_parameters / 1e9:.2f} GB.")
    with tempfile.TemporaryDirectory() as folder:
        # In a process of its own, because a child's peak starts at its parent's.
        writer = multiprocessing.Process(target=write_random_model, args=(Path(folder, ROUTE[0]),))
        writer.start()
        writer.join()
        for source, to in itertools.pairwise(ROUTE):
            peak = peak_gigabytes("convert", f"{folder}/{source}", f"{folder}/{to}", f"--to={to}")
            print(f"{source} to {to}: {peak:.2f} GB", flush=True)
            shutil.rmtree(Path(folder, source))


if __name__ == "__main__":
    main()
