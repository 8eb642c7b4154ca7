import signal

import pytest

import gridloom as gl
from support import WORLD, assert_holds, local, numbered

EXTENTS = (12, 10, 8)
BRIEF = {"warmups": 0, "trials": 1, "protocols": [("mpi", "signal"), ("mpi", "barrier")]}
WORK = [
    gl.TransposeWork(0, -1, dtype="float16", target_storage={"order": "F"}, weight=2),
    gl.HaloWork(0, storage={"halo": 1}, options={"periodic": True}, own_memory=True),
]


def test_the_choice_can_be_used_and_is_kept(kit, folder):
    heard, options = [], {"memory": kit.memory, "file": folder / "tuned", **BRIEF}
    tuning = gl.tune(WORLD, EXTENTS, WORK, progress=heard.append, **options)
    assert WORLD.allgather(tuning) == [tuning] * WORLD.size
    best = tuning.candidates[0]
    assert (best.outcome, best.ranks, best.sync) == ("timed", tuning.ranks, tuning.settings["sync"])
    assert best.seconds > 0
    assert best.ranks in [candidate.ranks for candidate in heard]

    ctx = gl.Context(WORLD, **tuning.settings)
    pencils, whole = gl.Pencils(ctx, EXTENTS, ranks=tuning.ranks), numbered(EXTENTS)
    x, z = pencils.along(0), pencils.along(2)
    result = gl.Transpose(ctx, x, z).run(kit.make(ctx, x, local(x, whole)))
    assert_holds(kit, result, local(z, whole))

    again = gl.tune(WORLD, EXTENTS, WORK, **options)
    assert (tuning.from_file, again.from_file) == (False, True)
    assert (again.ranks, again.settings) == (tuning.ranks, tuning.settings)


def test_what_is_given_is_fixed():
    work = [gl.FftWork(2, dtype="complex64", options={"strategy": "staged", "reproducible": True})]
    tuning = gl.tune(WORLD, EXTENTS, work, ranks=(-1, 1), sync="barrier", **BRIEF)
    assert {(one.ranks, one.sync) for one in tuning.candidates} == {((WORLD.size, 1), "barrier")}
    assert tuning.fft_strategy == "staged"


def test_one_ranks_mistake_fails_all():
    work = [gl.TransposeWork(0, 1, dtype="text" if WORLD.rank == 0 else float)]
    with pytest.raises(gl.ArgumentError, match="tune on rank 0: dtype = 'text'"):
        gl.tune(WORLD, EXTENTS, work, **BRIEF)


def test_an_interrupt_ends_the_tuning():
    heard = []

    def interrupt(candidate):
        heard.append(candidate)
        signal.raise_signal(signal.SIGINT)

    with pytest.raises(KeyboardInterrupt):
        gl.tune(WORLD, EXTENTS, WORK, progress=interrupt, **BRIEF)
    assert len(heard) == 1


def test_a_callback_that_raises_strands_nobody():
    if WORLD.rank == 0:
        with pytest.raises(ZeroDivisionError):
            gl.tune(WORLD, EXTENTS, WORK, progress=lambda _: 1 / 0, **BRIEF)
    else:
        assert gl.tune(WORLD, EXTENTS, WORK, **BRIEF).candidates
