package io.lancebeam.files.text;

import io.lancebeam.core.InvalidInput;
import io.lancebeam.core.types.Column;
import io.lancebeam.core.types.Kind;
import io.lancebeam.core.types.Type;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What the values of a column, or of a field inside one, show of its type and format. */
final class ColumnProfile {
  private enum Shape {
    SCALAR,
    LIST,
    OBJECT,
    /** Values that only text can hold together. */
    MIXED
  }

  /** A type that a column of scalars may have, and the values that speak against it. */
  private record Candidate(Type type, TypeMismatches mismatches) {}

  /** An object with more keys is really a map, and is kept as JSON text. */
  private static final int MAX_FIELDS = 1000;

  private static final Type STRING = Type.of(Kind.STRING);

  private final Function<String, ColumnProfile> newChild;
  private final @Nullable Type known;
  private final boolean nested;
  private final TypeMismatches notBoolean = new TypeMismatches();
  private final NumberProfile numbers;
  private final DateProfile dates;
  private final Map<String, ColumnProfile> children = new LinkedHashMap<>();
  private final Optional<Bytes.Form> givenBytes;
  private Bytes.Form bytes = Bytes.Form.UNKNOWN;
  private @Nullable Shape shape;

  ColumnProfile(
      TextOptions options,
      Function<String, ColumnProfile> newChild,
      @Nullable Type known,
      boolean nested) {
    this.newChild = newChild;
    this.known = known;
    this.nested = nested;
    givenBytes = options.bytes();
    numbers = new NumberProfile(options, known != null);
    dates = new DateProfile(options, known != null);
  }

  void addField(@Nullable String field, Supplier<String> position) {
    if (field == null || field.isBlank()) {
      return;
    }
    String text = field.strip();
    if (known != null) {
      if (known.isNumber()) {
        numbers.addText(text, position);
      } else if (isTemporal(known)) {
        dates.add(text, position);
      } else if (known.family() == Kind.Family.BYTES) {
        bytes = Bytes.formWith(bytes, text);
      }
      return;
    }
    keepsShape(Shape.SCALAR);
    if (text.equalsIgnoreCase("true") || text.equalsIgnoreCase("false")) {
      notBoolean.addFit();
    } else {
      notBoolean.add(text, position);
    }
    numbers.addText(text, position);
    dates.add(text, position);
  }

  private static boolean isTemporal(Type type) {
    return type.family() == Kind.Family.DATE || type.family() == Kind.Family.TIMESTAMP;
  }

  void addJson(@Nullable Object value, Supplier<String> position) {
    if (known != null) {
      addField(value instanceof String text ? text : null, position);
    } else if (value instanceof Boolean flag && keepsShape(Shape.SCALAR)) {
      notBoolean.addFit();
      numbers.mismatches().add(flag.toString(), position);
      dates.mismatches().add(flag.toString(), position);
    } else if (value instanceof Json.Literal number && keepsShape(Shape.SCALAR)) {
      notBoolean.add(number.text(), position);
      numbers.addLiteral(number.text(), position);
      dates.mismatches().add(number.text(), position);
    } else if (value instanceof String text && keepsShape(Shape.SCALAR)) {
      addString(text, position);
    } else if (value instanceof List<?> list && keepsShape(Shape.LIST)) {
      ColumnProfile item = child("item");
      list.forEach(each -> item.addJson(each, position));
    } else if (value instanceof Map<?, ?> object && keepsShape(Shape.OBJECT)) {
      addObject(object, position);
    }
  }

  /** A JSON string may spell a date, but never a number or a boolean. */
  private void addString(String text, Supplier<String> position) {
    notBoolean.add(text, position);
    numbers.mismatches().add(text, position);
    // A column has one date order, so fields inside it cannot each have their own.
    if (nested && dates.order() == null && Dates.needsOrder(text.strip())) {
      markMixed();
    } else {
      dates.add(text.strip(), position);
    }
  }

  private void addObject(Map<?, ?> object, Supplier<String> position) {
    for (Map.Entry<?, ?> entry : object.entrySet()) {
      String key = (String) entry.getKey();
      if (key.isEmpty() || (children.size() == MAX_FIELDS && !children.containsKey(key))) {
        markMixed();
        return;
      }
      child(key).addJson(entry.getValue(), position);
    }
  }

  private ColumnProfile child(String name) {
    return children.computeIfAbsent(name, newChild);
  }

  /** Notes a value's shape, and tells whether all values so far had it. */
  private boolean keepsShape(Shape seen) {
    if (shape != null && shape != seen) {
      markMixed();
      return false;
    }
    shape = seen;
    return true;
  }

  private void markMixed() {
    shape = Shape.MIXED;
    children.clear();
  }

  Optional<Numbers.Mark> provenMark() {
    return numbers.provenMark();
  }

  /**
   * The column's type and format.
   *
   * @param provenMarks the decimal marks that the source's columns prove
   * @throws InvalidInput if a value is ambiguous and nothing resolves it
   */
  TextColumn resolve(String name, Set<Numbers.Mark> provenMarks, boolean pointIsUsual) {
    boolean contested = pointIsUsual && provenMarks.contains(Numbers.Mark.COMMA);
    Numbers.Mark mark = numbers.mark();
    if (mark == null && provenMarks.size() == 1 && !contested) {
      mark = provenMarks.iterator().next();
    }
    Type type = known != null ? known : type(mark, TypeMismatches::isEmpty);
    ColumnFormat format =
        new ColumnFormat(
            known != null ? ColumnFormat.Mode.STATED : ColumnFormat.Mode.INFERRED,
            mark,
            pointIsUsual && !contested,
            dates.order(),
            givenBytes.orElse(bytes));
    if (type.isNumber() || isTemporal(type)) {
      (type.isNumber() ? numbers.ambiguous() : dates.ambiguous())
          .ifPresent(value -> value.check(new ValueParser(name, type, format, false)));
    }
    if (known == null && shape == Shape.SCALAR && type.equals(STRING)) {
      candidate(mark, TypeMismatches::areFew)
          .ifPresent(nearly -> nearly.mismatches().checkNotNullWords(name, nearly.type()));
    }
    Type wanted = type(mark, mismatches -> mismatches.isEmpty() || mismatches.areFew());
    return new TextColumn(
        Column.of(name, type), format, whyText(name, name, mark, wanted).orElse(null));
  }

  /** The first type that holds every value but the mismatches that are overlooked. */
  private Type type(Numbers.@Nullable Mark mark, Predicate<TypeMismatches> overlooked) {
    return switch (Objects.requireNonNullElse(shape, Shape.MIXED)) {
      case SCALAR -> candidate(mark, overlooked).map(Candidate::type).orElse(STRING);
      case LIST -> Type.list(child("item").type(mark, overlooked));
      case OBJECT -> {
        List<Column> fields = new ArrayList<>();
        children.forEach(
            (name, field) -> fields.add(Column.of(name, field.type(mark, overlooked))));
        yield fields.isEmpty() ? STRING : Type.struct(fields);
      }
      case MIXED -> STRING;
    };
  }

  private Optional<Candidate> candidate(
      Numbers.@Nullable Mark mark, Predicate<TypeMismatches> overlooked) {
    return Stream.of(
            Optional.of(new Candidate(Type.of(Kind.BOOLEAN), notBoolean)),
            numbers.type(mark).map(type -> new Candidate(type, numbers.mismatches())),
            dates.type().map(type -> new Candidate(type, dates.mismatches())))
        .flatMap(Optional::stream)
        .filter(candidate -> overlooked.test(candidate.mismatches()))
        .findFirst();
  }

  /** Explains the first place, here or below, that is text because of a few values. */
  private Optional<String> whyText(
      String column, String path, Numbers.@Nullable Mark mark, Type wanted) {
    if (shape == Shape.SCALAR) {
      boolean wholeColumn = path.equals(column) && wanted.equals(STRING);
      return candidate(mark, TypeMismatches::areFew)
          .map(nearly -> nearly.mismatches().explain(column, path, nearly.type(), wanted))
          .or(() -> wholeColumn ? numbers.mismatches().explainAmounts(column) : Optional.empty());
    }
    return children.entrySet().stream()
        .flatMap(
            field -> {
              String step = shape == Shape.LIST ? "[]" : "." + field.getKey();
              return field.getValue().whyText(column, path + step, mark, wanted).stream();
            })
        .findFirst();
  }
}
