package dev.h5slab.source;

import java.io.IOException;
import java.io.Serial;
import java.lang.foreign.MemorySegment;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.net.http.HttpTimeoutException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.time.Instant;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeParseException;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Flow;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import javax.net.ssl.SSLHandshakeException;
import org.jspecify.annotations.Nullable;

/**
 * One response, whose body the calling thread copies. The JDK's time limit ends with the headers, so the body is taken
 * from a queue that has one.
 */
final class HttpAnswer implements AutoCloseable {
    /** A failure after which the same request may succeed. */
    static final class PassingFailure extends IOException {
        @Serial
        private static final long serialVersionUID = 1L;

        /** The pause that the server asked for. */
        final Duration pause;

        PassingFailure(String message, Duration pause, @Nullable Throwable cause) {
            super(message, cause);
            this.pause = pause;
        }
    }

    private record Delivery(
            List<ByteBuffer> buffers,
            boolean last,
            @Nullable Throwable failure) {}

    /** What must arrive within the time limit, so that a trickle cannot hold a reader for ever. */
    private static final long LEAST_PROGRESS = 64 << 10;

    private static final int DELIVERIES_AHEAD = 32;

    private final HttpResponse<Flow.Publisher<List<ByteBuffer>>> response;
    private final Duration timeout;
    private final BlockingQueue<Delivery> deliveries = new LinkedBlockingQueue<>();
    private final CompletableFuture<Flow.Subscription> subscription = new CompletableFuture<>();
    private boolean ended;

    private HttpAnswer(HttpResponse<Flow.Publisher<List<ByteBuffer>>> response, Duration timeout) {
        this.response = response;
        this.timeout = timeout;
    }

    /**
     * Sends a request, and waits for the headers of its response. The JDK's sendAsync would hand them over in the
     * common pool, whose threads may all be waiting for this very answer, as in a parallel stream.
     */
    static HttpAnswer to(HttpRequest.Builder request, HttpClient client, Duration timeout)
            throws IOException, InterruptedException {
        try {
            var response = client.send(request.timeout(timeout).build(), HttpResponse.BodyHandlers.ofPublisher());
            return new HttpAnswer(response, timeout).subscribe();
        } catch (HttpTimeoutException silent) {
            throw new PassingFailure("The server did not answer within " + text(timeout), Duration.ZERO, null);
        } catch (SSLHandshakeException refused) {
            throw new IOException("No secure connection could be made (" + refused.getMessage() + ")", refused);
        } catch (IOException broken) {
            throw new PassingFailure("The connection failed (" + broken + ")", Duration.ZERO, broken);
        }
    }

    private HttpAnswer subscribe() {
        response.body().subscribe(new Flow.Subscriber<>() {
            @Override
            public void onSubscribe(Flow.Subscription given) {
                subscription.complete(given);
                given.request(2L * DELIVERIES_AHEAD);
            }

            @Override
            public void onNext(List<ByteBuffer> buffers) {
                deliveries.add(new Delivery(buffers, false, null));
            }

            @Override
            public void onError(Throwable failure) {
                deliveries.add(new Delivery(List.of(), true, failure));
            }

            @Override
            public void onComplete() {
                deliveries.add(new Delivery(List.of(), true, null));
            }
        });
        return this;
    }

    int status() {
        return response.statusCode();
    }

    @Nullable
    String header(String name) {
        List<String> values = response.headers().allValues(name);
        return values.isEmpty() ? null : String.join(", ", values);
    }

    /** The pause that Retry-After asks for, in seconds or as a date. */
    Duration retryAfter() {
        String value = response.headers().firstValue("Retry-After").orElse("0");
        try {
            return value.matches("\\d{1,18}")
                    ? Duration.ofSeconds(Long.parseLong(value))
                    : Duration.between(Instant.now(), DateTimeFormatter.RFC_1123_DATE_TIME.parse(value, Instant::from));
        } catch (DateTimeParseException malformed) {
            return Duration.ZERO;
        }
    }

    /** Copies the body to the start of {@code target}, and returns its length, or -1 as soon as it does not fit. */
    long copyBody(MemorySegment target) throws IOException, InterruptedException {
        long count = 0;
        long countAtRenewal = 0;
        long taken = 0;
        long deadline = System.nanoTime() + timeout.toNanos();
        while (!ended) {
            Delivery next = deliveries.poll(deadline - System.nanoTime(), TimeUnit.NANOSECONDS);
            if (next == null) {
                throw new PassingFailure("The server stalled for " + text(timeout), Duration.ZERO, null);
            }
            ended = next.last();
            if (next.failure() != null) {
                throw new PassingFailure(
                        "The server sent too few bytes (" + next.failure() + ")", Duration.ZERO, next.failure());
            }
            for (ByteBuffer buffer : next.buffers()) {
                int length = buffer.remaining();
                if (length > target.byteSize() - count) {
                    return -1;
                }
                MemorySegment.copy(MemorySegment.ofBuffer(buffer), 0, target, count, length);
                count += length;
            }
            // Each request wakes the client's threads.
            if (++taken % DELIVERIES_AHEAD == 0) {
                subscription.join().request(DELIVERIES_AHEAD);
            }
            if (count - countAtRenewal >= LEAST_PROGRESS) {
                countAtRenewal = count;
                deadline = System.nanoTime() + timeout.toNanos();
            }
        }
        return count;
    }

    static String text(Duration time) {
        return time.toSeconds() < 10 ? time.toMillis() + " ms" : time.toSeconds() + " s";
    }

    /** Drops the connection, unless the body was read to its end. */
    @Override
    public void close() {
        if (!ended) {
            var _ = subscription.thenAccept(Flow.Subscription::cancel);
        }
    }
}
