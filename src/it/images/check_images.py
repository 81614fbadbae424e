"""Checks that libhdf5's H5IM functions read h5slab's images, and that the png command agrees with h5py.

Usage: check_images.py OURS.h5 PUBLIC_FOLDER COMMAND...
"""

import ctypes
import subprocess
import sys
from pathlib import Path

import h5py
import numpy as np
from numpy.testing import assert_array_equal

ours, public, command = Path(sys.argv[1]), Path(sys.argv[2]), sys.argv[3:]
h5im = ctypes.CDLL(f"{sys.prefix}/lib/libhdf5_hl.so")


def check_with_h5im(file, name, expected, interlace, palette_count):
    location, path = ctypes.c_int64(file.id.id), name.encode()
    width, height, planes, palettes = (ctypes.c_int64() for _ in range(4))
    mode = ctypes.create_string_buffer(64)
    assert h5im.H5IMis_image(location, path) == 1, name
    sizes = map(ctypes.byref, (width, height, planes))
    assert h5im.H5IMget_image_info(location, path, *sizes, mode, ctypes.byref(palettes)) == 0, name
    assert (height.value, width.value, mode.value, palettes.value) == (4, 5, interlace, palette_count), name
    pixels = np.zeros(expected.shape, "u1")
    assert h5im.H5IMread_image(location, path, pixels.ctypes) == 0, name
    assert_array_equal(pixels, expected, name)
    print("H5IM reads", name)


def text(dataset, attribute):
    return np.ravel(dataset.attrs.get(attribute, b""))[0]


def expected_picture(dataset):
    pixels = dataset[...]
    if "PALETTE" in dataset.attrs:
        return dataset.file[np.ravel(dataset.attrs["PALETTE"])[0]][...][pixels]
    if text(dataset, "IMAGE_SUBCLASS") == b"IMAGE_TRUECOLOR":
        return np.moveaxis(pixels, 0, -1) if text(dataset, "INTERLACE_MODE") == b"INTERLACE_PLANE" else pixels
    return (pixels[len(pixels) // 2] if pixels.ndim == 3 else pixels)[..., None]


def rendered_picture(path, name):
    png = ours.with_name("out.png")
    subprocess.run([*command, "png", path, name, png], check=True, stdout=subprocess.DEVNULL)
    pnm = subprocess.run(["pngtopnm", png], check=True, stdout=subprocess.PIPE).stdout
    _, size, white, pixels = pnm.split(b"\n", 3)
    width, height = map(int, size.split())
    assert white == b"255"
    return np.frombuffer(pixels, "u1").reshape(height, width, -1)


def check_pictures(path, count):
    with h5py.File(path) as file:
        names = []
        file.visit(names.append)
        names = [name for name in names if text(file[name], "CLASS") == b"IMAGE"]
        assert len(names) == count, names
        for name in names:
            assert_array_equal(rendered_picture(path, name), expected_picture(file[name]), name, strict=True)
            print("Pixel for pixel:", path.name, name)


with h5py.File(ours) as file:
    grey, rgb = np.arange(20).reshape(4, 5), np.arange(60).reshape(4, 5, 3)
    check_with_h5im(file, "grey", grey, b"", 0)
    check_with_h5im(file, "pixel", rgb, b"INTERLACE_PIXEL", 0)
    check_with_h5im(file, "plane", np.moveaxis(rgb, -1, 0), b"INTERLACE_PLANE", 0)
    check_with_h5im(file, "indexed", grey, b"", 1)
    palette = np.zeros(60, "u1")
    assert h5im.H5IMget_palette(ctypes.c_int64(file.id.id), b"indexed", 0, palette.ctypes) == 0
    assert_array_equal(palette, np.arange(60))

check_pictures(ours, 4)
check_pictures(public / "HDFGroup-hdf5-json/ex_image2.h5", 2)
check_pictures(public / "HDFGroup-hdf5-json/ex_image3.h5", 3)
check_pictures(public / "HDFGroup-hdfview/hdf5_test.h5", 6)
