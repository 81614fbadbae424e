package dev.h5slab.internal.source;

import static dev.h5slab.internal.source.BlockCache.BLOCK;

import dev.h5slab.internal.lib.FileDriver;
import dev.h5slab.internal.lib.FileDriver.Place;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** One version of a file on a byte source. Thread-safe. */
public final class SourceFile implements FileDriver.Bytes {
    /** Bytes that are on their way. They are good until this is closed, which must be done once. */
    public static final class Pending implements AutoCloseable {
        private final Download download;
        private final Place place;

        private Pending(Download download, Place place) {
            this.download = download;
            this.place = place;
        }

        /** Waits, without the library's lock. */
        public MemorySegment await() {
            return download.await().asSlice(place.position() - download.position, place.length());
        }

        /** Tells whether {@link #await} would return or throw at once. */
        public boolean hasArrived() {
            return download.isDone();
        }

        @Override
        public void close() {
            download.release();
        }
    }

    private record Loan(long position, MemorySegment bytes) {}

    /** The most that one request asks for: it takes about as long as a store needs to answer. */
    static final long LARGEST_REQUEST = 2 << 20;

    /** A gap up to this size costs less to fetch than a request of its own. */
    private static final long LARGEST_GAP = 32 << 10;

    private static final long SMALLEST_PART = 256 << 10;
    private static final int BLOCKS_OF_A_SMALL_READ = 2;

    private final Sources sources;
    private final String path;
    private final String name;
    private final long size;
    private final String version;
    private final @Nullable MemorySegment segment;
    private final BlockCache.Blocks blocks;
    private final List<Loan> loans = new ArrayList<>(0);

    SourceFile(Sources sources, String path, String name, long size, String version, @Nullable MemorySegment segment) {
        this.sources = sources;
        this.path = path;
        this.name = name;
        this.size = size;
        this.version = version;
        this.segment = segment;
        this.blocks = new BlockCache.Blocks(size);
    }

    public Sources sources() {
        return sources;
    }

    /** The path from the folder of the file that the user opened, and empty for that file. */
    public String path() {
        return path;
    }

    public String name() {
        return name;
    }

    @Override
    public long size() {
        return size;
    }

    String version() {
        return version;
    }

    /** The whole file, if it lies in memory. */
    public @Nullable MemorySegment segment() {
        return segment;
    }

    /** Tells whether only one thread may read the file. */
    public boolean isConfined() {
        return segment != null && !segment.isAccessibleBy(Thread.ofPlatform().unstarted(() -> {}));
    }

    BlockCache.Blocks blocks() {
        return blocks;
    }

    @Override
    public void copy(long position, MemorySegment target) {
        if (!copyIfAtHand(position, target)) {
            throw Miss.of(this, new Place(position, target.byteSize()));
        }
    }

    /** Runs an action during which libhdf5 finds these raw bytes at hand, though they are not in the cache. */
    public void lend(long position, MemorySegment bytes, Runnable action) {
        var loan = new Loan(position, bytes);
        synchronized (loans) {
            loans.add(loan);
        }
        try {
            action.run();
        } finally {
            synchronized (loans) {
                loans.remove(loan);
            }
        }
    }

    /** Fills the target and returns true if that needs no call to the source. */
    boolean copyIfAtHand(long position, MemorySegment target) {
        if (segment == null) {
            synchronized (loans) {
                for (Loan loan : loans) {
                    long offset = position - loan.position();
                    if (offset >= 0 && target.byteSize() <= loan.bytes().byteSize() - offset) {
                        target.copyFrom(loan.bytes().asSlice(offset, target.byteSize()));
                        return true;
                    }
                }
            }
            return sources.cache().copy(blocks, position, target);
        }
        target.copyFrom(segment.asSlice(position, target.byteSize()));
        return true;
    }

    /** Reads one range, without the library's lock. */
    public void read(long position, MemorySegment target) {
        checkInside(new Place(position, target.byteSize()));
        if (copyIfAtHand(position, target)) {
            return;
        }
        long step = Math.max(LARGEST_REQUEST, sources.readAheadBytes());
        for (long done = 0; done < target.byteSize(); done += step) {
            var part = new Place(position + done, Math.min(step, target.byteSize() - done));
            try (Pending pending = fetch(List.of(part)).getFirst()) {
                target.asSlice(done).copyFrom(pending.await());
            }
        }
    }

    /**
     * Starts to fetch ranges of raw data, with neighbours joined, and returns them in the order given. They pass the
     * cache by, unless they are so few that they are more likely one of many small reads.
     */
    public List<Pending> fetch(List<Place> places) {
        places.forEach(this::checkInside);
        Integer[] order = IntStream.range(0, places.size()).boxed().toArray(Integer[]::new);
        Arrays.sort(order, Comparator.comparingLong(index -> places.get(index).position()));
        long total = places.stream().mapToLong(Place::length).sum();
        long part = partBytes(total);
        var pending = new Pending[places.size()];
        try (var small = new PinnedBlocks()) {
            if (isSmall(places)) {
                places.forEach(place -> small.add(this, place));
                small.fetch();
            }
            for (int first = 0, next; first < order.length; first = next) {
                long start = places.get(order[first]).position();
                long end = start + places.get(order[first]).length();
                for (next = first + 1; next < order.length; next++) {
                    Place place = places.get(order[next]);
                    long newEnd = Math.max(end, place.position() + place.length());
                    if (place.position() - end > LARGEST_GAP || newEnd - start > part) {
                        break;
                    }
                    end = newEnd;
                }
                var download =
                        new Download(this, start, end - start, Math.max(part, LARGEST_REQUEST / 2), next - first);
                for (int joined = first; joined < next; joined++) {
                    pending[order[joined]] = new Pending(download, places.get(order[joined]));
                }
            }
        }
        return List.of(pending);
    }

    /** A size of request that spreads this much over all connections. */
    long partBytes(long total) {
        return Math.clamp(total / sources.connections(), SMALLEST_PART, LARGEST_REQUEST);
    }

    /** Tells whether all connections together bring the whole file in little more time than one block takes. */
    public boolean isOneRoundTrip() {
        return size <= 2 * SMALLEST_PART * Math.min(sources.connections(), 16);
    }

    private static boolean isSmall(List<Place> places) {
        var touched = new ArrayList<Long>();
        for (Place place : places) {
            for (long index = place.position() / BLOCK; index * BLOCK < place.position() + place.length(); index++) {
                if (!touched.contains(index) && touched.add(index) && touched.size() > BLOCKS_OF_A_SMALL_READ) {
                    return false;
                }
            }
        }
        return true;
    }

    private void checkInside(Place place) {
        if (place.position() < 0 || place.length() < 0 || place.length() > size - place.position()) {
            throw FileDriver.beyondTheEnd();
        }
    }
}
