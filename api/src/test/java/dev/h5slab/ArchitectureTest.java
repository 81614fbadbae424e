package dev.h5slab;

import static com.tngtech.archunit.base.DescribedPredicate.not;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAPackage;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideOutsideOfPackage;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.simpleName;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.JavaModifier;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import dev.h5slab.internal.file.OpenFile;
import dev.h5slab.internal.file.OpenObject;
import dev.h5slab.internal.lib.Id;
import java.lang.reflect.Modifier;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ArchitectureTest {
    private static final JavaClasses API = new ClassFileImporter()
            .importUrl(Hdf5.class.getProtectionDomain().getCodeSource().getLocation());

    @Test
    void packagesHaveNoCycles() {
        slices().matching("dev.(**)").should().beFreeOfCycles().check(API);
    }

    @Test
    void everyPackageCanBeImportedWholeBesideTheJdksCommonOnes() {
        List<String> names = API.stream()
                .filter(type -> type.isTopLevelClass() && type.getModifiers().contains(JavaModifier.PUBLIC))
                .filter(type -> !type.getPackageName().contains(".internal")
                        && !type.getPackageName().contains(".examples"))
                .map(JavaClass::getSimpleName)
                .toList();
        assertThat(names).contains("View").doesNotHaveDuplicates();
        for (String jdk : List.of(
                "lang",
                "lang.foreign",
                "io",
                "nio",
                "nio.file",
                "util",
                "util.concurrent",
                "util.function",
                "util.stream")) {
            assertThat(names)
                    .filteredOn(name -> isPublic("java." + jdk + "." + name))
                    .as(jdk)
                    .isEmpty();
        }
    }

    private static boolean isPublic(String className) {
        Class<?> type = Class.forName(Object.class.getModule(), className);
        return type != null && Modifier.isPublic(type.getModifiers());
    }

    @Test
    void onlyTheWrappersCallTheBindings() {
        noClasses()
                .that()
                .resideOutsideOfPackage("dev.h5slab.internal.lib")
                // It shares the cache of native libraries.
                .and()
                .doNotHaveSimpleName("NativeCode")
                .should()
                .dependOnClassesThat()
                .resideInAPackage("dev.h5slab.bindings..")
                .check(API);
    }

    @Test
    void nativeIdsStayInTheLayersThatOwnThem() {
        noClasses()
                .that()
                .resideOutsideOfPackages("..internal.lib", "..internal.file..", "..internal.store..")
                .should()
                .dependOnClassesThat()
                .belongToAnyOf(Id.class, OpenObject.class)
                .orShould()
                .callMethod(OpenFile.class, "id")
                .check(API);
    }

    @Test
    void eachInternalLayerUsesOnlyThoseBelowIt() {
        List<String> layers = Stream.of("stream", "transfer", "store", "file", "exec", "value", "lib")
                .map(name -> "dev.h5slab.internal." + name + "..")
                .toList();
        for (int layer = 1; layer < layers.size(); layer++) {
            noClasses()
                    .that()
                    .resideInAPackage(layers.get(layer))
                    .should()
                    .dependOnClassesThat()
                    .resideInAnyPackage(layers.subList(0, layer).toArray(new String[0]))
                    .check(API);
        }
    }

    @Test
    void valuesNeedNoNativeLibrary() {
        noClasses()
                .that()
                .resideInAnyPackage(
                        "..space", "..type", "..view", "..storage", "..error", "..convert..", "..codec..", "..record")
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage("dev.h5slab", "dev.h5slab.internal.lib")
                .check(API);
    }

    @Test
    void tablesAndImagesReachFilesThroughThePublicApiAlone() {
        noClasses()
                .that()
                .resideInAnyPackage("dev.h5slab.table", "dev.h5slab.image")
                .should()
                .dependOnClassesThat(resideInAPackage("dev.h5slab.internal..")
                        .and(resideOutsideOfPackage("..internal.query"))
                        .and(resideOutsideOfPackage("..internal.exec"))
                        // It moves no elements.
                        .and(not(simpleName("SourceChunks")))
                        .and(resideOutsideOfPackage("..internal.memory")))
                .check(API);
    }
}
