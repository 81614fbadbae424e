package dev.h5slab.bench;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.locks.LockSupport;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Serves one file on loopback as an object store would: 30 ms to the first byte, and 50 MB/s for each connection. Each
 * run of a job asks for it under a path of its own, by which the requests are counted.
 */
final class SlowStore implements AutoCloseable {
    record Traffic(String path, long requests, long bytes) {}

    private static final long LATENCY_NANOS = 30_000_000;
    private static final long NANOS_PER_BYTE = 20;
    private static final int STEP = 256 << 10;
    private static final Pattern RANGE = Pattern.compile("bytes=(\\d+)-(\\d+)");

    private final Path file;
    private final long size;
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final HttpServer server;
    private Traffic last = new Traffic("", 0, 0);

    /** Starts, and leaves its URL in the file {@code address} for the contenders' processes. */
    SlowStore(Path file, Path address) throws IOException {
        this.file = file;
        this.size = Files.size(file);
        System.setProperty("sun.net.httpserver.nodelay", "true");
        server = HttpServer.create(new InetSocketAddress(InetAddress.ofLiteral("127.0.0.1"), 0), 256, "/", this::serve);
        server.setExecutor(threads);
        server.start();
        Files.writeString(address, "http://127.0.0.1:" + server.getAddress().getPort());
    }

    /** The requests of the last run. */
    synchronized Traffic lastRun() {
        return last;
    }

    private synchronized void count(String path, long bytes) {
        Traffic before = last.path().equals(path) ? last : new Traffic(path, 0, 0);
        last = new Traffic(path, before.requests() + 1, before.bytes() + bytes);
    }

    private void serve(HttpExchange exchange) throws IOException {
        long begin = System.nanoTime() + LATENCY_NANOS;
        Matcher range =
                RANGE.matcher(String.valueOf(exchange.getRequestHeaders().getFirst("Range")));
        long first = range.matches() ? Long.parseLong(range.group(1)) : 0;
        long end = range.matches() ? Math.min(size, Long.parseLong(range.group(2)) + 1) : size;
        long length = exchange.getRequestMethod().equals("HEAD") ? 0 : end - first;
        count(exchange.getRequestURI().getPath(), length);
        try (exchange;
                var stored = new RandomAccessFile(file.toFile(), "r")) {
            exchange.getResponseHeaders().set("ETag", "\"1\"");
            exchange.getResponseHeaders().set("Content-Length", Long.toString(end - first));
            if (range.matches()) {
                exchange.getResponseHeaders().set("Content-Range", "bytes " + first + "-" + (end - 1) + "/" + size);
            }
            sleepUntil(begin);
            exchange.sendResponseHeaders(range.matches() ? 206 : 200, length == 0 ? -1 : length);
            stored.seek(first);
            var buffer = new byte[STEP];
            for (long sent = 0; sent < length; sent += STEP) {
                int count = (int) Math.min(STEP, length - sent);
                stored.readFully(buffer, 0, count);
                sleepUntil(begin + (sent + count) * NANOS_PER_BYTE);
                exchange.getResponseBody().write(buffer, 0, count);
            }
        }
    }

    private static void sleepUntil(long nanoTime) {
        while (nanoTime - System.nanoTime() > 0) {
            LockSupport.parkNanos(nanoTime - System.nanoTime());
        }
    }

    @Override
    public void close() {
        server.stop(0);
        threads.shutdownNow();
    }
}
