package io.lancebeam.runnertests;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.JavaModifier;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import io.lancebeam.evolve.BatchFunction;
import io.lancebeam.io.LanceTable;
import java.util.List;
import java.util.Set;
import org.apache.arrow.memory.RootAllocator;
import org.apache.beam.sdk.annotations.Internal;
import org.junit.jupiter.api.Test;

class ArchitectureTest {
  private static final String[] LIBRARIES = {"io.lancebeam.io..", "io.lancebeam.evolve.."};
  private static final JavaClasses CLASSES =
      new ClassFileImporter()
          .withImportOption(location -> !location.contains("test"))
          .importPackages("io.lancebeam");

  @Test
  void theLibrariesDependOnNoRunner() {
    noClasses()
        .that()
        .resideInAnyPackage(LIBRARIES)
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage("org.apache.beam.runners..", "org.apache.spark..", "org.apache.flink..")
        .check(CLASSES);
  }

  @Test
  void onePackageCallsLanceAndOwnsTheAllocator() {
    noClasses()
        .that()
        .resideInAnyPackage(LIBRARIES)
        .and()
        .resideOutsideOfPackage("io.lancebeam.io.internal.lance")
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage("org.lance..", "org.apache.arrow.c..")
        .orShould()
        .dependOnClassesThat()
        .areAssignableTo(RootAllocator.class)
        .check(CLASSES);
  }

  @Test
  void callsThatAbortTheJvmAreNeverMade() {
    noClasses()
        .should()
        .dependOnClassesThat()
        .belongToAnyOf(org.lance.file.LanceFileWriter.class, org.lance.ipc.AsyncScanner.class)
        .orShould()
        .callMethod(org.lance.Dataset.class, "readTransaction")
        .check(CLASSES);
  }

  @Test
  void theCommandAndTheExamplesUseThePublicApiAlone() {
    noClasses()
        .that()
        .resideOutsideOfPackages(LIBRARIES)
        .should()
        .dependOnClassesThat()
        .resideInAPackage("io.lancebeam..internal..")
        .check(CLASSES);
  }

  @Test
  void publicSignaturesShowNoLanceArrowOrInternalType() {
    List<String> shown =
        CLASSES.stream()
            .filter(
                type ->
                    Set.of("io.lancebeam.io", "io.lancebeam.evolve").contains(type.getPackageName())
                        && type.getModifiers().contains(JavaModifier.PUBLIC))
            .filter(type -> !type.isEquivalentTo(BatchFunction.class))
            .flatMap(type -> type.getCodeUnits().stream())
            .filter(
                method ->
                    method.getModifiers().contains(JavaModifier.PUBLIC)
                        && !method.isAnnotatedWith(Internal.class))
            .flatMap(method -> method.getAllInvolvedRawTypes().stream())
            .map(JavaClass::getName)
            .toList();
    assertThat(shown)
        .contains(LanceTable.class.getName())
        .noneMatch(
            name ->
                name.matches(
                    "org\\.lance\\..*|org\\.apache\\.arrow\\..*|io\\.lancebeam.*\\.internal\\..*"));
  }
}
