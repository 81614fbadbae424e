package dev.h5slab.model;

import dev.h5slab.Hdf5File;
import dev.h5slab.model.ModelFile.Handle;
import java.util.HashMap;

/** Steps that flush, close and open. Each leaves every file with a handle that can write. */
final class FileOperations {
    private FileOperations() {}

    static void flush(World world, Dice dice) {
        ModelFile file = dice.of(world.files);
        world.log("flush %s", file.name());
        world.handle(dice, file, true).file().flush();
    }

    /** Opens a second handle, or closes one of two. */
    static void secondHandle(World world, Dice dice) {
        ModelFile file = dice.of(world.files);
        boolean coin = dice.oneIn(2);
        if (file.handles.size() == 1) {
            String name = file.handles.getFirst().name().equals("first") ? "second" : "first";
            open(world, file, name, coin);
        } else {
            Handle handle =
                    file.handles.remove(coin && file.handles.getLast().file().isWritable() ? 0 : 1);
            world.log("close the %s handle of %s", handle.name(), file.name());
            handle.file().close();
        }
    }

    /** The other file stays open, and may have reached this one. */
    static void reopenOne(World world, Dice dice) {
        ModelFile file = dice.of(world.files);
        world.log("close %s", file.name());
        file.closeAll();
        open(world, file, "first", true);
    }

    /** Reads while nothing can write, which is when the mapped route serves. */
    static void reopenAll(World world, Dice dice) {
        world.log("close both files");
        world.close();
        world.files.forEach(file -> open(world, file, "first", false));
        for (int i = 0; i < 4; i++) {
            DataOperations.read(world, new Dice(dice.id()));
        }
        TreeOperations.follow(world, new Dice(dice.id()));
        Checks.everything(world, dice);
        world.log("close both files");
        world.close();
        world.files.forEach(file -> open(world, file, "first", true));
    }

    private static void open(World world, ModelFile file, String name, boolean writable) {
        world.log("open the %s handle of %s, %s", name, file.name(), writable ? "writable" : "read-only");
        Hdf5File opened =
                writable ? Hdf5File.openWritable(file.path, file.options) : Hdf5File.open(file.path, file.options);
        file.handles.add(new Handle(name, opened, new HashMap<>()));
    }
}
