package dev.h5slab.internal.file;

import java.lang.ref.ReferenceQueue;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A map that keeps a value only while something else does. */
final class WeakValues<K, V> {
    private static final class Entry<V> extends WeakReference<V> {
        final Object key;

        Entry(Object key, V value, ReferenceQueue<V> queue) {
            super(value, queue);
            this.key = key;
        }
    }

    private final Map<Object, Entry<V>> entries = new HashMap<>();
    private final ReferenceQueue<V> unused = new ReferenceQueue<>();

    @Nullable
    V get(K key) {
        Entry<V> entry = entries.get(key);
        return entry == null ? null : entry.get();
    }

    void put(K key, V value) {
        while (unused.poll() instanceof Entry<?> gone) {
            entries.remove(gone.key, gone);
        }
        entries.put(key, new Entry<>(key, value, unused));
    }

    void remove(K key, V value) {
        if (value.equals(get(key))) {
            entries.remove(key);
        }
    }

    List<V> values() {
        var values = new ArrayList<V>();
        for (Entry<V> entry : entries.values()) {
            V value = entry.get();
            if (value != null) {
                values.add(value);
            }
        }
        return values;
    }
}
