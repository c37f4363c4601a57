package io.lancebeam.files.text;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.lancebeam.core.row.ByteReader;
import io.lancebeam.core.row.ByteWriter;
import io.lancebeam.core.row.ValueDecoder;
import io.lancebeam.core.row.ValueEncoder;
import io.lancebeam.core.types.Column;
import io.lancebeam.core.types.Kind;
import io.lancebeam.core.types.Type;
import io.lancebeam.core.types.TypeText;
import io.lancebeam.testing.Fuzzing;
import java.io.IOException;
import java.math.BigDecimal;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/**
 * Any values are refused or read: as a stated type, as a cast to it, and as the type inferred from
 * them. A plain number keeps its value. An input is a letter that picks the type, and a value on
 * each line.
 */
public class ValueFuzzTest {
  /** Each type with some of its values. */
  private static final List<List<String>> SAMPLES =
      List.of(
          List.of("boolean", "true\nFALSE\nyes\n0"),
          List.of("int8", "-128\n+7\n1e2\n3.0"),
          List.of("int64", "9223372036854775807\n1,234,567\n(12)\n007"),
          List.of("uint64", "18446744073709551615\n1 000"),
          List.of("float16", "65504\n-inf\n1e-7"),
          List.of("float32", "1.5\nNaN\n3.4E+38"),
          List.of("float64", "1.234,5\n0,25\n12%\n$12.50"),
          List.of("decimal(9, 2)", "1234567.89\n-0.10\n1'000.5"),
          List.of("decimal(50, -2)", "1e40\n100"),
          List.of("date", "2024-02-29\n31/01/2024\n1.2.24\n2024-01-31 00:00\n5 Jan 2024"),
          List.of("date64", "12/31/1999\n+10000-01-01"),
          List.of("time(ms)", "13:45:00.123\n1:05 PM"),
          List.of("timestamp(ns)", "2024-01-31T13:45:00.123456789\n13/01/2024 1:05:09 AM"),
          List.of(
              "timestamp(s, 'Europe/Paris')",
              "2024-03-31 02:30:00\n2024-01-01T00:00Z\n2024-01-01 00:00:00+05:30\n2024-01-01 00:00:00 UTC"),
          List.of("duration(us)", "PT1H30M\n-P2DT0.5S\n1 days 02:03:04.5\n1 day, 2:03:04"),
          List.of("binary", "AAEC/w==\n0xff00\n\\x00ff\nb'a\\x00'"),
          List.of("binary(2)", "AAE="),
          List.of("json", "{\"a\":[1,null,\"\\u00e9\"]}"),
          List.of("vector(3)", "[1, 2.5, -3e2]\n[1. 2. 3.]\n{1,2,3}"),
          List.of("list<string>", "[\"a\",null]\n['a', None, \"it's\"]"),
          List.of("map<int32, list<date>>", "{\"1\":[\"2024-01-01\"]}\n{1: []}"),
          List.of(
              "struct<a: int32 not null, b: struct<c: boolean>>",
              "{\"a\":1,\"b\":{\"c\":true}}\n{'A': 1, 'b': {'c': True}}"));

  private static final List<Type> TYPES =
      SAMPLES.stream().map(sample -> TypeText.parse(sample.get(0))).toList();
  private static final List<byte[]> INPUTS =
      IntStream.range(0, SAMPLES.size())
          .mapToObj(i -> ((char) ('a' + i) + SAMPLES.get(i).get(1)).getBytes(UTF_8))
          .toList();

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
    if (input.length == 0) {
      return;
    }
    Type type = TYPES.get(Math.floorMod(input[0] - 'a', TYPES.size()));
    List<String> values = new String(input, 1, input.length - 1, UTF_8).lines().toList();
    read(new TextColumn(Column.of("c", type), ColumnFormat.STRICT, null), values);
    for (Type known : Arrays.asList(type, null)) {
      ColumnProfile profile = profile(known, false);
      Fuzzing.unlessRefused(
              () -> {
                values.forEach(value -> profile.addField(value, () -> "a line"));
                return profile.resolve("c", Set.of(), input.length % 2 == 0);
              })
          .ifPresent(column -> read(column, values));
    }
  }

  private static ColumnProfile profile(Type known, boolean nested) {
    return new ColumnProfile(new TextOptions(Map.of()), name -> profile(null, true), known, nested);
  }

  private static void read(TextColumn column, List<String> values) {
    Type type = column.column().type();
    ValueParser parser = column.parser(false);
    ValueEncoder encoder = ValueEncoder.of(column.column());
    boolean exact = type.isNumber() && type.family() != Kind.Family.FLOAT;
    for (String text : values) {
      Fuzzing.unlessRefused(
              () -> {
                ByteWriter cell = new ByteWriter();
                encoder.write(parser.fromText(text), cell);
                return ValueDecoder.of(type).read(new ByteReader(cell.toArray()));
              })
          .filter(value -> exact && isDigits(text))
          .ifPresent(
              value -> assertThat(new BigDecimal(value.toString())).isEqualByComparingTo(text));
    }
  }

  private static boolean isDigits(String text) {
    return text.chars().allMatch(c -> c >= '0' && c <= '9');
  }
}
