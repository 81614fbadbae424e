"""Tables between h5slab and h5py, pandas, PyTables and netCDF4. Run "write", then WriteTables.java, then "check"."""

import sys
import uuid
import warnings
from datetime import datetime

import h5py
import netCDF4
import numpy as np
import pandas as pd
import tables

CF_TIMES = [datetime(1948, 1, 1), datetime(2020, 2, 29, 6, 30)]


def frame() -> pd.DataFrame:
    index = pd.date_range("2020-01-01", periods=10, freq="D", unit="us")
    rows = pd.DataFrame({"paris": index.tz_localize("Europe/Paris"), "n": range(10)}, index=index)
    rows.loc[rows.n == 5, "paris"] = pd.NaT
    return rows


def write() -> None:
    frame().to_hdf("frames.h5", key="frame", format="table", data_columns=True)
    with tables.open_file("frames.h5", "a") as file:
        file.create_table("/", "times", {"t32": tables.Time32Col(), "t64": tables.Time64Col()}).append([(5, 1.25)])
    with netCDF4.Dataset("cf.nc", "w") as file:
        file.createDimension("time", 3)
        time = file.createVariable("time", "f8", "time", fill_value=-1)
        time.units = "hours since 1-1-1 00:00:0.0"
        time[:2] = netCDF4.date2num(CF_TIMES, time.units, "standard")


def check_values(rows: np.ndarray, columns: dict[str, np.void]) -> None:
    """Decodes each column as docs/types.md says to."""

    def time(name: str, kind: str) -> np.generic:
        return rows[name].astype(f"{kind}8[{columns['/' + name]['unit'].decode()}]")[0]

    assert time("at", "M") == np.datetime64("2024-02-29T12:00:00.123456789") and columns["/at"]["zone"] == b"UTC"
    assert time("local", "M") == np.datetime64("1969-12-31T23:59:59.999") and columns["/local"]["zone"] == b""
    assert time("day", "M") == np.datetime64("1900-03-01")
    assert time("pause", "m") == np.timedelta64(-1, "h")
    assert (rows["price"][0], columns["/price"]["scale"]) == (-1250, 2)
    wide = rows["wide"][0]
    assert (int(wide["high"]) << 64) + int(wide["low"]) == -12345678901234567890_123456789012345678
    assert uuid.UUID(bytes=rows["id"][0].tobytes()) == uuid.UUID("f81d4fae-7dec-11d0-a765-00a0c91e6bf6")
    assert rows["size"].tolist() == [(7, True), (0, False)] and columns["/size"]["kind"] == b"nullable"
    assert rows["venue"].tolist() == [(b"XPAR", True), (b"", False)]


def check() -> None:
    with h5py.File("tables.h5") as file:
        described = file["values"].attrs["H5SLAB_COLUMNS"]
        assert set(described["version"]) == {1}
        check_values(file["values"][()], {row["path"].decode(): row for row in described})
    with warnings.catch_warnings(action="error"), tables.open_file("tables.h5") as file:
        table = file.get_node("/values")
        check_values(table.read(), {row["path"].decode(): row for row in table.attrs["H5SLAB_COLUMNS"]})
    with h5py.File("notes.h5") as file:
        assert file["notes"][()].tolist() == [(1, ("é".encode(), True)), (2, (b"", False))]

    changed = pd.read_hdf("frames.h5", "frame")
    kept = frame().query("n >= 2 and n != 5")
    pd.testing.assert_frame_equal(changed[:-2], kept, check_freq=False)
    assert changed.paris.iloc[-2] == pd.Timestamp("2024-02-29T12:00:00.123456Z") and changed.paris.iloc[-1] is pd.NaT
    # These go through the indexes, which were built before the change.
    assert pd.read_hdf("frames.h5", "frame", where="n > 7").n.tolist() == [8, 9, 100, 101]
    assert pd.read_hdf("frames.h5", "frame", where="index < '2020-01-05'").n.tolist() == [2, 3]
    with tables.open_file("frames.h5") as file:
        assert file.root.times.read().tolist() == [(5, 1.25), (6, -1.25)]
    with h5py.File("cf.h5") as file:
        assert file["times"].asstr()[()].tolist() == [f"{time.isoformat()}Z" for time in CF_TIMES] + ["null"]
    print("Tables agree with h5py, pandas, PyTables and netCDF4.")


if __name__ == "__main__":
    {"write": write, "check": check}[sys.argv[1]]()
