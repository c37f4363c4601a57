package io.lancebeam.core.lance;

import io.lancebeam.core.types.ArrowTypes;
import io.lancebeam.core.types.FieldMetadata;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.IntPredicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.arrow.vector.types.pojo.Field;

/**
 * The ids of some columns, as data files hold them. A struct's fields may lie in different files;
 * anything else, such as a list with its elements, is held whole.
 */
final class FieldIds {
  /** The id of a field that a file holds but no longer serves. */
  static final int RETIRED = -2;

  /** For each id that is no struct's, all ids that are held with it. */
  private final Map<Integer, List<Integer>> together = new HashMap<>();

  /** For each struct, the ids below it. */
  private final Map<Integer, List<Integer>> structs = new HashMap<>();

  FieldIds(List<Field> fields) {
    fields.forEach(this::add);
  }

  private void add(Field field) {
    List<Integer> ids = Schemas.idsOf(field).toList();
    if (FieldMetadata.isStoredByField(ArrowTypes.toColumn(field))) {
      structs.put(ids.get(0), ids.subList(1, ids.size()));
      field.getChildren().forEach(this::add);
    } else {
      ids.forEach(id -> together.put(id, ids));
    }
  }

  /** The ids whose values a file with these ids holds, without those of structs. */
  Set<Integer> heldBy(Stream<Integer> ids) {
    return ids.flatMap(id -> together.getOrDefault(id, List.of()).stream())
        .collect(Collectors.toSet());
  }

  /** The held ids, and those of the structs above them. */
  Set<Integer> withStructs(Set<Integer> held) {
    Set<Integer> all = new HashSet<>(held);
    structs.forEach(
        (struct, below) -> {
          if (below.stream().anyMatch(held::contains)) {
            all.add(struct);
          }
        });
    return all;
  }

  /** A file's ids without the retired ones, and without any struct of which that leaves nothing. */
  Optional<int[]> retire(int[] ids, Set<Integer> retired) {
    Set<Integer> left =
        withStructs(heldBy(Arrays.stream(ids).boxed().filter(id -> !retired.contains(id))));
    IntPredicate goes =
        id -> retired.contains(id) || (structs.containsKey(id) && !left.contains(id));
    int[] kept = Arrays.stream(ids).map(id -> goes.test(id) ? RETIRED : id).toArray();
    return Arrays.stream(kept).anyMatch(id -> id != RETIRED) ? Optional.of(kept) : Optional.empty();
  }
}
