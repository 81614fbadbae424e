package dev.h5slab.image;

import dev.h5slab.Attribute;
import dev.h5slab.Dataset;
import dev.h5slab.error.Hdf5Exception;
import dev.h5slab.error.Hdf5Exception.Kind;
import dev.h5slab.space.Shape;
import dev.h5slab.type.BitfieldType;
import dev.h5slab.type.Datatype;
import dev.h5slab.type.EnumType;
import dev.h5slab.type.FixedStringType;
import dev.h5slab.type.FloatType;
import dev.h5slab.type.IntegerType;
import dev.h5slab.type.VariableStringType;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.OptionalLong;

/** The attributes of the HDF5 Image and Palette Specification 1.2, and ours for what that cannot say. */
final class Convention {
    static final String CLASS = "CLASS";
    static final String SUBCLASS = "IMAGE_SUBCLASS";
    static final String INTERLACE = "INTERLACE_MODE";
    static final String WHITE_IS_ZERO = "IMAGE_WHITE_IS_ZERO";
    static final String COLOUR_MODEL = "IMAGE_COLORMODEL";
    static final String PALETTE = "PALETTE";

    static final String GRAYSCALE = "IMAGE_GRAYSCALE";
    static final String BITMAP = "IMAGE_BITMAP";
    static final String TRUECOLOR = "IMAGE_TRUECOLOR";
    static final String INDEXED = "IMAGE_INDEXED";
    static final String BY_PIXEL = "INTERLACE_PIXEL";
    static final String PLANAR = "INTERLACE_PLANE";

    static final String OWN_VERSION = "H5SLAB_IMAGE_VERSION";
    static final String OWN_KIND = "H5SLAB_IMAGE_KIND";
    static final String OWN_ORDER = "H5SLAB_CHANNEL_ORDER";
    static final String OWN_TYPE = "H5SLAB_CHANNEL_TYPE";
    static final long VERSION = 1;

    private Convention() {}

    static void mark(Dataset dataset, DatasetAxes axes, boolean indexed) {
        Optional<String> subclass = subclass(axes, indexed);
        if (subclass.isPresent()) {
            setText(dataset, CLASS, "IMAGE");
            setText(dataset, "IMAGE_VERSION", "1.2");
            setText(dataset, SUBCLASS, subclass.get());
            if (subclass.get().equals(GRAYSCALE)) {
                dataset.attributes().set(WHITE_IS_ZERO, Datatype.UINT8, Shape.SCALAR, List.of(0));
            }
        }
        if (axes.channelAxis() != DatasetAxes.NONE) {
            setText(dataset, INTERLACE, axes.channelAxis() == 0 ? PLANAR : BY_PIXEL);
        }
        setText(dataset, OWN_KIND, axes.kind().name());
        setText(dataset, OWN_ORDER, axes.format().order().name());
        setText(dataset, OWN_TYPE, axes.format().type().name());
        dataset.attributes().set(OWN_VERSION, Datatype.INT32, Shape.SCALAR, List.of(VERSION));
    }

    /** Nothing for an image that other tools would show wrongly, such as a volume or BGRA. */
    private static Optional<String> subclass(DatasetAxes axes, boolean indexed) {
        ChannelOrder order = axes.format().order().withoutSrgb();
        if (axes.kind() != ImageKind.IMAGE_2D || axes.format().type().isPacked()) {
            return Optional.empty();
        }
        if (order.channelCount() == 1) {
            return Optional.of(indexed ? INDEXED : GRAYSCALE);
        }
        return order == ChannelOrder.RGB || order == ChannelOrder.RGBA ? Optional.of(TRUECOLOR) : Optional.empty();
    }

    /** Writes a scalar, null-terminated string, which is the only form that libhdf5's H5IM functions read. */
    static void setText(Dataset dataset, String name, String text) {
        Datatype type = Datatype.ascii(text.length() + 1L).withPadding(FixedStringType.Padding.NULL_TERMINATED);
        dataset.attributes().set(name, type, Shape.SCALAR, List.of(text));
    }

    /** Returns a string attribute in upper case, or "" if there is none or it holds something else. */
    static String text(Dataset dataset, String name) {
        return single(dataset, name)
                .filter(found -> found.type() instanceof FixedStringType || found.type() instanceof VariableStringType)
                .map(found -> found.readString().trim().toUpperCase(Locale.ROOT))
                .orElse("");
    }

    static OptionalLong integer(Dataset dataset, String name) {
        return single(dataset, name).stream()
                .filter(found -> found.type() instanceof IntegerType)
                .mapToLong(Attribute::readLong)
                .findFirst();
    }

    /** Tells whether a flag is there and is not zero. Writers store one as any number, or as a boolean. */
    static boolean isSet(Dataset dataset, String name) {
        Optional<Attribute> flag = single(dataset, name);
        return flag.isPresent()
                && switch (flag.get().type()) {
                    case IntegerType _, FloatType _, EnumType _, BitfieldType _ ->
                        flag.get().readDouble() != 0;
                    default -> throw refusal(dataset, Kind.WRONG_KIND, "The attribute " + name + " is not a number");
                };
    }

    /** Tells whether the name of a colour model, which is "" if none is given, stands for red, green and blue. */
    static boolean isRgb(String model) {
        return model.isEmpty() || model.equals("RGB") || model.equals("RGBA");
    }

    private static Optional<Attribute> single(Dataset dataset, String name) {
        return dataset.attributes().find(name).filter(found -> found.shape().elementCount() == 1);
    }

    static Hdf5Exception refusal(Dataset dataset, Kind kind, String reason) {
        String file = dataset.file().location().map(Object::toString).orElse("a file in memory");
        return new Hdf5Exception(kind, reason).at(file, dataset.path());
    }
}
