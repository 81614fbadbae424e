package dev.h5slab.internal.store;

import dev.h5slab.error.Hdf5Exception;
import dev.h5slab.internal.file.ObjectHandle;
import dev.h5slab.internal.file.ObjectState;
import dev.h5slab.internal.file.OpenFile;
import dev.h5slab.internal.file.Opener;
import dev.h5slab.internal.file.link.Paths;
import dev.h5slab.internal.lib.CreationList;
import dev.h5slab.internal.lib.H5D;
import dev.h5slab.internal.lib.H5O;
import dev.h5slab.internal.lib.H5S;
import dev.h5slab.internal.lib.H5Z;
import dev.h5slab.internal.lib.Id;
import dev.h5slab.space.Shape;
import dev.h5slab.storage.Storage;
import dev.h5slab.storage.VirtualSource;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Vets the sources of a virtual dataset before libhdf5 opens them: that they may be reached, that they do not lead in a
 * circle, and which are missing. Guarded by the library's lock.
 */
public final class VirtualSources {
    private static final int MAX_DEPTH = 16;
    private static final Pattern ESCAPE = Pattern.compile("%[%b]");

    private final List<VirtualSource> all;
    /** Those not yet seen to be present and sound, which are looked for again on each use. */
    private List<VirtualSource> doubtful;

    public VirtualSources(Storage storage) {
        all = storage.virtualSources();
        doubtful = all;
    }

    /** Tells whether libhdf5 opens the sources just to learn the shape. */
    public boolean decideShape() {
        return all.stream()
                .flatMap(source -> source.target().slices().orElse(List.of()).stream())
                .anyMatch(slice -> slice.isOpenEnded() || slice.end() > Long.MAX_VALUE / 2);
    }

    public void checkUsable(ObjectHandle dataset, boolean writing) {
        if (writing) {
            throw new Hdf5Exception(
                    Hdf5Exception.Kind.UNSUPPORTED, "A virtual dataset cannot be written; write to its sources");
        }
        List<VirtualSource> missing = missing(dataset);
        if (!missing.isEmpty() && dataset.file().options().requiredSources()) {
            VirtualSource first = missing.getFirst();
            throw new Hdf5Exception(
                    Hdf5Exception.Kind.NOT_FOUND,
                    missing.size() + " of the " + all.size() + " virtual sources are missing, the first being "
                            + first.path() + " in " + first.file());
        }
    }

    public List<VirtualSource> missing(ObjectHandle dataset) {
        H5Z.lendAll();
        var missing = new ArrayList<VirtualSource>();
        var again = new ArrayList<VirtualSource>();
        for (VirtualSource source : doubtful) {
            boolean present = isPresent(dataset, source, new ArrayList<>(List.of(dataset.state())));
            if (!present) {
                missing.add(source);
            }
            // A source in this file can be deleted or replaced while the file is open.
            if (!present || (source.file().equals(".") && dataset.file().isWritable())) {
                again.add(source);
            }
        }
        doubtful = again;
        return List.copyOf(missing);
    }

    /** A numbered series ends at its first gap, so it is never missing. */
    private static boolean isPresent(ObjectHandle dataset, VirtualSource source, List<ObjectState> chain) {
        boolean whole = true;
        for (long block = 0; ; block++) {
            String file = numbered(source.file(), block);
            String path = numbered(source.path(), block);
            boolean series = !file.equals(numbered(source.file(), -1)) || !path.equals(numbered(source.path(), -1));
            try {
                OpenFile holder = open(dataset.file(), file);
                ObjectHandle found = holder == null ? null : Paths.findForLibrary(holder.root(), path);
                if (found == null || found.state().kind() != H5O.Kind.DATASET) {
                    return series && whole;
                }
                whole &= vet(found, source, chain);
                if (!series) {
                    return whole;
                }
            } finally {
                Opener.closeLinked();
            }
        }
    }

    private static String numbered(String pattern, long block) {
        return ESCAPE.matcher(pattern).replaceAll(escape -> escape.group().equals("%%") ? "%" : Long.toString(block));
    }

    private static @Nullable OpenFile open(OpenFile from, String name) {
        if (!name.equals(".") && System.getenv("HDF5_VDS_PREFIX") != null) {
            throw new Hdf5Exception(
                    Hdf5Exception.Kind.FORBIDDEN,
                    "HDF5_VDS_PREFIX sends libhdf5 to files that have not been checked; unset it");
        }
        return from.sourceFile(name, false);
    }

    /** Returns whether the source's own sources are all present. */
    private static boolean vet(ObjectHandle found, VirtualSource source, List<ObjectState> chain) {
        if (chain.contains(found.state()) || chain.size() > MAX_DEPTH) {
            throw new Hdf5Exception(
                    Hdf5Exception.Kind.CORRUPT,
                    "The virtual sources lead in a circle, or over " + MAX_DEPTH + " deep, at " + source.path());
        }
        Storage storage;
        try (Id list = H5D.creationList(found.open().id())) {
            storage = CreationList.storage(list);
        }
        if (storage.layout() == Storage.Layout.EXTERNAL) {
            throw new Hdf5Exception(
                    Hdf5Exception.Kind.UNSUPPORTED,
                    "The virtual source " + source.path() + " has external storage, which libhdf5 would look for in"
                            + " the wrong folder; read that dataset itself");
        }
        chain.add(found.state());
        boolean whole = true;
        for (VirtualSource inner : storage.virtualSources()) {
            whole &= isPresent(found, inner, chain);
        }
        chain.removeLast();
        checkFits(found, source);
        return whole;
    }

    /** libhdf5 trusts the stored selection, and reads out of bounds if the source has since changed its rank. */
    private static void checkFits(ObjectHandle found, VirtualSource source) {
        try (Id space = H5D.space(found.open().id())) {
            Shape shape = H5S.shape(space);
            int rank = source.selection().rank();
            if (rank != 0 && rank != shape.rank()) {
                throw new Hdf5Exception(
                        Hdf5Exception.Kind.CORRUPT,
                        "The virtual source " + source.path() + " has the shape " + shape + ", which does not fit "
                                + source.selection());
            }
        }
    }
}
