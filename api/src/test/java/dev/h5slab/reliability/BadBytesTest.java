package dev.h5slab.reliability;

import static dev.h5slab.Failures.assertFails;
import static dev.h5slab.reliability.Samples.assertRows;
import static dev.h5slab.reliability.Samples.rows;
import static dev.h5slab.reliability.Samples.via;
import static org.assertj.core.api.Assertions.assertThat;

import dev.h5slab.Dataset;
import dev.h5slab.Hdf5File;
import dev.h5slab.Scan;
import dev.h5slab.bindings.c.LibHdf5;
import dev.h5slab.error.Hdf5Exception;
import dev.h5slab.error.Hdf5Exception.Kind;
import dev.h5slab.space.Selection;
import dev.h5slab.space.Shape;
import dev.h5slab.space.Slice;
import dev.h5slab.storage.Filter;
import dev.h5slab.storage.RawChunk;
import dev.h5slab.storage.Route;
import dev.h5slab.storage.Storage;
import dev.h5slab.type.Datatype;
import dev.h5slab.type.FloatType;
import dev.h5slab.type.IntegerType;
import dev.h5slab.view.View;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.lang.foreign.ValueLayout;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class BadBytesTest {
    private static final int ROUNDS = Integer.getInteger("h5slab.rounds", 6);
    private static final int CHUNK = 2000;
    private static final long[] SECOND = {CHUNK};

    @TempDir
    Path dir;

    @Test
    void aDamagedChunkIsNamedAndItsNeighboursStayReadable() throws Exception {
        new Child(DamagedChunks.class, dir).run();
    }

    @Test
    void aDamagedTypeIsReadOrRefusedButNothingElse() throws Exception {
        new Child(DamagedTypes.class, dir).option("-Xmx128m").run();
    }

    static final class DamagedChunks implements Child.Program {
        private final Random random = new Random(13);

        @Override
        public void run(Path dir) {
            List<Filter> filters = List.of(
                    Filter.shuffle(),
                    Filter.deflate(1),
                    Filter.zstd(1),
                    Filter.lz4(),
                    Filter.lzf(),
                    Filter.bzip2(1),
                    Filter.bitshuffleLz4(),
                    Filter.blosc(Filter.BloscCompressor.LZ4, 5, Filter.BloscShuffle.BYTE));
            for (Filter filter : filters) {
                try (var file = Hdf5File.createInMemory()) {
                    Storage storage = Storage.chunked(CHUNK).filter(filter);
                    flipBits(file.write("checked", rows(0, 3 * CHUNK), storage.filter(Filter.fletcher32())));
                    Dataset data = file.write("unchecked", rows(0, 3 * CHUNK), storage);
                    byte[] sound = stored(data, SECOND);
                    for (int round = 0; round < ROUNDS; round++) {
                        assertNamed(data, Arrays.copyOf(sound, 1 + random.nextInt(sound.length / 2)));
                    }
                    // These are sound in themselves, and libhdf5 before 2.0 would run past the short one's end.
                    for (int length : new int[] {8, 2 * CHUNK}) {
                        Dataset other =
                                file.write("of" + length, rows(0, length), storage.withChunkShape(Shape.of(length)));
                        assertNamed(data, stored(other, new long[1]));
                    }
                }
            }
        }

        private void flipBits(Dataset data) {
            byte[] sound = stored(data, SECOND);
            for (int round = 0; round < ROUNDS; round++) {
                byte[] bytes = sound.clone();
                bytes[random.nextInt(bytes.length)] ^= (byte) (1 << random.nextInt(8));
                data.writeChunk(SECOND, new RawChunk(MemorySegment.ofArray(bytes), 0));
                assertNamed(via(Route.STAGED, data)::readLongs);
                assertNamed(data, bytes);
            }
        }

        private static byte[] stored(Dataset data, long[] origin) {
            return data.readChunk(origin, Arena.ofAuto()).orElseThrow().bytes().toArray(ValueLayout.JAVA_BYTE);
        }

        private static void assertNamed(Dataset data, byte[] damaged) {
            data.writeChunk(SECOND, new RawChunk(MemorySegment.ofArray(damaged), 0));
            assertNamed(data::readLongs);
            assertNamed(data.select(Selection.indexes(1, CHUNK + 5))::readDoubles);
            assertNamed(() -> data.scan().forEach(Scan.Batch::view));
            assertNamed(() -> data.write(Selection.of(Slice.range(2 * CHUNK - 9, 2 * CHUNK)), View.of(new long[9])));
            assertNamed(() -> data.resize(Shape.of(CHUNK + 1)));
            assertRows(data.select(Slice.range(0, CHUNK)).readLongs(), 0, CHUNK);
            data.write(Selection.of(Slice.range(CHUNK, 2 * CHUNK)), View.of(rows(CHUNK, CHUNK)));
            assertRows(data.readLongs(), 0, 3 * CHUNK);
        }

        private static void assertNamed(Runnable call) {
            assertFails(Kind.CORRUPT, call).hasMessageContaining("checked: The chunk at [2000] is damaged");
        }
    }

    /** Stores datatype messages with random fields, of which libhdf5 checks few, and reads elements of them. */
    static final class DamagedTypes implements Child.Program {
        private final Random random = new Random(14);

        @Override
        public void run(Path dir) {
            int read = 0;
            for (int round = 0; round < 100 * ROUNDS; round++) {
                try (var file = Hdf5File.createInMemory()) {
                    byte[] message = message();
                    if (file.withNativeId((root, library) -> create(root, library, message))) {
                        assertThat(file.walk(Dataset.class)).hasSize(1);
                        read += read(file.dataset("data"), message) ? 1 : 0;
                    }
                }
            }
            assertThat(read).as("types that reached the decoders").isGreaterThan(10 * ROUNDS);
        }

        private boolean read(Dataset data, byte[] message) {
            try {
                Datatype type = data.type();
                byte[] noise = new byte[Math.toIntExact(3 * type.size())];
                random.nextBytes(noise);
                data.write(View.of(MemorySegment.ofArray(noise), type, Shape.of(3)));
                assertThat(data.readValues()).hasSize(3);
                assertThat(data.read(Arena.ofAuto()).shape()).isEqualTo(Shape.of(3));
                if (type instanceof IntegerType || type instanceof FloatType) {
                    assertThat(data.readDoubles()).hasSize(3);
                }
                return true;
            } catch (Hdf5Exception refusal) {
                assertThat(refusal.kind()).as(refusal.getMessage()).isIn(Kind.CORRUPT, Kind.CONVERSION);
                return false;
            } catch (RuntimeException unexpected) {
                throw new AssertionError(HexFormat.of().formatHex(message), unexpected);
            }
        }

        /** What H5Tencode would give: two bytes of framing, and a message. */
        private byte[] message() {
            ByteBuffer out = ByteBuffer.allocate(128).order(ByteOrder.LITTLE_ENDIAN);
            out.put((byte) 3).put((byte) 0);
            switch (random.nextInt(7)) {
                case 0 -> integer(out, 0);
                case 1 -> integer(out, 4);
                case 2 -> floating(out);
                case 3 -> header(out, 0x13, near(0), near(8));
                case 4 -> {
                    header(out, 0x36, 2, near(16));
                    integer(out.put((byte) 'a').put((byte) 0).put((byte) near(0)), 0);
                    floating(out.put((byte) 'b').put((byte) 0).put((byte) near(8)));
                }
                case 5 -> {
                    header(out, 0x3A, 0, near(8));
                    integer(out.put((byte) 1).putInt(near(2)), 0);
                }
                default -> {
                    // Its size stays that of its base, since libhdf5 itself would otherwise copy past the values.
                    header(out, 0x38, 2, 4);
                    header(out, 0x10, near(8), 4);
                    out.putShort((short) near(0)).putShort((short) near(32));
                    out.put(new byte[] {'a', 0, (byte) ('a' + near(1)), 0})
                            .putInt(near(0))
                            .putInt(near(1));
                }
            }
            return out.array();
        }

        private void integer(ByteBuffer out, int typeClass) {
            header(out, 0x10 | typeClass, near(8), near(4));
            out.putShort((short) near(0)).putShort((short) near(32));
        }

        private void floating(ByteBuffer out) {
            header(out, 0x11, near(0x20) | near(31) << 8, near(4));
            out.putShort((short) near(0)).putShort((short) near(32));
            out.put((byte) near(23)).put((byte) near(8)).put((byte) near(0)).put((byte) near(23));
            out.putInt(random.nextInt(8) == 0 ? random.nextInt() : 127);
        }

        private static void header(ByteBuffer out, int versionAndClass, int flags, int size) {
            out.putInt(versionAndClass | flags << 8).putInt(Math.max(1, size));
        }

        /** Mostly the sound value. */
        private int near(int sound) {
            return random.nextInt(6) > 0 ? sound : random.nextInt(random.nextBoolean() ? 2 * sound + 2 : 128);
        }

        private static boolean create(long root, SymbolLookup library, byte[] message) {
            try (Arena arena = Arena.ofConfined()) {
                long type = (long) NativeCalls.call(
                        library,
                        library.find("H5Tdecode1").isPresent() ? "H5Tdecode1" : "H5Tdecode",
                        FunctionDescriptor.of(ValueLayout.JAVA_LONG, ValueLayout.ADDRESS),
                        arena.allocateFrom(ValueLayout.JAVA_BYTE, message));
                if (type < 0) {
                    return false;
                }
                long space =
                        LibHdf5.H5Screate_simple(1, arena.allocateFrom(ValueLayout.JAVA_LONG, 3), MemorySegment.NULL);
                long dataset = LibHdf5.H5Dcreate2(root, arena.allocateFrom("data"), type, space, 0, 0, 0);
                LongStream.of(dataset, space, type).filter(id -> id > 0).forEach(LibHdf5::H5Idec_ref);
                return dataset > 0;
            }
        }
    }
}
