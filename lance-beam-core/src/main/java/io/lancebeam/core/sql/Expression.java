package io.lancebeam.core.sql;

import io.lancebeam.core.Errors;
import io.lancebeam.core.InvalidInput;
import io.lancebeam.core.types.Column;
import io.lancebeam.core.types.Kind;
import io.lancebeam.core.types.Kind.Family;
import io.lancebeam.core.types.Type;
import java.io.Serializable;
import java.time.Instant;
import java.time.temporal.ChronoField;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.dictionary.DictionaryProvider;
import org.jspecify.annotations.Nullable;

/**
 * A SQL expression that is bound to its columns, and ready to be evaluated on Arrow vectors. It is
 * immutable, and any thread may evaluate it.
 *
 * <p>A mistake in the text is refused when it is bound. A column that is named {@code a.b} can be
 * written as {@code a.b}, which gives merges their qualifiers.
 *
 * @param text the expression as the user wrote it
 * @param inputs the columns that it names, in the order in which {@link #evaluate} takes them
 * @param type the type of its values
 * @param hints for a filter, tests that all its rows pass
 * @param usesNow whether its values depend on the time that it was bound with
 * @param sql the text for DuckDB, which gives values of the type {@code computed}
 */
public record Expression(
    String text,
    List<Column> inputs,
    Type type,
    List<Hint> hints,
    boolean usesNow,
    String sql,
    Type computed)
    implements Serializable {

  /** The last release gave quotients at least so many digits, and users have such columns. */
  private static final int MIN_QUOTIENT_SCALE = 4;

  /** Arrow cannot pass a type that is much deeper. */
  private static final int MAX_TYPE_DEPTH = 30;

  /**
   * Binds an expression whose values go into a column.
   *
   * @param target that column's type, or null for a new column. Literals and {@code now()} take it
   *     on, but the result may still have another type, which the caller converts or refuses
   */
  public static Expression value(
      String text, List<Column> columns, Instant now, @Nullable Type target) {
    long tick = target != null && Times.hasUnit(target) ? target.unit().nanos() : 1;
    Binder binder =
        new Binder(columns, now.minusNanos(now.getLong(ChronoField.NANO_OF_SECOND) % tick), false);
    return bind(
        text, binder, term -> assigned(Binder.withoutMonths(term), target, binder.usesNow()));
  }

  /** Binds a condition. Its result is true where the condition is, and elsewhere false or NULL. */
  public static Expression filter(String text, List<Column> columns, Instant now) {
    return bind(
        text,
        new Binder(columns, now, false),
        term -> {
          Term test = condition(term);
          return new Term(test.isTrue(), Types.BOOLEAN).from(Conditions.withHint(test).origin());
        });
  }

  /**
   * Binds a check. Its result is true where the check is broken, which NULL does not do.
   *
   * @param stored whether a table has it already. An earlier release compared a number with text as
   *     text, and such a check keeps that meaning
   */
  public static Expression violation(
      String text, List<Column> columns, Instant now, boolean stored) {
    return bind(
        text,
        new Binder(columns, now, stored),
        term -> new Term(condition(term).isFalse(), Types.BOOLEAN));
  }

  private static Expression bind(String text, Binder binder, UnaryOperator<Term> finish) {
    Node tree = Syntax.parse(text);
    try {
      Term term = finish.apply(binder.bind(tree));
      Type computed = Types.vector(term.type());
      // A blob is copied as plain bytes.
      Type type = term.stored().filter(kept -> kept.kind() != Kind.BLOB).orElse(storable(computed));
      Errors.require(
          Types.depth(type) <= MAX_TYPE_DEPTH, "its lists and structs are nested too deeply");
      String sql = Term.cast(term.sql(), term.type()).sql();
      DuckDb.check(sql, binder.inputs());
      List<Hint> hints = Hint.conjuncts(Conditions.hint(term));
      return new Expression(text, binder.inputs(), type, hints, binder.usesNow(), sql, computed);
    } catch (InvalidInput e) {
      throw failure(text, e);
    }
  }

  private static Term condition(Term term) {
    Errors.require(
        term.is(Family.BOOLEAN) || term.is(Family.NULL) || term.origin() instanceof Term.Match,
        "it is not a condition, since it gives %s and not a boolean. Compare the value with something, as in x > 0",
        term.type());
    return Conditions.operand(term, "a filter");
  }

  /** Gives the parts of a result that have no type of the user's choosing that of the target. */
  private static Term assigned(Term term, @Nullable Type target, boolean usesNow) {
    if (term.origin() instanceof Term.Path) {
      return term;
    } else if (target == null) {
      return term.adapts() ? Casts.convert(term, withFloats(term.type(), term.type(), true)) : term;
    } else if (Casts.takesLiteral(new Term("", target), term)) {
      return assigned(Casts.literal(term, Types.computed(target)), target, false);
    } else if (term.is(Family.TIMESTAMP)
        && target.family() == Family.TIMESTAMP
        && (usesNow
            || term.adapts()
            || term.value() != null
            || term.origin() instanceof Term.Parsed)) {
      return Times.inZone(term, target.zone());
    } else if (term.origin() instanceof Term.Inexact
        && target.family() == Family.DECIMAL
        && target.scale() >= MIN_QUOTIENT_SCALE) {
      return Arithmetic.round("round", term, Term.of(target.scale()));
    }
    return Casts.convert(term, withFloats(term.type(), target, false));
  }

  /** The type with float64 for each decimal, or only for those that go into a float. */
  private static Type withFloats(Type type, Type target, boolean all) {
    if (type.family() == Family.DECIMAL) {
      return all || target.family() == Family.FLOAT ? Types.FLOAT64 : type;
    } else if (type.family() == Family.LIST && target.family() == Family.LIST) {
      return Type.list(withFloats(type.element().type(), target.element().type(), all));
    } else if (type.family() == Family.STRUCT && target.family() == Family.STRUCT) {
      List<Column> fields = new ArrayList<>();
      for (Column field : type.children()) {
        Type into = Column.find(target.children(), field.name()).orElse(field).type();
        fields.add(field.withType(withFloats(field.type(), into, all)));
      }
      return Type.struct(fields);
    }
    return type;
  }

  /** DuckDB gives every time in eight bytes, which Arrow allows only for the finer units. */
  private static Type storable(Type type) {
    return type.family() == Family.TIME
        ? Types.computed(type)
        : Types.withChildren(type, Expression::storable);
  }

  private static InvalidInput failure(String text, InvalidInput reason) {
    String message = String.valueOf(reason.getMessage());
    InvalidInput failure =
        Errors.invalid(
            "Cannot evaluate %s: %s%s",
            Errors.quote(text), message, message.endsWith(".") ? "" : ".");
    failure.initCause(reason.getCause());
    return failure;
  }

  /**
   * Evaluates it on a batch.
   *
   * @param vectors one for each of the {@link #inputs}, which stay the caller's
   * @return a new vector of the {@link #type}, which the caller closes
   * @throws InvalidInput if it fails on any row. A smaller batch tells which
   */
  public FieldVector evaluate(
      List<FieldVector> vectors,
      int rows,
      DictionaryProvider dictionaries,
      BufferAllocator allocator) {
    try {
      return new Vectors(rows, dictionaries, allocator)
          .evaluate(sql, inputs, vectors, computed, type);
    } catch (InvalidInput e) {
      throw failure(text, e);
    }
  }
}
