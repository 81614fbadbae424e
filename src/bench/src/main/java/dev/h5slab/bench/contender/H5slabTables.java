package dev.h5slab.bench.contender;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_FLOAT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.h5slab.Dataset;
import dev.h5slab.Hdf5File;
import dev.h5slab.bench.job.Element;
import dev.h5slab.bench.job.Job;
import dev.h5slab.bench.job.Trial;
import dev.h5slab.storage.FileOptions;
import dev.h5slab.storage.Storage;
import dev.h5slab.table.Table;
import dev.h5slab.type.Text;
import dev.h5slab.view.View;
import java.lang.foreign.MemorySegment;
import java.nio.file.Path;
import java.util.stream.IntStream;

/** Does the jobs of records through h5slab's tables. */
public final class H5slabTables {
    private record Row(float price, @Text(1) String label, long amount) {}

    private H5slabTables() {}

    static Trial records(Dataset dataset) {
        Table<Row> table = Table.open(dataset, Row.class);
        return Trial.returning(
                () -> table.stream()
                        .mapToLong(row -> Trade.weigh(row.price(), row.label(), row.amount()))
                        .sum(),
                String::valueOf);
    }

    static Trial append(Path path, FileOptions options, Storage storage, MemorySegment structs) {
        String[] labels = IntStream.range(0, 128).mapToObj(Character::toString).toArray(String[]::new);
        int rows = Math.toIntExact(structs.byteSize() / Element.STRUCT.size());
        return Trial.writing(() -> {
            try (var file = Hdf5File.overwrite(path, options);
                    var appender =
                            Table.create(file, Job.DATASET, Row.class, storage).appender()) {
                for (int i = 0; i < rows; i++) {
                    long at = i * 16L;
                    appender.append(new Row(
                            structs.get(JAVA_FLOAT, at),
                            labels[structs.get(JAVA_BYTE, at + Element.STRUCT_LABEL)],
                            structs.get(JAVA_LONG, at + Element.STRUCT_AMOUNT)));
                }
            }
        });
    }

    /** Appends rows whose amounts count up from 0, one call each. */
    public static void appendCounting(Path path, long rows) {
        try (var file = Hdf5File.overwrite(path);
                var appender = Table.create(file, Job.DATASET, Row.class).appender()) {
            for (long i = 0; i < rows; i++) {
                appender.append(new Row(100 + (i & 1023) / 128f, (i & 1) == 0 ? "B" : "S", i));
            }
        }
    }

    /** Scans two columns, and returns the sum of the amounts. */
    public static long scanAmounts(Path path) {
        long[] sum = new long[1];
        try (var file = Hdf5File.open(path)) {
            file.dataset(Job.DATASET).scan().withColumns("price", "amount").forEach(batch -> {
                View amounts = batch.column("amount");
                for (long i = 0; i < batch.size(); i++) {
                    sum[0] += amounts.getLong(i);
                }
            });
        }
        return sum[0];
    }
}
