#!/usr/bin/env python3
"""Run h5slab against h5py, PyTables, pandas and the C table API in another process: check.py JAVA_COMMAND...

The command starts Peer.java.
"""

import contextlib
import ctypes
import select
import subprocess
import sys
import tempfile
from pathlib import Path

import h5py
import numpy as np
import pandas as pd
import tables
from numpy.testing import assert_array_equal

JAVA = sys.argv[1:]
ROW = np.dtype([("id", "<i8"), ("half", "<f8"), ("tag", "S3")])
TAGS = np.array([f"t{i}" for i in range(100)], "S3")
# Nothing, parts of a chunk, a chunk's exact end, and runs of many chunks.
LENGTHS = [0, 1, 2, 4095, 4096, 4097, 9000, 300_000, 300_001, 1_000_000]


def rows(start, end):
    index = np.arange(start, end)
    return np.rec.fromarrays([index + 1, index / 2, TAGS[index % 100]], dtype=ROW).view(np.ndarray)


@contextlib.contextmanager
def peer(mode, path):
    pipe = subprocess.PIPE
    with subprocess.Popen([*JAVA, mode, str(path)], stdin=pipe, stdout=pipe, text=True, bufsize=1) as process:
        assert process.stdout.readline() == "0\n"
        yield process
    assert process.returncode == 0


def h5py_follows_us(path):
    with peer("write", path) as java, h5py.File(path, "r", swmr=True) as file:
        datasets = {name: file[name] for name in ("plain", "packed", "frames", "raw")}
        seen = dict.fromkeys(datasets, 0)

        def catch_up():
            for name, dataset in datasets.items():
                dataset.refresh()
                start, end = seen[name], len(dataset)
                if name in ("frames", "raw"):
                    assert (dataset[start:end] == np.arange(start + 1, end + 1)[:, None, None]).all()
                else:
                    assert_array_equal(dataset[start:end], rows(start, end))
                seen[name] = end

        for length in LENGTHS:
            print(length, file=java.stdin)
            # Whatever shows while the writer is busy must be right too.
            while not select.select([java.stdout], [], [], 0.001)[0]:
                catch_up()
            assert int(java.stdout.readline()) == length
            catch_up()
            assert seen == {"plain": length, "packed": length, "frames": length // 1000, "raw": length // 1000}, seen


def we_follow_h5py(path):
    with h5py.File(path, "w", libver=("v110", "v110")) as file:
        dataset = file.create_dataset("packed", (0,), ROW, chunks=(4096,), maxshape=(None,), compression="gzip")
        file.swmr_mode = True
        with peer("follow", path) as java:
            for length in LENGTHS:
                start = len(dataset)
                dataset.resize((length,))
                dataset[start:] = rows(start, length)
                dataset.flush()
                print(length, file=java.stdin)
                assert int(java.stdout.readline()) == length


def others_see_our_table(path):
    subprocess.run([*JAVA, "table", str(path)], check=True)
    with tables.open_file(path) as file:
        table = file.root.rich
        assert (table.attrs.CLASS, table.title, table.nrows) == ("TABLE", "From Java", 3000)
        assert table.colnames == ["id", "ok", "side", "name", "pair", "point"]
        (row,) = table.read_where("id == 2999")
        assert (row["ok"], table.get_enum("side")(row["side"]), row["name"]) == (1, "SELL", b"n9")
        assert (row["pair"].tolist(), row["point"].tolist()) == ([2999, -1], (2999, 0.5))

    high_level = ctypes.CDLL(f"{sys.prefix}/lib/libhdf5_hl.so")
    fields, records, title = ctypes.c_uint64(), ctypes.c_uint64(), ctypes.create_string_buffer(b"?" * 64)
    with h5py.File(path) as file:
        dataset = file["rich"]
        counts = ctypes.byref(fields), ctypes.byref(records)
        assert high_level.H5TBget_table_info(ctypes.c_int64(file.id.id), b"rich", *counts) == 0
        assert high_level.H5TBAget_title(ctypes.c_int64(dataset.id.id), title) == 0
    assert (fields.value, records.value, title.value) == (6, 3000, b"From Java")


def pandas_finds_what_we_changed(path):
    count = 100_000
    lengths = {"set": count, "column": count, "values": count, "chunk": count, "append": count + 1, "cut": count // 2 + 1}
    with pd.HDFStore(path) as store:
        for way in lengths:
            store.append(way, pd.DataFrame({"price": np.arange(count) / 4}), data_columns=["price"])
            assert store.get_storer(way).table.will_query_use_indexing("price < 0")
    subprocess.run([*JAVA, "change", str(path)], check=True)
    with h5py.File(path) as file:
        assert {way: file[way]["table"].attrs["NROWS"] for way in lengths} == lengths
    with pd.HDFStore(path) as store:
        for way, length in lengths.items():
            table = store.get_storer(way).table
            assert len(store.select(way)) == length
            assert store.select(way, where="price < 0").price.tolist() == [-1], way
            table.reindex_dirty()
            assert table.will_query_use_indexing("price < 0")
            assert store.select(way, where="price < 0").price.tolist() == [-1], way


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        for check in (h5py_follows_us, we_follow_h5py, others_see_our_table, pandas_finds_what_we_changed):
            check(Path(folder, check.__name__ + ".h5"))
            print("ok", check.__name__)
