module consumer {
    requires h5slab;
}
