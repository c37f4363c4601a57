package io.lancebeam.core.sql;

import static io.lancebeam.core.sql.Types.BOOLEAN;
import static io.lancebeam.core.sql.Types.BYTES;
import static io.lancebeam.core.sql.Types.INT32;
import static io.lancebeam.core.sql.Types.INT64;
import static io.lancebeam.core.sql.Types.TEXT;

import com.google.common.base.CharMatcher;
import io.lancebeam.core.Errors;
import io.lancebeam.core.types.Kind.Family;
import io.lancebeam.core.types.Type;
import java.util.HexFormat;
import java.util.List;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;
import java.util.stream.IntStream;

/** The functions of text and bytes. */
final class TextFunctions {
  private static final String IS_ASCII = "strlen({0}) = length({0})";

  private TextFunctions() {}

  static void addTo(Functions all) {
    all.add("length char_length character_length", "s", INT32, "length({0})");
    all.add("length octet_length", "b", INT32, "octet_length({0})");
    all.add("bit_length", "b", INT32, "8 * octet_length({0})");
    for (String name : List.of("upper", "lower", "reverse")) {
      // DuckDB changes one character at a time, but the capital of ß is SS.
      all.add(
          name,
          "s",
          TEXT,
          "CASE WHEN %s THEN %s({0}) ELSE java_function('%s', {0}) END"
              .formatted(IS_ASCII, name, name));
    }
    all.add("initcap", "s", TEXT, "java_function('initcap', {0})");
    for (String name : List.of("btrim", "ltrim", "rtrim")) {
      all.add(name, "s", TEXT, name.replace("b", "") + "({0}, ' ')");
      all.add(name, "ss", TEXT, name.replace("b", "") + "({0}, {1})");
    }
    // A start before the first character counts as in SQL, and not from the end.
    all.add("substr substring", "si", TEXT, "substr({0}, CASE WHEN {1} < 1 THEN 1 ELSE {1} END)");
    all.add(
        "substr substring",
        "sii",
        TEXT,
        "CASE WHEN {2} < 0 AND {0} IS NOT NULL THEN %s WHEN {1} < 1 THEN substr({0}, 1, greatest({1} + {2} - 1, 0 * {2})) ELSE substr({0}, {1}, {2}) END"
            .formatted(DuckDb.failure("'the length of a substring must not be negative'")));
    all.add("overlay", "ssi", TEXT, "left({0}, {2} - 1) || {1} || substr({0}, {2} + length({1}))");
    all.add("overlay", "ssii", TEXT, "left({0}, {2} - 1) || {1} || substr({0}, {2} + {3})");
    all.add("left", "si", TEXT, "left({0}, {1})");
    all.add("right", "si", TEXT, "right({0}, {1})");
    for (String name : List.of("lpad", "rpad")) {
      all.add(name, "si", TEXT, name + "({0}, CAST({1} AS INTEGER), ' ')");
      all.add(name, "sis", TEXT, name + "({0}, CAST({1} AS INTEGER), {2})");
    }
    all.add("repeat", "si", TEXT, "repeat({0}, {1})");
    all.add("replace", "sss", TEXT, "replace({0}, {1}, {2})");
    all.add("translate", "sss", TEXT, "translate({0}, {1}, {2})");
    all.add("contains", "ss", BOOLEAN, "contains({0}, {1})");
    all.add("starts_with", "ss", BOOLEAN, "starts_with({0}, {1})");
    all.add("ends_with", "ss", BOOLEAN, "ends_with({0}, {1})");
    all.add("contains_tokens", "ss", BOOLEAN, "java_function('contains_tokens', {0}, {1})");
    all.add("strpos instr", "ss", INT32, "strpos({0}, {1})");
    all.add("levenshtein", "ss", INT32, "java_function('levenshtein', {0}, {1})");
    all.add(
        "split_part",
        "ssi",
        TEXT,
        "CASE WHEN {2} = 0 AND {0} || {1} IS NOT NULL THEN %s WHEN {1} = '' AND abs({2}) = 1 THEN {0} WHEN {1} = '' THEN left({0}, 0 * {2}) ELSE split_part({0}, {1}, {2}) END"
            .formatted(DuckDb.failure("'the field position must not be zero'")));
    all.add(
        "substr_index substring_index",
        "ssi",
        TEXT,
        "CASE WHEN {2} = 0 OR {1} = '' THEN left({0}, 0) WHEN {2} > 0 THEN array_to_string(string_split({0}, {1})[1:{2}], {1}) ELSE array_to_string(string_split({0}, {1})[{2}:], {1}) END");
    all.add(
        "find_in_set",
        "ss",
        INT32,
        "coalesce(list_position(string_split({1}, ','), {0}), 0 * length({0} || {1}))");
    all.add(
        "string_to_array string_to_list",
        "ss",
        Type.list(TEXT),
        "CASE WHEN {1} = '' THEN list_filter([{0}], lambda x: x <> '') ELSE string_split({0}, {1}) END");
    all.add("ascii", "s", INT32, "ascii({0})");
    all.add("chr", "i", TEXT, "chr(CAST({0} AS INTEGER))");
    all.add("to_hex", "i", TEXT, "lower(to_hex({0}))");
    all.add("concat", "a*", a -> Term.call(TEXT, "concat", texts(a)));
    all.add("concat_ws", "sa*", a -> Term.call(TEXT, "concat_ws", texts(a)));
    all.add("||", "aa", TextFunctions::concatenate);
    all.add("LIKE", "sss", a -> like(a.get(0), a.get(1), a.get(2)));
    all.add(
        "ILIKE",
        "sss",
        a ->
            like(
                Term.of(TEXT, "lower({0})", a.get(0)),
                Constants.foldIf(a.get(1), Term.of(TEXT, "lower({0})", a.get(1))),
                a.get(2)));
    addDigests(all);
    addPatterns(all);
  }

  private static List<Term> texts(List<Term> values) {
    return values.stream().map(value -> Casts.cast(value, TEXT, false)).toList();
  }

  private static Term concatenate(List<Term> both) {
    if (both.stream().anyMatch(term -> term.is(Family.LIST))) {
      String function =
          !both.get(0).is(Family.LIST)
              ? "array_prepend"
              : both.get(1).is(Family.LIST) ? "array_concat" : "array_append";
      return Functions.call(function, both);
    }
    boolean bytes = both.stream().allMatch(term -> term.is(Family.BYTES));
    return Term.cast(Term.join(bytes ? both : texts(both), " || "), bytes ? BYTES : TEXT);
  }

  private static Term like(Term text, Term pattern, Term escape) {
    String character = escape.text("the escape character");
    return pattern.value() instanceof String known && !known.contains(character)
        ? Term.condition("{0} LIKE {1}", text, pattern)
        : Term.condition("{0} LIKE {1} ESCAPE {2}", text, pattern, escape);
  }

  private static void addDigests(Functions all) {
    all.add("md5", "b", TEXT, "md5({0})");
    all.add("sha256", "b", BYTES, "unhex(sha256({0}))");
    for (String name : List.of("sha224", "sha384", "sha512")) {
      all.add(name, "b", BYTES, "unhex(java_function('digest', hex({0}), '" + name + "'))");
    }
    all.add("digest", "bs", BYTES, "unhex(java_function('digest', hex({0}), {1}))");
    all.add(
        "encode",
        "bs",
        a -> Term.of(TEXT, isHex(a.get(1)) ? "lower(hex({0}))" : "rtrim(base64({0}), '=')", a));
    all.add("decode", "ss", a -> decode(a.get(0), isHex(a.get(1))));
  }

  private static Term decode(Term text, boolean hex) {
    String odd = "bytes need two hexadecimal digits each";
    if (hex && text.value() instanceof String digits) {
      Errors.require(
          digits.length() % 2 == 0 && digits.chars().allMatch(HexFormat::isHexDigit), odd);
      return Constants.of(BYTES, digits);
    }
    return Term.of(
        BYTES,
        hex
            ? "CASE WHEN length({0}) % 2 = 1 THEN "
                + DuckDb.failure("'" + odd + "'")
                + " ELSE unhex({0}) END"
            : "from_base64({0} || repeat('=', (4 - length({0}) % 4) % 4))",
        text);
  }

  private static boolean isHex(Term encoding) {
    String name = encoding.text("the encoding");
    Errors.require(
        name.equals("hex") || name.equals("base64"), "the encoding must be 'hex' or 'base64'");
    return name.equals("hex");
  }

  private static void addPatterns(Functions all) {
    for (String flags : List.of("", "s")) {
      all.add("regexp_like", "ss" + flags, TextFunctions::matches);
      all.add("regexp_match", "ss" + flags, TextFunctions::groups);
      all.add(
          "regexp_replace",
          "sss" + flags,
          a ->
              Term.of(
                  TEXT,
                  "regexp_replace({0}, {1}, {2}" + (flags(a, 3).contains("g") ? ", 'g')" : ")"),
                  subject(a),
                  pattern(a.get(1), flags(a, 3).replace("g", "")),
                  JavaFunctions.call(TEXT, "replacement", a.get(2))));
    }
    all.add(
        "regexp_count",
        "ss",
        a ->
            Term.of(INT64, "len(regexp_extract_all({0}, {1}))", subject(a), pattern(a.get(1), "")));
  }

  private static String flags(List<Term> arguments, int place) {
    return arguments.size() > place
        ? arguments.get(place).text("the flags of a regular expression")
        : "";
  }

  private static Term flagged(Term pattern, String flags) {
    Errors.require(
        CharMatcher.anyOf("imsU").matchesAllOf(flags),
        "the flags of a regular expression are i, m, s and U");
    return flags.isEmpty()
        ? pattern
        : Constants.foldIf(
            pattern, Term.of(TEXT, "{0} || {1}", Term.of("(?" + flags + ")"), pattern));
  }

  private static Term pattern(Term given, String flags) {
    return JavaFunctions.call(TEXT, "pattern", flagged(given, flags));
  }

  /** SQL that tells whether DuckDB would miss a word boundary of the text. */
  private static String missesBoundary(Term pattern) {
    return pattern.value() instanceof String known
            && !known.contains("\\b")
            && !known.contains("\\B")
        ? "false"
        : "(contains({1}, '\\b') OR contains({1}, '\\B')) AND NOT " + IS_ASCII;
  }

  private static Term matches(List<Term> a) {
    return Term.of(
        BOOLEAN,
        "CASE WHEN "
            + missesBoundary(a.get(1))
            + " THEN CAST(java_function('matches', {0}, {1}) AS BOOLEAN) ELSE regexp_matches({0}, {2}) END",
        a.get(0),
        flagged(a.get(1), flags(a, 2)),
        pattern(a.get(1), flags(a, 2)));
  }

  private static Term subject(List<Term> a) {
    return Term.of(
        TEXT,
        "CASE WHEN %s THEN %s ELSE {0} END"
            .formatted(
                missesBoundary(a.get(1)),
                DuckDb.failure("'only regexp_like finds \\b in text that is not ASCII'")),
        a.get(0),
        a.get(1));
  }

  /** The groups of the first match, or the match itself if the pattern has none. */
  private static Term groups(List<Term> a) {
    Term pattern = pattern(a.get(1), flags(a, 2));
    int count;
    try {
      String text = a.get(1).text("the pattern of regexp_match");
      count = Pattern.compile(text.replace("(?P<", "(?<")).matcher("").groupCount();
    } catch (PatternSyntaxException e) {
      throw Errors.invalid(
          "its regular expression is malformed: %s", Errors.escape(e.getDescription()));
    }
    List<Term> groups =
        IntStream.rangeClosed(Math.min(1, count), count)
            .mapToObj(
                group ->
                    Term.of(TEXT, "regexp_extract({0}, {1}, " + group + ")", a.get(0), pattern))
            .toList();
    return Term.of(
            Type.list(TEXT),
            "CASE WHEN regexp_matches({0}, {1}) THEN [{2}] END",
            subject(a),
            pattern,
            new Term(Term.join(groups, ", "), TEXT))
        .from(new Term.Match());
  }
}
