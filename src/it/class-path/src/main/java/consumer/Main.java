package consumer;

import dev.h5slab.Hdf5File;
import dev.h5slab.storage.Storage;
import java.nio.file.Path;
import java.util.stream.LongStream;

/** Writes with the bundled libhdf5 and reads back, with h5slab as the only dependency. */
public final class Main {
    private Main() {}

    public static void main(String[] args) {
        Path path = Path.of(args[0], "consumer.h5");
        try (Hdf5File file = Hdf5File.create(path)) {
            file.write(
                    "amounts",
                    new long[] {100, 200},
                    Storage.chunked().shuffle().deflate(4));
        }
        try (Hdf5File file = Hdf5File.open(path)) {
            System.out.println(
                    "sum " + LongStream.of(file.dataset("amounts").readLongs()).sum());
        }
    }
}
