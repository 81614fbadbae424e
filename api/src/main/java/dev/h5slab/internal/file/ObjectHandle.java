package dev.h5slab.internal.file;

import static java.util.Objects.requireNonNull;

import dev.h5slab.error.Hdf5Exception;
import dev.h5slab.internal.lib.H5D;
import dev.h5slab.internal.lib.H5O;
import dev.h5slab.internal.lib.H5Z;
import dev.h5slab.internal.lib.Library;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.LongFunction;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** An object, as reached through one file handle. It holds no id, so it needs no closing. */
public final class ObjectHandle {
    /** A call on the object that a location and a name give, which is "." for the location itself. */
    public interface NamedCall<T> {
        T run(long location, String name);
    }

    private final OpenFile file;
    private final ObjectState state;
    /** The group that this was found in, while the trail's last link is known to lead here from it. */
    private @Nullable ObjectState parent;

    private volatile @Nullable Trail trail;
    private long trailEpoch;

    ObjectHandle(OpenFile file, ObjectState state, @Nullable Trail trail) {
        this.file = file;
        this.state = state;
        this.trail = trail;
        this.trailEpoch = file.shared().linkEpoch;
    }

    /** Returns the handle of what a hard link in this group leads to. Needs the lock. */
    ObjectHandle child(String name, H5O.Info info) {
        Trail own = trailEpoch == file.shared().linkEpoch || state.equals(file.root().state) ? trail : null;
        var child = new ObjectHandle(
                file, file.shared().state(info), own == null ? null : new Trail(own, name, info.address()));
        child.parent = own != null && Paths.isExact(name) ? state : null;
        return child;
    }

    public OpenFile file() {
        return file;
    }

    public ObjectState state() {
        return state;
    }

    /** Throws unless the object can still be used. It takes no lock. */
    public void check() {
        file.check();
        if (state.deleted) {
            throw located(new Hdf5Exception(Hdf5Exception.Kind.NOT_FOUND, "The object was deleted"));
        }
    }

    public void checkWritable() {
        check();
        if (!file.isWritable()) {
            throw located(new Hdf5Exception(
                    Hdf5Exception.Kind.READ_ONLY, "The file is open for reading only; use Hdf5File.openWritable"));
        }
    }

    /** Ties a failure to this object, without asking libhdf5 anything. */
    public Hdf5Exception located(Hdf5Exception failure) {
        Trail last = trail;
        return failure.at(file.name(), last == null ? null : last.path());
    }

    /** Runs an action under the library's lock. */
    public <T extends @Nullable Object> T locked(Supplier<T> action) {
        try (var _ = Library.lock()) {
            if (Library.holdCount() == 1) {
                // Only here, since an outer call may still be using any id.
                file.ids().trimTo(IdCache.CAPACITY);
                file.shared().releaseExternal();
            }
            check();
            try {
                return action.get();
            } catch (Hdf5Exception failure) {
                file.note(failure);
                throw located(failure);
            } catch (AssertionError wrapped) {
                throw Library.unwrap(wrapped);
            }
        }
    }

    public <T extends @Nullable Object> T use(Function<OpenObject, T> action) {
        return locked(() -> action.apply(open()));
    }

    public void run(Consumer<OpenObject> action) {
        use(object -> {
            action.accept(object);
            return object;
        });
    }

    public void modify(Consumer<OpenObject> action) {
        checkWritable();
        run(action);
        file.check();
    }

    /** Reaches the object through its group where it can, since opening a dataset costs more than most questions. */
    public <T> T useByName(NamedCall<T> action) {
        return locked(() -> {
            OpenObject group = parent != null && trailEpoch == file.shared().linkEpoch
                    ? file.ids().get(parent)
                    : null;
            return group == null || file.ids().get(state) != null
                    ? action.run(open().id(), ".")
                    : action.run(group.id(), requireNonNull(trail).name);
        });
    }

    /** Needs the lock. */
    public OpenObject open() {
        check();
        OpenObject object = file.ids().get(state);
        if (object != null) {
            return object;
        }
        if (state.hasExternalFiles) {
            file.shared().openExternal.add(state);
        }
        long id = state.hasExternalFiles
                ? H5D.openWithExternalFiles(
                        file.id(), trail().path(), file.reach().folderName())
                : H5O.open(file.id(), state.address());
        return file.ids().add(state, id);
    }

    /** Closes the object's ids, so that libhdf5 forgets what it cached. Needs the lock. */
    public void release() {
        file.shared().release(state);
    }

    /** A path that leads to the object now, or the last one known once it cannot be used. */
    public String path() {
        return currentTrail().path();
    }

    public String name() {
        return currentTrail().name;
    }

    private Trail currentTrail() {
        try (var _ = Library.lock()) {
            Trail last = trail;
            boolean unusable = !file.isOpen() || state.deleted || file.shared().failure != null;
            return last != null && unusable ? last : locked(this::trail);
        }
    }

    private Trail trail() {
        Trail known = trail;
        long epoch = file.shared().linkEpoch;
        if (known == null || (trailEpoch != epoch && !Graph.holds(file.id(), known))) {
            known = file.trailTo(state.address());
            trail = known;
            parent = null;
        }
        trailEpoch = epoch;
        return known;
    }

    /** Has a dataset opened from now on so that libhdf5 finds its external files. Needs the lock. */
    public void expectExternalFiles() {
        if (!state.hasExternalFiles) {
            release();
            state.hasExternalFiles = true;
        }
    }

    /** Lends the id to a caller who may change anything with it. */
    public <T extends @Nullable Object> T lend(LongFunction<T> action) {
        return use(object -> {
            H5Z.lendAll();
            file.deferredAttributes().writeAll();
            try {
                return action.apply(object.id());
            } finally {
                object.dropParts();
                file.shared().forgetAll();
            }
        });
    }

    @Override
    public String toString() {
        try {
            return file.name() + ":" + path();
        } catch (Hdf5Exception | IllegalStateException unreachable) {
            return file.name() + ": the object at address " + state.address();
        }
    }
}
