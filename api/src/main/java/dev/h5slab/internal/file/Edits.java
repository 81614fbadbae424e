package dev.h5slab.internal.file;

import dev.h5slab.error.Hdf5Exception;
import dev.h5slab.internal.lib.H5L;
import dev.h5slab.internal.lib.H5O;
import dev.h5slab.internal.lib.Id;
import dev.h5slab.internal.lib.TypeWriter;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.Map;

/** Changes to a file's links, which keep every handle true to its object. Needs the lock. */
public final class Edits {
    /** libhdf5 copies and deletes groups by recursion, with kilobytes of the caller's stack for each level. */
    private static final int MAX_COPY_DEPTH = 128;

    private static final int LEVELS_PER_DELETION = 32;

    private Edits() {}

    public static ObjectHandle createGroup(Paths.Slot slot) {
        slot.group().checkWritable();
        return adopt(slot, H5O.createGroup(slot.groupId(), slot.name(), keepsOrder(slot)));
    }

    public static ObjectHandle createNamedType(Paths.Slot slot, Id type) {
        TypeWriter.commit(slot.groupId(), slot.name(), type, keepsOrder(slot));
        return created(slot);
    }

    public static boolean keepsOrder(Paths.Slot slot) {
        return slot.group().file().options().creationOrder();
    }

    /** Returns the handle of an object that was just created, and takes over its id. */
    public static ObjectHandle adopt(Paths.Slot slot, long id) {
        ObjectHandle handle = created(slot);
        handle.file().ids().add(handle.state(), id);
        return handle;
    }

    public static ObjectHandle created(Paths.Slot slot) {
        H5O.Info info = H5O.info(slot.groupId(), slot.name());
        SharedFile shared = slot.group().file().shared();
        // Whatever had this address is gone, even if it was deleted behind our back.
        shared.markDeleted(info.address());
        shared.trails = null;
        return slot.group().child(slot.name(), info);
    }

    public static void checkSameFile(ObjectHandle one, ObjectHandle other, String remedy) {
        if (!one.file().isSameFile(other.file())) {
            throw new IllegalArgumentException(
                    one.file().name() + " and " + other.file().name() + " are different files; " + remedy);
        }
    }

    public static void move(ObjectHandle from, String path, String newPath) {
        Paths.Slot source = Paths.slot(from, path);
        source.group().checkWritable();
        H5L.Entry link = source.link();
        Paths.Slot target = Paths.freeSlot(from, newPath);
        checkSameFile(source.group(), target.group(), "copy and delete instead");
        OpenFile file = source.group().file();
        boolean intoItself = link.isHard()
                && !source.group().state().equals(target.group().state())
                && H5O.info(source.groupId(), source.name()).kind() == H5O.Kind.GROUP
                && !isReachableWithout(file, target.group().state().address(), source);
        if (intoItself) {
            throw new IllegalArgumentException("Cannot move " + path + " into itself, to " + newPath);
        }
        // Given a relative name, libhdf5 crashes if the group was opened by address and so has no path of its own.
        String absolute = target.group().path() + "/" + target.name();
        file.shared().linksChanged();
        H5L.move(source.groupId(), source.name(), target.groupId(), absolute);
    }

    private static boolean isReachableWithout(OpenFile file, long address, Paths.Slot link) {
        long moved = link.link().value();
        if (!Graph.below(file.id(), new Trail(null, "", moved), _ -> {}).containsKey(address)) {
            return true;
        }
        // The target is also below the moved group, so it must have a way to the root that avoids that group.
        return file.trailTo(address).steps().stream().noneMatch(step -> step.address == moved);
    }

    public static void delete(Paths.Slot slot) {
        slot.group().checkWritable();
        H5L.Entry link = slot.link();
        OpenFile file = slot.group().file();
        SharedFile shared = file.shared();
        boolean[] linkedTwice = {false};
        Map<Long, Trail> below = link.isHard()
                ? Graph.below(
                        file.id(), new Trail(null, "", link.value()), info -> linkedTwice[0] |= info.linkCount() > 1)
                : Map.of();
        var inUse = new ArrayList<>(below.keySet());
        inUse.removeIf(address -> shared.known(address) == null);
        shared.linksChanged();
        unlinkInStages(slot, below.values());
        if (linkedTwice[0] && !inUse.isEmpty()) {
            shared.trails = Graph.below(file.id(), file.rootTrail(), _ -> {});
            inUse.removeIf(shared.trails::containsKey);
        }
        inUse.forEach(shared::markDeleted);
        file.check();
    }

    /** An open object is not deleted until it is closed, so holding one every few levels cuts the recursion short. */
    private static void unlinkInStages(Paths.Slot slot, Collection<Trail> below) {
        OpenFile file = slot.group().file();
        var held = new ArrayList<Id>();
        try {
            below.stream()
                    .filter(trail -> trail.depth > 0 && trail.depth % LEVELS_PER_DELETION == 0)
                    .sorted(Comparator.comparingInt(trail -> trail.depth))
                    .forEachOrdered(trail -> held.add(new Id(H5O.open(file.id(), trail.address))));
            H5L.delete(slot.groupId(), slot.name());
        } finally {
            held.forEach(Id::close);
        }
    }

    public static void checkCopyable(ObjectHandle source) {
        Trail top = new Trail(null, "", source.state().address());
        if (Graph.below(source.file().id(), top, _ -> {}).values().stream()
                .anyMatch(trail -> trail.depth > MAX_COPY_DEPTH)) {
            throw source.located(new Hdf5Exception(
                    Hdf5Exception.Kind.LIMIT,
                    "Groups nested over " + MAX_COPY_DEPTH
                            + " deep cannot be copied at once; walk them and copy each dataset"));
        }
    }
}
