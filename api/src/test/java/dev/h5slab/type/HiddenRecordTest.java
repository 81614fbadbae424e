package dev.h5slab.type;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandles;
import java.lang.module.ModuleFinder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Set;
import java.util.spi.ToolProvider;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class HiddenRecordTest {
    @Test
    void aRecordInAnUnexportedPackageNeedsItsModulesLookup(@TempDir Path dir) throws Exception {
        Path module = Files.writeString(dir.resolve("module-info.java"), "module app { exports app; }");
        Path row = Files.writeString(dir.resolve("Row.java"), "package app.hidden; record Row(int a, int b) {}");
        Path door = Files.writeString(dir.resolve("Door.java"), """
                package app;
                public class Door {
                    public static final Object LOOKUP = java.lang.invoke.MethodHandles.lookup();
                }""");
        Path classes = dir.resolve("classes");
        ToolProvider javac = ToolProvider.findFirst("javac").orElseThrow();
        assertThat(javac.run(System.out, System.err, "-d", "" + classes, "" + module, "" + row, "" + door))
                .isZero();
        ModuleLayer boot = ModuleLayer.boot();
        ClassLoader loader = boot.defineModulesWithOneLoader(
                        boot.configuration().resolve(ModuleFinder.of(classes), ModuleFinder.of(), Set.of("app")), null)
                .findLoader("app");
        Class<? extends Record> hidden = loader.loadClass("app.hidden.Row").asSubclass(Record.class);
        var lookup = (MethodHandles.Lookup)
                loader.loadClass("app.Door").getField("LOOKUP").get(null);

        assertThat(RecordType.of(hidden, lookup).get(MemorySegment.ofArray(new int[] {3, 4}), 0))
                .hasToString("Row[a=3, b=4]");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> RecordType.of(hidden))
                .withMessageContaining("RecordType.of(Row.class, MethodHandles.lookup())");
    }
}
