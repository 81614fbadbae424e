package dev.h5slab.bench.task;

import static dev.h5slab.bench.task.Volumes.SIDE;
import static java.lang.foreign.ValueLayout.JAVA_CHAR;

import dev.h5slab.bench.job.Element;
import dev.h5slab.bench.job.Peer;
import dev.h5slab.bench.job.Task;
import dev.h5slab.bench.job.Trial;
import dev.h5slab.image.ChannelType;
import dev.h5slab.image.Image;
import dev.h5slab.image.Projection;
import dev.h5slab.storage.FileOptions;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.stream.IntStream;

/** Takes the maximum along z of a volume of unsigned 16-bit numbers in memory. */
public record Project(int depth) implements Task {
    /** The pixels of a plane that the loop gives to one thread at a time. */
    private static final int BAND = 16 * SIDE;

    @Override
    public void provide(InputFiles inputs) {}

    @Override
    public Trial h5slab(FileOptions options, Arena arena) {
        Image volume = Volumes.noise(ChannelType.UNORM_INT16, depth, arena);
        Image plane = Volumes.plane(ChannelType.UNORM_INT16, arena);
        return Trial.filling(
                plane.view().segment(), Element.UINT16, () -> volume.project(0, Projection.MAXIMUM, plane));
    }

    @Override
    public Trial peer(Peer peer, long chunkCache) {
        if (peer != Peer.LOOP) {
            return Task.super.peer(peer, chunkCache);
        }
        MemorySegment volume = Volumes.noise(ChannelType.UNORM_INT16, depth, Arena.global())
                .view()
                .segment();
        MemorySegment plane =
                Volumes.plane(ChannelType.UNORM_INT16, Arena.global()).view().segment();
        return Trial.filling(
                plane,
                Element.UINT16,
                () -> IntStream.range(0, SIDE * SIDE / BAND).parallel().forEach(band -> project(volume, band, plane)));
    }

    private void project(MemorySegment volume, long band, MemorySegment plane) {
        int[] greatest = new int[BAND];
        for (long z = 0; z < depth; z++) {
            include(volume.asSlice((z * SIDE * SIDE + band * BAND) * Character.BYTES), greatest);
        }
        for (int i = 0; i < BAND; i++) {
            plane.setAtIndex(JAVA_CHAR, band * BAND + i, (char) greatest[i]);
        }
    }

    private static void include(MemorySegment pixels, int[] greatest) {
        for (int i = 0; i < greatest.length; i++) {
            greatest[i] = Math.max(greatest[i], pixels.getAtIndex(JAVA_CHAR, i));
        }
    }
}
