package io.lancebeam.io.internal.provider;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.Streams;
import io.lancebeam.core.Errors;
import io.lancebeam.core.Failure;
import io.lancebeam.io.LanceIO;
import io.lancebeam.io.LanceTable;
import io.lancebeam.io.ReadChanges;
import io.lancebeam.io.SingleTask;
import io.lancebeam.io.TableTransform;
import io.lancebeam.io.WriteReport;
import java.io.DataOutputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.ServiceLoader;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.beam.sdk.schemas.Schema;
import org.apache.beam.sdk.values.Row;
import org.jspecify.annotations.Nullable;

/**
 * Gives the schema transforms to a process that has no pipeline: it builds them for the command,
 * and runs them for Python's {@code run}.
 *
 * <p>The reply to Python is a series of frames, each a big-endian length and so many bytes. A read
 * gives its Arrow batches first. The last frame is JSON, with a {@code report} or an {@code error}.
 */
public final class LocalRun {

  private static final ObjectMapper JSON = new ObjectMapper();

  private LocalRun() {}

  /** An argument is of the wrong kind. */
  private static final class WrongArgument extends RuntimeException {
    private static final long serialVersionUID = 1L;

    WrongArgument(String message) {
      super(message);
    }
  }

  /** Takes the transform's name and its {@code fields}. */
  public static void run(JsonNode request, DataOutputStream out) throws IOException {
    ObjectNode reply = JSON.createObjectNode();
    try {
      Provider provider = provider(request.path("name").asText());
      Row fields = toRow(request.path("fields"), provider.configurationSchema());
      Object transform = provider.build(Configuration.of(fields));
      if (transform instanceof TableTransform<?, ?> job) {
        ObjectNode report = reply.putObject("report");
        ReportRows.SCHEMA.getFieldNames().forEach(report::putNull);
        report.setAll((ObjectNode) JSON.readTree(run(job).toJson()));
      } else if (transform instanceof LanceIO.Read read) {
        send(read.readSchema(), read.stream(), out);
      } else {
        send(((ReadChanges) transform).readSchema(), ((ReadChanges) transform).stream(), out);
      }
    } catch (WrongArgument e) {
      reply.put("error", "TYPE").put("message", e.getMessage());
    } catch (RuntimeException e) {
      Failure failure = Failure.of(Options.asFields().translate(e)).orElseThrow(() -> e);
      reply.put("error", failure.reason().name()).put("message", failure.message());
    }
    send(JSON.writeValueAsBytes(reply), out);
    out.flush();
  }

  /** The Java transform for the fields that a command's flags give. Its errors name the flags. */
  public static Object transformOfCommand(String name, Map<String, Object> fields) {
    return provider(name).build(ofCommand(fields));
  }

  /** The table that those fields name, at its version or tag. */
  public static LanceTable tableOfCommand(Map<String, Object> fields) {
    return ofCommand(fields).snapshot();
  }

  private static Configuration ofCommand(Map<String, Object> fields) {
    return new Configuration(fields, option -> option.flags().get(0));
  }

  private static Provider provider(String name) {
    return Streams.stream(ServiceLoader.load(Provider.class, Provider.class.getClassLoader()))
        .filter(provider -> provider.name().equals(name))
        .findFirst()
        .orElseThrow();
  }

  private static WriteReport run(TableTransform<?, ?> job) {
    SingleTask task = new SingleTask(job, null);
    task.run(Thread::new);
    return task.readReport();
  }

  private static void send(Schema schema, Stream<Row> rows, DataOutputStream out)
      throws IOException {
    ArrowRows.Packer packer = new ArrowRows.Packer(schema);
    try (rows) {
      for (Iterator<Row> each = rows.iterator(); each.hasNext(); ) {
        if (packer.add(each.next())) {
          send(packer.drain(), out);
        }
      }
    }
    send(packer.drain(), out);
  }

  private static void send(byte[] frame, DataOutputStream out) throws IOException {
    out.writeInt(frame.length);
    out.write(frame);
  }

  private static Row toRow(JsonNode fields, Schema schema) {
    for (Map.Entry<String, JsonNode> given : fields.properties()) {
      if (!schema.hasField(given.getKey())) {
        throw new WrongArgument(
            "There is no argument %s. The arguments are %s."
                .formatted(
                    Errors.quote(given.getKey()), String.join(", ", schema.getFieldNames())));
      }
    }
    List<@Nullable Object> values = new ArrayList<>();
    for (Schema.Field field : schema.getFields()) {
      JsonNode value = fields.path(field.getName());
      boolean absent =
          (value.isNull() || value.isMissingNode())
              && field.getType().equals(field.getType().withNullable(true));
      values.add(absent ? null : toValue(field.getName(), value, field.getType()));
    }
    return Row.withSchema(schema).attachValues(values);
  }

  private static Object toValue(String name, JsonNode value, Schema.FieldType type) {
    return switch (type.getTypeName()) {
      case STRING -> expect(value.isValueNode() && !value.isNull(), name, value, "a text").asText();
      case BOOLEAN -> expect(value.isBoolean(), name, value, "True or False").asBoolean();
      case INT64 ->
          expect(
                  value.isIntegralNumber() && value.canConvertToLong(),
                  name,
                  value,
                  "a whole number")
              .asLong();
      case DOUBLE -> expect(value.isNumber(), name, value, "a number").asDouble();
      case ARRAY ->
          (value.isArray() ? Streams.stream(value) : Stream.of(value))
              .map(item -> toValue(name, item, requireNonNull(type.getCollectionElementType())))
              .toList();
      case MAP ->
          expect(value.isObject(), name, value, "a dict").properties().stream()
              .collect(
                  Collectors.toMap(
                      Map.Entry::getKey,
                      entry ->
                          toValue(name, entry.getValue(), requireNonNull(type.getMapValueType()))));
      default ->
          toRow(
              expect(value.isObject(), name, value, "a dict"), requireNonNull(type.getRowSchema()));
    };
  }

  private static JsonNode expect(boolean fits, String name, JsonNode value, String wanted) {
    if (!fits) {
      throw new WrongArgument(
          "Pass %s for %s, and not %s."
              .formatted(
                  wanted,
                  name,
                  value.isContainerNode() ? "a list or dict" : Errors.quote(value.asText("None"))));
    }
    return value;
  }
}
