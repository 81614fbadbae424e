package dev.h5slab.source;

import static dev.h5slab.Failures.assertFails;
import static org.assertj.core.api.Assertions.assertThat;

import dev.h5slab.Hdf5;
import dev.h5slab.Hdf5File;
import dev.h5slab.error.Hdf5Exception.Kind;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledIf;

@DisabledIf(Snapshots.HAS_DRIVER)
class OldLibraryTest {
    @Test
    void theErrorNamesTheVersionThatIsNeededBeforeAnythingIsFetched() {
        var source = new WatchedSource(Path.of(System.getProperty("h5slab.fixtures"), "cases", "price-table.h5"));
        assertFails(Kind.UNSUPPORTED, () -> Hdf5File.open(source))
                .hasMessageContainingAll("needs libhdf5 1.14 or later", Hdf5.version());
        assertThat(source.reads).hasValue(0);
        assertThat(source.closes).hasValue(1);
    }
}
