package io.lancebeam.sql;

import io.lancebeam.core.Errors;
import io.lancebeam.core.job.PipelineContext;
import io.lancebeam.core.table.Addresses;
import io.lancebeam.core.table.TableState;
import io.lancebeam.core.types.Column;
import io.lancebeam.core.types.Kind;
import io.lancebeam.io.LanceIO;
import io.lancebeam.io.LanceTable;
import java.io.Serializable;
import java.util.List;
import java.util.stream.Stream;
import org.apache.beam.sdk.extensions.sql.impl.BeamTableStatistics;
import org.apache.beam.sdk.extensions.sql.impl.utils.CalciteUtils;
import org.apache.beam.sdk.extensions.sql.meta.BaseBeamTable;
import org.apache.beam.sdk.extensions.sql.meta.BeamSqlTableFilter;
import org.apache.beam.sdk.extensions.sql.meta.ProjectSupport;
import org.apache.beam.sdk.options.PipelineOptions;
import org.apache.beam.sdk.schemas.Schema;
import org.apache.beam.sdk.values.PBegin;
import org.apache.beam.sdk.values.PCollection;
import org.apache.beam.sdk.values.POutput;
import org.apache.beam.sdk.values.Row;
import org.apache.beam.vendor.calcite.v1_40_0.org.apache.calcite.rex.RexNode;

/** A Lance table that Beam SQL reads and inserts into. */
final class LanceSqlTable extends BaseBeamTable implements Serializable {
  private static final long serialVersionUID = 1L;
  private final LanceTable table;
  private final List<Column> columns;
  private final long rows;

  private LanceSqlTable(LanceTable table, List<Column> columns, long rows) {
    this.table = table;
    this.columns = columns;
    this.rows = rows;
  }

  /** The table with its declared columns, or with none declared all. */
  static LanceSqlTable of(LanceTable table, Schema declared) {
    TableState state = PipelineContext.standalone().read(table.name());
    List<Column> all =
        Stream.concat(
                state.columns().stream(), Stream.of(Addresses.ROW_ADDRESS, Addresses.FRAGMENT_ID))
            .toList();
    List<Column> chosen =
        declared.getFieldCount() == 0
            ? state.columns()
            : Column.select(all, declared.getFieldNames(), state.table().toString());
    for (Column column : chosen) {
      Errors.require(
          !column.type().contains(type -> type.kind() == Kind.STRUCT),
          "Column %s of %s holds a struct, which Beam SQL takes apart and does not put together again. Declare the table with its other columns.",
          Errors.quote(column.name()),
          state.table());
    }
    for (int i = 0; i < declared.getFieldCount(); i++) {
      Schema.FieldType type = SqlValues.typeOf(chosen.get(i));
      Errors.require(
          declared.getField(i).getType().getTypeName() == type.getTypeName(),
          "Column %s of %s is %s, which Beam SQL holds exactly as %s. Declare it so.",
          Errors.quote(chosen.get(i).name()),
          state.table(),
          chosen.get(i).type(),
          CalciteUtils.toSqlTypeName(type));
    }
    return new LanceSqlTable(table, chosen, state.rows());
  }

  @Override
  public Schema getSchema() {
    return SqlValues.schemaOf(columns);
  }

  @Override
  public PCollection.IsBounded isBounded() {
    return PCollection.IsBounded.BOUNDED;
  }

  @Override
  public BeamTableStatistics getTableStatistics(PipelineOptions options) {
    return BeamTableStatistics.createBoundedTableStatistics((double) rows);
  }

  @Override
  public ProjectSupport supportsProjects() {
    return ProjectSupport.WITH_FIELD_REORDERING;
  }

  @Override
  public BeamSqlTableFilter constructFilter(List<RexNode> conjuncts) {
    return new PushedFilter(conjuncts, columns);
  }

  @Override
  public PCollection<Row> buildIOReader(PBegin begin) {
    return buildIOReader(begin, constructFilter(List.of()), List.of());
  }

  @Override
  public PCollection<Row> buildIOReader(
      PBegin begin, BeamSqlTableFilter filter, List<String> names) {
    List<Column> wanted =
        names.isEmpty() ? columns : Column.select(columns, names, table.toString());
    List<Column> stored =
        wanted.stream().filter(column -> !Addresses.isAddressField(column.name())).toList();
    LanceIO.Read read =
        (stored.size() < wanted.size() ? LanceIO.readWithRowAddress(table) : LanceIO.read(table))
            .withColumns(Column.names(stored).toArray(String[]::new));
    String[] blobs =
        stored.stream()
            .filter(column -> column.type().kind() == Kind.BLOB)
            .map(Column::name)
            .toArray(String[]::new);
    read = blobs.length == 0 ? read : read.withBlobBytes(blobs);
    read =
        filter instanceof PushedFilter pushed && pushed.numSupported() > 0
            ? read.withFilter(pushed.sql())
            : read;
    return SqlValues.toSql(begin.apply("ReadLance", read), wanted);
  }

  @Override
  public POutput buildIOWriter(PCollection<Row> input) {
    List<Column> stored =
        columns.stream().filter(column -> !Addresses.isAddressField(column.name())).toList();
    return SqlValues.fromSql(input, stored)
        .apply("WriteLance", LanceIO.write(table).withMode(LanceIO.WriteMode.APPEND));
  }
}
