package dev.h5slab.examples.cli;

import static java.util.Objects.requireNonNull;

import dev.h5slab.Dataset;
import dev.h5slab.Hdf5File;
import dev.h5slab.space.Selection;
import dev.h5slab.space.Shape;
import dev.h5slab.type.CompoundType;
import dev.h5slab.type.LogicalType;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.ParentCommand;
import picocli.CommandLine.Spec;

@Command(name = "cat", description = "Print a dataset or a table, or a part of one.")
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
final class CatCommand implements Callable<Integer> {
    @ParentCommand
    Main main;

    @Spec
    CommandSpec spec;

    @Mixin
    Opening opening;

    @Parameters(index = "0", paramLabel = "FILE", description = "An HDF5 file, or its http(s) URL.")
    String file;

    @Parameters(index = "1", paramLabel = "PATH", description = "A dataset in it.")
    String path;

    @Option(names = "--slice", paramLabel = "INDEX", description = "A NumPy index, such as '0, 10:20, ::2'.")
    String slice = "";

    @Option(names = "--columns", paramLabel = "NAME", split = ",", description = "Only these columns of a table.")
    List<String> columns = new ArrayList<>();

    @Option(names = "--head", paramLabel = "N", description = "Only the first N rows.")
    long head = Long.MAX_VALUE;

    @Option(names = "--format", paramLabel = "table|csv|jsonl", description = "By default, table.")
    RowPrinter.Format format = RowPrinter.Format.TABLE;

    @Option(
            names = "--raw",
            description = "Print what is stored: times and decimals as their numbers, and text that a spreadsheet "
                    + "would run as a formula without a ' before it.")
    boolean raw;

    @Override
    public Integer call() throws IOException {
        if (head < 0) {
            throw mistake("--head cannot be negative");
        }
        try (Hdf5File input = opening.open(file)) {
            print(input.dataset(path));
        } catch (IOException failure) {
            if (!Failures.isClosedPipe(failure)) {
                throw failure;
            }
        }
        return ExitCode.OK;
    }

    private void print(Dataset dataset) throws IOException {
        LogicalType whole = raw ? LogicalType.of(dataset.type()) : dataset.logicalType();
        List<String> names = names(whole);
        LogicalType type = columns.isEmpty()
                ? whole
                : whole.withStored(((CompoundType) dataset.type()).select(names.toArray(new String[0])));
        NumpyIndex index;
        try {
            index = NumpyIndex.parse(slice, dataset.shape());
        } catch (IllegalArgumentException wrong) {
            throw mistake("--slice '" + slice + "' is wrong: " + wrong.getMessage());
        }
        Shape shape = index.shape();
        boolean wide = names.isEmpty() && shape.rank() > 1;
        long perRow = wide ? shape.length(shape.rank() - 1) : 1;
        long count = dataset.shape().isNull() ? 0 : shape.elementCount();
        long wanted = count == 0 ? 0 : Math.min(head, count / perRow) * perRow;
        try (RowPrinter printer = RowPrinter.of(format, main.output(), names, wide, raw)) {
            long budget = Math.clamp(wanted, 1, Pieces.valuesAtOnce(type.stored()));
            Iterator<Selection> pieces = Pieces.of(shape, budget).iterator();
            for (long done = 0; done < wanted; ) {
                List<@Nullable Object> values = index.<@Nullable Object>read(
                        pieces.next(), part -> dataset.select(part).readValues(type.stored()));
                for (Object stored : values.subList(0, (int) Math.min(values.size(), wanted - done))) {
                    Object value = type.decode(stored);
                    if (names.isEmpty()) {
                        printer.cell(value);
                    }
                    for (String name : names) {
                        printer.cell(((Map<?, ?>) requireNonNull(value)).get(name));
                    }
                    if (++done % perRow == 0) {
                        printer.endRow();
                    }
                }
            }
        }
    }

    /** The columns to print, which are none for anything but a table. */
    private List<String> names(LogicalType type) {
        List<String> all = type.names();
        List<String> chosen = columns.stream()
                .map(name -> all.contains(name) ? name : name.strip())
                .distinct()
                .toList();
        for (String name : chosen) {
            if (!all.contains(name)) {
                throw mistake("There is no column '" + name + "' in " + path + ", which "
                        + (all.isEmpty() ? "holds " + type.stored() : "has " + String.join(", ", all)));
            }
        }
        return chosen.isEmpty() ? all : chosen;
    }

    private ParameterException mistake(String message) {
        return new ParameterException(spec.commandLine(), message);
    }
}
