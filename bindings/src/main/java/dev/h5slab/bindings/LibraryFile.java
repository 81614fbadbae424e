package dev.h5slab.bindings;

import dev.h5slab.bindings.Host.Os;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * Reads from a file's header which platform it was built for. Given a foreign file, the JVM prints a warning about
 * stack guards and the system reports, at best, a missing file.
 */
final class LibraryFile {
    private static final int HEADER_BYTES = 4096;
    private static final int ELF = 0x464c457f;
    private static final int MACH_O = 0xfeedfacf;
    private static final int MACH_O_UNIVERSAL = 0xbebafeca;
    private static final short DOS = 0x5a4d;
    private static final String OTHER_PROCESSOR = "another processor";

    private LibraryFile() {}

    static void requireBuiltFor(Host host, Path file) throws UnusableException {
        ByteBuffer header = header(file);
        if (header.getInt(0) == ELF) {
            Os os = host.os() == Os.OTHER ? Os.OTHER : Os.LINUX;
            require(host, os, "Linux", processor(header.getShort(18), 0x3e, 0xb7));
            requireWholeElf(header, file);
        } else if (header.getInt(0) == MACH_O) {
            require(host, Os.MACOS, "macOS", processor(header.getInt(4), 0x01000007, 0x0100000c));
        } else if (header.getInt(0) == MACH_O_UNIVERSAL) {
            require(host, Os.MACOS, "macOS", host.processor());
        } else if (header.getShort(0) == DOS) {
            int machine = header.getChar(Math.clamp(header.getInt(0x3c) + 4L, 0, HEADER_BYTES - 2));
            require(host, Os.WINDOWS, "Windows", processor(machine, 0x8664, 0xaa64));
        } else {
            throw new UnusableException("it is not a shared library");
        }
    }

    private static ByteBuffer header(Path file) throws UnusableException {
        if (!Files.isRegularFile(file)) {
            throw new UnusableException(Files.isDirectory(file) ? "it is a folder" : "there is no such file");
        }
        try (InputStream in = Files.newInputStream(file)) {
            byte[] bytes = in.readNBytes(HEADER_BYTES);
            if (bytes.length < HEADER_BYTES) {
                throw new UnusableException("it is not a shared library");
            }
            return ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
        } catch (IOException e) {
            throw new UnusableException("it cannot be read (" + e + ")", e);
        }
    }

    /** The system maps a truncated library without complaint, and the JVM dies on touching the missing part. */
    private static void requireWholeElf(ByteBuffer header, Path file) throws UnusableException {
        boolean is64BitLittleEndian = header.getShort(4) == 0x0102;
        long endOfSectionTable = header.getLong(0x28) + (long) header.getChar(0x3a) * header.getChar(0x3c);
        if (is64BitLittleEndian && file.toFile().length() < endOfSectionTable) {
            throw new UnusableException("it is truncated");
        }
    }

    private static String processor(int code, int x86Code, int armCode) {
        if (code == x86Code) {
            return Host.X86_64;
        }
        return code == armCode ? Host.AARCH64 : OTHER_PROCESSOR;
    }

    private static void require(Host host, Os os, String osName, String processor) throws UnusableException {
        boolean known = host.processor().equals(Host.X86_64) || host.processor().equals(Host.AARCH64);
        boolean sameProcessor = processor.equals(host.processor()) || (!known && processor.equals(OTHER_PROCESSOR));
        if (os != host.os() || !sameProcessor) {
            throw new UnusableException(
                    "it was built for " + osName + " on " + processor + ", but this JVM runs on " + host.platform());
        }
    }
}
