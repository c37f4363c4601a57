package io.lancebeam.files.text;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class WhyTextTest {
  private static ColumnProfile profile(boolean nested) {
    return new ColumnProfile(new TextOptions(Map.of()), name -> profile(true), null, nested);
  }

  private Optional<String> whyText(Consumer<ColumnProfile> values) {
    ColumnProfile profile = profile(false);
    values.accept(profile);
    return Optional.ofNullable(profile.resolve("a", Set.of(), true).whyText());
  }

  private Optional<String> ofFields(String fields) {
    return whyText(profile -> forEachLine(fields, profile::addField));
  }

  private Optional<String> ofJson(String values) {
    return whyText(
        profile -> forEachLine(values, (text, at) -> profile.addJson(Json.parse(text, "a"), at)));
  }

  private static void forEachLine(String lines, BiConsumer<String, Supplier<String>> step) {
    int number = 0;
    for (String text : lines.split(";", -1)) {
      String position = "line " + ++number;
      step.accept(text, () -> position);
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
      1;tbd;2.5 | 'tbd' at line 2; | float64 | --sourceOptions=nullText=tbd.
      x;x;x;1 | 'x' at line 1 and 2 more; | int64 | --sourceOptions=nullText=x.
      9.99;$12.50 | '$12.50' at line 2; | float64 | --types=a:float64.
      1;2;007 | '007' at line 3; | int64 | --types=a:int64.
      1;2;99999999999999999999 | '99999999999999999999' at line 3; | int64 | --types=a:int64.
      true;#REF;FALSE | '#REF' at line 2; | boolean | --sourceOptions=nullText=#REF.
      not set;2024-02-01 | 'not set' at line 1; | date | '--sourceOptions=nullText=not set'.
      """)
  void namesTheFirstValueAndTheOption(String fields, String value, String type, String option) {
    assertThat(ofFields(fields).orElseThrow()).contains("Column 'a'", value, "are " + type, option);
  }

  @ParameterizedTest
  @ValueSource(strings = {"1;2", "x;y", "x;y;1", "007;008", ""})
  void saysNothingOfOtherColumns(String fields) {
    assertThat(ofFields(fields)).isEmpty();
  }

  @Test
  void explainsNumbersWithUnitsOrQuotes() {
    assertThat(ofFields("$5;$12.50").orElseThrow()).contains("'$5' at line 1", "unit");
    assertThat(ofJson("\"1\";\"2.5\"").orElseThrow()).contains("'1' at line 1", "quotes");
  }

  @ParameterizedTest
  @ValueSource(strings = {"1;n/a;2.5", "-;-;-;1", "true;#N/A", "NULL;2024-01-31", "1;#DIV/0!"})
  void refusesWordsThatMayStandForNull(String fields) {
    assertThatThrownBy(() -> ofFields(fields))
        .hasMessageContainingAll("nullText=", "--types=a:string");
  }

  @Test
  void explainsJsonAtAnyDepth() {
    assertThat(ofJson("1;\"tbd\";2").orElseThrow()).contains("'tbd' at line 2", "nullText=tbd");
    assertThat(ofJson("{\"b\":[1.5]};{\"b\":[2,\"-\"]}").orElseThrow())
        .contains("'a.b[]'", "'-' at line 2", "--types=a:struct<b: list<float64>>")
        .doesNotContain("nullText");
  }
}
