package dev.h5slab.storage;

import java.util.Locale;

/**
 * The route that a transfer takes, and why.
 *
 * @param route the route
 * @param reason a phrase for people, whose wording may change
 */
public record Plan(Route route, String reason) {
    @Override
    public String toString() {
        return route.name().toLowerCase(Locale.ROOT) + ": " + reason;
    }
}
