"""Describes saved .npy files to viewers such as ParaView."""

from collections.abc import Mapping, Sequence
from typing import Any

from . import _core
from ._arguments import each, instance, optional, real
from ._context import Context, agreeing
from ._files import Path, encode_path
from ._frameworks import framework_of


def _positions(name: str, axes: Any) -> list[list[float]]:
    if axes is None:
        return []
    lists = []
    for index, values in enumerate(axes):
        array = framework_of(values).download(values)
        # As from numpy.ogrid, it may have further axes of length 1.
        if array.size not in array.shape or array.dtype.kind not in "iuf":
            raise ValueError(
                f"{name}[{index}] has shape {array.shape} and dtype {array.dtype}, but must list "
                "the positions along one axis"
            )
        lists.append(array.astype(float).ravel().tolist())
    return lists


def save_xdmf(
    context: Context,
    path: Path,
    fields: Mapping[str, Path],
    *,
    spacing: Sequence[float] | float | None = None,
    origin: Sequence[float] | float | None = None,
    coordinates: Sequence[Any] | Mapping[str, Sequence[Any]] | None = None,
    time: float | None = None,
) -> None:
    """Collective. Writes an XDMF file that points into the .npy file of each named field.

    `spacing` and `origin` have a value for each axis, or one for all. In their place, `coordinates`
    has the positions along each axis, for all fields or by name. A viewer's x is a file's fastest
    axis, so save with `order="F"` to make that axis 0.
    """
    with agreeing(context, "save_xdmf"):
        encoded = encode_path(path)
        if not isinstance(fields, Mapping):
            raise TypeError(f"fields must map names to paths, but is a {type(fields).__name__}")
        by_name = coordinates if isinstance(coordinates, Mapping) else {}
        if strays := [name for name in by_name if name not in fields]:
            raise ValueError(f"coordinates has {strays[0]!r}, which is not among the fields")
        files = [
            (
                instance("a field's name", name, str).encode(),
                encode_path(file),
                _positions(f"coordinates[{name!r}]", by_name.get(name)),
            )
            for name, file in fields.items()
        ]
        common = _positions("coordinates", None if by_name else coordinates)
        steps, corner = list(each(real, "spacing", spacing)), list(each(real, "origin", origin))
        time = optional(real, "time", time)
    _core.save_xdmf(context._core, encoded, files, steps, corner, common, time)
