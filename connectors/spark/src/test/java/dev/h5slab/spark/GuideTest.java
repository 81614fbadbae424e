package dev.h5slab.spark;

import static org.assertj.core.api.Assertions.assertThat;

import dev.h5slab.arrow.Guide;
import org.junit.jupiter.api.Test;

class GuideTest extends SparkCase {
    @Test
    void theGuideRuns() throws Exception {
        String imports = "import org.apache.spark.sql.*; import static org.apache.spark.sql.functions.*;";
        assertThat(Guide.run("spark.md", dir, imports, "SparkSession spark", SPARK, "totals.toString()"))
                .isEqualTo("[[0,249500], [1,250000]]");
    }
}
