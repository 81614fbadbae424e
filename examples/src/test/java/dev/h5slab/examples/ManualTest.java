package dev.h5slab.examples;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import dev.h5slab.Hdf5;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.io.TempDir;

/** Keeps the manual true: its code compiles and runs, and its links lead somewhere. */
class ManualTest {
    private static final Path ROOT = Path.of(System.getProperty("h5slab.root"));
    /** The connectors' own tests run these. */
    private static final Set<String> ELSEWHERE = Set.of("arrow.md", "spark.md");
    /** What a Javadoc snippet may use without declaring it. */
    private static final String GIVEN = "static Hdf5File file; static Dataset temperature; static Image image, frame;"
            + " static MemorySegment pixels;";

    private static final Pattern SNIPPET =
            Pattern.compile("\\{@snippet :\\n(.*?)\\n *\\* }\\n *(?:\\*/|\\*\\n)", Pattern.DOTALL);
    private static final Pattern LINK = Pattern.compile("]\\((?!http|#)([^)#]+)");

    @TempDir
    Path dir;

    private static List<Path> pages() throws IOException {
        try (Stream<Path> docs = Files.list(ROOT.resolve("docs"))) {
            return Stream.concat(Stream.of(ROOT.resolve("README.md")), docs.sorted())
                    .filter(page -> page.toString().endsWith(".md"))
                    .toList();
        }
    }

    /** Blanks all lines but those of Java blocks, so that errors give the page's own line numbers. */
    private static String code(Path page) throws IOException {
        var code = new StringBuilder();
        boolean inside = false;
        for (String line : Files.readAllLines(page)) {
            boolean fence = line.startsWith("```");
            code.append(inside && !fence ? line : "").append('\n');
            inside = fence ? line.equals("```java") : inside;
        }
        return code.toString();
    }

    @TestFactory
    Stream<DynamicTest> theCodeOfEachPageRuns() throws IOException {
        var snippets = new Snippets(dir);
        var names = new ArrayList<String>();
        for (Path page : pages()) {
            if (!ELSEWHERE.contains(page.getFileName().toString())
                    && !code(page).isBlank()) {
                names.add(page.getFileName().toString().replaceAll("\\W", "_"));
                snippets.add(names.getLast(), "", code(page));
            }
        }
        assertThat(names).contains("README_md");
        URLClassLoader loader = snippets.compile();
        return names.stream()
                .map(name -> DynamicTest.dynamicTest(name, () -> {
                    assumeFalse(name.equals("remote_md") && Hdf5.version().matches("1\\.1[0-3]\\..*"));
                    Path empty = Files.createDirectory(dir.resolve(name));
                    try (Arena arena = Arena.ofConfined()) {
                        assertThatCode(() -> loader.loadClass(name)
                                        .getMethod("run", Path.class, Arena.class)
                                        .invoke(null, empty, arena))
                                .doesNotThrowAnyException();
                    }
                }));
    }

    @Test
    void everyJavadocSnippetCompiles() throws IOException {
        var snippets = new Snippets(dir);
        int declared = 0;
        int found = 0;
        try (Stream<Path> files = Files.walk(ROOT.resolve("api/src/main/java"))) {
            for (Path file : files.filter(Files::isRegularFile).toList()) {
                String source = Files.readString(file);
                declared += source.split("\\{@snippet", -1).length - 1;
                for (Matcher snippet = SNIPPET.matcher(source); snippet.find(); ) {
                    String name = file.getFileName().toString().replaceAll("\\W", "_") + found++;
                    snippets.add(name, GIVEN, snippet.group(1).replaceAll("(?m)^ *\\*", ""));
                }
            }
        }
        assertThat(found).isPositive().isEqualTo(declared);
        snippets.compile().close();
    }

    @Test
    void everyLinkLeadsToAFileAndEveryPageIsListed() throws IOException {
        String readme = Files.readString(ROOT.resolve("README.md"));
        for (Path page : pages()) {
            LINK.matcher(Files.readString(page))
                    .results()
                    .forEach(link ->
                            assertThat(page.resolveSibling(link.group(1))).exists());
            if (!page.endsWith("README.md")) {
                assertThat(readme).contains("(docs/" + page.getFileName() + ")");
            }
        }
    }
}
