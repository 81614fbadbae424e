package dev.h5slab;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import org.junit.jupiter.api.Test;

class ArchitectureTest {
    private static final JavaClasses API = new ClassFileImporter()
            .importUrl(Hdf5.class.getProtectionDomain().getCodeSource().getLocation());

    @Test
    void packagesHaveNoCycles() {
        slices().matching("dev.(**)").should().beFreeOfCycles().check(API);
    }

    @Test
    void onlyTheWrappersCallTheBindings() {
        noClasses()
                .that()
                .resideOutsideOfPackage("dev.h5slab.internal.lib")
                .should()
                .dependOnClassesThat()
                .resideInAPackage("dev.h5slab.bindings..")
                .check(API);
    }

    @Test
    void valuesNeedNoNativeLibrary() {
        noClasses()
                .that()
                .resideInAnyPackage("..space", "..type", "..view", "..storage", "..error", "..convert", "..codec")
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage("dev.h5slab", "dev.h5slab.internal.lib")
                .check(API);
    }

    @Test
    void tablesAndImagesUseThePublicApiAlone() {
        noClasses()
                .that()
                .resideInAnyPackage("dev.h5slab.table", "dev.h5slab.image")
                .should()
                .dependOnClassesThat()
                .resideInAPackage("dev.h5slab.internal..")
                .check(API);
    }
}
