package dev.h5slab.bench.task;

import static dev.h5slab.bench.task.Volumes.SIDE;
import static java.lang.foreign.ValueLayout.JAVA_FLOAT;

import dev.h5slab.bench.job.Element;
import dev.h5slab.bench.job.Peer;
import dev.h5slab.bench.job.Task;
import dev.h5slab.bench.job.Trial;
import dev.h5slab.image.AffineMap;
import dev.h5slab.image.ChannelType;
import dev.h5slab.image.Image;
import dev.h5slab.image.Sampler;
import dev.h5slab.storage.FileOptions;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.stream.IntStream;

/**
 * Cuts a slanted plane from a volume of floats in memory, linearly. The steps are eighths and the values 12-bit counts,
 * so that nothing is rounded, and the loop may blend in whatever order is fastest and still give the same result.
 */
public record Reslice(int depth) implements Task {
    private static final double[] ORIGIN = {100, 4, 0};
    private static final double[] RIGHT = {0.75, 0.25, 0.375};
    private static final double[] DOWN = {-0.125, 0.75, 0.125};

    @Override
    public void provide(InputFiles inputs) {}

    @Override
    public Trial h5slab(FileOptions options, Arena arena) {
        Image volume = Volumes.noise(ChannelType.FLOAT, depth, arena);
        Image plane = Volumes.plane(ChannelType.FLOAT, arena);
        AffineMap map = AffineMap.of(ORIGIN, RIGHT, DOWN);
        Sampler sampler = Sampler.plain(Sampler.Addressing.CLAMP_TO_EDGE, Sampler.Filtering.LINEAR);
        return Trial.filling(plane.view().segment(), Element.FLOAT32, () -> volume.resample(map, sampler, plane));
    }

    @Override
    public Trial peer(Peer peer, long chunkCache) {
        if (peer != Peer.LOOP) {
            return Task.super.peer(peer, chunkCache);
        }
        MemorySegment volume =
                Volumes.noise(ChannelType.FLOAT, depth, Arena.global()).view().segment();
        MemorySegment plane =
                Volumes.plane(ChannelType.FLOAT, Arena.global()).view().segment();
        return Trial.filling(
                plane,
                Element.FLOAT32,
                () -> IntStream.range(0, SIDE).parallel().forEach(row -> cutRow(volume, row, plane)));
    }

    private void cutRow(MemorySegment volume, int row, MemorySegment plane) {
        float startX = start(0, row);
        float startY = start(1, row);
        float startZ = start(2, row);
        float stepX = (float) RIGHT[0];
        float stepY = (float) RIGHT[1];
        float stepZ = (float) RIGHT[2];
        for (int column = 0; column < SIDE; column++) {
            float x = within(startX + column * stepX, SIDE - 1);
            float y = within(startY + column * stepY, SIDE - 1);
            float z = within(startZ + column * stepZ, depth - 1);
            int i = Math.min((int) x, SIDE - 2);
            int j = Math.min((int) y, SIDE - 2);
            int k = Math.min((int) z, depth - 2);
            long near = ((long) k * SIDE + j) * SIDE + i;
            long far = near + SIDE * SIDE;
            float a = x - i;
            float front = blend(alongX(volume, near, a), alongX(volume, near + SIDE, a), y - j);
            float back = blend(alongX(volume, far, a), alongX(volume, far + SIDE, a), y - j);
            plane.setAtIndex(JAVA_FLOAT, (long) row * SIDE + column, blend(front, back, z - k));
        }
    }

    /** Where a row's first sample lies, counted from the centre of the first voxel. */
    private static float start(int axis, int row) {
        return (float) (ORIGIN[axis] + 0.5 * RIGHT[axis] + (row + 0.5) * DOWN[axis] - 0.5);
    }

    private static float within(float value, int last) {
        return value < 0 ? 0 : value > last ? last : value;
    }

    private static float alongX(MemorySegment volume, long index, float share) {
        return blend(volume.getAtIndex(JAVA_FLOAT, index), volume.getAtIndex(JAVA_FLOAT, index + 1), share);
    }

    private static float blend(float from, float to, float share) {
        return from + share * (to - from);
    }
}
