package io.lancebeam.runnertests.commit;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.questdb.jar.jni.Platform;
import java.io.BufferedReader;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.lance.Dataset;

/**
 * Another JVM, which runs a test's {@code main} and tells on stdout where it is. Its only runner is
 * the DirectRunner, unless it is started {@link #withAllRunners}.
 */
public final class Child implements AutoCloseable {
  private static final Pattern OTHER_RUNNERS =
      Pattern.compile(
          "(beam-runners-)?(spark|flink)-.*|beam-sdks-java-(extensions-sql|io-kafka).*");
  private static String classpath;

  private final Process process;
  private final BufferedReader lines;
  private final Path log;

  /** A killed JVM leaves Lance's native library in its temporary folder, so it gets its own. */
  public Child(Path folder, String logLevel, Class<?> main, String... arguments)
      throws IOException {
    this(classpath(), folder, logLevel, main, arguments);
  }

  static Child withAllRunners(Path folder, Class<?> main, String... arguments) throws IOException {
    return new Child(
        classpath() + File.pathSeparator + System.getProperty("java.class.path"),
        folder,
        "error",
        main,
        arguments);
  }

  private Child(String classes, Path folder, String logLevel, Class<?> main, String... arguments)
      throws IOException {
    Path temporary = Files.createTempDirectory(folder, "child");
    List<String> command =
        new ArrayList<>(
            List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Xmx512m",
                "-XX:+UseSerialGC",
                "-XX:TieredStopAtLevel=1",
                "-XX:-UsePerfData",
                "-XX:+UnlockDiagnosticVMOptions",
                "-XX:-BytecodeVerificationRemote",
                "--add-opens=java.base/java.nio=ALL-UNNAMED",
                "-Djava.io.tmpdir=" + temporary,
                "-Dorg.slf4j.simpleLogger.defaultLogLevel=" + logLevel,
                "--add-opens=java.base/java.util=ALL-UNNAMED",
                "--add-opens=java.base/java.lang=ALL-UNNAMED",
                "-cp",
                classes,
                main.getName()));
    command.addAll(List.of(arguments));
    log = temporary.resolve("stderr.txt");
    ProcessBuilder builder = new ProcessBuilder(command).redirectError(log.toFile());
    builder.environment().put("LANCE_LOG", logLevel);
    process = builder.start();
    lines = process.inputReader(UTF_8);
  }

  /**
   * A classpath that starts sooner than ours. Beam validates the options of every runner that it
   * finds, and each JVM would inflate Lance's native library, of some 180 MB.
   */
  private static synchronized String classpath() throws IOException {
    if (classpath == null) {
      String[] ours = System.getProperty("java.class.path").split(File.pathSeparator, -1);
      classpath =
          Stream.concat(Stream.of(inflateNativeLibrary()), Stream.of(ours).map(Path::of))
              .filter(entry -> !OTHER_RUNNERS.matcher(entry.toFile().getName()).matches())
              .map(Path::toString)
              .collect(Collectors.joining(File.pathSeparator));
    }
    return classpath;
  }

  /** Returns a folder that holds this machine's library as Lance's jar does. */
  private static Path inflateNativeLibrary() throws IOException {
    String resource =
        "nativelib/" + Platform.RESOURCE_PREFIX + "/" + System.mapLibraryName("lance_jni");
    try (InputStream library = Dataset.class.getResourceAsStream("/" + resource)) {
      Path folder = Files.createTempDirectory("lance-native");
      Path file = folder.resolve(resource);
      Files.createDirectories(file.getParent());
      Files.copy(library, file);
      // Deleted in the reverse order.
      Stream.of(folder, file.getParent().getParent(), file.getParent(), file)
          .forEach(path -> path.toFile().deleteOnExit());
      return folder;
    }
  }

  /** Waits for the next line that the child prints. */
  public String nextLine() throws IOException {
    String line = lines.readLine();
    if (line == null) {
      throw new AssertionError("The child ended early: " + Files.readString(log));
    }
    return line;
  }

  /** Fails with its log if the child has ended. */
  void assertAlive() throws IOException {
    assertThat(process.isAlive()).as(Files.readString(log)).isTrue();
  }

  /** Waits until the child prints this line. */
  void await(Object line) throws IOException {
    while (!line.toString().equals(nextLine())) {
      // Earlier steps are passed over.
    }
  }

  /** Lets the child go on from {@link #waitForParent}. */
  void release() throws IOException {
    process.getOutputStream().close();
  }

  /** Called in the child. */
  static void waitForParent() {
    try {
      System.in.readAllBytes();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Waits for the child to succeed, and returns the rest of its stdout and all its stderr. */
  public String finish() throws IOException {
    String output = lines.lines().collect(Collectors.joining("\n"));
    int status = process.onExit().join().exitValue();
    output += Files.readString(log);
    assertThat(status).as(output).isZero();
    return output;
  }

  /** Sends SIGKILL, and returns the exit status. */
  int kill() {
    // Unlike the process itself, its handle leaves stdout open.
    process.toHandle().destroyForcibly();
    return process.onExit().join().exitValue();
  }

  /** What a child that has ended printed after the last line that was read. */
  Stream<String> unreadLines() {
    return lines.lines();
  }

  @Override
  public void close() throws IOException {
    kill();
    process.destroy(); // Closes the streams.
    try (Stream<Path> files = Files.list(log.getParent())) {
      files.forEach(file -> file.toFile().delete());
    }
  }
}
