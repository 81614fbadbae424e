import dev.h5slab.Dataset;
import dev.h5slab.Hdf5File;
import java.lang.foreign.Arena;
import java.nio.file.Path;

/** Decodes every dataset of the first file, and encodes it into the second with the same type, chunks and filters. */
final class Rewrite {
    private Rewrite() {}

    public static void main(String[] paths) {
        try (Hdf5File source = Hdf5File.open(Path.of(paths[0]));
                Hdf5File target = Hdf5File.create(Path.of(paths[1]))) {
            source.walk(Dataset.class).forEach(dataset -> {
                try (Arena arena = Arena.ofConfined()) {
                    target.createDataset(dataset.path(), dataset.type(), dataset.shape(), dataset.storage())
                            .write(dataset.read(arena));
                }
            });
        }
    }
}
