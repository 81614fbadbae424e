package dev.h5slab.spark;

import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SQLContext;
import org.apache.spark.sql.SaveMode;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.util.QuotingUtils;
import org.apache.spark.sql.connector.catalog.Table;
import org.apache.spark.sql.connector.catalog.TableProvider;
import org.apache.spark.sql.connector.expressions.Expressions;
import org.apache.spark.sql.connector.expressions.Transform;
import org.apache.spark.sql.execution.datasources.DataSourceUtils;
import org.apache.spark.sql.sources.BaseRelation;
import org.apache.spark.sql.sources.CreatableRelationProvider;
import org.apache.spark.sql.sources.DataSourceRegister;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;
import org.jspecify.annotations.Nullable;
import scala.jdk.javaapi.CollectionConverters;

/**
 * The data source that Spark finds under the name {@code h5slab}.
 *
 * {@snippet :
 * Dataset<Row> ticks = spark.read().format("h5slab").option("dataset", "/T/CON").load("/archive/*.h5");
 * }
 */
public final class Hdf5DataSource implements TableProvider, CreatableRelationProvider, DataSourceRegister {
    // This is made of the parts of a FileDataSourceV2, but is not one. Spark writes for those itself, and empties the
    // folder before an overwrite starts, whatever it holds. In the catalog they have no metadata columns of their own.

    /** Spark asks one instance for the schema and then for the table, and the files need opening only once. */
    private @Nullable Survey inferred;

    /** Creates the data source, as Spark's service loader does. */
    public Hdf5DataSource() {}

    @Override
    public String shortName() {
        return "h5slab";
    }

    @Override
    public boolean supportsExternalMetadata() {
        return true;
    }

    @Override
    public StructType inferSchema(CaseInsensitiveStringMap options) {
        inferred = new Survey(SparkSession.active(), Options.of(options), null);
        return inferred.inferSchema();
    }

    @Override
    public Transform[] inferPartitioning(CaseInsensitiveStringMap options) {
        // A schema that was given may leave the partition columns out, or be that of a table with no files yet.
        return inferred == null
                ? new Transform[0]
                : Stream.of(inferred.partitionSchema().fieldNames())
                        .map(name -> Expressions.identity(QuotingUtils.quoteIdentifier(name)))
                        .toArray(Transform[]::new);
    }

    @Override
    public Table getTable(StructType schema, Transform[] partitioning, Map<String, String> properties) {
        Options options = Options.of(properties);
        Survey survey = inferred;
        inferred = null;
        boolean known = survey != null
                && survey.options().equals(options)
                && survey.inferSchema().equals(schema);
        return new Hdf5Table(options, schema, partitioning, known ? survey : null);
    }

    /** Leaves it to the write to refuse a type, which then names the column and says what to do. */
    @Override
    public boolean supportsDataType(DataType type) {
        return true;
    }

    /** Writes rows to a folder, for {@code DataFrameWriter.save}. */
    @Override
    public BaseRelation createRelation(
            SQLContext context,
            SaveMode mode,
            scala.collection.immutable.Map<String, String> parameters,
            Dataset<Row> data) {
        Options options = Options.of(parameters);
        String encoded = options.given().get(DataSourceUtils.PARTITIONING_COLUMNS_KEY());
        List<String> partitions = encoded == null
                ? List.of()
                : CollectionConverters.asJava(DataSourceUtils.decodePartitioningColumns(encoded));
        new FolderWrite(options, data, partitions).save(mode);
        return new BaseRelation() {
            @Override
            public SQLContext sqlContext() {
                return context;
            }

            @Override
            public StructType schema() {
                return data.schema();
            }
        };
    }
}
