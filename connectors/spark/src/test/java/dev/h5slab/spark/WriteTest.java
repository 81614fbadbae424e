package dev.h5slab.spark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.h5slab.Hdf5File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.spark.TaskContext;
import org.apache.spark.api.java.function.FilterFunction;
import org.apache.spark.sql.DataFrameWriter;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.connector.write.DataWriter;
import org.apache.spark.sql.connector.write.WriterCommitMessage;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;
import org.junit.jupiter.api.Test;

class WriteTest extends SparkCase {
    private static DataFrameWriter<?> writer(Dataset<?> table, String mode) {
        return table.write().format("h5slab").option("dataset", "/T/rows").mode(mode);
    }

    /** Lists every name in the folder, hidden ones too, without the job's random id. */
    private List<String> listing() throws IOException {
        try (Stream<Path> files = Files.list(dir)) {
            return files.map(file -> file.getFileName().toString().replaceAll("-[0-9a-f-]{36}\\.h5", ".h5"))
                    .sorted()
                    .toList();
        }
    }

    private List<String> summary() {
        return rows(reader("/T/rows").load(dir.toString()).selectExpr("count(id)", "sum(id)"));
    }

    /** Returns 0 to 99 in two tasks, of which the second fails near its end in so many attempts. */
    private static Dataset<Long> failing(int attempts) {
        return SPARK.range(0, 100, 1, 2).filter((FilterFunction<Long>) id -> {
            if (id == 90 && TaskContext.get().attemptNumber() < attempts) {
                throw new IllegalStateException("A planned failure");
            }
            return true;
        });
    }

    @Test
    void eachTaskWritesOneFileThatTheCoreReads() throws IOException {
        Dataset<Row> table = SPARK.range(0, 4, 1, 2)
                .selectExpr(
                        "id", "concat('α', id) AS s", "id = 2 AS b", "array(id, 7) AS a", "struct(id / 2 AS x) AS p");
        writer(table, "append").option("compression", "zstd").save(dir.toString());
        assertThat(listing()).containsExactly("_SUCCESS", "part-00000.h5", "part-00001.h5");
        try (Hdf5File file = Hdf5File.open(Locations.within(dir).getLast())) {
            assertThat(file.dataset("/T/rows").readValues())
                    .containsExactly(
                            Map.of("id", 2L, "s", "α2", "b", true, "a", List.of(2L, 7L), "p", Map.of("x", 1.0)),
                            Map.of("id", 3L, "s", "α3", "b", false, "a", List.of(3L, 7L), "p", Map.of("x", 1.5)));
        }
        assertThat(rows(reader("/T/rows").load(dir.toString()))).isEqualTo(rows(table));
    }

    @Test
    void aRetriedTaskLeavesNoDuplicate() throws IOException {
        writer(failing(1), "append").option("chunkRows", 8).save(dir.toString());
        assertThat(listing()).containsExactly("_SUCCESS", "part-00000.h5", "part-00001.h5");
        assertThat(summary()).containsExactly("100|4950");
    }

    @Test
    void aFailedJobChangesNothing() throws IOException {
        writer(SPARK.range(0, 3, 1, 1), "append").save(dir.toString());
        assertThatThrownBy(() ->
                        writer(failing(2), "overwrite").option("chunkRows", 8).save(dir.toString()))
                .hasMessageContaining("A planned failure");
        assertThat(listing()).containsExactly("_SUCCESS", "part-00000.h5");
        assertThat(summary()).containsExactly("3|3");
    }

    @Test
    void aCommitThatFailsMidwayIsUndone() throws IOException {
        writer(SPARK.range(0, 3, 1, 1), "append").save(dir.toString());
        var options = Options.of(new CaseInsensitiveStringMap(Map.of("path", dir.toString(), "dataset", "/T/rows")));
        var write = new FolderWrite(options, StructType.fromDDL("id long"), true);
        DataWriter<InternalRow> first = write.createBatchWriterFactory(() -> 2).createWriter(0, 0);
        WriterCommitMessage[] messages = {first.commit(), new PartWriter.Written(1, dir + "/_lost.h5")};
        first.close();
        assertThatThrownBy(() -> write.commit(messages)).hasMessageContaining("_lost.h5");
        write.abort(messages);
        assertThat(listing()).containsExactly("_SUCCESS", "part-00000.h5");
        assertThat(summary()).containsExactly("3|3");
    }

    @Test
    void appendAddsAndOverwriteReplacesEvenItsOwnInput() {
        writer(SPARK.range(3), "append").save(dir.toString());
        writer(SPARK.range(3, 5), "append").save(dir.toString());
        assertThat(summary()).containsExactly("5|10");
        writer(reader("/T/rows").load(dir.toString()).where("id > 2"), "overwrite")
                .save(dir.toString());
        assertThat(summary()).containsExactly("2|7");
        writer(SPARK.range(3).where("id < 0"), "overwrite").save(dir.toString());
        assertThat(summary()).containsExactly("0|null");
    }

    @Test
    void anAppendOfAnotherSchemaIsRefused() {
        writer(SPARK.range(3), "append").save(dir.toString());
        assertThatThrownBy(() -> writer(SPARK.range(3).toDF("other"), "append").save(dir.toString()))
                .hasMessageContainingAll("struct<other:bigint>", "part-00000", "struct<id:bigint>");
    }

    @Test
    void overwriteSparesOtherFiles() throws IOException {
        write("measured.h5", 1);
        assertThatThrownBy(() -> writer(SPARK.range(3), "overwrite").save(dir.toString()))
                .hasMessageContaining("measured.h5, which this format did not write");
        assertThat(listing()).containsExactly("measured.h5");
    }

    @Test
    void whatHdf5CannotHoldIsNamed() throws IOException {
        Dataset<Long> ids = SPARK.range(0, 3, 1, 1);
        assertThatThrownBy(() ->
                        writer(ids.selectExpr("nullif(id, 1) AS gap"), "append").save(dir.toString()))
                .hasMessageContaining("The column \"gap\" in row 1 of the batch is null");
        assertThatThrownBy(() -> writer(ids.selectExpr("current_date() AS day"), "append")
                        .save(dir.toString()))
                .hasMessageContaining("The column day holds Date");
        assertThatThrownBy(
                        () -> writer(ids, "append").option("compression", "zip").save(dir.toString()))
                .hasMessageContaining("not zip");
        assertThat(listing()).isEmpty();
    }
}
