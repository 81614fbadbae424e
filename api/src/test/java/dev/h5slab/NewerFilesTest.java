package dev.h5slab;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import dev.h5slab.error.Hdf5Exception;
import java.nio.file.Path;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class NewerFilesTest {
    @ParameterizedTest
    @CsvSource({"deflated, 6", "compound, 1", "complex, 2", "virtual, 6"})
    void whatLibhdf5TwoWroteReadsWithItAndIsOtherwiseCalledTooNew(String name, int elements) {
        try (Hdf5File file = Hdf5File.open(Path.of(System.getProperty("h5slab.fixtures"), "newer", "latest.h5"))) {
            if (Hdf5.version().startsWith("1.")) {
                assertThatExceptionOfType(Hdf5Exception.class)
                        .isThrownBy(() -> file.dataset(name).readValues())
                        .matches(failure -> failure.kind() == Hdf5Exception.Kind.UNSUPPORTED)
                        .withMessageContainingAll("too new for libhdf5 " + Hdf5.version(), "h5slab-natives")
                        .withMessageNotContaining("damaged");
            } else {
                assertThat(file.dataset(name).readValues()).hasSize(elements);
            }
            assertThat(file.dataset("plain").readInts()).containsExactly(0, 1, 2);
        }
    }
}
