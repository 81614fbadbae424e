package dev.h5slab.spark;

import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.spark.sql.connector.catalog.Column;
import org.apache.spark.sql.connector.catalog.MetadataColumn;
import org.apache.spark.sql.connector.catalog.SupportsMetadataColumns;
import org.apache.spark.sql.connector.catalog.SupportsRead;
import org.apache.spark.sql.connector.catalog.SupportsWrite;
import org.apache.spark.sql.connector.catalog.TableCapability;
import org.apache.spark.sql.connector.read.ScanBuilder;
import org.apache.spark.sql.connector.write.LogicalWriteInfo;
import org.apache.spark.sql.connector.write.SupportsTruncate;
import org.apache.spark.sql.connector.write.Write;
import org.apache.spark.sql.connector.write.WriteBuilder;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;
import org.jspecify.annotations.Nullable;

/** One dataset or group, across many files. */
final class Hdf5Table implements SupportsRead, SupportsWrite, SupportsMetadataColumns {
    static final String FILE = "_file";
    static final String ROW = "_row";

    private record Metadata(String name, DataType dataType, String comment) implements MetadataColumn {
        @Override
        public boolean isNullable() {
            return false;
        }
    }

    private final Options options;
    private final StructType schema;

    /** Null until the first read if the schema was given, since a table that is only written has no files yet. */
    private @Nullable Survey survey;

    Hdf5Table(Options options, StructType schema, @Nullable Survey survey) {
        this.options = options;
        this.schema = schema;
        this.survey = survey;
    }

    @Override
    public String name() {
        List<String> paths = options.paths();
        return "h5slab " + paths.getFirst() + (paths.size() > 1 ? ", ... " : " ") + options.dataset();
    }

    @Override
    public Column[] columns() {
        return Stream.of(schema.fields())
                .map(field -> Column.create(field.name(), field.dataType(), field.nullable()))
                .toArray(Column[]::new);
    }

    @Override
    public MetadataColumn[] metadataColumns() {
        return new MetadataColumn[] {
            new Metadata(FILE, DataTypes.StringType, "The path of the row's file"),
            new Metadata(ROW, DataTypes.LongType, "The index of the row in its file")
        };
    }

    @Override
    public Set<TableCapability> capabilities() {
        return EnumSet.of(TableCapability.BATCH_READ, TableCapability.BATCH_WRITE, TableCapability.TRUNCATE);
    }

    @Override
    public synchronized ScanBuilder newScanBuilder(CaseInsensitiveStringMap ignored) {
        if (survey == null) {
            survey = Survey.given(options, schema);
        }
        return new ScanPlanner(survey);
    }

    @Override
    public WriteBuilder newWriteBuilder(LogicalWriteInfo info) {
        return new SupportsTruncate() {
            private boolean replace;

            @Override
            public WriteBuilder truncate() {
                replace = true;
                return this;
            }

            @Override
            public Write build() {
                forgetFiles();
                return new FolderWrite(options, info.schema(), replace);
            }
        };
    }

    private synchronized void forgetFiles() {
        survey = null;
    }
}
