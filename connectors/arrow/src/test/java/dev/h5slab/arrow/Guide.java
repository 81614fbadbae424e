package dev.h5slab.arrow;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import javax.tools.ToolProvider;

/** Compiles the Java blocks of a page in docs, in order and as one method, and runs them. */
public final class Guide {
    private static final Pattern BLOCK = Pattern.compile("^```java\\n(.*?)^```$", Pattern.DOTALL | Pattern.MULTILINE);

    private Guide() {}

    /** Runs the page with {@code Path dir} and one more variable given, and returns the value of {@code result}. */
    public static Object run(String page, Path dir, String imports, String declaration, Object given, String result)
            throws IOException, ReflectiveOperationException {
        Path docs = Path.of(System.getProperty("h5slab.fixtures")).resolve("../../docs");
        String blocks = BLOCK.matcher(Files.readString(docs.resolve(page)))
                .results()
                .map(block -> block.group(1))
                .collect(Collectors.joining());
        Path classes = Files.createDirectory(dir.resolve("classes"));
        Path source =
                Files.writeString(classes.resolve("Page.java"), """
                import java.nio.file.*; import java.util.*; %s
                public class Page { public static Object run(Path dir, %s) throws Exception {
                %s return %s; } }
                """.formatted(imports, declaration, blocks, result));
        var errors = new ByteArrayOutputStream();
        int status = ToolProvider.getSystemJavaCompiler().run(null, null, errors, "-proc:none", source.toString());
        assertThat(status).as(errors.toString(UTF_8)).isZero();
        try (var loader = new URLClassLoader(new URL[] {classes.toUri().toURL()}, Guide.class.getClassLoader())) {
            return loader.loadClass("Page")
                    .getDeclaredMethods()[0]
                    .invoke(null, Files.createDirectory(dir.resolve("data")), given);
        }
    }
}
