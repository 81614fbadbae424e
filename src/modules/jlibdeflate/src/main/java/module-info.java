// jlibdeflate, under the name that it has as an automatic module, and as open as one.
open module jlibdeflate {
    exports com.fulcrumgenomics.jlibdeflate;
}
