package dev.h5slab.image;

import static dev.h5slab.image.Convention.refusal;
import static dev.h5slab.image.Convention.setText;
import static dev.h5slab.image.Convention.text;

import dev.h5slab.Dataset;
import dev.h5slab.Group;
import dev.h5slab.Reference;
import dev.h5slab.error.Hdf5Exception.Kind;
import dev.h5slab.space.Shape;
import dev.h5slab.type.FloatType;
import dev.h5slab.type.ReferenceType;
import java.lang.foreign.SegmentAllocator;
import java.util.List;

/** Palette datasets, and the references that lead to them from an image. */
final class Palettes {
    private Palettes() {}

    static Dataset write(Group parent, String path, Image colours) {
        if (colours.kind() != ImageKind.IMAGE_1D || !colours.format().equals(PixelFormat.RGB8)) {
            throw new IllegalArgumentException(
                    "A palette is an IMAGE_1D of " + PixelFormat.RGB8 + ", not an " + colours);
        }
        Dataset palette = parent.write(path, colours.view());
        setText(palette, Convention.CLASS, "PALETTE");
        setText(palette, "PAL_VERSION", "1.2");
        setText(palette, "PAL_COLORMODEL", "RGB");
        setText(palette, "PAL_TYPE", "STANDARD8");
        return palette;
    }

    static void checkLinkable(Group parent, Image image, List<Dataset> palettes) {
        for (Dataset palette : palettes) {
            if (!image.format().type().isInteger() || image.format().elementCount() != 1) {
                throw new IllegalArgumentException(
                        "An indexed image has one plain integer channel, such as R UNSIGNED_INT8, not "
                                + image.format());
            }
            if (!palette.file().equals(parent.file())
                    || !text(palette, Convention.CLASS).equals("PALETTE")) {
                throw new IllegalArgumentException(palette.path() + " is not a palette in the image's file");
            }
        }
    }

    static void link(Dataset image, List<Dataset> palettes) {
        List<Reference> references = palettes.stream().map(Dataset::reference).toList();
        image.attributes().set(Convention.PALETTE, ReferenceType.OBJECT, Shape.of(references.size()), references);
    }

    /** Leaves out null references, so that an image which has lost its palette still opens. */
    static List<Reference> referencesOf(Dataset image) {
        return image.attributes().find(Convention.PALETTE).stream()
                .filter(attribute -> attribute.type() instanceof ReferenceType)
                .flatMap(attribute -> attribute.readValues().stream())
                .filter(Reference.class::isInstance)
                .map(Reference.class::cast)
                .toList();
    }

    static Image read(Dataset image, Reference reference, SegmentAllocator allocator) {
        if (!(reference.node() instanceof Dataset palette)) {
            throw refusal(image, Kind.WRONG_KIND, "The attribute PALETTE does not lead to a dataset");
        }
        Shape shape = palette.shape();
        if (shape.rank() != 2 || shape.length(0) == 0 || shape.length(1) < 3 || shape.length(1) > 4) {
            throw refusal(palette, Kind.WRONG_KIND, "A palette has rows of 3 or 4 values, but the shape is " + shape);
        }
        String model = text(palette, "PAL_COLORMODEL");
        if (!List.of("", "RGB", "RGBA").contains(model)
                || text(palette, "PAL_TYPE").equals("RANGEINDEX")) {
            throw refusal(
                    palette,
                    Kind.UNSUPPORTED,
                    "Only directly indexed RGB palettes are read; see the attributes PAL_COLORMODEL and PAL_TYPE");
        }
        var format = new PixelFormat(
                shape.length(1) == 3 ? ChannelOrder.RGB : ChannelOrder.RGBA,
                palette.type() instanceof FloatType ? ChannelType.FLOAT : ChannelType.UNORM_INT8);
        return Image.of(palette.read(format.type().datatype(), allocator), ImageKind.IMAGE_1D, format);
    }
}
