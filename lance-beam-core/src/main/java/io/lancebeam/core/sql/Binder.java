package io.lancebeam.core.sql;

import io.lancebeam.core.Errors;
import io.lancebeam.core.types.Column;
import io.lancebeam.core.types.Kind;
import io.lancebeam.core.types.Kind.Family;
import io.lancebeam.core.types.Type;
import io.lancebeam.core.types.Unit;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;

/** Resolves the names of a parse tree, and gives each part its type and its SQL for DuckDB. */
final class Binder {
  private final List<Column> columns;
  private final Instant now;
  private final boolean numbersMeetText;
  private final List<Column> inputs = new ArrayList<>();

  /** BETWEEN and CASE name their subject more than once. */
  private final IdentityHashMap<Node, Term> variables = new IdentityHashMap<>();

  /** How often a part was met that differs from row to row. */
  private int varying;

  private boolean usesNow;

  /**
   * Binds to these columns.
   *
   * @param numbersMeetText whether a number is compared with text as text, and not refused
   */
  Binder(List<Column> columns, Instant now, boolean numbersMeetText) {
    this.columns = columns;
    this.now = now;
    this.numbersMeetText = numbersMeetText;
  }

  /** The columns named so far. DuckDB knows them as c0, c1 and so on. */
  List<Column> inputs() {
    return List.copyOf(inputs);
  }

  boolean usesNow() {
    return usesNow;
  }

  Term bind(Node node) {
    if (node instanceof Node.Literal literal) {
      return literal.term();
    } else if (node instanceof Node.Name name) {
      return input(
          find(name, columns)
              .orElseThrow(
                  () ->
                      Errors.invalid(
                          "there is no column %s. Put text in single quotes, and unusual column names in double quotes or backticks, in their exact letter case",
                          Errors.quote(name.text()))));
    }
    Term known = variables.get(node);
    if (known != null) {
      varying++;
      return known;
    }
    int before = varying;
    Term term = call((Node.Call) node);
    if (varying == before) {
      return Constants.fold(term);
    }
    variables.put(node, term);
    return term;
  }

  /** A name in quotes is exact. Any other may also be in another letter case, if that is clear. */
  private static Optional<Column> find(Node.Name name, List<Column> among) {
    Optional<Column> exact = Column.find(among, name.text());
    if (exact.isPresent() || name.quoted()) {
      return exact;
    }
    List<Column> alike =
        among.stream().filter(column -> column.name().equalsIgnoreCase(name.text())).toList();
    return alike.size() == 1
        ? Optional.of(alike.get(0))
        : Column.find(among, name.text().toLowerCase(Locale.ROOT));
  }

  private Term input(Column column) {
    varying++;
    if (!inputs.contains(column)) {
      inputs.add(column);
    }
    Type type = Types.computed(column.type());
    String name = "c" + inputs.indexOf(column);
    boolean converted =
        column.type().contains(part -> part.kind() == Kind.FIXED_LIST || part.kind() == Kind.NULL);
    return (converted ? Term.cast(name, type) : new Term(name, type))
        .from(new Term.Path(List.of(column.name()), column.type()));
  }

  private Term call(Node.Call call) {
    List<Node> nodes = call.arguments();
    String name = call.name();
    if (name.equals(".")) {
      Node.Name field = (Node.Name) nodes.get(1);
      Optional<Column> qualified =
          nodes.get(0) instanceof Node.Name first
              ? Column.find(columns, first.text().toLowerCase(Locale.ROOT) + "." + field.text())
              : Optional.empty();
      return qualified.map(this::input).orElseGet(() -> field(bind(nodes.get(0)), field));
    } else if (name.equals("CAST")) {
      Node.Cast cast = (Node.Cast) nodes.get(1);
      return cast(withoutMonths(bind(nodes.get(0))), cast.type(), cast.lenient());
    }
    List<Term> terms = new ArrayList<>();
    for (Node node : nodes) {
      terms.add(name.equals("+") || name.equals("-") ? bind(node) : withoutMonths(bind(node)));
    }
    return switch (name) {
      case "AND", "OR" -> Conditions.junction(name, terms);
      case "NOT" -> Conditions.not(terms.get(0));
      case "IS NULL" -> Conditions.isNull(terms.get(0));
      case "IS TRUE" -> Conditions.isTrue(terms.get(0));
      case "=", "<>", "<", "<=", ">", ">=", "<=>" -> {
        List<Term> sides = compared(terms);
        yield Conditions.compare(name, sides.get(0), sides.get(1));
      }
      case "IN" -> {
        List<Term> all = compared(terms);
        yield Conditions.in(all.get(0), all.subList(1, all.size()));
      }
      case "+", "-", "*", "/", "%", "&", "|", "^", "<<", ">>" ->
          terms.size() == 2
              ? Arithmetic.apply(name, terms.get(0), terms.get(1))
              : Arithmetic.unary(name, terms.get(0));
      case "CASE" -> GeneralFunctions.caseWhen(terms);
      case "[]" ->
          terms.get(0).is(Family.STRUCT)
              ? field(terms.get(0), new Node.Name(terms.get(1).text("a field's name"), true))
              : Functions.call("array_element", terms);
      case "now", "current_timestamp", "localtimestamp" -> clock(name, terms);
      case "current_date", "today", "current_time" -> clock(name, terms);
      default -> {
        varying += name.equals("random") || name.equals("uuid") ? 1 : 0;
        yield Functions.call(name, terms);
      }
    };
  }

  static Term withoutMonths(Term term) {
    Errors.require(
        !Interval.hasMonths(term),
        "months and years can only be added to a date or a timestamp, or subtracted from one");
    return term;
  }

  private static Term cast(Term term, Type type, boolean lenient) {
    // A plain timestamp keeps the digits that the value has, and a date far off stays in range.
    boolean plain = type.family() == Family.TIMESTAMP && type.unit() == Unit.NS;
    boolean coarse =
        term.is(Family.DATE) || (term.is(Family.TIMESTAMP) && term.type().unit() != Unit.NS);
    Term result = Casts.cast(term, plain && coarse ? Times.withUnit(type, Unit.US) : type, lenient);
    // The user has now chosen a number's type, and how it is rounded.
    return result.is(Family.TIMESTAMP)
        ? result
        : result
            .adapting(false)
            .from(type.kind() == Kind.FIXED_LIST ? new Term.Stored(type) : null);
  }

  private List<Term> compared(List<Term> terms) {
    boolean mixed =
        numbersMeetText
            && terms.stream().anyMatch(term -> term.is(Family.TEXT))
            && terms.stream().anyMatch(term -> term.type().isNumber());
    return mixed ? terms.stream().map(term -> Casts.cast(term, Types.TEXT, false)).toList() : terms;
  }

  private Term clock(String function, List<Term> arguments) {
    Errors.require(
        arguments.isEmpty(), "the function %s takes no arguments", Errors.quote(function));
    usesNow = true;
    Term time =
        Term.exact(
            Type.timestamp(Unit.US, "UTC"), BigDecimal.valueOf(Calendar.ticks(now, Unit.US)));
    return switch (function) {
      case "current_date", "today" -> Casts.cast(time, Types.DATE, false);
      case "current_time" -> Casts.cast(time, Type.temporal(Kind.TIME, Unit.US), false);
      case "localtimestamp" -> Casts.cast(time, Type.timestamp(Unit.US, ""), false);
      default -> time;
    };
  }

  private static Term field(Term struct, Node.Name name) {
    Errors.require(
        struct.is(Family.STRUCT),
        "a value of type %s has no fields. Put a column name with a dot in double quotes or backticks",
        struct.type());
    List<Column> fields = struct.type().children();
    Column field =
        find(name, fields)
            .orElseThrow(
                () ->
                    Errors.invalid(
                        "the struct has no field %s. Its fields are %s",
                        Errors.quote(name.text()), Errors.quote(Column.names(fields))));
    int place = fields.indexOf(field);
    return Casts.field(struct, place)
        .from(
            struct.origin() instanceof Term.Path path
                ? new Term.Path(
                    Stream.concat(path.names().stream(), Stream.of(field.name())).toList(),
                    path.stored().children().get(place).type())
                : null);
  }
}
