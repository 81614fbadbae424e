package dev.h5slab.bench.task;

import static dev.h5slab.table.Condition.column;

import dev.h5slab.Dataset;
import dev.h5slab.Hdf5File;
import dev.h5slab.bench.job.Job;
import dev.h5slab.bench.job.Peer;
import dev.h5slab.bench.job.Task;
import dev.h5slab.bench.job.Trial;
import dev.h5slab.storage.FileOptions;
import dev.h5slab.table.Table;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.util.Arrays;
import java.util.List;

/** Lists the rows of a table whose amount is under 500 and whose price is above its median. */
public record Where(Job.Records table) implements Task {
    private record Row(float price, String label, long amount) {}

    @Override
    public void provide(InputFiles inputs) throws IOException {
        inputs.provide(table);
    }

    @Override
    public Trial h5slab(FileOptions options, Arena arena) {
        Dataset dataset = Hdf5File.open(table.input().file(), options).dataset(DATASET);
        float[] prices = dataset.column("price").readFloats();
        Arrays.sort(prices);
        float median = prices[prices.length / 2];
        Table<Row> rows = Table.open(dataset, Row.class);
        return Trial.returning(
                () -> rows.where(column("amount")
                                .lessThan(500)
                                .and(column("price").greaterThan(median)))
                        .toList(),
                found -> found.size() + ":"
                        + found.stream()
                                .mapToLong(row ->
                                        row.amount() + row.label().charAt(0) + Float.floatToRawIntBits(row.price()))
                                .sum());
    }

    @Override
    public List<String> python(Peer peer, PythonArguments arguments) {
        return List.of("where", "file=" + table.input().file());
    }
}
