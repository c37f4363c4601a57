package io.lancebeam.runnertests;

import static com.tngtech.archunit.base.DescribedPredicate.not;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.equivalentTo;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAnyPackage;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.Dependency;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.JavaModifier;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import io.lancebeam.core.commit.Operation;
import io.lancebeam.evolve.BatchFunction;
import io.lancebeam.io.LanceTable;
import io.lancebeam.io.internal.provider.LocalRun;
import io.lancebeam.io.internal.provider.Options;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.ToIntFunction;
import java.util.stream.IntStream;
import org.apache.arrow.memory.RootAllocator;
import org.apache.beam.sdk.annotations.Internal;
import org.junit.jupiter.api.Test;

class ArchitectureTest {
  private static final String[] LIBRARIES = {
    "io.lancebeam.core..",
    "io.lancebeam.files..",
    "io.lancebeam.io..",
    "io.lancebeam.evolve..",
    "io.lancebeam.maintain..",
    "io.lancebeam.sql.."
  };
  private static final JavaClasses CLASSES =
      new ClassFileImporter()
          .withImportOption(
              location -> !location.contains("/test-classes/") && !location.contains("-tests.jar"))
          .importPackages("io.lancebeam");

  @Test
  void noPackagesFormACycle() {
    slices().matching("io.lancebeam.(**)").should().beFreeOfCycles().check(CLASSES);
  }

  @Test
  void theLayersOfTheCoreDependDownwards() {
    assertLayers(
        "io.lancebeam.core",
        "write",
        "stream",
        "index",
        "job",
        "runner",
        "plan",
        "report",
        "commit",
        "source",
        "catalog",
        "lance(.workaround)?",
        "(table|storage)",
        "sql",
        "row",
        "types",
        "");
  }

  @Test
  void theLayersOfIoDependDownwards() {
    assertLayers(
        "io.lancebeam.io",
        "internal.provider",
        "",
        "internal.(read|changes|datasource)",
        "internal");
  }

  @Test
  void aPlanKnowsNothingOfPipelines() {
    noClasses()
        .that()
        .resideInAPackage("io.lancebeam.core.plan")
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage(
            "org.apache.beam.sdk", "org.apache.beam.sdk.(transforms|values|coders)..")
        .check(CLASSES);
  }

  @Test
  void theLayersOfEvolveDependDownwards() {
    assertLayers(
        "io.lancebeam.evolve",
        "internal.provider",
        "",
        "internal.(merge|compute|alter)",
        "internal.(join|catchup|feed)",
        "internal.(fragment|checkpoint)",
        "internal.sort");
  }

  @Test
  void theLayersOfMaintainDependDownwards() {
    assertLayers(
        "io.lancebeam.maintain",
        "internal.provider",
        "",
        "internal.purge",
        "internal.(compact|cleanup|undo|export|promote)");
  }

  /**
   * Asserts that each class of a module is in a layer, and names no class of a layer above.
   *
   * @param layers from the top, as patterns of packages below the module's; the empty one is the
   *     public API
   */
  private static void assertLayers(String module, String... layers) {
    ToIntFunction<JavaClass> layerOf =
        type ->
            IntStream.range(0, layers.length)
                .filter(
                    i ->
                        type.getPackageName()
                            .matches(layers[i].isEmpty() ? module : module + "." + layers[i]))
                .findFirst()
                .orElse(-1);
    Set<String> violations = new TreeSet<>();
    for (JavaClass type : CLASSES.getPackage(module).getClassesInPackageTree()) {
      int layer = layerOf.applyAsInt(type);
      if (layer < 0) {
        violations.add(type.getPackageName() + " is in no layer");
      }
      for (Dependency dependency : type.getDirectDependenciesFromSelf()) {
        int target = layerOf.applyAsInt(dependency.getTargetClass());
        if (target >= 0 && target < layer) {
          violations.add(type.getName() + " names " + dependency.getTargetClass().getName());
        }
      }
    }
    assertThat(violations).withFailMessage(() -> String.join("\n", violations)).isEmpty();
  }

  @Test
  void theCommitCodeTestsNoOperationsClass() {
    assertThat(CLASSES.getPackage(Operation.class.getPackageName()).getClassesInPackageTree())
        .flatMap(JavaClass::getInstanceofChecks)
        .filteredOn(check -> check.getRawType().isAssignableTo(Operation.class))
        .isEmpty();
  }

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
  void onlyTheLanceAndCatalogPackagesCallLance() {
    noClasses()
        .that()
        .resideOutsideOfPackages("io.lancebeam.core.lance..", "io.lancebeam.core.catalog")
        .should()
        .dependOnClassesThat()
        .resideInAPackage("org.lance..")
        .check(CLASSES);
  }

  @Test
  void theLanceAndSqlPackagesOwnNativeMemory() {
    noClasses()
        .that()
        .resideInAnyPackage(LIBRARIES)
        .and()
        .resideOutsideOfPackages("io.lancebeam.core.lance..", "io.lancebeam.core.sql")
        .should()
        .dependOnClassesThat()
        .resideInAPackage("org.apache.arrow.c..")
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
  void theCommandAndTheExamplesUseThePublicApiAndItsOptionsAlone() {
    assertThat(CLASSES.contain("io.lancebeam.command.Main")).isTrue();
    noClasses()
        .that()
        .resideOutsideOfPackages(LIBRARIES)
        .should()
        .dependOnClassesThat(
            resideInAnyPackage(
                    "io.lancebeam..internal..", "io.lancebeam.core..", "io.lancebeam.files..")
                .and(not(equivalentTo(Options.class)))
                .and(not(equivalentTo(Options[].class)))
                .and(not(equivalentTo(LocalRun.class))))
        .check(CLASSES);
  }

  @Test
  void publicSignaturesShowNoLanceArrowOrInternalType() {
    List<String> shown =
        CLASSES.stream()
            .filter(
                type ->
                    Set.of("io.lancebeam.io", "io.lancebeam.evolve", "io.lancebeam.maintain")
                            .contains(type.getPackageName())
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
                    "org\\.lance\\..*|org\\.apache\\.arrow\\..*|io\\.lancebeam.*\\.(internal|core|files)\\..*"));
  }
}
