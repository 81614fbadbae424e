package dev.h5slab.source;

import static dev.h5slab.table.Condition.column;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.h5slab.Dataset;
import dev.h5slab.Hdf5File;
import dev.h5slab.error.Hdf5Exception;
import dev.h5slab.storage.Storage;
import dev.h5slab.table.Query;
import dev.h5slab.table.Table;
import dev.h5slab.table.Ticks;
import dev.h5slab.table.Ticks.Tick;
import dev.h5slab.type.RecordType;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIf;
import org.junit.jupiter.api.io.TempDir;

/** Queries of a table over HTTP, and of a virtual one whose sources lie in two files. */
@EnabledIf(Snapshots.HAS_DRIVER)
class RemoteTablesTest {
    private static final List<Tick> ROWS = Ticks.range(0, 20_000);
    private static final int FIRST_PART = 17_100;

    @TempDir
    static Path dir;

    private static Server server;

    @BeforeAll
    static void serve() throws IOException {
        RecordType<Tick> type = RecordType.of(Tick.class);
        try (var main = Hdf5File.create(dir.resolve("main.h5"));
                var other = Hdf5File.create(dir.resolve("other.h5"))) {
            Dataset first = Table.write(main, "part", type, ROWS.subList(0, FIRST_PART), Storage.chunked(1000))
                    .dataset();
            Dataset second = Table.write(
                            other,
                            "part",
                            type,
                            ROWS.subList(FIRST_PART, ROWS.size()),
                            Storage.chunked(700).deflate(1))
                    .dataset();
            main.concatenate("all", 0, List.of(first, second));
        }
        server = new Server();
        for (String name : List.of("main.h5", "other.h5")) {
            server.put(name, Files.readAllBytes(dir.resolve(name)));
        }
    }

    @AfterAll
    static void stop() {
        server.close();
    }

    @Test
    void aVirtualTableIsSearchedOnDiskAndOverHttp() {
        try (var file = Hdf5File.open(dir.resolve("main.h5"))) {
            Ticks.assertQueries(file.dataset("all"), ROWS);
        }
        try (var file = Hdf5File.open(server.uri("main.h5"))) {
            Ticks.assertQueries(file.dataset("all"), ROWS);
        }
    }

    @Test
    void aQueryFailsWithItsServerAndWorksAgainAfterwards() {
        try (var file = Hdf5File.open(server.uri("main.h5"))) {
            Dataset part = file.dataset("part");
            Query<Tick> query =
                    Table.open(part, Tick.class).where(column("note").equalTo("é9001"));
            server.fault = call -> call.answer(403);
            try {
                assertThatThrownBy(query::toList)
                        .isInstanceOf(Hdf5Exception.class)
                        .hasMessageContaining("403");
            } finally {
                server.fault = _ -> {};
            }
            assertThat(query.toList()).containsExactly(ROWS.get(9001));
            assertThatThrownBy(query::remove).hasMessageContaining("reading only");
            Ticks.assertQueries(part, ROWS.subList(0, FIRST_PART));
        }
    }
}
