package dev.h5slab.internal.lib;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class PreloaderTest {
    @Test
    void nineInTenOfTheListedClassesStillExist() throws IOException {
        List<String> ours = Stream.of(Preloader.classNames())
                .map(String::strip)
                .filter(name -> name.startsWith("dev.h5slab."))
                .toList();

        assertThat(ours).hasSizeGreaterThan(100);
        assertThat(ours)
                .as("classes that are gone; run src/preload/regenerate")
                .filteredOn(name -> Preloader.class.getResource("/" + name.replace('.', '/') + ".class") == null)
                .hasSizeLessThan(ours.size() / 10);
    }
}
