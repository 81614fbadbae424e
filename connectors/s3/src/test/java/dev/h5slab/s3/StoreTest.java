package dev.h5slab.s3;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.h5slab.Dataset;
import dev.h5slab.Hdf5File;
import dev.h5slab.error.Hdf5Exception;
import dev.h5slab.error.Hdf5Exception.Kind;
import dev.h5slab.storage.Storage;
import java.net.URI;
import java.net.URISyntaxException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.Random;
import java.util.function.Consumer;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;
import software.amazon.awssdk.core.sync.RequestBody;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.S3Configuration;
import software.amazon.awssdk.services.s3.model.BucketVersioningStatus;
import software.amazon.awssdk.services.s3.model.GetObjectRequest;
import software.amazon.awssdk.services.s3.presigner.S3Presigner;

/** Against a real store on loopback, which .ci/s3 starts. */
@EnabledIfSystemProperty(named = "h5slab.s3.port", matches = "\\d+")
class StoreTest {
    private static final String BUCKET = "runs-" + ProcessHandle.current().pid();
    private static final int PORT = Integer.getInteger("h5slab.s3.port", 0);

    private static S3Client client;

    @TempDir
    Path dir;

    @BeforeAll
    static void connect() {
        client = Clients.onLoopback(PORT, Clients.SECRET);
        client.createBucket(request -> request.bucket(BUCKET));
        client.putBucketVersioning(request ->
                request.bucket(BUCKET).versioningConfiguration(kept -> kept.status(BucketVersioningStatus.ENABLED)));
    }

    @AfterAll
    static void disconnect() {
        client.close();
    }

    /** Returns the id of the new version. */
    private String upload(String key, Consumer<Hdf5File> writer) {
        Path local = dir.resolve("draft.h5");
        Hdf5File.replace(local, writer);
        return client.putObject(request -> request.bucket(BUCKET).key(key), local)
                .versionId();
    }

    private String uploadNoise(String key, int seed) {
        return upload(
                key,
                file -> file.write("noise", noise(seed), Storage.chunked(50_000).deflate(1)));
    }

    private static int[] noise(int seed) {
        return new Random(seed).ints(1_000_000).toArray();
    }

    private static void assertNoise(Dataset data, int seed) {
        assertThat(Arrays.mismatch(data.readInts(), noise(seed))).isEqualTo(-1);
    }

    private static Kind kindOf(Runnable call) {
        return catchThrowableOfType(Hdf5Exception.class, call::run).kind();
    }

    @Test
    void anObjectIsReadWithThoseThatItLinksTo() {
        uploadNoise("7/below/größe 1+.h5", 1);
        upload("7/master.h5", file -> {
            file.createExternalLink("noise", "below/größe 1+.h5", "noise");
            file.createExternalLink("missing", "none.h5", "noise");
        });
        try (Hdf5File file = Hdf5File.open(S3Source.of(client, BUCKET, "7/master.h5"))) {
            assertNoise(file.dataset("noise"), 1);
            assertThat(file.find("missing")).isEmpty();
        }
    }

    @Test
    void anObjectThatIsReplacedIsAnErrorUnlessItsVersionWasNamed() {
        String first = uploadNoise("replaced.h5", 1);
        GetObjectRequest named = GetObjectRequest.builder()
                .bucket(BUCKET)
                .key("replaced.h5")
                .versionId(first)
                .build();
        try (Hdf5File current = Hdf5File.open(S3Source.of(client, BUCKET, "replaced.h5"));
                Hdf5File pinned = Hdf5File.open(S3Source.of(client, named))) {
            Dataset data = current.dataset("noise");
            uploadNoise("replaced.h5", 2);
            assertThat(catchThrowableOfType(Hdf5Exception.class, data::readInts))
                    .hasMessageContaining("has changed");
            assertNoise(pinned.dataset("noise"), 1);
        }
    }

    @Test
    void aMissingKeyAnEmptyObjectAndAWrongSecretAreToldApart() {
        client.putObject(request -> request.bucket(BUCKET).key("empty.h5"), RequestBody.empty());
        assertThat(kindOf(() -> Hdf5File.open(S3Source.of(client, BUCKET, "none.h5"))))
                .isEqualTo(Kind.NOT_FOUND);
        assertThat(kindOf(() -> Hdf5File.open(S3Source.of(client, BUCKET, "empty.h5"))))
                .isEqualTo(Kind.NOT_HDF5);
        try (S3Client stranger = Clients.onLoopback(PORT, "wrong")) {
            assertThat(kindOf(() -> Hdf5File.open(S3Source.of(stranger, BUCKET, "empty.h5"))))
                    .isEqualTo(Kind.FORBIDDEN);
        }
    }

    @Test
    void aPresignedUrlNeedsNoConnector() throws URISyntaxException {
        uploadNoise("signed.h5", 3);
        try (S3Presigner signer = S3Presigner.builder()
                .endpointOverride(URI.create("http://127.0.0.1:" + PORT))
                .serviceConfiguration(
                        S3Configuration.builder().pathStyleAccessEnabled(true).build())
                .region(Region.US_EAST_1)
                .credentialsProvider(Clients.credentials(Clients.SECRET))
                .build()) {
            URI url = signer.presignGetObject(signed -> signed.signatureDuration(Duration.ofMinutes(5))
                            .getObjectRequest(request -> request.bucket(BUCKET).key("signed.h5")))
                    .url()
                    .toURI();
            try (Hdf5File file = Hdf5File.open(url)) {
                assertNoise(file.dataset("noise"), 3);
            }
        }
    }
}
