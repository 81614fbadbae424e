package dev.h5slab.internal.store.copy;

import dev.h5slab.internal.file.ObjectHandle;
import dev.h5slab.internal.file.OpenFile;
import dev.h5slab.internal.file.link.Edits;
import dev.h5slab.internal.file.link.Paths;
import dev.h5slab.internal.lib.H5O;
import java.util.Arrays;
import java.util.List;

/** Copies an object and all below it, in short holds of the library's lock. */
public final class TreeCopy {
    /**
     * A finished copy.
     *
     * @param scaleUsers the datasets in it that have a scale outside it, whose list of users lacks them
     */
    public record Result(ObjectHandle copy, List<ObjectHandle> scaleUsers) {}

    private final Draft draft;
    private final AttributeCopy attributes;
    private final DatasetCopy datasets;

    private TreeCopy(Draft draft, OuterFiles outerFiles) {
        this.draft = draft;
        var references = new ReferenceCopy(draft);
        attributes = new AttributeCopy(draft, references);
        datasets = new DatasetCopy(draft, references, outerFiles);
    }

    public static Result copy(ObjectHandle source, ObjectHandle parent, String path) {
        parent.checkMayWrite();
        source.check();
        Draft draft = parent.locked(() -> begin(source.file(), parent, path));
        try (var _ = draft.source.pin();
                var _ = draft.target.pin()) {
            var copy = new TreeCopy(draft, new OuterFiles(draft));
            draft.survey(source);
            copy.fill();
            draft.linkCopies();
            return new Result(draft.publish(parent, path), copy.attributes.scaleUsers());
        } catch (RuntimeException | Error failure) {
            try {
                draft.discard();
            } catch (RuntimeException alsoFailed) {
                failure.addSuppressed(alsoFailed);
            }
            throw failure;
        }
    }

    /** Fills a new file, which the caller deletes after a failure. */
    static void copyFile(OpenFile source, OpenFile target, Repack repack) {
        var draft = new Draft(source, target, "/", false, repack);
        var outerFiles = new OuterFiles(draft);
        draft.survey(source.root());
        repack.plan(draft, outerFiles);
        draft.copyTopToRoot();
        new TreeCopy(draft, outerFiles).fill();
        draft.linkCopies();
        draft.progress.report();
    }

    /** Finds the file that the path leads into, and that it is free, without creating the groups on the way. */
    private static Draft begin(OpenFile source, ObjectHandle parent, String path) {
        List<String> names = Arrays.stream(path.split("/", -1))
                .filter(name -> !name.isEmpty() && !name.equals("."))
                .toList();
        ObjectHandle group = path.startsWith("/") ? parent.file().root() : parent;
        int known = 0;
        for (; known < names.size() - 1; known++) {
            ObjectHandle next = Paths.find(group, names.get(known));
            if (next == null) {
                break;
            }
            group = next;
        }
        Paths.Slot slot = Paths.freeSlot(group, names.isEmpty() ? path : names.get(known));
        String folder = group.path().equals("/") ? "" : group.path();
        return new Draft(
                source,
                group.file(),
                folder + "/" + String.join("/", names.subList(known, names.size())),
                Edits.keepsOrder(slot),
                null);
    }

    /** An object is finished while it is open, but for what holds references, which waits until all objects exist. */
    private void fill() {
        createFrom(0);
        for (int next = 0; next < draft.originals.size(); ) {
            try {
                datasets.createPostponed();
                fill(draft.originals.get(next), true);
                next++;
            } catch (ReferenceCopy.UnlinkedTargets unlinked) {
                int first = draft.originals.size();
                for (ObjectHandle target : unlinked.targets) {
                    if (draft.at(target.state().address()) == null) {
                        draft.survey(target);
                    }
                }
                createFrom(first);
            }
        }
    }

    private void createFrom(int first) {
        for (int next = first; next < draft.originals.size(); next++) {
            fill(draft.originals.get(next), false);
        }
    }

    private void fill(Original original, boolean withReferences) {
        draft.step();
        if (original.kind() == H5O.Kind.DATASET) {
            datasets.copy(original, withReferences);
        } else if (original.copy == null && original.kind() == H5O.Kind.GROUP) {
            draft.createGroup(original);
        } else if (original.copy == null) {
            draft.createType(original);
        }
        if (original.copy != null) {
            attributes.copy(original, withReferences);
        }
    }
}
