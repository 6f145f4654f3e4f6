"""Keeps TensorFlow, which only reads data here, off the accelerators that JAX needs."""

import logging

import tensorflow as tf

_log = logging.getLogger(__name__)


def keep_off_accelerators() -> None:
    """Hides GPUs and TPUs from TensorFlow, which would take all their memory at its first operation."""
    try:
        for kind in ("GPU", "TPU"):
            tf.config.set_visible_devices([], kind)
    except RuntimeError:
        _log.warning("TensorFlow has already claimed an accelerator, so JAX may find little memory there.")
