"""The errors that tatagen raises on purpose. Commands print them without a traceback."""


class TatagenError(Exception):
    """Work that could not be finished, such as a failed download or a diverged run."""

    exit_status = 1


class InputError(TatagenError, ValueError):
    """A file, setting or argument that cannot be used.

    The message names the file, the row or field, the cause and the remedy.
    """

    exit_status = 2


class StoppedError(TatagenError):
    """A signal ended the work after it was saved. The same command resumes it."""

    def __init__(self, message: str, signal_number: int) -> None:
        super().__init__(message)
        self.exit_status = 128 + signal_number


def require(condition: object, setting: str, value: object, expected: str) -> None:
    """Refuses a setting's value unless the condition holds."""
    if not condition:
        raise InputError(f"{setting} is {value!r}. It must be {expected}.")


def require_seed(setting: str, seed: int) -> None:
    require(0 <= seed < 2**32, setting, seed, "from 0 to 2**32 - 1")
