package dev.h5slab.bindings;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.h5slab.bindings.c.H5E_error2_t;
import dev.h5slab.bindings.c.H5F_info2_t;
import dev.h5slab.bindings.c.H5G_info_t;
import dev.h5slab.bindings.c.H5L_info1_t;
import dev.h5slab.bindings.c.H5O_info1_t;
import dev.h5slab.bindings.c.H5Z_class2_t;
import dev.h5slab.bindings.c.LibHdf5;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class NativeLibraryTest {
    @Test
    void loadsOnceAndTheStubsCallThatLibrary() {
        NativeLibrary library = NativeLibrary.load();

        assertThat(NativeLibrary.load()).isSameAs(library);
        assertThat(library.symbols().find("H5Fopen")).isPresent();
        try (var arena = Arena.ofConfined()) {
            MemorySegment parts = arena.allocate(JAVA_INT, 3);
            LibHdf5.H5get_libversion(parts, parts.asSlice(4), parts.asSlice(8));
            int[] numbers = parts.toArray(JAVA_INT);
            assertThat(library.version()).isEqualTo("%d.%d.%d", numbers[0], numbers[1], numbers[2]);
        }
    }

    @Test
    void theSuiteRunsOnTheLibraryThatMavenWasGiven() {
        String chosen = System.getProperty("h5slab.library", System.getenv().getOrDefault("H5SLAB_LIBRARY", ""));
        NativeLibrary library = NativeLibrary.load();

        if (chosen.isBlank() && System.getProperty("java.class.path").contains("h5slab-natives-")) {
            assertThat(library.isFromNativesArtifact()).isTrue();
        } else if (chosen.isBlank()) {
            assertThat(library.isBundled()).isEqualTo(BundledLibrary.of(Host.current()) != null);
        } else {
            assertThat(library.path()).isEqualTo(Path.of(chosen).toAbsolutePath());
        }
    }

    @Test
    void theExitHandlerIsAlreadyOff() {
        NativeLibrary.load();

        assertThat(LibHdf5.H5dont_atexit()).as("a second call fails").isNegative();
    }

    @Test
    void structsHaveTheSizesThatEverySupportedVersionUses() {
        NativeLibrary.load();

        assertThat(H5L_info1_t.sizeof()).isEqualTo(32);
        assertThat(H5O_info1_t.sizeof()).isEqualTo(160);
        assertThat(H5G_info_t.sizeof()).isEqualTo(32);
        assertThat(H5E_error2_t.sizeof()).isEqualTo(56);
        assertThat(H5F_info2_t.sizeof()).isEqualTo(80);
        assertThat(H5Z_class2_t.sizeof()).isEqualTo(48);
    }

    @ParameterizedTest
    @CsvSource({"1,10,7", "1,12,1", "1,14,6", "2,0,0", "2,99,0"})
    void acceptsSupportedVersions(int major, int minor, int release) {
        assertThatCode(new Version(major, minor, release)::requireSupported).doesNotThrowAnyException();
    }

    @ParameterizedTest
    @CsvSource({"1,10,6,too old", "1,8,23,too old", "3,0,0,too new"})
    void refusesOtherVersions(int major, int minor, int release, String reason) {
        assertThatThrownBy(new Version(major, minor, release)::requireSupported)
                .hasMessageContaining("version %d.%d.%d is %s", major, minor, release, reason);
    }
}
