package dev.h5slab.spark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.h5slab.Hdf5File;
import dev.h5slab.space.Selection;
import dev.h5slab.space.Shape;
import dev.h5slab.type.CompoundType;
import dev.h5slab.type.Datatype;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.Test;

/** What users know from Spark's own file sources. */
class FileSourceTest extends SparkCase {
    private List<String> read(String location) {
        return rows(reader("n").load(dir + "/" + location));
    }

    private void writeRow(String name, CompoundType type, Map<String, ?> row) {
        try (Hdf5File file = Hdf5File.create(dir.resolve(name))) {
            file.createDataset("t", type, Shape.of(1)).writeValues(Selection.all(), List.of(row));
        }
    }

    @Test
    void globsAreHadoopsAndFindAnyName() throws IOException {
        write("run [1]/a.h5", 1);
        write("run [1]/b.h5", 2);
        write("run [1]/c 12:30%20.h5", 3);
        write("run [1]/_hidden.h5", 4);
        write("x/y/d.h5", 5);
        assertThat(read("run [1]/[^a]*.h5")).containsExactly("2", "3");
        assertThat(read("run [1]/[!b]*.h5")).containsExactly("1", "3");
        assertThat(read("{x/y,run*}/[ad].h5")).containsExactly("5", "1");
        assertThat(read("run [1]")).containsExactly("1", "2", "3");
        assertThat(read("run [1]/_hidden.h5")).containsExactly("4");
    }

    @Test
    void foldersArePartitionsThatAFilterLeavesUnopened() throws IOException {
        write("day=2026-01-05/side=1/a.h5", new int[] {1, 2});
        Path other = write("day=2026-01-06/side=2/a.h5", new int[] {3});
        Dataset<Row> table = reader("n").load(dir.toString());
        assertThat(table.schema().catalogString()).isEqualTo("struct<n:int,day:date,side:int>");
        assertThat(rows(table)).containsExactly("1|2026-01-05|1", "2|2026-01-05|1", "3|2026-01-06|2");
        assertThat(rows(reader("n").option("basePath", dir.toString()).load(other.toString())))
                .containsExactly("3|2026-01-06|2");
        assertThat(rows(table.where("side = 2 OR n = 1").select("side", "n"))).containsExactly("1|1", "2|3");
        Files.writeString(other, "Not a table");
        assertThat(rows(table.where("side < 2").select("n"))).containsExactly("1", "2");
        assertThat(table.where("side < 2").count()).isEqualTo(2);
        assertThat(rows(reader("n")
                        .schema("SIDE string, n long")
                        .load(dir.toString())
                        .where("side = '1'")))
                .containsExactly("1|1", "1|2");
    }

    @Test
    void partitionsHideNoFileAndNoStoredColumn() throws IOException {
        write("mixed/a.h5", 1);
        write("mixed/k=1/b.h5", 2);
        assertThat(read("mixed")).containsExactly("1", "2");
        assertThat(rows(reader("n").option("recursiveFileLookup", false).load(dir + "/mixed")))
                .containsExactly("2|1");
        write("mixed/j=1/b.h5", 3);
        assertThat(read("mixed")).containsExactly("1", "3", "2");
        write("named/n=9/a.h5", 4);
        assertThat(read("named")).containsExactly("4");
    }

    @Test
    void badFilesAreSkippedOnRequest() throws IOException {
        write("a.h5", new int[] {1});
        Path lost = write("b.h5", new int[] {2});
        Path cut = write("c.h5", new int[] {3});
        Files.writeString(dir.resolve("notes.txt"), "Not a table");
        assertThat(rows(reader("n").option("pathGlobFilter", "[ac].h5").load(dir.toString())))
                .containsExactly("1", "3");
        Dataset<Row> table = reader("n")
                .option("ignoreCorruptFiles", true)
                .option("ignoreMissingFiles", true)
                .load(dir.toString());
        assertThat(rows(table)).containsExactly("1", "2", "3");
        Files.delete(lost);
        Files.write(cut, Arrays.copyOf(Files.readAllBytes(cut), 200));
        assertThat(rows(table)).containsExactly("1");
        assertThat(table.count()).isEqualTo(1);
        assertThat(reader("n")
                        .option("ignoreCorruptFiles", true)
                        .load(dir.toString())
                        .count())
                .isEqualTo(1);
        assertThatThrownBy(() -> reader("m").option("ignoreCorruptFiles", true).load(dir.toString()))
                .hasMessageContaining("a.h5");
    }

    @Test
    void mergedSchemasHaveNullsWhereAFileLacksAColumnOrAMember() {
        CompoundType x = Datatype.compound().add("x", Datatype.INT32);
        CompoundType y = Datatype.compound().add("y", Datatype.STRING);
        writeRow(
                "a.h5",
                x.add("s", x).add("l", Datatype.sequence(x)),
                Map.of("x", 1, "s", Map.of("x", 2), "l", List.of(Map.of("x", 3))));
        writeRow(
                "b.h5",
                y.add("s", y).add("l", Datatype.sequence(y)),
                Map.of("y", "a", "s", Map.of("y", "b"), "l", List.of(Map.of("y", "c"))));
        assertThatThrownBy(() -> reader("t").load(dir.toString())).hasMessageContaining("set mergeSchema");
        Dataset<Row> table = reader("t").option("mergeSchema", true).load(dir.toString());
        assertThat(rows(table)).containsExactly("1|[2,null]|([3,null])|null", "null|[null,b]|([null,c])|a");
        assertThat(rows(table.select("y"))).containsExactly("null", "a");
        assertThat(rows(table.select("s.y"))).containsExactly("null", "b");
    }

    @Test
    void namesMeetInAnyCaseUnlessTheSessionSaysOtherwise() {
        CompoundType lower = Datatype.compound().add("x", Datatype.INT32);
        CompoundType upper = Datatype.compound().add("X", Datatype.INT32);
        writeRow("a.h5", lower.add("s", lower), Map.of("x", 1, "s", Map.of("x", 2)));
        writeRow("b.h5", upper.add("S", upper), Map.of("X", 3, "S", Map.of("X", 4)));
        assertThat(rows(reader("t").load(dir.toString()))).containsExactly("1|[2]", "3|[4]");
        assertThat(rows(reader("t").schema("X long").load(dir.toString()).where("x > 1")))
                .containsExactly("3");
        assertThat(rows(reader("t").option("columns", "X").load(dir.toString())))
                .containsExactly("1", "3");
        SPARK.conf().set("spark.sql.caseSensitive", true);
        try {
            assertThatThrownBy(() -> reader("t").load(dir.toString())).hasMessageContaining("disagree");
        } finally {
            SPARK.conf().unset("spark.sql.caseSensitive");
        }
    }

    @Test
    void eachRowKnowsItsInputFile() throws IOException {
        Path a = write("a b.h5", new int[] {1, 2});
        Path b = write("b.h5", new int[] {3});
        assertThat(rows(reader("n").load(dir.toString()).coalesce(1).selectExpr("input_file_name()", "n")))
                .containsExactly(a.toUri() + "|1", a.toUri() + "|2", b.toUri() + "|3");
    }

    @Test
    void refreshTableFindsNewFilesAndRowsWhileADataFrameKeepsItsOwn() throws IOException {
        write("a.h5", new int[] {1});
        Dataset<Row> kept = reader("n").load(dir.toString());
        reader("n").load(dir.toString()).createOrReplaceTempView("viewed");
        reader("n").load(dir.toString()).createOrReplaceTempView("cached");
        SPARK.sql("CREATE TABLE listed USING h5slab OPTIONS (dataset 'n') LOCATION '" + dir + "'");
        List<String> names = List.of("viewed", "cached", "listed");
        try {
            SPARK.catalog().cacheTable("cached");
            names.forEach(name -> assertThat(rows(SPARK.table(name))).containsExactly("1"));
            write("a.h5", new int[] {1, 2});
            write("b.h5", new int[] {3});
            for (String name : names) {
                SPARK.sql("REFRESH TABLE " + name);
                assertThat(rows(SPARK.table(name))).as(name).containsExactly("1", "2", "3");
            }
            assertThat(rows(kept)).containsExactly("1");
        } finally {
            names.forEach(name -> SPARK.sql("DROP TABLE " + name));
        }
    }
}
