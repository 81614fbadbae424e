package dev.h5slab.arrow;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class GuideTest extends ArrowCase {
    @Test
    void theGuideRuns(@TempDir Path dir) throws Exception {
        String imports = """
                import dev.h5slab.*; import dev.h5slab.arrow.*; import dev.h5slab.space.*; import dev.h5slab.storage.*;
                import dev.h5slab.type.*; import org.apache.arrow.memory.*; import org.apache.arrow.vector.*;
                import org.apache.arrow.vector.ipc.*;""";
        assertThat(Guide.run("arrow.md", dir, imports, "BufferAllocator allocator", allocator, "total"))
                .isEqualTo(250L);
    }
}
