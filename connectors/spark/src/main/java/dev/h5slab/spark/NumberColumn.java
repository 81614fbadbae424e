package dev.h5slab.spark;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import org.apache.arrow.vector.BaseFixedWidthVector;
import org.apache.arrow.vector.BaseIntVector;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.FloatingPointVector;
import org.apache.spark.sql.vectorized.ArrowColumnVector;

/** A column of numbers that skips Arrow's checks for nulls and for released buffers on each value. */
final class NumberColumn extends ArrowColumnVector {
    private final ByteBuffer data;

    private NumberColumn(FieldVector vector, int bytes) {
        super(vector);
        data = vector.getDataBuffer().nioBuffer(0, bytes).order(ByteOrder.nativeOrder());
    }

    /** Returns a column that is valid until the vector is loaded again. */
    static ArrowColumnVector of(FieldVector vector) {
        boolean number = vector instanceof BaseIntVector || vector instanceof FloatingPointVector;
        if (number && vector.getNullCount() == 0) {
            long bytes = (long) vector.getValueCount() * ((BaseFixedWidthVector) vector).getTypeWidth();
            if (bytes <= Integer.MAX_VALUE) {
                return new NumberColumn(vector, (int) bytes);
            }
        }
        return new ArrowColumnVector(vector);
    }

    @Override
    public boolean isNullAt(int row) {
        return false;
    }

    @Override
    public byte getByte(int row) {
        return data.get(row);
    }

    @Override
    public short getShort(int row) {
        return data.getShort(row * Short.BYTES);
    }

    @Override
    public int getInt(int row) {
        return data.getInt(row * Integer.BYTES);
    }

    @Override
    public long getLong(int row) {
        return data.getLong(row * Long.BYTES);
    }

    @Override
    public float getFloat(int row) {
        return data.getFloat(row * Float.BYTES);
    }

    @Override
    public double getDouble(int row) {
        return data.getDouble(row * Double.BYTES);
    }
}
