package dev.h5slab.model;

import static org.assertj.core.api.Assertions.assertThat;

import dev.h5slab.Dataset;
import dev.h5slab.Hdf5File;
import dev.h5slab.model.ModelFile.Place;
import dev.h5slab.space.Selection;
import dev.h5slab.space.Shape;
import dev.h5slab.space.Slice;
import dev.h5slab.storage.Filter;
import dev.h5slab.storage.RawChunk;
import dev.h5slab.storage.Storage;
import dev.h5slab.storage.StoredChunk;
import java.lang.foreign.Arena;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/** Steps on raw chunks. A dataset of one chunk, in a file in memory, encodes and decodes them. */
final class ChunkOperations {
    private ChunkOperations() {}

    /** Writes a chunk with all of the filters run, or all skipped. Past the dataset's edge it holds the fill value. */
    static void writeChunk(World world, Dice dice) {
        choose(world, dice).ifPresent(place -> {
            ModelDataset model = place.dataset();
            long[] origin = origin(dice, model);
            int[] indexes = indexes(model, origin);
            List<Object> values = new ArrayList<>(model.element.draw(dice, indexes.length));
            for (int k = 0; k < indexes.length; k++) {
                if (indexes[k] < 0) {
                    values.set(k, model.fill);
                } else {
                    model.set(indexes[k], values.get(k));
                }
            }
            List<Filter> filters = model.storage.filters();
            boolean skips = !filters.isEmpty() && dice.oneIn(2);
            world.log(
                    "write the raw chunk %s of %s, %s",
                    Arrays.toString(origin), place, skips ? "unfiltered" : "filtered");
            try (Hdf5File scratch = Hdf5File.createInMemory();
                    Arena arena = Arena.ofConfined()) {
                Dataset single = singleChunk(scratch, model, skips ? List.of() : filters);
                single.writeValues(Selection.all(), values);
                RawChunk chunk =
                        single.readChunk(new long[origin.length], arena).orElseThrow();
                ((Dataset) world.node(dice, place, true))
                        .writeChunk(origin, skips ? new RawChunk(chunk.bytes(), (1 << filters.size()) - 1) : chunk);
            }
        });
    }

    static void readChunk(World world, Dice dice) {
        choose(world, dice).ifPresent(place -> {
            ModelDataset model = place.dataset();
            long[] origin = origin(dice, model);
            world.log("read the raw chunk %s of %s", Arrays.toString(origin), place);
            try (Hdf5File scratch = Hdf5File.createInMemory();
                    Arena arena = Arena.ofConfined()) {
                Dataset single = singleChunk(scratch, model, model.storage.filters());
                var dataset = (Dataset) world.node(dice, place, false);
                Optional<RawChunk> raw = dataset.readChunk(origin, arena);
                raw.ifPresent(chunk -> single.writeChunk(new long[origin.length], chunk));
                if (dice.oneIn(2)) {
                    assertThat(dataset.storedChunks().stream()
                                    .filter(chunk -> Arrays.equals(chunk.origin(), origin))
                                    .findFirst())
                            .as("that chunk in the list")
                            .isEqualTo(raw.map(chunk ->
                                    new StoredChunk(origin, chunk.bytes().byteSize(), chunk.filterMask())));
                }
                List<?> decoded = single.readValues();
                int[] indexes = indexes(model, origin);
                int[] inside = IntStream.of(indexes).filter(index -> index >= 0).toArray();
                List<?> values = IntStream.range(0, indexes.length)
                        .filter(k -> indexes[k] >= 0)
                        .mapToObj(decoded::get)
                        .toList();
                Checks.values(place, new Part(Selection.all(), inside, Shape.of(inside.length)), values);
            }
        });
    }

    private static Optional<Place> choose(World world, Dice dice) {
        return world.dataset(
                dice,
                model -> model.isChunked()
                        && model.element.type.isViewable()
                        && model.shape().elementCount() > 0);
    }

    private static Shape chunk(ModelDataset model) {
        return model.storage.chunkShape().orElseThrow();
    }

    private static long[] origin(Dice dice, ModelDataset model) {
        long[] origin = chunk(model).toArray();
        Arrays.setAll(origin, axis -> dice.below((int) model.shape().length(axis)) / origin[axis] * origin[axis]);
        return origin;
    }

    private static int[] indexes(ModelDataset model, long[] origin) {
        Slice[] slices = new Slice[origin.length];
        Arrays.setAll(
                slices,
                axis -> Slice.range(origin[axis], origin[axis] + chunk(model).length(axis)));
        return Part.of(model.shape(), slices).indexes();
    }

    private static Dataset singleChunk(Hdf5File file, ModelDataset model, List<Filter> filters) {
        Storage storage =
                Storage.chunked(chunk(model).toArray()).withFilters(filters).withFill(model.fill);
        return file.createDataset("chunk", model.element.type, chunk(model), storage);
    }
}
