package io.lancebeam.core.sql;

import static io.lancebeam.core.sql.Types.BOOLEAN;
import static io.lancebeam.core.sql.Types.FLOAT64;
import static io.lancebeam.core.sql.Types.INT64;
import static io.lancebeam.core.sql.Types.TEXT;

import com.google.common.base.CharMatcher;
import io.lancebeam.core.Errors;
import io.lancebeam.core.types.Column;
import io.lancebeam.core.types.Kind.Family;
import io.lancebeam.core.types.Type;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/** The functions of lists, structs, maps and JSON. */
final class NestedFunctions {
  private NestedFunctions() {}

  static void addTo(Functions all) {
    addLists(all);
    all.add("named_struct", "sa*", NestedFunctions::struct);
    all.add("ROW", "a*", NestedFunctions::row);
    all.add("cardinality", "m", INT64, "cardinality({0})");
    all.add("map_keys", "m", a -> Term.of(Type.list(child(a.get(0), 0)), "map_keys({0})", a));
    all.add("map_values", "m", a -> Term.of(Type.list(child(a.get(0), 1)), "map_values({0})", a));
    all.add("array_element", "ma", NestedFunctions::lookUp);
    all.add("map_extract element_at", "ma", a -> list(List.of(lookUp(a))));
    addJson(all);
  }

  private static Type child(Term term, int place) {
    return term.type().children().get(place).type();
  }

  private static void addLists(Functions all) {
    all.add("make_array make_list", "", NestedFunctions::list);
    all.add("make_array make_list", "a*", NestedFunctions::list);
    all.add("array_length", "l", INT64, "len({0})");
    all.add("array_length", "li", INT64, "array_length({0}, {1})");
    all.add(
        "cardinality", "l", a -> Term.of(INT64, "len({0})", flatten(a.get(0), Integer.MAX_VALUE)));
    all.add("flatten", "l", a -> flatten(a.get(0), 1));
    all.add("empty array_empty", "l", BOOLEAN, "len({0}) = 0");
    all.add("array_element array_extract", "li", a -> element("list_extract({0}, {1})", a));
    all.add("array_max", "l", a -> element("list_max({0})", a));
    all.add("array_min", "l", a -> element("list_min({0})", a));
    all.add("array_slice", "lii", a -> same("list_slice({0}, {1}, {2})", a));
    all.add("array_reverse", "l", a -> same("list_reverse({0})", a));
    all.add("array_sort", "l", a -> same("list_sort({0}, 'ASC', 'NULLS FIRST')", a));
    all.add(
        "array_distinct",
        "l",
        a -> same("list_filter({0}, lambda y, i: list_position({0}, y) = i)", a));
    all.add(
        "array_has array_contains",
        "la",
        a -> Term.of(BOOLEAN, "list_contains({0}, {1})", withItem(a)));
    all.add(
        "array_position array_indexof",
        "la",
        a -> Term.of(INT64, "list_position({0}, {1})", withItem(a)));
    all.add("array_append array_push_back", "la", a -> same("list_append({0}, {1})", withItem(a)));
    all.add(
        "array_prepend array_push_front",
        "al",
        a -> same("list_prepend({1}, {0})", withItem(List.of(a.get(1), a.get(0)))));
    all.add(
        "array_remove",
        "la",
        a ->
            same(
                "list_filter({0}, lambda y, i: i IS DISTINCT FROM list_position({0}, {1}))",
                withItem(a)));
    all.add(
        "array_remove_all",
        "la",
        a -> same("list_filter({0}, lambda y: y IS DISTINCT FROM {1})", withItem(a)));
    // In Lance, a NULL in one list is found in another that has one too.
    all.add(
        "array_has_any arrays_overlap",
        "ll",
        a ->
            both(
                "list_has_any({0}, {1}) OR (len({0}) > list_count({0}) AND len({1}) > list_count({1}))",
                a));
    all.add(
        "array_has_all",
        "ll",
        a ->
            both(
                "CASE WHEN len({1}) > list_count({1}) AND len({0}) = list_count({0}) THEN false ELSE list_has_all({0}, {1}) END",
                a));
    all.add(
        "array_concat array_cat",
        "l*",
        a -> {
          List<Term> lists = Casts.unify(a, "array_concat");
          return Term.call(lists.get(0).type(), "list_concat", lists);
        });
    all.add(
        "array_to_string array_join",
        "Ss",
        TEXT,
        "CASE WHEN list_count({0}) = 0 THEN '' ELSE array_to_string({0}, {1}) END");
    all.add("array_distance", "FF", FLOAT64, "list_distance({0}, {1})");
  }

  private static Term list(List<Term> given) {
    List<Term> items = Casts.unify(given, "a list");
    Term first = items.isEmpty() ? Term.NULL : items.get(0);
    return Term.cast("[" + Term.join(items, ", ") + "]", Type.list(first.type()))
        .adapting(first.adapts());
  }

  private static Term flatten(Term list, int levels) {
    return levels > 0 && child(list, 0).family() == Family.LIST
        ? flatten(Term.of(child(list, 0), "flatten({0})", list), levels - 1)
        : list;
  }

  private static Term element(String template, List<Term> arguments) {
    return Term.of(child(arguments.get(0), 0), template, arguments)
        .adapting(arguments.get(0).adapts());
  }

  private static Term same(String template, List<Term> arguments) {
    return Term.of(arguments.get(0).type(), template, arguments)
        .adapting(arguments.get(0).adapts());
  }

  private static Term both(String template, List<Term> lists) {
    return Term.of(BOOLEAN, template, Casts.unify(lists, "a comparison of lists"));
  }

  /** A list and a value, with one type for the value and the elements. */
  private static List<Term> withItem(List<Term> arguments) {
    Term list = arguments.get(0);
    Term item = arguments.get(1);
    Type type = Casts.common(Casts.element(list), item, "a function of a list and a value");
    return List.of(
        Casts.convert(list, Type.list(type)).adapting(list.adapts() && Casts.isAdaptable(item)),
        Casts.convert(item, type));
  }

  private static Term lookUp(List<Term> arguments) {
    Term map = arguments.get(0);
    Term place =
        Functions.call("array_position", Functions.call("map_keys", map), arguments.get(1));
    return Functions.call("array_element", Functions.call("map_values", map), place);
  }

  private static Term row(List<Term> values) {
    return struct(
        IntStream.range(0, 2 * values.size())
            .mapToObj(i -> i % 2 == 0 ? Term.of("c" + i / 2) : values.get(i / 2))
            .toList());
  }

  /** Takes names and values in turn. */
  private static Term struct(List<Term> arguments) {
    Errors.require(arguments.size() % 2 == 0, "each field of a struct needs a name and a value");
    List<Column> fields = new ArrayList<>();
    List<Term> values = new ArrayList<>();
    for (int i = 0; i < arguments.size(); i += 2) {
      String name = arguments.get(i).text("a field's name");
      Errors.require(
          Column.find(fields, name).isEmpty(), "the struct has two fields %s", Errors.quote(name));
      Term value = arguments.get(i + 1);
      values.add(value);
      fields.add(Column.of(name, value.type()));
    }
    Predicate<Type> chosen =
        type ->
            (type.isNumber() && type.family() != Family.INTEGER)
                || type.family() == Family.TIMESTAMP;
    return Casts.struct(Type.struct(fields), values)
        .adapting(
            values.stream().allMatch(value -> value.adapts() || !value.type().contains(chosen)));
  }

  private static void addJson(Functions all) {
    all.add("json_extract", "sp", TEXT, "json_extract({0}, {1})");
    all.add("json_exists", "sp", BOOLEAN, "json_exists({0}, {1})");
    all.add(
        "json_array_length",
        "sp",
        INT64,
        "CASE WHEN json_type({0}, {1}) = 'ARRAY' THEN json_array_length({0}, {1}) END");
    String contains =
        "list_has_any(list_transform(json_extract({0}, {1}), lambda x: coalesce(CAST(x AS VARCHAR), 'null')), [{2}, CAST(to_json({2}) AS VARCHAR)])";
    all.add(
        "json_array_contains",
        "sps",
        a -> Term.of(BOOLEAN, contains, a.get(0), Term.of(a.get(1).value() + "[*]"), a.get(2)));
    // A key names a field of an object or a place in an array, as a JSON pointer does.
    String at = "({0}, '/' || replace(replace({1}, '~', '~0'), '/', '~1'))";
    String text = "json_extract_string" + at;
    String kind = "CASE json_type" + at;
    String truth = " WHEN 'BOOLEAN' THEN CAST(" + text + " = 'true' AS INTEGER)";
    // DuckDB would read ' 3' and '1_0' as numbers.
    String number =
        " ELSE TRY_CAST(CASE WHEN NOT regexp_matches(%1$s, '[\\s_xXbB]') THEN %1$s END AS "
            .formatted(text);
    all.add("json_get", "ss", TEXT, "json_extract" + at);
    all.add(
        "json_get_string",
        "ss",
        TEXT,
        kind + " WHEN 'OBJECT' THEN NULL WHEN 'ARRAY' THEN NULL ELSE " + text + " END");
    all.add("json_get_int", "ss", INT64, kind + truth + number + "BIGINT) END");
    all.add("json_get_float", "ss", FLOAT64, kind + truth + number + "DOUBLE) END");
    all.add(
        "json_get_bool",
        "ss",
        BOOLEAN,
        "CASE WHEN lower(%1$s) IN ('true', 'yes') THEN true WHEN lower(%1$s) IN ('false', 'no') THEN false WHEN json_type%2$s <> 'VARCHAR' THEN TRY_CAST(%1$s AS DOUBLE) <> 0 END"
            .formatted(text, at));
  }

  static Term jsonPath(Term given) {
    String path = given.text("a JSON path").replace("[\"", ".\"").replace("\"]", "\"");
    Errors.require(
        CharMatcher.anyOf("*?#").matchesNoneOf(path)
            && !path.contains("..")
            && !path.contains("[-"),
        "the JSON path %s must lead to one value, as '$.a.b[0]' does",
        Errors.quote(path));
    return Term.of(
        path.startsWith("$")
            ? path
            : (path.startsWith("[") || path.startsWith(".") ? "$" : "$.") + path);
  }
}
