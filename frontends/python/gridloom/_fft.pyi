from ._core import Caller, Context, Layout, Storage, Work, Workspace

class Options: ...

def options(
    axes: tuple[int, ...],
    bases: tuple[int, ...],
    real_axis: int | None,
    scaling: int,
    transposed: bool,
    whole_axis: int | None,
    spectrum: Layout | None,
    storage: Storage,
    preserve_input: bool,
    reproducible: bool,
    strategy: int,
    workspace: Workspace | None,
    fields: int,
    /,
) -> Options: ...

class Transform(Caller):
    def spectrum(self) -> Layout: ...
    def real_axis(self) -> int | None: ...
    def wavenumbers(self, axis: int, /) -> list[float]: ...
    def describe(self) -> str: ...
    def info(self) -> tuple[int, int, int, int, int]: ...

def plan(c: Context, field: Layout, dtype: str, modes: str, options: Options, /) -> Transform: ...
def work(
    axis: int,
    storage: Storage,
    options: Options,
    dtype: str,
    mode_dtype: str,
    in_place: bool,
    own_memory: bool,
    weight: float,
    /,
) -> Work: ...
