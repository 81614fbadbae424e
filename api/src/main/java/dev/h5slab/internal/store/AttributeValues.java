package dev.h5slab.internal.store;

import dev.h5slab.error.Hdf5Exception;
import dev.h5slab.internal.convert.Projection;
import dev.h5slab.internal.file.ObjectHandle;
import dev.h5slab.internal.file.OpenObject.AttributeHeader;
import dev.h5slab.internal.file.link.Edits;
import dev.h5slab.internal.lib.CompoundArrays;
import dev.h5slab.internal.lib.H5A;
import dev.h5slab.internal.lib.H5S;
import dev.h5slab.internal.lib.Id;
import dev.h5slab.internal.lib.MetadataCache;
import dev.h5slab.internal.lib.TypeReader;
import dev.h5slab.internal.lib.TypeWriter;
import dev.h5slab.internal.value.Decoder;
import dev.h5slab.internal.value.Encoder;
import dev.h5slab.internal.value.JavaData;
import dev.h5slab.space.Shape;
import dev.h5slab.type.Datatype;
import dev.h5slab.type.Overflow;
import dev.h5slab.view.View;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.function.Function;
import java.util.function.LongFunction;
import org.jspecify.annotations.Nullable;

/** Reads and writes attributes, which libhdf5 moves only whole. */
public final class AttributeValues {
    /** Uses an attribute's elements, which are in its own type and last only for the call. */
    private interface Reading<T> {
        T apply(Datatype type, Shape shape, MemorySegment elements);
    }

    private AttributeValues() {}

    public static boolean exists(ObjectHandle owner, String name) {
        return !name.isEmpty()
                && owner.useByName((location, object) -> {
                    // Every read, write and deletion of an attribute asks this first.
                    owner.file().deferredAttributes().write(owner.state(), name);
                    return H5A.exists(location, object, name);
                });
    }

    public static void delete(ObjectHandle owner, String name) {
        owner.modify(_ -> {
            if (!exists(owner, name)) {
                throw missing(owner, name);
            }
            H5A.delete(owner.open().id(), name);
        });
    }

    public static Hdf5Exception missing(ObjectHandle owner, String name) {
        return owner.located(new Hdf5Exception(
                Hdf5Exception.Kind.NOT_FOUND,
                "There is no attribute \"" + name + "\"; the attributes are " + owner.attributeNames()));
    }

    /** Lends the id of an attribute's type, under the lock. */
    public static <T> T useType(ObjectHandle owner, String name, LongFunction<T> action) {
        return use(owner, name, attribute -> {
            try (Id type = H5A.type(attribute)) {
                return action.apply(type.value());
            }
        });
    }

    /** Lends an attribute's id, under the lock. */
    public static <T> T use(ObjectHandle owner, String name, Function<Id, T> action) {
        return owner.use(object -> {
            if (object.attribute(name) == null && !exists(owner, name)) {
                throw missing(owner, name);
            }
            try (Id attribute = H5A.open(object.id(), name)) {
                return action.apply(attribute);
            } catch (Hdf5Exception failure) {
                String reason = "Attribute \"" + name + "\": " + failure.reason();
                throw new Hdf5Exception(failure.kind(), reason, failure.frames(), failure.getCause());
            }
        });
    }

    public static Datatype type(ObjectHandle owner, String name) {
        return header(owner, name).type();
    }

    public static Shape shape(ObjectHandle owner, String name) {
        AttributeHeader known = owner.<@Nullable AttributeHeader>use(object -> object.attribute(name));
        return known != null ? known.shape() : use(owner, name, AttributeValues::shape);
    }

    /** A read asks for the type, the shape and then both again, so they are kept where nothing can change them. */
    private static AttributeHeader header(ObjectHandle owner, String name) {
        return owner.use(object -> {
            AttributeHeader header = object.attribute(name);
            if (header == null) {
                header = use(owner, name, attribute -> new AttributeHeader(name, type(attribute), shape(attribute)));
                if (!owner.file().isBeingWritten() && !owner.file().options().swmr()) {
                    object.remember(header);
                }
            }
            return header;
        });
    }

    private static Datatype type(Id attribute) {
        try (Id type = H5A.type(attribute)) {
            return TypeReader.read(type.value());
        }
    }

    private static Shape shape(Id attribute) {
        try (Id space = H5A.space(attribute)) {
            return H5S.shape(space);
        }
    }

    private static <T> T read(ObjectHandle owner, String name, Reading<T> reading) {
        return use(owner, name, attribute -> {
            AttributeHeader known = owner.open().attribute(name);
            Shape shape = known != null ? known.shape() : shape(attribute);
            try (Id typeId = H5A.type(attribute);
                    Arena arena = Arena.ofConfined()) {
                Datatype type = known != null ? known.type() : TypeReader.read(typeId.value());
                MemorySegment elements = arena.allocate(Math.multiplyExact(shape.elementCount(), type.size()) + 1, 8);
                H5A.read(attribute, typeId, elements);
                try {
                    return reading.apply(type, shape, elements);
                } finally {
                    NativeValues.release(type, elements, shape.elementCount());
                }
            }
        });
    }

    public static void read(ObjectHandle owner, String name, View target) {
        read(owner, name, (type, shape, elements) -> {
            View.of(elements, Projection.viewable(type, target.type()), shape).copyTo(target);
            return target;
        });
    }

    public static List<@Nullable Object> values(
            ObjectHandle owner, String name, @Nullable Datatype wanted, Pointer.Wrapper wrapper) {
        var decoder = new Decoder(new References(owner, wrapper));
        return read(
                owner,
                name,
                (type, shape, elements) -> decoder.list(
                        wanted == null ? type : Projection.of(type, wanted), elements, shape.elementCount()));
    }

    /** Creates or replaces an attribute, by way of a named type if there is one. After a failure the old one stays. */
    public static void write(
            ObjectHandle owner, String name, JavaData data, @Nullable ObjectHandle namedType, Pointer.Wrapper wrapper) {
        if (name.isEmpty()) {
            throw new IllegalArgumentException("An attribute needs a name");
        }
        owner.checkWritable();
        if (namedType != null) {
            Edits.checkSameFile(namedType, owner, "use the named type's type() instead");
        }
        try (var references = new References(owner, wrapper);
                var encoder = new Encoder(references, Overflow.THROW)) {
            View view = data.view();
            long count = data.shape().elementCount();
            CompoundArrays.checkOneCall(data.type(), count);
            MemorySegment elements = view == null
                    ? encoder.encode(data.type(), data.values(), count)
                    : encoder.allocate(data.type(), count);
            if (view != null) {
                MappedElements.readFrom(
                        view.segment(), () -> view.copyTo(View.of(elements, data.type(), data.shape())));
            }
            owner.modify(object -> MetadataCache.holdDuring(owner.file().id(), data.type(), count, () -> {
                if (!exists(owner, name)) {
                    create(object.id(), name, data, namedType, elements);
                } else if (namedType != null || !overwrite(object.id(), name, data, elements)) {
                    // H5Arename damages the index of an object that keeps its attributes' order, so write twice.
                    String trial = name + "~" + Long.toHexString(System.nanoTime());
                    create(object.id(), trial, data, namedType, elements);
                    H5A.delete(object.id(), name);
                    create(object.id(), name, data, namedType, elements);
                    H5A.delete(object.id(), trial);
                }
            }));
        } catch (Hdf5Exception failure) {
            throw owner.located(failure);
        }
    }

    private static boolean overwrite(long object, String name, JavaData data, MemorySegment elements) {
        try (Id attribute = H5A.open(object, name);
                Id type = H5A.type(attribute)) {
            boolean same =
                    shape(attribute).equals(data.shape()) && type(attribute).equals(data.type());
            if (same) {
                H5A.write(attribute, type, elements);
            }
            return same;
        }
    }

    private static void create(
            long object, String name, JavaData data, @Nullable ObjectHandle namedType, MemorySegment elements) {
        try (Id type = namedType == null
                        ? TypeWriter.write(data.type())
                        : TypeWriter.copy(namedType.open().id());
                Id space = H5S.create(data.shape());
                Id attribute = H5A.create(
                        object,
                        name,
                        namedType == null ? type.value() : namedType.open().id(),
                        space)) {
            H5A.write(attribute, type, elements);
        }
    }
}
