package dev.h5slab.spark;

import java.util.List;
import java.util.stream.Stream;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.NullVector;
import org.apache.arrow.vector.complex.ListVector;
import org.apache.arrow.vector.complex.StructVector;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.vectorized.ArrowColumnVector;
import org.apache.spark.sql.vectorized.ColumnarArray;

/** A struct or a list in the table's schema, in which the members that one file lacks are null. */
final class MergedColumn extends ArrowColumnVector {
    private final FieldVector vector;
    private final List<ArrowColumnVector> children;

    private MergedColumn(FieldVector vector, DataType type, List<ArrowColumnVector> children) {
        super(vector);
        this.type = type;
        this.vector = vector;
        this.children = children;
    }

    /** Returns the column for a field from the vector of that name, or of nulls if there is none. */
    static ArrowColumnVector of(StructField field, List<FieldVector> vectors, boolean caseSensitive) {
        List<String> names = vectors.stream().map(FieldVector::getName).toList();
        return StoredTable.find(names, field.name(), caseSensitive)
                .map(name -> of(field.dataType(), vectors.get(names.indexOf(name)), caseSensitive))
                .orElseGet(() -> new ArrowColumnVector(new NullVector(field.name())));
    }

    private static ArrowColumnVector of(DataType type, FieldVector vector, boolean caseSensitive) {
        if (type instanceof StructType struct && vector instanceof StructVector) {
            List<ArrowColumnVector> members = Stream.of(struct.fields())
                    .map(member -> of(member, vector.getChildrenFromFields(), caseSensitive))
                    .toList();
            return new MergedColumn(vector, type, members);
        }
        if (type instanceof ArrayType array && vector instanceof ListVector list) {
            return new MergedColumn(
                    vector, type, List.of(of(array.elementType(), list.getDataVector(), caseSensitive)));
        }
        return NumberColumn.of(vector);
    }

    @Override
    public ColumnarArray getArray(int row) {
        var list = (ListVector) vector;
        int start = list.getElementStartIndex(row);
        return new ColumnarArray(children.getFirst(), start, list.getElementEndIndex(row) - start);
    }

    @Override
    public ArrowColumnVector getChild(int ordinal) {
        return children.get(ordinal);
    }
}
