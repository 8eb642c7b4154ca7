"""Options as people type them, and the help that lists them."""

import inspect
import pydoc
from datetime import timedelta

import numpy as np
import pytest

import gridloom as gl
from support import WORLD


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        (
            {"transport": "MPI", "timeout": "30s", "chunk_bytes": "64M", "memory": "CPU"},
            {"transport": "mpi", "timeout": 30, "chunk_bytes": 64 << 20, "memory": "host"},
        ),
        (
            {"timeout": timedelta(minutes=2), "chunk_bytes": 1e6, "threads": np.int8(2)},
            {"timeout": 120, "chunk_bytes": 1_000_000, "threads": 2},
        ),
        (
            {"timeout": np.float32(20.5), "huge_pages": np.False_, "mpi_buffers": "in-place"},
            {"timeout": 20.5, "huge_pages": False, "mpi_buffers": "in_place"},
        ),
        (
            {"sync": " Barrier ", "huge_pages": "on", "flush": "automatic", "threads": None},
            {"sync": "barrier", "huge_pages": True, "flush": "auto", "threads": 1},
        ),
    ],
)
def test_settings(typed, meant):
    settings = gl.Context(**typed).settings
    assert meant.items() <= settings.items()
    assert gl.Context(**settings).settings == settings


@pytest.mark.parametrize(
    "extents", [np.array([8, 8, 8]), [8.0, np.uint8(8), np.array(8)], "8^3", "8x8x8", ["8"] * 3]
)
def test_extents_and_storage(ctx, extents):
    layout = gl.Pencils(ctx, extents).along(np.int64(-1), order="f", halo=np.array(1), padding=None)
    assert layout == gl.Pencils(ctx, (8, 8, 8)).along(2, order=(0, 1, 2), halo=1)


def test_a_process_grid_is_completed(ctx):
    def completed(*ranks):
        return gl.Pencils(ctx, (8, 8, 8), ranks=ranks).ranks

    assert (completed(-1, 1), completed(1, 0)) == ((ctx.size, 1), (1, ctx.size))
    assert np.prod(completed(-1, -1)) == ctx.size
    with pytest.raises(gl.ArgumentError, match=r"ranks = .*-2"):
        completed(-2, 1)


@pytest.mark.parametrize(
    ("call", "options"),
    [
        (gl.Context, gl.Settings),
        (gl.tune, gl.Settings),
        (gl.Layout, gl.Storage),
        (gl.Layout.replace, gl.Storage),
        (gl.Pencils.along, gl.Storage),
        (gl.Slabs.across, gl.Storage),
        (gl.Transpose, gl.PlanOptions),
        (gl.Halo, gl.HaloOptions),
        (gl.Fft, gl.FftOptions),
    ],
)
def test_help_lists_and_describes_the_options(call, options):
    text = pydoc.render_doc(call, renderer=pydoc.plaintext)
    for name in options.__annotations__:
        assert name in inspect.signature(call).parameters
        assert any(name in line.strip(" |").split(", ") for line in text.splitlines())


@pytest.mark.parametrize(
    ("subject", "call", "meant"),
    [
        ("Context", lambda ctx, x: gl.Context(time_out=1), "timeout"),
        ("Layout.replace", lambda ctx, x: x.replace(halos=1), "halo"),
        ("Slabs.across", lambda ctx, x: gl.Slabs(ctx, (4, 4)).across(0, pading=1), "padding"),
        ("Transpose", lambda ctx, x: gl.Transpose(ctx, x, x, field=2), "fields"),
        ("Halo", lambda ctx, x: gl.Halo(ctx, x, periodical=True), "periodic"),
        ("tune", lambda ctx, x: gl.tune(WORLD, (4, 4), [], Sync="signal"), "sync"),
        ("Fft", lambda ctx, x: gl.Fft(ctx, x, axis=0), "axes"),
    ],
)
def test_a_wrong_keyword_names_the_call(ctx, subject, call, meant):
    with pytest.raises(gl.ArgumentError, match=f"^{subject} on rank .*did you mean '{meant}'"):
        call(ctx, gl.Slabs(ctx, (4, 4)).across(0))
