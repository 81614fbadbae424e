package dev.h5slab;

import dev.h5slab.space.Selection;
import dev.h5slab.space.Shape;
import dev.h5slab.type.Datatype;

/** A selection of a dataset, tied to the shape that the dataset had when it was made. */
record SelectedPart(Dataset dataset, Selection selection, Shape shape) implements Contents {
    static SelectedPart of(Dataset dataset, Selection selection) {
        Shape whole = dataset.shape();
        Selection tied = selection.within(whole);
        return new SelectedPart(dataset, tied, whole.isNull() ? whole : tied.shape());
    }

    @Override
    public Datatype type() {
        return dataset.type();
    }

    @Override
    public String toString() {
        return dataset + " " + selection;
    }
}
