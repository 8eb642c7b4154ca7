"""Ends the interpreter with objects alive, which must neither hang nor crash.

Usage: leave.py FRAMEWORK MEMORY
"""

import sys

from mpi4py import MPI

import gridloom as gl
from support import KITS, WORLD, assert_holds, local, numbered

kit = KITS[sys.argv[1]](sys.argv[2])
ctx = gl.Context(memory=kit.memory)
slabs, whole = gl.Slabs(ctx, (9, 8)), numbered((9, 8))
rows, columns = slabs.across(0), slabs.across(1)
field = kit.make(ctx, rows, local(rows, whole), symmetric=True)
done, unfinished = gl.Transpose(ctx, rows, columns), gl.Transpose(ctx, rows, columns)
assert_holds(kit, done.run(field), local(columns, whole))

WORLD.barrier()
unfinished.start(field)
done.cycle = [done, ctx, field]
if WORLD.rank == 0:
    del unfinished
if WORLD.rank == 1:
    MPI.Finalize()
