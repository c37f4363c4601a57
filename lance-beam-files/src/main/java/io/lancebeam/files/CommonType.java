package io.lancebeam.files;

import io.lancebeam.core.Errors;
import io.lancebeam.core.InvalidInput;
import io.lancebeam.core.source.NameMatcher;
import io.lancebeam.core.types.Column;
import io.lancebeam.core.types.Compatibility;
import io.lancebeam.core.types.Kind;
import io.lancebeam.core.types.Kind.Family;
import io.lancebeam.core.types.Type;
import io.lancebeam.core.types.Unit;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Finds one type for a column whose type differs between files. Where the job knows the type that
 * the values go into, each file converts straight to that, so no value passes through a third.
 */
final class CommonType {
  private static final String EXTENSION = "ARROW:extension:";
  private static final List<Type> INTEGERS =
      Stream.of(Kind.INT16, Kind.INT32, Kind.INT64).map(Type::of).toList();

  private CommonType() {}

  /** The error for forms that have no common type, given the first file that has each. */
  static InvalidInput mismatch(String name, Map<Column, String> files, @Nullable Type known) {
    List<Column> forms = List.copyOf(files.keySet());
    int last =
        IntStream.range(1, forms.size())
            .filter(i -> of(forms.subList(0, i + 1), known).isEmpty())
            .findFirst()
            .orElse(forms.size() - 1);
    Column other = forms.get(last);
    Column one =
        forms.stream()
            .limit(last)
            .filter(form -> of(List.of(form, other), known).isEmpty())
            .findFirst()
            .orElse(forms.get(0));
    return Errors.invalid(
        "Column %s is %s in %s, but %s in %s. Write the files with one type, state one with `withType`, or leave the column out.",
        Errors.quote(name), describe(one), files.get(one), describe(other), files.get(other));
  }

  private static String describe(Column column) {
    Map<String, String> extension = extension(column);
    return column.type()
        + (extension.isEmpty() ? "" : " (" + Errors.quote(extension.values()) + ")");
  }

  /** The column that holds all forms, under the name of the first. */
  static Optional<Column> of(List<Column> forms, @Nullable Type known) {
    boolean nullable = forms.stream().anyMatch(Column::nullable);
    List<Column> typed = forms.stream().filter(form -> form.type().kind() != Kind.NULL).toList();
    List<Type> types = typed.stream().map(Column::type).distinct().toList();
    if (types.isEmpty()) {
      return Optional.of(forms.get(0).withNullable(nullable));
    }
    return type(types, known)
        .flatMap(
            type ->
                metadata(typed, type, known)
                    .map(metadata -> new Column(forms.get(0).name(), type, nullable, metadata)));
  }

  /** Metadata describes a type, so it is kept only if that stays. Extension types must agree. */
  private static Optional<Map<String, String>> metadata(
      List<Column> forms, Type type, @Nullable Type known) {
    if (forms.stream()
        .anyMatch(form -> form.type().kind() != type.kind() || form.type().size() != type.size())) {
      return Optional.of(Map.of());
    }
    if (forms.stream().map(CommonType::extension).filter(each -> !each.isEmpty()).distinct().count()
        > 1) {
      return known == null ? Optional.empty() : Optional.of(Map.of());
    }
    Map<String, String> metadata = new HashMap<>();
    forms.forEach(form -> form.metadata().forEach(metadata::putIfAbsent));
    return Optional.of(metadata);
  }

  private static Map<String, String> extension(Column column) {
    Map<String, String> entries = new TreeMap<>(column.metadata());
    entries
        .entrySet()
        .removeIf(entry -> !entry.getKey().startsWith(EXTENSION) || entry.getValue().isEmpty());
    return entries;
  }

  private static Optional<Type> type(List<Type> types, @Nullable Type known) {
    Type first = types.get(0);
    if (types.size() == 1) {
      return Optional.of(first);
    }
    boolean nested = !first.children().isEmpty();
    if (!types.stream()
        .allMatch(
            type ->
                (nested && type.family() == first.family())
                    || Compatibility.convertible(type, first))) {
      return Optional.empty();
    }
    if (!nested) {
      return scalar(types, known);
    }
    List<Column> knownParts =
        known != null && known.family() == first.family() ? known.children() : List.of();
    return first.kind() == Kind.STRUCT ? struct(types, knownParts) : collection(types, knownParts);
  }

  private static Optional<Type> scalar(List<Type> types, @Nullable Type known) {
    Optional<Type> widest = holding(types, types);
    // A file's type that holds all others comes before the known type, since an integer key must
    // keep values that the table's type lacks. A float does not: it gains digits when it is
    // widened.
    if (known != null
        && widest.filter(type -> type.family() != Family.FLOAT).isEmpty()
        && types.stream().allMatch(type -> Compatibility.convertible(type, known))) {
      return Optional.of(known);
    }
    return widest.or(() -> types.get(0).isNumber() ? number(types) : Optional.of(other(types)));
  }

  private static Optional<Type> holding(List<Type> types, List<Type> candidates) {
    return candidates.stream()
        .filter(
            wide ->
                types.stream()
                    .allMatch(type -> type.equals(wide) || Compatibility.widens(type, wide)))
        .findFirst();
  }

  /** An integer or a decimal that a double cannot hold is refused when it is read. */
  private static Optional<Type> number(List<Type> types) {
    if (types.stream().anyMatch(type -> type.family() == Family.FLOAT)) {
      return Optional.of(Type.of(Kind.FLOAT64));
    }
    int scale = types.stream().mapToInt(Type::scale).max().orElseThrow();
    int precision = scale + types.stream().mapToInt(CommonType::wholeDigits).max().orElseThrow();
    return holding(types, INTEGERS)
        .or(() -> precision <= 76 ? Optional.of(Type.decimal(precision, scale)) : Optional.empty());
  }

  private static int wholeDigits(Type type) {
    return type.family() == Family.DECIMAL
        ? type.size() - type.scale()
        : (int) Math.ceil(8 * type.width() * Math.log10(2));
  }

  private static Type other(List<Type> types) {
    Type first = types.get(0);
    Unit finest =
        types.stream().map(Type::unit).max(Comparator.comparingLong(Unit::perSecond)).orElseThrow();
    return switch (first.family()) {
      case DATE -> Type.of(Kind.DATE64);
      case TIME, DURATION -> Type.temporal(first.kind(), finest);
      case TIMESTAMP ->
          Type.timestamp(
              finest,
              types.stream().allMatch(type -> type.zone().equals(first.zone()))
                  ? first.zone()
                  : "UTC");
      case TEXT -> Type.of(has(types, Kind.LARGE_STRING) ? Kind.LARGE_STRING : Kind.STRING);
      default -> Type.of(has(types, Kind.LARGE_BINARY) ? Kind.LARGE_BINARY : Kind.BINARY);
    };
  }

  private static boolean has(List<Type> types, Kind kind) {
    return types.stream().anyMatch(type -> type.kind() == kind);
  }

  /** Fields are matched as columns are, and one that a file lacks is NULL there. */
  private static Optional<Type> struct(List<Type> types, List<Column> knownFields) {
    Map<String, Type> known = new HashMap<>();
    knownFields.forEach(field -> known.put(field.name(), field.type()));
    NameMatcher matcher = new NameMatcher(List.of(), known.keySet());
    Map<String, List<Column>> forms = new LinkedHashMap<>();
    for (Type type : types) {
      List<String> names;
      try {
        names = matcher.new Names().matchAll(Column.names(type.children()));
      } catch (InvalidInput ambiguous) {
        return Optional.empty();
      }
      for (int i = 0; i < names.size(); i++) {
        forms
            .computeIfAbsent(names.get(i), absent -> new ArrayList<>())
            .add(type.children().get(i).withName(names.get(i)));
      }
    }
    List<Column> fields = new ArrayList<>();
    for (List<Column> each : forms.values()) {
      Optional<Column> field = of(each, known.get(each.get(0).name()));
      if (field.isEmpty()) {
        return Optional.empty();
      }
      fields.add(field.get().withNullable(field.get().nullable() || each.size() < types.size()));
    }
    return Optional.of(Type.struct(fields));
  }

  /** Lists of different kinds or lengths are all lists. */
  private static Optional<Type> collection(List<Type> types, List<Column> knownParts) {
    Type first = types.get(0);
    List<Column> parts = new ArrayList<>();
    for (int i = 0; i < first.children().size(); i++) {
      int part = i;
      of(
              types.stream().map(type -> type.children().get(part)).toList(),
              knownParts.isEmpty() ? null : knownParts.get(part).type())
          .ifPresent(parts::add);
    }
    if (parts.size() < first.children().size()) {
      return Optional.empty();
    }
    boolean alike =
        types.stream().allMatch(type -> type.kind() == first.kind() && type.size() == first.size());
    return Optional.of(
        alike
            ? new Type(first.kind(), first.size(), 0, first.unit(), "", parts)
            : Type.list(has(types, Kind.LARGE_LIST) ? Kind.LARGE_LIST : Kind.LIST, parts.get(0)));
  }
}
