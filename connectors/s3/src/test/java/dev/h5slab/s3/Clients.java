package dev.h5slab.s3;

import java.net.URI;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.auth.credentials.StaticCredentialsProvider;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.services.s3.S3Client;

/** Clients that are told everything, so that the SDK looks nothing up. */
final class Clients {
    /** The key that .ci/s3 gives its server. */
    static final String SECRET = "test-secret";

    static {
        System.setProperty("aws.disableEc2Metadata", "true");
    }

    private Clients() {}

    static S3Client onLoopback(int port, String secret) {
        return S3Client.builder()
                .endpointOverride(URI.create("http://127.0.0.1:" + port))
                .forcePathStyle(true)
                .region(Region.US_EAST_1)
                .credentialsProvider(credentials(secret))
                .build();
    }

    static StaticCredentialsProvider credentials(String secret) {
        return StaticCredentialsProvider.create(AwsBasicCredentials.create("test-key", secret));
    }
}
