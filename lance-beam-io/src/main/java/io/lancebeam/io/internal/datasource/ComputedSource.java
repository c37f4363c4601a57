package io.lancebeam.io.internal.datasource;

import com.google.common.collect.Maps;
import io.lancebeam.core.row.Split;
import io.lancebeam.core.source.CaseInsensitiveNames;
import io.lancebeam.core.source.OpenSource;
import io.lancebeam.core.source.Source;
import io.lancebeam.core.source.SourceRequest;
import io.lancebeam.core.sql.Expression;
import io.lancebeam.core.table.SqlText;
import io.lancebeam.core.types.Column;
import io.lancebeam.core.types.Kind;
import io.lancebeam.core.types.Type;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A source with a filter and computed columns. Each expression sees the columns as they are stored.
 */
record ComputedSource(SourceSpec stored, @Nullable SqlText filter, Map<String, SqlText> computed) {
  static String describe(Map<String, SqlText> computed) {
    return new TreeMap<>(Maps.transformValues(computed, SqlText::text)).toString();
  }

  OpenSource open(Source.Tables tables, SourceRequest wanted) {
    List<Column> all = stored.columns(tables);
    List<String> present = Column.names(all);
    CaseInsensitiveNames own = new CaseInsensitiveNames(computed.keySet());
    CaseInsensitiveNames known = new CaseInsensitiveNames(wanted.known().keySet());
    Set<String> inputs = namedIn(computed.values().stream(), all);
    // A column that only feeds an expression, such as an event's envelope, is not for the table.
    Predicate<Column> onlyInput =
        column ->
            inputs.contains(column.name())
                && known.alike(column.name()).isEmpty()
                && own.alike(column.name()).isEmpty()
                && (!wanted.takesImplicit().test(column.name())
                    || (column.type().kind() == Kind.STRUCT && !wanted.known().isEmpty()));
    List<String> names =
        !wanted.names().isEmpty()
            ? wanted.names()
            : Stream.concat(
                    all.stream()
                        .filter(onlyInput.negate())
                        .map(Column::name)
                        .filter(name -> !wanted.leavesOut(name)),
                    computed.keySet().stream()
                        .filter(name -> SourceRequest.spelling(name, present).isEmpty()))
                .map(name -> known.find(name).orElse(name))
                .toList();
    List<String> passed = names.stream().filter(name -> own.find(name).isEmpty()).toList();
    List<String> read =
        Stream.concat(
                passed.stream(),
                Stream.concat(inputs.stream(), namedIn(Stream.ofNullable(filter), all).stream())
                    .filter(name -> SourceRequest.spelling(name, passed).isEmpty()))
            .distinct()
            .toList();
    Map<String, Type> types = new HashMap<>(wanted.known());
    types.keySet().retainAll(passed);
    OpenSource source =
        stored.open(
            tables,
            new SourceRequest(
                read.isEmpty() ? present.subList(0, 1) : read,
                types,
                wanted.keys().stream().filter(passed::contains).toList(),
                wanted.conversions(),
                wanted.takesImplicit(),
                wanted.required().only(passed)));

    List<ComputedSplit.Output> outputs = new ArrayList<>();
    List<Column> columns = new ArrayList<>();
    for (String name : names) {
      SqlText sql = own.find(name).map(computed::get).orElse(null);
      Type target = wanted.known().get(name);
      Expression expression =
          sql == null ? null : Expression.value(sql.text(), source.columns(), tables.now(), target);
      outputs.add(new ComputedSplit.Output(passed.indexOf(name), expression));
      columns.add(
          expression == null
              ? source.columns().get(passed.indexOf(name))
              : Column.of(name, expression.type()));
    }
    Expression condition =
        filter == null ? null : Expression.filter(filter.text(), source.columns(), tables.now());
    return new OpenSource(
        source.name(),
        columns,
        source.splits().stream()
            .<Split>map(split -> new ComputedSplit(split, source.columns(), condition, outputs))
            .toList(),
        source.identity() + (filter == null ? "" : filter.text()) + describe(computed),
        source.notes(),
        Map.of());
  }

  private static Set<String> namedIn(Stream<SqlText> expressions, List<Column> columns) {
    return expressions
        .flatMap(sql -> Column.names(sql.columnsAmong(columns)).stream())
        .collect(Collectors.toCollection(TreeSet::new));
  }
}
