package io.lancebeam.core.source;

import io.lancebeam.core.types.Column;
import io.lancebeam.core.types.Kind;
import io.lancebeam.core.types.Type;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;

/** A set of names in which one is found quickly, in any letter case. */
public final class CaseInsensitiveNames {
  private final Map<String, Set<String>> names = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);

  public CaseInsensitiveNames(Collection<String> names) {
    names.forEach(this::add);
  }

  public void add(String name) {
    names.computeIfAbsent(name, absent -> new LinkedHashSet<>()).add(name);
  }

  public boolean contains(String name) {
    return alike(name).contains(name);
  }

  /** Those that differ from the name at most in letter case. */
  public Set<String> alike(String name) {
    return names.getOrDefault(name, Set.of());
  }

  /** The name itself, or else the only one in another letter case. */
  public Optional<String> find(String name) {
    Set<String> alike = alike(name);
    return alike.contains(name)
        ? Optional.of(name)
        : alike.size() == 1 ? alike.stream().findFirst() : Optional.empty();
  }

  /** The column with its fields, at any depth, spelled as in the model. Its cells stay the same. */
  public static Column respell(Column column, Type model) {
    Type type = column.type();
    if (type.children().isEmpty() || type.family() != model.family()) {
      return column;
    }
    Map<String, Type> modelFields = new HashMap<>();
    model.children().forEach(field -> modelFields.put(field.name(), field.type()));
    CaseInsensitiveNames theirs = new CaseInsensitiveNames(modelFields.keySet());
    CaseInsensitiveNames own = new CaseInsensitiveNames(Column.names(type.children()));
    return column.withChildren(
        child -> {
          String given = child.name();
          String name = own.alike(given).size() == 1 ? theirs.find(given).orElse(given) : given;
          Type inside =
              type.kind() == Kind.STRUCT
                  ? modelFields.getOrDefault(name, child.type())
                  : model.children().get(type.children().indexOf(child)).type();
          return respell(child.withName(name), inside);
        });
  }
}
