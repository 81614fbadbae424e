package dev.h5slab.spark;

import java.util.Map;
import org.apache.spark.sql.connector.catalog.Table;
import org.apache.spark.sql.connector.catalog.TableProvider;
import org.apache.spark.sql.connector.expressions.Transform;
import org.apache.spark.sql.sources.DataSourceRegister;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;
import org.jspecify.annotations.Nullable;

/**
 * The data source that Spark finds under the name {@code h5slab}.
 *
 * {@snippet :
 * Dataset<Row> ticks = spark.read().format("h5slab").option("dataset", "/T/CON").load("/archive/*.h5");
 * }
 */
public final class Hdf5DataSource implements TableProvider, DataSourceRegister {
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
        Survey survey = Survey.infer(Options.of(options));
        inferred = survey;
        return survey.schema();
    }

    @Override
    public Table getTable(StructType schema, Transform[] partitioning, Map<String, String> properties) {
        if (partitioning.length > 0) {
            throw new IllegalArgumentException(
                    "The h5slab format does not partition by columns; leave out partitionBy");
        }
        Options options = Options.of(new CaseInsensitiveStringMap(properties));
        Survey survey = inferred;
        inferred = null;
        boolean known = survey != null
                && survey.options().equals(options)
                && survey.schema().equals(schema);
        return new Hdf5Table(options, schema, known ? survey : null);
    }
}
