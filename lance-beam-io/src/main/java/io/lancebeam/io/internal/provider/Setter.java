package io.lancebeam.io.internal.provider;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Throwables;
import com.google.common.primitives.Floats;
import com.google.common.primitives.Ints;
import io.lancebeam.core.Errors;
import io.lancebeam.core.lance.ArrowStreams;
import io.lancebeam.io.ColumnType;
import io.lancebeam.io.DataSource;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.BinaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.beam.sdk.schemas.Schema;
import org.apache.beam.sdk.schemas.Schema.FieldType;
import org.joda.time.Duration;

/**
 * The method by which a Java builder takes an option. Its parameters give the types of the option's
 * fields. With none it is a switch, and with two for one field it is called for each entry of a
 * map.
 */
record Setter(Options option, Method method) {
  private static final Map<Class<?>, FieldType> FIELD_TYPES =
      Map.ofEntries(
          Map.entry(boolean.class, FieldType.BOOLEAN),
          Map.entry(int.class, FieldType.INT64),
          Map.entry(long.class, FieldType.INT64),
          Map.entry(double.class, FieldType.DOUBLE),
          Map.entry(Duration.class, FieldType.DOUBLE),
          Map.entry(String[].class, Provider.NAMES),
          Map.entry(float[].class, FieldType.array(FieldType.DOUBLE)),
          Map.entry(Map.class, Provider.PAIRS));

  /** The setters of those options that the builder has. Of overloads, the shortest counts. */
  static Stream<Setter> of(List<Options> options, Class<?> builder) {
    Map<String, Method> methods =
        Stream.of(builder.getMethods())
            .collect(
                Collectors.toMap(
                    Method::getName,
                    method -> method,
                    BinaryOperator.minBy(Comparator.comparingInt(Method::getParameterCount))));
    return options.stream()
        .flatMap(
            option ->
                Stream.ofNullable(methods.get(option.method()))
                    .map(method -> new Setter(option, method)));
  }

  private boolean isSwitch() {
    return method.getParameterCount() == 0;
  }

  private boolean takesEachEntry() {
    return method.getParameterCount() > option.fields().size();
  }

  /** Whether the option is a list, of which the method takes one name at a time. */
  private boolean takesEachItem() {
    return option.usage().endsWith(",...")
        && List.of(method.getParameterTypes()).equals(List.of(String.class));
  }

  Stream<Schema.Field> fields() {
    List<String> names = option.fields();
    String choices =
        Stream.of(method.getParameterTypes())
            .filter(Class::isEnum)
            .map(type -> " One of " + String.join(", ", Configuration.choices(type)) + ".")
            .collect(Collectors.joining());
    return IntStream.range(0, names.size())
        .mapToObj(i -> Provider.optional(names.get(i), type(i), option.description() + choices));
  }

  private FieldType type(int field) {
    if (isSwitch()) {
      return FieldType.BOOLEAN;
    } else if (takesEachEntry()) {
      return Provider.PAIRS;
    } else if (takesEachItem()) {
      return Provider.NAMES;
    }
    return FIELD_TYPES.getOrDefault(method.getParameterTypes()[field], FieldType.STRING);
  }

  /** The builder, changed by the configuration if that gives this option. */
  Object apply(Object builder, Configuration configuration) {
    Object result = builder;
    for (List<?> values : calls(configuration)) {
      Object[] arguments = new Object[values.size()];
      Arrays.setAll(
          arguments, i -> argument(method.getParameterTypes()[i], values.get(i), configuration));
      try {
        result = requireNonNull(method.invoke(result, arguments));
      } catch (ReflectiveOperationException e) {
        Throwables.throwIfUnchecked(Objects.requireNonNullElse(e.getCause(), e));
        throw new IllegalStateException(e);
      }
    }
    return result;
  }

  /** The values for each call of the method. */
  private List<? extends List<?>> calls(Configuration configuration) {
    String field = option.field();
    if (isSwitch()) {
      return configuration.isOn(field) ? List.of(List.of()) : List.of();
    } else if (takesEachEntry()) {
      return configuration.pairs(field).entrySet().stream()
          .map(entry -> List.of(entry.getKey(), entry.getValue()))
          .toList();
    } else if (takesEachItem()) {
      return Stream.of(configuration.names(field)).map(name -> List.of(name)).toList();
    }
    List<Object> values =
        option.fields().stream()
            .flatMap(name -> configuration.find(name, Object.class).stream())
            .toList();
    Errors.require(
        values.isEmpty() || values.size() == option.fields().size(),
        "Give all of %s, or none.",
        String.join(", ", option.fields()));
    return values.isEmpty() ? List.of() : List.of(values);
  }

  private Object argument(Class<?> type, Object value, Configuration configuration) {
    if (type == int.class) {
      return Ints.saturatedCast((Long) value);
    } else if (type == Duration.class) {
      return Duration.millis(Math.round(1000 * (Double) value));
    } else if (type == ColumnType.class) {
      return columnType((String) value);
    } else if (type == DataSource.class) {
      return configuration.source();
    } else if (type == String[].class) {
      return configuration.names(option.field());
    } else if (type == float[].class) {
      return Floats.toArray(((List<?>) value).stream().map(Number.class::cast).toList());
    }
    return type.isEnum() ? configuration.choice(option, type) : value;
  }

  /** A type from its text, or from "arrow:" and a schema of one field in Base64. */
  static ColumnType columnType(String text) {
    return ColumnType.parse(
        text.startsWith("arrow:")
            ? ArrowStreams.columns(text.substring("arrow:".length())).get(0).type().toString()
            : text);
  }
}
