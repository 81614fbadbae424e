"""Holds the connectors to h5py. `compare.py write DIR` makes the input, and `compare.py check DIR` judges the copies."""

import sys
from pathlib import Path

import h5py
import hdf5plugin
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

ROWS = 1000
STATES = {"IDLE": 0, "BUSY": 10, "SATURATED": 255}
WORDS = ["", "a", "αβγ", "eight ch"]
TIMES = np.datetime64("1969-12-31", "us") + np.arange(ROWS) * np.timedelta64(987654321, "us")
TIMES[::7] = np.datetime64("NaT", "us")


def fill(array, random):
    """Fills an array with random values over the whole range of its type."""
    dtype = array.dtype
    if dtype.names:
        for name in dtype.names:
            fill(array[name], random)
    elif h5py.check_enum_dtype(dtype):
        array[...] = random.choice(list(STATES.values()), array.shape)
    elif h5py.check_string_dtype(dtype):
        for index in np.ndindex(array.shape):
            array[index] = WORDS[random.integers(len(WORDS))].encode()
    elif item := h5py.check_vlen_dtype(dtype):
        for index in np.ndindex(array.shape):
            array[index] = fill(np.zeros(random.integers(4), item), random)
    elif dtype.kind in "iu":
        limits = np.iinfo(dtype)
        array[...] = random.integers(limits.min, limits.max, array.shape, dtype.newbyteorder("="), endpoint=True)
    elif dtype.kind == "b":
        array[...] = random.random(array.shape) < 0.5
    elif dtype.kind == "c":
        array[...] = random.normal(size=array.shape) + 1j * random.normal(size=array.shape)
    else:
        array[...] = random.normal(size=array.shape)
    return array


def write(folder):
    random = np.random.default_rng(1)
    numbers = [(code, code) for code in "i1 i2 i4 i8 u1 u2 u4 u8 f2 f4 f8".split()]
    fixed = numbers + [
        ("big", ">u4"),
        ("flag", "?"),
        ("label", "S8"),
        ("state", h5py.enum_dtype(STATES, "u1")),
        ("matrix", "i2", (2, 3)),
        ("place", [("x", ">f8"), ("tags", "u1", (2,)), ("on", "?")]),
        ("wave", "c8"),
    ]
    variable = [("id", "i4"), ("name", h5py.string_dtype()), ("samples", h5py.vlen_dtype("u2"))]
    with h5py.File(folder / "input.h5", "w") as file:

        def add(path, dtype, frame=(), **storage):
            file.create_dataset(path, data=fill(np.zeros((ROWS, *frame), dtype), random), **storage)

        add("fixed", fixed, chunks=(128,), compression="gzip", shuffle=True)
        add("variable", variable)
        add("frames", "u2", (4, 5), chunks=(64, 4, 5), **hdf5plugin.Bitshuffle(cname="lz4"))
        add("columns/zstd", "f8", chunks=(100,), **hdf5plugin.Zstd())
        add("columns/lz4", "u1", chunks=(100,), **hdf5plugin.LZ4())
        add("columns/lzf", "S8", chunks=(100,), compression="lzf")
        add("columns/text", h5py.string_dtype())

        file["meanings/time"] = TIMES.astype(h5py.opaque_dtype(TIMES.dtype))
        file["meanings/kind/codes"] = (np.arange(ROWS) % 5 - 1).astype("i1")
        file["meanings/kind/categories"] = np.array(WORDS, h5py.string_dtype())
        file["meanings/kind"].attrs["encoding-type"] = "categorical"
        file["meanings/count/values"] = np.arange(ROWS)
        file["meanings/count/mask"] = np.arange(ROWS) % 3 == 0
        file["meanings/count"].attrs["encoding-type"] = "nullable-integer"


def plain(value, dtype):
    """Turns what h5py read into the lists, dicts, text and numbers that pyarrow gives."""
    dtype = dtype.base
    if isinstance(value, np.ndarray):
        return [plain(item, value.dtype if dtype.kind == "O" else dtype) for item in value]
    if dtype.names == ("value", "present"):
        return plain(value["value"], dtype["value"]) if value["present"] else None
    if dtype.names:
        return {name: plain(value[name], dtype[name]) for name in dtype.names}
    if isinstance(value, bytes):
        return value.decode()
    if members := h5py.check_enum_dtype(dtype):
        return next(name for name, number in members.items() if number == value)
    if dtype.kind == "c":
        return {"r": float(value.real), "i": float(value.imag)}
    return value.item()


def rows(path, name):
    with h5py.File(path) as file:
        node = file[name]
        if isinstance(node, h5py.Dataset) and node.dtype.names:
            return plain(node[...], node.dtype)
        datasets = dict(node) if isinstance(node, h5py.Group) else {name: node}
        columns = [plain(dataset[...], dataset.dtype) for dataset in datasets.values()]
        return [dict(zip(datasets, row)) for row in zip(*columns)]


def same(what, actual, expected):
    assert len(actual) == len(expected) == ROWS, f"{what}: {len(actual)} rows, not {ROWS}"
    for index, (got, wanted) in enumerate(zip(actual, expected)):
        assert got == wanted, f"{what}, row {index}:\n{got}\nis not\n{wanted}"
    print(f"{what}: {ROWS} rows equal h5py's")


def meanings() -> list[dict[str, object]]:
    """Returns the rows of the table with nulls, with each time as its microseconds."""
    return [
        {
            "count": row if row % 3 else None,
            "kind": [None, *WORDS][row % 5],
            "time": None if np.isnat(time) else int(time.astype("i8")),
        }
        for row, time in enumerate(TIMES)
    ]


def counted(table: pa.Table) -> list[dict[str, object]]:
    """Returns a table's rows, with each time as its microseconds."""
    if "time" in table.column_names:
        assert table["time"].type == pa.timestamp("us"), table.schema
        table = table.drop_columns("time").append_column("time", table["time"].cast(pa.int64()))
    return table.to_pylist()


def check(folder):
    for name in ["fixed", "variable", "frames", "columns", "meanings"]:
        expected = meanings() if name == "meanings" else rows(folder / "input.h5", name)

        stream = pa.ipc.open_stream(folder / f"{name}.arrows").read_all()
        stream.validate(full=True)
        same(f"{name} read by Arrow", counted(stream), expected)
        same(f"{name} written by Arrow", rows(folder / "arrow.h5", name), expected)

        table = pq.read_table(folder / f"{name}.parquet").sort_by("_row")
        assert table["_row"].to_pylist() == list(range(ROWS))
        same(f"{name} read by Spark", counted(table.drop_columns("_row")), expected)
        parts = sorted((folder / f"{name}.parts").glob("*.h5"))
        same(f"{name} written by Spark", [row for part in parts for row in rows(part, name)], expected)


if __name__ == "__main__":
    {"write": write, "check": check}[sys.argv[1]](Path(sys.argv[2]))
