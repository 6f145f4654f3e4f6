"""How to train. Each field is the gin macro of the same name in capitals; docs/training.md explains them."""

import dataclasses
import math
from typing import Literal

from jax.sharding import Mesh

from tatagen.errors import require, require_seed
from tatagen.model.architecture import Architecture
from tatagen.model.network import T5, Computation

LOSS = "loss"


@dataclasses.dataclass(frozen=True, kw_only=True)
class Recipe:
    epochs: float | None = 1
    finetune_steps: int | None = None
    batch_size: int = 1
    packing: bool = True
    num_microbatches: int = 1
    optimizer: Literal["adamw", "adafactor"] = "adamw"
    learning_rate: float = 1e-3
    schedule: Literal["constant", "linear"] = "constant"
    warmup_steps: int = 0
    weight_decay: float = 0.0
    gradient_clip: float | None = None
    dropout_rate: float = 0.0
    random_seed: int = 0
    dtype: Literal["float32", "bfloat16"] = "float32"
    bfloat16_products: bool | Literal["auto"] = False
    trim_vocabulary: bool = False
    remat: bool = False
    scan_layers: bool = False
    fused_attention: bool = False
    sharding: Literal["data", "full"] = "data"
    num_partitions: int = 1
    eval_period: int | None = None
    evals_per_epoch: int = 1
    eval_tables: int | None = 0
    best_metric: str = LOSS
    checkpoint_period: int | None = None
    reset_logit: bool = False

    def __post_init__(self) -> None:
        positive = ("epochs", "finetune_steps", "batch_size", "num_microbatches", "learning_rate")
        for name in (
            *positive,
            "num_partitions",
            "gradient_clip",
            "eval_period",
            "evals_per_epoch",
            "checkpoint_period",
        ):
            value = getattr(self, name)
            require(value is None or 0 < value < math.inf, name.upper(), value, "above 0")
        for name in ("warmup_steps", "weight_decay"):
            require(getattr(self, name) >= 0, name.upper(), getattr(self, name), "0 or more")
        require(self.epochs or self.finetune_steps, "EPOCHS", self.epochs, "set, unless FINETUNE_STEPS is")
        require(0 <= self.dropout_rate < 1, "DROPOUT_RATE", self.dropout_rate, "at least 0 and below 1")
        require(self.evals_per_epoch <= 100, "EVALS_PER_EPOCH", self.evals_per_epoch, "at most 100")
        require((self.eval_tables or 0) >= 0, "EVAL_TABLES", self.eval_tables, "0 or more, or None for all")
        require_seed("RANDOM_SEED", self.random_seed)
        divides = self.batch_size % self.num_microbatches == 0
        require(
            divides, "NUM_MICROBATCHES", self.num_microbatches, f"a factor of BATCH_SIZE, {self.batch_size}"
        )

    def network(self, architecture: Architecture, mesh: Mesh | None = None) -> T5:
        """The network. Only one that is given the mesh of its updates can fuse its attention."""
        fused_over = mesh if self.fused_attention else None
        if fused_over and fused_over.devices.flat[0].platform == "gpu":
            require(self.dtype == "bfloat16", "DTYPE", self.dtype, "'bfloat16' for FUSED_ATTENTION on a GPU")
        how = Computation(
            dtype=self.dtype, remat=self.remat, scan_layers=self.scan_layers, fused_over=fused_over
        )
        return T5(architecture, how)

    def rows_for(self, devices: int) -> int:
        """The rows of an update, with the empty ones that make each microbatch divide over the devices."""
        unit = devices * self.num_microbatches
        return -(-self.batch_size // unit) * unit
