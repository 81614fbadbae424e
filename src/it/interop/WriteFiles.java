import static dev.h5slab.space.Slice.at;
import static dev.h5slab.space.Slice.range;
import static dev.h5slab.type.Datatype.BFLOAT16;
import static dev.h5slab.type.Datatype.BOOL;
import static dev.h5slab.type.Datatype.FLOAT16;
import static dev.h5slab.type.Datatype.FLOAT32;
import static dev.h5slab.type.Datatype.FLOAT64;
import static dev.h5slab.type.Datatype.INT16;
import static dev.h5slab.type.Datatype.INT32;
import static dev.h5slab.type.Datatype.STRING;
import static dev.h5slab.type.Datatype.UINT16;
import static dev.h5slab.type.Datatype.UINT8;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.nio.ByteOrder.BIG_ENDIAN;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.h5slab.Dataset;
import dev.h5slab.Group;
import dev.h5slab.Hdf5;
import dev.h5slab.Hdf5File;
import dev.h5slab.NamedType;
import dev.h5slab.Tree;
import dev.h5slab.space.Selection;
import dev.h5slab.space.Shape;
import dev.h5slab.space.Slice;
import dev.h5slab.storage.ExternalFile;
import dev.h5slab.storage.FileOptions;
import dev.h5slab.storage.Filter;
import dev.h5slab.storage.Filter.BloscCompressor;
import dev.h5slab.storage.Filter.BloscShuffle;
import dev.h5slab.storage.RawChunk;
import dev.h5slab.storage.Storage;
import dev.h5slab.storage.VirtualSource;
import dev.h5slab.type.BitfieldType;
import dev.h5slab.type.ComplexType;
import dev.h5slab.type.Datatype;
import dev.h5slab.type.EnumType;
import dev.h5slab.type.FixedStringType.Padding;
import dev.h5slab.type.FloatType;
import dev.h5slab.type.IntegerType;
import dev.h5slab.type.OpaqueType;
import dev.h5slab.type.ReferenceType;
import dev.h5slab.view.View;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.math.BigInteger;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/** Writes the files that check_files.py reads into the folder that the argument names. */
public final class WriteFiles {
    private WriteFiles() {}

    public static void main(String[] args) throws IOException {
        Path folder = Path.of(args[0]);
        FileOptions plain = FileOptions.defaults();
        write(folder.resolve("types.h5"), plain, WriteFiles::types);
        write(folder.resolve("codecs.h5"), plain, WriteFiles::codecs);
        write(folder.resolve("storage.h5"), plain, WriteFiles::storage);
        write(folder.resolve("links.h5"), plain.withUserBlock("hello".getBytes(UTF_8)), WriteFiles::links);
        write(folder.resolve("ordered.h5"), plain.withCreationOrder(), WriteFiles::ordered);
        write(folder.resolve("scales.h5"), plain, WriteFiles::scales);
        try (Hdf5File file = Hdf5File.openWritable(folder.resolve("extended.nc"))) {
            file.write("added/deeper/values", new int[] {4, 5}).attributes().set("units", "m");
        }
        try (Hdf5File file = Hdf5File.createInMemory()) {
            file.write("answer", 42);
            Files.write(
                    folder.resolve("memory.h5"), file.toBytes(Arena.ofAuto()).toArray(JAVA_BYTE));
        }
    }

    private static void write(Path path, FileOptions options, Consumer<Hdf5File> writer) {
        try (Hdf5File file = Hdf5File.create(path, options)) {
            writer.accept(file);
        }
    }

    /** Stores values twice: as a dataset, and as an attribute of the same name. */
    private static void both(Group group, String name, Datatype type, Object... values) {
        both(group, name, type, Shape.of(values.length), Arrays.asList(values));
    }

    private static void both(Group group, String name, Datatype type, Shape shape, List<?> values) {
        group.createDataset(name, type, shape).writeValues(Selection.all(), values);
        group.attributes().set(name, type, shape, values);
    }

    private static void types(Hdf5File file) {
        file.attributes().set("library", Hdf5.version());
        numbers(file);
        both(file, "null_padded", Datatype.ascii(4), "ab", "full");
        both(file, "null_terminated", Datatype.ascii(4).withPadding(Padding.NULL_TERMINATED), "ab", "abc");
        both(file, "space_padded", Datatype.ascii(4).withPadding(Padding.SPACE_PADDED), "ab", " c");
        both(file, "utf8", Datatype.utf8(4), "é", "😀");
        both(file, "größe", STRING, "", "αβγ");
        both(file, "bool", BOOL, true, false);
        both(file, "enum", new EnumType(UINT8, Map.of("IDLE", 0L, "FULL", 255L)), "FULL", "IDLE", 7);
        both(file, "bitfield", BitfieldType.of(2), 0x8001, 2);
        both(file, "opaque", new OpaqueType(3, ""), new byte[] {1, 2, 3}, new byte[] {-1, 0, 9});
        both(file, "array", Datatype.array(INT16, 2, 2), List.of(1, 2, 3, 4), List.of(5, 6, 7, 8));
        both(file, "sequence", Datatype.sequence(INT32), List.of(1, 2, 3), List.of());

        Datatype point = Datatype.compound().add("x", FLOAT32).add("tag", STRING);
        Datatype row = Datatype.compound()
                .add("id", UINT16.withOrder(BIG_ENDIAN))
                .add("point", point)
                .add("pair", Datatype.array(Datatype.ascii(2), 2))
                .add("hits", Datatype.sequence(FLOAT64));
        Object first = Map.of(
                "id", 258, "point", Map.of("x", 0.5, "tag", "π"), "pair", List.of("a", "bc"), "hits", List.of(1.5, 2));
        both(file, "nested", row, first);

        Dataset target = file.write("target", new int[] {10, 11, 12, 13});
        both(file, "object", ReferenceType.OBJECT, target.reference(), file.reference(), null);
        both(file, "region", ReferenceType.REGION, target.reference(Selection.of(range(1, 3))));

        both(file, "null", INT32, Shape.NULL, List.of());
        both(file, "scalar", INT32, Shape.SCALAR, List.of(5));
        both(file, "empty", INT32, Shape.of(0, 3), List.of());

        NamedType named = file.createNamedType("named", INT16);
        file.createDataset("of_named", named, Shape.of(2), Storage.contiguous()).write(View.of(new int[] {3, 4}));
        file.attributes().set("large", IntStream.range(0, 50_000).toArray());
    }

    private static void numbers(Hdf5File file) {
        for (int size : new int[] {1, 2, 4, 8}) {
            BigInteger half = BigInteger.TWO.pow(8 * size - 1);
            BigInteger max = half.subtract(BigInteger.ONE);
            both(file, "i" + size, IntegerType.of(size, true), half.negate(), -1, max);
            both(file, "u" + size, IntegerType.of(size, false), 0, half, half.add(max));
        }
        both(file, "big_endian", INT32.withOrder(BIG_ENDIAN), 1, -2);
        both(file, "int12", INT16.withPrecision(12), -2048, -1, 2047);
        both(file, "f2", FLOAT16, 1.5, -65504, Double.POSITIVE_INFINITY);
        both(file, "f4", FLOAT32, 1.5, -0.25, Double.POSITIVE_INFINITY);
        both(file, "f8", FLOAT64, 0.1, -1e300, Double.POSITIVE_INFINITY);
        both(file, "bfloat16", BFLOAT16, 1.5, -256);
        both(file, "float24", FloatType.of(7, 16), 1.5, -256);
        both(file, "complex", Datatype.complex(FLOAT64), Map.of("r", 1, "i", -2));
        if (Hdf5.version().startsWith("2.")) {
            both(file, "complex_class", new ComplexType(FLOAT32), Map.of("r", 1, "i", -2));
        }
    }

    private static void codecs(Hdf5File file) {
        var pipelines = new HashMap<String, List<Filter>>();
        pipelines.put("deflate", List.of(Filter.shuffle(), Filter.deflate(4), Filter.fletcher32()));
        pipelines.put("zstd", List.of(Filter.zstd(3)));
        pipelines.put("lz4", List.of(Filter.lz4()));
        pipelines.put("lzf", List.of(Filter.lzf()));
        pipelines.put("bzip2", List.of(Filter.bzip2(9)));
        pipelines.put("bitshuffle", List.of(Filter.bitshuffle()));
        pipelines.put("bitshuffle-lz4", List.of(Filter.bitshuffleLz4()));
        pipelines.put("bitshuffle-zstd", List.of(Filter.bitshuffleZstd(3)));
        for (BloscCompressor compressor : BloscCompressor.values()) {
            for (BloscShuffle shuffle : BloscShuffle.values()) {
                pipelines.put("blosc-" + compressor + "-" + shuffle, List.of(Filter.blosc(compressor, 5, shuffle)));
            }
        }
        View ramp = View.of(IntStream.range(0, 150 * 203).map(i -> i / 7 % 251).toArray())
                .reshape(Shape.of(150, 203));
        List<String> words = IntStream.range(0, 1000).mapToObj(i -> "w" + i).toList();
        pipelines.forEach((name, filters) -> {
            Storage storage = Storage.chunked(67, 101).withFilters(filters);
            file.createDataset("numbers/" + name, UINT16, ramp.shape(), storage).write(ramp);
        });
        // libhdf5 itself runs the filters of variable-length data.
        for (String name : List.of("zstd", "lz4", "lzf", "bzip2")) {
            file.write("text/" + name, words, Storage.chunked(300).withFilters(pipelines.get(name)));
        }
    }

    private static void storage(Hdf5File file) {
        int[] values = {1, 2, 3, 4};
        file.write("contiguous", values);
        file.write("compact", values, Storage.compact());
        file.write("grown", values, Storage.chunked(3).unlimited(0).withFill(-7))
                .resize(Shape.of(7));
        file.write(
                "external",
                values,
                Storage.external(List.of(new ExternalFile("a.bin", 4, 8), new ExternalFile("b.bin", 0, 8))));
        List<VirtualSource> sources = List.of(
                new VirtualSource(".", "/contiguous", Selection.all(), Selection.of(at(0))),
                new VirtualSource("types.h5", "/target", Selection.of(range(1, 3)), Selection.of(at(1), range(2, 4))),
                new VirtualSource("absent.h5", "/data", Selection.all(), Selection.of(at(2))));
        file.createDataset(
                "virtual", INT32, Shape.of(3, 4), Storage.virtual(sources).withFill(-1));
        file.stack("stacked", 1, List.of(file.dataset("contiguous"), file.dataset("compact")));
        file.write("part0", new int[] {1, 2}, Storage.chunked(2).unlimited(0));
        file.write("part1", new int[] {3, 4, 5}, Storage.chunked(2).unlimited(0));
        growing(
                file,
                "series",
                new VirtualSource(".", "part%b", Selection.of(range(0, 2)), Selection.of(Slice.blocksFrom(1, 3, 2))));
        growing(
                file,
                "interleaved",
                new VirtualSource(
                        ".",
                        "part0",
                        Selection.of(Slice.from(0)),
                        Selection.of(Slice.from(0).step(2))),
                new VirtualSource(
                        "storage.h5",
                        "part1",
                        Selection.of(Slice.from(0)),
                        Selection.of(Slice.from(1).step(2))));
        file.createDataset("raw", INT32, Shape.of(8), Storage.chunked(4).deflate(1))
                .writeChunk(new long[] {4}, new RawChunk(MemorySegment.ofArray(values), 1));
    }

    private static void growing(Hdf5File file, String name, VirtualSource... sources) {
        Storage storage = Storage.virtual(List.of(sources)).withMaxShape(Shape.of(Shape.UNLIMITED));
        file.createDataset(name, INT32, Shape.of(0), storage.withFill(-1));
    }

    private static void links(Hdf5File file) {
        Tree.of(
                        Tree.group("a", Tree.dataset("data", new int[] {1, 2}).attribute("units", "m")),
                        Tree.group("old", Tree.dataset("n", 3)),
                        Tree.dataset("deleted", 4),
                        Tree.hardLink("hard", "a/data"),
                        Tree.softLink("soft", "/a/data"),
                        Tree.softLink("dangling", "nowhere"),
                        Tree.externalLink("external", "types.h5", "/target"))
                .writeTo(file);
        file.move("old", "new/place");
        file.copy(file.node("a"), "copy");
        file.delete("deleted");
    }

    private static void ordered(Hdf5File file) {
        for (Group group : List.of(file, file.createGroup("z"))) {
            for (int i = 11; i >= 0; i--) {
                group.write("c" + i, i);
                group.attributes().set("c" + i, i);
            }
        }
    }

    private static void scales(Hdf5File file) {
        Dataset time = file.write("time", new double[] {0, 6});
        Dataset lat = file.write("lat", new double[] {-10, 0, 10});
        time.makeScale("time");
        lat.makeScale("lat");
        Dataset temperature = file.write("temperature", new int[][] {{0, 1, 2}, {3, 4, 5}});
        temperature.axis(0).attach(time);
        temperature.axis(1).attach(time);
        temperature.axis(1).attach(lat);
        temperature.axis(1).detach(time);
        temperature.axis(1).setLabel("φ");
        file.write("area", new int[] {7, 8, 9}).axis(0).attach(lat);
    }
}
