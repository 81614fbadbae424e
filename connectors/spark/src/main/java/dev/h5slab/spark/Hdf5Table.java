package dev.h5slab.spark;

import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.catalog.SessionCatalog;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.View;
import org.apache.spark.sql.connector.catalog.CatalogV2Util;
import org.apache.spark.sql.connector.catalog.Column;
import org.apache.spark.sql.connector.catalog.MetadataColumn;
import org.apache.spark.sql.connector.catalog.SupportsMetadataColumns;
import org.apache.spark.sql.connector.catalog.SupportsRead;
import org.apache.spark.sql.connector.catalog.SupportsWrite;
import org.apache.spark.sql.connector.catalog.TableCapability;
import org.apache.spark.sql.connector.expressions.Transform;
import org.apache.spark.sql.connector.read.ScanBuilder;
import org.apache.spark.sql.connector.write.LogicalWriteInfo;
import org.apache.spark.sql.connector.write.SupportsOverwrite;
import org.apache.spark.sql.connector.write.V1Write;
import org.apache.spark.sql.connector.write.WriteBuilder;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2Relation;
import org.apache.spark.sql.sources.Filter;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;
import org.jspecify.annotations.Nullable;
import scala.Option;
import scala.jdk.javaapi.CollectionConverters;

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
    private final Transform[] partitioning;

    /** Null until the first read if the schema was given, since a table that is only written has no files yet. */
    private @Nullable Survey survey;

    Hdf5Table(Options options, StructType schema, Transform[] partitioning, @Nullable Survey survey) {
        for (Transform transform : partitioning) {
            if (!transform.name().equals("identity")) {
                throw new IllegalArgumentException(
                        "The h5slab format partitions by columns alone, not by " + transform.describe());
            }
        }
        this.options = options;
        this.schema = schema;
        this.partitioning = partitioning;
        this.survey = survey;
    }

    @Override
    public String name() {
        List<String> paths = options.paths();
        return "h5slab " + paths.getFirst() + (paths.size() > 1 ? ", ..." : "")
                + (options.hasDataset() ? " " + options.dataset() : "");
    }

    @Override
    public Column[] columns() {
        // This keeps the fields' metadata, by which Spark knows a char or a varchar from a string.
        return CatalogV2Util.structTypeToV2Columns(schema, true);
    }

    @Override
    public Transform[] partitioning() {
        return partitioning.clone();
    }

    @Override
    public MetadataColumn[] metadataColumns() {
        return new MetadataColumn[] {
            new Metadata(FILE, DataTypes.StringType, "The path of the row's file"),
            new Metadata(ROW, DataTypes.LongType, "The index of the row in its file")
        };
    }

    /** A table with a batch write of the newer kind would be refused the save modes error and ignore. */
    @Override
    public Set<TableCapability> capabilities() {
        return EnumSet.of(
                TableCapability.BATCH_READ,
                TableCapability.V1_BATCH_WRITE,
                TableCapability.TRUNCATE,
                TableCapability.OVERWRITE_BY_FILTER);
    }

    @Override
    public synchronized ScanBuilder newScanBuilder(CaseInsensitiveStringMap ignored) {
        SparkSession spark = SparkSession.active();
        if (survey == null || isInView(spark)) {
            survey = new Survey(spark, options, schema);
        }
        return new ScanPlanner(spark, survey, schema);
    }

    /**
     * Spark loads a table of the catalog anew for each query, but keeps that of a temporary view, and does not tell it
     * of {@code REFRESH TABLE}. So such a table too looks at its files for each query.
     */
    private boolean isInView(SparkSession spark) {
        SessionCatalog catalog = spark.sessionState().catalog();
        Stream<Option<View>> local =
                CollectionConverters.asJava(catalog.getTempViewNames()).stream().map(catalog::getTempView);
        Stream<Option<View>> global =
                CollectionConverters.asJava(catalog.globalTempViewManager().listViewNames("*")).stream()
                        .map(catalog::getGlobalTempView);
        return Stream.concat(local, global)
                .anyMatch(view -> view.isDefined() && view.get().exists(this::isRelation));
    }

    private boolean isRelation(LogicalPlan plan) {
        return plan instanceof DataSourceV2Relation relation && equals(relation.table());
    }

    @Override
    public WriteBuilder newWriteBuilder(LogicalWriteInfo info) {
        List<String> partitions = Stream.of(partitioning)
                .map(transform -> transform.references()[0].fieldNames()[0])
                .toList();
        return new SupportsOverwrite() {
            private @Nullable List<Filter> replaced;

            @Override
            public WriteBuilder overwrite(Filter[] filters) {
                replaced = List.of(filters);
                return this;
            }

            @Override
            public V1Write build() {
                return () -> (data, _) -> {
                    new FolderWrite(options.and(info.options()), data, partitions).insert(replaced);
                    forgetFiles();
                };
            }
        };
    }

    private synchronized void forgetFiles() {
        survey = null;
    }
}
