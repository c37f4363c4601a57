package io.lancebeam.io.internal.datasource;

import io.lancebeam.core.row.Converter;
import io.lancebeam.core.row.RowKeys;
import io.lancebeam.core.row.Shape;
import io.lancebeam.core.row.ShapedSplit;
import io.lancebeam.core.row.ValueDecoder;
import io.lancebeam.core.row.ValueEncoder;
import io.lancebeam.core.source.CaseInsensitiveNames;
import io.lancebeam.core.source.Conversions;
import io.lancebeam.core.source.OpenSource;
import io.lancebeam.core.source.SourceRequest;
import io.lancebeam.core.types.Column;
import io.lancebeam.core.types.Compatibility;
import io.lancebeam.core.types.Kind.Family;
import io.lancebeam.core.types.Type;
import io.lancebeam.files.text.TextValues;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Gives a source's columns the types that the user stated. A cast may print or parse text. */
record Casts(Set<String> stated, Conversions others) implements Conversions {
  private static final Set<Family> PRINTABLE =
      EnumSet.of(Family.BOOLEAN, Family.INTEGER, Family.DECIMAL, Family.DATE);

  @Override
  public boolean allows(Type from, Column to) {
    return others.allows(from, to)
        || (stated.contains(to.name()) && (prints(from, to.type()) || parses(from, to.type())));
  }

  @Override
  public Converter converter(Type from, Column to) {
    return stated.contains(to.name()) ? cast(from, to) : others.converter(from, to);
  }

  /** The source with the stated types, and with nested fields spelled as in the known types. */
  OpenSource apply(OpenSource source, SourceRequest request, String identity) {
    CaseInsensitiveNames names = new CaseInsensitiveNames(stated);
    List<Column> from = new ArrayList<>();
    List<Column> to = new ArrayList<>();
    for (Column stored : source.columns()) {
      Type known = request.known().getOrDefault(stored.name(), stored.type());
      Column column = CaseInsensitiveNames.respell(stored, known);
      from.add(column);
      to.add(
          column.withType(
              names.find(column.name()).map(request.known()::get).orElse(column.type())));
    }
    if (to.equals(from)) {
      return source.with(from, split -> split, identity);
    }
    for (int i = 0; i < from.size(); i++) {
      Type type = from.get(i).type();
      if (!prints(type, to.get(i).type()) && !parses(type, to.get(i).type())) {
        Compatibility.checkConvertible(type, to.get(i), source.name());
      }
    }
    List<String> keys = request.keys();
    Shape shape = () -> RowKeys.naming(from, keys, castRow(from, to));
    return source.with(to, split -> new ShapedSplit(split, shape), identity);
  }

  private static Converter castRow(List<Column> from, List<Column> to) {
    return Converter.inTurn(
        IntStream.range(0, from.size())
            .mapToObj(i -> cast(from.get(i).type(), to.get(i)))
            .toList());
  }

  private static boolean prints(Type from, Type to) {
    return PRINTABLE.contains(from.family()) && to.family() == Family.TEXT;
  }

  private static boolean parses(Type from, Type to) {
    return from.family() == Family.TEXT
        && to.family() != Family.TEXT
        && to.family() != Family.BYTES;
  }

  private static Converter cast(Type from, Column to) {
    Function<Object, @Nullable Object> change;
    if (prints(from, to.type())) {
      change =
          value -> value instanceof BigDecimal decimal ? decimal.toPlainString() : value.toString();
    } else if (parses(from, to.type())) {
      Function<String, ?> parser = TextValues.parser(to);
      change = value -> parser.apply((String) value);
    } else {
      return Converter.of(from, to);
    }
    ValueDecoder decoder = ValueDecoder.of(from);
    ValueEncoder encoder = ValueEncoder.of(to);
    return (in, out) -> {
      Object value = decoder.read(in);
      encoder.write(value == null ? null : change.apply(value), out);
    };
  }
}
