package dev.h5slab.internal.transfer;

import dev.h5slab.error.Hdf5Exception;
import dev.h5slab.internal.convert.Conversion;
import dev.h5slab.internal.convert.MisfitException;
import dev.h5slab.internal.convert.Projection;
import dev.h5slab.internal.file.Mapping;
import dev.h5slab.internal.file.ObjectHandle;
import dev.h5slab.internal.lib.H5D;
import dev.h5slab.internal.lib.Id;
import dev.h5slab.internal.lib.Library;
import dev.h5slab.internal.lib.TypeWriter;
import dev.h5slab.internal.memory.Strides;
import dev.h5slab.internal.store.DatasetInfo;
import dev.h5slab.internal.store.StoredDataset;
import dev.h5slab.space.Selection;
import dev.h5slab.space.Shape;
import dev.h5slab.space.Slice;
import dev.h5slab.storage.Plan;
import dev.h5slab.storage.Route;
import dev.h5slab.storage.TransferOptions;
import dev.h5slab.type.CompoundType;
import dev.h5slab.type.Datatype;
import dev.h5slab.view.View;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.locks.Lock;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One read or write, checked and ready for a route. */
public final class Transfer {
    final ObjectHandle dataset;
    final DatasetInfo info;
    final Selection selection;
    /** Null if the selection is irregular. */
    final @Nullable Region slab;
    /** The length of each of the transfer's axes; see {@link Region}. */
    final long[] lengths;

    final long elementCount;
    final List<Port> ports;
    final TransferOptions options;
    final boolean writing;
    /** The stored type, less any variable-length members. */
    final Datatype bufferType;

    /** One type with the members of all the views. */
    private final Datatype wanted;

    /** Whether libhdf5 was asked for elements, rather than a cache or a mapping. */
    boolean askedLibrary;

    private @Nullable MisfitException misfit;
    private long misfitIndex = Long.MAX_VALUE;

    private Transfer(
            ObjectHandle dataset, Selection given, List<View> views, TransferOptions options, boolean writing) {
        this.dataset = dataset;
        this.info = new StoredDataset(dataset).info();
        this.options = options;
        this.writing = writing;
        selection = given.within(info.shape());
        List<Slice> slices = selection.slices().orElse(null);
        slab = slices == null ? null : Region.of(slices);
        lengths = slab == null ? alongLastAxis(info.shape().rank(), selection.elementCount()) : slab.lengths();
        elementCount = Strides.product(lengths);
        wanted = views.size() == 1 ? views.getFirst().type() : merge(views);
        bufferType = info.type().isViewable()
                ? info.type()
                : Projection.viewable(info.type(), wanted).packed();
        ports = new ArrayList<>(views.size());
        for (View view : views) {
            ports.add(port(view));
        }
    }

    /** Reads into each view. There is one, or else each holds different members. */
    public static void read(ObjectHandle dataset, Selection selection, List<View> views, TransferOptions options) {
        // Nothing can change a file that may be mapped, and small reads of one would feel the lock.
        Mapping mapping = dataset.file().mapping();
        if (mapping != null) {
            Library.checkNotHeld();
            if (views.size() != 1 || !SmallRead.attempt(dataset, mapping, selection, views.getFirst(), options)) {
                new Transfer(dataset, selection, views, options, false).run();
            }
        } else {
            runLocked(dataset, selection, views, options, false);
        }
    }

    public static void write(ObjectHandle dataset, Selection selection, List<View> views, TransferOptions options) {
        dataset.checkWritable();
        runLocked(dataset, selection, views, options, true);
        dataset.file().check();
    }

    public static Plan plan(
            ObjectHandle dataset, Selection selection, View view, TransferOptions options, boolean writing) {
        return Planner.plan(new Transfer(dataset, selection, List.of(view), options, writing));
    }

    private static void runLocked(
            ObjectHandle dataset, Selection selection, List<View> views, TransferOptions options, boolean writing) {
        Lock lock = new StoredDataset(dataset).lock(writing);
        try {
            new Transfer(dataset, selection, views, options, writing).run();
        } finally {
            lock.unlock();
        }
    }

    private static long[] alongLastAxis(int rank, long count) {
        long[] lengths = new long[Math.max(1, rank)];
        Arrays.fill(lengths, 1);
        lengths[lengths.length - 1] = count;
        return lengths;
    }

    private static Datatype merge(List<View> views) {
        CompoundType merged = Datatype.compound();
        for (View view : views) {
            for (CompoundType.Member member : ((CompoundType) view.type()).members()) {
                merged = merged.add(member.name(), member.type());
            }
        }
        return merged;
    }

    private Port port(View view) {
        Port.checkAccessible(view.segment());
        if (!writing && view.segment().isReadOnly()) {
            throw new IllegalArgumentException("Cannot read into a read-only segment");
        }
        long[] strides = alignedStrides(view);
        if (!writing && elementCount > 0) {
            Strides.checkDistinct(lengths, strides, view.type().size());
        }
        Conversion conversion = writing
                ? Conversion.writing(view.type(), bufferType, options.overflow())
                : Conversion.reading(bufferType, view.type(), options.overflow());
        return new Port(view.segment(), view.origin(), strides, conversion, writing);
    }

    /** Pairs the view's axes with the transfer's, passing over those of length 1 on both sides. */
    private long[] alignedStrides(View view) {
        Shape shape = view.shape();
        long[] given = view.byteStrides();
        long[] aligned = new long[lengths.length];
        boolean fits = shape.elementCount() == elementCount;
        for (int axis = 0, next = 0; fits && elementCount > 0 && axis < lengths.length; axis++) {
            if (lengths[axis] != 1) {
                while (next < given.length && shape.length(next) == 1) {
                    next++;
                }
                fits = next < given.length && shape.length(next) == lengths[axis];
                aligned[axis] = fits ? given[next++] : 0;
            }
        }
        if (!fits) {
            throw new IllegalArgumentException("The view has the shape " + shape + ", but the selection " + selection
                    + " has the shape " + selection.shape()
                    + (shape.elementCount() == elementCount ? "; reshape or transpose the view" : ""));
        }
        return aligned;
    }

    private void run() {
        Route route = Planner.plan(this).route();
        if (elementCount == 0) {
            options.progress().ifPresent(listener -> listener.update(0, 0));
            return;
        }
        try {
            if (writing) {
                checkValues();
            }
            if (route != Route.CHUNKS && options.route().isEmpty()) {
                ChunkAudit.check(dataset, info, selection);
            }
            switch (route) {
                case HYPERSLAB -> HyperslabRoute.run(this);
                case CHUNKS -> ChunksRoute.run(this);
                case MAPPED -> MappedRoute.run(this);
                case STAGED -> StagedRoute.run(this);
            }
            checkNotTruncated();
            throwMisfit();
        } catch (Hdf5Exception failure) {
            if (route != Route.CHUNKS && !failure.frames().isEmpty() && failure.kind() != Hdf5Exception.Kind.IO) {
                // libhdf5 does not say which chunk it could not decode.
                ChunkAudit.check(dataset, info, selection);
            }
            throw dataset.located(failure);
        }
    }

    private void checkNotTruncated() {
        Mapping mapping = dataset.file().mapping();
        if (mapping != null && askedLibrary) {
            mapping.checkWhole();
        } else if (mapping != null) {
            mapping.checkNeverTruncated();
        }
    }

    private void checkValues() {
        for (Port port : ports) {
            try {
                if (port.conversion.mayFail()) {
                    port.readView(() -> port.conversion.check(port.segment, port.origin, port.strides, lengths));
                }
            } catch (MisfitException found) {
                keepIfFirst(found, found.index());
            }
        }
        throwMisfit();
    }

    /**
     * Notes a value that does not fit. Pieces finish in any order, so a read goes on in case an earlier one has one.
     */
    void misfit(MisfitException found, Region region) {
        long[] local = Strides.unravel(found.index(), region.lengths());
        long index = 0;
        for (int axis = 0; axis < local.length; axis++) {
            index = index * lengths[axis] + region.first[axis] + local[axis];
        }
        keepIfFirst(found, index);
        if (writing) {
            throwMisfit();
        }
    }

    private synchronized void keepIfFirst(MisfitException found, long index) {
        if (index < misfitIndex) {
            misfit = found;
            misfitIndex = index;
        }
    }

    private void throwMisfit() {
        if (misfit != null) {
            throw misfit.at(position(misfitIndex));
        }
    }

    private long[] position(long index) {
        long[] position = Strides.unravel(index, lengths);
        if (slab != null) {
            Arrays.setAll(position, axis -> slab.coordinate(axis, position[axis]));
            return position;
        }
        long[] remaining = {index};
        selection.forEachRun((start, length) -> {
            if (remaining[0] >= 0 && remaining[0] < length) {
                System.arraycopy(start, 0, position, 0, start.length);
                position[start.length - 1] += remaining[0];
            }
            remaining[0] -= length;
        });
        return position;
    }

    /** Moves a piece to or from a box of the dataset; see {@link Port#moveInBox}. */
    void moveInBox(List<Port> using, List<Region> piece, MemorySegment box, long zero, long[] boxStrides) {
        for (Region region : piece) {
            for (Port port : using) {
                try {
                    port.moveInBox(region, box, zero, boxStrides);
                } catch (MisfitException found) {
                    misfit(found, region);
                }
            }
        }
    }

    long bytes() {
        return elementCount * bufferType.size();
    }

    /** Tells whether a write leaves nothing of an element's old value. */
    boolean setsEveryMember() {
        return Conversion.writing(wanted, bufferType, options.overflow()).setsEveryMember();
    }

    /** Tells whether the one view holds exactly the bytes that are stored. */
    boolean isIdentity() {
        return ports.size() == 1 && ports.getFirst().conversion.isIdentity();
    }

    /** The lengths that pieces should be multiples of: a chunk's, or else 1. */
    long[] unit() {
        long[] ones = new long[info.shape().rank()];
        Arrays.fill(ones, 1);
        return info.storage().chunkShape().map(Shape::toArray).orElse(ones);
    }

    /** Reads or writes memory through libhdf5, with a selection made by {@code select}. */
    void callLibrary(Supplier<Id> memorySpace, Consumer<Id> select, MemorySegment memory, boolean write) {
        askedLibrary = true;
        dataset.run(object -> {
            Id fileSpace = object.space(info.shape());
            try (Id space = memorySpace.get();
                    Id part = info.type().isViewable() ? null : TypeWriter.write(bufferType)) {
                select.accept(fileSpace);
                long type = part == null ? object.type() : part.value();
                if (write) {
                    dataset.state().elementsChanged();
                    H5D.write(object.id(), type, space, fileSpace, memory);
                } else {
                    H5D.read(object.id(), type, space, fileSpace, memory);
                }
            } catch (Hdf5Exception failure) {
                throw info.explain(failure);
            }
        });
    }
}
