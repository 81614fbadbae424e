package dev.h5slab.spark;

import org.apache.spark.sql.SparkSession;

/** Sessions that listen on this machine alone. */
final class Loopback {
    private Loopback() {}

    static SparkSession.Builder builder() {
        return SparkSession.builder()
                .config("spark.driver.host", "127.0.0.1")
                .config("spark.driver.bindAddress", "127.0.0.1")
                .config("spark.ui.enabled", false)
                .config("spark.ui.showConsoleProgress", false);
    }
}
