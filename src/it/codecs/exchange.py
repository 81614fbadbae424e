"""h5py's side of .ci/codecs: exchange.py write THEIRS, then exchange.py compare THEIRS OURS."""

import itertools
import sys
from pathlib import Path

import h5py
import numpy as np

sys.path.insert(0, str(Path(__file__).parents[2] / "fixtures" / "codecs"))
from make_vectors import BLOSC, COMPRESSING, PLAIN, moods, steps, szip_dataset  # noqa: E402

MAX_DEFLATE_RATIO = 1.02
MAX_SZIP_RATIO = 1.01


def camera_frame(rng: np.random.Generator) -> np.ndarray:
    y, x = np.mgrid[0:512, 0:2048]
    return rng.poisson(100 + 900 * np.exp(-((x - 1000) ** 2 + (y - 200) ** 2) / 3e5)).astype("<u2")


def write_szip(group: h5py.Group, rng: np.random.Generator) -> None:
    """Every precision, block length, coding and byte order, in lines that are whole, padded, short and cut."""
    for bits, block, coding in itertools.product([*range(1, 25), 32, 64], range(2, 33, 2), ("ec", "nn")):
        size = next(size for size in (1, 2, 4, 8) if bits <= 8 * size)
        shapes = ((3, 70 * block), (9, 5 * block + 1), (131 * block + 3, 1), (2, 128 * block + 7))
        chunks = shapes[rng.integers(len(shapes))]
        data = moods(rng, bits, np.prod(chunks)).astype(f"{rng.choice(['<', '>'])}u{size}").reshape(chunks)
        szip_dataset(group, f"{bits}-{block}-{coding}", data, chunks, bits, coding, block)
    for dtype in ("<f4", ">f8", "<i2"):
        data = np.cumsum(rng.integers(-3, 4, (70, 90)), 1).astype(dtype)
        group.create_dataset(dtype, data=data, chunks=(32, 50), compression="szip", shuffle=True, fletcher32=True)


def write(path: str) -> None:
    rng = np.random.default_rng(4)
    frame = camera_frame(rng)
    samples = {f"steps-{size}": steps(rng, size, 2 * count) for size, count in ((1, 9), (3, 1001), (8, 4096), (300, 50))}
    samples["noise"] = rng.integers(0, 2**32, 2 * 777, np.uint32)
    samples["frame"] = frame.ravel()[: 2 * 150_003]
    with h5py.File(path, "w") as file:
        for name, filters in (PLAIN | COMPRESSING | BLOSC).items():
            for kind, data in samples.items():
                file.create_dataset(f"{name}/{kind}", data=data, chunks=(len(data) // 2,), **filters)
        write_szip(file.create_group("szip"), rng)
        for level in (1, 4, 6):
            for shuffle in (False, True):
                name = f"levels/{level}-{shuffle}"
                file.create_dataset(name, data=frame, chunks=(256, 2048), compression=level, shuffle=shuffle)


def filters_of(dataset: h5py.Dataset) -> list[tuple]:
    plist = dataset.id.get_create_plist()
    return [plist.get_filter(i)[::2] for i in range(plist.get_nfilters())]


def compare(their_path: str, our_path: str) -> None:
    with h5py.File(their_path) as their_file, h5py.File(our_path) as our_file:
        datasets = [dataset for group in their_file.values() for dataset in group.values()]
        for theirs in datasets:
            ours = our_file[theirs.name]
            assert filters_of(ours) == filters_of(theirs), f"{ours.name} has the filters {filters_of(ours)}"
            assert ours.id.get_chunk_info(0).filter_mask == 0, f"{ours.name} skipped a filter"
            assert ours[...].tobytes() == theirs[...].tobytes(), f"{ours.name} has other values"
        for theirs in their_file["levels"].values():
            ratio = our_file[theirs.name].id.get_storage_size() / theirs.id.get_storage_size()
            assert ratio <= MAX_DEFLATE_RATIO, f"{theirs.name} is {ratio:.3f} times zlib's size"
        sizes = [sum(dataset.id.get_storage_size() for dataset in f["szip"].values()) for f in (our_file, their_file)]
        assert sizes[0] <= MAX_SZIP_RATIO * sizes[1], f"szip takes {sizes[0]} bytes, against libaec's {sizes[1]}"
        print(f"{len(datasets)} datasets agree")


if __name__ == "__main__":
    {"write": write, "compare": compare}[sys.argv[1]](*sys.argv[2:])
