"""`python -m tatagen` is the `tatagen` command."""

import sys

from tatagen.cli.program import run

sys.exit(run())
