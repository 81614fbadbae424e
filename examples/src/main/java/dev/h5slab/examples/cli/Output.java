package dev.h5slab.examples.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.util.HexFormat;

/** Standard output and error. Text from a file passes through here, so that it cannot steer a terminal. */
final class Output {
    private final OutputStream out;
    private final PrintStream err;

    Output(OutputStream out, OutputStream err) {
        this.out = out;
        this.err = new PrintStream(err, true, UTF_8);
    }

    /** Returns standard output for a format that does its own escaping. */
    OutputStream bytes() {
        return out;
    }

    void line(String text) throws IOException {
        out.write((escape(text) + "\n").getBytes(UTF_8));
    }

    void error(String message) {
        err.println("h5slab: " + escape(message));
    }

    /** Tells whether a character moves the cursor, starts a control sequence, reorders text, or is not text. */
    static boolean isUnsafe(int codePoint) {
        return switch (Character.getType(codePoint)) {
            case Character.CONTROL,
                    Character.FORMAT,
                    Character.LINE_SEPARATOR,
                    Character.PARAGRAPH_SEPARATOR,
                    Character.SURROGATE -> true;
            default -> false;
        };
    }

    static String escape(String text) {
        var safe = new StringBuilder(text.length());
        text.codePoints().forEach(codePoint -> {
            if (isUnsafe(codePoint)) {
                for (char unit : Character.toChars(codePoint)) {
                    safe.append(escape(unit));
                }
            } else {
                safe.appendCodePoint(codePoint);
            }
        });
        return safe.toString();
    }

    /** Returns the escape that Java and JSON share. */
    static String escape(char unit) {
        return switch (unit) {
            case '\n' -> "\\n";
            case '\r' -> "\\r";
            case '\t' -> "\\t";
            default -> "\\u" + HexFormat.of().toHexDigits(unit);
        };
    }
}
