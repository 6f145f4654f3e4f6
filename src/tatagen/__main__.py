"""`python -m tatagen` is the `tatagen` command."""

import sys

from tatagen.cli.main import main

sys.exit(main())
