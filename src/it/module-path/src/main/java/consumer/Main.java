package consumer;

import dev.h5slab.Appender;
import dev.h5slab.Hdf5File;
import dev.h5slab.storage.Filter;
import dev.h5slab.storage.Storage;
import dev.h5slab.table.Table;
import dev.h5slab.type.RecordType;
import java.lang.invoke.MethodHandles;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.LongStream;

/** Uses every codec's module, and a record that this module neither exports nor opens. */
public final class Main {
    private record Trade(String label, long amount) {}

    private Main() {}

    public static void main(String[] args) {
        Storage everyCodec = Storage.chunked(64)
                .withFilters(List.of(Filter.lz4(), Filter.lzf(), Filter.zstd(1), Filter.deflate(1), Filter.bzip2(1)));
        try (Hdf5File file = Hdf5File.create(Path.of(args[0], "consumer.h5"))) {
            long[] amounts =
                    file.write("amounts", new long[] {100, 200}, everyCodec).readLongs();
            Table<Trade> trades = Table.create(file, "trades", RecordType.of(Trade.class, MethodHandles.lookup()));
            try (Appender<Trade> appender = trades.appender()) {
                LongStream.of(amounts).forEach(amount -> appender.append(new Trade("B", amount)));
            }
            System.out.println("sum " + trades.stream().mapToLong(Trade::amount).sum());
        }
    }
}
