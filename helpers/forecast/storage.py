"""The bytes of model.nc: a NetCDF file, then its checksum, which is checked before any library reads it."""

import io
import json
from contextlib import suppress
from pathlib import Path

import xarray as xr

from helpers.saving import checksum
from helpers.tables import TableError

FORMAT_VERSION = 2
SEAL = b"\nsha256 "  # NetCDF readers pass over whatever follows the file's own end
SEAL_SIZE = len(SEAL) + 64
NETCDF = b"\x89HDF"


def damaged(path: str | Path) -> TableError:
    return TableError(
        f"{path} is damaged, so it would forecast wrongly. Restore a copy, or run lesson 11 again."
    )


def sealed(dataset: xr.Dataset) -> bytes:
    content = bytes(dataset.assign_attrs(format_version=FORMAT_VERSION).to_netcdf(engine="h5netcdf"))
    return content + SEAL + checksum(content).encode()


def read(path: str | Path) -> xr.Dataset:
    file = Path(path).expanduser()
    no_model = TableError(f"There is no saved model at {path}. Give a model.nc from lesson 11.")
    try:
        content = file.read_bytes()
    except OSError:
        raise no_model from None
    is_sealed = content[-SEAL_SIZE:].startswith(SEAL)
    if is_sealed and checksum(content[:-SEAL_SIZE]).encode() != content[-64:]:
        raise damaged(path)
    if not is_sealed:
        _check_against_its_folder(file, content)
    if not content.startswith(NETCDF):
        raise no_model
    try:
        saved = xr.load_dataset(io.BytesIO(content), engine="h5netcdf")
    except Exception:  # HDF5 raises almost any kind
        raise damaged(path) from None
    if (version := saved.attrs.get("format_version")) is None:
        raise no_model
    if version not in [1, FORMAT_VERSION]:
        raise TableError(
            f"{path} has format {version}, and this release reads formats 1 and {FORMAT_VERSION}. "
            "Update the course, or run lesson 11 again."
        )
    if version == FORMAT_VERSION and not is_sealed:
        raise damaged(path)
    return saved


def _check_against_its_folder(file: Path, content: bytes) -> None:
    """Format 1 holds no checksum, but the run that saved it left one beside it."""
    recorded = None
    with suppress(OSError, ValueError, AttributeError):
        recorded = json.loads((file.parent / ".checksums.json").read_text(encoding="utf-8")).get(file.name)
    if recorded and recorded != checksum(content):
        raise TableError(
            f"{file} is damaged, or is not the file that lesson 11 saved there. Restore a copy, or run "
            "lesson 11 again. If you put it there yourself, give it another name."
        )
