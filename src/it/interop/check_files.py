"""Holds the files that WriteFiles.java and `h5slab tour` left in the current folder to literal values."""

import shutil
import unittest
from math import inf
from pathlib import Path

import h5py
import hdf5plugin  # noqa: F401  (registers the filters)
import netCDF4
import numpy as np
from numpy.testing import assert_array_equal


class FileCase(unittest.TestCase):
    name: str

    def setUp(self):
        self.file = self.enterContext(h5py.File(self.name))


class Types(FileCase):
    name = "types.h5"

    def both(self, name):
        """The same values, from the dataset and from the attribute."""
        return self.file[name][()], self.file.attrs[name]

    def stored_type(self, name):
        return self.file[name].id.get_type()

    def expect(self, name, dtype, values):
        for got in self.both(name):
            with self.subTest(name):
                self.assertEqual(got.dtype, np.dtype(dtype))
                self.assertEqual(got.tolist(), values)

    def test_integers(self):
        for size in (1, 2, 4, 8):
            half = 2 ** (8 * size - 1)
            self.expect(f"i{size}", f"i{size}", [-half, -1, half - 1])
            self.expect(f"u{size}", f"u{size}", [0, half, 2 * half - 1])
        self.expect("big_endian", ">i4", [1, -2])
        self.expect("int12", "i2", [-2048, -1, 2047])
        self.assertEqual(self.stored_type("int12").get_precision(), 12)

    def test_floats(self):
        self.expect("f2", "f2", [1.5, -65504, inf])
        self.expect("f4", "f4", [1.5, -0.25, inf])
        self.expect("f8", "f8", [0.1, -1e300, inf])
        for name, fields in {"bfloat16": (15, 7, 8, 0, 7), "float24": (23, 16, 7, 0, 16)}.items():
            self.expect(name, "f4", [1.5, -256])
            self.assertEqual(self.stored_type(name).get_fields(), fields)

    def test_complex(self):
        self.expect("complex", "c16", [1 - 2j])
        if self.file.attrs["library"].startswith("2."):
            self.expect("complex_class", "c8", [1 - 2j])
            self.assertEqual(self.stored_type("complex_class").get_class(), h5py.h5t.COMPLEX)

    def test_fixed_strings(self):
        for name, padding, values in [
            ("null_padded", h5py.h5t.STR_NULLPAD, [b"ab", b"full"]),
            ("null_terminated", h5py.h5t.STR_NULLTERM, [b"ab", b"abc"]),
            ("space_padded", h5py.h5t.STR_SPACEPAD, [b"ab", b" c"]),
            ("utf8", h5py.h5t.STR_NULLPAD, ["é".encode(), "😀".encode()]),
        ]:
            self.expect(name, "S4", values)
            self.assertEqual(self.stored_type(name).get_strpad(), padding)
        self.assertEqual(self.stored_type("utf8").get_cset(), h5py.h5t.CSET_UTF8)

    def test_variable_length(self):
        self.assertEqual(self.file["größe"].asstr()[()].tolist(), ["", "αβγ"])
        self.assertEqual(self.file.attrs["größe"].tolist(), ["", "αβγ"])
        for got in self.both("sequence"):
            self.assertEqual([row.tolist() for row in got], [[1, 2, 3], []])

    def test_enums_and_bytes(self):
        self.expect("bool", "?", [True, False])
        self.expect("enum", "u1", [255, 0, 7])
        self.assertEqual(h5py.check_enum_dtype(self.file["enum"].dtype), {"IDLE": 0, "FULL": 255})
        self.expect("bitfield", "u2", [0x8001, 2])
        self.assertEqual(self.stored_type("bitfield").get_class(), h5py.h5t.BITFIELD)
        self.expect("opaque", "V3", [b"\x01\x02\x03", b"\xff\x00\x09"])

    def test_arrays_and_compounds(self):
        self.expect("array", "i2", [[[1, 2], [3, 4]], [[5, 6], [7, 8]]])
        self.assertEqual(self.file["array"].shape, (2,))
        for (row,) in self.both("nested"):
            self.assertEqual((row["id"], row.dtype["id"]), (258, np.dtype(">u2")))
            self.assertEqual(row["point"].tolist(), (0.5, "π".encode()))
            self.assertEqual(row["pair"].tolist(), [b"a", b"bc"])
            self.assertEqual(row["hits"].tolist(), [1.5, 2])

    def test_references(self):
        for got in self.both("object"):
            self.assertEqual([self.file[r].name if r else None for r in got], ["/target", "/", None])
        for (region,) in self.both("region"):
            self.assertEqual(self.file[region][region].tolist(), [11, 12])

    def test_null_scalar_and_empty_differ(self):
        self.assertEqual(self.both("null"), (h5py.Empty("i4"), h5py.Empty("i4")))
        self.expect("scalar", "i4", 5)
        self.assertEqual([got.shape for got in self.both("empty")], [(0, 3), (0, 3)])

    def test_named_type(self):
        self.assertEqual(self.file["named"].dtype, np.int16)
        self.assertTrue(self.stored_type("of_named").committed())
        self.assertEqual(self.file["of_named"][()].tolist(), [3, 4])

    def test_large_attribute(self):
        assert_array_equal(self.file.attrs["large"], np.arange(50_000))


class Codecs(FileCase):
    name = "codecs.h5"
    filters = {
        "deflate": [2, 1, 3],
        "zstd": [32015],
        "lz4": [32004],
        "lzf": [32000],
        "bzip2": [307],
        "bitshuffle": [32008],
        "blosc": [32001],
    }

    def expect_filters(self, name, dataset):
        plist = dataset.id.get_create_plist()
        ids = [plist.get_filter(i)[0] for i in range(plist.get_nfilters())]
        self.assertEqual(ids, self.filters[name.split("-")[0]])
        self.assertEqual(dataset.id.get_chunk_info(0).filter_mask, 0, "the filter was skipped")

    def test_numbers(self):
        self.assertEqual(len(self.file["numbers"]), 8 + 6 * 3)
        for name, dataset in self.file["numbers"].items():
            with self.subTest(name):
                self.expect_filters(name, dataset)
                assert_array_equal(dataset[()], (np.arange(150 * 203) // 7 % 251).reshape(150, 203))
                if name != "bitshuffle":
                    self.assertLess(dataset.id.get_storage_size(), dataset.nbytes)

    def test_text(self):
        self.assertEqual(list(self.file["text"]), ["bzip2", "lz4", "lzf", "zstd"])
        for name, dataset in self.file["text"].items():
            with self.subTest(name):
                self.expect_filters(name, dataset)
                self.assertEqual(dataset.asstr()[()].tolist(), [f"w{i}" for i in range(1000)])


class Storage(FileCase):
    name = "storage.h5"

    def test_layouts(self):
        for name, layout, values in [
            ("contiguous", h5py.h5d.CONTIGUOUS, [1, 2, 3, 4]),
            ("compact", h5py.h5d.COMPACT, [1, 2, 3, 4]),
            ("external", h5py.h5d.CONTIGUOUS, [1, 2, 3, 4]),
            ("grown", h5py.h5d.CHUNKED, [1, 2, 3, 4, -7, -7, -7]),
            ("raw", h5py.h5d.CHUNKED, [0, 0, 0, 0, 1, 2, 3, 4]),
            ("virtual", h5py.h5d.VIRTUAL, [[1, 2, 3, 4], [-1, -1, 11, 12], [-1, -1, -1, -1]]),
            ("stacked", h5py.h5d.VIRTUAL, [[1, 1], [2, 2], [3, 3], [4, 4]]),
            ("series", h5py.h5d.VIRTUAL, [-1, 1, 2, -1, 3, 4]),
            ("interleaved", h5py.h5d.VIRTUAL, [1, 3, 2, 4, -1, 5]),
        ]:
            with self.subTest(name):
                self.assertEqual(self.file[name].id.get_create_plist().get_layout(), layout)
                self.assertEqual(self.file[name][()].tolist(), values)
        self.assertEqual((self.file["grown"].chunks, self.file["grown"].maxshape), ((3,), (None,)))

    def test_external_files_lie_beside_the_file(self):
        self.assertEqual(self.file["external"].external, [("a.bin", 4, 8), ("b.bin", 0, 8)])
        self.assertEqual(np.fromfile("b.bin", "i4").tolist(), [3, 4])

    def test_image_of_a_file_in_memory(self):
        with h5py.File("memory.h5") as file:
            self.assertEqual(file["answer"][()], 42)


class Links(FileCase):
    name = "links.h5"

    def test_kinds(self):
        self.assertEqual(self.file["hard"], self.file["a/data"])
        self.assertEqual(self.file.get("soft", getlink=True).path, "/a/data")
        self.assertEqual(self.file.get("dangling", getlink=True).path, "nowhere")
        self.assertEqual(self.file.get("external", getlink=True).filename, "types.h5")
        self.assertEqual(self.file["external"][()].tolist(), [10, 11, 12, 13])

    def test_move_copy_and_delete(self):
        self.assertEqual(list(self.file), ["a", "copy", "dangling", "external", "hard", "new", "soft"])
        self.assertEqual(self.file["new/place/n"][()], 3)
        copy = self.file["copy/data"]
        self.assertNotEqual(copy, self.file["a/data"])
        self.assertEqual((copy[()].tolist(), copy.attrs["units"]), ([1, 2], "m"))

    def test_user_block(self):
        self.assertEqual(self.file.userblock_size, 512)
        self.assertEqual(Path(self.name).read_bytes()[:512], b"hello".ljust(512, b"\0"))

    def test_creation_order(self):
        names = [f"c{i}" for i in range(11, -1, -1)]
        with h5py.File("ordered.h5") as file:
            self.assertEqual(list(file["/"]), ["z", *names])
            self.assertEqual(list(file["z"]), names)
            self.assertEqual((list(file.attrs), list(file["z"].attrs)), (names, names))


class Scales(unittest.TestCase):
    def test_h5py_reads_them(self):
        with h5py.File("scales.h5") as file:
            dims = file["temperature"].dims
            self.assertEqual([dim.items() for dim in dims], [[("time", file["time"])], [("lat", file["lat"])]])
            self.assertEqual([dim.label for dim in dims], ["", "φ"])
            self.assertTrue(h5py.h5ds.is_attached(file["area"].id, file["lat"].id, 0))

    def test_h5py_changes_them(self):
        with h5py.File(shutil.copy("scales.h5", "changed.h5"), "r+") as file:
            file["temperature"].dims[1].detach_scale(file["lat"])
            file["temperature"].dims[1].attach_scale(file["time"])
            file["temperature"].dims[0].label = "t"
            self.assertEqual([(file[r].name, axis) for r, axis in file["lat"].attrs["REFERENCE_LIST"]], [("/area", 0)])
            self.assertEqual(file["time"].attrs["REFERENCE_LIST"]["dimension"].tolist(), [0, 1])
            self.assertEqual([dim.label for dim in file["temperature"].dims], ["t", "φ"])

    def test_netcdf_reads_them(self):
        with netCDF4.Dataset("scales.h5") as file:
            self.assertEqual({name: len(dim) for name, dim in file.dimensions.items()}, {"time": 2, "lat": 3})
            self.assertEqual(file["temperature"].dimensions, ("time", "lat"))
            self.assertEqual(file["area"].dimensions, ("lat",))
            self.assertEqual(file["lat"][:].tolist(), [-10, 0, 10])
            self.assertEqual(file["temperature"][:].tolist(), [[0, 1, 2], [3, 4, 5]])


class ExtendedNetcdf(unittest.TestCase):
    def test_netcdf_appends_to_a_file_of_its_own_that_h5slab_extended(self):
        with netCDF4.Dataset("extended.nc", "a") as file:
            file["time"][0] = 7
            file["added"].createVariable("more", "i4").assignValue(6)
            file["added/deeper/values"].long_name = "Values"
        with netCDF4.Dataset("extended.nc") as file:
            self.assertEqual(file["time"][:].tolist(), [7])
            self.assertEqual(file["added/more"][:], 6)
            self.assertEqual(file["added/deeper/values"][:].tolist(), [4, 5])
            self.assertEqual(file["added/deeper/values"].ncattrs(), ["units", "long_name"])


class Tour(FileCase):
    name = "tour.h5"

    def test_images(self):
        y, x = np.indices((123, 1000))
        frame = ((x + 3 * y) % 251).astype("u1")
        assert_array_equal(self.file["frame"][()], frame, strict=True)
        assert_array_equal(self.file["roi"][()], frame[20:60, 100:300], strict=True)
        stack = self.file["stack"]
        assert_array_equal(stack[()], np.indices((16, 512, 512)).sum(0).astype("u2"), strict=True)
        self.assertEqual((stack.shuffle, stack.compression), (True, "gzip"))

    def test_table(self):
        rows = self.file["T/CON"][()]
        self.assertEqual(rows.dtype, np.dtype([("price", "f4"), ("label", "S1"), ("amount", "i8")]))
        self.assertEqual(rows.tolist(), [(i / 4, bytes([65 + i % 26]), 10**10 + i) for i in range(100)])

    def test_tree(self):
        top = self.file["myTopNode"]
        self.assertEqual(top["dsNo1"][()].tolist(), list(range(1, 201)))
        assert_array_equal(top["myGroup/dsYes"][()], np.arange(20_000).reshape(100, 200) / 8, strict=True)
        self.assertEqual(dict(top["myGroup/dsYes"].attrs), {"att1": 1, "att2": 2})
        self.assertEqual(top["myGroup/dsNo2"].size, 0)
        self.assertEqual(dict(top["myGroup/dsNo2"].attrs), {"wrong1": -100, "wrong2": -200})


if __name__ == "__main__":
    unittest.main()
