package io.lancebeam.evolve;

import static io.lancebeam.testing.TestTable.row;
import static org.assertj.core.api.Assertions.assertThat;

import io.lancebeam.testing.Inputs;
import io.lancebeam.testing.Pipelines;
import java.util.List;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.schemas.Schema;
import org.apache.beam.sdk.testing.PAssert;
import org.apache.beam.sdk.values.PCollection;
import org.apache.beam.sdk.values.Row;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The joined rows hold each field in its place, however it travelled. */
class JoinByBizKeyTest {
  private static final String LEFT = "x: float64, b: int64, note: string, n: int32, a: string";
  private static final String RIGHT = "a: string, n: int32, b: int64, tag: string, y: list<int32>";

  @ParameterizedTest
  @EnumSource(names = {"BUCKETED", "BROADCAST"})
  void keysOfAnyTypeAndOrderComeBackWithTheOtherFields(JoinStrategy strategy) {
    Pipeline p = Pipelines.create();
    PCollection<Row> left =
        Inputs.collection(
            p,
            LEFT,
            List.of(
                row(0.5, Long.MIN_VALUE, null, 1, "é"),
                row(null, 7L, "", 2, ""),
                row(2.5, 8L, "unmatched", 3, "c"),
                row(3.5, null, "no key", null, null)));
    PCollection<Row> right =
        Inputs.collection(
            p,
            RIGHT,
            List.of(row("é", 1, Long.MIN_VALUE, "ü", List.of(4, 5)), row("", 2, 7L, null, null)));

    for (String[] keys : new String[][] {{"a"}, {"a", "b"}, {"n", "a"}}) {
      PCollection<Row> joined =
          left.apply(
              String.join(" and ", keys),
              JoinByBizKey.on(keys)
                  .with(right)
                  .select("y", "tag")
                  .withStrategy(strategy)
                  .withSourceSizeHint(1));
      Schema schema = joined.getSchema();
      assertThat(schema.getFieldNames()).containsExactly("x", "b", "note", "n", "a", "y", "tag");
      PAssert.that(joined)
          .containsInAnyOrder(
              Row.withSchema(schema)
                  .addValues(0.5, Long.MIN_VALUE, null, 1, "é", List.of(4, 5), "ü")
                  .build(),
              Row.withSchema(schema).addValues(null, 7L, "", 2, "", null, null).build());
    }
    p.run().waitUntilFinish();
  }
}
