package io.lancebeam.command;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.CaseFormat;
import io.lancebeam.io.DataSource;
import io.lancebeam.io.LanceTable;
import io.lancebeam.io.internal.provider.Configuration;
import io.lancebeam.io.internal.provider.Options;
import io.lancebeam.io.internal.provider.Provider;
import io.lancebeam.maintain.ExportFormat;
import io.lancebeam.testing.Surroundings;
import java.io.IOException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.nio.file.Files;
import java.util.List;
import java.util.Map;
import java.util.ServiceLoader;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.beam.sdk.schemas.Schema;
import org.apache.beam.sdk.schemas.transforms.SchemaTransformProvider;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Holds Java's builders, the command's flags and the manual against the one list of options. */
class OptionsTest {
  private static final List<Provider> PROVIDERS =
      ServiceLoader.load(SchemaTransformProvider.class).stream()
          .filter(found -> Provider.class.isAssignableFrom(found.type()))
          .<Provider>map(found -> (Provider) found.get())
          .filter(provider -> !name(provider).matches("schema|compute_function"))
          .toList();

  /** The commands that are not named as their schema transforms. */
  private static final Map<String, String> COMMANDS =
      Map.of(
          "read",
          "show",
          "read_changes",
          "diff",
          "write",
          "import",
          "refresh_indexes",
          "index",
          "drop_index",
          "index");

  /** For a function, which only Java has; or else with fields of their own. */
  private static final Pattern NO_OPTIONS =
      Pattern.compile(
          "withInputs|recomputing|withErrorHandler|withBadRecordColumns|withCallPolicy|from|when[A-Z]\\w+");

  /** Flags that say how to print, and those whose fields have other names. */
  private static final Map<String, String> OTHER_FLAGS =
      Map.of(
          "--(verbose|json|limit|help)",
          "",
          "--(set|setOnInsert|\\w+If|columns)",
          "clauses",
          "--type",
          "index_type",
          "--to",
          "folder",
          "--from",
          "from_branch",
          "--(refresh|drop)",
          "index_type");

  private static String name(Provider provider) {
    return provider.identifier().split(":", -1)[3];
  }

  private static Set<String> flagsOf(Provider provider) {
    return Commands.root()
        .getSubcommands()
        .get(COMMANDS.getOrDefault(name(provider), name(provider).replace('_', '-')))
        .getCommandSpec()
        .optionsMap()
        .keySet();
  }

  static Stream<Named<Provider>> providers() {
    return PROVIDERS.stream().map(provider -> Named.of(name(provider), provider));
  }

  private static List<String> undeclared(Class<?> builder, List<Options> options) {
    Set<String> declared = options.stream().map(Options::method).collect(Collectors.toSet());
    return Stream.of(builder.getMethods())
        .filter(
            method ->
                method.getReturnType().isAssignableFrom(builder)
                    && method.getDeclaringClass().getName().startsWith("io.lancebeam")
                    && !Modifier.isStatic(method.getModifiers()))
        .map(Method::getName)
        .filter(name -> !declared.contains(name) && !NO_OPTIONS.matcher(name).matches())
        .toList();
  }

  @Test
  void everyMethodOfABuilderIsAnOptionAndEveryOptionIsInUse() {
    assertThat(PROVIDERS)
        .flatMap(provider -> undeclared(provider.builder(), Options.OF_TRANSFORMS))
        .isEmpty();
    assertThat(undeclared(DataSource.class, Options.OF_SOURCE)).isEmpty();
    assertThat(
            undeclared(
                LanceTable.class,
                Stream.concat(Options.OF_TABLE.stream(), Options.OF_SNAPSHOT.stream()).toList()))
        .isEmpty();
    assertThat(PROVIDERS).flatMap(Provider::options).containsAll(Options.OF_TRANSFORMS);
  }

  @ParameterizedTest
  @MethodSource("providers")
  void theCommandHasTheFlagOfEveryOption(Provider provider) {
    // A job on indexes has nothing to refresh after it.
    Set<String> unused =
        Map.of(
                "refresh_indexes",
                Set.of("--refreshIndexes"),
                "drop_index",
                Set.of("--refreshIndexes"))
            .getOrDefault(name(provider), Set.of());
    assertThat(flagsOf(provider))
        .containsAll(
            provider.options().stream()
                .flatMap(option -> option.flags().stream())
                .filter(flag -> !unused.contains(flag))
                .toList());
  }

  @ParameterizedTest
  @MethodSource("providers")
  void everyFlagHasAField(Provider provider) {
    Schema fields = provider.configurationSchema();
    Set<String> declared =
        Stream.of(provider.options(), Options.OF_SOURCE)
            .flatMap(List::stream)
            .filter(option -> fields.hasField(option.fields().get(0)))
            .flatMap(option -> option.flags().stream())
            .collect(Collectors.toSet());
    // The index command is three transforms.
    assertThat(
            name(provider).matches("refresh_indexes|drop_index")
                ? Set.<String>of()
                : flagsOf(provider))
        .filteredOn(
            flag ->
                flag.startsWith("--")
                    && !declared.contains(flag)
                    && !fields.hasField(
                        CaseFormat.LOWER_CAMEL.to(CaseFormat.LOWER_UNDERSCORE, flag.substring(2)))
                    && OTHER_FLAGS.entrySet().stream()
                        .noneMatch(
                            other ->
                                flag.matches(other.getKey())
                                    && (other.getValue().isEmpty()
                                        || fields.hasField(other.getValue()))))
        .isEmpty();
  }

  @Test
  void anExportTakesJsonlForItsFormat() {
    for (String text : List.of("jsonl", "JSON_LINES")) {
      assertThat(Configuration.choice("format", text, ExportFormat.class))
          .isEqualTo(ExportFormat.JSON_LINES);
    }
  }

  @Test
  void theReferenceHasARowForEveryOption() throws IOException {
    Function<List<String>, String> cell =
        names -> names.stream().map(name -> "`" + name + "`").collect(Collectors.joining(", "));
    assertThat(Files.readString(Surroundings.ROOT.resolve("docs/options.md")).lines())
        .containsAll(
            Stream.of(
                    Options.OF_TABLE,
                    Options.OF_SNAPSHOT,
                    Options.OF_SOURCE,
                    Options.OF_SOURCE_SNAPSHOT,
                    Options.OF_TRANSFORMS)
                .flatMap(List::stream)
                .map(
                    option ->
                        "| `%s` | %s | %s | %s |"
                            .formatted(
                                option.method(),
                                cell.apply(option.flags()),
                                cell.apply(option.fields()),
                                option.description().replaceFirst("(?<=\\.) .*", "")))
                .toList());
  }
}
