package dev.h5slab.spark;

import java.util.Collections;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.connector.expressions.aggregate.Aggregation;
import org.apache.spark.sql.connector.expressions.aggregate.CountStar;
import org.apache.spark.sql.connector.read.LocalScan;
import org.apache.spark.sql.connector.read.Scan;
import org.apache.spark.sql.connector.read.SupportsPushDownAggregates;
import org.apache.spark.sql.connector.read.SupportsPushDownLimit;
import org.apache.spark.sql.connector.read.SupportsPushDownRequiredColumns;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;

/** Takes from a query what spares reading: its columns, its limit, and a bare count. */
final class ScanPlanner implements SupportsPushDownRequiredColumns, SupportsPushDownLimit, SupportsPushDownAggregates {
    /** The answer to {@code count(*)}, which the files' shapes gave. */
    private record CountScan(long count, int columns) implements LocalScan {
        @Override
        public InternalRow[] rows() {
            return new InternalRow[] {
                new GenericInternalRow(Collections.nCopies(columns, count).toArray())
            };
        }

        @Override
        public StructType readSchema() {
            var schema = new StructType();
            for (int i = 0; i < columns; i++) {
                schema = schema.add("count" + i, DataTypes.LongType, false);
            }
            return schema;
        }
    }

    private final Survey survey;
    private StructType required;
    private long limit = Long.MAX_VALUE;
    private int counts;

    ScanPlanner(Survey survey) {
        this.survey = survey;
        this.required = survey.schema();
    }

    @Override
    public void pruneColumns(StructType columns) {
        required = columns;
    }

    @Override
    public boolean pushLimit(int rows) {
        limit = rows;
        return true;
    }

    @Override
    public boolean supportCompletePushDown(Aggregation aggregation) {
        return aggregation.groupByExpressions().length == 0
                && Stream.of(aggregation.aggregateExpressions()).allMatch(CountStar.class::isInstance);
    }

    @Override
    public boolean pushAggregation(Aggregation aggregation) {
        counts = supportCompletePushDown(aggregation) ? aggregation.aggregateExpressions().length : 0;
        return counts > 0;
    }

    @Override
    public Scan build() {
        long rows = Math.min(limit, survey.rows());
        return counts > 0 ? new CountScan(rows, counts) : new RowScan(survey, required, rows);
    }
}
