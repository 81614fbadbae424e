package dev.h5slab.internal.store;

import static java.util.Objects.requireNonNull;

import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Leads from the public class of datasets, which this package must not know, to what it stands for. */
public final class DatasetAccess {
    private static volatile @Nullable Function<Object, StoredDataset> unwrapper;

    private DatasetAccess() {}

    /** Called as that class is initialised, and so before there is a dataset to ask about. */
    public static void provide(Function<Object, StoredDataset> given) {
        unwrapper = given;
    }

    public static StoredDataset of(Object dataset) {
        return requireNonNull(unwrapper).apply(dataset);
    }
}
