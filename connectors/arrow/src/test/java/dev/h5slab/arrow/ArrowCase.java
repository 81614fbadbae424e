package dev.h5slab.arrow;

import dev.h5slab.Hdf5File;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.BaseIntVector;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.FixedSizeBinaryVector;
import org.apache.arrow.vector.Float2Vector;
import org.apache.arrow.vector.UInt8Vector;
import org.apache.arrow.vector.VarBinaryVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.FieldType;
import org.apache.arrow.vector.types.pojo.Schema;
import org.junit.jupiter.api.AfterEach;

/** Gives each test an allocator, which fails the test if a buffer leaks, and a file in memory. */
abstract class ArrowCase {
    final BufferAllocator allocator = new RootAllocator();
    final Hdf5File file = Hdf5File.createInMemory();
    private final List<Hdf5File> fixtures = new ArrayList<>();

    @AfterEach
    void close() {
        fixtures.forEach(Hdf5File::close);
        file.close();
        allocator.close();
    }

    ArrowSource fixture(String name, String path) {
        fixtures.add(Hdf5File.open(Path.of(System.getProperty("h5slab.fixtures"), "cases", name + ".h5")));
        return ArrowSource.of(fixtures.getLast().node(path));
    }

    /** Returns each row as text, with its columns between bars. */
    List<String> rows(ArrowSource source) throws IOException {
        var rows = new ArrayList<String>();
        try (ArrowReader reader = source.open(allocator)) {
            VectorSchemaRoot batch = reader.getVectorSchemaRoot();
            while (reader.loadNextBatch()) {
                IntStream.range(0, batch.getRowCount())
                        .forEach(row -> rows.add(batch.getFieldVectors().stream()
                                .map(vector -> text(vector, row))
                                .collect(Collectors.joining("|"))));
            }
        }
        return rows;
    }

    private static String text(FieldVector vector, int row) {
        return vector.isNull(row)
                ? "null"
                : String.valueOf(
                        switch (vector) {
                            case UInt8Vector unsigned -> unsigned.getObjectNoOverflow(row);
                            case BaseIntVector integers -> integers.getValueAsLong(row);
                            case Float2Vector halves -> halves.getValueAsFloat(row);
                            case VarBinaryVector _, FixedSizeBinaryVector _ ->
                                HexFormat.of().formatHex((byte[]) vector.getObject(row));
                            default -> vector.getObject(row);
                        });
    }

    static Field field(String name, ArrowType type, Field... children) {
        return new Field(name, FieldType.nullable(type), List.of(children));
    }

    static Schema schema(Field... fields) {
        return new Schema(List.of(fields));
    }
}
