"""Array annotations in jaxtyping's notation, such as `Float[Array, "batch length"]`.

The shapes are for readers, and nothing checks them. These are the aliases that jaxtyping itself gives a type
checker, so the engine runs where only JAX's own libraries are installed.
"""

from typing import Annotated as Bool
from typing import Annotated as Float
from typing import Annotated as Int
from typing import Annotated as UInt32

from jax import Array

__all__ = ["Array", "Bool", "Float", "Int", "UInt32"]
