import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** Downloads packages without installing them, since installing writes the builder's own paths into the libraries. */
final class CondaPackages {
    private CondaPackages() {}

    /** Returns the folders of the unpacked packages. Each set of pins has a download folder of its own. */
    static List<Path> download(Platform platform, Path work) throws IOException, InterruptedException {
        Path exact = Path.of("pins", platform.classifier() + ".txt");
        Path pins = Files.exists(exact) ? exact : Path.of("pins", "other.txt");
        String name = platform.condaName() + "-"
                + Integer.toHexString(Files.readString(pins).hashCode());
        Path folder = work.resolve(name).toAbsolutePath();
        Path done = folder.resolve("done");
        if (!Files.exists(done)) {
            List<String> command = new ArrayList<>(List.of("micromamba", "create", "--yes", "--quiet"));
            command.addAll(List.of("--download-only", "--override-channels", "--channel", "conda-forge"));
            command.addAll(List.of("--platform", platform.condaName(), "--file", pins.toString()));
            command.addAll(List.of("--prefix", folder.resolve("unused").toString()));
            if (pins.equals(exact)) {
                command.add("--no-deps");
            }
            run(command, folder.resolve("packages"));
            Files.createFile(done);
        }
        try (Stream<Path> files = Files.find(folder, 8, (file, _) -> file.endsWith("info/index.json"))) {
            return files.map(index -> index.getParent().getParent()).sorted().toList();
        }
    }

    private static void run(List<String> command, Path downloads) throws IOException, InterruptedException {
        var builder = new ProcessBuilder(command).inheritIO();
        builder.environment()
                .put("CONDA_PKGS_DIRS", Files.createDirectories(downloads).toString());
        // The versions of the target system, which micromamba cannot see from another.
        builder.environment().put("CONDA_OVERRIDE_GLIBC", "2.28");
        builder.environment().put("CONDA_OVERRIDE_OSX", "11.0");
        if (builder.start().waitFor() != 0) {
            throw new IOException("This failed: " + String.join(" ", command));
        }
    }
}
