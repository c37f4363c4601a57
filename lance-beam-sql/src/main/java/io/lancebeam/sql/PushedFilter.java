package io.lancebeam.sql;

import static java.util.Objects.requireNonNull;

import io.lancebeam.core.table.Addresses;
import io.lancebeam.core.types.Column;
import io.lancebeam.core.types.Kind;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.apache.beam.sdk.extensions.sql.impl.planner.BeamRelDataTypeSystem;
import org.apache.beam.sdk.extensions.sql.meta.BeamSqlTableFilter;
import org.apache.beam.vendor.calcite.v1_40_0.org.apache.calcite.jdbc.JavaTypeFactoryImpl;
import org.apache.beam.vendor.calcite.v1_40_0.org.apache.calcite.rex.RexBuilder;
import org.apache.beam.vendor.calcite.v1_40_0.org.apache.calcite.rex.RexCall;
import org.apache.beam.vendor.calcite.v1_40_0.org.apache.calcite.rex.RexInputRef;
import org.apache.beam.vendor.calcite.v1_40_0.org.apache.calcite.rex.RexLiteral;
import org.apache.beam.vendor.calcite.v1_40_0.org.apache.calcite.rex.RexNode;
import org.apache.beam.vendor.calcite.v1_40_0.org.apache.calcite.rex.RexUtil;
import org.apache.beam.vendor.calcite.v1_40_0.org.apache.calcite.sql.SqlKind;

/**
 * The conjuncts of a query's filter that the scan evaluates: comparisons of a column with a
 * literal, where both dialects agree.
 */
final class PushedFilter implements BeamSqlTableFilter {
  private static final Set<Kind.Family> COMPARED =
      EnumSet.of(
          Kind.Family.INTEGER,
          Kind.Family.DECIMAL,
          Kind.Family.TEXT,
          Kind.Family.BOOLEAN,
          Kind.Family.DATE);
  private static final RexBuilder BUILDER =
      new RexBuilder(new JavaTypeFactoryImpl(BeamRelDataTypeSystem.INSTANCE));

  private final List<Column> columns;
  private final List<String> pushed = new ArrayList<>();
  private final List<RexNode> others = new ArrayList<>();

  PushedFilter(List<RexNode> conjuncts, List<Column> columns) {
    this.columns = columns;
    for (RexNode node : conjuncts) {
      print(RexUtil.expandSearch(BUILDER, null, node))
          .ifPresentOrElse(pushed::add, () -> others.add(node));
    }
  }

  String sql() {
    return String.join(" AND ", pushed);
  }

  @Override
  public List<RexNode> getNotSupported() {
    return others;
  }

  @Override
  public int numSupported() {
    return pushed.size();
  }

  /** Beam tells two plans apart by this text. */
  @Override
  public String toString() {
    return "pushed: " + sql() + ", others: " + others;
  }

  private Optional<String> print(RexNode node) {
    if (!(node instanceof RexCall call)) {
      return name(node);
    }
    List<RexNode> operands = call.getOperands();
    String operator = call.getOperator().getName();
    return switch (call.getKind()) {
      case AND, OR -> {
        List<String> parts = operands.stream().flatMap(operand -> print(operand).stream()).toList();
        yield Optional.of("(" + String.join(" " + operator + " ", parts) + ")")
            .filter(any -> parts.size() == operands.size());
      }
      case NOT -> print(operands.get(0)).map(inner -> "(NOT " + inner + ")");
      case IS_NULL, IS_NOT_NULL ->
          name(operands.get(0)).map(name -> "(" + name + " " + operator + ")");
      case EQUALS,
          NOT_EQUALS,
          LESS_THAN,
          LESS_THAN_OR_EQUAL,
          GREATER_THAN,
          GREATER_THAN_OR_EQUAL -> {
        boolean equality = call.isA(List.of(SqlKind.EQUALS, SqlKind.NOT_EQUALS));
        yield column(operands.get(0))
            .flatMap(column -> literal(operands.get(1), column, equality))
            .map(
                value ->
                    "(" + name(operands.get(0)).orElseThrow() + " " + operator + " " + value + ")");
      }
      default -> Optional.empty();
    };
  }

  private Optional<Column> column(RexNode node) {
    return Optional.ofNullable(
            node instanceof RexInputRef input ? columns.get(input.getIndex()) : null)
        .filter(
            column ->
                COMPARED.contains(column.type().family())
                    && column.type().kind() != Kind.JSON
                    && !Addresses.isAddressField(column.name()));
  }

  private Optional<String> name(RexNode node) {
    return column(node).map(column -> "`" + column.name() + "`");
  }

  /**
   * Texts are only compared for equality, since Beam orders them by UTF-16 and the scan by UTF-8.
   */
  private static Optional<String> literal(RexNode node, Column column, boolean equality) {
    if (!(node instanceof RexLiteral literal) || literal.isNull()) {
      return Optional.empty();
    }
    Kind.Family family = column.type().family();
    return Optional.ofNullable(
        switch (literal.getTypeName()) {
          case DECIMAL ->
              column.type().isNumber()
                  ? requireNonNull(literal.getValueAs(BigDecimal.class)).toPlainString()
                  : null;
          case CHAR ->
              family == Kind.Family.TEXT && equality
                  ? "'" + requireNonNull(literal.getValueAs(String.class)).replace("'", "''") + "'"
                  : null;
          case BOOLEAN -> family == Kind.Family.BOOLEAN ? String.valueOf(literal.getValue()) : null;
          case DATE ->
              family == Kind.Family.DATE
                  ? "DATE '"
                      + LocalDate.ofEpochDay(requireNonNull(literal.getValueAs(Integer.class)))
                      + "'"
                  : null;
          default -> null;
        });
  }
}
