import java.util.Arrays;
import java.util.Locale;

/** A platform that conda-forge builds libhdf5 for. */
enum Platform {
    LINUX_X86_64("linux-64"),
    LINUX_AARCH64("linux-aarch64"),
    MACOSX_X86_64("osx-64"),
    MACOSX_AARCH64("osx-arm64"),
    WINDOWS_X86_64("win-64");

    private final String condaName;

    Platform(String condaName) {
        this.condaName = condaName;
    }

    static Platform of(String classifier) {
        return Arrays.stream(values())
                .filter(platform -> platform.classifier().equals(classifier))
                .findFirst()
                .orElseThrow(() -> new IllegalArgumentException("natives.platform is " + classifier + ", not one of "
                        + Arrays.stream(values()).map(Platform::classifier).toList()));
    }

    String condaName() {
        return condaName;
    }

    String identifier() {
        return name().toLowerCase(Locale.ROOT);
    }

    String classifier() {
        return identifier().replaceFirst("_", "-");
    }

    /** Where a package has its shared libraries. */
    String libraryFolder() {
        return this == WINDOWS_X86_64 ? "Library/bin" : "lib";
    }
}
