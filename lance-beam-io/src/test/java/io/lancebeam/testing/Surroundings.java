package io.lancebeam.testing;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.nio.file.Files;
import java.nio.file.Path;

/** What some tests need from outside the build. They skip without it, except in CI. */
public final class Surroundings {
  /** The root of the checkout. */
  public static final Path ROOT =
      Path.of(System.getProperty("project.root", ".")).toAbsolutePath().normalize();

  private Surroundings() {}

  /** A folder of public test files, which lie beside the checkout. */
  public static Path sharedData(String folder) {
    Path path = ROOT.resolve("../shared/data").resolve(folder).normalize();
    need(Files.isDirectory(path), "the public test files are not at " + path);
    return path;
  }

  /** An environment variable that names a service or a program. */
  public static String variable(String name, String howToSet) {
    String value = System.getenv(name);
    need(value != null, name + " is not set: " + howToSet);
    return value;
  }

  private static void need(boolean present, String reason) {
    if ("true".equals(System.getenv("CI"))) {
      assertThat(present).as(reason).isTrue();
    }
    assumeTrue(present, reason);
  }
}
