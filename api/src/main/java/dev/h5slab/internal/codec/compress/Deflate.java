package dev.h5slab.internal.codec.compress;

import com.fulcrumgenomics.jlibdeflate.LibdeflateCompressor;
import com.fulcrumgenomics.jlibdeflate.LibdeflateDecompressor;
import com.fulcrumgenomics.jlibdeflate.LibdeflateException;
import dev.h5slab.internal.codec.scratch.Scratch;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** A zlib stream, through libdeflate. The level is zlib's. */
public record Deflate(int level) implements Compressor {
    public static final int ID = 1;

    private static final class Inflater implements Scratch.Context {
        private final LibdeflateDecompressor decompressor = new LibdeflateDecompressor();

        int inflate(ByteBuffer in, ByteBuffer out) {
            try {
                return decompressor.zlibDecompressEx(in, out).outputBytesProduced();
            } catch (LibdeflateException e) {
                // The message is all that tells the two failures apart.
                if (String.valueOf(e.getMessage()).contains("too small")) {
                    throw new OutOfRoomException("deflate", out.capacity());
                }
                throw new FormatException("The deflate data is damaged or cut short", e);
            }
        }

        @Override
        public void free() {
            decompressor.close();
        }
    }

    private static final class Deflater implements Scratch.Context {
        private @Nullable LibdeflateCompressor compressor;

        LibdeflateCompressor at(int level) {
            if (compressor == null || compressor.level() != level) {
                free();
                compressor = new LibdeflateCompressor(level);
            }
            return compressor;
        }

        @Override
        public void free() {
            if (compressor != null) {
                compressor.close();
                compressor = null;
            }
        }
    }

    @Override
    public String name() {
        return "deflate";
    }

    @Override
    public int compress(ByteBuffer in, int from, int length, ByteBuffer out, int to, int room, Scratch scratch) {
        NativeCode.DEFLATE.require();
        int size = scratch.context(Deflater.class, Deflater::new)
                .at(Math.clamp(level, 0, 9))
                .zlibCompress(in.slice(from, length), out.slice(to, room));
        if (size <= 0) {
            throw new OutOfRoomException(name(), room);
        }
        return size;
    }

    @Override
    public int decompress(ByteBuffer in, int from, int length, ByteBuffer out, int to, int room, Scratch scratch) {
        NativeCode.DEFLATE.require();
        return scratch.context(Inflater.class, Inflater::new).inflate(in.slice(from, length), out.slice(to, room));
    }
}
