package io.lancebeam.command;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.lancebeam.core.table.SqlText;
import io.lancebeam.testing.Fuzzing;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import picocli.CommandLine.TypeConversionException;

/** Any text is refused, or is a list that gives the same items when they are quoted. */
public class ListFuzzTest {
  private static final List<byte[]> INPUTS =
      Fuzzing.utf8(
          "a, b ,`c,d`",
          "`a:b`:decimal(9,2),s:struct<x: int8, y: int8>",
          "region=eu,key=`a,b=`,empty=",
          "catalog.`my.table`",
          "a IN (1, -2) AND `b c` LIKE 'it''s' OR \"x\" IS NULL");

  public static void fuzzerInitialize(String[] arguments) throws IOException {
    Fuzzing.seed(arguments[0], INPUTS);
  }

  @Test
  void inputsAreReadOrRefused() {
    for (byte[] input : INPUTS) {
      fuzzerTestOneInput(input);
    }
  }

  public static void fuzzerTestOneInput(byte[] input) {
    String text = new String(input, UTF_8);
    check(text, Lists::names, names -> quoted(names, ","));
    check(text, list -> Lists.parts(list, '.'), parts -> quoted(parts, "."));
    check(text, Lists::pairs, pairs -> quoted(pairs, ":"));
    check(text, Lists::settings, settings -> quoted(settings, "="));
    Fuzzing.unlessRefused(() -> new SqlText(text))
        .ifPresent(sql -> assertThat(sql.text()).isEqualTo(text));
  }

  private static <T> void check(String text, Function<String, T> parse, Function<T, String> print) {
    T items;
    try {
      items = parse.apply(text);
    } catch (TypeConversionException usageError) {
      return;
    }
    // A backtick cannot itself be quoted.
    if (!items.toString().contains("`")) {
      assertThat(parse.apply(print.apply(items))).isEqualTo(items);
    }
  }

  private static String quoted(List<String> items, String separator) {
    return items.stream().map(item -> "`" + item + "`").collect(Collectors.joining(separator));
  }

  private static String quoted(Map<String, String> pairs, String separator) {
    return pairs.entrySet().stream()
        .map(pair -> quoted(List.of(pair.getKey(), pair.getValue()), separator))
        .collect(Collectors.joining(","));
  }

  @Test
  void anUnclosedQuoteOrBracketDoesNotSwallowTheNextItems() {
    assertThatThrownBy(() -> Lists.settings("owner=o`brien,team=ml"))
        .isInstanceOf(TypeConversionException.class)
        .hasMessageContaining("not closed");
    assertThatThrownBy(() -> Lists.pairs("age<18:minor,b:c"))
        .isInstanceOf(TypeConversionException.class)
        .hasMessageContaining("not closed");
    assertThat(Lists.settings("team=ml,key=o`b==")).containsEntry("key", "o`b==");
    assertThat(Lists.pairs("b:c,age<18:minor")).containsEntry("age<18", "minor");
  }
}
