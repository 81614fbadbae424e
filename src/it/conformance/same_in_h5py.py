"""same_in_h5py.py FOLDER...: each file in them holds for h5py what the file at the same path below this one does."""

import math
import os
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

# libhdf5 reads this when it starts.
os.environ["HDF5_EXTFILE_PREFIX"] = "${ORIGIN}"

import h5py
import hdf5plugin  # noqa: F401
import numpy as np

MOST_ELEMENTS = 10_000_000
UNREADABLE = "unreadable"


def attempt(read: Callable[[], Any]) -> Any:
    try:
        return read()
    except (OSError, TypeError, ValueError, KeyError, RuntimeError):
        return UNREADABLE


class Survey:
    """Lists a file's facts. An object goes by the number that it got when a link or a reference first led to it."""

    def __init__(self, file: h5py.File) -> None:
        self.file = file
        self.objects: list[tuple[str, Any]] = []
        self.numbers: dict[int, int] = {}

    def number(self, name: str, node: Any) -> int:
        address = h5py.h5o.get_info(node.id).addr
        if address not in self.numbers:
            self.numbers[address] = len(self.objects)
            self.objects.append((name, node))
        return self.numbers[address]

    def target(self, reference: h5py.Reference) -> Any:
        number = self.number("a reference's target", self.file[reference])
        if not isinstance(reference, h5py.RegionReference):
            return number
        region = h5py.h5r.get_region(reference, self.file.id)
        return number, region.get_select_npoints(), region.get_select_bounds()

    def plain(self, value: Any) -> Any:
        """Turns a value into one that == compares, without the padding of compounds and long doubles."""
        if isinstance(value, h5py.Reference):
            return attempt(lambda: self.target(value)) if value else None
        if not isinstance(value, np.ndarray | np.generic):
            return value
        array = np.asarray(value)
        if array.dtype.names:
            return [self.plain(array[name]) for name in array.dtype.names]
        if array.dtype.hasobject:
            return array.shape, [self.plain(item) for item in array.flat]
        if array.dtype.type in (np.longdouble, np.clongdouble):
            return array.shape, array.astype(str).tolist()
        return array.shape, array.tobytes()

    def values(self, dataset: h5py.Dataset) -> Any:
        if dataset.shape is None or math.prod(dataset.shape) <= MOST_ELEMENTS:
            return self.plain(dataset[()])
        side = int(MOST_ELEMENTS ** (1 / dataset.ndim))
        return [self.plain(dataset[(corner,) * dataset.ndim]) for corner in (slice(side), slice(-side, None))]

    def type_of(self, holder: Any) -> Any:
        stored = holder.get_type()
        return self.number("a named type", h5py.Datatype(stored)) if stored.committed() else stored

    def link(self, group: h5py.Group, path: str, name: str) -> Any:
        link = group.get(name, getlink=True)
        return self.number(path, group[name]) if isinstance(link, h5py.HardLink) else vars(link)

    def facts(self) -> Iterator[tuple[str, Any]]:
        with open(self.file.filename, "rb") as raw:
            yield "the user block", raw.read(self.file.userblock_size)
        self.number("", self.file["/"])
        for path, node in self.objects:
            yield path + " kind", type(node)
            yield path + " attributes", attempt(lambda: list(node.attrs))
            for name in node.attrs:
                attribute = node.attrs.get_id(name)
                yield f"{path}@{name} type", attempt(lambda: self.type_of(attribute))
                yield f"{path}@{name}", attempt(lambda: self.plain(node.attrs[name]))
            if isinstance(node, h5py.Group):
                yield path + " links", list(node)
                for name in node:
                    yield f"{path}/{name}", attempt(lambda: self.link(node, f"{path}/{name}", name))
            elif isinstance(node, h5py.Dataset):
                yield path + " shapes", (node.shape, node.maxshape)
                yield path + " type", attempt(lambda: self.type_of(node.id))
                yield path + " values", attempt(lambda: self.values(node))
                # h5py frees memory that it does not own when it reads a fill value with pointers in it.
                yield path + " fill", attempt(lambda: node.dtype.hasobject or self.plain(node.fillvalue))
            else:
                yield path + " type", node.id.copy()


def main(folders: list[str]) -> int:
    files = facts = wrong = 0
    for folder in folders:
        for copy in sorted(path for path in Path(folder).rglob("*") if path.is_file()):
            files += 1
            with h5py.File(copy.relative_to(folder), locking=False) as old, h5py.File(copy) as new:
                for (place, wanted), (other, got) in zip(Survey(old).facts(), Survey(new).facts(), strict=True):
                    facts += 1
                    # What h5py could not read in the old storage it may well read in the new.
                    if place != other or (wanted is not UNREADABLE and wanted != got):
                        print(f"{copy} {place}: {str(wanted)[:100]} became {str(got)[:100]}")
                        wrong += 1
                        break
    print(f"{files - wrong} of {files} repacked files are the same in h5py, in {facts} facts")
    return 1 if wrong or not files else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
