package io.lancebeam.core.commit;

import static org.assertj.core.api.Assertions.assertThat;

import io.lancebeam.core.lance.workaround.Transactions;
import io.lancebeam.core.table.Constraints;
import io.lancebeam.core.table.Deletion;
import io.lancebeam.core.table.Format;
import io.lancebeam.core.table.NewFile;
import io.lancebeam.core.table.SchemaChange;
import io.lancebeam.core.table.Written;
import io.lancebeam.core.types.Column;
import io.lancebeam.testing.TestTable;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Every operation against every kind of change, as values. The table has id, a and b. */
class RulesTest {
  /** R is a rebase, and C a conflict. The operations work in fragment 0, which is "here". */
  private static final String OUTCOMES =
      """
      theirs                OVERWRITE APPEND UPDATE UPSERT ADD RENAME DROP WIDEN PROPERTIES DELETE MOVE NOT_NULL
      CREATE                C         C      C      C      C   C      C    C     C          C      C    C
      OVERWRITE             C         C      C      C      C   C      C    C     C          C      C    C
      RESTORE               C         C      C      C      C   C      C    C     C          C      C    C
      UNKNOWN               C         C      C      C      C   C      C    C     C          C      C    C
      APPEND_OTHER_KEYS     C         R      R      R      R   R      R    C     R          R      R    C
      APPEND_SAME_KEY       C         R      R      C      R   R      R    C     R          R      R    C
      DELETE_HERE           C         R      R      R      R   R      R    R     R          R      R    R
      DELETE_ELSEWHERE      C         R      R      R      R   R      R    R     R          R      R    R
      MOVE_HERE             C         R      C      C      C   R      R    C     R          C      C    C
      MOVE_ELSEWHERE        C         R      R      R      R   R      R    C     R          R      R    C
      DELETE_AND_INSERT     C         R      R      R      R   R      R    C     R          R      R    C
      COMPACT_HERE          R         R      C      C      C   R      R    C     R          C      C    R
      COMPACT_ELSEWHERE     R         R      R      R      R   R      R    C     R          R      R    R
      REWRITE_A_HERE        C         R      C      C      R   R      R    C     R          C      C    C
      REPLACE_A_HERE        C         R      C      C      R   R      R    C     R          C      C    C
      REWRITE_A_ELSEWHERE   C         R      R      R      R   R      R    C     R          R      R    C
      REWRITE_B_HERE        C         R      R      R      R   R      R    R     R          C      C    R
      REWRITE_KEY_ELSEWHERE C         R      C      C      C   R      R    R     R          C      C    R
      ADD_X                 C         R      R      R      C   R      R    R     R          R      C    R
      ADD_D                 C         R      R      R      R   C      R    R     R          R      C    R
      ADD_REQUIRED          C         C      R      C      R   R      R    R     R          R      C    R
      DROP_A                C         C      C      C      R   C      C    C     R          R      C    C
      RENAME_A              C         C      C      C      R   C      C    C     R          R      C    C
      RETYPE_A              C         C      C      C      R   C      C    C     R          R      C    C
      REQUIRE_A             C         C      C      C      R   C      C    C     R          R      C    C
      DROP_B                C         R      R      R      R   R      R    R     R          R      C    R
      REQUIRE_B             C         C      R      C      R   R      R    R     R          R      C    R
      DROP_KEY              C         C      C      C      C   R      R    R     R          C      C    R
      INDEX_A               R         R      R      R      R   R      R    C     R          R      R    R
      INDEX_B               R         R      R      R      R   R      R    R     R          R      R    R
      PROPERTIES            R         R      R      R      R   R      R    R     R          R      R    R
      SCHEMA_METADATA       R         R      R      R      R   R      R    R     R          R      R    R
      RESERVE               R         R      R      R      R   R      R    R     R          R      R    R
      """;

  private enum Ours {
    OVERWRITE,
    APPEND,
    UPDATE,
    UPSERT,
    ADD,
    RENAME,
    DROP,
    WIDEN,
    PROPERTIES,
    DELETE,
    MOVE,
    NOT_NULL
  }

  private enum Theirs {
    CREATE,
    OVERWRITE,
    RESTORE,
    UNKNOWN,
    APPEND_OTHER_KEYS,
    APPEND_SAME_KEY,
    DELETE_HERE,
    DELETE_ELSEWHERE,
    MOVE_HERE,
    MOVE_ELSEWHERE,
    DELETE_AND_INSERT,
    COMPACT_HERE,
    COMPACT_ELSEWHERE,
    REWRITE_A_HERE,
    REPLACE_A_HERE,
    REWRITE_A_ELSEWHERE,
    REWRITE_B_HERE,
    REWRITE_KEY_ELSEWHERE,
    ADD_X,
    ADD_D,
    ADD_REQUIRED,
    DROP_A,
    RENAME_A,
    RETYPE_A,
    REQUIRE_A,
    DROP_B,
    REQUIRE_B,
    DROP_KEY,
    INDEX_A,
    INDEX_B,
    PROPERTIES,
    SCHEMA_METADATA,
    RESERVE
  }

  /** The table is computed whole and compared, so no pair can be left out of it. */
  @Test
  void everyPairEndsAsTheTableSays() {
    List<String> lines = new ArrayList<>();
    lines.add(
        "theirs " + Stream.of(Ours.values()).map(Ours::name).collect(Collectors.joining(" ")));
    for (Theirs theirs : Theirs.values()) {
      lines.add(
          theirs
              + " "
              + Stream.of(Ours.values())
                  .map(
                      ours ->
                          new Rules(footprint(ours)).conflictWith(change(theirs)).isPresent()
                              ? "C"
                              : "R")
                  .collect(Collectors.joining(" ")));
    }
    assertThat(lines).containsExactlyElementsOf(OUTCOMES.replaceAll(" +", " ").lines().toList());
  }

  private static Footprint footprint(Ours ours) {
    List<Column> a = TestTable.columns("a: int32");
    List<Column> row = TestTable.columns("id: int64, a: int32");
    Set<String> key = Set.of("id");
    int fresh = NewFile.NEW_FRAGMENT;
    return switch (ours) {
      case OVERWRITE -> of(ReplaceTable.with(row, Map.of(), new Format("2.1"), false), fresh);
      case APPEND -> of(UpdateFragments.appending(row), fresh);
      case UPDATE -> of(UpdateFragments.updating(a), 0).alsoReading(key);
      case UPSERT ->
          of(UpdateFragments.upserting(a, row, List.of("id")), 0, fresh).alsoReading(key);
      case ADD -> of(AlterSchema.adding(TestTable.columns("x: int64")), 0).alsoReading(key);
      case RENAME -> of(AlterSchema.of(List.of(), Map.of("a", "d"), List.of(), List.of()));
      case DROP -> of(AlterSchema.of(List.of(), Map.of(), List.of("a"), List.of()));
      case WIDEN ->
          of(AlterSchema.of(List.of(), Map.of(), List.of(), TestTable.columns("a: int64")), 0, 1);
      case PROPERTIES -> of(SetProperties.of(Map.of("k", "v")));
      case DELETE -> losingRows(List.of(), "").alsoReading(key);
      case MOVE -> losingRows(a, "some").alsoReading(key);
      case NOT_NULL ->
          of(AlterSchema.of(
                  new SchemaChange(
                      List.of(),
                      Map.of(),
                      List.of(),
                      List.of(),
                      new Constraints(Map.of("a", false), List.of(), List.of()))))
              .alsoReading(Set.of("a"));
    };
  }

  private static Footprint losingRows(List<Column> updated, String moved) {
    return UpdateFragments.updating(updated)
        .of(new Written(List.of(), List.of(new Deletion(0, "", 1, 1, 1, 1, moved, ""))))
        .footprint();
  }

  private static Footprint of(Operation.Factory operation, int... fragments) {
    return operation
        .of(
            IntStream.of(fragments)
                .mapToObj(id -> new NewFile(id, 0, "f.lance", 1, 1, List.of(0), List.of(0), 2, 1))
                .toList())
        .footprint();
  }

  private static Change change(Theirs theirs) {
    Map<Integer, Long> added = Map.of(7, 10L);
    return switch (theirs) {
      case CREATE -> new Change(1, "Overwrite", Optional.empty(), Difference.NONE, false);
      case OVERWRITE -> rows("Overwrite", Set.of(0, 1), added);
      case RESTORE -> change("Restore", Difference.NONE);
      case UNKNOWN -> change(Transactions.UNKNOWN, Difference.NONE);
      case APPEND_OTHER_KEYS -> rows("Append", Set.of(), added).withKeysDisjoint();
      case APPEND_SAME_KEY -> rows("Append", Set.of(), added);
      case DELETE_HERE -> rows("Delete", Set.of(0), Map.of());
      case DELETE_ELSEWHERE -> rows("Delete", Set.of(1), Map.of());
      case MOVE_HERE -> rows("Update", Set.of(0), added).withKeysDisjoint();
      case MOVE_ELSEWHERE -> rows("Update", Set.of(1), added).withKeysDisjoint();
      case DELETE_AND_INSERT ->
          new Change(
              3,
              "Update",
              Optional.of(new CommitProperties("other", 2, "{\"rowsMoved\":0}")),
              rows("Update", Set.of(0), added).difference(),
              true);
      case COMPACT_HERE -> rows("Rewrite", Set.of(0), added);
      case COMPACT_ELSEWHERE -> rows("Rewrite", Set.of(1), added);
      case REWRITE_A_HERE -> values("Update", "a", 0);
      case REPLACE_A_HERE -> values("DataReplacement", "a", 0);
      case REWRITE_A_ELSEWHERE -> values("Update", "a", 1);
      case REWRITE_B_HERE -> values("Update", "b", 0);
      case REWRITE_KEY_ELSEWHERE -> values("Update", "id", 1);
      case ADD_X -> schema("Merge", Map.of("x", Difference.How.ADDED));
      case ADD_D -> schema("Merge", Map.of("d", Difference.How.ADDED));
      case ADD_REQUIRED -> schema("Merge", Map.of("r", Difference.How.ADDED), "r");
      case DROP_A -> schema("Project", Map.of("a", Difference.How.DROPPED));
      case RENAME_A ->
          schema("Project", Map.of("a", Difference.How.RENAMED, "e", Difference.How.RENAMED));
      case RETYPE_A -> schema("Merge", Map.of("a", Difference.How.RETYPED));
      case REQUIRE_A -> schema("Project", Map.of(), "a");
      case DROP_B -> schema("Project", Map.of("b", Difference.How.DROPPED));
      case REQUIRE_B -> schema("Project", Map.of(), "b");
      case DROP_KEY -> schema("Project", Map.of("id", Difference.How.DROPPED));
      case INDEX_A -> index("a");
      case INDEX_B -> index("b");
      case PROPERTIES -> change("UpdateConfig", Difference.NONE);
      case SCHEMA_METADATA ->
          change(
              "UpdateConfig",
              new Difference(Map.of(), Set.of(), Map.of(), Set.of(), Map.of(), Set.of()));
      case RESERVE -> change("ReserveFragments", Difference.NONE);
    };
  }

  private static Change change(String operation, Difference difference) {
    return new Change(3, operation, Optional.empty(), difference, false);
  }

  private static Change rows(String operation, Set<Integer> shrunk, Map<Integer, Long> added) {
    return change(operation, new Difference(Map.of(), Set.of(), Map.of(), shrunk, added, Set.of()));
  }

  private static Change values(String operation, String column, int fragment) {
    return change(
        operation,
        new Difference(
            Map.of(), Set.of(), Map.of(column, Set.of(fragment)), Set.of(), Map.of(), Set.of()));
  }

  private static Change schema(
      String operation, Map<String, Difference.How> reshaped, String... required) {
    return change(
        operation,
        new Difference(reshaped, Set.of(required), Map.of(), Set.of(), Map.of(), Set.of()));
  }

  private static Change index(String column) {
    return change(
        "CreateIndex",
        new Difference(Map.of(), Set.of(), Map.of(), Set.of(), Map.of(), Set.of(column)));
  }
}
