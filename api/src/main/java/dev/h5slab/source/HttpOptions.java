package dev.h5slab.source;

import static java.util.Objects.requireNonNull;

import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.time.Duration;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** How a file is fetched from a web server. Immutable. */
public final class HttpOptions {
    /** Made on first use. Object stores limit each connection's speed, and HTTP/2 would use only one. */
    private static final class Shared {
        static final HttpClient CLIENT =
                HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
    }

    private static final Set<String> OWN_HEADERS =
            Set.of("range", "if-range", "if-match", "if-unmodified-since", "accept-encoding");
    private static final Duration LONGEST_TIMEOUT = Duration.ofDays(365);
    private static final HttpOptions DEFAULTS = new HttpOptions(null, Map.of(), Duration.ofSeconds(30), 4);

    private final @Nullable HttpClient client;
    private final Map<String, String> headers;
    private final Duration timeout;
    private final int retries;

    private HttpOptions(@Nullable HttpClient client, Map<String, String> headers, Duration timeout, int retries) {
        if (client != null && client.followRedirects() != HttpClient.Redirect.NEVER && !headers.isEmpty()) {
            throw new IllegalArgumentException("A client that follows redirects would take the headers to other"
                    + " servers. Build it with Redirect.NEVER; h5slab follows redirects itself");
        }
        this.client = client;
        this.headers = headers;
        this.timeout = timeout;
        this.retries = retries;
    }

    /** Returns the options that a URL has when none are given. */
    public static HttpOptions defaults() {
        return DEFAULTS;
    }

    /**
     * Sends the requests with this client, for its proxy, certificates, cookies or authenticator. h5slab does not close
     * it.
     *
     * @throws IllegalArgumentException if there are headers and the client follows redirects
     */
    public HttpOptions withClient(HttpClient client) {
        return new HttpOptions(requireNonNull(client), headers, timeout, retries);
    }

    /**
     * Sets a header, such as {@code Authorization}. It is sent only to the scheme, host and port of the file's URL, and
     * appears in no message.
     *
     * @throws IllegalArgumentException if the header is malformed or is one that h5slab or the JDK sets, or if the
     *     client follows redirects
     */
    public HttpOptions withHeader(String name, String value) {
        String key = name.toLowerCase(Locale.ROOT);
        if (OWN_HEADERS.contains(key)) {
            throw new IllegalArgumentException("h5slab sets the header " + name + " itself");
        }
        try {
            HttpRequest.newBuilder().header(name, value);
        } catch (IllegalArgumentException quotesTheValue) {
            throw new IllegalArgumentException("The header cannot be sent: its name is malformed or reserved by the"
                    + " JDK, or its value has a line break or another character that HTTP forbids");
        }
        var more = new TreeMap<String, String>(String.CASE_INSENSITIVE_ORDER);
        more.putAll(headers);
        more.put(name, value);
        return new HttpOptions(client, more, timeout, retries);
    }

    /**
     * Sets how long a server may take to answer, and then to send each 64 KiB: 30 seconds by default. It is also the
     * longest pause before a retry.
     */
    public HttpOptions withTimeout(Duration timeout) {
        if (!timeout.isPositive() || timeout.compareTo(LONGEST_TIMEOUT) > 0) {
            throw new IllegalArgumentException("The time limit must be above zero and at most a year, not " + timeout);
        }
        return new HttpOptions(client, headers, timeout, retries);
    }

    /**
     * Sets how often a request is repeated after a failure that may pass, such as a broken connection, a time-out, 429
     * or 503: four times by default, after pauses that double from about 0.1 seconds.
     */
    public HttpOptions withRetries(int retries) {
        if (retries < 0) {
            throw new IllegalArgumentException("There cannot be " + retries + " retries");
        }
        return new HttpOptions(client, headers, timeout, retries);
    }

    HttpClient client() {
        return client == null ? Shared.CLIENT : client;
    }

    Map<String, String> headers() {
        return headers;
    }

    Duration timeout() {
        return timeout;
    }

    int retries() {
        return retries;
    }
}
