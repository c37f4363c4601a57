package io.lancebeam.evolve.internal.alter;

import static java.util.Objects.requireNonNull;

import io.lancebeam.core.Errors;
import io.lancebeam.core.commit.AlterSchema;
import io.lancebeam.core.lance.Schemas;
import io.lancebeam.core.table.Check;
import io.lancebeam.core.table.Constraints;
import io.lancebeam.core.table.Format;
import io.lancebeam.core.table.FragmentState;
import io.lancebeam.core.table.SchemaChange;
import io.lancebeam.core.table.TableColumn;
import io.lancebeam.core.table.TableState;
import io.lancebeam.core.types.Column;
import io.lancebeam.core.types.Compatibility;
import io.lancebeam.core.types.FieldMetadata;
import io.lancebeam.core.types.FieldPath;
import io.lancebeam.core.types.Kind;
import io.lancebeam.core.types.Type;
import io.lancebeam.evolve.internal.compute.Fingerprint;
import io.lancebeam.evolve.internal.fragment.NewFields;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.beam.vendor.guava.v32_1_2_jre.com.google.common.collect.Iterables;

/** Validates an alteration against its table. */
record SchemaChanges(TableState table, Alteration wanted) {
  SchemaChange validated() {
    NewFields fields = new NewFields(table);
    Map<String, String> renamed = new LinkedHashMap<>();
    wanted.renamed().forEach((path, name) -> renamed.put(path, newName(path, name)));
    // An output's fingerprints are renamed or dropped with it.
    for (String path : wanted.renamed().keySet()) {
      String name = Fingerprint.columnOf(requireNonNull(renamed.get(path)));
      fingerprintOf(path).ifPresent(column -> renamed.put(column, name));
    }
    List<String> dropped = new ArrayList<>(wanted.dropped());
    wanted.dropped().forEach(path -> fingerprintOf(path).ifPresent(dropped::add));
    for (String path :
        Iterables.concat(renamed.keySet(), wanted.dropped(), wanted.widened().keySet())) {
      FieldPath field = table.field(path);
      if (!field.isColumn()) {
        FieldPath struct =
            new FieldPath(field.column(), field.steps().subList(0, field.steps().size() - 1));
        fields.checkFieldsChange(struct, path);
      }
    }
    checkNotDropped();
    wanted.added().forEach((path, type) -> fields.add(Column.of(path, type)));
    for (Map.Entry<String, Type> widened : wanted.widened().entrySet()) {
      checkWidens(table.field(widened.getKey()), widened.getValue());
      fields.retype(widened.getKey(), widened.getValue());
    }
    SchemaChange change =
        new SchemaChange(fields.added(), renamed, dropped, fields.retyped(), constraints());
    List<Column> kept =
        table.columns().stream()
            .map(column -> Column.find(change.retyped(), column.name()).orElse(column))
            .toList();
    checkNames(kept, change.added(), "", change);
    Schemas.check(change.written(), table.format(), table.table());
    AlterSchema operation = new AlterSchema(change, List.of());
    FragmentState emptied = operation.emptiedFragment(table).orElse(null);
    if (emptied != null) {
      throw Errors.invalid(
          "Cannot drop %s from %s: fragment %s holds values of no other column, and Lance could not read it afterwards. Keep a column, or fill one first.",
          Errors.quote(wanted.dropped()), table.table(), emptied.id());
    }
    Optional<String> taken = operation.takenCheck(table);
    if (taken.isPresent()) {
      throw Errors.invalid(
          "The check %s exists already in %s. Choose another name, or also drop that check.",
          Errors.quote(taken.get()), table.table());
    }
    return change;
  }

  /** The column's fingerprint column, if it has one of which the user says nothing. */
  private Optional<String> fingerprintOf(String column) {
    return table
        .find(Fingerprint.columnOf(column))
        .map(TableColumn::name)
        .filter(name -> !wanted.dropped().contains(name) && !wanted.renamed().containsKey(name));
  }

  /** A field's new name may be given with its struct's path, or alone. */
  private String newName(String path, String given) {
    String parent = path.substring(0, path.length() - table.field(path).field().name().length());
    String name = given.startsWith(parent) ? given.substring(parent.length()) : given;
    Format.checkName(name, table.table());
    return name;
  }

  private void checkNotDropped() {
    // A column may be dropped, and another added under its name.
    List<String> changed = new ArrayList<>(wanted.added().keySet());
    changed.removeAll(wanted.dropped());
    Stream.of(wanted.renamed(), wanted.widened(), wanted.nullable())
        .forEach(changes -> changed.addAll(changes.keySet()));
    for (String dropped : wanted.dropped()) {
      Errors.require(
          changed.stream().noneMatch(path -> (path + ".").startsWith(dropped + ".")),
          "Column %s of %s is both dropped and changed. Choose one.",
          Errors.quote(dropped),
          table.table());
    }
  }

  /** Each name must stay unique among its siblings, and some must stay. */
  private void checkNames(
      List<Column> fields, List<Column> added, String parent, SchemaChange change) {
    List<String> names = new ArrayList<>(Column.names(added));
    for (Column field : fields) {
      String path = parent + field.name();
      if (!change.dropped().contains(path)) {
        names.add(change.renamed().getOrDefault(path, field.name()));
        if (field.type().kind() == Kind.STRUCT && !field.type().children().isEmpty()) {
          checkNames(field.type().children(), List.of(), path + ".", change);
        }
      }
    }
    Set<String> seen = new HashSet<>();
    for (String name : names) {
      Errors.require(
          seen.add(name),
          "Column %s exists already in %s. Choose another name, or drop or rename that column.",
          Errors.quote(parent + name),
          table.table());
    }
    Errors.require(
        !names.isEmpty(),
        "Cannot drop every %s %s. Keep one.",
        parent.isEmpty()
            ? "column of"
            : "field of " + Errors.quote(parent.substring(0, parent.length() - 1)) + " in",
        table.table());
  }

  private void checkWidens(FieldPath field, Type type) {
    Errors.require(
        Compatibility.widens(field.field().type(), type),
        "Cannot change column %s of %s from %s to %s: that is no widening, so values could be lost. Compute a new column instead.",
        Errors.quote(field.toString()),
        table.table(),
        field.field().type(),
        type);
    List<String> indexes = TableState.Index.names(table.indexesOn(field).stream());
    Errors.require(
        indexes.isEmpty(),
        "Cannot widen column %s of %s: the index %s depends on its type. Drop the index, widen, and build it again.",
        Errors.quote(field.toString()),
        table.table(),
        Errors.quote(indexes));
  }

  private void checkNullability(String name, boolean nullable) {
    Errors.require(
        table.field(name).isColumn(),
        "Only a whole column of %s can be made NOT NULL or nullable, and %s is a field. Use a check for it.",
        table.table(),
        Errors.quote(name));
    Column relaxed = table.column(name).declared().withNullable(true);
    Errors.require(
        !nullable || FieldMetadata.withPrimaryKeyNotNull(relaxed).nullable(),
        "Column %s is in the primary key of %s, so it must stay NOT NULL.",
        Errors.quote(name),
        table.table());
  }

  private Constraints constraints() {
    wanted.nullable().forEach(this::checkNullability);
    List<String> stored = Check.names(table.schemaMetadata());
    for (String name : wanted.droppedChecks()) {
      Errors.require(
          stored.contains(name),
          "There is no check %s in %s. Its checks are [%s].",
          Errors.quote(name),
          table.table(),
          Errors.quote(stored));
    }
    List<Check> added = new ArrayList<>();
    wanted.checks().forEach((name, condition) -> added.add(new Check(name, condition)));
    Constraints constraints = new Constraints(wanted.nullable(), added, wanted.droppedChecks());
    List<Column> leaving =
        Stream.concat(wanted.renamed().keySet().stream(), wanted.dropped().stream())
            .map(path -> table.field(path).field())
            .toList();
    if (leaving.isEmpty()) {
      return constraints;
    }
    for (Check check : Check.in(constraints.applyTo(table.schemaMetadata()), table.table())) {
      List<Column> named = check.condition().columnsAmong(leaving);
      Errors.require(
          named.isEmpty(),
          "Cannot rename or drop %s of %s: %s names it. Drop the check as well (`dropCheck`), and add it anew afterwards.",
          Errors.quote(Column.names(named)),
          table.table(),
          check);
    }
    return constraints;
  }
}
