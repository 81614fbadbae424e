package dev.h5slab.bench.job;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.List;
import java.util.stream.Collectors;
import java.util.zip.CRC32;

/** Short texts that are equal when two results are. h5py_peer.py makes the same ones. */
public final class Digests {
    /** Stands for a result that is a file, which is read back once its writer has ended. */
    public static final String WRITTEN = "written";

    private static final long BLOCK = 1 << 20;

    private Digests() {}

    /** Digests memory, the gaps between rows included. A struct's padding holds no value, so it is cleared first. */
    public static String of(MemorySegment memory, Element element) {
        if (element == Element.STRUCT) {
            for (long at = Element.STRUCT_PADDING; at < memory.byteSize(); at += element.size()) {
                memory.set(ValueLayout.JAVA_SHORT_UNALIGNED, at, (short) 0);
            }
        }
        var crc = new CRC32();
        for (long at = 0; at < memory.byteSize(); at += BLOCK) {
            crc.update(
                    memory.asSlice(at, Math.min(BLOCK, memory.byteSize() - at)).toArray(JAVA_BYTE));
        }
        return memory.byteSize() + ":" + crc.getValue();
    }

    /** Digests absolute paths, in whatever order they were found. */
    public static String of(List<String> paths) {
        String text = paths.stream().sorted().collect(Collectors.joining("\n"));
        return of(MemorySegment.ofArray(text.getBytes(UTF_8)), Element.UINT8);
    }
}
