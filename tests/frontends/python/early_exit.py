"""Rank 0 exits with status 0 while its peer waits for it, with no timeout to end the wait.

Usage: early_exit.py run|constructor
"""

import sys

import numpy as np
import pytest

import gridloom as gl
from support import rows_and_columns

ctx = gl.Context(timeout=0)
rows, columns = rows_and_columns(ctx, (9, 8))
plan = gl.Transpose(ctx, rows, columns)
if ctx.rank == 0:
    sys.exit(0)

waits = {"run": lambda: plan.run(np.zeros(rows.shape)), "constructor": lambda: gl.Halo(ctx, rows)}
with pytest.raises(gl.Error, match="rank 0") as raised:
    waits[sys.argv[1]]()
assert raised.value.kind == "peer_failed"
