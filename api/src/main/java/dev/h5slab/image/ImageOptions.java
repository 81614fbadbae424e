package dev.h5slab.image;

import static java.util.Objects.requireNonNull;

import dev.h5slab.Dataset;
import dev.h5slab.storage.Storage;
import java.util.List;

/** How {@link StoredImage#write} stores an image. Immutable. */
public final class ImageOptions {
    /** Where the channels lie among a dataset's axes. */
    public enum Interlace {
        /** Last, so the channels of a pixel are together. */
        PIXEL,
        /** First, so each channel is a plane. */
        PLANE
    }

    private static final ImageOptions DEFAULTS = new ImageOptions(Storage.contiguous(), Interlace.PIXEL, List.of());

    private final Storage storage;
    private final Interlace interlace;
    private final List<Dataset> palettes;

    private ImageOptions(Storage storage, Interlace interlace, List<Dataset> palettes) {
        this.storage = requireNonNull(storage);
        this.interlace = requireNonNull(interlace);
        this.palettes = List.copyOf(palettes);
    }

    /** Returns the options for contiguous storage, pixel interlace and no palette. */
    public static ImageOptions defaults() {
        return DEFAULTS;
    }

    /** Returns these options with other storage. A chunk shape has the dataset's axes, so it includes the channels. */
    public ImageOptions withStorage(Storage storage) {
        return new ImageOptions(storage, interlace, palettes);
    }

    /** Returns these options with another interlace, which matters only if the view has an axis of channels. */
    public ImageOptions withInterlace(Interlace interlace) {
        return new ImageOptions(storage, interlace, palettes);
    }

    /**
     * Returns these options for an indexed image, with results of {@link StoredImage#writePalette}, the default first.
     */
    public ImageOptions withPalettes(Dataset... palettes) {
        return new ImageOptions(storage, interlace, List.of(palettes));
    }

    /** Returns the dataset's storage. */
    public Storage storage() {
        return storage;
    }

    /** Returns the interlace. */
    public Interlace interlace() {
        return interlace;
    }

    /** Returns the palettes. */
    public List<Dataset> palettes() {
        return palettes;
    }
}
